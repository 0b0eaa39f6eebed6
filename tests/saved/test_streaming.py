"""`apply` takes a table in parts, and gives what it would give for the whole."""

import codecs
import gzip
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from new_rows import customers, meets
from redtopk import Monitor, load, mine
from redtopk.reading.files import source


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(source, "BLOCK", 16)


@pytest.fixture(scope="module")
def groups():
    return mine(customers(), 6, target="churn=yes")


@pytest.fixture
def picks(groups, write):
    return write(groups.render("json"), "picks.json")


def limit_on(values, write):
    """A pick of the column `x`, and the values that meet it. Its data shows no decimal mark and no date order."""
    found = mine(pd.DataFrame({"x": np.repeat(values, 50), "y": ["no"] * 100 + ["yes"] * 100}), 1, target="y=yes")
    return write(found.render("json"), "picks.json"), lambda new: meets(pd.DataFrame({"x": new}), found[0])


@pytest.mark.parametrize("given", ["csv", "tsv", "parquet"])
@pytest.mark.parametrize("written", ["csv", "tsv", "parquet"])
def test_the_parts_add_up(run, groups, picks, tmp_path, given, written):
    new, path, out = customers(300, 1), tmp_path / f"new.{given}", tmp_path / f"out.{written}"
    separators = {"csv": ",", "tsv": "\t"}
    if given == "parquet":
        new.to_parquet(path, row_group_size=37)
    else:
        new.to_csv(path, sep=separators[given], index=False)
    assert len(list(load(picks).mark(path, Monitor(), streams=True))) > 5
    assert run("apply", "-i", picks, "-t", path, "-o", out) == (0, "", "")
    separator = "\t" if "tsv" in (given, written) else ","
    rows = pd.read_parquet(out) if written == "parquet" else pd.read_csv(out, sep=separator)
    assert rows.uses.tolist() == new.uses.tolist()
    assert [rows[pick.pattern].tolist() for pick in groups] == [meets(new, pick) for pick in groups]
    whole = groups.transform(new, predict=True)
    assert rows.predicted.tolist() == pytest.approx(whole.predicted.tolist())
    assert rows.reason.fillna("").tolist() == whole.reason.fillna("").tolist()


@pytest.mark.parametrize("place", [0, 200, 399])
def test_one_row_anywhere_shows_the_order_of_all_dates(run, write, tmp_path, place):
    picks, met = limit_on(pd.to_datetime(["2024-01-01", "2024-03-01", "2024-09-01", "2024-12-01"]), write)
    days = [pd.Timestamp(2024, *day) for day in np.random.default_rng(place).integers(1, 13, (400, 2))]
    days[place] = pd.Timestamp(2024, 2, 25)
    new = write("n,x\n" + "".join(f"1,{day:%d/%m/%Y}\n" for day in days), "new.csv")
    run("apply", "-i", picks, "-t", new, "-o", tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv").iloc[:, 2].tolist() == met(days)


@pytest.mark.parametrize("separator", ";\t")
@pytest.mark.parametrize("seed", range(15))
def test_numbers_are_read_or_refused_as_in_the_whole(run, write, monkeypatch, separator, seed):
    picks, rng = limit_on([1, 2, 500, 900], write)[0], np.random.default_rng(seed)
    texts = np.full(500, "7", object)
    texts[rng.choice(500, 3)] = rng.choice(["1.250", "1,250", "2,5", "2.5", "0,125", "1.250.000", "1,250.5"], 3)
    new = write(f"n{separator}x\n" + "".join(f"1{separator}{text}\n" for text in texts), "new.csv")
    in_parts = run("apply", "-i", picks, "-t", new)
    monkeypatch.setattr(source, "BLOCK", 1 << 17)
    whole = run("apply", "-i", picks, "-t", new)
    assert whole.status or in_parts == whole
    assert in_parts.status == whole.status


def test_a_late_error_names_its_line_and_loses_nothing(run, write, picks, tmp_path):
    lines = customers(300, 1).to_csv(index=False).splitlines()
    lines[250] += ",one more"
    new = write("\n".join(lines), "new.csv")
    for name in ("out.csv", "out.parquet"):
        out = write("earlier", name)
        before = {path: path.read_bytes() for path in tmp_path.iterdir()}
        assert "new.csv, line 251: 8 cells" in run("apply", "-i", picks, "-t", new, "-o", out).err
        assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("place", [0, 299])
def test_an_accent_anywhere_brings_one_byte_order_mark(run, write, picks, tmp_path, place):
    names = np.where(np.arange(300) == place, "Zoë", "Ann")
    new = write(customers(300, 1).assign(name=names).to_csv(index=False), "new.csv")
    for name, unpacked in (("out.csv", bytes), ("out.csv.gz", gzip.decompress)):
        run("apply", "-i", picks, "-t", new, "-o", tmp_path / name)
        plain = run("apply", "-i", picks, "-t", new).out.encode()
        assert unpacked((tmp_path / name).read_bytes()) == codecs.BOM_UTF8 + plain


def test_memory_does_not_grow_with_the_rows(picks, write):
    def most_held(rows):
        new = write(customers(rows, 1).to_csv(index=False), "new.csv")
        before = pa.total_allocated_bytes()
        return max(pa.total_allocated_bytes() for _ in load(picks).mark(new, Monitor(), streams=True)) - before

    assert most_held(1500) < 2 * most_held(150)


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_pandas_is_not_imported(picks, tmp_path, name):
    parquet.write_table(pa.table(customers(30, 1)), tmp_path / "new.parquet")
    code = "import sys; from redtopk.cli import main; sys.exit(main(sys.argv[1:]) or 'pandas' in sys.modules)"
    arguments = ["apply", "-i", picks, "-t", tmp_path / "new.parquet", "-o", tmp_path / name]
    assert subprocess.run([sys.executable, "-c", code, *map(os.fspath, arguments)]).returncode == 0
