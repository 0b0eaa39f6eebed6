import bz2
import csv
import gzip
import io
import lzma
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import oracle
from helpers import as_text, prepared, refused, sets
from redtopk import InputError
from redtopk.reading.files import source

NAMES = dict(zip("abcde", ["whole milk", "rolls/buns", "crème fraîche", "牛乳", 'salt, "coarse"'], strict=True))
BASKETS = [[NAMES[item] for item in basket] for basket in oracle.BASKETS]
ITEMS = list(NAMES.values())
LONG = [[f"o{i}", item, 1 + i % 3] for i, basket in enumerate(BASKETS) for item in basket]
TABLES = {
    "ragged": BASKETS,
    "padded": [(basket + [""] * 4)[:4] for basket in BASKETS],
    "numbered header": [["Item 1", "Item 2", "Item 3", "Item 4"], *BASKETS],
    "pandas header": [["", 0, 1, 2, 3], *([i, *basket, "", ""][:5] for i, basket in enumerate(BASKETS))],
    "ids and header": [["order_id", "item1", "item2", "item3", "item4"], *([i, *b] for i, b in enumerate(BASKETS))],
    "long": [["InvoiceNo", "Description", "Quantity"], *LONG],
    "long, shuffled": [
        ["qty", "PRODUCT", "Order ID"],
        *(row[::-1] for row in random.Random(0).sample(LONG, len(LONG))),
    ],
    "long, titled": [["Sales report"], [], ["order_id", "item", "n"], *LONG, ["Total", "", 60]],
    "one-hot": [ITEMS, *([item in basket for item in ITEMS] for basket in BASKETS)],
    "one-hot, titled": [["Sales"], [], ITEMS, *([int(item in basket) for item in ITEMS] for basket in BASKETS)],
    "quantities": [["", *ITEMS], *([i, *(2.0 * (item in b) for item in ITEMS)] for i, b in enumerate(BASKETS))],
    "pivot": [
        ["Beleg", *ITEMS],
        *([i, *(i + 1 if item in b else "" for item in ITEMS)] for i, b in enumerate(BASKETS)),
    ],
    "from R": [ITEMS, *([i + 1, *(str(item in b).upper() for item in ITEMS)] for i, b in enumerate(BASKETS))],
}
SAVES = {
    "as is": lambda text: text,
    "CRLF and BOM": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "no final newline": lambda text: text.removesuffix("\n"),
    "blank rows": lambda text: "\n" + text.replace("\n", "\n\n \n"),
    "comments": lambda text: "# made by hand\n" + text + "#\n## end\n",
}


@pytest.mark.parametrize("layout", TABLES)
@pytest.mark.parametrize("separator", ",;\t")
def test_every_layout_however_saved(read, write, layout, separator):
    for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL):
        for name, save in SAVES.items():
            text = save(as_text(TABLES[layout], separator, quoting))
            assert read(write(text)) == sets(BASKETS), (name, quoting)


@pytest.mark.parametrize(
    ("text", "expected", "keywords"),
    [
        ("b  a a \n\tc\ta b\n#python c\n", ["ab", "abc", ["#python", "c"]], {}),
        ("1 2,3\n2\t3 4\n1 2 3\n1 3\n", ["123", "234", "123", "13"], {}),
        ("a , b\n b,c ,\n,,\n", ["ab", "bc"], {}),
        ("a,b\n\n,\n# no\nb,c\n", ["ab", "", "", "bc"], {"count_empty": True}),
        ('"x y" "z"\n"z"\n', [["x y", "z"], "z"], {}),
        ('12" pizza,a\na,b\n', [['12" pizza', "a"], "ab"], {}),
        ("x=[4.3,4.83) y=(1,2]\nx=[5,6) b\n", [["x=[4.3,4.83)", "y=(1,2]"], ["x=[5,6)", "b"]], {}),
        ("Day,2024-03-01\norder,kind,item,day\n1,item,a,2024-03-01\n1,fee,b,2024-03-01\n", ["ab"], {}),
        ("sep=|\na|b c\n", [["a", "b c"]], {}),
        ("a|b\nb|c\n", ["ab", "bc"], {"transactions_separator": "|"}),
        ("a,b,c\n0,0,0\n1,1,0\n", ["", "ab"], {}),
        ("7,8,9\n0,1,0\n1,1,0\n", ["8", "78"], {}),
        ("0 1 2 3\n4 5\n0 4\n", ["0123", "45", "04"], {}),
        ("item1,item2\nitem1,item3\n", [["item1", "item2"], ["item1", "item3"]], {}),
        ("@CONVERTED_FROM_TEXT\n@ITEM=1=x y\n@ITEM=2=z=1\n% note\n1 2\n2", [["x y", "z=1"], ["z=1"]], {}),
        ('"1","a"\n"1","b"\n"2","a"\n', ["ab", "a"], {"transactions_format": "long"}),
        ("1,x,a\n1,x,b\n2,y,a\n", ["ab", "a"], {"id_column": 1, "item_column": "3"}),
        ("Bon;Ware\n1;a\n1;b\n2;a\n", ["ab", "a"], {"id_column": "bon", "item_column": "Ware"}),
        ("Bon;Ware\n1;a\n1;b\n2;a\n", ["ab", "a"], {"id_column": 1, "item_column": 2}),
        ("1,1,2\n2,5\n3,1\n", ["12", "5", "1"], {"id_column": 1}),
        ('order,item,note\n1,a,"two\nlines"\norder,item,note\n 1 ,b,\n2,,\n', ["ab"], {}),
        ('{"id":1,"items":["a","b"]}\n{"id":2,"items":[]}\n{"id":3}\n', ["ab", ""], {}),
        ("a b 2\nb c 1\nc 3\n", [["a", "b", "2"], ["b", "c", "1"], "c3"], {"transactions_format": "baskets"}),
    ],
)
def test_small_files(read, write, text, expected, keywords):
    assert read(write(text), **keywords) == sets(expected)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "the file is empty"),
        (" \n\n", "the file is empty"),
        (b"a b\n\x00\x01\x02", "line 2: a NUL byte"),
        ("a b\n".encode("utf-16"), "--encoding utf-16"),
        ("a b\ncrème\n".encode("cp1252"), "line 2: this is not UTF-8 text.*--encoding"),
        (b"PK\x03\x04\x00", "cut short or damaged"),
        ('"1","a"\n"1","b"\n"2","a"\n', "--id-column 1 --item-column 2"),
        ("1001,a,x\n1001,b,y\n1002,a,x\n1002,c,x\n1003,a,x\n1003,b,y\n", "--id-column 1"),
        ("Bon,Ware\n1,a\n1,b\n2,a\n", "--id-column Bon --item-column Ware"),
        ("customer_id,item\n1,a\n1,b\n2,a\n", "--id-column"),
        ("user,at,item\n7,2024-03-01,a\n7,2024-03-02,b\n", r"a log of events \(--time-column at\)"),
        (
            "label,group\n"
            + "".join(f"{c}{c},{d}\n" for c, d in zip("abcdefghijkl", [*"xyxyxyxyxyz", "aa"], strict=True)),
            "table",
        ),
        ("retail data\n1 2\n2 3 4\n1 3\n", "line 1: 'retail data' looks like a title"),
        ("Week 12\nmilk,tea\nmilk,jam,tea\nmilk\n", "line 1: 'Week 12' looks like a title"),
        ("main,,extra\na,b,\na,b,c\nb,c,\n", "line 1: cannot tell how it is laid out"),
        ("a b 2\nb c 1\nc 3\n", "--weighted"),
        ("0,1,0\n1,0,0\n0,0,1\n", "needs a header"),
        ("1 10 a b\n1 20 c\n2 10 a\n", "--transactions-format cspade"),
        ("a b\nb c\na c\nb c a\nc a\na b,c\n", "line 6: cannot tell whether spaces or commas"),
        ('a,b\nc,"d\ne,f\n', "line 2: a quote is not closed"),
        ("order,item\n1,a\n1,salt, coarse\n2,a\n", "line 3: 3 cells, where the table has 2"),
        ("order,item\n1,a\n\n,b\n", "line 4: the row has an item but no id"),
        ("a,b,c\n" + "1,0,1\n" * 9 + "1,oops,0\n", "line 11: 'oops' in a one-hot table"),
        ("id,a,b\n1,1,0\n2,0,1\nTotal,1,1\n", "line 4: 'Total' looks like a row of totals"),
        ("1 -1 -2\n1 -1 -2 3 -1 -2\n", "line 2: -2 before the end"),
    ],
)
def test_messages(read, write, content, message):
    with refused(message):
        read(write(content))


@pytest.mark.parametrize("name", ["{}".format, "item{}".format, "x{}".format, "Item_{}".format, "size {} bag".format])
def test_plain_baskets_are_never_taken_for_something_else(read, name):
    """A file that happens to look like something else may be refused, rarely. It is never misread."""
    rng, questions = random.Random(name(0)), 0
    for _ in range(300):
        items, separator = range(rng.choice([3, 8, 200])), rng.choice(",;\t" if " " in name(0) else ",;\t ")
        sizes = rng.choice([[2], [3], [1, 1, 2], [1, 2, 3]])
        baskets = [[name(i) for i in sorted(rng.sample(items, rng.choice(sizes)))] for _ in range(rng.choice([3, 40]))]
        baskets.append([name(0), name(1)])
        try:
            assert read(io.StringIO(as_text(baskets, separator))) == sets(baskets)
        except InputError:
            questions += 1
    assert questions < 6


def test_weights(read, write):
    transactions, _ = prepared(write("a b 2\n\nb (3)\nc [1000000000000]\n"), weighted=True)
    assert transactions.weights.tolist() == [2, 3, 10**12]
    with pytest.raises(InputError, match=r"line 2: .* whole number, not '0\.5'"):
        read(write("a 1\nb 0.5\n"), weighted=True)


@pytest.mark.parametrize("encoding", ["utf-16", "cp932", "utf-8-sig"])
def test_encodings(read, write, encoding):
    assert read(write("牛乳,パン\r\n".encode(encoding)), encoding=encoding) == [("パン", "牛乳")]


@pytest.mark.parametrize(("name", "compress"), [("a.gz", gzip.compress), ("a.bz2", bz2.compress), ("a", lzma.compress)])
def test_compressed_files(read, write, name, compress):
    packed = compress(as_text(BASKETS).encode())
    assert read(write(packed, name)) == sets(BASKETS)
    with pytest.raises(InputError, match="cannot read"):
        read(write(packed[:-20], name))


def test_rows_across_blocks(read, write, monkeypatch):
    monkeypatch.setattr(source, "BLOCK", 40)
    baskets = [["a", "b"]] * 30 + [
        ["a", "x" + "\na name that is longer than a block of this file" * 3],
        ["c", "d"],
    ] * 5
    assert read(write(as_text(baskets))) == sets(baskets)
    with pytest.raises(InputError, match="line 56: a quote"):
        read(write(as_text(baskets) + '"a"b\n'))


def test_the_line_limit(read, write):
    assert len(read(write("a b\n" + "x" * source.MAX_LINE + "\nc\n"), transactions_format="baskets")) == 3
    with pytest.raises(InputError, match="line 2: the line is longer than the limit of 10,000,000"):
        read(write("a b\n" + "x" * (source.MAX_LINE + 1) + "\nc\n"))


@pytest.mark.parametrize(
    "columns",
    [
        {"basket": BASKETS},
        {"order_id": [row[0] for row in LONG], "item": [row[1] for row in LONG]},
        {item: [item in basket for basket in BASKETS] for item in ITEMS},
    ],
)
def test_parquet(read, tmp_path, columns):
    table, folder = pa.table(columns), tmp_path / "parts"
    pq.write_table(table, tmp_path / "one.PARQUET")
    folder.mkdir()
    (folder / "_SUCCESS").touch()
    for i, part in enumerate([table[:0], table[:4], table[4:]]):
        pq.write_table(part, folder / f"part-{i}.snappy.parquet")
    assert read(tmp_path / "one.PARQUET") == read(folder) == sets(BASKETS)


def test_a_folder_of_text_parts(read, write, tmp_path):
    write("a b\nb c\n", "part-0")
    write("", "part-1")
    write("c d", "part-2")
    assert read(tmp_path) == sets(["ab", "bc", "cd"])
    write(b"a\n\xff\n", "part-3")
    with pytest.raises(InputError, match="part-3, line 2"):
        read(tmp_path)
