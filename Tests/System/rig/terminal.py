import contextlib
import os
import signal

from Tests.testbed import run, wait_for


class Terminal:
    """A program on a tmux screen."""

    def __init__(self, socket):
        self.tmux = ["tmux", "-u", "-f", "/dev/null", "-S", socket]
        self.is_open = False

    def open(self, *command, environment):
        # The server outlives the program, so that closing never finds it gone.
        stay = ["set", "-g", "remain-on-exit", "on", ";"]
        run(*self.tmux, *stay, "new-session", "-d", "-x", 110, "-y", 30, "env", *command, env=environment)
        self.is_open = True

    def press(self, *keys):
        run(*self.tmux, "send-keys", *keys)

    def screen(self):
        return run(*self.tmux, "capture-pane", "-p")

    def wait_for(self, text):
        wait_for(lambda: text in self.screen(), lambda: f"{text!r} on the screen:\n{self.screen()}")

    def close(self):
        if self.is_open:
            # A server outlives the hang-up that tmux sends.
            is_dead, process = run(*self.tmux, "display", "-p", "#{pane_dead} #{pane_pid}").split()
            if is_dead == "0":
                with contextlib.suppress(ProcessLookupError):
                    os.kill(int(process), signal.SIGKILL)
            run(*self.tmux, "kill-server")
