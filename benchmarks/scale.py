"""Show how Nightjar's work grows from one library to another of ten times the size."""

import argparse
import contextlib
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from Tests.testbed import Client, Server, quote, run

from .library.race import SETTINGS
from .listening import fill_user_data
from .servers import memory_mb, read_into_cache, scan_first, temporary_server, written_mb

ROUNDS = 200
# How many times as long selective work may take in the larger library.
SELECTIVE_LIMIT = 2
FILES_IN_LARGE_FOLDER = 50_000
GROUPED_LIST = "list album group artist"


def report(name: str, figures: list[float], unit: str, limit: float | None = None) -> None:
    growth = figures[1] / figures[0]
    cells = " | ".join(f"{figure:,.{2 if figure < 10 else 0}f} {unit}" for figure in figures)
    verdict = " **short**" if limit and growth > limit else ""
    print(f"| {name} | {cells} | {growth:.1f}{verdict} | {f'{limit:.3g}' if limit else ''} |", flush=True)


def timed(client: Client, request: str) -> tuple[float, int]:
    """The milliseconds that it takes, and the bytes of its reply."""
    began = time.perf_counter()
    reply = client.raw(request)
    milliseconds = (time.perf_counter() - began) * 1e3
    if not reply.endswith(b"OK\n"):
        raise RuntimeError(f"{request} has failed: {reply[-200:]!r}")
    return milliseconds, len(reply)


def scan_seconds(server: Server) -> float:
    read_into_cache(server.settings["music_directory"])
    began = time.perf_counter()
    scan_first(server)
    return time.perf_counter() - began


def first_grouped_list(server: Server) -> float:
    return timed(server.restart(), GROUPED_LIST)[0]


class Library:
    """One server, and some of its songs for requests to be about."""

    def __init__(self, server: Server, rng: random.Random) -> None:
        server.stop()
        fill_user_data(server, rng, plays_per_song=1)
        self.client = server.start()
        self.client("add", "")
        self.size = int(self.client.status()["playlistlength"])
        self.songs = [dict(self.client("playlistinfo", rng.randrange(self.size))) for _ in range(ROUNDS)]
        for song in self.songs:
            song["folder"] = song["file"].rpartition("/")[0]
            song["albumid"] = self.client("listalbums", f"(file == {quote(song['file'])})").values("albumid")[0]
            song["word"] = max(song["Album"].split(), key=len).lower()
            song["typed"] = song["Title"][: rng.randint(3, 16)]
            song["position"] = str(rng.randrange(self.size // 2, self.size))


def take_turns(libraries: list[Library], request: Callable[[dict[str, str]], str]) -> list[list[tuple[float, int]]]:
    """Each library's times and reply sizes. One request beforehand loads what the others need."""
    for library in libraries:
        library.client.raw(request(library.songs[-1]))
    rounds = [[timed(library.client, request(library.songs[turn])) for library in libraries] for turn in range(ROUNDS)]
    return [list(results) for results in zip(*rounds, strict=True)]


def on_album(song: dict[str, str]) -> str:
    return quote(f"(albumid == '{song['albumid']}')")


def ranked_search(song: dict[str, str]) -> str:
    return "search " + quote(f"(any matches {quote(song['typed'])})") + " window 0:50"


SELECTIVE: dict[str, Callable[[dict[str, str]], str]] = {
    "ranked search, 50 rows": ranked_search,
    "find album X": lambda song: f"find album {quote(song['Album'])} window 0:10",
    "the songs of one album, by its id": lambda song: f"find {on_album(song)}",
    "one album in `listalbums`": lambda song: f"listalbums {on_album(song)}",
    "`sticker find` on one album": lambda song: f"sticker find song {quote(song['folder'])} rating",
    "a page of history": lambda song: "history window 0:100",
    "one album's history": lambda song: f"history {on_album(song)}",
    "play next, in a queue of all songs": lambda song: f"move {song['position']} 1",
}


def compare_queries(libraries: list[Library]) -> None:
    searches = take_turns(libraries, lambda song: f"search any {quote(song['word'])}")
    sizes = [statistics.median(size for _, size in results) / 1e3 for results in searches]
    report("reply to `search any WORD`", sizes, "KB")
    report(
        "`search any WORD`",
        [statistics.median(t for t, _ in results) for results in searches],
        "ms",
        sizes[1] / sizes[0],
    )
    for name, request in SELECTIVE.items():
        times = [[milliseconds for milliseconds, _ in results] for results in take_turns(libraries, request)]
        report(name, [statistics.median(each) for each in times], "ms", SELECTIVE_LIMIT)
        if request is ranked_search:
            report("the same at p95", [statistics.quantiles(each, n=20)[-1] for each in times], "ms")


def cover_milliseconds(nightjar: str) -> list[float]:
    """For a cover in a folder of ten files, and in a large one."""
    with tempfile.TemporaryDirectory(prefix="nightjar-covers-") as folder:
        counts = (10, FILES_IN_LARGE_FOLDER)
        for count in counts:
            album = Path(folder) / str(count)
            album.mkdir()
            run("ffmpeg", "-f", "lavfi", "-i", "color=size=16x16", "-frames:v", 1, album / "cover.jpg")
            for number in range(count - 1):
                (album / f"{number}.txt").touch()
        with temporary_server(nightjar, Path(folder)) as server:
            client = server.start()
            rounds = [[timed(client, f"albumart {count}/ 0")[0] for count in counts] for _ in range(ROUNDS)]
            return [statistics.median(times) for times in zip(*rounds, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("small", type=Path)
    parser.add_argument("large", type=Path)
    parser.add_argument("nightjar")
    parser.add_argument("mpd")
    options = parser.parse_args()
    print("| Work | Small | Large | Growth | Limit |\n| --- | ---: | ---: | ---: | ---: |")
    with contextlib.ExitStack() as stack:
        servers = [
            stack.enter_context(temporary_server(options.nightjar, library, **SETTINGS))
            for library in (options.small, options.large)
        ]
        report("first scan", [scan_seconds(server) for server in servers], "s", 11)
        report("written by it", [written_mb(server) for server in servers], "MB", 12)
        report("its peak memory", [memory_mb(server, "VmHWM") for server in servers], "MB", 10)
        report("first grouped list after a start", [first_grouped_list(server) for server in servers], "ms")
        compare_queries([Library(server, random.Random(1)) for server in servers])
    print(
        "\nA cover among 10 files: {:.2f} ms; among 50,000: {:.2f} ms".format(*cover_milliseconds(options.nightjar)),
        flush=True,
    )
    with temporary_server(options.mpd, options.large, **SETTINGS) as mpd:
        print(f"MPD's first scan of the large library: {scan_seconds(mpd):.0f} s")
        print(f"Its first grouped list: {first_grouped_list(mpd):,.0f} ms")


if __name__ == "__main__":
    main()
