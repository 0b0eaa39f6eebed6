"""What users would run otherwise: `python rivals.py NAME ARGUMENTS...`. Each imports only what it needs."""

import sys
import time


def _baskets(path: str) -> list[list[str]]:
    with open(path, encoding="utf-8") as file:
        return [line.rstrip("\n").split("," if path.endswith(".csv") else None) for line in file]


def pandas_long(path: str) -> None:
    import pandas

    pandas.read_csv(path).groupby("order_id")["item"].agg(list)


def pyfim(path: str, percent: str, output: str) -> None:
    """Writes itemsets as fpgrowth does, or rules for the Groceries file."""
    import fim

    baskets = _baskets(path)
    if path.endswith(".csv"):
        rules = fim.fpgrowth(baskets, target="r", supp=float(percent), conf=10, zmin=2, report="sc", mode="o")
        lines = (
            f"{head} <- {','.join(body)} ({support:g}, {confidence:g})\n" for head, body, support, confidence in rules
        )
    else:
        itemsets = fim.fpgrowth(baskets, supp=float(percent), zmin=2, report="s")
        lines = (f"{','.join(items)} {support:g}\n" for items, support in itemsets)
    with open(output, "w", encoding="utf-8") as file:
        file.writelines(lines)


def mlxtend(path: str, percent: str, then_rules: str = "") -> None:
    """Prints the seconds that its last call took."""
    import pandas
    from mlxtend.frequent_patterns import association_rules, fpgrowth
    from mlxtend.preprocessing import TransactionEncoder

    encoder = TransactionEncoder()
    table = pandas.DataFrame(encoder.fit_transform(_baskets(path)), columns=encoder.columns_)
    start = time.perf_counter()
    itemsets = fpgrowth(table, float(percent) / 100, use_colnames=True)
    if then_rules:
        start = time.perf_counter()
        association_rules(itemsets, metric="confidence", min_threshold=0.1)
    print(time.perf_counter() - start)


def _events(line: str) -> list[set[str]]:
    return [set(event.split()) for event in line.split("#")[0].replace("-2", "").split("-1") if event.strip()]


def plain_matcher(patterns: str, sequences: str) -> None:
    """Finds every pattern's tidset, and selects nothing."""
    with open(sequences, encoding="utf-8") as file:
        database = list(map(_events, file))
    with open(patterns, encoding="utf-8") as file:
        for pattern in map(_events, file):
            tids = []
            for tid, sequence in enumerate(database):
                matched = 0
                for event in sequence:
                    if pattern[matched] <= event and (matched := matched + 1) == len(pattern):
                        tids.append(tid)
                        break


def on_spark(patterns: str, transactions: str) -> None:
    """Prints the seconds after start-up, the jobs, and the peak megabytes of the driver's Python and JVM."""
    import os

    from pyspark.sql import SparkSession

    import redtopk

    os.environ |= {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_HOSTNAME": "localhost"}
    master = "local-cluster[2,1,1024]"
    with SparkSession.builder.master(master).config("spark.ui.enabled", "false").getOrCreate() as spark:
        context = spark.sparkContext
        context.parallelize(range(8), 8).count()  # waits for the executors
        context.setJobGroup("bench", "")
        start = time.perf_counter()
        redtopk.select(patterns, transactions, spark=master)
        seconds, jobs = time.perf_counter() - start, len(context.statusTracker().getJobIdsForGroup("bench"))
        peaks = []
        for process in ("self", context._jvm.ProcessHandle.current().pid()):
            with open(f"/proc/{process}/status") as status:
                peaks += [int(line.split()[1]) / 1000 for line in status if line.startswith("VmHWM")]
        print(seconds, jobs, *peaks)


def holdout(path: str, splits: str) -> None:
    """Prints, per measure, the picks' mean lift on the half they were picked from and on the other half."""
    import math
    import random
    from statistics import fmean

    import redtopk

    baskets = _baskets(path)
    for measure in ("leverage", "lift"):
        picks = []
        for seed in range(int(splits)):
            mixed = random.Random(seed).sample(baskets, len(baskets))
            half = len(mixed) // 2
            thresholds = {"min_support": 0.001, "min_confidence": 0.1}
            picks += redtopk.mine(mixed[:half], rules=True, measure=measure, validate=mixed[half:], **thresholds)
        there = [0 if math.isnan(lift := pick.validation["lift"]) else lift for pick in picks]
        print(fmean(pick.lift for pick in picks), fmean(there))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
