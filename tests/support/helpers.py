"""What tests of every package use: paths, errors, and reading an input."""

import csv
import io
import os
import re
from contextlib import contextmanager
from pathlib import Path

import pytest

from redtopk import Monitor, RedtopkError
from redtopk.data.transactions import Provenance
from redtopk.options import Stages
from redtopk.preparing import open_input, read_input
from redtopk.preparing.target_items import add_target_items
from redtopk.reading.question import Needs

ROOT = Path(__file__).parents[2]
SHARED = ROOT.parent / "shared"


@contextmanager
def refused(message):
    """An error of ours whose text, as the command spells it, matches."""
    with pytest.raises(RedtopkError) as caught:
        yield
    assert re.search(message, caught.value.message.with_flags), caught.value.message.with_flags


def need(is_there, what):
    """Skip for want of a program. CI installs them all, so there it is a failure."""
    if not is_there:
        (pytest.fail if os.environ.get("REDTOPK_NO_SKIPS") else pytest.skip)(f"needs {what}")


def prepare(given, *how):
    with open_input(given, *how) as source:
        return read_input(source, *how)


def sets(baskets):
    return sorted(tuple(sorted(set(basket))) for basket in baskets)


def as_text(rows, separator=",", quoting=csv.QUOTE_MINIMAL):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting, lineterminator="\n").writerows(rows)
    return text.getvalue()


def prepared(given, **keywords):
    stages, provenance = Stages.of(keywords), Provenance("transactions")
    needs = Needs(add_target_items=add_target_items)
    return prepare(given, stages.reading, stages.question, provenance, Monitor(), needs), provenance
