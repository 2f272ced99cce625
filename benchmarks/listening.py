"""Time the queries on stickers, albums and the history, with a sticker for each song and ten plays for each."""

import argparse
import contextlib
import random
import sqlite3
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

from Tests.testbed import Client, Server, output, quote, run, wait_for

from .servers import memory_mb, temporary_server

PLAYS_PER_SONG = 10
SECONDS_BETWEEN_PLAYS = 240
ROUNDS = 5
# How many times as long as its yardstick a row may take.
LIMIT = 2
TAGGED = quote("((Album != '') AND (AlbumArtist != ''))")
SORTED_PAGES = [f"find {TAGGED} sort {tag} window 500:600" for tag in ("Title", "ArtistSort", "-Date")]
SMART_PLAYLISTS = {
    "Best": "\"(sticker:rating >= '8')\" sort -sticker:rating window 0:100",
    "Forgotten": "\"((sticker:rating >= '6') AND (!(played-since '1y')))\" sort random window 0:100",
    "Seventies": "\"((date >= '1970') AND (date < '1980'))\" sort -sticker:rating window 0:100",
}


def fill_user_data(server: Server, rng: random.Random, plays_per_song: int = PLAYS_PER_SONG) -> None:
    """Writes straight into the file of the stopped server, since no client could play that much."""
    with contextlib.closing(sqlite3.connect(server.data / "user-data.sqlite")) as database, database:
        songs = [id for (id,) in database.execute("SELECT id FROM identities")]
        ratings = ((song, b"rating", b"%d" % rng.randint(0, 10)) for song in songs)
        database.executemany("INSERT INTO stickers (type, target, name, value) VALUES ('song', ?, ?, ?)", ratings)
        count = plays_per_song * len(songs)
        start = int(time.time()) - count * SECONDS_BETWEEN_PLAYS
        plays = ((start + number * SECONDS_BETWEEN_PLAYS, rng.choice(songs)) for number in range(count))
        database.executemany("INSERT INTO plays VALUES (?, 0, ?)", plays)


def milliseconds(client: Client, request: str) -> float:
    began = time.perf_counter()
    reply = client.raw(request)
    taken = (time.perf_counter() - began) * 1e3
    if not reply.endswith(b"OK\n") or b"file: " not in reply:
        raise RuntimeError(f"{request} has found nothing: {reply[-200:]!r}")
    return taken


class Table:
    def __init__(self, client: Client) -> None:
        self.client = client
        self.has_miss = False
        print("| Work | First | Median | Yardstick | Ratio |\n| --- | ---: | ---: | ---: | ---: |")

    def row(
        self,
        name: str,
        requests: list[str],
        yardsticks: list[str] = SORTED_PAGES,
        before_each: Callable[[], object] = lambda: None,
    ) -> None:
        """The requests take turns with their yardsticks, so that both meet the same machine."""
        times, yardstick_times = [], []
        for request, yardstick in zip(requests * ROUNDS, yardsticks * ROUNDS, strict=True):
            before_each()
            times.append(milliseconds(self.client, request))
            yardstick_times.append(milliseconds(self.client, yardstick))
        median, yardstick_median = statistics.median(times), statistics.median(yardstick_times)
        is_miss = median > LIMIT * yardstick_median
        self.has_miss |= is_miss
        ratio = f"{median / yardstick_median:.1f}" + (" **short**" if is_miss else "")
        print(f"| {name} | {times[0]:.0f} ms | {median:.2f} ms | {yardstick_median:.2f} ms | {ratio} |", flush=True)


def count_a_play(client: Client) -> None:
    def stickers() -> list[str]:
        return client("sticker", "list", "song", "extra/long.flac").values("sticker")

    before = stickers()
    client("replacequeue", "uri", "extra/long.flac")
    wait_for(lambda: stickers() != before, "the play to be counted")


def measure(client: Client, rng: random.Random) -> bool:
    """Returns whether every row is within the limit."""
    for request in SORTED_PAGES:
        client.raw(request)
    genres = [quote(f"(genre == {quote(genre)})") for genre in client("list", "genre").values("Genre")[1:4]]
    albums = rng.sample(client("listalbums").values("file"), 30)
    folders = [quote(file.rpartition("/")[0]) for file in albums]
    names = [quote(client("lsinfo", file).values("Album")[0]) for file in albums]
    plays = PLAYS_PER_SONG * int(dict(client("stats"))["songs"])

    table = Table(client)
    tests = [">= '8'", "< '3'", "== '10'"]
    table.row("a filter on a sticker", [f'find "(sticker:rating {test})" window 500:600' for test in tests])
    orders = ["sticker:rating", "-sticker:rating", "-sticker:playCount"]
    table.row("a sort by a sticker", [f"find {TAGGED} sort {order} window 500:600" for order in orders])
    table.row("a filter on plays", [f"find \"(played-since '{span}')\" window 0:100" for span in ("1w", "30d", "1y")])
    table.row("a page of albums", [f"listalbums sort {tag} window 500:600" for tag in ("Album", "-Date", "-Added")])
    table.row("a page of history", [f"history window {start}:{start + 100}" for start in (0, 500, 5000)])
    starts = [rng.randrange(plays // 2, plays - 100) for _ in range(3)]
    table.row("a deep page of history", [f"history window {start}:{start + 100}" for start in starts])
    table.row("a page of one genre's history", [f"history {genre} window 0:100" for genre in genres])
    finds = [f"find album {name}" for name in names]
    table.row("`sticker find` on one album", [f"sticker find song {folder} rating" for folder in folders], finds)
    table.row("a sorted page after a counted play", SORTED_PAGES, before_each=lambda: count_a_play(client))
    for name, query in SMART_PLAYLISTS.items():
        client(f"smartsave {name} {query}")
    table.row("a smart playlist of 100", [f"listplaylistinfo {name}" for name in SMART_PLAYLISTS])
    return not table.has_miss


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path)
    parser.add_argument("nightjar")
    parser.add_argument("--seed", type=int, default=1, help="chooses the ratings, the plays and the albums")
    options = parser.parse_args()
    rng = random.Random(options.seed)
    with temporary_server(options.nightjar, options.library, audio_output=output("null", sync="no")) as server:
        # The library's own songs are too short to count.
        extra = server.home / "extra"
        extra.mkdir()
        run("ffmpeg", "-f", "lavfi", "-i", "anullsrc=d=11", "-metadata", "album=Long", extra / "long.flac")
        server.start(source={"name": "extra", "path": extra})
        server.stop()
        fill_user_data(server, rng)
        is_within_limit = measure(server.start(), rng)
        print(f"\nPrivate memory: {memory_mb(server, 'RssAnon'):.0f} MB")
    sys.exit(not is_within_limit)


if __name__ == "__main__":
    main()
