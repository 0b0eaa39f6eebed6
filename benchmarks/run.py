"""Measure redtopk against its baselines, and print the tables of docs/benchmarks.md."""

import argparse
import compileall
from importlib.util import find_spec
from pathlib import Path

from harness import HERE
from inputs import Inputs
from speed import MAIN_JOB, Speed

SHARED = HERE.parent.parent / "shared"
TIMED = [name for name in vars(Speed) if not name.startswith("_")]
WORTH = ["themes", "nulls", "clusters", "order", "targets", "customers", "halves", "outcomes", "versus"]
WORTH += ["causes", "power", "lists"]
SECTIONS = [*TIMED, *WORTH]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    choices = f"any of {', '.join(SECTIONS)}, or worth for the last {len(WORTH)}; default: all"
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=choices)
    parser.add_argument("--other", type=Path, action="append", default=[], help="a program with the flags -i -t -k -o")
    parser.add_argument("--release", type=Path, action="append", default=[], help="another redtopk, to time beside")
    parser.add_argument("--job", action="append", help=f"only this row of the main job, such as {MAIN_JOB[0]}")
    parser.add_argument("--repeat", type=int, default=5)
    parser.add_argument("--data", type=Path, default=SHARED / "data", help="the public data sets")
    parser.add_argument("--scratch", type=Path, default=HERE.parent / "build/bench")
    given = parser.parse_args()
    asked = {section for name in given.sections or SECTIONS for section in (WORTH if name == "worth" else [name])}
    if unknown := asked - set(SECTIONS):
        parser.error(f"no section {unknown.pop()}")
    if not given.data.is_dir():
        parser.error(f"the public data sets are not in {given.data}; docs/benchmarks.md lists them")
    compileall.compile_dir(Path(find_spec("redtopk").origin).parent, quiet=1)  # as installing it would
    files = Inputs(given.data, given.scratch)
    for section in sorted(asked, key=SECTIONS.index):
        if section in TIMED:
            getattr(Speed(given, files), section)()
        else:
            # Imported and run last, since a timed child's peak memory counts this process's.
            from worth import Worth

            getattr(Worth(files), section)()


if __name__ == "__main__":
    main()
