"""Everything that may vary between two right replies. What is not masked here is compared exactly."""

import re
from itertools import groupby

TAG_NAMES = (
    "Artist ArtistSort Album AlbumSort AlbumArtist AlbumArtistSort Title TitleSort Track Name Genre Mood Date "
    "OriginalDate Composer ComposerSort Performer Conductor Work Movement MovementNumber ShowMovement Ensemble "
    "Location Grouping Comment Disc Label MUSICBRAINZ_ARTISTID MUSICBRAINZ_ALBUMID MUSICBRAINZ_ALBUMARTISTID "
    "MUSICBRAINZ_TRACKID MUSICBRAINZ_RELEASETRACKID MUSICBRAINZ_WORKID MUSICBRAINZ_RELEASEGROUPID"
)
TAGS = TAG_NAMES.split()
TIMESTAMP = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ"

# A value is masked only if it has the right shape.
VARYING = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in (
        (rf"^Added: {TIMESTAMP}$", "Added: <time>"),
        (rf"^Last-Modified: (?!2020|1970){TIMESTAMP}$", "Last-Modified: <time>"),  # The library dates from 2020.
        (r"^(uptime|bitrate): \d+$", r"\1: <number>"),
        (r"^db_update: [1-9]\d+$", "db_update: <time>"),
        (r"^(uptime: .*\n)playtime: \d+$", r"\1playtime: <number>"),
        (r"^elapsed: \d+\.\d{3}$", "elapsed: <seconds>"),
        (r"^time: \d+:(\d+)$", r"time: <seconds>:\1"),
        (r"^playlist: \d+(?=\nplaylistlength: )", "playlist: <version>"),
        (r"^error: .+$", "error: <text>"),
        (r"^([\w-]+): $", r"\1: <empty>"),  # Editors strip a trailing space.
    )
]
# Nightjar's own, and two that MPD lists only when its configuration allows mounts.
ADDED_COMMANDS = {
    "import", "importcancel", "importstatus", "listalbums", "listartists", "listroots", "listsongs",
    "searchpaths", "sources", "sourceset", "unimport",
    "addnext", "movenext", "playnow", "replacequeue", "restorequeue",
    "autoplay", "chapters", "history", "lyrics", "playoptions", "randommode", "sleeptimer", "smartinfo", "smartsave",
    "bookmarks", "keyadd", "keydelete", "listkeys", "tagreset", "tagset",
    "findtagreset", "findtagset", "listcomposers", "listgenres", "listletters", "playorder", "searchalbums",
    "searchartists", "topalbums", "reportplay", "reportstart", "setbookmark", "similarsongs", "songgain", "songinfo",
    "loudness", "signalpath",
    "mount", "unmount", "stringnormalization",
}  # fmt: skip
# M.A.L.P. takes a server that says "not able to parse args" for Mopidy, so that wording never passes.
ACK_WORDING = re.compile(r"^(ACK \[\d+@\d+\] \{\w*\}) (?!.*not able to parse args).+")


def key_of(line: str) -> str:
    return line.partition(": ")[0]


def sort_tags(lines: list[str]) -> list[str]:
    """Orders the different tags of each song; the values of one tag keep their order."""
    result: list[str] = []
    for is_tag, run in groupby(lines, lambda line: key_of(line) in TAGS):
        group = list(run)
        if is_tag and result and key_of(result[-1]) in ("file", "Last-Modified", "Added", "Format", "Range"):
            group.sort(key=lambda line: TAGS.index(key_of(line)))
        result += group
    return result


def sort_records(lines: list[str]) -> list[str]:
    records: list[list[str]] = []
    for line in lines[:-1]:
        if not records or key_of(line) in ("file", "directory", "playlist"):
            records.append([])
        records[-1].append(line)
    return [line for record in sorted(records) for line in record] + lines[-1:]


def mask(command: str, reply: list[str], home: str) -> list[str]:
    """The reply as a scenario file holds it."""
    text = "\n".join(reply).replace(home, "${HOME}")
    for pattern, replacement in VARYING:
        text = pattern.sub(replacement, text)
    lines = text.split("\n")
    if command in ("listfiles", "listplaylists"):
        return sort_records(lines)
    return lines if command == "list" else sort_tags(lines)


def comparable(command: str, expected: list[str], actual: list[str]) -> tuple[list[str], list[str]]:
    """Both replies without what the files keep only for the reader."""
    if command == "notcommands":
        actual = [line for line in actual if line.removeprefix("command: ") not in ADDED_COMMANDS]
    if command in ("commands", "decoders", "urlhandlers"):
        # A server may offer more than is recorded, in any order.
        expected, actual = sorted(set(expected)), sorted(set(actual) & set(expected) | set(actual[-1:]))
    return [ACK_WORDING.sub(r"\1", line) for line in expected], [ACK_WORDING.sub(r"\1", line) for line in actual]
