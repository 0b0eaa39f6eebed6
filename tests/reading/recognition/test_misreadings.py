"""Files that are easily taken for something else. Each is read rightly, or refused with advice that works."""

import gzip
import io
import random
import re
import shlex
import tracemalloc
from datetime import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import redtopk
from helpers import as_text, refused, sets
from redtopk.reading.files.source import MAX_LINE

FIG_OAT = [["fig", "oat"], ["fig", "oat", "rye"]]


@pytest.mark.parametrize(
    ("text", "expected", "note"),
    [
        (
            "boat,coast,renewed / yes,east,no / no,west,yes / yes,east,no / no,west,yes",
            [["boat=yes", "coast=east", "renewed=no"], ["boat=no", "coast=west", "renewed=yes"]] * 2,
            None,
        ),
        (
            "@relation r / @attribute sky {grey,blue} / @attribute walk {yes,no} / @data / "
            "grey,no / grey,no / blue,yes",
            [["sky=grey", "walk=no"]] * 2 + [["sky=blue", "walk=yes"]],
            None,
        ),
        (
            "spam,from / " + " / ".join(["spam,x", "ham,y"] * 6),
            [["spam=spam", "from=x"], ["spam=ham", "from=y"]] * 6,
            None,
        ),
        ("item1,item2,item3 / 5,7,0 / 5,7,9 / 5,9,0", ["57", "579", "59"], "'0' at the end of rows for padding"),
        ("x1,x2,x3,x4 / fig,oat / fig,oat / rye,yam / fig,oat", [["fig", "oat"]] * 3 + [["rye", "yam"]], "line 1"),
        ("V1,V2,V3 / m,t,NA / m,j,NA / m,NA,NA / t,j,m", ["mt", "mj", "m", "tjm"], "'NA' at the end"),
        ("NA,m / t,NA,j / m", [["NA", "m"], ["t", "NA", "j"], "m"], None),
        ('"fig,oat" / "fig,oat,rye" / yam / "rye,yam"', [*FIG_OAT, ["yam"], ["rye", "yam"]], None),
        ('tid,items / 1,"fig,oat" / 2,"fig,oat,rye" / 3,"yam"', [*FIG_OAT, ["yam"]], None),
        ("TID,Items / 1,a b c / 2,a b / 3,b c", ["abc", "ab", "bc"], None),
        ('items,count / "fig,oat",3 / "fig,oat,rye",1', FIG_OAT, "took 'count' for how often"),
        ("""order_id,product / 1,"['fig', 'oat']" / 2,"['fig', 'oat', 'rye']\"""", FIG_OAT, None),
        ("InvoiceNo,Description,Quantity / 71,k,1 / 71,m,4 / 73,t,1 / C74,k,-1 / C74,m,-4", ["km", "t"], "2 rows"),
        ("order,sku,product / 1,7,mug / 1,8,mug / 2,9,tea", [["mug"], ["tea"]], "'mug', stands for several"),
        ('order,item,note / 1,a,"x / # y" / 1,b,z / 2,a,12" / 2,b,q', ["ab", "ab"], None),
        (r'"a\",b,"c\" / b,d / b,d', [["a\\", "b", "c\\"], "bd", "bd"], None),
        ("% made by hand / 1 2 / 2 3", ["12", "23"], None),
        ("1 2 3:9:2 3 4 / 2 3:5:1 4", ["123", "23"], "utilities"),
        (" / ".join(f"T{i},a,{'bc'[i % 2]}" for i in range(8)), ["ab", "ac"] * 4, "first cell of each line"),
    ],
)
def test_text(read, write, text, expected, note):
    notes = []
    assert read(write(text.replace(" / ", "\n") + "\n"), notes) == sets(expected)
    assert any(note in line for line in notes) if note else not notes


def test_options_that_reshape(read, write):
    cards = write("card,day,goods\n11,mon,f\n11,mon,o\n12,mon,r\n11,tue,y\n")
    assert read(cards, id_column=["card", "day"], item_column="goods") == sets(["fo", "r", "y"])
    assert read(write("order,item,qty\n1,a,1\n1,b,0\n2,a,-1\n"), count_returns=True) == sets(["ab", "a"])
    assert redtopk.mine(write("a b {2}\nb {1}\nc {5}\n"), weighted=True, k=1)[0].support == 2 / 8
    assert redtopk.mine(write('items,count\n"a,b",3\n"a,b,c",1\n"c",4\n'), weighted=True, k=1)[0].count == 4


def test_one_hot_at_any_width(read, write):
    names = [f"a rather long name of product {i:05}" for i in range(4600)]
    rows = [names, *([i % 3 == row for i in range(4600)] for row in range(3))]
    assert read(write(as_text(rows))) == sets(names[row::3] for row in range(3))


def test_the_rest_of_a_file_may_contradict_its_start(read, write):
    with refused("line 40001: from here on, semicolons seem to separate"):
        read(write("1 2\n" * 40_000 + "3;4\n" * 60_000))


def test_workbooks(read, tmp_path):
    import xlwt

    rows = [["Sales", ""], ["", ""], ["InvoiceNo", "Description"], [71, "mug"], [71, 12], [72, "mug"]]
    with pd.ExcelWriter(tmp_path / "b.xlsx") as book:
        pd.DataFrame(rows).to_excel(book, sheet_name="Sales", header=False, index=False)
        pd.DataFrame([["a", "b"], ["b", None]]).to_excel(book, sheet_name="More", header=False, index=False)
    sheet = (old := xlwt.Workbook()).add_sheet("Sales")
    for i, j, cell in ((i, j, cell) for i, row in enumerate(rows) for j, cell in enumerate(row)):
        sheet.write(i, j, cell)
    old.save(tmp_path / "b.xls")
    assert read(tmp_path / "b.xlsx") == read(tmp_path / "b.xls") == sets([["12", "mug"], ["mug"]])
    assert read(tmp_path / "b.xlsx", sheet="more") == read(tmp_path / "b.xlsx", sheet=2) == sets(["ab", "b"])
    with refused("no sheet 'Sale'. Did you mean 'Sales'"):
        read(tmp_path / "b.xlsx", sheet="Sale")


def test_blank_input_costs_no_memory(read, write):
    path = write(gzip.compress(b"a b\n" + b"\n" * 20_000_000 + b"b c\n", 1), "blank.gz")
    tracemalloc.start()
    assert read(path) == sets(["ab", "bc"])
    assert tracemalloc.get_traced_memory()[1] < 20_000_000
    tracemalloc.stop()


def test_a_json_array_on_one_line_is_no_long_line(read, write):
    comma = "," + " " * (MAX_LINE // 90)
    assert read(write("[" + comma.join(['{"items":["a","b"]}'] * 100) + "]")) == sets(["ab"] * 100)


def test_frames_and_streams(read, write):
    flags = pd.DataFrame({"a": [True, True], "b": [True, False]}, pd.MultiIndex.from_tuples([("x", 1), ("x", 2)]))
    selection = redtopk.mine(flags, measure="support")
    assert selection.transaction_ids(selection[0]) == [("x", 1)]
    long = pd.DataFrame({"order_id": [1, 1, 2], "item": ["a", "b", "a"]})
    for frame in (long, long.astype({"item": "category"})):
        assert read(frame.groupby("order_id")["item"].unique()) == sets(["ab", "a"])
    with refused("must be a path, a list or a data frame, not SeriesGroupBy"):
        read(long.groupby("order_id")["item"])
    with refused("matrix of 0 and 1"):
        read(np.eye(3, dtype=int))
    path = write(gzip.compress(b"a b\n"), "b.gz")
    with gzip.open(path) as unpacked, open(path, "rb") as packed:
        assert read(unpacked) == read(packed) == sets(["ab"])
        assert not unpacked.closed and not packed.closed


def test_parquet(read, tmp_path):
    def saved(columns, name="t.parquet", **keywords):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.table(columns), tmp_path / name, **keywords)
        return tmp_path / name

    night = pd.to_datetime(["2024-10-27 01:10Z", "2024-10-27 00:50Z"]).tz_convert("Europe/Paris")
    far = pa.array([datetime(9999, 1, 1), datetime(2024, 1, 1)], pa.timestamp("us"))
    for times in (night, far):
        path = saved({"user": [1, 1], "t": times, "page": ["b", "a"]}, use_deprecated_int96_timestamps=times is far)
        assert read(path, time_column="t") == [[("a",), ("b",)]]
    saved({"a": [True], "b": [True]}, "parts/year=2024/part-0.parquet")
    saved({"a": [True], "b": [False], "c": [True]}, "parts/year=2025/part-1.parquet")
    assert read(tmp_path / "parts") == sets(["ab", "ac"])
    assert read(saved({"order": [1, 1], "item": [Decimal("2.0000"), Decimal("3.0000")]})) == [(2, 3)]
    assert read(saved({"order": [1], "item": [b"a"]})) == [("a",)]
    pd.DataFrame({"a": [True, True], "b": [False, True]}, pd.RangeIndex(100, 102, name="n")).to_parquet(tmp_path / "r")
    selection = redtopk.mine(tmp_path / "r", measure="support")
    assert selection.transaction_ids(selection[0]) == [101]


HOSTILE = [
    "7",
    "12",
    "300",
    "x1",
    "x2",
    "NA",
    "ticket",
    "id",
    "item",
    "V1",
    "no",
    "whole milk",
    "a,b",
    "größe",
    "count",
]


def layouts(rng, baskets, items):
    width, prefix = max(map(len, baskets)), rng.choice(["", "T"])
    ids = [f"{prefix}{1001 + i}" for i in range(len(baskets))]
    pairs = [[tid, item] for tid, basket in zip(ids, baskets, strict=True) for item in basket]
    true, false = rng.choice([(1, 0), (True, False), ("TRUE", "FALSE")])
    return {
        "ragged": baskets,
        "padded": [(basket + [""] * width)[:width] for basket in baskets],
        "numbered": [[f"item{i + 1}" for i in range(width)], *((b + [""] * width)[:width] for b in baskets)],
        "long": [[rng.choice(["order_id", "InvoiceNo", "Bon"]), rng.choice(["product", "Ware"])], *pairs],
        "long and wide": [["date", "order", "product", "qty"], *(["2024-01-05", *pair, 2] for pair in pairs)],
        "onehot": [items, *([true if item in basket else false for item in items] for basket in baskets)],
        "lists": [["order_id", "basket"], *([tid, repr(basket)] for tid, basket in zip(ids, baskets, strict=True))],
        "packed": [["tid", "items"], *([tid, "|".join(basket)] for tid, basket in zip(ids, baskets, strict=True))],
    }


def offers(error):
    """The keywords of each reading that a message offers."""
    for offer in re.findall(
        r"--[a-z-]+ (?:'[^']*'|[^\s,;()]+)(?: --[a-z-]+ (?:'[^']*'|[^\s,;()]+))*", error.message.with_flags
    ):
        words, keywords = shlex.split(offer), {}
        for flag, value in zip(words[::2], words[1::2], strict=True):
            name = flag[2:].replace("-", "_")
            keywords[name] = [*keywords.get(name, []), value] if name == "id_column" else value
        yield keywords


@pytest.mark.parametrize("seed", range(6))
def test_every_layout_reads_back_or_is_refused_with_advice_that_works(read, seed):
    rng, outcomes = random.Random(seed), []
    for _ in range(25):
        items = rng.sample(HOSTILE, rng.choice([5, 8, 14]))
        baskets = [rng.sample(items, rng.randint(1, 4)) for _ in range(rng.choice([6, 30, 250]))] + [
            items[:4],
            items[1:3],
        ]
        separator = rng.choice(",;\t")
        for name, rows in layouts(rng, baskets, items).items():
            text = as_text(rows, separator)
            try:
                assert read(io.StringIO(text)) == sets(baskets), (name, text[:300])
                outcomes.append(True)
            except redtopk.InputError as error:
                readings = [read(io.StringIO(text), **keywords) for keywords in offers(error)]
                assert sets(baskets) in readings, (name, text[:300], str(error))
                outcomes.append(False)
    assert sum(outcomes) > 0.8 * len(outcomes)


@pytest.mark.parametrize(
    "given",
    [
        "customer_id,movie_id,rating,returned\n1,50,4,0\n1,61,5,0\n2,50,3,1\n2,61,4,0\n3,70,4,0\n",
        pd.DataFrame({"age": [39, 50, 38, 53, 28], "hours": [40, 13, 40, 40, 45]}),
    ],
)
def test_a_table_of_whole_numbers_gets_a_question(read, given):
    def source():
        return io.StringIO(given) if isinstance(given, str) else given

    with pytest.raises(redtopk.InputError) as caught:
        read(source())
    readings = {repr(tuple(keywords.values())): read(source(), **keywords) for keywords in offers(caught.value)}
    assert len(readings["('table',)"]) == 5
    assert readings["(['customer_id'], 'movie_id')" if isinstance(given, str) else "(['age'], 'hours')"]


BASKETS = [["a", "b", "c"], ["a", "b", "c"], ["d", "e"], ["x", "y"]]


def test_single_items_go_where_the_score_is_a_labelled_support(write):
    for text in ("a (50)\nd e (25)\n", "a #SUP: 2\nd e #SUP: 1\n", 'items,support\n{a},0.5\n"{d,e}",0.25\n'):
        selection = redtopk.select(write(text), BASKETS, 1)
        assert (selection[0].pattern, selection.notes) == ("{d,e}", ("left out 1 single item; min_size=1 keeps them",))
        assert redtopk.select(write(text), BASKETS, 1, min_size=1)[0].pattern == "{a}"
    assert redtopk.select(write("a 0.5\nd,e 0.25\n"), BASKETS, 1).render() == "{a} 0.5\n"


def test_where_a_score_may_come_from(write):
    assert redtopk.select(write('items,pattern_no\n"{a,b}",1\n"{d,e}",2\n'), BASKETS).measure == "support"
    selection = redtopk.select(write('items,margin\n"{a,b}",7\n"{d,e}",9\n'), BASKETS, 1)
    assert (selection.measure, "took the column 'margin'" in selection.notes[0]) == ("margin", True)
    assert redtopk.select(write("a b #UTIL: 30\nd e #UTIL: 45\n"), BASKETS, 1).render() == "{d,e} 45\n"
    assert redtopk.select([["a"]], BASKETS, measure="all-confidence")[0].significance == 0.5
    ties = write("a,b 5\na,c 5\nd,e 3\nx,y 1e13\n")
    assert [pick.pattern for pick in redtopk.select(ties, BASKETS, 3, "mms")] == ["{x,y}", "{a,b}", "{d,e}"]


def test_notations(write):
    rules = redtopk.select(write("a => b\nd => e\n"), BASKETS, adjust="none")
    assert [p.pattern for p in rules] == ["{d} => {e}", "{a} => {b}"]
    assert redtopk.select(write('"a","b" (50)\n'), BASKETS).render() == "{a,b} 50\n"
    assert redtopk.select(write("#SUP: 1\n1 -1 2 -1 #SUP: 1\n"), [[[1], [2]]]).render() == "<{1},{2}> 1\n"
    for end in ("", "\n"):
        with refused("line 3: no transaction has the item 'a c'"):
            redtopk.select(write("a,b 0.5\nb,c 0.3\na c 0.4\n" + end), BASKETS)
    with refused("--patterns-encoding utf-16"):
        redtopk.select(write("a,b 1\n".encode("utf-16")), BASKETS)
    with refused("may hold the item ','"):
        redtopk.select(write("{,,a} 1\n"), [[",", "a"]])


def test_the_patterns_say_which_column_holds_the_items(write):
    orders = write("order_id,product_id,product_name\n1,501,tea\n1,502,jam\n2,501,tea\n", "orders.csv")
    assert redtopk.select(write("501,502 0.5\n"), orders)[0].count == 1
    assert redtopk.select(write("tea,jam 0.5\n"), orders)[0].count == 1


def test_the_miners_supports_are_evidence(write):
    baskets = write("a,b\na,b\na\nb\n\n\n\n\n", "baskets.csv")
    counted = redtopk.select(write('rules,support,lift\n"{a} => {b}",0.25,1.78\n'), baskets, 1, measure="lift")
    assert (counted[0].lift, "counted the 4 blank lines" in counted.notes[0]) == (pytest.approx(16 / 9), True)
    assert redtopk.select(write("a b (50)\n"), baskets, 1).notes == ()
    assert (
        "gives 31.5 for '{a,b}', which is in 2 of 4 baskets"
        in redtopk.select(write("a b (31.5)\n"), baskets, 1).notes[0]
    )
    many = [["a", "b"]] * 11_019 + [["c", "d"]]
    with refused(r"line 2: .* its support is 9\.074.*e-05, not 9\.0744"):
        redtopk.select(write("a,b 0.999909\nc,d 9.0744"), many)


@pytest.mark.parametrize(
    ("patterns", "transactions", "keywords", "check"),
    [
        ("spmf-chui.txt", "spmf-utility.txt", {}, lambda s: (s[0].pattern, s[0].count) == ("{2,3,5}", 3)),
        ("spmf-efim.txt", "spmf-plain.txt", {}, lambda s: s[0].significance == 40),
        ("spmf-vgen.txt", "spmf-seq.txt", {}, lambda s: s.kind == "sequential pattern"),
        ("arules-empty-rules.csv", "arules-empty.csv", {}, lambda s: s[0].lift == pytest.approx(16 / 9)),
        ("arules-quote-rules.csv", "arules-quote.csv", {"measure": "lift"}, lambda s: '12" pizza' in s.render()),
    ],
)
def test_what_real_miners_wrote(shared, patterns, transactions, keywords, check):
    assert check(redtopk.select(shared / "cases" / patterns, shared / "cases" / transactions, 20, **keywords))


def test_the_results_of_the_first_release_read_back(shared):
    for path in sorted((shared / "released").glob("*s.*")):
        if path.stem in ("itemsets", "rules", "patterns"):
            data = shared / "released" / ("sequences.txt" if path.stem == "patterns" else "baskets.csv")
            picks = {pick.pattern for pick in redtopk.select(path, data, 99)}
            assert picks == {
                line.rpartition(" ")[0] for line in path.with_suffix(".txt").read_text().splitlines() if line[0] != "#"
            }


def test_a_name_with_a_line_break_leaves_no_row_behind(read, tmp_path):
    (tmp_path / "t.csv").write_text('order_id,"note\n(any)",item\n1,,tea\n1,,milk\n2,,tea\n')
    assert read(tmp_path / "t.csv") == sets([["milk", "tea"], ["tea"]])
