"""The conditions that groups are made of, what a target may be, and how groups are written and read back."""

import csv
import io
import json
import re

import numpy as np
import pandas as pd
import pytest

from helpers import prepared, refused
from new_rows import in_days
from redtopk import mine, select

N = 600
FILES = ("txt", "csv", "json", "xlsx")


def conditions_on(values, write):
    """The rows that meet each condition on a column `x`, and the notes."""
    table = pd.DataFrame({"x": values, "z": np.resize(["a", "b", "c"], len(values)), "y": np.arange(len(values)) % 2})
    path = write(table.to_csv(index=False), "table.csv")
    found, provenance = prepared(path, for_outcome=True, target="y=1", column=["x=attribute"])
    items = found.conditions.items_in(found.baskets)
    names = enumerate(found.conditions.vocabulary.names)
    rows = {name: [item in items[row] for row in range(len(table))] for item, name in names if name[0] == "x"}
    return rows, provenance.notes


def cuts(values, percents):
    return set(np.percentile(values, percents, method="inverted_cdf").tolist())


def ranges(values, limits):
    below = {f"x<={limit}": (values <= limit).tolist() for limit in limits if limit < values.max()}
    return below | {f"x>{limit}": (values > limit).tolist() for limit in limits if limit < values.max()}


@pytest.mark.parametrize("size", [100, 101, 333])
def test_numbers_are_cut_at_seven_percentiles(size, write):
    values = np.random.default_rng(size).integers(-500, 500, size)
    assert conditions_on(values, write)[0] == ranges(values, cuts(values, [5, 10, 25, 50, 75, 90, 95]))


@pytest.mark.parametrize("usual", [0, 500, 1000], ids=["low", "middle", "high"])
def test_a_value_that_fills_most_of_a_column_is_cut_off_and_the_rest_is_cut_too(usual, write):
    rng = np.random.default_rng(usual)
    values = np.where(rng.random(N) < 0.9, usual, rng.integers(1, 1000, N))
    limits = cuts(values, [5, 10, 25, 50, 75, 90, 95]) | cuts(values[values != usual], [25, 50, 75])
    limits |= {usual, int(values[values < usual].max(initial=0))}
    assert conditions_on(values, write)[0] == ranges(values, limits)


def test_empty_cells_and_text_are_in_no_range(write):
    values = [None if row % 7 == 0 else "200+" if row % 50 == 1 else str(row) for row in range(200)]
    found, notes = conditions_on(values, write)
    assert found.pop("x is missing") == [value is None for value in values]
    assert found.pop("x=200+") == [value == "200+" for value in values]
    numbers = pd.to_numeric(pd.Series(values), errors="coerce")
    assert found == ranges(numbers, cuts(numbers.dropna().astype(int), [5, 10, 25, 50, 75, 90, 95]))
    assert any("text among its numbers" in note for note in notes)


def test_dates_are_cut_at_days(write):
    days = np.random.default_rng(0).integers(19000, 19900, 200)
    dates = pd.Series(days.astype("M8[D]").astype(str))
    limits = [str(np.datetime64(day, "D")) for day in cuts(days, [5, 10, 25, 50, 75, 90, 95])]
    names = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun", "Sat..Sun"]
    weekdays = {f"x={name}": in_days(dates, name).tolist() for name in names}
    assert conditions_on(dates, write)[0] == ranges(dates, limits) | weekdays


def test_each_answer_of_a_multiple_choice_is_a_condition(write):
    rng, answers = np.random.default_rng(0), ["Go", "Java", "Perl", "Rust", "SQL"]
    chosen = [rng.choice(answers, rng.integers(1, 4), replace=False) for _ in range(200)]
    found, _ = conditions_on([";".join(some) for some in chosen], write)
    assert found == {f"x={answer}": [answer in some for some in chosen] for answer in answers}


def members(seed):
    """Each kind of condition moves the outcomes, one way or the other."""
    rng = np.random.default_rng(seed)
    size, days = rng.normal(50, 15, N).round(2), rng.integers(19000, 19900, N)
    is_missing, is_long, has_tv = rng.random((3, N)) < [[0.2], [0.3], [0.3]]
    score = 3 * ((size > 40) & (size <= 60)) + 3 * (days > 19680) + 3 * is_missing - 5 * is_long + 2 * has_tv
    score = score + rng.normal(0, 1, N)
    return pd.DataFrame(
        {
            "floor area": size,
            "joined": days.astype("M8[D]").astype(str),
            "owner's pay": np.where(is_missing, np.nan, rng.integers(10, 999, N)),
            'the "plan"': np.where(is_long, "two years", rng.choice(["month", "week"], N)),
            "uses": [
                ";".join(["tv"] * int(tv) + [*rng.choice(["web", "fax", "app", "post"], 2, replace=False)])
                for tv in has_tv
            ],
            "left": np.where(score > 2.5, "Yes", "No"),
            "age": (45 + 4 * score).round().astype(int),
            "net charges": (1000 + 100 * score).round(2),
        }
    )


TARGETS = {"left": "left", "left=Yes": "left", "left!=Yes": "left", "age>=50": "age", "net charges": "net charges"}


def as_files(tables, folder):
    paths = [folder / f"table{place}.csv" for place in range(len(tables))]
    for table, path in zip(tables, paths, strict=True):
        table.to_csv(path, index=False)
    return paths


@pytest.fixture(scope="module", params=TARGETS)
def study(request, tmp_path_factory):
    """A target, two tables with the same columns, and the first one's groups."""
    others = list(set(TARGETS.values()) - {TARGETS[request.param]})
    tables = [members(seed).drop(columns=others) for seed in (1, 2)]
    paths = as_files(tables, tmp_path_factory.mktemp("study"))
    return request.param, tables, paths, mine(paths[0], 8, target=request.param, validate=paths[1], explain=True)


def meeting(table, conditions):
    tests = {
        "=": lambda column, value: in_days(column, value) if column.name == "joined" else column == value,
        "<=": lambda column, value: column <= value,
        ">": lambda column, value: column > value,
        "is missing": lambda column, _: column.isna(),
        "has": lambda column, value: column.map(lambda cell: value in cell.split(";")),
    }
    return np.all([tests[test["operator"]](table[test["column"]], test["value"]) for test in conditions], axis=0)


def having(table, head):
    if match := re.fullmatch(r"(.+) (higher|lower)", head):
        column = table[match[1]]
        return column > column.mean() if match[2] == "higher" else column < column.mean()
    return table.eval(re.sub(r"(!?)=(Yes|No)", lambda match: f"{match[1] or '='}='{match[2]}'", head))


def test_the_conditions_in_json_give_the_groups_rows(study):
    _, tables, _, found = study
    picks = json.loads(found.render("json"))["picks"]
    assert {test["operator"] for pick in picks for test in pick["conditions"]} == {"=", "<=", ">", "is missing", "has"}
    for pick in picks:
        assert [pick["rows"], pick["validation"]["rows"]] == [meeting(t, pick["conditions"]).sum() for t in tables]


@pytest.mark.parametrize("extension", FILES)
def test_groups_read_back_whole(study, extension, tmp_path):
    target, tables, paths, found = study
    found.save(saved := tmp_path / f"groups.{extension}")
    for table, path in zip(tables, paths, strict=True):
        expected = {
            pick.pattern: (meeting(table, [c._asdict() for c in pick.conditions]) & having(table, pick.rhs[0])).sum()
            for pick in found
        }
        for options in ({}, {"target": target}):
            as_rules = select(saved, path, len(found), "mms", **options)
            assert {pick.pattern: pick.count for pick in as_rules} == expected, options
            if extension == "txt":  # it has no counts, and reads like any miner's rules
                continue
            as_groups = select(saved, path, len(found), **options)
            rows = [(pick.pattern, meeting(table, [c._asdict() for c in pick.conditions]).sum()) for pick in found]
            assert [(pick.pattern, pick.rows) for pick in as_groups] == rows, options


@pytest.fixture(scope="module", params=['pipe 2"', """it's "big\"""", "size, net", "größe (m²)", "a\\b", "x>y", "{x}"])
def oddly_named(request, tmp_path_factory):
    """A column's name, groups with it as the target and as a condition, and a second table."""
    name = request.param
    tables = [members(seed).rename(columns={"floor area": name}).drop(columns=["left", "age"]) for seed in (1, 2)]
    first, second = as_files(tables, tmp_path_factory.mktemp("odd"))
    return name, [mine(first, 6, target=target) for target in (name, "net charges")], second


@pytest.mark.parametrize("extension", FILES)
def test_an_odd_name_reads_back(oddly_named, extension, tmp_path):
    name, results, second = oddly_named
    for found in results:
        found.save(saved := tmp_path / f"groups.{extension}")
        assert any(name in pick.pattern for pick in found)
        assert {pick.pattern for pick in select(saved, second, 6)} == {pick.pattern for pick in found}


@pytest.mark.parametrize(
    "target", ["left=yes", "uses=tv", "joined>=2023-06-01", "age>49.50", "age<+50", "owner's pay=", "age=50"]
)
def test_a_target_reads_back_as_it_was_typed(target, write, tmp_path):
    path = write(members(1).to_csv(index=False), "table.csv")
    (found := mine(path, 6, target=target)).save(saved := tmp_path / "groups.txt")
    for options in ({}, {"target": target}):
        assert {pick.pattern for pick in select(saved, path, 6, **options)} == {pick.pattern for pick in found}


@pytest.mark.parametrize("extension", FILES)
def test_groups_by_a_baskets_value_read_back(extension, orders, write, tmp_path):
    path = write(orders.to_csv(index=False), "orders.csv")
    (found := mine(path, 4, target="UnitPrice")).save(saved := tmp_path / f"groups.{extension}")
    totals = (orders.Quantity * orders.UnitPrice).groupby(orders.InvoiceNo).sum()
    baskets = orders.groupby("InvoiceNo").Description.agg(set)
    expected = {
        pick.pattern: (baskets.map(set(pick.lhs).issubset) & having(totals.to_frame("basket value"), *pick.rhs)).sum()
        for pick in found
    }
    assert {pick.pattern: pick.count for pick in select(saved, path, 4, "mms", target="UnitPrice")} == expected
    if extension != "txt":
        assert [pick.mean for pick in select(saved, path, 4, target="UnitPrice")] == [pick.mean for pick in found]


@pytest.mark.parametrize("extension", FILES)
@pytest.mark.parametrize(
    ("name", "data", "options"),
    [
        ("groups", "table.csv", {}),
        ("groups", "table.csv", {"target": "readmitted=yes"}),
        ("itemsets", "orders.csv", {}),
        ("journeys", "log.csv", {"time_column": "timestamp"}),
    ],
)
def test_the_results_of_the_second_release_read_back(name, data, options, extension, shared):
    folder = shared / "released/0.2.0"
    written = {pick["pattern"]: pick["count"] for pick in json.loads((folder / f"{name}.json").read_text())["picks"]}
    again = select(folder / f"{name}.{extension}", folder / data, 99, **options)
    assert {pick.pattern: pick.count for pick in again} == written


def in_every_format(found, tmp_path):
    found.save(tmp_path / "groups.xlsx")
    texts = {name: found.render(name, width=200) for name in ("text", "table", "csv", "json")}
    texts["xlsx"] = pd.read_excel(tmp_path / "groups.xlsx", engine="openpyxl").to_csv()
    return texts | {"frame": found.to_frame("pandas").to_csv(), "notebook": found._repr_html_()}


def test_a_date_reads_as_a_date_and_every_format_validates_and_explains(study, tmp_path):
    found = study[-1]
    day = next(test.value for pick in found for test in pick.conditions if test.column == "joined")
    assert re.fullmatch(r"202\d-\d\d-\d\d", day)
    for name, text in in_every_format(found, tmp_path).items():
        assert day in text and "validation" in text and re.search("stands.for", text), name
    assert found.to_frame("polars")["held"].to_list() == [pick.held for pick in found]


def test_a_lower_group_is_no_rule_for_the_outcome(study, tmp_path):
    target, _, _, found = study
    lower = next(pick for pick in found if pick.direction == "lower")
    head = {"age>=50": "age<50", "net charges": "net charges lower", "left!=Yes": "left=Yes"}.get(target, "left!=Yes")
    assert lower.pattern.endswith(f" => {{{head}}}") and lower.rhs == (head,) and lower.confidence is None
    texts = in_every_format(found, tmp_path)
    for name in ("csv", "xlsx", "frame"):
        row = list(csv.DictReader(io.StringIO(texts[name])))[lower.rank - 1]
        assert (row["pattern"], row["direction"], row.get("confidence", "")) == (
            lower.pattern,
            "lower",
            "",
        )
    assert lower.pattern in texts["text"]
    assert re.search(rf"^ *{lower.rank}\?? .* lower ", texts["table"], re.MULTILINE)
    assert "<td>lower</td>" in texts["notebook"].split("<tr>")[lower.rank + 1]


GIVEAWAYS = {
    "a renamed copy": ("left", lambda table: table["left"].map({"Yes": "gone", "No": "here"})),
    "a reason": ("left", lambda table: pd.Series(np.resize(["price", "moved", "bored"], N)).where(table.left == "Yes")),
    "the number that was cut": ("old", lambda table: table["age"]),
    "a logarithm": ("net charges", lambda table: np.log(table["net charges"])),
    "bands": ("net charges", lambda table: pd.qcut(table["net charges"], 3, ["low", "mid", "high"]).astype(str)),
    "bands of whole numbers": ("age", lambda table: pd.qcut(table["age"], 3, ["low", "mid", "high"]).astype(str)),
}


@pytest.mark.parametrize("case", GIVEAWAYS)
def test_a_column_that_gives_the_target_away_is_left_out(case, write):
    (target, leak), table = GIVEAWAYS[case], members(1)
    table = table.assign(old=table["age"] >= 50, leak=leak(table))[["floor area", "joined", "leak", target]]
    found = mine(path := write(table.to_csv(index=False), "table.csv"), 3, target=target)
    assert not any("leak" in pick.pattern for pick in found)
    assert [rule.column for rule in found.set_aside] == ["leak"]
    assert "leak" in mine(path, 1, target=target, column=["leak=attribute"])[0].pattern


def test_a_strong_cause_is_kept(write):
    """As a mushroom's odour is, which misses 120 of 3,916 poisonous ones."""
    odour = np.repeat(["none", "none", "almond", "foul", "spicy"], [3408, 120, 800, 2160, 1636])
    poisonous = np.repeat(["e", "p", "e", "p", "p"], [3408, 120, 800, 2160, 1636])
    table = pd.DataFrame({"odor": odour, "cap": np.resize(["flat", "bell"], len(odour)), "class": poisonous})
    assert "odor" in mine(write(table.to_csv(index=False), "table.csv"), 1, target="class=p")[0].pattern


@pytest.fixture
def orders():
    rng, prices = np.random.default_rng(0), {"sofa": 300.5, "lamp": 20.25, "mug": 3.5, "rug": 41.5, "pen": 1.25}
    lines = [
        (f"A{order}", item, int(rng.integers(1, 4)), prices[item])
        for order in range(200)
        for item in rng.choice(list(prices), 2, replace=False)
    ]
    return pd.DataFrame(lines, columns=["InvoiceNo", "Description", "Quantity", "UnitPrice"])


@pytest.mark.parametrize("options", [{}, {"value_column": "UnitPrice"}])
@pytest.mark.parametrize("target", ["UnitPrice", "OrderTotal"])
def test_a_baskets_total_value_is_a_target(target, options, orders, write):
    totals = (orders.Quantity * orders.UnitPrice).groupby(orders.InvoiceNo).sum()
    table = orders.assign(OrderTotal=orders.InvoiceNo.map(totals)) if target == "OrderTotal" else orders
    [pick] = mine(write(table.to_csv(index=False), "orders.csv"), 1, target=target, **options)
    assert pick.lhs == ("sofa",) and pick.overall_mean == pytest.approx(totals.mean())
    assert pick.mean == pytest.approx(totals[orders.InvoiceNo[orders.Description == "sofa"]].mean())


@pytest.mark.parametrize("options", [{}, {"value_column": "Total"}])
def test_an_orders_total_on_each_of_its_lines_is_not_summed(options, orders, write):
    totals = (orders.Quantity * orders.UnitPrice).groupby(orders.InvoiceNo).sum()
    table = orders[["InvoiceNo", "Description"]].assign(Total=orders.InvoiceNo.map(totals))
    [pick] = mine(write(table.to_csv(index=False), "orders.csv"), 1, target="Total", **options)
    assert pick.overall_mean == pytest.approx(totals.mean())


def test_the_papers_methods_advise_a_condition_on_a_number(write):
    path = write(members(1).to_csv(index=False), "table.csv")
    with refused(advice := f"age>={members(1).age.median():g}"):
        mine(path, 1, "mms", target="age")
    assert mine(path, 1, "mms", target=advice)[0].rhs == (advice,)
