"""Print what playing through PulseAudio costs, beside MPD. Run it as `python3 -m benchmarks.playback`."""

import argparse
import contextlib
import random
import statistics
import string
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from Tests.testbed import PROGRAM, Client, Server, fetch_mpd, output
from Tests.testbed.pulseaudio import PulseAudio

from ..servers import memory_mb, processor_seconds, temporary_server, wake_ups
from . import signals
from .sink import Recorder, sound_server

ROUNDS = 15
Figures = dict[str, str]


def start(stack: contextlib.ExitStack, program: str, music: Path, pulse: PulseAudio) -> tuple[Server, Client]:
    speakers = output("pulse", "speakers", server=pulse.address)
    server = stack.enter_context(temporary_server(program, music, audio_output=speakers))
    client = server.start()
    server.update(client)
    return server, client


def steady_costs(programs: list[str], music: Path, seconds: int) -> list[Figures]:
    """All play at once, each to a sound server of its own, so that they meet the same conditions."""
    figures: list[Figures] = [{} for _ in programs]
    with contextlib.ExitStack() as stack:
        runs = []
        for kind in ("FLAC", "MP3"):
            for program, own in zip(programs, figures, strict=True):
                server, client = start(stack, program, music, stack.enter_context(sound_server(for_recording=False)))
                client.raw(f"add music.{kind.lower()}")
                client.raw("play")
                runs.append((kind, server, own))
        time.sleep(5)
        before = [(processor_seconds(server.process.pid), wake_ups(server)) for _, server, _ in runs]
        time.sleep(seconds)
        for (kind, server, own), (used, woken) in zip(runs, before, strict=True):
            own[f"CPU per minute of {kind}"] = (
                f"{(processor_seconds(server.process.pid) - used) * 60_000 / seconds:.0f} ms"
            )
            own[f"Wake-ups per second, {kind}"] = f"{(wake_ups(server) - woken) / seconds:.1f}"
            own[f"Resident memory, {kind}"] = f"{memory_mb(server, 'VmRSS'):.1f} MB"
            if server.connect().status()["state"] != "play":
                raise RuntimeError(f"{server.program[-1]} is not playing")
    return figures


def delays(programs: list[str], music: Path) -> list[Figures]:
    """The median time from sending a command to the first frame of the new sound. The servers take turns."""
    steps = [
        ("play", "play 0", signals.mark(0, 0)),
        ("next", "next", signals.mark(1, 0)),
        ("seek", f"seekcur {3 * signals.SECTION_SECONDS}", signals.mark(1, 3)),
    ]
    times: list[dict[str, list[float]]] = [defaultdict(list) for _ in programs]
    with contextlib.ExitStack() as stack:
        pulse = stack.enter_context(sound_server(for_recording=True))
        recorder = stack.enter_context(contextlib.closing(Recorder(pulse, milliseconds=2)))
        clients = [start(stack, program, music, pulse)[1] for program in programs]
        for client in clients:
            client.raw("add marked-0.flac")
            client.raw("add marked-1.flac")
        for _ in range(ROUNDS):
            for client, own in zip(clients, times, strict=True):
                for name, command, frame in steps:
                    first_chunk = len(recorder.chunks)
                    sent = time.monotonic()
                    client.raw(command)
                    own[name].append(recorder.arrival(frame, first_chunk) - sent)
                    time.sleep(random.uniform(0.1, 0.2))
                client.raw("stop")
                # Long enough for either to close its stream before its next turn.
                time.sleep(0.6)
    return [
        {f"From `{name}` to sound": f"{statistics.median(each) * 1000:.1f} ms" for name, each in own.items()}
        for own in times
    ]


def underruns(program: str, library: Path, minutes: float) -> Figures:
    """Scans the library over and over, and searches without a break, while the counter plays."""
    with contextlib.ExitStack() as stack:
        music = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="nightjar-music-")))
        signals.make_counter(music)
        pulse = stack.enter_context(sound_server(for_recording=True))
        recorder = stack.enter_context(contextlib.closing(Recorder(pulse, milliseconds=50)))
        _, client = start(stack, program, music, pulse)
        for command in ("add counter.flac", "repeat 1", "play"):
            client.raw(command)
        recorder.arrival(b"\0\0\1\0", 0)
        (music / "library").symlink_to(library.resolve())
        words = random.Random(1)
        searches = 0
        end = time.monotonic() + 60 * minutes
        while time.monotonic() < end:
            if "updating_db" not in client.status():
                client.raw("rescan library")
            client.raw(f"search any {''.join(words.choices(string.ascii_lowercase, k=3))}")
            searches += 1
        recording = b"".join(chunk for _, chunk in recorder.chunks[:])
    return {
        f"Underruns in {minutes:g} min of scans and searches": str(signals.count_gaps(recording)),
        "Searches answered meanwhile": f"{searches:,}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, nargs="?", help="from benchmarks/make-library; for the underrun test")
    parser.add_argument("--minutes", type=float, default=5, help="of the underrun test, for each server")
    parser.add_argument("--seconds", type=int, default=60, help="of steady playback")
    parser.add_argument("--nightjar", default=str(PROGRAM))
    parser.add_argument("--mpd", help="by default, the one that scripts/get-mpd fetches")
    options = parser.parse_args()
    mpd = options.mpd or str(fetch_mpd())
    programs = [options.nightjar, mpd]

    def show(figures: list[Figures]) -> None:
        for name in figures[0]:
            print(f"| {name} | {' | '.join(own[name] for own in figures)} |", flush=True)

    print("| | Nightjar | MPD 0.24 |\n|---|--:|--:|")
    with tempfile.TemporaryDirectory(prefix="nightjar-music-") as folder:
        signals.make_music(Path(folder), options.seconds + 60)
        signals.make_marked(Path(folder))
        show(steady_costs(programs, Path(folder), options.seconds))
        show(delays(programs, Path(folder)))
    if options.library:
        show([underruns(program, options.library, options.minutes) for program in programs])


if __name__ == "__main__":
    main()
