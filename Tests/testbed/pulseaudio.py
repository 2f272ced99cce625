"""A real PulseAudio with no sound card. Its one sink, `test`, plays in real time and can be recorded."""

import os
import socket
from pathlib import Path

from .processes import Process, ProgramError, end, spawn, wait_for


class PulseAudio:
    def __init__(self, folder: Path, format: str, rate: int, for_recording: bool) -> None:
        """A sink that is not `for_recording` rewinds as a sound card does: it takes back sound that it was given."""
        self.folder = folder
        self.socket = folder / "socket"
        self.address = f"unix:{self.socket}"
        # The environment of the daemon, and of programs such as pactl that talk to it.
        self.environment = {
            "PATH": os.environ["PATH"],
            "PULSE_SERVER": self.address,
            "HOME": str(folder),
            "XDG_RUNTIME_DIR": str(folder),
        }
        self._sample_options = [f"--format={format}", f"--rate={rate}", "--channels=2"]
        # Without norewinds the idle sink runs two seconds ahead, and the start of a song is not recorded.
        self._sink = f"sink_name=test format={format} rate={rate} channels=2 norewinds={int(for_recording)}"

    def start(self) -> Process:
        """Returns the daemon once it listens. The caller ends it."""
        self.socket.unlink(missing_ok=True)
        log = self.folder / "pulseaudio.log"
        command = ["pulseaudio", "-n", "--daemonize=no", "--exit-idle-time=-1"]
        command += ["-L", f"module-null-sink {self._sink}"]
        command += ["-L", f"module-native-protocol-unix socket={self.socket} auth-anonymous=1"]
        daemon = spawn(*command, log=log, env=self.environment)
        try:
            wait_for(self._is_listening, lambda: f"PulseAudio to listen:\n{log.read_text()}")
        except ProgramError:
            end(daemon)
            raise
        return daemon

    def record_command(self, latency_ms: int) -> list[str]:
        """A command that prints the samples that the sink plays."""
        source = [f"--server={self.address}", "--device=test.monitor"]
        return ["parec", *source, "--raw", *self._sample_options, f"--latency-msec={latency_ms}"]

    def _is_listening(self) -> bool:
        with socket.socket(socket.AF_UNIX) as probe:
            return probe.connect_ex(str(self.socket)) == 0
