"""Time what Subsonic apps do: a full sync against MPD's listallinfo, transcodes against ffmpeg, and raw streams."""

import argparse
import contextlib
import http.client
import os
import resource
import statistics
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from Tests.testbed import App, Server, fetch_mpd, free_port, run

from .servers import memory_mb, temporary_server

ROUNDS = 7
PAGE = 500
SONG_SECONDS = 240
RAW_STREAMS = 20
# A text that a reply has once for each item of a kind, by format and kind.
MARKS = {
    "json": {"artist": b'"albumCount":', "album": b'"songCount":', "song": b'"isDir":'},
    "xml": {"artist": b"<artist ", "album": b"<album ", "song": b"<song "},
}
# The ffmpeg command's options for each transcode, which are the settings that the server uses.
TRANSCODES = {
    ("mp3", 192): ["-c:a", "libmp3lame", "-b:a", "192k", "-f", "mp3"],
    ("opus", 128): ["-c:a", "libopus", "-b:a", "128k", "-vbr", "constrained", "-f", "ogg"],
}


class Table:
    def __init__(self) -> None:
        self.has_miss = False
        print("| Work | Nightjar | Limit | The limit is |\n| --- | ---: | ---: | --- |")

    def row(self, name: str, figure: float, limit: float, unit: str, basis: str = "") -> None:
        is_miss = figure > limit
        self.has_miss |= is_miss
        digits = 1 if limit < 50 else 0
        mark = " **short**" if is_miss else ""
        print(f"| {name} | {figure:,.{digits}f} {unit}{mark} | {limit:,.{digits}f} {unit} | {basis} |", flush=True)


def medians(rounds: Sequence[Sequence[float]]) -> list[float]:
    """The median of each figure that a round has."""
    return [statistics.median(figures) for figures in zip(*rounds, strict=True)]


def fetch(connection: http.client.HTTPConnection, target: str) -> tuple[bytes, float]:
    """Returns the body, and the milliseconds that it took."""
    began = time.perf_counter()
    connection.request("GET", target)
    body = connection.getresponse().read()
    return body, (time.perf_counter() - began) * 1e3


def page(app: App, format: str, kind: str, offset: int) -> str:
    counts: dict[str, Any] = {f"{other}Count": PAGE if other == kind else 0 for other in MARKS[format]}
    return app.target("search3", f=format, query='""', **counts, **{f"{kind}Offset": offset})


def sync(app: App, format: str, song_count: int) -> float:
    """Pages through all artists, albums and songs, as Symfonium does. Returns the milliseconds."""
    total = 0.0
    with contextlib.closing(app.connect()) as connection:
        for kind, mark in MARKS[format].items():
            count, found = 0, PAGE
            while found == PAGE:
                body, taken = fetch(connection, page(app, format, kind, count))
                found = body.count(mark)
                count += found
                total += taken
    if count != song_count:
        raise RuntimeError(f"the sync has found {count} of {song_count} songs")
    return total


def measure_sync(table: Table, app: App, mpd: Server, song_count: int) -> None:
    """The servers take turns, so that both meet the same machine."""
    client = mpd.start(max_output_buffer_size=1 << 20)
    first = sync(app, "json", song_count)
    times: dict[str, list[float]] = {"mpd": [], "json": [], "xml": []}
    for _ in range(ROUNDS):
        began = time.perf_counter()
        client.raw("listallinfo")
        times["mpd"].append((time.perf_counter() - began) * 1e3)
        for format in MARKS:
            times[format].append(sync(app, format, song_count))
    limit = 4 * statistics.median(times["mpd"])
    table.row("a full sync in JSON", statistics.median(times["json"]), limit, "ms", "4 times MPD's `listallinfo`")
    table.row("the first after a start", first, limit, "ms", "The same")
    table.row("a full sync in XML", statistics.median(times["xml"]), limit, "ms", "The same")

    with contextlib.closing(app.connect()) as connection:
        offsets = [0, song_count - PAGE]
        rounds = [[fetch(connection, page(app, "json", "song", at))[1] for at in offsets] for _ in range(10 * ROUNDS)]
    first_page, last_page = medians(rounds)
    table.row(
        "the last page of songs", last_page, 1.2 * first_page, "ms", f"1.2 times the first, of {first_page:.1f} ms"
    )


def cpu_milliseconds(server: Server) -> float:
    user, system = Path(f"/proc/{server.process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) * 1e3 / os.sysconf("SC_CLK_TCK")


def ffmpeg_milliseconds(song: Path, options: list[str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run("ffmpeg", "-v", "error", "-i", song, *options, "-", text=False)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime) * 1e3


def transcode(app: App, server: Server, song: str, format: str, bitrate: int) -> tuple[float, float]:
    """Returns the milliseconds until the first byte of the body, and those of the server's CPU for all of it."""
    cpu_before, began = cpu_milliseconds(server), time.perf_counter()
    with contextlib.closing(app.connect()) as connection:
        connection.request("GET", app.target("stream", id=song, format=format, maxBitRate=bitrate))
        reply = connection.getresponse()
        reply.read(1)
        wait = (time.perf_counter() - began) * 1e3
        if len(reply.read()) < 0.5 * SONG_SECONDS * bitrate * 1000 / 8:
            raise RuntimeError(f"the transcode to {format} is too short")
    return wait, cpu_milliseconds(server) - cpu_before


def measure_transcodes(table: Table, app: App, server: Server, song: str, file: Path) -> None:
    table.row("the first byte of the first transcode", transcode(app, server, song, "mp3", 192)[0], 100, "ms")
    for (format, bitrate), options in TRANSCODES.items():
        rounds = [
            (*transcode(app, server, song, format, bitrate), ffmpeg_milliseconds(file, options)) for _ in range(ROUNDS)
        ]
        wait, cpu, ffmpeg_cpu = medians(rounds)
        table.row(f"the first byte of {format} at {bitrate} kbit/s", wait, 100, "ms")
        table.row("its CPU time", cpu, ffmpeg_cpu, "ms", "That of `ffmpeg`")


def measure_raw_streams(table: Table, app: App, server: Server, song: str) -> None:
    """Each connection has served a request before, as an app's has, and then stands still in the middle of the song."""
    before = memory_mb(server, "VmRSS")
    with contextlib.ExitStack() as stack:
        for _ in range(RAW_STREAMS):
            connection = stack.enter_context(contextlib.closing(app.connect()))
            fetch(connection, app.target("ping", f="json"))
            connection.request("GET", app.target("stream", id=song, format="raw"))
            stack.enter_context(connection.getresponse()).read(2 << 20)
        table.row(f"the memory of {RAW_STREAMS} raw streams", memory_mb(server, "VmRSS") - before, 20, "MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path)
    parser.add_argument("nightjar")
    options = parser.parse_args()
    port = free_port()
    with (
        temporary_server(options.nightjar, options.library, web_port=port) as server,
        temporary_server(str(fetch_mpd()), options.library) as mpd,
    ):
        # The library's own songs are too short to stream.
        file = server.home / "extra/long.flac"
        file.parent.mkdir()
        noise = ["-f", "lavfi", "-i", f"anoisesrc=c=pink:r=44100:d={SONG_SECONDS}:seed=1"]
        run("ffmpeg", *noise, "-ac", 2, "-sample_fmt", "s16", "-metadata", "title=Benchmark", file)
        server.start(source={"name": "extra", "path": file.parent})
        client = server.restart()
        app = App(client, port)
        table = Table()
        measure_sync(table, app, mpd, int(dict(client("stats"))["songs"]))
        song = app("search3", query="Benchmark")["song"][0]["id"]
        server.restart()
        measure_raw_streams(table, app, server, song)
        measure_transcodes(table, app, server, song, file)
    sys.exit(table.has_miss)


if __name__ == "__main__":
    main()
