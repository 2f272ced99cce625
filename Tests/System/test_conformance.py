"""Replays the replies that MPD gave; see conformance/README.md."""

import pytest
from rig import PROGRAM

from conformance.harness import library, runner, scenario
from conformance.harness.performance import command_of
from conformance.harness.server import Program

SCENARIOS = scenario.find([])
# Their replies depend on how MPD was built, or on storage outside the scenario's folder.
WITHOUT_SCENARIO = {"getfingerprint", "mount", "unmount"}


@pytest.fixture(scope="session")
def files(shared_folder):
    return shared_folder("conformance", library.generate)


@pytest.mark.quick
@pytest.mark.parametrize("path", SCENARIOS, ids=scenario.name_of)
def test_replies_equal_mpds(path, files):
    if problems := runner.replay(Program.identify([str(PROGRAM)]), files, path):
        pytest.fail("\n".join(problems), pytrace=False)


@pytest.mark.parametrize("path", SCENARIOS, ids=scenario.name_of)
def test_the_default_search_style_differs_only_where_marked(path, files):
    program = Program([str(PROGRAM)], is_mpd=False, is_forgiving=True)
    if problems := runner.replay(program, files, path):
        pytest.fail("\n".join(problems), pytrace=False)


def test_every_command_of_mpd_has_a_scenario():
    steps = scenario.load(scenario.FOLDER / "connection/commands.txt").steps
    listing = next(step.reply for step in steps if step.argument == "commands")
    listed = {line.removeprefix("command: ") for line in listing[:-1]}
    used = {command_of(step) for path in SCENARIOS for step in scenario.load(path).steps}
    assert len(listed) > 100
    assert listed - used - WITHOUT_SCENARIO == set()
