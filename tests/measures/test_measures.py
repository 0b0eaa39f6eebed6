import csv
import math
from statistics import NormalDist, fmean, pstdev

import numpy as np
import pytest

import redtopk
from redtopk.measures.counts import RuleCounts
from redtopk.measures.criteria import CRITERIA, PROFILES, profile
from redtopk.measures.formulas import MEASURES


def measure(name, n, a, b, ab):
    """For pdi, among many fixed rules, which hold the mean and sd of z nearly still."""
    tables = [(a, b, ab)]
    if name == "pdi":
        tables += [(n // 2, n // 2, n // 4 + i * int(20 * math.sqrt(n))) for i in (-1, 1)] * 20_000
    return MEASURES[name](RuleCounts(n, *np.array(tables).T))[0]


def test_reference_values(shared):
    with open(shared / "measures/values.csv") as file:
        rows = list(csv.DictReader(file))
    for row in rows:
        counts = [int(row[name]) for name in ("n", "n_a", "n_b", "n_ab")]
        for column in list(row)[5:]:
            value = measure(column.removeprefix("neg_").replace("_", "-"), *counts)
            assert value == pytest.approx(float(row[column]), rel=1e-12, abs=0, nan_ok=True), (row["case"], column)


# Of 1,000 transactions, 200 have A, 400 have B, and 150 both. Worked from the textbook forms, in probabilities.
A, B, AB = 0.2, 0.4, 0.15
Z = (1000 * A * (1 - B) - 50) / math.sqrt(1000 * A * (1 - B))
AGREEMENT, BY_CHANCE = AB + (1 - A - B + AB), A * B + (1 - A) * (1 - B)


def entropy(p):
    return -p * math.log2(p) - (1 - p) * math.log2(1 - p)


VALUES = {
    "support": AB,
    "confidence": AB / A,
    "lift": AB / (A * B),
    "leverage": AB - A * B,
    "centered-confidence": AB / A - B,
    "piatetsky-shapiro": 1000 * (AB - A * B),
    "zhang": (AB - A * B) / max(AB * (1 - B), B * (A - AB)),
    "loevinger": 1 - (A - AB) / (A * (1 - B)),
    "correlation": (AB - A * B) / math.sqrt(A * (1 - A) * B * (1 - B)),
    "kappa": (AGREEMENT - BY_CHANCE) / (1 - BY_CHANCE),
    "implication-index": Z,
    "least-contradiction": (AB - (A - AB)) / B,
    "sebag-schoenauer": AB / (A - AB),
    "ecr": 1 - (A - AB) / AB,
    "information-gain": math.log(AB / (A * B)),
    "laplace": 151 / 202,
    "bayes-factor": (AB / B) / ((A - AB) / (1 - B)),
    "conviction": A * (1 - B) / (A - AB),
    "implication-intensity": NormalDist().cdf(Z),
    "teii": math.sqrt(NormalDist().cdf(Z) * ((1 - entropy(50 / 200) ** 2) * (1 - entropy(50 / 600) ** 2)) ** 0.25),
}


def test_every_formula_has_its_value():
    assert {name: measure(name, 1000, 200, 400, 150) for name in VALUES} == pytest.approx(VALUES, rel=1e-12)
    assert measure("implication-intensity", 100, 20, 60, 14) == pytest.approx(NormalDist().cdf(2 / math.sqrt(8)))
    baskets = ["abc"] * 3 + ["ab", "a", "c", "d", "d"]
    of_itemsets = {"support": 3 / 8, "all-confidence": 3 / 5, "lift": (3 / 8) / (5 / 8 * 4 / 8 * 4 / 8)}
    for name, value in of_itemsets.items():
        assert redtopk.select([list("abc")], list(map(list, baskets)), measure=name)[0].significance == pytest.approx(
            value
        )
    assert MEASURES.keys() - VALUES.keys() - of_itemsets.keys() == {"pdi", "surprise", "value"}  # tested on their own


def test_pdi_is_the_normal_score_of_z():
    n, tables = 1000, [(200, 400, 150), (100, 500, 50), (300, 300, 60), (50, 1000, 50)]
    z = [(a * (n - b) / n - (a - ab)) / math.sqrt(a * (n - b) / n) for a, b, ab in tables[:3]]
    expected = [*map(NormalDist(fmean(z), pstdev(z)).cdf, z), math.nan]
    assert MEASURES["pdi"](RuleCounts(n, *np.array(tables).T)).tolist() == pytest.approx(expected, nan_ok=True)


def test_counts_whose_products_pass_64_bits():
    n, a, b = 10**13, 6 * 10**12 + 1, 5 * 10**12
    assert measure("piatetsky-shapiro", n, a, b, 3 * 10**12 + 1) == 0.5


@pytest.mark.parametrize("name", [*PROFILES, "leverage"])
def test_the_mathematical_criteria_follow_from_the_formulas(name):
    def of(*counts):
        return measure(name, *counts)

    def same(x, y):
        return x == pytest.approx(y, rel=1e-4, abs=1e-6 if name != "pdi" else 1e-4)

    # Counts are small where Φ(z) would otherwise round to 1.
    n = 10**4 if name == "pdi" else 100
    unit = n // 100
    base = (n, 20 * unit, 60 * unit, 16 * unit)
    first, second, third = (of(n, 20 * unit, 60 * unit, (20 - x) * unit) for x in (0, 1, 2))
    bend = (first - second) - (second - third)
    is_straight = abs(bend) < 0.01 * (first - third) < math.inf
    if name == "pdi":  # with the mean and sd fixed it is Φ of z, so z's growth with n is what counts
        grows = measure("implication-index", *(4 * count for count in base)) > measure("implication-index", *base)
    else:
        grows = of(*(4 * count for count in base)) > of(*base) + (0.05 if name == "laplace" else 1e-9)
    derived = {
        "symmetry": "symmetric" if same(of(*base), of(n, base[2], base[1], base[3])) else "asymmetric",
        "popularity": "decreasing" if of(n, base[1], 70 * unit, base[3]) < of(*base) else "indifferent",
        "independence": "constant"
        if same(*(of(n, 20 * unit, b * unit, b * unit // 5) for b in (50, 80)))
        else "variable",
        "certainty": "constant" if same(of(n, 5 * unit, 70 * unit, 5 * unit), first) else "variable",
        "shape": "linear" if is_straight else "convex" if bend > 0 else "concave",
        "size": "statistical" if grows else "descriptive",
    }
    if name == "pdi":  # Φ bends one way above the mean and the other below it, so the formula fixes no shape
        del derived["shape"]
    assert derived == {criterion: profile(name)[criterion] for criterion in derived}


@pytest.mark.parametrize(
    ("tolerant", "leaders", "last"),
    [
        (True, {"implication-intensity": 30, "loevinger": 28, "bayes-factor": 25, "centered-confidence": 20}, -47),
        (False, {"bayes-factor": 59, "conviction": 47, "loevinger": 32, "centered-confidence": 24}, -43),
    ],
)
def test_advice_with_equal_weights(tolerant, leaders, last):
    advice = redtopk.advise(tolerant)
    ranking = [(name, round(152 * flow, 6)) for name, flow in advice.ranking]
    assert (ranking[:4], ranking[-1]) == (list(leaders.items()), ("laplace", last))
    assert advice.plane()[2] == pytest.approx(0.585, abs=5e-4)


def test_one_criterion_decides_alone():
    advice = redtopk.advise(weights=dict.fromkeys(CRITERIA, 0) | {"symmetry": 2}, prefer={"symmetry": "symmetric"})
    symmetric = {name for name, sides in PROFILES.items() if sides["symmetry"] == "symmetric"}
    assert dict(advice.ranking[: len(symmetric)]) == pytest.approx(dict.fromkeys(symmetric, (20 - len(symmetric)) / 19))
    assert "scores A => B and B => A alike" in advice.reason()


def test_the_command(run, tmp_path):
    listing = run("measures").out
    assert all(f"{name} = {m.formula}" in listing for name, m in MEASURES.items())
    assert "tells A => B from B => A" in run("measures", "Bayes_Factor").out
    advice = run("measures", "--intolerant", "--weight", "clarity=2", "--plot", tmp_path / "map.png")
    assert "bayes-factor leads because" in advice.out
    assert (tmp_path / "map.png").read_bytes().startswith(b"\x89PNG")
    for bad in (["--weight", "x=1"], ["--weight", "size=nan"], ["--prefer", "size=big"], ["--plot", "a.doc"], ["lfit"]):
        assert run("measures", *bad).status == 2
