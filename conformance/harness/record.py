"""Write the replies of real MPD 0.24 into the scenarios."""

import argparse
import subprocess

from Tests.testbed import fetch_mpd

from . import runner, scenario, server

parser = argparse.ArgumentParser(prog="conformance/record", description=__doc__)
parser.add_argument("--mpd", metavar="PROGRAM", help="an MPD 0.24 to use instead of fetching one")
parser.add_argument("scenarios", metavar="SCENARIO", nargs="*", help="a name, folder or file (default: all)")
arguments = parser.parse_args()

paths = scenario.find(arguments.scenarios)
try:
    program = server.Program.identify([arguments.mpd or str(fetch_mpd())])
except (OSError, subprocess.CalledProcessError) as error:
    parser.exit(1, f"cannot run MPD: {error}\n")
if not program.is_mpd:
    parser.error("only MPD's replies are recorded")
raise SystemExit(runner.run_all(runner.record, [program], paths))
