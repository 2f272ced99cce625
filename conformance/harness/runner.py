"""Records or replays whole scenarios."""

import difflib
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from Tests.testbed import ProgramError

from .library import generate
from .masks import comparable
from .performance import Performance, StepError, command_of
from .scenario import FORGIVING, Scenario, Step, load, name_of
from .server import Program, serve

SERVERS_AT_ONCE = 4
DIFF_LINES = 12

# Returns the problems that it met.
Action = Callable[[Program, Path, Path], list[str]]


def run(program: Program, library: Path, scenario: Scenario) -> Iterator[tuple[Step, list[str]]]:
    """Yields each step with the reply that it got. MPD is spared the step after `@differs`."""
    with serve(program, library, scenario.settings) as server:
        performance = Performance(server)
        previous = ""
        for step in scenario.steps:
            is_spared = program.is_mpd and previous == "@differs"
            if not is_spared and step.verb != FORGIVING:
                try:
                    yield step, performance.perform(step)
                except StepError as error:
                    died = f"\nthe server has exited:\n{server.log}" if server.process.poll() is not None else ""
                    raise ProgramError(f"{place(scenario, step)}\n  {error}{died}") from error
            previous = step.verb


def place(scenario: Scenario, step: Step) -> str:
    return f"{name_of(scenario.path)}:{step.line_number}: {step.text[:200]}"


def record(program: Program, library: Path, path: Path) -> list[str]:
    scenario = load(path)
    try:
        for step, reply in run(program, library, scenario):
            step.reply = reply
    except ProgramError as error:
        return [str(error)]
    scenario.save()
    return []


def replay(program: Program, library: Path, path: Path) -> list[str]:
    scenario = load(path)
    other_replies = scenario.forgiving_replies() if program.is_forgiving else {}
    problems = []
    try:
        for step, reply in run(program, library, scenario):
            written = other_replies.get(step.line_number, step.reply)
            expected, actual = comparable(command_of(step), written, reply)
            if expected != actual:
                diff = [line for line in difflib.unified_diff(expected, actual, n=1) if not line.endswith("\n")]
                if len(diff) > DIFF_LINES:
                    diff[DIFF_LINES:] = [f"... and {len(diff) - DIFF_LINES} more lines"]
                problems.append("\n  ".join([place(scenario, step), *(line[:160] for line in diff)]))
    except ProgramError as error:
        problems.append(str(error))
    return problems


def run_all(action: Action, programs: list[Program], paths: list[Path]) -> int:
    """Prints the problems and a summary for each program, and returns the exit status."""
    has_failed = False
    with tempfile.TemporaryDirectory(prefix="conformance-") as folder, ThreadPoolExecutor(SERVERS_AT_ONCE) as pool:
        library = generate(Path(folder))
        for program in programs:
            style = " with the default search style" if program.is_forgiving else ""
            succeeded = 0
            for path, problems in zip(paths, pool.map(partial(action, program, library), paths), strict=True):
                if problems:
                    has_failed = True
                    print(f"FAILED {name_of(path)}{style}", *problems, "", sep="\n", flush=True)
                else:
                    succeeded += 1
            print(f"{succeeded} of {len(paths)} scenarios succeeded{style}")
    return 1 if has_failed else 0
