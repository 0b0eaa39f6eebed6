"""Several files, archives, folders, markup, and lines that only look like comments."""

import gzip
import random
import subprocess
import sys
from zipfile import ZipFile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from helpers import as_text, refused, sets
from redtopk.cli.outputs import Outputs

JAN, FEB = "order_id,item\n1,tea\n1,jam\n", "order_id,item\n2,tea\n2,oat\n"
BOTH = sets([["tea", "jam"], ["tea", "oat"]])


@pytest.fixture(params=["paths", "names", "folder", "zip"])
def pack(request, tmp_path):
    def pack(*texts):
        paths = [tmp_path / f"month{i}.csv" for i in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text)
        if request.param != "zip":
            return {"paths": paths, "names": tuple(map(str, paths)), "folder": tmp_path}[request.param]
        with ZipFile(tmp_path / "all.zip", "w") as archive:
            archive.writestr("__MACOSX/._month0.csv", b"\0")
            for path in paths:
                archive.write(path, path.name)
        return tmp_path / "all.zip"

    return pack


@pytest.fixture
def file(tmp_path):
    def file(text, name="data.csv"):
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return tmp_path / name

    return file


@pytest.mark.parametrize(
    "texts",
    [
        [JAN + FEB],
        [JAN, FEB],
        [JAN.strip(), "", "order_id,item\n", '\ufeff"order_id","item"\r\n2,tea\r\n2,oat'],
        ["order_id,item\n", JAN, FEB],
        ["January\n" + JAN, "February\n\n" + FEB],
        ["tea,jam\n", "tea,oat\n"],
        ["item1,item2\ntea,jam\n", "item1,item2\ntea,oat\n"],
    ],
)
def test_files_are_read_as_one(read, pack, texts):
    assert read(pack(*texts)) == BOTH


def test_where_the_files_are_cut_changes_nothing(read, pack):
    rng = random.Random(0)
    baskets = [[f"thing {n}" for n in rng.sample(range(50), 3)] for _ in range(8000)]
    rows = [(order, item) for order, basket in enumerate(baskets) for item in basket]
    pieces = [rows[:4], rows[4:20_000], rows[20_000:]]
    assert read(pack(*(as_text([("order_id", "item"), *piece]) for piece in pieces))) == sets(baskets)


@pytest.mark.parametrize("other", ["item,order_id\ntea,2\n", "order_id,shop\n2,a\n", "order_id;item\n2;a\n", "2,a\n"])
@pytest.mark.parametrize("more", [0, 40])
def test_another_header_is_refused(read, pack, other, more):
    with refused("month1.csv, line 1: .*same header"):
        read(pack(JAN + "1,fig\n" * more, other))


def test_an_error_names_its_own_file_and_line(read, pack):
    with refused("month1.csv, line 4: 3 cells"):
        read(pack(JAN + "1,fig\n" * 40, FEB + "3,a,b\n"))


def test_a_zip_of_unlike_files_is_refused(read, tmp_path):
    with ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr("README.md", "words")
        archive.writestr("baskets.dat", "1 2\n")
    with refused("files of one kind"):
        read(tmp_path / "all.zip")


def test_several_parquet_files(read, tmp_path):
    for order, items in enumerate(BOTH):
        pq.write_table(pa.table({"order_id": [order] * 2, "item": items}), tmp_path / f"{order}.parquet")
    assert read(sorted(tmp_path.iterdir())) == BOTH


def test_no_input_is_overwritten(file):
    paths = [file(JAN, "jan.csv"), file(FEB, "feb.csv")]
    for given in (paths, str(paths[0].parent), [paths[0].parent]):
        with refused("would overwrite"):
            Outputs({"transactions": given, "output": str(paths[1])})


@pytest.mark.parametrize("log", ["_delta_log/0.json", ".hoodie/hoodie.properties", "metadata/v1.metadata.json"])
def test_a_table_with_versions_is_refused(read, tmp_path, log):
    pq.write_table(pa.table({"order_id": [1], "item": ["deleted"]}), tmp_path / "part-0.parquet")
    (tmp_path / log).parent.mkdir()
    (tmp_path / log).write_text("{}")
    with refused("deleted rows. Export its current rows"):
        read(tmp_path)


@pytest.mark.parametrize(
    "text",
    ['<?xml version="1.0"?>\n<a/>', "<!DOCTYPE html>\n<p>", "<orders>\n<o>tea</o>", '<a>\n<b c="d"/>', "<logs></logs>"],
)
def test_markup_is_refused(read, file, text):
    with refused("XML or HTML"):
        read(file(text))


def test_angle_brackets_alone_are_no_markup(read, file):
    assert read(file("<c> <go>\n<go>\n")) == sets([["<c>", "<go>"], ["<go>"]])


def test_xes_is_a_log(read, file):
    events = "".join(
        f'<event><string key="concept:name" value="{name}"/>'
        f'<date key="time:timestamp" value="2024-01-0{day}T10:00:00"/></event>\n'
        for day, name in enumerate(["pay", "ship"], 1)
    )
    text = (
        f'<?xml version="1.0"?>\n<!-- a -->\n<log><trace><string key="concept:name" value="1"/>{events}</trace></log>'
    )
    for path in (file(text, "a.xes"), file(gzip.compress(text.encode()), "a.xes.gz")):
        assert read(path) == [[("pay",), ("ship",)]]
        assert read(
            path, id_column=["case:concept:name"], item_column="concept:name", time_column="time:timestamp"
        ) == [[("pay",), ("ship",)]]


def test_no_encoding_is_guessed(read, file):
    path = file("牛奶,面包\n牛奶\n".encode("gbk"))
    with refused(r"^(?!.*cp\d).*line 1: .*which encoding.*--encoding"):
        read(path)
    assert read(path, encoding="gbk") == sets([["牛奶", "面包"], ["牛奶"]])


@pytest.mark.parametrize("eraser", ["eraser", '"eraser"'])
def test_a_row_may_start_like_a_comment(read, file, eraser):
    text = f"# made,today\nitem,order_id\n# 2 pencil,1\n# checked, twice\n#   a,b\n{eraser},1\n# end\n"
    assert read(file(text)) == [("# 2 pencil", "eraser")]


def test_a_row_that_is_commented_out_stays_so(read, file):
    assert read(file(JAN + "# 1,fig\n")) == [("jam", "tea")]


def test_a_header_may_start_like_a_comment(read, file):
    text = "# of visits,order_id,item\n3,1,tea\n3,1,jam\n"
    assert read(file(text)) == read(file(text), ignore_column=["# of visits"]) == [("jam", "tea")]


def test_the_command_reads_a_repeated_option_as_one_file(run, file):
    months = ["order_id,item\n" + "".join(f"{m}{i},{a}\n{m}{i},{b}\n" for i in range(30)) for m, a, b in ("1ab", "2cd")]
    patterns = file("a b\nc d\n", "patterns.txt")
    apart = run("-t", file(months[0], "jan.csv"), "-t", file(months[1], "feb.csv"), "-i", patterns)
    assert (apart.status, apart.out) == (0, run("-t", file("".join(months)), "-i", patterns).out)
    assert len(apart.out.splitlines()) == 2


@pytest.mark.parametrize("where", [[], ["order_id>1"], ["date>=2024-01-02"]])
def test_csv_is_read_without_pandas(file, where):
    path = file("order_id,item,date\n1,tea,2024-01-01\n1,jam,2024-01-01\n2,tea,2024-01-03\n2,oat,2024-01-03\n")
    program = f"""
import sys
from redtopk.loading import load
from redtopk.options import Stages
with load({str(path)!r}, Stages.of({{"where": {where}}})):
    assert "pandas" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_parquet_file_of_small_row_groups_is_read_without_pandas(tmp_path):
    baskets = [["tea", "jam"], ["oat"], ["tea", "jam"]] * 20
    lists = pa.array(baskets, pa.list_(pa.dictionary(pa.int32(), pa.string())))
    pq.write_table(pa.table({"items": lists}), tmp_path / "baskets.parquet", row_group_size=7)
    command = [sys.executable, "-X", "importtime", "-m", "redtopk", "mine", "-t", tmp_path / "baskets.parquet"]
    done = subprocess.run([*command, "-k", "1", "--measure", "support"], capture_output=True, text=True)
    assert done.stdout.split()[0] == "{jam,tea}"
    assert "pandas" not in {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
