"""The files that every scenario starts with. Their sizes, times and pictures are the same on every run."""

import importlib
import os
import struct
import subprocess
import zlib
from dataclasses import dataclass
from pathlib import Path

# mutagen's own annotations are incomplete, so it is imported untyped.
flac = importlib.import_module("mutagen.flac")
id3 = importlib.import_module("mutagen.id3")

FIRST_MTIME = 1_600_000_000
DAY = 86_400
SIZE_STEP = 1 << 17
# A stand-in for a byte that is not UTF-8, which mutagen refuses to write.
BAD_BYTE = "~"


@dataclass(frozen=True)
class Song:
    path: str
    seconds: float
    tags: str  # NAME=VALUE pairs between bars: Vorbis comments for FLAC, ID3 frames for MP3.
    format: str = "44100:16:2"
    picture_side: int = 0


DAWN = (
    "ARTIST=The Alders|ARTISTSORT=Alders, The|ALBUMARTIST=The Alders|ALBUM=Dawn|DATE=1999|GENRE=Rock|DISCNUMBER=1/1"
    "|MUSICBRAINZ_ARTISTID=artist-1|MUSICBRAINZ_ALBUMID=album-1"
)
DUSK = "TPE1=The Alders|TALB=Dusk|TDRC=2004-05-06|TCON=Pop"
SUMMER = "ARTIST=Éloïse|ALBUM=Été|ALBUMSORT=Summer|DATE=2010|GENRE=Classical|COMPOSER=Jan Dvořák"
MIX = "ALBUMARTIST=Various Artists|ALBUMARTISTSORT=Various|ALBUM=Mix|DATE=2010"
COMMENT_NAMES = (
    "ARTIST ARTISTSORT ALBUM ALBUMSORT ALBUMARTIST ALBUMARTISTSORT TITLE TITLESORT NAME GENRE MOOD DATE "
    "ORIGINALDATE COMPOSER COMPOSERSORT PERFORMER CONDUCTOR WORK MOVEMENTNAME MOVEMENT SHOWMOVEMENT ENSEMBLE "
    "LOCATION GROUPING COMMENT LABEL MUSICBRAINZ_ARTISTID MUSICBRAINZ_ALBUMID MUSICBRAINZ_ALBUMARTISTID "
    "MUSICBRAINZ_TRACKID MUSICBRAINZ_RELEASETRACKID MUSICBRAINZ_WORKID MUSICBRAINZ_RELEASEGROUPID"
)
EVERY_TAG = "|".join(f"{name}=x {name.lower()}" for name in COMMENT_NAMES.split())

SONGS = (
    Song("Alder/Dawn/1.flac", 61, f"{DAWN}|TITLE=First Light|TRACKNUMBER=01/03|COMMENT=remastered"),
    Song("Alder/Dawn/2.flac", 45.5, f"{DAWN}|TITLE=Don’t Stop|TRACKNUMBER=02/03", picture_side=60),
    Song("Alder/Dawn/3.flac", 50.25, f"{DAWN}|TITLE=Über Straße|TRACKNUMBER=03/12|GENRE=Pop"),
    Song("Alder/Dusk/1.mp3", 40, f"{DUSK}|TIT2=last light|TRCK=1/2", picture_side=20),
    Song("Alder/Dusk/2.mp3", 42, f"{DUSK}|TIT2=The Night|TSOT=Night|TRCK=2/2|TCOM=Ann Reed"),
    Song("Éloïse/a.flac", 44, f"{SUMMER}|TITLE=Finale|TRACKNUMBER=10|PERFORMER=Zoë|PERFORMER=Ann Reed", "48000:24:2"),
    Song("Éloïse/b.flac", 43, f"{SUMMER}|TITLE=Prélude|TRACKNUMBER=9|COMPOSERSORT=Dvořák, Jan", "48000:24:2"),
    Song("Mix/1.flac", 41, f"{MIX}|ARTIST=Ёлка|TITLE=Привет|DISCNUMBER=2|TRACKNUMBER=1|GENRE=Pop"),
    Song("Mix/2.flac", 46, f"{MIX}|ARTIST=東京|ARTIST=Éloïse|TITLE=ＡＢＣ の歌|DISCNUMBER=1|TRACKNUMBER=1"),
    Song("Mix/3.flac", 47, f"{MIX}|ARTIST=Οδυσσέας|TITLE=Cafe\u0301 – “Live”|DISCNUMBER=1|TRACKNUMBER=2"),
    Song("odd/bare.flac", 48, "", "22050:16:1"),
    Song('odd/say "hi".flac', 49, "ARTIST=O'Neil \"Bo\" \\ Co|TITLE=100% (a_b) [c]*"),
    Song("Short/1.flac", 0.6, "ARTIST=Tick|ALBUM=Short|TITLE=One|TRACKNUMBER=1"),
    Song("Short/2.flac", 0.6, "ARTIST=Tick|ALBUM=Short|TITLE=Two|TRACKNUMBER=2"),
    Song("top.flac", 52, "ARTIST=the alders|TITLE=Top|DATE=1987"),
)

# Beside the music folder: for absolute paths, and for scenarios to copy in.
SPARE_SONGS = (
    Song("new.flac", 53, "ARTIST=Newcomer|ALBUM=New|TITLE=Hello", picture_side=4),
    Song("every-tag.flac", 40, f"{EVERY_TAG}|TRACKNUMBER=7|DISCNUMBER=02|UNKNOWN=ignored"),
    Song("dirty.flac", 40, f"ARTIST=line\nfeed\tand tab|TITLE=bad {BAD_BYTE} byte|ALBUM="),
    Song("long.flac", 40, "TITLE=" + "é" * 3000),
)


def png(side: int) -> bytes:
    """A square picture, uncompressed so that no version of zlib changes it."""

    def chunk(kind: bytes, body: bytes) -> bytes:
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    rows = b"".join(b"\0" + bytes((x * 7 + y) % 256 for x in range(side * 3)) for y in range(side))
    header = struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows, 0)) + chunk(b"IEND", b"")


def write_song(song: Song, path: Path) -> None:
    rate, bits, channels = song.format.split(":")
    wave = path.with_suffix(".wav")
    sox = ["sox", "-D", "-r", rate, "-b", bits, "-c", channels, "-n", str(wave), "trim", "0", str(song.seconds)]
    subprocess.run(sox, check=True)
    pairs = [(name, value) for name, _, value in (pair.partition("=") for pair in song.tags.split("|") if pair)]
    if path.suffix == ".mp3":
        subprocess.run(["lame", "--quiet", "-f", "-b", "64", "--resample", "44.1", wave, path], check=True)
        tags = id3.ID3()
        for name, value in pairs:
            tags.add(id3.Frames[name](encoding=3, text=value))
        if song.picture_side:
            tags.add(id3.APIC(encoding=3, mime="image/png", type=3, data=png(song.picture_side)))
    else:
        subprocess.run(["flac", "--totally-silent", "-0", "-o", path, wave], check=True)
        tags = flac.FLAC(path)
        tags.tags[:] = pairs
        if song.picture_side:
            picture = flac.Picture()
            picture.type = 3
            picture.mime = "image/png"
            picture.data = png(song.picture_side)
            tags.add_picture(picture)
    wave.unlink()
    # Padding to a round size keeps `listfiles` independent of the encoder's version.
    tags.save(path, padding=lambda _: 0)
    padding = -path.stat().st_size % SIZE_STEP
    tags.save(path, padding=lambda _: padding)
    if BAD_BYTE in song.tags:
        path.write_bytes(path.read_bytes().replace(f" {BAD_BYTE} ".encode(), b" \xff ", 1))


def generate(root: Path) -> Path:
    """Fills `root` with `music/`, `spare/` and an empty `playlists/`."""
    songs = {root / "music" / song.path: song for song in SONGS}
    songs |= {root / "spare" / song.path: song for song in SPARE_SONGS}
    for path, song in songs.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_song(song, path)
    others = {
        "music/Alder/Dawn/cover.png": png(80),
        "music/Alder/Dawn/notes.txt": b"Recorded at dawn.\n",
        "music/Mix/cover.jpg": png(8),
        "music/Mix/best.m3u": b"#EXTM3U\n3.flac\n1.flac\n",
        "spare/cover.png": png(5),
        "spare/list.m3u": b"new.flac\n",
    }
    for name, content in others.items():
        (root / name).write_bytes(content)
    (root / "playlists").mkdir()
    for path in root.rglob("*"):
        os.utime(path, (FIRST_MTIME, FIRST_MTIME))
    for index, path in enumerate(songs):
        # Distinct days, in an order that is neither the paths' nor the tags'.
        mtime = FIRST_MTIME + index * 7 % len(songs) * DAY
        os.utime(path, (mtime, mtime))
    return root
