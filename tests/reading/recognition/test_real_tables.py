"""Tables as surveys, tills and Weka write them."""

import io
import random
import shlex

import pytest

from helpers import as_text, prepared, refused, sets
from redtopk import mine


def table(rows, separator=","):
    return io.StringIO(as_text(rows, separator))


def ticked(tick, blank):
    """Bread goes with jam, and the rest is chance."""
    rng = random.Random(0)
    flags = [[bread := rng.random() < 0.3, rng.random() < 0.1 + 0.7 * bread, rng.random() < 0.4] for _ in range(300)]
    return flags, [[tick if flag else blank for flag in row] for row in flags]


@pytest.mark.parametrize(("tick", "blank"), [("x", ""), ("Y", ""), ("Checked", ""), ("t", "?")])
def test_a_ticked_sheet_is_one_hot(read, tick, blank):
    (flags, rows), names = ticked(tick, blank), ["bread", "jam", "tea"]
    sheet = [["id", *names], *([number, *row] for number, row in enumerate(rows))]
    assert read(table(sheet)) == sets([name for name, flag in zip(names, row, strict=True) if flag] for row in flags)


def test_a_first_row_of_ticks_is_no_header(read):
    (flags, rows), names = ticked("x", ""), ["bread", "jam", "tea"]
    baskets = [[name for name, flag in zip(names, row, strict=True) if flag] for row in flags]
    assert read(table([names, ["x", "x", "x"], *rows])) == sets([names, *filter(None, baskets)])


def test_an_empty_cell_among_ticks_says_no():
    flags, rows = ticked("t", "?")
    head = "@relation r\n" + "".join(f"@attribute {name} {{t}}\n" for name in ("bread", "jam", "tea"))
    arff = head + "@attribute total {low,high}\n@data\n"
    arff += as_text([*row, ["low", "high"][number % 2]] for number, row in enumerate(rows))
    [pick] = mine(io.StringIO(arff), 1)
    assert set(pick.items) == {"bread=t", "jam=t"} and pick.p_chance < 1e-6
    for target in ("jam", "jam=t"):
        [group] = mine(io.StringIO(arff), 1, target=target, include="bread=t")
        assert group.count == sum(bread and jam for bread, jam, _ in flags)


def test_the_values_that_arff_declares_stay(read):
    arff = "@relation r\n@attribute a {abc,ABC}\n@attribute b {None,Norm,>7}\n@data\n"
    arff += "abc,None\nABC,Norm\nABC,>7\nabc,?\n"
    assert read(io.StringIO(arff)) == sets([["a=abc", "b=None"], ["a=ABC", "b=Norm"], ["a=ABC", "b=>7"], ["a=abc"]])
    assert len(read(io.StringIO(arff), where="a=ABC")) == 2


def test_a_unit_price_needs_its_quantity():
    sales = "Venda,Produto,Quantidade,Valor Unitário\n1,a,5,10\n1,b,2,20\n2,a,3,10\n2,b,1,20\n"

    def total(text, **keywords):
        named = {"id_column": "Venda", "item_column": "Produto", "value_column": "Valor Unitário"}
        return prepared(io.StringIO(text), **named, **keywords)[0].amounts.sum()

    with refused("unit price.*Quantidade=quantity.*Valor Unitário=amount"):
        total(sales)
    assert total(sales, column="Quantidade=quantity") == 140
    assert total(sales, column="Valor Unitário=amount") == 60
    assert total("Venda,Produto,Linha,Valor Unitário\n1,a,1,10\n1,b,2,20\n2,b,1,20\n2,a,2,10\n") == 60


QUESTIONS = ["Start Date", "How old are you?", "Which plan do you have?", "Would you recommend us?"]
IMPORT_IDS = [f'{{"ImportId":"{name}"}}' for name in ("startDate", "QID1", "QID2", "QID3")]


@pytest.mark.parametrize("more", [[QUESTIONS], [QUESTIONS, IMPORT_IDS]])
@pytest.mark.parametrize("columns", [slice(4), slice(2, 4)])
def test_a_surveys_questions_are_no_respondents(read, more, columns):
    rng, header = random.Random(0), ["StartDate", "Q1", "Q2", "Q3"]
    rows = [
        [f"2024-03-{1 + n % 9:02} 10:{n:02}:00", rng.randint(18, 80), rng.choice(["basic", "pro"]), rng.choice("AB")]
        for n in range(40)
    ]
    plain = read(table(row[columns] for row in (header, *rows)))
    assert len(plain) == 40 and read(table(row[columns] for row in (header, *more, *rows))) == plain


def test_options_join_their_question(read):
    header = [["Respondent ID", "Plan", "Fruit", "", ""], ["", "Response", "Apple", "Pear", "Plum"]]
    answers = [["pro", "Apple", "", "Plum"], ["basic", "", "Pear", ""], ["pro", "Apple", "Pear", ""]] * 5
    rows = read(table([*header, *([1000 + number, *row] for number, row in enumerate(answers))]))
    assert len(rows) == 15 and rows[0] == ("Fruit: Apple=Apple", "Fruit: Pear=Pear", "Plan=pro")


def test_a_respondent_who_chose_every_option_is_no_repeated_header(read):
    options = ["Apple", "Pear", "Plum"]
    answers = [["Apple", "", "Plum"], ["", "Pear", ""], options] * 10
    assert len(read(table([["Q1", "Q2", "Q3"], options, *answers]))) == 30


def test_a_first_row_with_one_odd_cell_is_a_respondent(read):
    rows = [["age", "plan"], ["unknown", "pro"], *([20 + n, ["basic", "pro"][n % 2]] for n in range(30))]
    assert len(read(table(rows), transactions_format="table")) == 31


def test_ids_that_repeat_only_further_down_get_advice_that_works(run, write, read):
    times = [f"{8 + n // 60:02}:{n % 60:02}:00" for n in range(250)]
    rows = [[time, "Monday", name, 1 + n % 3] for name in ("bun", "coffee", "tea") for n, time in enumerate(times)]
    path = write(as_text([["time", "day", "Name", "Quantity"], *rows]), "sales.csv")
    status, _, err = run("mine", "-t", path)
    advice = "--id-column time --item-column Name"
    assert status != 0 and advice in err and "--transactions-format table" in err
    assert run("mine", "-t", path, *shlex.split(advice), "--measure", "support").status == 0
    assert read(path, id_column="time", item_column="Name") == [("bun", "coffee", "tea")] * 250
    assert len(read(path, transactions_format="table")) == 750


def test_a_row_that_an_option_names_is_the_header():
    rng = random.Random(0)
    rows = [[f"r{n}", rng.choice("ab"), rng.choice("ab"), rng.choice("yn")] for n in range(40)]
    for keywords in ({"target": "y"}, {"target": "y=n"}):
        assert len(prepared(table([["id", "a", "b", "y"], *rows]), **keywords)[0]) == 40


def test_dates_that_never_repeat_are_dates():
    days = [f"2024-{month:02}-{day:02}" for month in range(1, 13) for day in range(1, 29)]
    rows = [[day, "ab"[n % 2], "yes" if day > "2024-10" and n % 5 else "no"] for n, day in enumerate(days)]
    [group] = mine(table([["day", "shift", "late"], *rows]), 1, target="late")
    assert "day" in str(group.items)


def test_ids_as_a_target_are_labels_and_small_numbers_may_be(run, write):
    rng = random.Random(0)
    rows = [[code := rng.randrange(3), rng.choice(["abc"[code], "a"]), rng.choice("uv")] for _ in range(300)]

    def mined(name, *options):
        return run("mine", "-t", write(as_text([[name, "x", "z"], *rows]), "a.csv"), "--target", name, *options)

    assert "=> {store_id=" in mined("store_id").out
    assert "store_id higher" in mined("store_id", "--column", "store_id=number").out
    assert "--column kind=label" in mined("kind").err
    assert "=> {kind=" in mined("kind", "--column", "kind=label").out


def test_words_above_flags_are_a_header_though_they_come_back_as_cells(read):
    films = ["Alien", "Brazil", "Casino", "Dune"]
    pairs = [(films[n % 4], films[(n + 1 + n // 8) % 4]) for n in range(12)]
    rows = [["V1", "V2", *films], *([*pair, *(int(film in pair) for film in films)] for pair in pairs)]
    assert read(table(rows), transactions_format="onehot") == sets(pairs)
    assert read(table(rows), ignore_column=["V1", "V2"]) == sets(pairs)


def test_a_column_of_zeros_with_gaps_is_not_ticked():
    rows = [["kind", "ill"], *[["a", 0], ["b", ""], ["b", 0]] * 5]
    transactions, _ = prepared(table(rows), transactions_format="table")
    assert len(transactions.blanks["ill"]) == 5
