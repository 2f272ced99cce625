"""A real PulseAudio with a null sink, and a recorder that knows when each frame arrived."""

import contextlib
import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path

RATE = 44100
FRAME_BYTES = 4


@contextlib.contextmanager
def sound_server(for_recording: bool) -> Iterator[str]:
    """Yields the server's address. A sink that rewinds, as a sound card does, cannot be recorded faithfully."""
    with tempfile.TemporaryDirectory(prefix="nightjar-pulse-") as folder:
        socket = Path(folder) / "socket"
        sink = f"module-null-sink sink_name=test format=s16le rate={RATE} channels=2 norewinds={int(for_recording)}"
        door = f"module-native-protocol-unix socket={socket} auth-anonymous=1"
        daemon = subprocess.Popen(
            ["pulseaudio", "-n", "--daemonize=no", "--exit-idle-time=-1", "-L", sink, "-L", door],
            env={"PATH": os.environ["PATH"], "HOME": folder, "XDG_RUNTIME_DIR": folder},
            stderr=subprocess.DEVNULL,
        )
        try:
            while not socket.exists():
                if daemon.poll() is not None:
                    raise RuntimeError("PulseAudio did not start")
                time.sleep(0.01)
            yield f"unix:{socket}"
        finally:
            daemon.kill()
            daemon.wait()


def output_settings(address: str) -> str:
    return f'audio_output {{\n type "pulse"\n name "speakers"\n server "{address}"\n}}\n'


class Recorder:
    def __init__(self, address: str, milliseconds: int) -> None:
        shape = ["--format=s16le", f"--rate={RATE}", "--channels=2", f"--latency-msec={milliseconds}"]
        self.process = subprocess.Popen(
            ["parec", f"--server={address}", "--device=test.monitor", "--raw", *shape], stdout=subprocess.PIPE
        )
        self.chunks: list[tuple[float, bytes]] = []
        threading.Thread(target=self._read, daemon=True).start()
        self.arrival(bytes(FRAME_BYTES), 0)

    def _read(self) -> None:
        assert self.process.stdout
        while chunk := os.read(self.process.stdout.fileno(), 1 << 16):
            self.chunks.append((time.monotonic(), chunk))

    def arrival(self, frame: bytes, first_chunk: int) -> float:
        """Waits for a frame, and returns when it came."""
        deadline, index = time.monotonic() + 10, first_chunk
        while time.monotonic() < deadline:
            for moment, chunk in self.chunks[index:]:
                if frame in chunk:
                    return moment
                index += 1
            time.sleep(0.02)
        raise RuntimeError("the expected sound never came")

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
