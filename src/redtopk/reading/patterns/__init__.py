"""Read itemsets, rules and sequential patterns in any layout."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from itertools import chain, islice
from typing import Any

import numpy as np

from ...data.conditions import may_name_tests
from ...data.errors import NoCandidatesError, Origin
from ...data.monitor import Monitor
from ...data.patterns import Kind, PatternFile, Patterns
from ...data.vocabulary import Vocabulary
from ...data.wording import plural
from ..columns.sample import SAMPLE_ROWS
from ..files.opening import Opened, opened
from ..files.source import is_path
from ..parameters import PatternOptions
from ..question import PatternText
from ..recognition.headers import with_header
from . import grammars, lines, objects
from .builder import Builder


class PatternInput(PatternText):
    """Opened only when first needed, so that the transactions are read while a miner still writes to the pipe."""

    def __init__(self, value: Any, options: PatternOptions, encoding: str, monitor: Monitor, stack: ExitStack) -> None:
        self._open: Callable[[], Opened] = lambda: stack.enter_context(
            opened(value, "patterns", encoding, monitor, "patterns_encoding")
        )
        self._is_pipe = is_path(value) and not os.path.isfile(value)
        self._options = options
        self._monitor = monitor

    @cached_property
    def _given(self) -> Opened:
        return with_header(self._open())

    def start(self) -> str:
        given = self._given
        if given.text or given.table:
            return given.text.start.data.decode() if given.text else str(given.table and given.table.sample.rows)
        if isinstance(given.objects, Iterator):
            head = list(islice(given.objects, SAMPLE_ROWS))
            self._given = given._replace(objects=chain(head, given.objects))
            return str(head)
        return str(list(islice(given.objects, SAMPLE_ROWS)))

    def conditions(self) -> str:
        return self._conditions

    @cached_property
    def _conditions(self) -> str:
        return "\n".join([self.start(), *filter(may_name_tests, self._stretches())])

    def _stretches(self) -> Iterator[str]:
        given = self._given
        if given.text:
            yield from (block.data.decode() for block in given.text.read_ahead())
        elif given.table:
            from ..columns.table import to_list

            places = [place for place, cells in enumerate(given.table.sample.columns) if not cells.numbers]
            for _, arrays in given.table.batches(places) if places else ():
                yield from (str(to_list(array)) for array in arrays)
        else:
            if isinstance(given.objects, Iterator):
                self._given = given._replace(objects=list(given.objects))
            yield str(list(self._given.objects))

    def saved_rows(self) -> list[dict[str, str]]:
        """The first rows, if they are picks that we saved. A pipe is not waited for."""
        if self._is_pipe:
            return []
        given = self._given
        if given.text and b"gain" not in given.text.start.data:
            return []
        table = grammars.table_in(given.text, Vocabulary()) if given.text else given.table
        if not table:
            return []
        from . import tabular

        return tabular.saved_rows(table.sample)

    def read(
        self, vocabulary: Vocabulary, sequential: bool, wants_scores: bool, left_sides: bool = False
    ) -> PatternFile:
        """Patterns in the ids of these items. Those with an empty side, or no item at all, are left out.

        With `left_sides`, they are the conditions of saved groups.
        """
        given, options = self._given, self._options
        builder = Builder(given.origin, vocabulary, sequential, options)
        found = grammars.of_text(given.text, builder, options) if given.text else given.table
        if isinstance(found, lines.Grammar):
            assert given.text
            batches = list(lines.read(given.text, found, builder))
            description, score_name = found.name, found.score_name
        elif found:
            from . import tabular

            (batches, score_name) = tabular.read(found, builder, options, wants_scores, left_sides)
            description = found.description
        else:
            batches = list(objects.read(given.objects, builder, options))
            description, score_name = "Python lists", "score"

        if not any(map(len, batches)):
            raise NoCandidatesError(f"{given.origin.name}: there are no patterns with items in it")
        patterns = Patterns.concatenate([batch for batch in batches if len(batch)])
        if builder.first_unseen and patterns.items.reduce(np.maximum, np.arange(patterns.stride)).min() == len(
            vocabulary
        ):
            raise builder.first_unseen
        if patterns.kind is Kind.RULE:
            _refuse_overlapping_sides(patterns, given.origin)
        self._monitor.read(f"{given.origin.name}: {description}: {plural(len(patterns), patterns.kind)}")
        is_cut = bool(given.text and not given.text.is_terminated)
        return PatternFile(patterns, given.origin, score_name, builder.notes, is_cut, builder.misfit, builder.saved)


@contextmanager
def open_patterns(value: Any, options: PatternOptions, encoding: str, monitor: Monitor) -> Iterator[PatternInput]:
    with ExitStack() as stack:
        yield PatternInput(value, options, options.patterns_encoding or encoding, monitor, stack)


def _refuse_overlapping_sides(rules: Patterns, origin: Origin) -> None:
    seen = rules.items.keep(rules.items.values != len(rules.vocabulary))
    overlapping = np.flatnonzero(seen.as_sets().sizes < seen.sizes)
    if len(overlapping) and rules.lines is not None:
        raise origin.error(int(rules.lines[overlapping[0]]), "the rule has the same item on both sides")
