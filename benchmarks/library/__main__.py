"""Print the side-by-side table for a library. Exits 1 if a reply is wrong."""

import argparse
import sys
from pathlib import Path

from . import chart, race


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path)
    parser.add_argument("nightjar")
    parser.add_argument("mpd", help="MPD 0.24")
    parser.add_argument("older_mpd", help="MPD 0.23")
    parser.add_argument("--seed", type=int, default=1, help="chooses the search terms")
    parser.add_argument("--chart", type=Path, help="write an SVG chart here")
    options = parser.parse_args()
    rows = race.run(options.library, [options.nightjar, options.mpd, options.older_mpd], options.seed)
    if options.chart:
        options.chart.write_text(chart.draw(rows))
    sys.exit(not all(row.replies_agree for row in rows))


if __name__ == "__main__":
    main()
