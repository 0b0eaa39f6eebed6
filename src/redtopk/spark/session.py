"""Start and stop Spark, and put its failures into a line."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..data.errors import InputError, RedtopkError, require
from ..data.wording import quote


@contextmanager
def session(master: str) -> Iterator[Any]:
    """The caller's session if there is one, which is left running. Otherwise one of our own."""
    sessions = require("pyspark.sql", "spark", "Spark").SparkSession
    with spark_errors():
        try:
            active = sessions.active()  # of any thread
        except RuntimeError:
            active = None
        if active:
            yield active
            return
        with _builder(sessions, master).getOrCreate() as spark:
            yield spark


def _builder(sessions: Any, master: str) -> Any:
    if master.startswith("sc://"):
        return sessions.builder.remote(master)
    home = os.environ.get("JAVA_HOME")
    if not shutil.which("java", path=os.path.join(home, "bin") if home else None):
        raise RedtopkError("Spark needs Java: install a Java runtime, 17 or later, and put it on PATH or in JAVA_HOME")
    builder = sessions.builder.master(master).appName("redtopk")
    builder.config("spark.log.level", "OFF").config("spark.ui.showConsoleProgress", "false")
    builder.config("spark.sql.inMemoryColumnarStorage.compressed", "false")
    if master.startswith("local"):
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)  # the one that has redtopk
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")  # a local run listens on no network
        builder.config("spark.ui.enabled", "false").config("spark.sql.shuffle.partitions", os.cpu_count() or 1)
    return builder


@contextmanager
def spark_errors() -> Iterator[None]:
    from pyspark.errors import PySparkException

    try:
        yield
    except Exception as error:
        if not isinstance(error, PySparkException) and not type(error).__module__.startswith("py4j"):
            raise  # a Connect client may have no py4j to import
        text = str(error)
        if "No module named 'redtopk'" in text:
            raise RedtopkError(
                "Spark's executors need redtopk too: install it in their Python (PYSPARK_PYTHON)"
            ) from error
        if fault := _csv_fault(text):
            raise InputError(fault) from error
        cause = re.search(r"^(?:\w*Error|: \S+Exception): (.+)", text, re.MULTILINE)
        raise RedtopkError(f"Spark failed: {cause[1] if cause else text.strip().partition(chr(10))[0]}") from error


def _csv_fault(text: str) -> str | None:
    """Spark has it deep in a Java trace. It knows no line, and only Spark 4 names a row's file."""
    file = re.search(r"(?:while reading file|CSV file:) (\S+?)\.?(?:\s|$)", text)
    where = f"{file[1]}: " if file else ""
    if row := re.search(r"Malformed CSV record: (.*?)(?: SQLSTATE: \w+)?$", text, re.MULTILINE):
        advice = "fill in the missing cells, and quote a cell that has the separator or a line break"
        return f"{where}the row {quote(row[1])} has more or fewer cells than the header; {advice}"
    if re.search(r"CSV header (does not conform|is not equal)", text):
        return f"{where}the header differs from that of another file; give every file the same columns, in one order"
    return None
