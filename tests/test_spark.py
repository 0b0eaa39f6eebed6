"""On real Spark, with two executor processes on loopback."""

import os
import random
import shutil
import subprocess
import sys

import pytest

import oracle
import redtopk
from conftest import refused
from oracle import BASKETS, PATTERNS

sql = pytest.importorskip("pyspark.sql")
pytestmark = [pytest.mark.spark, pytest.mark.skipif(not shutil.which("java"), reason="Spark needs Java")]
MASTER = "local-cluster[2,1,1024]"


@pytest.fixture(scope="module")
def spark():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("SPARK_LOCAL_HOSTNAME", "localhost")
        builder = sql.SparkSession.builder.master(MASTER).config("spark.ui.enabled", "false")
        with builder.config("spark.sql.shuffle.partitions", "3").getOrCreate() as session:
            yield session


def frame_of(spark, *partitions, schema="items array<string>"):
    rows = spark.sparkContext.parallelize(partitions, len(partitions)).flatMap(lambda rows: [(row,) for row in rows])
    return spark.createDataFrame(rows, schema)


def cached(spark):
    return spark.sparkContext._jsc.getPersistentRDDs().size()


@pytest.mark.parametrize(
    ("patterns", "transactions"),
    [
        ("retail-0.1.txt", "retail.dat"),
        ("mushroom-20.txt.xz", "mushroom.dat"),
        ("groceries-arules-rules.csv.xz", "groceries.csv"),
    ],
)
def test_public_data_in_few_jobs(spark, shared, patterns, transactions):
    inputs = (shared / "data" / patterns, shared / "data" / transactions)
    spark.sparkContext.setJobGroup(patterns, "")
    on_spark, here = redtopk.select(*inputs, spark=MASTER), redtopk.select(*inputs)
    assert (on_spark.picks, on_spark.objective) == (here.picks, here.objective)
    assert 10 <= len(spark.sparkContext.statusTracker().getJobIdsForGroup(patterns)) <= 40
    assert not cached(spark)


def test_empty_and_uneven_partitions(spark):
    baskets = [*oracle.random_baskets(random.Random(0), 150), ["A", "b", "rare"], []]
    frame = frame_of(spark, [], baskets[:1], baskets[1:150], [], baskets[150:151], baskets[151:])
    options = {"k": 4, "rules": True, "explain": True, "ignore_case": True, "min_count": 2, "validate": BASKETS}
    on_spark, here = (redtopk.select(oracle.all_itemsets(baskets), given, **options) for given in (frame, baskets))
    assert on_spark.render("json") == here.render("json")
    with pytest.raises(redtopk.UsageError, match="tids are not available on Spark"):
        on_spark.render(tids=True)


def test_fpgrowths_model(spark):
    from pyspark.ml.fpm import FPGrowth

    frame = frame_of(spark, BASKETS[:3], BASKETS[3:])
    model = FPGrowth(minSupport=0.3, minConfidence=0.6).fit(frame)
    itemsets = [(row["items"], row["freq"]) for row in model.freqItemsets.collect()]
    assert redtopk.select(model.freqItemsets, frame, k=3).picks == redtopk.select(itemsets, BASKETS, k=3).picks
    rules = [(tuple(sorted(row[0])), tuple(row[1])) for row in model.associationRules.collect()]
    selection = redtopk.select(model.associationRules, frame, k=3)
    assert [(pick.lhs, pick.rhs) for pick in selection] == oracle.select_rules(BASKETS, rules, 3)


def test_long_form_parquet_and_sequences(spark, tmp_path):
    rows = [(i, item) for i, basket in enumerate(BASKETS) for item in basket]
    spark.createDataFrame(rows, ["order_id", "item"]).repartition(3).write.parquet(str(tmp_path / "long"))
    assert (
        redtopk.select(PATTERNS, tmp_path / "long", 3, spark=MASTER).picks == redtopk.select(PATTERNS, BASKETS, 3).picks
    )
    sequences, patterns = (
        [[basket[:1], basket[1:]] for basket in BASKETS],
        [[["a"], ["b"]], [["b", "c"]], [["d"], ["e"]]],
    )
    frame = frame_of(spark, sequences[:2], sequences[2:], schema="sequence array<array<string>>")
    assert redtopk.select(patterns, frame).picks == redtopk.select(patterns, sequences).picks


def test_a_task_that_fails_once(spark, tmp_path):
    marker = str(tmp_path / "failed")

    def flaky(number, rows):
        if number == 1 and not os.path.exists(marker):
            open(marker, "w").close()
            raise OSError("lost")
        return rows

    frame = frame_of(spark, BASKETS[:4], BASKETS[4:])
    frame = spark.createDataFrame(frame.rdd.mapPartitionsWithIndex(flaky), frame.schema)
    assert redtopk.select(PATTERNS, frame, k=4).picks == redtopk.select(PATTERNS, BASKETS, k=4).picks
    assert os.path.exists(marker)


def test_errors_name_the_cause_and_release_the_cache(spark, write):
    with pytest.raises(redtopk.InputError, match="no transaction has the item 'zz'"):
        redtopk.select([["zz"]], frame_of(spark, BASKETS))
    with pytest.raises(redtopk.InputError, match=r"partition 1, line \d+: a quote is not closed"):
        redtopk.select(PATTERNS, write("a,b\n" * 50 + '"c\n'), spark=MASTER)
    with refused("--spark reads one basket a line"):
        redtopk.select(PATTERNS, write("order,item\n1,a\n1,b\n"), spark=MASTER)
    with refused("--encoding does not work on Spark"):
        redtopk.select(PATTERNS, write("a b\n"), spark=MASTER, encoding="cp1252")
    with pytest.raises(redtopk.RedtopkError, match=r"Spark failed: .*missing"):
        redtopk.select(PATTERNS, "missing.dat", spark=MASTER)
    assert not cached(spark)


def test_the_command_starts_its_own_spark(run, example):
    command = [sys.executable, "-m", "redtopk", *example, "-k3", "--spark", "local[2]"]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == run(*example, "-k3").out
    no_java = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"JAVA_HOME": os.devnull})
    assert (no_java.returncode, "--spark needs Java" in no_java.stderr) == (1, True)
