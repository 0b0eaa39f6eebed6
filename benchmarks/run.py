"""Measure redtopk against its baselines, and print the tables of docs/benchmarks.md."""

import argparse
import compileall
from importlib.util import find_spec
from pathlib import Path

from harness import HERE
from inputs import Inputs
from speed import MAIN_JOB, Speed
from worth import Worth

SHARED = HERE.parent.parent / "shared"
# `worth` goes last: it mines in this process, whose peak memory its children would inherit.
SECTIONS = {name: group for group in (Speed, Worth) for name in vars(group) if not name.startswith("_")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"any of {', '.join(SECTIONS)}; default: all")
    parser.add_argument("--other", type=Path, action="append", default=[], help="a program with the flags -i -t -k -o")
    parser.add_argument("--release", type=Path, action="append", default=[], help="another redtopk, for `mining`")
    parser.add_argument("--job", action="append", help=f"only this row of the main job, such as {MAIN_JOB[0]}")
    parser.add_argument("--repeat", type=int, default=5)
    parser.add_argument("--data", type=Path, default=SHARED / "data", help="the public data sets")
    parser.add_argument("--plant", type=Path, default=SHARED / "tools/plant.py", help="the program that plants themes")
    parser.add_argument("--scratch", type=Path, default=HERE.parent / "build/bench")
    given = parser.parse_args()
    if unknown := set(given.sections) - set(SECTIONS):
        parser.error(f"no section {unknown.pop()}")
    if not given.data.is_dir():
        parser.error(f"the public data sets are not in {given.data}; docs/benchmarks.md lists them")
    compileall.compile_dir(Path(find_spec("redtopk").origin).parent, quiet=1)  # as installing it would
    files = Inputs(given.data, given.scratch)
    for section, group in SECTIONS.items():
        if section in (given.sections or SECTIONS):
            getattr(group(given, files), section)()


if __name__ == "__main__":
    main()
