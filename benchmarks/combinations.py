"""Run seeded random combinations of the command's options on a small file of each layout, and print each traceback.

python benchmarks/combinations.py [RUNS [FIRST_SEED]]
"""

import io
import random
import shlex
import sys
import tempfile
import traceback
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import redirect_stderr, redirect_stdout
from itertools import pairwise, product
from pathlib import Path
from typing import NamedTuple

import click

from redtopk import cli
from redtopk.cli.commands import command, mine
from redtopk.data.schema import Role, Type
from redtopk.measures.formulas import MEASURES

ITEMS = ["tea", "jam", "oat", "fig", "egg", "ham"]
NOT_DRAWN = {"patterns", "transactions", "output", "spark", "help", "h", "version"}
# Options that suit most inputs are drawn more often, so that more runs get past the refusals.
OFTEN = {
    "format",
    "dialect",
    "explain",
    "validate",
    "report",
    "tids",
    "method",
    "measure",
    "k",
    "rules",
    "adjust",
    "where",
    "versus",
}


class Input(NamedTuple):
    name: str
    lines: list[str]
    questions: list[str]  # the options with which it is usually read
    items: list[str] = ITEMS


def inputs() -> list[Input]:
    """A file of each layout. `tea` brings `jam`, and raises the outcome."""
    rng = random.Random(0)
    baskets = [rng.sample(ITEMS[2:], rng.randint(1, 3)) + ITEMS[:2] * (rng.random() < 0.4) for _ in range(60)]
    orders, log, table = [], [], []
    for n, basket in enumerate(baskets):
        day, shop = f"2024-03-{n // 4 + 1:02}", rng.choice(["north", "south"])
        won = "yes" if rng.random() < (0.9 if "tea" in basket else 0.1) else "no"
        age = "" if n % 17 == 3 else rng.randint(18, 40) + 20 * ("tea" in basket)
        table.append(f"{n // 2},{day},{age},{shop},{basket[-1]},{rng.randint(1, 4)},{won}")
        for step, item in enumerate(basket):
            orders.append(f"{n},c{n % 25},{day},{item},{rng.randint(0, 4)},{ITEMS.index(item) + 1.5},{shop},{won}")
            log.append(f"u{n},{day} 09:{step * 9 + n % 7:02}:00,{item},{shop},{won}")
    numbered = [[str(ITEMS.index(item) + 1) for item in basket] for basket in baskets]
    numbers = list("123456")
    flags = [",".join(str(int(item in basket)) for item in ITEMS) for basket in baskets]
    events = [f"{n} {time} 1 {item}" for n, basket in enumerate(baskets, 1) for time, item in enumerate(basket, 1)]
    lists = [f'{n},"{",".join(basket)}",{("no", "yes")["tea" in basket]}' for n, basket in enumerate(baskets)]
    return [
        Input("baskets.txt", list(map(" ".join, baskets)), ["", "--rules"]),
        Input("lists.csv", ["order_id,items,won", *lists], ["", "--target won"]),
        Input("onehot.csv", [",".join(ITEMS), *flags], ["", "--target jam"]),
        Input("spmf.txt", [f"@ITEM={n}={item}" for n, item in enumerate(ITEMS, 1)] + [*map(" ".join, numbered)], [""]),
        Input("sequences.txt", [" -1 ".join(basket) + " -1 -2" for basket in numbered], [""], numbers),
        Input("cspade.txt", events, ["", "--target event=jam"]),
        Input(
            "orders.csv",
            ["order_id,customer_id,date,item,quantity,price,store,won", *orders],
            ["", "--value-column price", "--target won", "--target price", "--time-column date"],
        ),
        Input(
            "log.csv",
            ["user_id,timestamp,event,store,won", *log],
            ["", "--session-gap 30min", "--target event=jam", "--target duration", "--target won"],
        ),
        Input(
            "table.csv",
            ["account_id,date,age,store,drink,count,won", *table],
            ["--transactions-format table", "--target won", "--target age", "--target drink"],
            ["store=north", "drink=jam", "won=yes", "age>30"],
        ),
    ]


def values(file: Input, folder: Path) -> dict[str, list]:
    """What to give each option that is neither a flag, nor a choice, nor a whole number."""
    columns = file.lines[0].split(",") if file.name.endswith(".csv") else ["1", "2"]
    cells = file.lines[-1].split(",")
    conditions = [
        f"{name}{sign}{cell}" for name, cell in zip(columns, cells, strict=False) for sign in ("=", "!=", ">")
    ]
    conditions += [f"{name}={cell[:7]}" for name, cell in zip(columns, cells, strict=False) if cell[4:5] == "-"]
    ratios = [f"{above}/{below}" for above, below in pairwise(columns[-3:])]
    found = dict.fromkeys(["include", "exclude", "lhs", "rhs"], file.items)
    found |= dict.fromkeys(["min_support", "min_confidence", "fdr"], ("0", "0.05", "30%", "1"))
    found |= dict.fromkeys(["transactions_separator", "score_separator", "item_separator"], (",", " ", ";"))
    found |= dict.fromkeys(["encoding", "patterns_encoding"], ("utf-8", "latin-1", "utf-16"))
    found |= dict.fromkeys(["id_column", "item_column", "time_column", "value_column", "ignore_column"], columns)
    found |= dict.fromkeys(["label_column", "across"], (*columns, "department"))
    return found | {
        "target": [*columns, *conditions, "duration", "duration>10min", f"event={file.items[0]}", *ratios],
        "where": conditions,
        "versus": conditions,
        "against": conditions,
        "adjust": [*columns, "size", "none"],
        "column": [f"{name}={word}" for name, word in product(columns, [*Role, *Type])],
        "measure": list(MEASURES),
        "session_gap": ["1s", "10min", "2d"],
        "max_gap": ["0", "2", "any"],
        "score_column": ["count", "significance", "1"],
        "sheet": ["1"],
        "title": ["<Picks>"],
        "catalog": [folder / "catalog.csv"],
        "report": [folder / "report.html"],
        "validate": [folder / file.name, folder / f"few-{file.name}"],
    }


def drawn(rng: random.Random, parameters: list[click.Parameter], known: dict[str, list]) -> Iterator[str]:
    """A few of the options, each with a value. A new option that takes text fails here until `values` has it."""
    options = [option for option in parameters if option.name not in NOT_DRAWN]
    chosen = rng.choices(options, [4 if option.name in OFTEN else 1 for option in options], k=rng.randint(1, 4))
    for option in dict.fromkeys(chosen):
        if option.name == "dialect":  # which any other format refuses
            yield from ("--format", "sql")
        yield option.opts[-1]
        if option.type is click.INT:
            yield str(rng.choice([1, 1, 2, 2, 3, 5, 1000, 2**64]))
        elif not option.is_flag:
            yield str(rng.choice(known.get(option.name) or option.type.choices))


def run(arguments: list[str]) -> int:
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()), warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)  # NumPy's would reach the user's terminal
        return cli.main(arguments)


def endings(seeds: Iterable[int], folder: Path) -> Iterator[tuple[str, str]]:
    """How each run ends: in `picks`, a `message` or a `traceback`; and its command, above any traceback."""
    files = inputs()
    departments = [f"{item},{'ab'[place % 2]}" for place, item in enumerate(ITEMS)]
    (folder / "catalog.csv").write_text("\n".join(["item,department", *departments, ""]))
    for file in files:
        (folder / file.name).write_text("\n".join([*file.lines, ""]))
        (folder / f"few-{file.name}").write_text("\n".join([*file.lines[:12], ""]))
    for seed in seeds:
        rng, file = random.Random(seed), files[seed % len(files)]
        question = ["-t", str(folder / file.name), *rng.choice(file.questions).split()]
        saved = folder / f"picks.{rng.choice(['txt', 'csv', 'json'])}"
        reads_back = rng.random() < 0.25
        options = drawn(rng, (command if reads_back else mine).params, values(file, folder))
        arguments = [*(["-i", str(saved)] if reads_back else ["mine"]), *question, *options, "-o", str(folder / "out")]
        told = f"seed {seed}: redtopk {shlex.join(arguments)}"
        try:
            if reads_back:
                saved.unlink(missing_ok=True)
                run(["mine", *question, "-o", str(saved)])
            yield "message" if run(arguments) else "picks", told
        except Exception:
            yield "traceback", f"{told}\n{traceback.format_exc(limit=-4)}"


def main(runs: int = 2000, first_seed: int = 0) -> int:
    counts = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for ending, told in endings(range(first_seed, first_seed + runs), Path(folder)):
            counts[ending] += 1
            if ending == "traceback":
                print(told, flush=True)
    print(f"picks: {counts['picks']}, messages: {counts['message']}, tracebacks: {counts['traceback']}")
    return int(counts["traceback"] > 0)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
