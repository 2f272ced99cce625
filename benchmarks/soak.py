"""Run mixed clients, playback and rescans against one server, and print its memory, descriptors and WAL each minute.

Usage: python3 -m benchmarks.soak NIGHTJAR [MINUTES]
"""

import os
import random
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path

from Tests.testbed import Client, Server, quote

from .servers import memory_mb, temporary_server

SONGS = 5000
PAUSE_SECONDS = 0.02


class Soak:
    def __init__(self, server: Server, music: Path) -> None:
        self.server = server
        self.music = music
        client = server.start()
        self.files = client("listall").values("file")
        self.words = [title.split()[0] for title in client("list title").values("Title")]
        self.requests = 0
        client.raw('command_list_begin\nadd ""\nrepeat 1\nrandom 1\nplay\ncommand_list_end')

    def browse(self, client: Client, rng: random.Random) -> None:
        word = quote(rng.choice(self.words)[: rng.randint(1, 8)])
        ranked = quote(f"(any matches {word})")
        requests = [f"search any {word} window 0:99", f"search {ranked} window 0:50", f"searchpaths {word} window 0:9"]
        client.raw(rng.choice([*requests, "list album group artist", "status", "currentsong", "stats", "sources"]))

    def edit(self, client: Client, rng: random.Random) -> None:
        song = quote(rng.choice(self.files))
        place = rng.randrange(1000)
        requests = [
            f"command_list_begin\nadd {song} {place}\ndelete {rng.randrange(1000)}\ncommand_list_end",
            f"move {place} {rng.randrange(1000)}",
            f"sticker inc song {song} plays 1",
            f"playlistadd mix {song}",
            f"setvol {rng.randrange(100)}",
        ]
        client.raw(rng.choice(["next", "playlistclear mix"] if rng.random() < 0.02 else requests))

    def come_and_go(self, _: Client, rng: random.Random) -> None:
        visitor = Client(self.server.port)
        visitor.write(rng.choice([b"idle\n", b"listallinfo\n", b"stat"]))
        time.sleep(0.3)
        visitor.close()

    def rescan(self, client: Client, rng: random.Random) -> None:
        for name in rng.sample(self.files, 20):
            os.utime(self.music / name)
        client.raw("rescan" if rng.random() < 0.05 else "update")
        self.server.wait_for_scan(client)
        time.sleep(2)

    def repeat(self, step: Callable[[Client, random.Random], None], until: float) -> None:
        client = self.server.connect()
        rng = random.Random(step.__name__)
        while time.monotonic() < until:
            step(client, rng)
            self.requests += 1
            time.sleep(PAUSE_SECONDS)

    def run(self, minutes: int) -> None:
        until = time.monotonic() + 60 * minutes + 1
        steps = (self.browse, self.edit, self.come_and_go, self.rescan)
        threads = [threading.Thread(target=self.repeat, args=(step, until)) for step in steps]
        for thread in threads:
            thread.start()
        print("| Minute | Private MB | Descriptors | WAL MB | Requests |\n| ---: | ---: | ---: | ---: | ---: |")
        for minute in range(1, minutes + 1):
            time.sleep(60)
            assert all(thread.is_alive() for thread in threads) or minute == minutes, "a client has failed"
            descriptors = len(os.listdir(f"/proc/{self.server.process.pid}/fd"))
            wal = sum(path.stat().st_size for path in self.server.data.glob("*-wal")) / 2**20
            memory = memory_mb(self.server, "RssAnon")
            print(f"| {minute} | {memory:.1f} | {descriptors} | {wal:.1f} | {self.requests} |", flush=True)
        for thread in threads:
            thread.join()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        music = Path(folder) / "music"
        subprocess.run([Path(__file__).with_name("make-library"), music, str(SONGS), "--seconds", "3"], check=True)
        with temporary_server(sys.argv[1], music) as server:
            Soak(server, music).run(int(sys.argv[2]) if len(sys.argv) > 2 else 20)


if __name__ == "__main__":
    main()
