"""Time and memory. Each public method is a section."""

import argparse
import csv
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from harness import HERE, REDTOPK, RIVAL, race, run_once, table
from inputs import Inputs

MAIN_JOB = ["retail-0.1", "named", "T10I4D100K-0.1", "mushroom-10", "retail-0.01", "chess-50", "chess-50-mms"]
MINE = [REDTOPK, "mine", "-t"]
PEERS = ["pysubgroup", "RuleFit, k rules", "FIGS", "Tree"]  # of learners.py
TABLES = {  # of synthetic.py
    "100,000 rows of 30 columns": ("tall_table", 100_000),
    "A million rows of 30": ("tall_table", 1_000_000),
    "A million rows of 30, with one weak group": ("weak_table", 1_000_000),
    "20,000 rows of 60": ("wide_table", 20_000),
    "5,000 rows of 300": ("columns", 300),
    "5,000 rows of 1,000": ("columns", 1000),
    "100,000 rows of 12, two with 20,000 labels": ("many_labels", 100_000),
}
Rows = Iterator[list[object]]


def _basket(size: int) -> str:
    return ",".join(f"part {item}" for item in range(size)) + "\n"


def _picks(path: Path) -> list[list[str | None]]:
    with path.open(encoding="utf-8") as file:
        return [[row.get(name) for name in ("pattern", "count", "theme")] for row in csv.DictReader(file)]


class Speed:
    def __init__(self, given: argparse.Namespace, files: Inputs) -> None:
        self._given = given
        self._repeat = given.repeat
        self._files = files

    def _job(self, name: str) -> list[object]:
        if name == "named":
            return ["-i", self._files.renamed("retail-0.1.txt"), "-t", self._files.renamed("retail.dat")]
        patterns, transactions = name.removesuffix("-mms") + ".txt", name.split("-")[0] + ".dat"
        return ["-i", self._files[patterns], "-t", self._files[transactions], *["-m", "mms"] * name.endswith("mms")]

    def _pair(self, name: str, ours: list[object], base: str, theirs: list[object]) -> list[object]:
        run, other = race(self._repeat, ours, theirs)
        return [name, run.against(other), base, other]

    def main(self) -> None:
        others = [HERE / "eager.py", *self._given.other]
        programs = [[REDTOPK], *([sys.executable, path] if path.suffix == ".py" else [path] for path in others)]
        outputs = [self._files.scratch / f"out-{i}" for i in range(len(programs))]

        def rows() -> Rows:
            for name in self._given.job or MAIN_JOB:
                commands = ([*p, *self._job(name), "-k", 10, "-o", o] for p, o in zip(programs, outputs, strict=True))
                ours, *theirs = race(self._repeat, *commands)
                verdicts = ["" if out.read_text() == outputs[0].read_text() else ", other picks" for out in outputs[1:]]
                yield [name, ours, *(run.against(ours) + v for run, v in zip(theirs, verdicts, strict=True))]

        table(["Patterns", "redtopk", *(path.name for path in others)], rows())

    def scale(self) -> None:
        files, retail = self._files, [REDTOPK, *self._job("retail-0.1")]
        jobs = {"retail-0.1": retail, "k = 1000": [*retail, "-k", 1000]}
        jobs |= {f"Baskets x{n}": [*retail[:-1], files.repeated("retail.dat", n)] for n in (10, 100)}
        jobs["One quoted cell"] = [*retail[:-1], files.joined("quoted.dat", '"39" 48\n', files["retail.dat"])]
        jobs |= {f"k = 1000, `{path}`": [path, *jobs["k = 1000"][1:]] for path in self._given.release}
        runs = race(self._repeat, *jobs.values())
        table(["Run", "redtopk"], ([name, run.against(runs[0])] for name, run in zip(jobs, runs, strict=True)))

    def reading(self) -> None:
        def rows() -> Rows:
            for path in self._files["online-retail.csv"], self._files.long_form(5_000_000):
                commands = ([*RIVAL, name, path] for name in ("read_and_index", "read_csv"))
                yield [path.name, *race(self._repeat, *commands, printed=True)]
            for name, shape in ("Sparse", "200000x5000"), ("Dense", "200000x500xdense"):
                frame = f"{name} one-hot frame, {' × '.join(f'{int(n):,}' for n in shape.split('x')[:2])}"
                yield [frame, *race(self._repeat, [*RIVAL, "read_and_index", shape], printed=True), ""]

        table(["Input", "redtopk, reading and indexing", "`pandas.read_csv`"], rows())

    def rules(self) -> None:
        files, groceries = self._files, self._files["groceries.csv"]
        jobs = {
            "Groceries, arules file": ["-i", files["groceries-arules-rules.csv"], "-t", groceries],
            "Groceries, fpgrowth file": ["-i", files["groceries-fpgrowth-rules.txt"], "-t", groceries],
            "A million mushroom rules": ["-i", files.rules(10**6), "-t", files["mushroom.dat"]],
        }
        rows = (
            [name, *race(self._repeat, [REDTOPK, *job], [REDTOPK, *job, "--measure", "leverage"])]
            for name, job in jobs.items()
        )
        table(["Rules", "By surprise", "By leverage"], rows)

    def mining(self) -> None:
        files, releases = self._files, self._given.release
        jobs = {name: [files[name]] for name in ("groceries.csv", "retail.dat", "mushroom.dat", "chess.dat")}
        jobs["online-retail.csv"] = [files["online-retail.csv"]]
        jobs["The same without its customer"] = [files["online-retail.csv"], "--ignore-column", "CustomerID"]
        jobs["two-stores.csv"] = [files["two-stores.csv"], "--item-column", "product_type"]
        jobs["An export of 1.5 million lines"] = [files.synthetic("export", 1_500_000, "csv")]

        def rows() -> Rows:
            for name, job in jobs.items():
                mine, earlier = [*MINE, *job], ([path, *MINE[1:], *job] for path in releases)
                runs = race(self._repeat, mine, [*mine, "--rules"], [*mine, "--measure", "support"], *earlier)
                yield [name, *runs[:3], *(run.against(runs[0]) for run in runs[3:])]

        header = ["Baskets", "`mine`", "`mine --rules`", "`mine --measure support`"]
        table([*header, *(f"`{path} mine`" for path in releases)], rows())

    def partners(self) -> None:
        mine = [*MINE, self._files["online-retail.csv"]]
        listing = [*mine, "--per-item", 5, "-o", self._files.scratch / "together.csv"]
        plain, *others = race(self._repeat, mine, listing, [*listing, "--likeliest"], [*mine, "--across-names"])
        rows = [["online-retail.csv", plain, *(other.against(plain) for other in others)]]
        table(["Baskets", "`mine`", "`--per-item 5 -o together.csv`", "With `--likeliest`", "`--across-names`"], rows)

    def miners(self) -> None:
        mined = self._files.scratch / "mined.txt"

        def rows() -> Rows:
            for name in "groceries.csv", "retail.dat":
                path, rules = self._files[name], ["--rules"] * name.endswith(".csv")
                ours, pyfim, after, *others = race(
                    self._repeat,
                    [*MINE, path, *rules],
                    [*RIVAL, "pyfim", path, 0.1, mined],
                    [REDTOPK, "-i", mined, "-t", path, "--measure", "surprise"],
                    [*RIVAL, "mlxtend", path, 0.1],
                    [*RIVAL, "kingfisher", path],
                )
                both = pyfim._replace(seconds=pyfim.seconds + after.seconds)
                yield [name, ours, *(run.against(ours) for run in (both, *others))]

        table(["Baskets", "`redtopk mine`", "pyfim, then redtopk", "mlxtend", "Kingfisher"], rows())

    def tables(self) -> None:
        adult, income = self._files["adult.csv"], ["--target", "income=large"]
        jobs = {"redtopk": [*MINE, adult, *income]}
        jobs["redtopk, rows x10"] = [*MINE, self._files.repeated("adult.csv", 10), *income]
        jobs |= {name: [*RIVAL, "learn", name, adult] for name in PEERS}
        runs = race(self._repeat, *jobs.values())
        table(["Adult", "Time"], ([name, run.against(runs[0])] for name, run in zip(jobs, runs, strict=True)))

    def boosting(self) -> None:
        def rows() -> Rows:
            for name, (kind, size) in TABLES.items():
                path = self._files.synthetic(kind, size, "csv")
                ours, theirs = race(self._repeat, [*MINE, path, "--target", "y=yes"], [*RIVAL, "boosting", path, "y"])
                yield [name, ours.against(theirs), theirs]

        table(["Table", "redtopk", "pandas and boosting"], rows())

    def changes(self) -> None:
        files = self._files

        def rows() -> Rows:
            for size in 5000, 100_000, 1_000_000:
                path = files.synthetic("experiment", size, "csv")
                ours = [*MINE, path, "--target", "y=1", "--versus", "arm=B"]
                yield self._pair(f"A rate, {size:,} rows of 6 labels", ours, "wise-pizza", [*RIVAL, "wise_pizza", path])
            retail = [*MINE, files["online-retail.csv"]]
            revenue = [*retail, "--value-column", "UnitPrice", "--versus", "InvoiceDate=2011-11"]
            yield self._pair("Online Retail's revenue", revenue, "Plain `mine`", retail)
            for lines in 150_000, 1_500_000:
                export = [*MINE, files.synthetic("export", lines, "csv")]
                revenue = [*export, "--value-column", "unit_price", "--versus", "payment=card"]
                yield self._pair(f"Revenue, {lines:,} lines of 20,000 products", revenue, "Plain `mine`", export)

        table(["Job", "redtopk", "Against", "Its time"], rows())

    def growth(self) -> None:
        """How the time grows with what is asked. Each job stands against its plain form."""
        files = self._files

        def rows() -> Rows:
            telco = [*MINE, files["telco.csv"], "--target", "Churn"]
            yield self._pair("Telco, `-k 100`", [*telco, "-k", 100], "`-k 10`", telco)
            kinds = [*MINE, files.synthetic("many_values", 50_000, "csv"), "--target"]
            of_all, of_one = [*kinds, "kind", "--ignore-column", "y"], [*kinds, "y=yes", "--ignore-column", "kind"]
            yield self._pair("A target of 20 values, 50,000 rows", of_all, "Yes or no", of_one)
            for lines in 96_000, 960_000:
                stores = [*MINE, files.synthetic("many_stores", lines, "csv")]
                name = f"`--adjust store`, 500 stores, {lines:,} lines"
                yield self._pair(name, [*stores, "--adjust", "store"], "The default", stores)
            long = [*MINE, files.synthetic("long_sequences", 200, "seq")]
            name = "`--max-gap any`, 200 sequences of 5,000 events"
            yield self._pair(name, [*long, "--max-gap", "any"], "The default", long)
            as_xes, as_csv = ([*MINE, files.synthetic(f"cases_as_{form}", 1_000_000, form)] for form in ("xes", "csv"))
            yield self._pair("XES, a million events", as_xes, "The same as CSV", as_csv)
            tall = files.synthetic("tall_table", 1_000_000, "csv")
            picks, flagged = files.scratch / "tall-picks.json", files.scratch / "flagged.csv"
            run_once([*MINE, tall, "--target", "y=yes", "-o", picks])
            apply = [REDTOPK, "apply", "-i", picks, "-t", tall, "-o", flagged]
            by_hand = [*RIVAL, "flag_by_hand", picks, tall, flagged]
            yield self._pair("`apply`, a million rows of 30 columns", apply, "pandas by hand", by_hand)
            taller = files.repeated(tall.name, 10)
            of_taller = [REDTOPK, "apply", "-i", picks, "-t", taller, "-o", flagged]
            yield self._pair("`apply`, ten million rows of 30 columns", of_taller, "A million", apply)
            taller.unlink()
            flagged.unlink()

        table(["Job", "redtopk", "Against", "Its time"], rows())

    def journeys(self) -> None:
        files, releases = self._files, self._given.release
        percents = {"gazelle.seq": 0.1, "sign.seq": 20}  # the supports at which prefixspan mines
        long, timed = files.synthetic("long_sequence", 10**5, "seq"), ["--time-column", "timestamp"]
        mined: dict[str, list[object]] = {name: [files[name]] for name in percents} | {
            "gazelle.seq and one sequence of 100,000 events": [files.joined("longer.seq", files["gazelle.seq"], long)],
            "A log of 5 million events": [files.synthetic("log", 5_000_000, "csv"), *timed, "--session-gap", "30min"],
        }
        jobs = {name: [*MINE[1:], *job] for name, job in mined.items()}
        recount = ["-i", files["sign-20.spmf"], "-t", files["sign.seq"], "--measure", "support"]
        jobs["sign-20.spmf, recounting every pattern"] = recount

        def rows() -> Rows:
            for name, job in jobs.items():
                rival = [[*RIVAL, "prefixspan", files[name], percents[name]]] if name in percents else []
                ours, *others = race(self._repeat, *([path, *job] for path in (REDTOPK, *releases)), *rival)
                yield [name, ours, *(run.against(ours) for run in others), *[""] * (not rival)]
            # Alone, since 0.2.0 ends in an error here.
            process = [*MINE, files.synthetic("process", 1000, "csv"), *timed]
            yield [
                "1,000 cases of a fixed process of 30 steps",
                *race(self._repeat, process),
                *[""] * len(releases),
                "",
            ]

        table(["Sequences", "redtopk", *(f"`{path}`" for path in releases), "prefixspan"], rows())

    def corners(self) -> None:
        files = self._files
        few, many = (files.synthetic("zipf_baskets", number, "dat") for number in (300_000, 3_000_000))
        mined, export = files.scratch / "zipf-0.01.txt", files.synthetic("export", 1_500_000, "csv")

        def rows() -> Rows:
            pyfim = run_once([*RIVAL, "pyfim", many, 0.01, mined])
            select, size = [REDTOPK, "-i", mined, "-t", many], ["--min-size", 4, "--measure", "support"]
            ours, after = race(self._repeat, [*MINE, many, *size], [*select, *size])
            both = pyfim._replace(seconds=pyfim.seconds + after.seconds)
            yield ["`mine --min-size 4 --measure support`, 3 million", ours.against(both), "pyfim, then redtopk", both]
            name = f"`--explain`, {len(mined.read_text().splitlines()):,} patterns in 3 million"
            yield self._pair(name, [*select, "--explain"], "Without it", select)
            name, rules = "`mine --rules --min-confidence 80%`, 300,000", [*MINE, few, "--rules"]
            yield self._pair(name, [*rules, "--min-confidence", "80%"], "Without the filter", rules)
            rules += ["--measure", "leverage"]
            yield self._pair("The same by leverage", [*rules, "--min-confidence", "80%"], "Without the filter", rules)
            [ours], [theirs] = race(self._repeat, [*MINE, export]), race(3, [*RIVAL, "read_csv", export], printed=True)
            yield ["`mine`, an export of 1.5 million lines", ours.against(theirs), "`pandas.read_csv` alone", theirs]

        table(["Job", "redtopk", "Against", "Its time"], rows())
        table(["Job", "`mine`", "`mine -m mms`"], self._runaways())

    def _runaways(self) -> Rows:
        shop = HERE.parent / "data/shop.csv"
        bundle = self._files.joined("bundle.csv", shop, _basket(20) * 60)
        jobs = {
            "60 copies of a 20-item bundle": [bundle],
            "The same with `--adjust none`": [bundle, "--adjust", "none"],
            "`-k 1000`": [shop, "-k", 1000],
            "One basket of 50,000 items": [self._files.joined("giant.csv", shop, _basket(50_000))],
        }
        for name, job in jobs.items():
            yield [name, *race(self._repeat, [*MINE, *job], [*MINE, *job, "-m", "mms"])]

    def spark(self) -> None:
        if not find_spec("pyspark"):
            print("Spark: skipped, since PySpark is not installed.\n")
            return

        files = self._files
        outputs = [files.scratch / f"{where}.csv" for where in ("here", "spark")]

        def row(times: int, *patterns: Path) -> list[object]:
            baskets = files.repeated("retail.dat", times)
            command = [REDTOPK, "-i", *patterns] if patterns else [REDTOPK, "mine"]
            [here] = race(self._repeat, [*command, "-t", baskets, "-o", outputs[0]])
            run = run_once([*RIVAL, "on_spark", outputs[1], baskets, *patterns])
            seconds, jobs, python, jvm = map(float, run.output.split()[-4:])
            there, driver = f"{seconds:.1f} s ({seconds / here.seconds:.1f}x)", f"{python:.0f} MB + {jvm:.0f} MB"
            picks = "same" if _picks(outputs[0]) == _picks(outputs[1]) else "other"
            name = f"{'Select' if patterns else '`mine`'}, x{times}"
            return [name, here, there, f"{run.seconds:.0f} s", int(jobs), driver, picks]

        header = ["Retail", "One machine", "Spark, once started", "With start and stop", "Jobs", "Driver", "Picks"]
        table(header, (row(*job) for job in ([10], [100], [100, files["retail-0.1.txt"]])))
