"""A real PipeWire with its server for PulseAudio, and no sound card."""

import os
import subprocess

from Tests.testbed import end, run, spawn, wait_for

from .audio import RATE
from .pulse import Recorder


class PipeWire(Recorder):
    """It has the null sinks `test`, which is the default, and `dac`. It records what `dac` plays."""

    rate = RATE

    def __init__(self, folder):
        folder.mkdir()
        self.folder = folder
        self.address = f"unix:{folder}/pulse/native"
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "XDG_RUNTIME_DIR": str(folder),
            "PULSE_SERVER": self.address,
            "DBUS_SESSION_BUS_ADDRESS": f"unix:path={folder}/bus",
        }
        self.processes = []

    def start_alone(self):
        """Starts PipeWire without its server for PulseAudio."""
        self._spawn("dbus-daemon", "--session", f"--address=unix:path={self.folder}/bus")
        wait_for((self.folder / "bus").exists, "the session bus")
        self._spawn("pipewire")
        wait_for((self.folder / "pipewire-0").exists, "PipeWire to listen")

    def start(self):
        self.start_alone()
        self._spawn("wireplumber")
        self._spawn("pipewire-pulse")
        wait_for(lambda: self._succeeds("pactl", "info"), "pipewire-pulse to answer")
        # The graph would otherwise run at 48 kHz.
        run("pw-metadata", "-n", "settings", 0, "clock.force-rate", RATE, env=self.environment)
        for sink in "test", "dac":
            self.pactl("load-module", "module-null-sink", f"sink_name={sink}", "format=s16le", f"rate={RATE}")
        wait_for(lambda: self._succeeds("pactl", "set-default-sink", "test"), "the session manager")
        wait_for(lambda: self.pactl("get-default-sink") == "test\n", "the default sink")
        shape = ["--format=s16le", f"--rate={RATE}", "--channels=2"]
        with open(self.folder / "recording", "wb") as file:
            self._spawn("parec", "--device=dac.monitor", "--raw", *shape, stdout=file)
        wait_for(self.recording, "the recorder to start")

    def stop(self):
        while self.processes:
            end(self.processes.pop())

    def _spawn(self, *command, **options):
        self.processes.append(spawn(*command, log=self.folder / f"{command[0]}.log", env=self.environment, **options))

    def _succeeds(self, *command):
        return subprocess.run(command, env=self.environment, capture_output=True).returncode == 0
