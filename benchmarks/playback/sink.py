"""A real PulseAudio with a null sink, and a recorder that knows when each frame arrived."""

import contextlib
import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from Tests.testbed import end
from Tests.testbed.pulseaudio import PulseAudio

RATE = 44100
FRAME_BYTES = 4


@contextlib.contextmanager
def sound_server(for_recording: bool) -> Iterator[PulseAudio]:
    """Yields a running PulseAudio."""
    with tempfile.TemporaryDirectory(prefix="nightjar-pulse-") as folder:
        pulse = PulseAudio(Path(folder), "s16le", RATE, for_recording)
        daemon = pulse.start()
        try:
            yield pulse
        finally:
            end(daemon)


class Recorder:
    def __init__(self, pulse: PulseAudio, milliseconds: int) -> None:
        command = pulse.record_command(latency_ms=milliseconds)
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, env=pulse.environment)
        self.chunks: list[tuple[float, bytes]] = []
        threading.Thread(target=self._read, daemon=True).start()
        self.arrival(bytes(FRAME_BYTES), 0)

    def _read(self) -> None:
        assert self.process.stdout
        while chunk := os.read(self.process.stdout.fileno(), 1 << 16):
            self.chunks.append((time.monotonic(), chunk))

    def arrival(self, frame: bytes, first_chunk: int) -> float:
        """Waits for a frame, and returns when it came."""
        deadline = time.monotonic() + 10
        index = first_chunk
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
