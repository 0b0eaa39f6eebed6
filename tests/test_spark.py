"""On real Spark, on loopback: classic with two executor processes, and through a Spark Connect server."""

import json
import os
import random
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec

import pytest

import oracle
import redtopk
from conftest import need, refused
from oracle import BASKETS, PATTERNS

pytestmark = pytest.mark.spark
MASTER = "local-cluster[2,1,1024]"
LOOPBACK = {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_HOSTNAME": "localhost"}


@pytest.fixture(scope="module")
def classic():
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
        "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": port,
    }
    with pytest.MonkeyPatch.context() as patch:
        for name, value in LOOPBACK.items():
            patch.setenv(name, value)
        with SparkSession.builder.master(MASTER).config(map=settings).getOrCreate() as session:
            yield session


def address(classic):
    return f"sc://127.0.0.1:{classic.conf.get('spark.connect.grpc.binding.port')}"


@pytest.fixture(params=["classic", "connect"])
def spark(request, classic):
    if request.param == "classic":
        yield classic
        return
    from pyspark.sql.connect.session import SparkSession

    session = SparkSession(address(classic))
    yield session
    session.client.release_session()
    session.client.close()


def frame_of(spark, *partitions, schema="items array<string>"):
    frames = [spark.createDataFrame([(row,) for row in rows], schema).coalesce(1) for rows in partitions]
    while len(frames) > 1:
        frames.append(frames.pop(0).union(frames.pop(0)))
    return frames[0]


def cached(classic):
    return classic.sparkContext._jsc.getPersistentRDDs().size()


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
    assert not cached(classic)


def test_surprise_over_empty_and_uneven_partitions(spark):
    baskets = [*oracle.themed_baskets(random.Random(0), 700), ["A", "b", "rare"], []]
    frame = frame_of(spark, [], baskets[:1], baskets[1:700], baskets[700:701], baskets[701:])
    options = {"k": 3, "rules": True, "explain": True, "ignore_case": True, "min_count": 2, "validate": BASKETS}
    on_spark, here = (redtopk.select(oracle.all_itemsets(baskets), given, **options) for given in (frame, baskets))
    assert "in 4 Spark partitions" in on_spark.provenance.layout
    assert on_spark.render("json") == here.render("json")
    with refused("tids are not available on Spark"):
        on_spark.render(tids=True)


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
    assert ("Spark partition" in selection.provenance.layout) == (text is not LONG)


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


def test_errors_name_the_cause_and_release_the_cache(classic, write, tmp_path):
    with refused("no transaction has the item 'zz'"):
        redtopk.select([["zz"]], frame_of(classic, BASKETS))
    with refused(r"partition 0, line 40001: a quote is not closed"):
        redtopk.select(PATTERNS, write("a,b\n" * 40_000 + '"c\n'), spark=MASTER)
    with refused("--where does not work on Spark"):
        redtopk.select(PATTERNS, frame_of(classic, BASKETS), where="items=a")
    with refused("must be a Spark data frame, not RDD"):
        redtopk.select(PATTERNS, classic.sparkContext.parallelize(BASKETS))
    with refused("Spark failed: .*missing"):
        redtopk.select(PATTERNS, (tmp_path / "missing.dat").as_uri(), spark=MASTER)
    assert not cached(classic)


def test_the_command_starts_its_own_spark_or_connects(classic, run, example):
    command = [sys.executable, "-m", "redtopk", *example, "-k3", "--spark"]
    for master in ("local[2]", address(classic)):
        done = subprocess.run([*command, master], capture_output=True, text=True)
        assert (done.returncode, done.stdout) == (0, run(*example, "-k3").out), done.stderr
    no_java = subprocess.run([*command, "local"], capture_output=True, env=os.environ | {"JAVA_HOME": os.devnull})
    assert (no_java.returncode, b"Spark needs Java" in no_java.stderr) == (1, True)
