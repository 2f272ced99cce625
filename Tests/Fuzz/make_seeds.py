"""make_seeds.py FOLDER writes small valid inputs for each fuzz target, into FOLDER/TARGET."""

import base64
import contextlib
import gzip
import sqlite3
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import mutagen
from mutagen import apev2, asf, flac, id3, mp4

JPEG = b"\xff\xd8\xff\xe0\xff\x00\x01"
CUE = """REM GENRE Rock\nPERFORMER "Low"\nTITLE "Trust"\nFILE "a.flac" WAVE\nTRACK 01 AUDIO\nTITLE "One"
INDEX 01 00:00:00\nTRACK 02 AUDIO\nSONGWRITER x\nINDEX 00 00:01:00\nINDEX 01 01:02:74\nFILE b.wav WAVE
TRACK 03 AUDIO\nINDEX 01 00:00:00\n"""
M3U = (
    '#EXTM3U\r\n#EXTINF:12,Björk\r\n../a%20b.flac\r\nC:\\Music\\a.mp3\r\nfile://localhost/a\r\n"a b"\r\nhttp://a/b\r\n'
)
DATABASE = b"""info_begin\nformat: 2\ninfo_end\ndirectory: d.cue\nbegin: d.cue\nsong_begin: track0001
Target: ../d.flac\nTitle: One\nsong_end\nend: d.cue\nsong_begin: d.flac\nmtime: 5\nadded: 9\nsong_end\n"""
TEXTS = {
    "requests": [
        'find "(title == \\"a\\\\b\\")" sort -Last-Modified window 0:5\nnoidle\nidle player\n',
        "command_list_ok_begin\nseekcur +1.5e3\nrangeid 1 0.5:2\ndelete 3:\nplay -1\ncommand_list_end\n",
        "command_list_begin\nfind added-since 2020-01-31T12:00:00+01:00 modified-since 20200131\ncommand_list_end\n",
    ],
    "filters": [
        "((artist == 'Björk') AND (!(title =~ \"^a.*\\\\d\")) AND (any !contains_ci 'ß') AND (prio >= 3))",
        "((AudioFormat =~ '44100:*:2') AND (base 'a/b') AND (modified-since '2020-01-31T12:00Z'))",
        "(AudioFormat == 'dsd64:2')\n(any matches 'ガンダム')\n(file starts_with 'a')",
        "((sticker:rating >= '8.5') OR (date < '1970-01') AND (duration > '3m') OR (played-since '30d'))",
        "((albumid == '1') AND (artistid != '2') AND (sticker:'a b' contains 'c') AND (added <= '2020'))",
        "album\nPost\nbase\na\nadded-since\n5",
    ],
    "form": ["id=s1&id=f12&id=al3&size=1e3&query=Bj%C3%B6rk+%EF%BF%BF&range=bytes%3D5-9&range=bytes=-4"],
    "config": [
        'music_directory "~/Music" # here\nport 6601\nbind_to_address "[::1]:6600"\nbind_to_address "@mpd"\n'
        'password "a\\"b@read,add"\nhost_permissions "10.0.0.0/8 read"\nmetadata_to_use "+comment,-genre"\n',
        'audio_output {\ntype "null"\nname "a"\npath "$HOME/a"\n}\nsource {\nname "b"\npath "/b"\n}\n'
        'resampler {\nplugin "soxr"\nquality "high"\n}\npartition {\nname "c"\n}\n'
        'decoder {\nplugin "flac"\nenabled "no"\n}\ninput {\nplugin "curl"\nproxy "a"\n}\n',
        'replaygain "auto"\nreplaygain_preamp "-1.5"\naudio_output_format "48000:f:*"\noffline_size_limit "5"\n'
        'max_command_list_size "2048"\nmax_playlist_length "9"\nconnection_timeout "60"\nauto_update_depth "3"\n'
        'zeroconf_name "a %h"\nlog_level "verbose"\nsource_roots "/a:/b"\ndb_file "../db"\nweb_port "0"\n',
        'filter {\nplugin "route"\nname "a"\n}\nreplaygain_analysis "yes"\nvolume_normalization "no"\n',
        'autoplay "similar"\nautoplay_filter "(date < \'1970\')"\nscrobbler {\nurl "http://a/1/"\ntoken "b"\n}\n',
    ],
    "lyrics": [
        "[ar:a]\n[offset:+500]\n[00:01.50][1:00:20.00]É <00:02.00>té\r\nx\n[00:09:25]",
        "a\n\nb".encode("utf-16"),
    ],
    "equalizer": [
        "Preamp: -6,2 dB\r\nDevice: a\nChannel: L 2\nFilter 1: ON LS 6dB Fc 1.250 Hz Gain \u22125 dB # a\nFilter: OFF",
        "Filter  2: ON PK Fc 1,250.5 Hz Gain 1 dB BW Oct 1\nFilter: ON HS Fc 1 kHz Gain 2 dB Q 1".encode("utf-16"),
    ],
    "m3u": [M3U, M3U.encode("utf-16"), M3U.encode("cp1252")],
    "pls": ['[playlist]\nFile1="a.flac"\nTitle1=One\nLength1=-1\nFile2=\\\\host\\a.mp3\nNumberOfEntries=2\n'],
    "xml": [
        '<ASX version="3.0"><Entry><Title>R & B</title><Ref href="http://h/a?b&c"></Entry></ASX>',
        '<rss><channel><item><duration>1:02</duration><enclosure url="a.mp3"/></item></channel></rss>',
        "<playlist><!-- a --><trackList><track id='1'><location>file:///a%20&amp;&#x41;&#66;</location>"
        "<title><![CDATA[One]]></title><duration>1500</duration></track></trackList></playlist>",
    ],
    "cue": [CUE, CUE.encode("utf-16")],
    "mpd-database": [DATABASE, gzip.compress(DATABASE)],
    "mpd-state": [
        "sw_volume: 33\naudio_device_state:0:a\nstate: play\ncurrent: 1\ntime: 12.5\nsingle: 2\ncrossfade: 3\n"
        "mixrampdb: -17\nmixrampdelay: -1\nplaylist_begin\n0:a.flac\nPrio: 7\nsong_begin: http://a/b\n"
        "Range: 1500-2000\nTime: 3.5\nTitle: One\nTrack: 3/4\nsong_end\nplaylist_end\n"
    ],
}


def queue():
    fields = [b"0", b"7", b"5", b"9", b"http://a/b", b"\x01\x01\x00a", b"a", b"1000", b"739875226114", b"5", b"0", b""]
    return struct.pack("<IIB", 5, 0, len(fields)) + b"".join(len(f).to_bytes(3, "little") + f for f in fields)


def snapcast():
    def message(kind, text):
        body = struct.pack("<I", len(text)) + text
        return struct.pack("<HHHiiiiI", kind, 1, 0, 5, 6, 0, 0, len(body)) + body

    hello = b'{"ID":"b8:27:eb:00:00:01","HostName":"K\\u00fcche","Instance":2,"MAC":"a","Auth":{"a":[1.5,null]}}'
    return message(5, hello) + message(4, bytes(4)) + message(7, b'{"volume":50,"muted":false}')


def stickers():
    with contextlib.closing(sqlite3.connect(":memory:")) as database:
        database.executescript("""
            PRAGMA page_size = 512;
            CREATE TABLE sticker (type, uri, name, value);
            INSERT INTO sticker VALUES ('song', 'a', 'rating', '5'), ('Album', 'b', 'plays', 3);
        """)
        return database.serialize()


def add_id3(tags):
    tags.add(id3.TIT2(encoding=1, text="Björk"))
    tags.add(id3.TPE1(encoding=3, text=["a", "b"]))
    tags.add(id3.TCON(encoding=0, text="(17)Rock"))
    tags.add(id3.TRCK(encoding=2, text="3/12"))
    tags.add(id3.TDRC(text="2001-02-03"))
    tags.add(id3.TMCL(people=[["oboe", "c"]]))
    tags.add(id3.COMM(lang="eng", text="d"))
    tags.add(id3.TXXX(desc="replaygain_track_gain", text="-3.5 dB"))
    tags.add(id3.RVA2(desc="album", channel=1, gain=-2, peak=0.5))
    tags.add(id3.UFID(owner="http://musicbrainz.org", data=b"e"))
    tags.add(id3.USLT(encoding=3, lang="eng", text="[00:01]a"))
    tags.add(id3.SYLT(encoding=1, lang="eng", format=1, type=1, text=[("a", 1), ("\nb", 2)]))
    tags.add(id3.APIC(mime="image/jpeg", type=3, data=JPEG))


def tag(path, **options):
    file = mutagen.File(path)
    if file.tags is None:
        file.add_tags()
    if isinstance(file.tags, id3.ID3):
        add_id3(file.tags)
    elif isinstance(file.tags, mp4.MP4Tags):
        file.update({"©nam": "a", "trkn": [(3, 12)], "covr": [JPEG], "----:com.apple.iTunes:LABEL": b"b"})
    elif isinstance(file.tags, asf.ASFTags):
        file.update({"Title": "a", "WM/TrackNumber": 3, "WM/Picture": b"\3\7\0\0\0" + bytes(4) + JPEG})
    elif isinstance(file.tags, apev2.APEv2):
        file.update({"Title": ["a", "b"], "Track": "3/12", "Cover Art (Front)": b"a.jpg\0" + JPEG})
    else:
        picture = flac.Picture()
        picture.type, picture.mime, picture.data = 3, "image/jpeg", JPEG
        file.update(title="Björk", tracknumber="3/12", cuesheet=CUE[:40], r128_track_gain="-5")
        file["metadata_block_picture"] = base64.b64encode(picture.write()).decode()
        if isinstance(file, flac.FLAC):
            file.add_picture(picture)
    file.save(**options if isinstance(file.tags, apev2.APEv2) else options | {"padding": lambda _: 8})
    return path.read_bytes()


def audio(folder):
    codecs = {
        "mp3": "libmp3lame", "flac": "flac", "ogg": "libvorbis", "opus": "libopus", "oga": "flac", "m4a": "aac",
        "wma": "wmav2", "wav": "pcm_u8", "aiff": "pcm_s8", "wv": "wavpack",
    }  # fmt: skip
    outputs = [word for suffix, codec in codecs.items() for word in ("-c:a", codec, folder / f"a.{suffix}")]
    subprocess.run(["ffmpeg", "-v", "error", "-f", "lavfi", "-i", "sine=r=8000:d=0.02", *outputs], check=True)
    made = {suffix: tag(folder / f"a.{suffix}") for suffix in codecs}
    tag3 = made["mp3"][: id3.ID3(folder / "a.mp3").size]
    tag(folder / "a.mp3", v2_version=3, v1=2)
    ape = made["wv"][made["wv"].index(b"APETAGEX") :]
    title = b"TT2\0\0\2\0a"
    dsf = struct.pack("<4s3Q4sQ", b"DSD ", 28, 0, 92, b"fmt ", 52)
    dsf += struct.pack("<6IQ2I4sQ", 1, 0, 2, 2, 2822400, 1, 8, 4096, 0, b"data", 12)
    dsdiff = b"DSD " + b"".join(n + struct.pack(">Q", len(b)) + b for n, b in [(b"DSD ", b"ab"), (b"ID3 ", tag3)])
    return {
        "mp3": [
            made["mp3"],
            (folder / "a.mp3").read_bytes(),
            b"ID3\2\0\0\0\0\0" + bytes([len(title)]) + title + made["mp3"][len(tag3) :] + ape,
        ],
        "flac": [made["flac"], tag3 + made["flac"]],
        "ogg": [made[suffix] for suffix in ("ogg", "opus", "oga")],
        "containers": [
            *(made[suffix] for suffix in ("m4a", "wma", "wav", "aiff", "wv")),
            dsf + tag3,
            b"FRM8" + struct.pack(">Q", len(dsdiff)) + dsdiff,
            b"MP+\7\5" + bytes(23) + ape,
            b"MPCKSH\17\0\0\0\0\10\x81\1\0\0" + ape,
        ],
    }


def main():
    with tempfile.TemporaryDirectory() as scratch:
        seeds = TEXTS | audio(Path(scratch))
    seeds |= {"queue": [queue()], "mpd-stickers": [stickers()], "snapcast": [snapcast()]}
    for target, inputs in seeds.items():
        folder = Path(sys.argv[1]) / target
        folder.mkdir(parents=True, exist_ok=True)
        for number, content in enumerate(inputs):
            (folder / f"seed-{number}").write_bytes(content.encode() if isinstance(content, str) else content)


if __name__ == "__main__":
    main()
