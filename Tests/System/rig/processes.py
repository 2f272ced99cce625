import socket
import subprocess
import time

# Only a failing test waits this long.
PATIENCE = 30


def wait_for(condition, what="the condition", seconds=PATIENCE):
    """Returns the first true result. `what` may be a function, so as to describe the final state."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"timed out waiting for {what() if callable(what) else what}")
        time.sleep(0.02)
    return result


def run(*command, text=True, **options):
    """Returns the output of a command that must succeed."""
    done = subprocess.run(list(map(str, command)), capture_output=True, text=text, timeout=PATIENCE, **options)
    assert done.returncode == 0, f"{command} exited with {done.returncode}: {done.stderr}"
    return done.stdout


def spawn(*command, log, **options):
    with open(log, "wb") as file:
        options = {"stdin": subprocess.DEVNULL, "stdout": file, "stderr": file} | options
        return subprocess.Popen(list(map(str, command)), **options)


def end(process):
    process.terminate()
    try:
        process.wait(5)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
