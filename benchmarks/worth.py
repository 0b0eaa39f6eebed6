"""Whether the picks are worth reading: planted themes, false alarms, and random halves."""

import argparse
import random
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import Any

from harness import PATIENCE, RIVAL, run_once, table
from inputs import Inputs

import redtopk

RANKINGS: dict[str, dict[str, Any]] = {
    "surprise": {},
    "surprise, rules": {"rules": True},
    "support": {"measure": "support"},
    "leverage": {"rules": True, "measure": "leverage"},
    "lift": {"rules": True, "measure": "lift", "min_support": 0.001},
}
NAMES = ("groceries.csv", "retail.dat")


class Worth:
    def __init__(self, given: argparse.Namespace, files: Inputs) -> None:
        self._plant = given.plant
        self._files = files

    def worth(self) -> None:
        table(["Themes found, of 10", *RANKINGS, "Kingfisher"], map(self._themes, NAMES))
        table(["With no association", "Runs with a finding"], self._false_alarms())
        table(["Halves of", "Picked by", "Picks shared, of 10", "Excess that holds"], self._halves())

    def _planted(self, name: str, themes: int, seed: int) -> Path:
        if not (path := self._files.scratch / f"planted-{Path(name).stem}-{themes}-{seed}.dat").exists():
            options = ["--themes", str(themes), "--seed", str(seed), *["--separator", ","] * name.endswith(".csv")]
            subprocess.run([sys.executable, self._plant, self._files[name], path, *options], check=True)
        return path

    def _themes(self, name: str) -> list[str]:
        found: dict[str, list[int]] = {ranking: [] for ranking in [*RANKINGS, "Kingfisher"]}
        for seed in range(1, 11):
            path = self._planted(name, 10, seed)
            themes = [set(line.split()) for line in Path(f"{path}.themes").read_text().splitlines()]
            picks = {ranking: _top(path, **keywords) for ranking, keywords in RANKINGS.items()}
            # Once Kingfisher runs out of time on a data set, it is not tried again.
            if len(found["Kingfisher"]) == seed - 1 and (run := run_once([*RIVAL, "kingfisher", path, 40])).output:
                itemsets = dict.fromkeys(frozenset(line.split()) for line in run.output.splitlines())
                picks["Kingfisher"] = list(map(set, itemsets))[:10]
            for ranking, sets in picks.items():
                found[ranking].append(sum(any(items <= theme for items in sets) for theme in themes))
        return [
            name,
            *(f"{fmean(n):.1f} ({min(n)} to {max(n)})" if n else f"over {PATIENCE} s" for n in found.values()),
        ]

    def _false_alarms(self) -> Iterator[list[str]]:
        for name in NAMES:
            for kind, rules in ("itemsets", False), ("rules", True):
                runs = (redtopk.mine(self._planted(name, 0, seed), rules=rules) for seed in range(1, 21))
                alarms = sum(not all(pick.could_be_chance for pick in picks) for picks in runs)
                yield [f"{name} shuffled, {kind}, `p_chance` ≤ 0.05", f"{alarms} of 20"]
        alarms = 0
        for rng in map(random.Random, range(20)):
            baskets = [[item for item in range(200) if rng.random() < 0.02] for _ in range(5000)]
            try:
                alarms += bool(redtopk.mine(baskets, rules=True, fdr=0.05, min_count=8))
            except redtopk.InputError as error:
                if "fdr" not in str(error):
                    raise
        yield ["5,000 baskets of 200 independent items, `--fdr 0.05 --min-count 8`", f"{alarms} of 20"]

    def _halves(self) -> Iterator[list[str]]:
        for name in NAMES:
            lines = self._files[name].read_text().splitlines()
            baskets = [line.split("," if name.endswith(".csv") else None) for line in lines]
            for ranking, keywords in RANKINGS.items():
                shared, here, there = [], 0.0, 0.0
                for seed in range(10):
                    mixed = random.Random(seed).sample(baskets, len(baskets) // 2 * 2)
                    one = redtopk.mine(mixed[::2], validate=mixed[1::2], **keywords)
                    other = redtopk.mine(mixed[1::2], **keywords)
                    shared.append(len({pick.items for pick in one} & {pick.items for pick in other}))
                    for pick in (pick for pick in one if pick.count > pick.expected):
                        here += pick.count - pick.expected
                        there += pick.validation["count"] - pick.validation["expected"]
                yield [name, ranking, f"{fmean(shared):.1f}", f"{there / here:.0%}"]


def _top(path: Path, **keywords: Any) -> list[set[str]]:
    """By surprise, redtopk's picks. By another measure, the plain top ten, without a rule's mirror image."""
    selection = redtopk.mine(path, explain="measure" in keywords, **keywords)
    patterns = selection.comparison.top_k.patterns if selection.comparison else [p.pattern for p in selection]
    return [set(re.findall(r"\d+", pattern)) for pattern in patterns]
