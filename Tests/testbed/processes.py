"""Runs programs, and waits for conditions."""

import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

# The seconds after which a wait gives up. Only a failing test waits this long.
PATIENCE = 30.0

Result = TypeVar("Result")
Process = subprocess.Popen[bytes]


class ProgramError(Exception):
    """A program failed, or did not do what was waited for."""


def wait_for(
    condition: Callable[[], Result | None],
    what: str | Callable[[], object] = "the condition",
    seconds: float = PATIENCE,
    interval: float = 0.02,
) -> Result:
    """Returns the first true result of `condition`. `what` may be a function, so as to describe the final state."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise ProgramError(f"timed out waiting for {what() if callable(what) else what}")
        time.sleep(interval)
    return result


def run(*command: object, text: bool = True, **options: Any) -> Any:
    """Returns the output of a command that must succeed: a string, or bytes if `text` is off."""
    words = [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, text=text, timeout=PATIENCE, **options)
    if done.returncode != 0:
        raise ProgramError(f"{command} exited with {done.returncode}: {done.stderr}")
    return done.stdout


def spawn(*command: object, log: Path, **options: Any) -> Process:
    """Starts a command in the background, with its output going to `log`."""
    words = [str(word) for word in command]
    with open(log, "wb") as file:
        streams: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": file, "stderr": file}
        return subprocess.Popen(words, **(streams | options))


def end(process: Process) -> None:
    """Asks a process to end, and kills it if it does not."""
    process.terminate()
    try:
        process.wait(5)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
