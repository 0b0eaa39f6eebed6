"""What users would run otherwise: `python rivals.py NAME ARGUMENTS...`. Each imports only what it needs."""

import math
import operator
import sys
import time
from functools import partial, reduce


def _baskets(path: str) -> list[list[str]]:
    with open(path, encoding="utf-8") as file:
        return [line.rstrip("\n").split("," if path.endswith(".csv") else None) for line in file]


def wise_pizza(path: str) -> None:
    """The change in y from arm A to arm B."""
    import pandas
    from wise_pizza import explain_changes_in_average

    rows = pandas.read_csv(path).assign(size=1.0)
    labels = [name for name in rows if name not in ("arm", "y", "size")]
    sums = (rows[rows.arm == arm].groupby(labels, as_index=False)[["y", "size"]].sum() for arm in "AB")
    sums = (own.astype(dict.fromkeys(labels, object) | {"y": float}) for own in sums)
    print(explain_changes_in_average(*sums, labels, "y", "size", max_segments=5).segments)


def read_csv(path: str) -> None:
    """Prints the seconds that the call alone took."""
    import pandas

    start = time.perf_counter()
    pandas.read_csv(path)
    print(time.perf_counter() - start)


def read_and_index(given: str) -> None:
    """Prints the seconds that redtopk takes for that, with the import of Arrow. `ROWSxCOLUMNS` is a one-hot frame."""
    from redtopk.loading import load
    from redtopk.options import Stages

    value = _one_hot(*given.split("x")) if given[0].isdigit() else given
    start = time.perf_counter()
    with load(value, Stages.of({})):
        print(time.perf_counter() - start)


def _one_hot(rows: str, columns: str, dense: str = "") -> object:
    """Ten true cells a row."""
    import numpy
    import pandas
    from scipy import sparse

    matrix = sparse.random(int(rows), int(columns), 10 / int(columns), "csc", bool, numpy.random.default_rng(0))
    names = [f"product {column}" for column in range(int(columns))]
    if dense:
        return pandas.DataFrame(matrix.toarray(), columns=names)
    return pandas.DataFrame.sparse.from_spmatrix(matrix, columns=names)


def kingfisher(path: str, number: str = "10") -> None:
    """Prints the items of its best positive rules of up to four items, by Fisher's test."""
    import kingfisher_bnb

    ids: dict[str, int] = {}
    rows = [[ids.setdefault(item, len(ids)) for item in basket] for basket in _baskets(path)]
    rules = kingfisher_bnb.find_rules_from_data(rows, k=len(ids) - 1, q=int(number), l_max=4, t_type=1, m_threshold=1.0)
    names = list(ids)
    for rule in rules:
        print(*(names[item] for item in (*rule.antecedent, rule.consequent)), sep="\t")


def learn(name: str, path: str) -> None:
    """Ten rules for Adult's large incomes, by one of learners.py."""
    import numpy
    import pandas
    from learners import LEARNERS

    frame = pandas.read_csv(path).dropna(subset="income")
    y = (frame.pop("income") == "large").to_numpy()
    LEARNERS[name](frame, y, numpy.ones(len(y), bool), 10)


def boosting(path: str, target: str) -> None:
    """scikit-learn's default fit. It takes up to 255 labels a column, so others are numbered."""
    import pandas
    from sklearn.ensemble import HistGradientBoostingClassifier

    frame = pandas.read_csv(path)
    y = frame.pop(target)
    for name in frame.select_dtypes(exclude="number"):
        labels = frame[name].astype("category")
        frame[name] = labels if len(labels.cat.categories) < 256 else labels.cat.codes
    HistGradientBoostingClassifier().fit(frame, y)


def flag_by_hand(picks: str, path: str, output: str) -> None:
    """The rows with a column for each saved group, in pandas."""
    import json

    import pandas

    frame, signs = pandas.read_csv(path), {"=": operator.eq, "<=": operator.le, ">": operator.gt}
    with open(picks, encoding="utf-8") as file:
        for pick in json.load(file)["picks"]:
            tests = (signs[test["operator"]](frame[test["column"]], test["value"]) for test in pick["conditions"])
            frame[pick["pattern"]] = reduce(operator.and_, tests)
    frame.to_csv(output, index=False)


def prefixspan(path: str, percent: str) -> None:
    from prefixspan import PrefixSpan

    with open(path, encoding="utf-8") as file:
        sequences = [[word for word in line.split() if word[0] != "-"] for line in file]
    PrefixSpan(sequences).frequent(math.ceil(len(sequences) * float(percent) / 100))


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


def mlxtend(path: str, percent: str) -> None:
    import pandas
    from mlxtend.frequent_patterns import fpgrowth
    from mlxtend.preprocessing import TransactionEncoder

    encoder = TransactionEncoder()
    table = pandas.DataFrame(encoder.fit_transform(_baskets(path)), columns=encoder.columns_)
    fpgrowth(table, float(percent) / 100, use_colnames=True)


def on_spark(output: str, transactions: str, patterns: str = "") -> None:
    """Mines, unless there are patterns. Prints the seconds once started, the jobs, and the peak megabytes."""
    import os

    from pyspark.sql import SparkSession

    import redtopk

    os.environ |= {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_HOSTNAME": "localhost"}
    master = "local-cluster[2,1,1024]"
    with SparkSession.builder.master(master).config("spark.ui.enabled", "false").getOrCreate() as spark:
        context = spark.sparkContext
        spark.range(8, numPartitions=8).mapInArrow(lambda batches: batches, "id long").count()  # starts the executors
        context.setJobGroup("bench", "")
        start = time.perf_counter()
        call = partial(redtopk.select, patterns) if patterns else redtopk.mine
        call(transactions, spark=master).save(output)
        seconds, jobs = time.perf_counter() - start, len(context.statusTracker().getJobIdsForGroup("bench"))
        peaks = []
        for process in ("self", context._jvm.ProcessHandle.current().pid()):
            with open(f"/proc/{process}/status") as status:
                peaks += [int(line.split()[1]) / 1000 for line in status if line.startswith("VmHWM")]
        print(seconds, jobs, *peaks)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
