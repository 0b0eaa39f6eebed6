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
from redtopk.preparing import prepare
from redtopk.reading.inputs import open_input
from redtopk.reading.question import Needs
from redtopk.reading.recognition.recogniser import Recogniser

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


def sets(baskets):
    return sorted(tuple(sorted(set(basket))) for basket in baskets)


def as_text(rows, separator=",", quoting=csv.QUOTE_MINIMAL):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting, lineterminator="\n").writerows(rows)
    return text.getvalue()


def prepared(given, for_outcome=False, **keywords):
    stages, provenance, needs = Stages.of(keywords), Provenance("transactions"), Needs(for_outcome)
    with open_input(given, stages.reading, Recogniser(stages.question, needs), provenance, Monitor()) as source:
        return prepare(source, needs, provenance, Monitor()), provenance
