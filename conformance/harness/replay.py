"""Replay the scenarios against a server and print where it differs: - is recorded, + is what it sent."""

import argparse
import shlex
import subprocess

from . import runner, scenario, server

parser = argparse.ArgumentParser(prog="conformance/replay", description=__doc__)
parser.add_argument("command", metavar="SERVER_COMMAND", help="for example .build/release/nightjar")
parser.add_argument("scenarios", metavar="SCENARIO", nargs="*", default=[], help="name, folder or file (default: all)")
arguments = parser.parse_args()

paths = scenario.find(arguments.scenarios)
try:
    program = server.Program.identify(shlex.split(arguments.command))
except (OSError, subprocess.CalledProcessError) as error:
    parser.exit(1, f"cannot run the server: {error}\n")
raise SystemExit(runner.run_all(runner.replay, program.in_each_style(), paths))
