"""Measure what excessive clients, files and stations cost in memory, bytes written and time.

Usage: python3 -m benchmarks.load NIGHTJAR LIBRARY [MEASUREMENT...]
"""

import contextlib
import shutil
import socket
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path

from Tests.testbed import Client, Server, free_port, run, wait_for

from .servers import memory_mb, temporary_server

STALLED_CLIENTS = 20
# Long enough for the server to have synced and checkpointed what came before.
SETTLING_SECONDS = 4


def written_kb(server: Server) -> float:
    """The bytes that the server has written to files so far. Replies to clients are not among them."""
    return int(Path(f"/proc/{server.process.pid}/io").read_text().split("wchar: ")[1].split()[0]) / 1000


def kb_written_by(server: Server, action: Callable[[], object]) -> float:
    time.sleep(SETTLING_SECONDS)
    before = written_kb(server)
    action()
    time.sleep(SETTLING_SECONDS)
    return written_kb(server) - before


def milliseconds_for(action: Callable[[], object]) -> float:
    began = time.monotonic()
    action()
    return (time.monotonic() - began) * 1000


def as_list(requests: list[str]) -> str:
    return "\n".join(["command_list_begin", *requests, "command_list_end"])


def start_with_all_queued(server: Server) -> Client:
    client = server.start()
    client("add", "")
    return client


def stalled_readers(server: Server) -> None:
    client = start_with_all_queued(server)
    for request, change in ("playlistinfo", None), ("listallinfo", None), ("playlistinfo", "swap 0 1"):
        client.raw(request)
        before = memory_mb(server, "RssAnon")
        for _ in range(STALLED_CLIENTS):
            stalled = server.connect()
            stalled.write(as_list([request] * 5) + "\n")
            stalled.read_line()
            if change:
                client(change)
        time.sleep(SETTLING_SECONDS)
        each = (memory_mb(server, "RssAnon") - before) / STALLED_CLIENTS
        print(f"A client that does not read {request}{', the queue changing' if change else ''}: {each:.2f} MB")


def small_changes(server: Server) -> None:
    client = start_with_all_queued(server)
    client("save", "all")
    last = int(client.status()["playlistlength"]) - 1
    song = client("playlistinfo", 0).values("file")[0]
    for request in f"move {last} 1", f'playlistadd all "{song}"', f'sticker inc song "{song}" count 1':
        written = kb_written_by(server, lambda: [client(request) for _ in range(100)])  # noqa: B023
        print(f"Written by {request.split()[0]}: {written / 100:.2f} KB")
    client("random", 1)
    ids = client("plchangesposid", 0, f"{last - 5000}:{last}").values("Id")
    print(f"prioid of 5,000 entries: {milliseconds_for(lambda: client('prioid', 9, *ids)):.0f} ms")


def long_journal(server: Server) -> None:
    client = start_with_all_queued(server)
    client.raw(as_list(['add ""'] * 9))
    server.stop()
    print(f"A start with ten times the library queued: {milliseconds_for(server.start):.0f} ms")
    client = server.connect()
    # As many edits as the journal takes before it is replaced.
    count = int(client.status()["playlistlength"]) // 26
    client.raw(as_list([f"delete {count * 13}"] * (count - count // 10)))
    server.stop()
    print(f"The same after {count - count // 10} edits: {milliseconds_for(server.start):.0f} ms")


def disk_away(server: Server) -> None:
    start_with_all_queued(server)
    client = server.restart(music_directory=server.home / "music")

    def fail_through_the_queue() -> None:
        client("play")
        wait_for(lambda: client.status()["state"] == "stop", seconds=server.patience, interval=0.5)

    print(f"Written while every song of the queue fails: {kb_written_by(server, fail_through_the_queue):.0f} KB")


def log_of_the_index(server: Server) -> None:
    client = server.start(scanned=False)
    is_done = threading.Event()

    def search(searcher: Client) -> None:
        while not is_done.is_set():
            searcher.raw("searchcount \"(file =~ 'a.*e.*z')\"")

    threads = [threading.Thread(target=search, args=[server.connect()]) for _ in range(4)]
    for thread in threads:
        thread.start()
    largest = 0
    while "updating_db" in client.status():
        largest = max(largest, (server.data / "index.sqlite-wal").stat().st_size)
        time.sleep(0.05)
    is_done.set()
    for thread in threads:
        thread.join()
    print(f"The index's log during a first scan, with four clients searching: {largest / 1e6:.0f} MB")


def abandoned_thumbnails(server: Server) -> None:
    """On 200 albums of its own, each with a cover of 3,000 pixels."""
    song = next(server.settings["music_directory"].rglob("*.flac"))
    with tempfile.TemporaryDirectory() as folder:
        cover = Path(folder) / "cover.jpg"
        noise = "color=gray:size=3000x3000,noise=alls=60"
        run("ffmpeg", "-v", "error", "-f", "lavfi", "-i", noise, "-frames:v", 1, "-q:v", 4, cover)
        for number in range(200):
            (server.music / str(number)).mkdir()
            shutil.copy(song, server.music / f"{number}/1.flac")
            (server.music / f"{number}/cover.jpg").symlink_to(cover)
        port = free_port()
        server.start(music_directory=server.music, web_port=port)
        for number in range(200):
            with contextlib.closing(socket.create_connection(("127.0.0.1", port))) as browser:
                browser.sendall(f"GET /api/cover?uri={number}/1.flac HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
                time.sleep(0.01)
        time.sleep(SETTLING_SECONDS)
        size = cover.stat().st_size / 1e6
        print(f"Peak with 200 abandoned requests for covers of {size:.0f} MB: {memory_mb(server, 'VmHWM'):.0f} MB")


MEASUREMENTS = [stalled_readers, small_changes, long_journal, disk_away, log_of_the_index, abandoned_thumbnails]


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    program, library, *names = sys.argv[1:]
    for measure in MEASUREMENTS:
        if not names or measure.__name__ in names:
            with temporary_server(program, Path(library)) as server:
                measure(server)


if __name__ == "__main__":
    main()
