"""Whether the picks are worth reading. Each public method is a section."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import product
from typing import Any

import changes
import clustering
import cross_sell
import group_nulls
import logs
import numpy as np
import outcomes
import pandas as pd
import planting
import power_baskets
import power_giveaways
import power_groups
import power_logs
import sessions
import shops
import sides
from harness import table
from inputs import Inputs
from nulls import WAYS, Null, OutcomeNull, nulls, outcome_nulls
from scipy import sparse
from target_nulls import target_nulls

import redtopk
from redtopk.data.errors import NoCandidatesError

NAMES = ("groceries.csv", "retail.dat")
PLANTINGS = {"plain": 10, "hard": 20}  # the themes planted, which is also k
RANKINGS: dict[str, dict[str, Any]] = {
    "default": {},
    "`-m mms`": {"method": "mms"},
    "lift": {"rules": True, "measure": "lift", "min_support": 0.001},
}
SEEDS = range(10)
RUNS = range(20)  # of a null
PLANTED_RUNS = range(5)
Rows = Iterator[list[str]]


class Worth:
    def __init__(self, files: Inputs) -> None:
        self._files = files

    def themes(self) -> None:
        header = ["Baskets", "Planting", "Method", "Setting", "Whole", "Exactly"]
        table(header, (row for name in NAMES for row in self._themes(name)))

    def nulls(self) -> None:
        def rows() -> Rows:
            for name, null in nulls(self._files).items():
                alarms: Counter[str] = Counter()
                for data in (null.then(null.make(rng), rng) for rng in map(np.random.default_rng, RUNS)):
                    alarms.update(way for way in null.ways if _findings(data, **WAYS[way], **null.options or {}))
                found = sum(finds_planted(null, np.random.default_rng(seed)) for seed in PLANTED_RUNS)
                yield [name, *(str(alarms[way]) if way in null.ways else "" for way in WAYS), str(found)]

        def finds_planted(null: Null, rng: np.random.Generator) -> bool:
            picks = _findings(null.then(shops.with_pair(null.make(rng), rng), rng), **null.options or {})
            return any(map(shops.is_planted, picks))

        planted = f"A planted pair is sure, of {len(PLANTED_RUNS)}"
        table([f"Runs with a finding, of {len(RUNS)}", *WAYS, planted], rows())
        table([f"Runs with a finding, of {len(RUNS)}", "`--target`"], self._outcome_nulls())

    def clusters(self) -> None:
        def row(name: str, null: group_nulls.GroupNull) -> list[object]:
            tests = group_nulls.has_false_finding, group_nulls.finds_planted
            return [name, *(sum(test(null, seed) for seed in RUNS) for test in tests)]

        header = [f"Runs of {len(RUNS)}", "With a false finding", "That find a planted group"]
        table(header, (row(*entry) for entry in group_nulls.NULLS.items()))

    def order(self) -> None:
        def rows() -> Rows:
            for name, make in logs.logs(self._files).items():
                alarms = [
                    sum(bool(_findings(spoil(make(rng), rng), **options)) for rng in map(np.random.default_rng, RUNS))
                    for spoil, options in logs.nulls().values()
                ]
                yield [name, *map(str, alarms)]

        table([f"Runs with a finding, of {len(RUNS)}", *logs.nulls()], rows())
        table([f"Runs of {len(RUNS)}", "With a false journey", "The planted one is found"], self._shaped_logs())

    def targets(self) -> None:
        def rows() -> Rows:
            for name, null in target_nulls().items():
                runs = [[null.run(seed, 3000, planted) for seed in RUNS] for planted in (False, True)]
                plain, planted = np.array(runs)
                yield [name, *map(str, [plain.any(axis=1).sum(), *planted.sum(axis=0)])]

        table(
            [f"Runs, of {len(RUNS)}", "With a false finding", "The same, beside a real one", "With the real one"],
            rows(),
        )

    def customers(self) -> None:
        columns = ["household_id", "basket_id", "product_type", "quantity"]
        lines = pd.read_csv(self._files["two-stores.csv"], usecols=columns)
        households = lines.household_id.unique()

        def rows() -> Rows:
            for k, (name, ignored) in product((10, 50), {"with": [], "without": ["household_id"]}.items()):
                held = []
                for rng in map(np.random.default_rng, SEEDS):
                    is_here = lines.household_id.isin(rng.permutation(households)[::2])
                    options = {"k": k, "item_column": "product_type", "ignore_column": ignored}
                    held += [bool(pick.held) for pick in _findings(lines[is_here], validate=lines[~is_here], **options)]
                yield [str(k), name, str(len(held)), f"{sum(held)} ({np.mean(held):.0%})"]

        table(["k", "Customer column", "Unmarked picks", "Hold on the other households"], rows())

    def versus(self) -> None:
        data = {name: found for name, found in outcomes.tables(self._files).items() if name in sides.MOVED}
        header = ["Rows", "Tool", f"Recovered alone, of {len(RUNS)}", "Beside a mix", "Segments named", "CPU time"]
        trials = product(data, sides.TOOLS)
        table(
            header, ([name, tool, *sides.recovery(name, data[name], sides.TOOLS[tool], RUNS)] for name, tool in trials)
        )

    def causes(self) -> None:
        pairs = changes.incidents(self._files["incidents.csv"], self._files["incidents-causes.csv"])
        first = sum(bool(lines) and lines[0] in causes for lines, causes in pairs)
        table(["Incidents", "F1", "First line right"], [[len(pairs), f"{changes.f1(pairs):.2f}", first]])
        table(["Figure", "Causes", "F1", "wise-pizza"], self._planted_causes())
        alarms: dict[str, Counter[str]] = defaultdict(Counter)
        data = {name: found for name, found in outcomes.tables(self._files).items() if name in sides.MOVED}
        for name, rng in product(data, map(np.random.default_rng, RUNS)):
            (rows, y), (column, value) = data[name], sides.MOVED[name]
            for null, question in changes.row_nulls(rows, y, rows[column] == value, rng):
                alarms[null][name] += changes.has_sure_group(question)
        header = [f"Runs with a sure group, of {len(RUNS)}", *data]
        table(header, ([null, *counts.values()] for null, counts in alarms.items()))
        of_sums = Counter[str]()
        for rng in map(np.random.default_rng, RUNS):
            for null, question in changes.cell_nulls(rng):
                of_sums[null] += changes.has_sure_group(question)
        table([header[0], "Sums"], of_sums.items())

    def _planted_causes(self) -> Rows:
        for figure, number in product(("rate", "ratio", "total"), (2, 3)):
            runs = [changes.planted(figure, number, rng) for rng in map(np.random.default_rng, RUNS)]
            ours = [(changes.ours(question), causes) for question, causes in runs]
            theirs = [(changes.wise_pizza(question, number), causes) for question, causes in runs]
            yield [figure, str(number), f"{changes.f1(ours):.2f}", f"{changes.f1(theirs):.2f}"]

    def power(self) -> None:
        def found(trial: power_groups.Trial) -> int:
            return sum(trial(rng) for rng in map(np.random.default_rng, SEEDS))

        runs = f"Found, of {len(SEEDS)}"
        table(["Bad days", runs], ([name, found(trial)] for name, trial in power_groups.CASES.items()))
        modules = power_groups, power_giveaways, power_baskets, power_logs
        sweeps = (sweep for module in modules for sweep in module.sweeps())
        rows = ([name, ", ".join(steps), ", ".join(str(found(t)) for t in steps.values())] for name, steps in sweeps)
        table(["What varies", "Steps", runs], rows)

    def halves(self) -> None:
        table(["Halves of", "Picked by", "Picks shared, of 10", "Excess that holds"], self._halves())

    def outcomes(self) -> None:
        data = outcomes.tables(self._files)
        table(["AUC of 5 / 10 rules", *data, "Mean", "Conditions a rule", "Rules"], outcomes.rows(data))

    def lists(self) -> None:
        shops = cross_sell.SHOPS.items()
        rates = [dict(cross_sell.Trial(self._files[name], shop).hit_rates()) for name, shop in shops]
        rows = ([method, *(f"{of_shop[method]:.1%}" for of_shop in rates)] for method in rates[0])
        table([f"Hit rate at {cross_sell.LENGTH}", *cross_sell.SHOPS], rows)

    def _shaped_logs(self) -> Rows:
        for name, null in sessions.nulls(pd.read_csv(self._files["online-retail.csv"])).items():
            alarms = found = 0
            for rng in map(np.random.default_rng, RUNS):
                log = null.make(rng)
                alarms += any(sessions.is_false(pick.core) for pick in _findings(null.exported(log), **null.options))
                picks = _findings(null.exported(sessions.planted(log, rng)), **null.options)
                found += any(pick.core == sessions.PLANTED for pick in picks)
            yield [name, str(alarms), str(found)]

    def _outcome_nulls(self) -> Rows:
        def has_alarm(null: OutcomeNull, seed: int) -> bool:
            picks = _findings(null.make(np.random.default_rng(seed)), **null.options)
            assert len(picks) >= null.planted, "the planted group was missed"
            return len(picks) > null.planted

        for name, null in outcome_nulls(self._files).items():
            yield [name, str(sum(has_alarm(null, seed) for seed in RUNS))]

    def _themes(self, name: str) -> Rows:
        real = planting.read(self._files[name])
        shuffled = [planting.shuffle(real, np.random.default_rng(seed)) for seed in SEEDS]
        for kind, k in PLANTINGS.items():
            scores: dict[str, dict[str, list[list[int]]]] = defaultdict(lambda: defaultdict(list))
            for seed in SEEDS:
                baskets, themes = planting.plant(shuffled[seed], k, kind == "hard", np.random.default_rng([seed, k]))
                for method, trials in self._contenders(baskets, k).items():
                    for setting, found in trials:
                        whole = sum(any(theme <= items for items in found) for theme in themes)
                        scores[method][setting].append([whole, sum(theme in found for theme in themes)])
            for method, settings in scores.items():
                # A loose setting recovers themes whole by padding them, so the best for each column is shown.
                totals = {setting: np.sum(runs, axis=0).tolist() for setting, runs in settings.items()}
                for setting in dict.fromkeys(max(totals, key=lambda s: totals[s][::step]) for step in (1, -1)):
                    whole, exactly = np.transpose(settings[setting])
                    spread = f"{whole.mean():.1f} ({whole.min()} to {whole.max()})"
                    yield [name, f"{kind}, {k}", method, setting, spread, f"{exactly.mean():.1f}"]

    def _contenders(self, baskets: sparse.csr_array, k: int) -> dict[str, clustering.Trials]:
        path = planting.write(baskets, self._files.scratch / "planted.dat")

        def ours(**options: Any) -> clustering.Trials:
            yield "", [set(map(int, pick.theme or pick.items)) for pick in redtopk.mine(path, k=k, **options)]

        rivals = {"NMF": clustering.nmf(baskets, k), "Louvain": clustering.louvain(baskets, k)}
        return {"redtopk": ours(), "`-m mms`": ours(method="mms"), **rivals}

    def _halves(self) -> Rows:
        paths = [self._files.scratch / f"half-{side}" for side in (0, 1)]
        for name in NAMES:
            lines = self._files[name].read_text().splitlines(keepends=True)
            first, second = (path.with_suffix(self._files[name].suffix) for path in paths)
            for ranking, options in RANKINGS.items():
                shared, here, there = [], 0.0, 0.0
                for seed in SEEDS:
                    mixed = random.Random(seed).sample(lines, len(lines) // 2 * 2)
                    first.write_text("".join(mixed[::2]))
                    second.write_text("".join(mixed[1::2]))
                    one, other = redtopk.mine(first, validate=second, **options), redtopk.mine(second, **options)
                    shared.append(len({pick.items for pick in one} & {pick.items for pick in other}))
                    for pick in (pick for pick in one if pick.count > pick.expected):
                        here += pick.count - pick.expected
                        there += pick.validation["count"] - pick.validation["expected"]
                yield [name, ranking, f"{np.mean(shared):.1f}", f"{there / here:.0%}"]


def _findings(data: Any, **options: Any) -> list[redtopk.Pick]:
    """The picks that are not marked as chance."""
    try:
        return [pick for pick in redtopk.mine(data, **options) if not pick.could_be_chance]
    except NoCandidatesError:
        return []
