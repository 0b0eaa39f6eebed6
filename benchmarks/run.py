"""Measure redtopk against its baselines, and print the tables of docs/benchmarks.md."""

import argparse
import compileall
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from statistics import median

from harness import race, run_once, table
from inputs import Inputs

HERE = Path(__file__).parent
REDTOPK = Path(sys.executable).with_name("redtopk")
RIVAL = [sys.executable, HERE / "rivals.py"]
MAIN_JOB = ["retail-0.1", "named", "T10I4D100K-0.1", "mushroom-10", "retail-0.01", "chess-50", "chess-50-mms"]


class Benchmarks:
    def __init__(self, given: argparse.Namespace) -> None:
        self.given = given
        self.repeat = given.repeat
        self.files = Inputs(given.data, given.scratch)

    def job(self, name: str) -> list[object]:
        if name == "named":
            return ["-i", self.files.renamed("retail-0.1.txt"), "-t", self.files.renamed("retail.dat")]
        patterns, transactions = name.removesuffix("-mms") + ".txt", name.split("-")[0] + ".dat"
        return ["-i", self.files[patterns], "-t", self.files[transactions], *["-m", "mms"] * name.endswith("mms")]

    def main(self) -> None:
        others = [HERE / "eager.py", *self.given.other]
        programs = [[REDTOPK], *([sys.executable, path] if path.suffix == ".py" else [path] for path in others)]
        outputs = [self.files.scratch / f"out-{i}" for i in range(len(programs))]

        def rows() -> Iterator[list[object]]:
            for name in self.given.job or MAIN_JOB:
                commands = ([*p, *self.job(name), "-k", 10, "-o", o] for p, o in zip(programs, outputs, strict=True))
                ours, *theirs = race(self.repeat, *commands)
                verdicts = ["" if out.read_text() == outputs[0].read_text() else ", other picks" for out in outputs[1:]]
                cells = (f"{r} ({r.seconds / ours.seconds:.1f}x){v}" for r, v in zip(theirs, verdicts, strict=True))
                yield [name, ours, *cells]

        table(["Patterns", "redtopk", *(path.name for path in others)], rows())

    def scale(self) -> None:
        jobs = {
            f"retail-0.1, baskets x{n}": [
                "-i",
                self.files["retail-0.1.txt"],
                "-t",
                self.files.repeated("retail.dat", n),
            ]
            for n in (1, 10, 100)
        }
        jobs |= {
            f"{name}, k = 1000": [*self.job(name), "-k", 1000] for name in ("retail-0.1", "retail-0.01", "chess-70")
        }
        table(["Run", "redtopk"], ([name, *race(self.repeat, [REDTOPK, *job])] for name, job in jobs.items()))

    def long(self) -> None:
        path = self.files.long_form(5_000_000)
        (patterns := self.files.scratch / "one.txt").write_text("product 39,product 48 1\n")
        runs = race(self.repeat, [REDTOPK, "-i", patterns, "-t", path], [*RIVAL, "pandas_long", path])
        table(["Long form", "redtopk", "pandas"], [["5 million rows", *runs]])

    def rules(self) -> None:
        groceries = self.files["groceries.csv"]
        calls = [float(run_once([*RIVAL, "mlxtend", groceries, 0.1, "rules"]).output) for _ in range(self.repeat)]
        jobs = {
            "Groceries, arules file": ["-i", self.files["groceries-arules-rules.csv"], "-t", groceries],
            "Groceries, fpgrowth file": ["-i", self.files["groceries-fpgrowth-rules.txt"], "-t", groceries],
            "A million mushroom rules": ["-i", self.files.rules(10**6), "-t", self.files["mushroom.dat"]],
        }
        rows = [[name, *race(self.repeat, [REDTOPK, *job])] for name, job in jobs.items()]
        table(
            ["Rules", "Time"],
            [*rows, ["Groceries, mlxtend's `association_rules` call alone", f"{median(calls):.3g} s"]],
        )

    def mining(self) -> None:
        mined = self.files.scratch / "mined.txt"

        def rows() -> Iterator[list[object]]:
            for name, percent in {
                "retail.dat": 0.1,
                "T10I4D100K.dat": 0.1,
                "mushroom.dat": 10,
                "groceries.csv": 0.1,
            }.items():
                path, rules = self.files[name], ["--rules"] * name.endswith(".csv")
                ours, pyfim, after, mlxtend = race(
                    self.repeat,
                    [REDTOPK, "mine", "-t", path, *rules],
                    [*RIVAL, "pyfim", path, percent, mined],
                    [REDTOPK, "-i", mined, "-t", path],
                    [*RIVAL, "mlxtend", path, percent],
                )
                theirs = (pyfim.seconds + after.seconds, mlxtend.seconds)
                cells = [f"{seconds:.3g} s ({seconds / ours.seconds:.1f}x)" for seconds in theirs]
                yield [f"{name}, {percent}%", ours, *cells, f"{pyfim.seconds:.3g} s + {after.seconds:.3g} s"]

        table(["Baskets", "redtopk mine", "pyfim, then redtopk", "mlxtend", "pyfim + redtopk"], rows())
        chess = race(self.repeat, [REDTOPK, "mine", "-t", self.files["chess.dat"]], [REDTOPK, *self.job("chess-50")])
        table(["Baskets", "redtopk mine", "redtopk on chess-50"], [["chess.dat", *chess]])

    def sequences(self) -> None:
        patterns, sign = self.files["sign-20.spmf"], self.files["sign.seq"]
        jobs = {
            f"{name}, sequences x{n}": [REDTOPK, "-i", patterns, "-t", self.files.repeated("sign.seq", n), *options]
            for name, options in (("redtopk", []), ("redtopk, recounting all", ["--measure", "support"]))
            for n in (1, 10)
        }
        jobs["plain Python matcher, sequences x1"] = [*RIVAL, "plain_matcher", patterns, sign]
        table(["sign-20", "Time"], zip(jobs, race(self.repeat, *jobs.values()), strict=True))

    def holdout(self) -> None:
        lines = run_once([*RIVAL, "holdout", self.files["groceries.csv"], 20]).output.splitlines()
        lifts = zip(("leverage", "lift"), (map(float, line.split()) for line in lines), strict=True)
        rows = ([name, f"{here:.2f}", f"{there:.2f}", f"{there / here:.0%}"] for name, (here, there) in lifts)
        table(["Picked by", "Mean lift where picked", "On the other half", "Kept"], rows)

    def spark(self) -> None:
        if not find_spec("pyspark"):
            print("Spark: skipped, since PySpark is not installed.\n")
            return

        def rows() -> Iterator[list[object]]:
            for n in (1, 10, 100):
                run = run_once([*RIVAL, "on_spark", self.files["retail-0.1.txt"], self.files.repeated("retail.dat", n)])
                seconds, jobs, python, jvm = map(float, run.output.split()[-4:])
                yield [
                    f"x{n}",
                    f"{run.seconds:.0f} s",
                    f"{seconds:.0f} s",
                    int(jobs),
                    f"{python:.0f} MB",
                    f"{jvm:.0f} MB",
                ]

        table(["Retail", "Whole process", "After start-up", "Jobs", "Driver, Python", "Driver, JVM"], rows())


def main() -> None:
    sections = ["main", "scale", "long", "rules", "mining", "sequences", "holdout", "spark"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"any of {', '.join(sections)}; default: all")
    parser.add_argument("--other", type=Path, action="append", default=[], help="a program with the flags -i -t -k -o")
    parser.add_argument("--job", action="append", help=f"only this row of the main job, such as {MAIN_JOB[0]}")
    parser.add_argument("--repeat", type=int, default=5)
    parser.add_argument("--data", type=Path, default=HERE.parent.parent / "shared/data", help="the public data sets")
    parser.add_argument("--scratch", type=Path, default=HERE.parent / "build/bench")
    given = parser.parse_args()
    if unknown := set(given.sections) - set(sections):
        parser.error(f"no section {unknown.pop()}")
    if not given.data.is_dir():
        parser.error(f"the public data sets are not in {given.data}; docs/benchmarks.md lists them")
    compileall.compile_dir(Path(find_spec("redtopk").origin).parent, quiet=1)  # as installing it would
    benchmarks = Benchmarks(given)
    for section in given.sections or sections:
        getattr(benchmarks, section)()


if __name__ == "__main__":
    main()
