"""On real Spark, on loopback: classic with two executor processes, and through a Spark Connect server."""

import json
import os
import random
import re
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from importlib.metadata import version
from importlib.util import find_spec

import numpy as np
import pandas as pd
import power_baskets
import pytest
import shops

import oracle
import redtopk
import sql_cases
from helpers import ROOT, as_text, need, refused
from oracle import BASKETS, PATTERNS

pytestmark = [pytest.mark.spark, pytest.mark.xdist_group("spark")]
MASTER = "local-cluster[2,1,1024]"
LOOPBACK = {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_HOSTNAME": "localhost"}
# These JVMs live too briefly to repay the optimising compiler.
SHORT_LIVED = {"JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m"}
# PySpark 3.5 brings no Connect server, and its client needs NumPy 1.
HAS_CONNECT = bool(find_spec("pyspark")) and not version("pyspark").startswith("3.")


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    """Where Spark and its executors keep their files."""
    return tmp_path_factory.mktemp("spark")


@pytest.fixture(scope="module")
def classic(scratch):
    """It also serves Spark Connect."""
    need(find_spec("pyspark") and shutil.which("java"), "PySpark and Java")
    from pyspark.sql import SparkSession

    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    settings = {
        "spark.ui.enabled": "false",
        "spark.sql.shuffle.partitions": 3,
        "spark.sql.unionOutputPartitioning": "false",
        "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin" if HAS_CONNECT else "",
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": port,
    }
    with pytest.MonkeyPatch.context() as patch:
        for name, value in (LOOPBACK | SHORT_LIVED | {"SPARK_LOCAL_DIRS": str(scratch)}).items():
            patch.setenv(name, value)
        with SparkSession.builder.master(MASTER).config(map=settings).getOrCreate() as session:
            yield session


def address(classic):
    return f"sc://127.0.0.1:{classic.conf.get('spark.connect.grpc.binding.port')}"


@pytest.fixture(scope="module")
def connect(classic):
    """One session serves all tests: for each new one, the executors start new Python workers."""
    from pyspark.sql.connect.session import SparkSession

    session = SparkSession(address(classic))
    yield session
    session.client.release_session()
    session.client.close()


@pytest.fixture(params=["classic", "connect"] if HAS_CONNECT else ["classic"])
def spark(request):
    return request.getfixturevalue(request.param)


def frame_of(spark, *partitions, schema="items array<string>"):
    frames = [spark.createDataFrame([(row,) for row in rows], schema).coalesce(1) for rows in partitions]
    while len(frames) > 1:
        frames.append(frames.pop(0).union(frames.pop(0)))
    return frames[0]


@pytest.fixture(autouse=True)
def nothing_is_left(classic, scratch):
    """Neither a cache nor an executor's index, after an answer or an error."""
    yield
    assert not classic.sparkContext._jsc.getPersistentRDDs().size()
    assert not list(scratch.rglob("redtopk-*"))


@pytest.fixture
def in_parts(monkeypatch):
    """Small data gets several partitions."""
    monkeypatch.setattr("redtopk.spark.parts._FEWEST_ROWS", 2500)


def assert_same(on_spark, here):
    """All that the JSON has. Python's lists have no columns to describe."""
    assert int(re.search(r"in (\d+) Spark partition", on_spark.provenance.layout)[1]) > 1
    assert len(here) > 1
    found, expected = (json.loads(selection.render("json")) for selection in (on_spark, here))
    if not here.schema:
        found, expected = (document | {"schema": [], "reading": {}} for document in (found, expected))
    assert_equal(found, expected)


def assert_equal(found, expected, place=""):
    """But for rounding, and for the order of the notes."""
    if isinstance(expected, dict):
        assert found.keys() == expected.keys(), place
        for name in sorted(expected, key=lambda name: name == "notes"):
            order = sorted if name == "notes" else lambda value: value
            assert_equal(order(found[name]), order(expected[name]), f"{place}/{name}")
    elif isinstance(expected, list):
        assert len(found) == len(expected), (place, found, expected)
        for number, pair in enumerate(zip(found, expected, strict=True)):
            assert_equal(*pair, f"{place}/{number}")
    else:
        assert found == (pytest.approx(expected, rel=1e-6) if isinstance(expected, float) else expected), place


@pytest.mark.parametrize(
    ("patterns", "transactions"),
    [("retail-0.1.txt", "retail.dat"), ("groceries-arules-rules.csv.xz", "groceries.csv")],
)
def test_public_data_in_few_jobs(classic, shared, patterns, transactions):
    inputs = (shared / "data" / patterns, shared / "data" / transactions)
    classic.sparkContext.setJobGroup(patterns, "")
    on_spark, here = redtopk.select(*inputs, spark=MASTER), redtopk.select(*inputs)
    assert (on_spark.picks, on_spark.objective) == (here.picks, here.objective)
    assert 1 <= len(classic.sparkContext.statusTracker().getJobIdsForGroup(patterns)) <= 60


def test_surprise_over_empty_and_uneven_partitions(spark):
    baskets = [*oracle.themed_baskets(random.Random(0), 700), ["A", "b", "rare"], []]
    frame = frame_of(spark, [], baskets[:1], baskets[1:700], baskets[700:701], baskets[701:])
    options = {"k": 3, "rules": True, "explain": True, "ignore_case": True, "min_count": 2, "validate": BASKETS}
    on_spark, here = (redtopk.select(oracle.all_itemsets(baskets), given, **options) for given in (frame, baskets))
    assert "in 4 Spark partitions" in on_spark.provenance.layout
    assert_same(on_spark, here)
    with refused("tids are not available on Spark"):
        on_spark.render(tids=True)


def test_a_spark_that_refuses_to_cache(spark, monkeypatch, tmp_path):
    from pyspark.errors import AnalysisException

    def refuse(*_):
        raise AnalysisException("[NOT_SUPPORTED_WITH_SERVERLESS] PERSIST TABLE is not supported")

    frame = frame_of(spark, BASKETS[:2], BASKETS[2:])
    monkeypatch.setattr(type(frame), "persist", refuse)
    picks = redtopk.select(PATTERNS, frame, 3)
    assert picks.picks == redtopk.select(PATTERNS, BASKETS, 3).picks
    assert any("keeps no cache" in note for note in picks.notes)

    for name in "ab":  # equal partitions, which one task reads
        pd.DataFrame({"items": BASKETS}).to_parquet(tmp_path / f"{name}.parquet")
    twice = redtopk.select(PATTERNS, spark.read.parquet(str(tmp_path)), 3)
    assert "in 2 Spark partitions" in twice.provenance.layout
    assert twice.picks == redtopk.select(PATTERNS, BASKETS * 2, 3).picks


def test_shards_that_a_machine_has_lost_are_sent_again(classic, scratch, monkeypatch):
    from redtopk.spark.database import SparkDatabase

    def forgetful(database, question, add_up=SparkDatabase.add_up):
        for folder in list(scratch.rglob("redtopk-*")):
            shutil.rmtree(folder)
        return add_up(database, question)

    monkeypatch.setattr(SparkDatabase, "add_up", forgetful)
    frame = frame_of(classic, BASKETS[:2], BASKETS[2:])
    assert redtopk.select(PATTERNS, frame, 3).picks == redtopk.select(PATTERNS, BASKETS, 3).picks


def test_long_form_and_sequences(spark):
    rows = [(i, item) for i, basket in enumerate(BASKETS) for item in basket]
    orders = spark.createDataFrame(rows, ["order.id", "item"]).repartition(3)
    assert redtopk.select(PATTERNS, orders, 3).picks == redtopk.select(PATTERNS, BASKETS, 3).picks
    sequences = [[basket[:1], basket[1:]] for basket in BASKETS]
    patterns = [[["a"], ["b"]], [["b", "c"]], [["d"], ["e"]]]
    frame = frame_of(spark, sequences[:2], sequences[2:], schema="sequence array<array<string>>")
    assert redtopk.select(patterns, frame).picks == redtopk.select(patterns, sequences).picks


def test_fpgrowths_model(classic):
    from pyspark.ml.fpm import FPGrowth

    frame = frame_of(classic, BASKETS[:3], BASKETS[3:])
    model = FPGrowth(minSupport=0.3, minConfidence=0.6).fit(frame)
    itemsets = [(row["items"], row["freq"]) for row in model.freqItemsets.collect()]
    on_spark = redtopk.select(model.freqItemsets, frame, k=3)
    assert on_spark.picks == redtopk.select(itemsets, BASKETS, k=3, min_size=2).picks
    rules = [(tuple(sorted(row[0])), tuple(row[1])) for row in model.associationRules.collect()]
    selection = redtopk.select(model.associationRules, frame, k=3, measure="leverage")
    assert [(pick.lhs, pick.rhs) for pick in selection] == oracle.select_rules(BASKETS, rules, 3)


PLAIN = "".join(" ".join(basket) + "\n" for basket in BASKETS)
LONG = "order,item\n" + "".join(f"{i},{item}\n" for i, basket in enumerate(BASKETS) for item in basket)
JSON = "".join(json.dumps({"id": i, "items": basket}) + "\n" for i, basket in enumerate(BASKETS))


@pytest.mark.parametrize(
    ("name", "text"),
    [("b[2024].dat", PLAIN), ("x,y 100%.dat", PLAIN), ("10:00.dat", PLAIN), ("b.json", JSON), ("b.csv", LONG)],
    ids=lambda value: value[:12],
)
def test_a_file_gives_the_one_machine_answer(classic, write, name, text):
    selection = redtopk.select(PATTERNS, write(text, name), 2, spark=MASTER)
    assert selection.picks == redtopk.select(PATTERNS, BASKETS, 2).picks
    assert "Spark partition" in selection.provenance.layout


def test_parquet_from_another_thread_leaves_the_session_running(classic, tmp_path):
    frame_of(classic, BASKETS[:4], BASKETS[4:]).write.parquet(str(tmp_path / "parts"))
    with ThreadPoolExecutor(1) as pool:
        selection = pool.submit(redtopk.select, PATTERNS, tmp_path / "parts", 3, spark=MASTER).result()
    assert selection.picks == redtopk.select(PATTERNS, BASKETS, 3).picks
    assert classic.range(3).count() == 3


def test_a_task_that_fails_once(classic, tmp_path):
    marker = str(tmp_path / "failed")

    def flaky(batches):
        from pyspark import TaskContext

        if TaskContext.get().partitionId() == 1 and not os.path.exists(marker):
            open(marker, "w").close()
            raise OSError("lost")
        yield from batches

    frame = frame_of(classic, BASKETS[:4], BASKETS[4:])
    selection = redtopk.select(PATTERNS, frame.mapInArrow(flaky, frame.schema), k=4)
    assert selection.picks == redtopk.select(PATTERNS, BASKETS, k=4).picks
    assert os.path.exists(marker)


def test_errors_name_the_cause(classic, write, tmp_path):
    with refused("no transaction has the item 'zz'"):
        redtopk.select([["zz"]], frame_of(classic, BASKETS))
    with refused(r"partition 0, line 40001: a quote is not closed"):
        redtopk.select(PATTERNS, write("a,b\n" * 40_000 + '"c\n'), spark=MASTER)
    with refused("must be a Spark data frame, not RDD"):
        redtopk.select(PATTERNS, classic.sparkContext.parallelize(BASKETS))
    with refused("Spark failed: .*missing"):
        redtopk.select(PATTERNS, (tmp_path / "missing.dat").as_uri(), spark=MASTER)


def shop(seed, number):
    """Baskets of numbers, of many sizes, with twelve themes."""
    rng, themes = random.Random(seed), [range(5 * theme, 5 * theme + 2 + theme % 3) for theme in range(12)]
    baskets = [set(rng.sample(range(70), rng.choice([1, 1, 2, 4, 9]))) for _ in range(number)]
    for basket in baskets:
        basket |= {item for item in rng.choice(themes) if rng.random() < 0.8} if rng.random() < 0.6 else set()
    return list(map(sorted, baskets))


def test_themes_of_integer_items_in_few_jobs(classic, in_parts):
    baskets = [*shop(0, 1500), [], [100, 7]]
    frame = frame_of(classic, baskets[:1], [], baskets[1:900], baskets[900:], schema="items array<int>")
    classic.sparkContext.setJobGroup("themes", "")
    on_spark, here = redtopk.mine(frame), redtopk.mine(baskets)
    assert 1 <= len(classic.sparkContext.statusTracker().getJobIdsForGroup("themes")) <= 20
    assert len(on_spark) == 10
    assert [(pick.items, pick.theme) for pick in on_spark] == [(pick.items, pick.theme) for pick in here]
    assert {type(item) for pick in on_spark for item in pick.items} == {int}
    assert_same(on_spark, here)


def test_copies_in_other_shards_count_for_less(classic, in_parts):
    baskets = shop(0, 1500)
    frame = frame_of(classic, baskets, baskets[:900], baskets[::-1], schema="items array<int>")
    on_spark = redtopk.mine(frame, 3)
    assert any("exact copies" in note for note in on_spark.notes)
    assert_same(on_spark, redtopk.mine(baskets + baskets[:900] + baskets[::-1], 3))


def test_a_bundle_of_one_week_among_anonymous_orders(classic, in_parts):
    rng = np.random.default_rng(0)
    lines = shops.NULLS["Anonymous orders have favourites of their own"](rng)
    lines = shops.with_bundle(lines, lines.time.dt.day_of_year <= 7, 0.5, rng)
    lines = lines.assign(time=lines.time.astype(str), customer_id=lines.customer_id.map("c{:.0f}".format))
    lines = lines.replace("cnan", "").reset_index(drop=True)
    on_spark = redtopk.mine(classic.createDataFrame(lines), 3)
    assert shops.is_planted(on_spark[0]) and not on_spark[0].could_be_chance
    assert_same(on_spark, redtopk.mine(lines, 3))


def test_a_pair_beside_a_heavy_buyer(spark, in_parts):
    lines = power_baskets.with_heavy_buyers(np.random.default_rng(0), 0.2)
    lists = lines.groupby(["basket_id", "customer_id"]).item.agg(list).reset_index("customer_id")
    rows = [(f"c{customer}", items) for customer, items in lists.itertuples(index=False)]
    frame = spark.createDataFrame(rows, "customer_id string, items array<string>")
    on_spark = redtopk.mine(frame, 2)
    assert shops.is_planted(on_spark[0]) and not on_spark[0].could_be_chance
    assert_same(on_spark, redtopk.mine(pd.DataFrame(rows, columns=frame.columns), 2))


def test_rules_and_partners_of_lists_with_customers(spark, in_parts):
    rng = random.Random(1)
    customers = [None, *(f"c{number}" for number in range(150))]
    rows = [(rng.choice(customers), [f"p{item}" for item in basket]) for basket in shop(1, 2600)]
    rows += [("c7", ["p68", "p69"])] * 40  # one customer's habit
    frame = spark.createDataFrame(rows, "customer_id string, items array<string>")
    table = pd.DataFrame(rows, columns=frame.columns)
    for options in {"rules": True, "k": 4, "explain": True}, {"per_item": 2}:
        on_spark = redtopk.mine(frame, **options)
        assert_same(on_spark, redtopk.mine(table, **options))
        assert all(0 < pick.customers <= pick.count for pick in on_spark)


def test_across_names_and_the_likeliest_partners(spark, in_parts):
    names = [f"{colour * 3} {thing * 3}" for colour in "abcdefghij" for thing in "klmnopqrt"]
    baskets = [[names[item] for item in basket] for basket in shop(1, 2600)]
    frame = spark.createDataFrame([(basket,) for basket in baskets], "items array<string>")
    for options in {"across_names": True, "k": 4}, {"per_item": 2, "likeliest": True}:
        assert_same(redtopk.mine(frame, **options), redtopk.mine(pd.DataFrame({"items": baskets}), **options))


HEADER = ["InvoiceNo", "StockCode", "Description", "Quantity", "CustomerID", "Country", "InvoiceDate"]


def export(folder, seed, number):
    """Three files, which part some orders. Only one order went to Malta."""
    rng, rows = random.Random(seed), []
    for order, basket in enumerate(shop(seed, number)):
        customer = rng.choices([rng.randrange(12000, 12400), 99999, ""], [7, 2, 1])[0]
        country = "Malta" if order == 50 else rng.choice(["France", "Korea, South", "Spain"])
        time = datetime(2024, 3, 1) + timedelta(days=min(basket) + rng.randrange(9), hours=rng.randrange(9, 12))
        for item in basket:
            name = "old mug" if item == 5 and order % 3 == 0 else f'mug, {item}" wide'
            quantity = -1 if rng.random() < 0.03 else rng.randint(1, 6)
            rows.append([500000 + order, f"S{item}", name, quantity, customer, country, time])
    folder.mkdir()
    for part in range(3):
        (folder / f"part-{part}.csv").write_text(as_text([HEADER, *rows[part::3]]))
    return folder


def test_an_order_export_in_a_folder(classic, in_parts, tmp_path):
    orders, later = export(tmp_path / "orders", 2, 1500), export(tmp_path / "later", 3, 600)
    options = {"k": 12, "where": "Country!=Malta", "validate": later}
    on_spark = redtopk.mine(orders, spark=MASTER, **options)
    assert_same(on_spark, redtopk.mine(orders, **options))
    with refused("SQL needs to know how the cells are written"):
        on_spark.render("sql")
    for said in ("as returns", "looks like a placeholder", "'old mug'", "by 'InvoiceDate', 'Country'"):
        assert said in " ".join(on_spark.notes)
    assert any(pick.held for pick in on_spark)
    assert any('mug, 5" wide' in pick.theme for pick in on_spark)


def test_a_folder_whose_first_column_has_no_name(classic, in_parts, tmp_path):
    orders = export(tmp_path / "orders", 2, 600)
    for part in orders.iterdir():
        pd.read_csv(part, dtype=str).to_csv(part)
    assert_same(redtopk.mine(orders, k=3, spark=MASTER), redtopk.mine(orders, k=3))
    part.write_text(part.read_text().replace("StockCode,Description", "Description,StockCode", 1))
    with refused("the header differs"):
        redtopk.mine(orders, spark=MASTER)


def test_a_frame_of_pandas_on_spark(classic):
    pytest.importorskip("pyspark.pandas", reason="it does not work with every pandas", exc_type=ImportError)
    rows = [(order, f"mug {item}") for order, basket in enumerate(shop(5, 300)) for item in basket]
    frame = classic.createDataFrame(rows, "order_id int, item string")
    assert_same(redtopk.mine(frame.pandas_api("order_id"), k=3), redtopk.mine(frame, k=3))


def test_a_bad_export_is_an_error(classic, in_parts, tmp_path):
    orders = export(tmp_path / "orders", 2, 1500)
    with refused("Country.*Atlantis|Atlantis.*Country"):
        redtopk.mine(orders, spark=MASTER, where="Country=Atlantis")
    text = (last := orders / "part-2.csv").read_text()
    for row in "600000,S1,mug, large,1,12001,Spain,2024-03-01 09:00:00", "600000,S1,mug":
        last.write_text(f"{text}{row}\n")
        with refused("600000,S1,mug.* more or fewer cells than the header"):
            redtopk.mine(orders, spark=MASTER)
    last.write_text(text.replace("StockCode,Description", "Description,StockCode", 1))
    for given in orders, orders.as_uri():
        with refused(r"part-\d.csv: the header differs"):
            redtopk.mine(given, spark=MASTER)
    last.write_text(text)
    (orders / "_delta_log").mkdir()
    (orders / "_delta_log" / "00000000000000000000.json").write_text("{}\n")
    with refused("holds a Delta table"):
        redtopk.mine(orders.as_uri(), spark=MASTER)


def test_quotes_after_a_space_and_a_line_break_past_the_sample(classic, in_parts, write):
    rows = (f'{order}\t\t "mug ""{item}"""\n' for order, basket in enumerate(shop(5, 6000)) for item in basket)
    text = "order\tnote\titem\n" + "".join(rows) + '1\t"a\t"\t12" plate\n'
    path = write(text, "spaces.tsv")
    assert_same(redtopk.mine(path, k=2, spark=MASTER), redtopk.mine(path, k=2))
    path = write(text + '2\t\t"red\nmug\tvery\tlarge"\n', "break.tsv")  # each line has three cells
    with refused("a quote stays open.*multiLine"):
        redtopk.mine(path.as_uri(), spark=MASTER)


def clicks(number):
    """Shuffled rows of sessions. Some have no user, and some get theirs on the way."""
    rng, rows = random.Random(4), []
    pages = ["home", "search", "product", "cart", "pay", "help", "blog", "login", "terms"]
    for session in range(number):
        user, known_from = f"u{rng.randrange(200)}", rng.choice([0, 0, 0, 2, 99])
        steps, time = rng.choices(pages, k=rng.randint(1, 4)), datetime(2024, 3, 1) + timedelta(hours=session)
        steps += rng.choice([[], pages[1:4], pages[3:5], ["help", "terms"]])
        for place, page in enumerate(steps):
            time += timedelta(seconds=rng.randint(1, 300))
            rows.append((user if place >= known_from else None, f"s{session}", time, page))
    rng.shuffle(rows)
    return rows


def test_journeys_with_sessions_users_and_step_times(spark, in_parts):
    rows = clicks(900)
    frame = spark.createDataFrame(rows, "user_id string, session_id string, timestamp timestamp, page string")
    on_spark = redtopk.mine(frame, k=3)
    assert_same(on_spark, redtopk.mine(pd.DataFrame(rows, columns=frame.columns), k=3))
    assert on_spark.n_transactions == 900
    assert all(pick.step_seconds and pick.customers < pick.count for pick in on_spark)


def test_only_completions_are_events(spark, in_parts):
    rows = [(*row, stage) for row in clicks(300) for stage in ("start", "complete")]
    names = ["user_id", "session_id", "timestamp", "page"]
    frame = spark.createDataFrame(
        rows, "user_id string, session_id string, timestamp timestamp, page string, lifecycle string"
    )
    on_spark = redtopk.mine(frame, k=3)
    plain = redtopk.mine(pd.DataFrame([row[:4] for row in rows[1::2]], columns=names), k=3)
    assert [(pick.events, pick.count) for pick in on_spark] == [(pick.events, pick.count) for pick in plain]
    assert any(f"left out {len(rows) // 2:,} rows" in note for note in on_spark.notes)


def test_all_shards_share_one_calendar(spark, in_parts):
    rng = random.Random(0)
    views = [(rng.randrange(1500), rng.uniform(0, 60)) for _ in range(9000)]
    start = datetime(2024, 3, 1)
    rows = [
        (f"u{user}", start + timedelta(days=day), rng.choice("abcd" if day < 30 else "cdef")) for user, day in views
    ]
    frame = spark.createDataFrame(rows, "user_id string, timestamp timestamp, page string")
    options = {"k": 3, "time_column": "timestamp", "max_gap": "any"}
    on_spark = redtopk.mine(frame, **options)
    assert_same(on_spark, redtopk.mine(pd.DataFrame(rows, columns=frame.columns), **options))
    assert all(pick.could_be_chance for pick in on_spark)


def test_the_command_starts_its_own_spark_or_connects(classic, run):
    arguments = ["mine", "-t", str(ROOT / "data/clicks.csv"), "--session-gap", "30min", "-k2"]
    command, here = [sys.executable, "-m", "redtopk", *arguments, "--spark"], run(*arguments).out
    assert here
    for master in ["local[2]", address(classic)] if HAS_CONNECT else ["local[2]"]:
        done = subprocess.run([*command, master], capture_output=True, text=True)
        assert (done.returncode, done.stdout) == (0, here), done.stderr
    no_java = subprocess.run([*command, "local"], capture_output=True, env=os.environ | {"JAVA_HOME": os.devnull})
    assert (no_java.returncode, b"Spark needs Java" in no_java.stderr) == (1, True)


def test_the_sql_output_runs_on_typed_columns_and_on_text(classic, tmp_path):
    rng, kinds = np.random.default_rng(0), ["long floats", "comma", "day first", "t and f", "answers", "awkward"]
    numbers = rng.integers(0, 40, (len(kinds), 1500))
    table = pd.DataFrame(
        {kind: map(sql_cases.KINDS[kind], row) for kind, row in zip(kinds, numbers.tolist(), strict=True)}
    )
    rows = sql_cases.write(table.assign(y=(numbers >= 36).sum(0) + (numbers[-1] // 4 == 3)), tmp_path / "rows.csv")
    orders, times = sql_cases.write(sql_cases.export(0), tmp_path / "orders.csv"), tmp_path / "times.csv"
    jobs = {rows: redtopk.mine(rows, 7, target="y"), orders: redtopk.mine(orders, 3, target="late=yes")}
    jobs[times] = sql_cases.times_in_utc(times, ["x"])
    session = classic.newSession()
    session.conf.set("spark.sql.session.timeZone", "Asia/Tokyo")
    session.conf.set("spark.sql.codegen.wholeStage", "false")  # compiling takes longer than so few rows do
    session.conf.set("spark.sql.codegen.factoryMode", "NO_CODEGEN")
    for path, picks in jobs.items():
        query, expected = picks.render("sql", dialect="spark"), sql_cases.expected_of(picks, path)
        for is_typed in (False, True):
            frame = session.read.csv(str(path), header=True, multiLine=True, escape='"', inferSchema=is_typed)
            frame.createOrReplaceTempView(path.stem)
            sql_cases.assert_same(session.sql(query).collect(), expected, is_typed)
