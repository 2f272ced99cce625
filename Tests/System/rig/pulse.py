import re

from Tests.testbed import end, run, spawn, wait_for
from Tests.testbed.pulseaudio import PulseAudio

from .audio import RATE


class Recorder:
    """What a sound server's rig can tell, given its `folder`, `environment` and `rate`."""

    def pactl(self, *arguments):
        return run("pactl", *arguments, env=self.environment)

    def streams(self):
        """The index of each playback stream, with the name of its sink."""
        sinks = dict(line.split()[:2] for line in self.pactl("list", "short", "sinks").splitlines())
        streams = [line.split() for line in self.pactl("list", "short", "sink-inputs").splitlines()]
        return {stream[0]: sinks.get(stream[1]) for stream in streams}

    def stream_volumes(self):
        return [int(percent) for percent in re.findall(r"Volume: .*?(\d+)%", self.pactl("list", "sink-inputs"))]

    def recording(self):
        return (self.folder / "recording").read_bytes()

    def sound(self):
        """Waits for sound and for half a second of silence after it; returns the recording up to then."""

        def finished():
            recording = self.recording()
            return recording.endswith(bytes(2 * self.rate)) and recording != bytes(len(recording)) and recording

        return wait_for(finished, "sound and then silence")


class Pulse(Recorder):
    """A PulseAudio daemon with one null sink, and a recorder of all that the sink plays."""

    def __init__(self, folder, format="s16le", rate=RATE):
        folder.mkdir()
        self.folder = folder
        self.rate = rate
        self.sound_server = PulseAudio(folder, format, rate, for_recording=True)
        self.address = self.sound_server.address
        self.environment = self.sound_server.environment
        # The daemon and then the recorder, while they run.
        self.processes = []

    def start(self):
        self.processes.append(self.sound_server.start())
        command = self.sound_server.record_command(latency_ms=20)
        with open(self.folder / "recording", "wb") as file:
            self.processes.append(spawn(*command, log=self.folder / "parec.log", env=self.environment, stdout=file))
        wait_for(self.recording, "the recorder to start")
        return self

    def stop(self):
        while self.processes:
            end(self.processes.pop())
