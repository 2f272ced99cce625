"""Writes the sample of a release into this folder, as VERSION.tar.xz. README.md says how and when to run it."""

import contextlib
import json
import os
import tarfile
import tempfile
from pathlib import Path

from Tests.System.rig.releases import DISKS, lasting_reply, sample_host
from Tests.testbed import PROGRAM, Server, quote, run, wait_for

# FFmpeg's options for each file. Between them they take every way in which Nightjar hashes audio.
ENCODINGS = {
    "long.flac": ["-af", "apad=whole_dur=30"],
    "unsigned.flac": [],
    "with-header.mp3": [],
    "bare.mp3": ["-write_xing", 0],
    "vorbis.ogg": ["-c:a", "libvorbis"],
    "flac.oga": ["-c:a", "flac"],
    "opus.opus": ["-b:a", "8k"],
    "aac.m4a": [],
    "pcm.wav": [],
    "wavpack.wv": [],
    "matroska.mka": ["-c:a", "flac"],
}
CUE_SHEET = """FILE "disc.flac" WAVE
TRACK 01 AUDIO
TITLE "One"
INDEX 01 00:00:00
TRACK 02 AUDIO
TITLE "Two"
INDEX 01 00:00:10
"""
# The bytes of a FLAC file that hold the MD5 of its audio. Zeros mean that the encoder gave none.
FLAC_CHECKSUM = slice(26, 42)
FILE_TIME = 1_500_000_000
WEB_PORT = 6680

LONG = "Shelf/Björk/long.flac"
VANISHED = "Shelf/vanished.flac"
STREAM = "http://127.0.0.1:1/radio"
FILTER = "(artist == 'Björk')"

# The requests whose replies show all that is stored, in the order in which they are sent.
QUESTIONS = [
    "listallinfo",
    "search any bjork",
    "list title group album",
    "searchpaths left",
    'sticker find song "" origin sort uri',
    f"sticker list song {quote(LONG)}",
    "sticker list playlist evening",
    "sticker list Album Post",
    f"sticker list filter {quote(FILTER)}",
    "listplaylistinfo evening",
    "listplaylistinfo before-a-move",
    "sources",
    "listpartitions",
    *("history", "bookmarks", "smartinfo", "listplaylistinfo Best", "listkeys", "listalbums", "listartists"),
    "playoptions",
    *("playlistinfo", "status", "replay_gain_status", "outputs"),
    "partition kitchen",
    *("playlistinfo", "status", "replay_gain_status", "outputs"),
    "partition default",
]


def write_tone(path, pitch, title, *options):
    path.parent.mkdir(parents=True, exist_ok=True)
    tone = ["-f", "lavfi", "-i", f"sine=frequency={pitch}:sample_rate=8000:duration=0.4"]
    tags = ["-metadata", "artist=Björk", "-metadata", "album=Post", "-metadata", f"title={title}"]
    run("ffmpeg", "-v", "error", *tone, *tags, *options, path)


def write_music(disks):
    """Each song has a pitch of its own, but for the twins, which only their tags tell apart."""
    pitches = iter(range(200, 4000, 50))
    shelf = disks / "music/Shelf"
    for name, options in ENCODINGS.items():
        write_tone(shelf / "Björk" / name, next(pitches), name, *options)
    unsigned = bytearray((shelf / "Björk/unsigned.flac").read_bytes())
    unsigned[FLAC_CHECKSUM] = bytes(16)
    (shelf / "Björk/unsigned.flac").write_bytes(unsigned)
    run("ffmpeg", "-v", "error", "-f", "lavfi", "-i", "color=size=16x16", "-frames:v", 1, shelf / "Björk/cover.png")

    twin_pitch = next(pitches)
    for name in "Castor", "Pollux":
        write_tone(shelf / f"Twins/{name}.flac", twin_pitch, name)

    in_music = ["music/Shelf/Live/disc.flac", "music/Shelf/old-name.flac", f"music/{VANISHED}"]
    in_mounts = ["usb/Picked/kept.flac", "usb/Picked/left-out.flac", "usb/left-alone.flac", "nas/copied.flac"]
    for name in in_music + in_mounts:
        write_tone(disks / name, next(pitches), Path(name).stem)
    (shelf / "Live/disc.cue").write_text(CUE_SHEET)
    for path in disks.rglob("*"):
        os.utime(path, (FILE_TIME, FILE_TIME))


def add_sources(server, client):
    client("mount", "nas", DISKS / "nas")
    client("sourceset", "nas", "keep_offline", "yes")
    client("mount", "usb", DISKS / "usb", "selected")
    server.wait_for_scan(client)
    client("import", "usb/Picked")
    client("unimport", "usb/Picked/left-out.flac")
    server.wait_for_scan(client)
    wait_for(lambda: client("sources").values("offline_files") == ["1"], "the offline copy")


def add_playlists_and_stickers(client):
    for uri in LONG, "Shelf/Live/disc.cue/track0002", STREAM:
        client("playlistadd", "evening", uri)
    client("playlistadd", "before-a-move", "Shelf/old-name.flac")
    # A sticker of its own shows which song each file is taken for.
    for uri in client("listall").values("file"):
        client("sticker", "set", "song", uri, "origin", uri.removeprefix("Shelf/"))
    client("sticker", "set", "song", LONG, "rating", 8)
    client("sticker", "set", "playlist", "evening", "mood", "calm")
    client("sticker", "set", "Album", "Post", "note", "Très bien")
    client("sticker", "set", "filter", FILTER, "name", "Hers")


def add_listening(server, client):
    client("reportplay", LONG, FILE_TIME)
    client("reportplay", "Shelf/Twins/Castor.flac", FILE_TIME + 60)
    client("setbookmark", LONG, 7)
    client("smartsave", "Best", "(sticker:rating >= '8')")
    client("keyadd", "tablet")
    client("tagset", "Shelf/Twins/Pollux.flac", "Genre", "Myth")
    client("randommode", "album")
    server.wait_for_scan(client)


def set_up_players(client):
    client("load", "evening")
    client("add", "usb/Picked/kept.flac", 0)
    client("add", LONG)
    ids = client("playlistinfo").values("Id")
    client("addtagid", ids[3], "Title", "Night radio")
    client("rangeid", ids[4], "5:20")
    client("prioid", 9, ids[2])
    options = ["repeat 1", "single oneshot", "consume 1", "crossfade 3", "mixrampdb -17", "mixrampdelay 2"]
    for request in [*options, "replay_gain_mode album", "setvol 42", "disableoutput 1"]:
        client(request)
    for request in "play 1", "pause 1", "seekcur 12":
        client(request)

    client("newpartition", "kitchen")
    client("partition", "kitchen")
    for request in "moveoutput stove", "setvol 17", "add nas/copied.flac", "random 1":
        client(request)
    client("partition", "default")


def fill(server, host, sample):
    """Uses the server until it holds one of everything, and leaves its replies and a backup in `sample`."""
    music = sample / "disks/music"
    client = server.start(host=host, web_port=WEB_PORT)
    add_sources(server, client)
    add_playlists_and_stickers(client)
    add_listening(server, client)
    (music / "Shelf/old-name.flac").rename(music / "Shelf/new-name.flac")
    (sample / "vanished-added.txt").write_text(dict(client("lsinfo", VANISHED))["Added"])
    (music / VANISHED).rename(sample / "vanished.flac")
    server.update(client)
    set_up_players(client)
    # Asking for a cover leaves a thumbnail in the data folder.
    host.run("curl", "-sfG", "-o", "/dev/null", "--data-urlencode", f"uri={LONG}", f"127.0.0.1:{WEB_PORT}/api/cover")

    replies = [[request, lasting_reply(client, request)] for request in QUESTIONS]
    (sample / "replies.json").write_text(json.dumps(replies, ensure_ascii=False, indent=1))
    run(*server.command("backup", sample / "backup", server.config), env=server.environment)
    server.stop()


def without_owner(member):
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member


def main():
    version = run(PROGRAM, "--version").split()[1]
    target = Path(__file__).with_name(f"{version}.tar.xz")
    if target.exists():
        raise SystemExit(f"{target} exists already, and the sample of a release never changes")
    with tempfile.TemporaryDirectory(prefix="nightjar-") as folder:
        sample = Path(folder) / "sample"
        write_music(sample / "disks")
        with contextlib.closing(Server(Path(folder) / "home")) as server, sample_host(server, sample) as host:
            fill(server, host, sample)
        with tarfile.open(target, "w:xz") as archive:
            archive.add(sample, ".", filter=without_owner)
    print(target)


if __name__ == "__main__":
    main()
