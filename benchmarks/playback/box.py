"""Print what rooms, an equaliser and measuring loudness cost. Run it as `python3 -m benchmarks.playback.box`."""

import argparse
import contextlib
import functools
import os
import subprocess
import tempfile
import time
from pathlib import Path

from Tests.testbed import PROGRAM, Server, end, fetch_mpd, free_port, output, spawn, wait_for

from ..servers import memory_mb, processor_seconds, temporary_server
from . import signals
from .sink import Recorder, sound_server

SONG_SECONDS = 180
SONGS = 20
# As AutoEq writes them: a preamp, two shelves and eight peaks.
TEN_BANDS = [
    "Preamp: -6 dB",
    "Filter: ON LSC Fc 105 Hz Gain 5 dB Q 0.7",
    *(f"Filter: ON PK Fc {100 << octave} Hz Gain {octave - 4.5} dB Q 1.4" for octave in range(8)),
    "Filter: ON HSC Fc 10000 Hz Gain -2 dB Q 0.7",
]


def play(stack: contextlib.ExitStack, program: object, music: Path, uri: str, **settings: object) -> Server:
    server = stack.enter_context(temporary_server(str(program), music, **settings))
    client = server.start()
    server.update(client)
    for command in (f"add {uri}", "repeat 1", "play"):
        client.raw(command)
    return server


def launch(stack: contextlib.ExitStack, log: Path, *command: object) -> int:
    # Without a bus, Snapcast's programs stay away from Avahi.
    process = spawn(*command, log=log, env=os.environ | {"DBUS_SYSTEM_BUS_ADDRESS": "unix:path=/nonexistent"})
    stack.callback(end, process)
    return process.pid


def is_sounding(recording: Path) -> bool:
    return recording.exists() and any(recording.read_bytes()[-100:])


def join_two_rooms(stack: contextlib.ExitStack, folder: Path, port: int) -> None:
    """Returns once both play sound."""
    for name in "ab":
        heard = folder / f"{port}{name}.raw"
        player = ["--hostID", name, "--player", f"file:filename={heard}"]
        launch(stack, heard.with_suffix(".log"), "snapclient", "-h", "127.0.0.1", "-p", port, *player)
        wait_for(functools.partial(is_sounding, heard), "a room to play")


def steady_costs(music: Path, seconds: int, earlier: str | None) -> None:
    """All play at once, so that they meet the same conditions. The clients are not counted."""
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="nightjar-box-")))
        (folder / "bands.txt").write_text("\n".join(TEN_BANDS))

        def start(program: object, block: dict[str, object]) -> int:
            return play(stack, program, music, "music.flac", audio_output=block).process.pid

        ours, theirs, fifo = free_port(), free_port(), folder / "fifo"
        rooms = output("snapcast", bind_to_address="127.0.0.1", port=ours, zeroconf="no")
        runs = {"Two rooms in FLAC": [start(PROGRAM, rooms)]}
        source = f"pipe://{fifo}?name=a&mode=read&codec=flac&sampleformat=44100:16:2"
        options = [f"--server.datadir={folder}", "--http.enabled=false", "--tcp.enabled=false"]
        options += ["--stream.bind_to_address=127.0.0.1", f"--stream.port={theirs}", f"--stream.source={source}"]
        runs["The same by MPD and snapserver"] = [
            start(fetch_mpd(), output("fifo", path=fifo, format="44100:16:2")),
            launch(stack, folder / "snapserver.log", "snapserver", "-c", "/dev/null", *options),
        ]
        for port in ours, theirs:
            join_two_rooms(stack, folder, port)
        runs["Plain playback"] = [start(PROGRAM, output("null"))]
        runs["With ten equaliser bands"] = [start(PROGRAM, output("null", equalizer=folder / "bands.txt"))]
        if earlier:
            runs["Plain playback by the earlier program"] = [start(earlier, output("null"))]

        time.sleep(5)
        before = {name: sum(map(processor_seconds, pids)) for name, pids in runs.items()}
        time.sleep(seconds)
        for name, pids in runs.items():
            used = sum(map(processor_seconds, pids)) - before[name]
            print(f"| {name} | {100 * used / seconds:.2f}% of a core |", flush=True)


def make_album(folder: Path, song: Path, count: int) -> Path:
    folder.mkdir(exist_ok=True)
    for number in range(count):
        os.link(song, folder / f"{number}{song.suffix}")
    return folder


def measuring_speed(music: Path, kind: str) -> None:
    """From the end of the scan to the last result, by the wall clock."""
    with tempfile.TemporaryDirectory(dir=music.parent) as folder:
        make_album(Path(folder), music / f"music.{kind.lower()}", SONGS)
        with temporary_server(str(PROGRAM), Path(folder)) as server:
            server.start()
            client = server.restart(replaygain_analysis="yes")
            started = time.monotonic()
            wait_for(lambda: client("loudness").values("done") == [str(SONGS)], "the measuring", 600, 0.05)
            speed = SONGS * SONG_SECONDS / (time.monotonic() - started)
            print(
                f"| Measuring {kind} | {speed:.0f} times real time, in {memory_mb(server, 'VmHWM'):.0f} MB |",
                flush=True,
            )


def underruns(music: Path, seconds: int) -> None:
    """The counter plays through PulseAudio while songs are measured. Half-way, other programs take every core."""
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=music.parent)))
        signals.make_counter(make_album(folder, music / "music.flac", 10 * seconds))
        pulse = stack.enter_context(sound_server(for_recording=True))
        recorder = stack.enter_context(contextlib.closing(Recorder(pulse, milliseconds=50)))
        speakers = output("pulse", server=pulse.address)
        server = play(stack, PROGRAM, folder, "counter.flac", audio_output=speakers, replaygain_analysis="yes")
        time.sleep(seconds)
        for _ in range(os.cpu_count() or 1):
            stack.callback(end, subprocess.Popen(["sh", "-c", "while :; do :; done"]))
        time.sleep(seconds)
        if server.connect()("loudness").values("waiting") == ["0"]:
            raise RuntimeError("the measuring ended too soon")
        gaps = signals.count_gaps(b"".join(chunk for _, chunk in recorder.chunks[:]))
        print(f"| Underruns in {2 * seconds} s of measuring | {gaps} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=60, help="of steady playback")
    parser.add_argument("--earlier", help="another build of Nightjar, to set beside this one's plain playback")
    options = parser.parse_args()
    print("| Work | Cost |\n|---|--:|")
    with tempfile.TemporaryDirectory(prefix="nightjar-music-") as folder:
        music = Path(folder) / "music"
        music.mkdir()
        signals.make_music(music, SONG_SECONDS)
        steady_costs(music, options.seconds, options.earlier)
        for kind in "FLAC", "MP3":
            measuring_speed(music, kind)
        underruns(music, options.seconds)


if __name__ == "__main__":
    main()
