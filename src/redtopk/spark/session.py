"""Start and stop Spark, and put its failures into a line."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..errors import RedtopkError, require


@contextmanager
def session(master: str) -> Iterator[Any]:
    """The caller's session if there is one, which is left running. Otherwise one of our own."""
    sessions = require("pyspark.sql", "spark", "--spark").SparkSession
    if active := sessions.getActiveSession():
        with spark_errors():
            yield active
        return
    home = os.environ.get("JAVA_HOME")
    if not shutil.which("java", path=os.path.join(home, "bin") if home else None):
        raise RedtopkError(
            "--spark needs Java: install a Java runtime, 17 or later, and put it on PATH or in JAVA_HOME"
        )
    builder = sessions.builder.master(master).appName("redtopk")
    builder.config("spark.log.level", "OFF").config("spark.ui.showConsoleProgress", "false")
    if master.startswith("local"):
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)  # the one that has redtopk
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")  # a local run listens on no network
        builder.config("spark.ui.enabled", "false")
    with spark_errors(), builder.getOrCreate() as spark:
        yield spark


@contextmanager
def spark_errors() -> Iterator[None]:
    from py4j.protocol import Py4JError
    from pyspark.errors import PySparkException

    try:
        yield
    except (Py4JError, PySparkException) as error:
        text = str(error)
        if "No module named 'redtopk'" in text:
            raise RedtopkError(
                "Spark's executors need redtopk too: install it in their Python (PYSPARK_PYTHON)"
            ) from error
        cause = re.search(r"^(?:\w*Error|: \S+Exception): (.+)", text, re.MULTILINE)
        raise RedtopkError(f"Spark failed: {cause[1] if cause else text.strip().partition(chr(10))[0]}") from error
