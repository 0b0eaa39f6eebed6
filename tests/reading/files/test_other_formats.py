"""ARFF, XES, SPMF's times, rarer column types, late JSON keys, and the patterns of prefixspan and PAMI."""

import io
import json
import random
import uuid
from contextlib import closing
from xml.sax.saxutils import quoteattr

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from helpers import refused
from redtopk import Monitor
from redtopk.data.errors import Origin
from redtopk.data.schema import Role, Type
from redtopk.reading.columns.table import to_list
from redtopk.reading.files.arff import arff_table
from redtopk.reading.files.frames import frame_table
from redtopk.reading.files.parquet import parquet_table
from redtopk.reading.files.records import json_table
from redtopk.reading.files.source import Source
from redtopk.reading.files.xes import xes_table


def table_of(reader, text):
    with closing(Source([io.StringIO(text)], Origin("input"), "utf-8", Monitor(), "encoding")) as source:
        return reader(source)


def columns_of(table):
    columns = {name: [] for name in table.sample.names}
    for _, arrays in table.batches(range(len(columns))):
        for cells, array in zip(columns.values(), arrays, strict=True):
            cells += to_list(array)
    return columns


def as_weka_quotes(text):
    escaped = text.translate({ord(c): "\\" + e for c, e in zip("\\'\"%\n\t", "\\'\"%nt", strict=True)})
    return f"'{escaped}'" if escaped != text or text == "?" or set(text) & set("{}, ") else text


@pytest.mark.parametrize("seed", range(10))
def test_arff_gives_back_what_was_written(seed):
    rng = random.Random(seed)
    labels = list(dict.fromkeys("".join(rng.choices("ab é茶'\"\\%{},?\n\t", k=rng.randint(1, 4))) for _ in range(12)))
    rows = [(rng.choice([*labels, None]), rng.choice([0, -2.5, 1e-9, None]), rng.choice(labels)) for _ in range(60)]
    lines = ["% about", "@RELATION 'a b'", f"@attribute 'the kind' {{{', '.join(map(as_weka_quotes, labels))}}}"]
    lines += ["@ATTRIBUTE\tsize REAL [0, 9] % cm", "", "@attribute note string", "@data"]
    for row in rows:
        cells = ["?" if cell is None else as_weka_quotes(str(cell)) for cell in row]
        sparse = [f"{i} {cell}" for i, cell in enumerate(cells) if row[i] != (labels[0], 0, None)[i]]
        lines.append(rng.choice([",".join(cells), "\t".join(cells) + " % why", "{" + ",".join(sparse) + "}"]))
    table = table_of(arff_table, "\n".join(lines))
    assert list(zip(*columns_of(table).values(), strict=True)) == rows
    assert (table.sample.names, table.declared) == (["the kind", "size", "note"], {0: Type.LABEL})


def test_arff_weights_are_a_last_column_even_if_they_start_late():
    text = "@relation r\n@attribute a {1,2,10}\n@data\n" + "2\n" * 140_000 + "10,{3}\n{}, {2}\n{0 2}\n"
    table = table_of(arff_table, text)
    labels, weights = columns_of(table).values()
    assert (labels[-4:], weights[-4:], weights[0]) == (["2", "10", "1", "2"], [1, 3, 2, 1], 1)
    assert table.declared == {0: Type.LABEL, 1: Role.WEIGHT}


@pytest.mark.parametrize(
    ("format", "cell"),
    [("", "2024-03-02T13:04:00"), ('"MM/dd/yy hh:mm a"', "'03/02/24 01:04 PM'"), ("ddMMMyyyyHHmm", "02Mar20241304")],
)
def test_arff_dates_follow_their_format(format, cell):
    table = table_of(arff_table, f"@relation r\n@attribute at date {format}\n@data\n{cell}\n?\n")
    assert columns_of(table) == {"at": ["2024-03-02 13:04:00", None]}


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("@data\nx,1\nz,1", "line 6: 'z' does not fit .* 'a'"),
        ("@data\nx,one", "line 5: 'one' does not fit .* 'b'"),
        ("@data\nx y,1", "line 5: expected 2 values, not 3"),
        ("@data\n{2 x}", "line 5: .* from 0 to 1"),
        ("@attribute bag relational", "line 4: .* not 'relational'"),
        ("@attribute a string\n@data", "two attributes are named 'a'"),
        ("x,1", "line 4: expected @attribute"),
    ],
)
def test_bad_arff_names_its_line(rest, message):
    with refused(message):
        table_of(arff_table, "@relation r\n@attribute a {x,y}\n@attribute b numeric\n" + rest)


def tags(attributes):
    return "".join(f'<string key="{key}" value={quoteattr(value)}/>' for key, value in attributes.items())


def test_xes_has_a_row_per_event():
    rng, expected = random.Random(0), []
    text = '<?xml version="1.0"?>\n<log xmlns="http://www.xes-standard.org/">' + tags({"concept:name": "log"})
    text += f'<global scope="event">{tags({"concept:name": "none"})}</global>'
    for case in range(8000):
        text += "<trace>"
        for day in range(1, rng.randint(1, 6)):
            event = {"concept:name": rng.choice(["a & b", "<é>"]), "time:timestamp": f"2024-03-0{day}T10:00:00+01:00"}
            event |= {"late": "x"} if case > 7900 else {}
            text += f'<event>{tags(event)}<list key="l">{tags({"concept:name": "nested"})}</list></event>\n'
            expected.append((f"c{case}", event["concept:name"], event["time:timestamp"], "70", event.get("late")))
        text += tags({"concept:name": f"c{case}", "Age": "70"}) + "</trace>"
    table = table_of(xes_table, text + "</log>")
    names, columns = ["case:concept:name", "concept:name", "time:timestamp", "case:Age", "late"], columns_of(table)
    assert list(zip(*map(columns.get, names), strict=True)) == expected
    assert table.declared == {0: Role.ID, 1: Role.ITEM, 2: Role.TIME}


def test_xes_without_times_or_names_keeps_its_order_and_its_traces():
    trace = "<trace>" + "".join(f"<event>{tags({'concept:name': name})}</event>" for name in "ba") + "</trace>"
    cases, events, times = columns_of(table_of(xes_table, f"<log>{trace * 2}</log>")).values()
    assert (events, times) == (list("baba"), [0, 1, 2, 3])
    assert cases[0] == cases[1] != cases[2] == cases[3]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('<!DOCTYPE log [<!ENTITY a "b">]>\n<log/>', "line 1: .*DOCTYPE"),
        ("<html>\n</html>", "line 1: .*not <html>"),
        ("<log>\n<trace>\n</log>", "line 3: .*mismatched tag"),
        ("<log>\n<trace>", "no element found"),
    ],
)
def test_bad_xes_names_its_line(text, message):
    with refused(message):
        table_of(xes_table, text)


def test_spmf_times_order_the_events(read, write):
    timed = write("<0> 7 -1 <1> 8 9 -1 -2\n<10> 7 -1 <2> 8 -1 <2> 9 -1 -2\n", "timed.txt")
    assert read(timed) == read(write("7 -1 8 9 -1 -2\n8 9 -1 7 -1 -2\n"))


def test_intervals_and_periods_are_their_text():
    months = pd.PeriodIndex(["2024-01", None, "2024-02"], freq="M")
    frame = pd.DataFrame({"age": pd.cut([5, 50, 500], [0, 18, 99]), "month": months, "kind": pd.Categorical([1, 2, 1])})
    table = frame_table(frame.assign(rank=frame["kind"].cat.as_ordered()), "pandas", "frame")
    columns = columns_of(table)
    assert (columns["age"], columns["month"]) == (["(0, 18]", "(18, 99]", None], ["2024-01", None, "2024-02"])
    assert table.declared == {2: Type.LABEL}


def test_uuids_maps_and_wide_integers(read, tmp_path):
    ids, items, baskets = [uuid.UUID(int=i << 100) for i in (1, 1, 2, 2)], list("abac"), [("a", "b"), ("a", "c")]
    extra = pa.array([[("k", 1)], [], None, [("k", 2)]], pa.map_(pa.string(), pa.int8()))
    table = pa.table({"order_id": pa.array([i.bytes for i in ids], pa.uuid()), "item": items, "extra": extra})
    pq.write_table(table, path := str(tmp_path / "t.parquet"))
    assert columns_of(parquet_table(path, [path]))["order_id"] == list(map(str, ids))
    wide = pl.DataFrame({"order_id": pl.Series([i.int for i in ids], dtype=pl.Int128), "item": items})
    for given in (path, wide, pd.DataFrame({"order_id": ids, "item": items})):
        assert list(map(tuple, read(given))) == baskets


def test_hive_folders_keep_their_spelling(tmp_path):
    parts = [tmp_path / f"store={store}" / "part-0.parquet" for store in ("007", "7")]
    for part in parts:
        part.parent.mkdir()
        pq.write_table(pa.table({"item": ["a"]}), part)
    table = parquet_table(str(tmp_path), list(map(str, parts)))
    assert (columns_of(table)["store"], table.declared) == (["007", "7"], {1: Type.LABEL})


@pytest.mark.parametrize("before", [300, 10_000, 150_000])
def test_a_late_json_key_is_a_column(read, before):
    early = [{"order_id": i // 2, "item": "ab"[i % 2]} for i in range(before)]
    late = [{"order_id": -1, "item": "c", "quantity": 2}, {"order_id": -1, "item": "returned", "quantity": -1}]
    first, last = ("\n".join(map(json.dumps, rows)) for rows in (late + early, early + late))
    assert columns_of(table_of(json_table, last))["quantity"] == [None] * before + [2, -1]
    found = read(io.StringIO(last))
    assert sorted(map(sorted, found)) == sorted(map(sorted, read(io.StringIO(first))))
    assert not any("returned" in basket for basket in found)


@pytest.mark.parametrize(
    ("transactions", "patterns", "same"),
    [
        ("4 -1 2 -1 -2\n4 -1 2 -1 3 -1 -2\n", "4 2 : 2\n2 3 : 1\n", "4 -1 2 -1 #SUP: 2\n2 -1 3 -1 #SUP: 1\n"),
        ("4 -1 2 -1 -2\n4 -1 2 -1 3 -1 -2\n", "<0> 4 -1 <1> 2 -1 #SUP: 2\n", "4 -1 2 -1 #SUP: 2\n"),
        ("tea jam\ntea jam\ntea oat\n", "tea:3 \ntea\tjam:2 \n", "{tea} 3\n{tea,jam} 2\n"),
        ("tea jam\ntea jam\ntea oat\n", "tea\t:3\ntea\tjam\t:2\n", "{tea} 3\n{tea,jam} 2\n"),
        ("a:1 b:2\nb:2 c:3 a:1\nc:3\n", "a:1 b:2\na:1 c:3\n", "{a:1,b:2}\n{a:1,c:3}\n"),
        ("a b\na b\na c\n", "items;score\n{a,b};1,250\n{a,c};2,500\n", "{a,b} 1.25\n{a,c} 2.5\n"),
        ("a b\na b\na c\n", "items;score\n{a,b};1.250\n{a,c};2.500\n", "{a,b} 1.25\n{a,c} 2.5\n"),
    ],
)
def test_patterns_of_other_miners(run, write, transactions, patterns, same):
    ours, theirs = (run("-t", write(transactions, "t.txt"), "-i", write(text)) for text in (same, patterns))
    assert (theirs.status, theirs.out) == (0, ours.out), theirs.err
    assert ours.out


@pytest.mark.parametrize("frequency", ["M", "Q-MAR", "W", "D"])
def test_a_period_in_parquet_is_its_text(tmp_path, frequency):
    periods, path = pd.period_range("2024-01-01", periods=3, freq=frequency), str(tmp_path / "a.parquet")
    pd.DataFrame({"when": pd.array([*periods, None], periods.dtype)}).to_parquet(path)
    [(_, [cells])] = parquet_table(path, [path]).batches([0])
    assert to_list(cells) == [*map(str, periods), None]
