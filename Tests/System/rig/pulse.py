import os

from .audio import RATE
from .processes import end, spawn, wait_for


class Pulse:
    """A PulseAudio daemon with one null sink, and a recorder of all that the sink plays."""

    def __init__(self, folder, format="s16le", rate=RATE):
        folder.mkdir()
        self.folder, self.format, self.rate = folder, format, rate
        self.address = f"unix:{folder}/socket"
        self.environment = {"PATH": os.environ["PATH"], "PULSE_SERVER": self.address}
        self.environment |= {"HOME": str(folder), "XDG_RUNTIME_DIR": str(folder)}
        self.processes = []

    def start(self):
        socket, recording = self.folder / "socket", self.folder / "recording"
        socket.unlink(missing_ok=True)
        # Without norewinds the idle sink runs two seconds ahead, and the start of a song is not recorded.
        sink = f"module-null-sink sink_name=test format={self.format} rate={self.rate} channels=2 norewinds=1"
        door = f"module-native-protocol-unix socket={socket} auth-anonymous=1"
        self._spawn("pulseaudio", "-n", "--daemonize=no", "--exit-idle-time=-1", "-L", sink, "-L", door)
        wait_for(socket.exists, "PulseAudio to listen")
        shape = [f"--format={self.format}", f"--rate={self.rate}", "--channels=2", "--latency-msec=20"]
        with open(recording, "wb") as file:
            self._spawn("parec", "--device=test.monitor", "--raw", *shape, stdout=file)
        wait_for(self.recording, "the recorder to start")
        return self

    def stop(self):
        while self.processes:
            end(self.processes.pop())

    def recording(self):
        return (self.folder / "recording").read_bytes()

    def sound(self):
        """Waits for sound and for half a second of silence after it; returns the recording up to then."""

        def finished():
            recording = self.recording()
            return any(recording) and recording.endswith(bytes(2 * self.rate)) and recording

        return wait_for(finished, "sound and then silence")

    def _spawn(self, program, *arguments, **options):
        log = self.folder / f"{program}.log"
        self.processes.append(spawn(program, *arguments, log=log, env=self.environment, **options))
