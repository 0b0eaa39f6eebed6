"""Count the steps `a > b` in sequences, and how many there would be if b's events fell anywhere but on a's own."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..data.csr import CSR, ranges, run_starts, spans, stable_order
from .directions import calendar_odds, first_taken
from .postings import Postings
from .sequences import Event, Matching, matcher_of
from .sums import Keyed, one_of_each, tally_each

_ENTRIES = 1 << 18  # events read at once
_LOOKED_UP = 8  # times as many runs as are sought, up to which a table of them is quicker than a search
_NEAR = 16  # a gap up to which the events within reach are read, even if the pairs of runs are fewer
_BEFORE, _AFTER = 0, 1  # the sides of an event


class Windows(NamedTuple):
    """What is within reach on one side."""

    sizes: np.ndarray  # of each posting
    reach: np.ndarray  # the free events in those of each run
    reaches_end: np.ndarray  # 1 where the sequence's outermost event is among them


class Runs:
    """A run is an item's events in one sequence. They stand by item, and then by sequence."""

    def __init__(self, index: Postings, matching: Matching) -> None:
        self._index, ends = index, index.transactions.events
        assert ends is not None
        events: np.ndarray = index.postings.values.astype(np.int32 if len(index.baskets) < 2**31 - 1 else np.int64)
        owners = index.owners.take(events)
        is_first = index.postings.with_values(owners).run_starts()
        self.starts = np.append(np.flatnonzero(is_first), len(events))  # among the postings
        self.offsets = self.starts.searchsorted(index.postings.offsets)  # by item
        self.sequences = owners.take(self.starts[:-1])
        self.holding = np.diff(self.starts).astype(events.dtype)
        total = len(index.baskets)
        self.most_reach = total if matching.max_gap is None else min(matching.max_gap + 1, total)

        self._is_alone = (index.baskets.sizes == 1).take(events)  # by posting
        self._lengths = np.diff(ends).astype(events.dtype)
        self._run_of = np.full(len(self._lengths), -1)  # by sequence, while one item's runs are looked up
        self.free = self._lengths.take(self.sequences) - self._by_run(self._is_alone)
        self._edges = np.array([self.starts[:-1], self.starts[1:] - 1], events.dtype)  # by side, a run's outermost
        self._ends = np.array([ends[:-1], ends[1:] - 1], events.dtype)  # by side, each sequence's outermost event
        self._holds_end = events.take(self._edges) == self._ends.take(self.sequences, axis=1)
        self.windows, self.reach, self._reaches_end = self._windows(_AFTER)

    def _windows(self, side: int) -> Windows:
        """Each event's window ends with its run's next event on that side, so that no event is in two."""
        events, shift = self._index.postings.values.astype(self.holding.dtype), -1 if side == _AFTER else 1
        to_end = abs(self._ends[side].take(self.sequences).repeat(self.holding) - events)
        room, meets_alone = abs(np.roll(events, shift) - events), np.roll(self._is_alone, shift)
        edges = self._edges[side]
        room[edges] = to_end[edges]
        meets_alone[edges] = False
        sizes = room.clip(max=self.most_reach)
        free = sizes - (meets_alone & (sizes == room))
        return Windows(sizes, self._by_run(free), self._by_run((free == to_end) & (free > 0)))

    @cached_property
    def _reach_by_side(self) -> np.ndarray:
        return np.stack([self._windows(_BEFORE)[1:], (self.reach, self._reaches_end)], axis=1)

    def _by_run(self, values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, self.starts[:-1], dtype=self.holding.dtype) if len(values) else self.holding

    @cached_property
    def items(self) -> np.ndarray:
        return np.arange(len(self.offsets) - 1, dtype=np.int32).repeat(np.diff(self.offsets))

    @cached_property
    def _log_factorials(self) -> np.ndarray:
        return np.array([math.lgamma(n + 1) for n in range(int(self.free.max(initial=0)) + 1)])

    def chance(self, runs: np.ndarray, n: np.ndarray) -> np.ndarray:
        return self._chance(self.free.take(runs), self.reach.take(runs), n)

    def _chance(self, free: np.ndarray, reach: np.ndarray, n: np.ndarray) -> np.ndarray:
        """1 − C(F − w, n) / C(F, n): that one of n events among the F free ones is among the w within reach."""
        chances, several = reach / free.clip(min=1), np.flatnonzero(n > 1)
        if len(several):
            log, total, beyond, n = self._log_factorials, free[several], (free - reach)[several], n[several]
            misses = log[beyond] - log[(beyond - n).clip(min=0)] - log[total] + log[total - n]
            chances[several] = np.where(beyond < n, 1, -np.expm1(misses))
        return chances

    def chance_if_both_move(self, runs: np.ndarray, chances: np.ndarray) -> np.ndarray:
        """Where there is one free event, b follows an a unless that event comes first. Other chances stay."""
        return np.where(self.free.take(runs) == 1, 1 - 1 / self._lengths.take(self.sequences.take(runs)), chances)

    def is_at_end(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """Whether a is first in its sequence, or b is last."""
        return self._holds_end[_BEFORE].take(a) | self._holds_end[_AFTER].take(b)

    def chance_if_ends_stay(self, a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The chance of steps that are at an end, if both ends stay, and whether that leaves a choice of orders.

        The item at the end is held, and the other's inner events fall among the free ones between the ends.
        """
        side = np.where(self._holds_end[_BEFORE, a], _AFTER, _BEFORE)
        held, moved = np.where(side == _AFTER, [a, b], [b, a])
        fills_end = self._holds_end[:, held] & self._is_alone[self._edges[:, held]]
        free = self.free[held] - (~fills_end).sum(axis=0)
        n = self.holding[moved] - self._holds_end[:, moved].sum(axis=0)
        reach, reaches_end = self._reach_by_side[:, side, held]
        chances = self._chance(free, reach - reaches_end, n) * (n > 0)
        return np.maximum(chances, reaches_end * self._holds_end[side, moved]), free > n

    def least_chance(self, runs: np.ndarray, n: np.ndarray) -> np.ndarray:
        """The chance if both move. An n beyond the free events, which only a's own run has, counts as all of them."""
        return self.chance_if_both_move(runs, self.chance(runs, np.minimum(n, self.free.take(runs))))

    def together(self, steps: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """For each sequence that has both items of a step: the step's place, the run of a, and the run of b."""
        lengths = np.diff(self.offsets).take(steps)
        is_a_rarer = lengths[:, 0] <= lengths[:, 1]
        rarer, other = np.where(is_a_rarer[:, None], steps, steps[:, ::-1]).T
        sizes = lengths.min(axis=1)
        for span in spans(sizes, _ENTRIES):
            own = ranges(self.offsets.take(rarer[span]), sizes[span])
            step = np.arange(span.start, span.stop).repeat(sizes[span])
            theirs = np.concatenate(list(map(self._runs_beside, rarer[span].tolist(), other[span].tolist())))
            has_both = np.flatnonzero(theirs >= 0)
            own, theirs, step = own.take(has_both), theirs.take(has_both), step.take(has_both)
            a, b = np.where(is_a_rarer.take(step), [own, theirs], [theirs, own])
            for some in spans(self.holding.take(a) + self.holding.take(b), _ENTRIES):
                yield step[some], a[some], b[some]

    def _runs_beside(self, item: int, other: int) -> np.ndarray:
        """For each run of an item, the other's run in the same sequence, or −1."""
        first = self.offsets[other]
        own, theirs = (self.sequences[self.offsets[each] : self.offsets[each + 1]] for each in (item, other))
        if len(theirs) > _LOOKED_UP * len(own):
            places = theirs.searchsorted(own)
            return np.where(theirs.take(places, mode="clip") == own, first + places, -1)
        self._run_of[theirs] = np.arange(first, first + len(theirs))
        found = self._run_of.take(own)
        self._run_of[theirs] = -1
        return found

    def first_taken(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """What `first_taken` says of these runs. For most, a's first event and b's next one settle it."""
        events, never = self._index.postings.values, np.int64(len(self._index.baskets))
        starts, places, stops = events.take(self.starts.take(a)), self.starts.take(b), self.starts.take(b + 1)
        early = np.flatnonzero((events.take(places) <= starts) & (stops - places > 1))
        places[early] = self._event_keys.searchsorted(b[early] * never + starts[early], "right")
        ends = events.take(places, mode="clip")
        follows = (places < stops) & (ends > starts)
        is_taken = follows & (ends - starts <= self.most_reach)
        found = np.where(is_taken, [starts, ends], never)
        later = np.flatnonzero(follows & ~is_taken & (self.holding.take(a) > 1))
        a, b = a[later], b[later]
        n_a, n_b = self.holding.take(a), self.holding.take(b)
        found[:, later] = first_taken(self._index, self.most_reach, self._events(a), n_a, self._events(b), n_b)
        return found

    @cached_property
    def _event_keys(self) -> np.ndarray:
        """A key for each event of each run, ascending."""
        run_keys = np.arange(len(self.holding)) * len(self._index.baskets)
        return run_keys.repeat(self.holding) + self._index.postings.values

    def _events(self, runs: np.ndarray) -> np.ndarray:
        """The events of these runs, one run after the other."""
        return self._index.postings.values.take(ranges(self.starts.take(runs), self.holding.take(runs)))

    @cached_property
    def bits(self) -> np.ndarray:
        """Of 63 parts of its sequence, a bit each: those that a run is in, reaches whole, and reaches at all."""
        events, lengths = self._index.postings.values, self._lengths.take(self.sequences).repeat(self.holding)
        places = events - self._ends[_BEFORE].take(self.sequences).repeat(self.holding).astype(np.int64)
        own, beyond = (63 * at.clip(max=lengths) // lengths for at in (places, places + self.most_reach + 1))
        own, beyond = np.uint64(1) << np.array([own, beyond], np.uint64)
        parts = own, np.maximum(beyond, 2 * own) - 2 * own, (beyond - own) | beyond
        return np.bitwise_or.reduceat(parts, self.starts[:-1], axis=1)

    def weights(self, runs: np.ndarray) -> np.ndarray:
        weights = self._index.weights
        return np.ones(len(runs)) if weights is None else weights.take(self.sequences.take(runs))


class Taken(NamedTuple):
    """The steps from some items, once for each sequence that may take them. An item may follow itself here."""

    span: slice  # of the items a
    runs: np.ndarray  # of a
    b: np.ndarray
    chances: np.ndarray
    is_taken: np.ndarray | bool = True  # a sequence that does not take the step still adds to its chance


def count_steps(index: Postings, matching: Matching, allowed: np.ndarray) -> Iterator[Keyed]:
    """By a · len(allowed) + b: the sequences that take the step, and no more than its expected count."""
    runs, width = index.remember(Runs, matching), len(allowed)
    is_far = matching.max_gap is None or (
        matching.max_gap > _NEAR and runs.windows.sum() > (np.bincount(runs.sequences) ** 2).sum()
    )
    for span, run, b, chances, is_taken in (_taken_by_runs if is_far else _taken_in_windows)(index, runs, allowed):
        cells, weights = (runs.items.take(run) - span.start) * np.int64(width) + b, runs.weights(run)
        cells, sums = tally_each(cells, (span.stop - span.start) * width, weights * is_taken, weights * chances)
        is_step = cells // width + span.start != cells % width
        yield Keyed(cells[is_step] + span.start * width, sums[is_step])


def _taken_in_windows(index: Postings, runs: Runs, allowed: np.ndarray) -> Iterator[Taken]:
    """Read the events within reach of each a."""
    postings, baskets = index.postings, index.baskets
    holding = np.empty(len(baskets.values), runs.holding.dtype)  # for each item of each event, the size of its run
    holding[stable_order(baskets.values)] = runs.holding.repeat(runs.holding)
    windows = runs.windows * allowed.repeat(postings.sizes)
    for span in spans(postings.fold(np.add, windows.astype(np.int64)), _ENTRIES):
        first, last = runs.offsets[span.start], runs.offsets[span.stop]
        some = slice(runs.starts[first], runs.starts[last])
        events = ranges(postings.values[some] + np.int64(1), windows[some])
        sizes = baskets.sizes.take(events)
        entries = ranges(baskets.offsets.take(events), sizes)
        run = np.arange(first, last).repeat(runs.holding[first:last]).repeat(windows[some]).repeat(sizes)
        b, n = baskets.values.take(entries), holding.take(entries)
        is_step = allowed.take(b)
        several = np.flatnonzero(is_step & (n > 1))  # only these can be there twice for one run
        is_step[several] = False
        cells = (run[several] - first) * len(allowed) + b[several]
        is_step[several[one_of_each(cells, (last - first) * len(allowed))]] = True
        yield Taken(span, run[is_step], b[is_step], runs.least_chance(run[is_step], n[is_step]))


def _taken_by_runs(index: Postings, runs: Runs, allowed: np.ndarray) -> Iterator[Taken]:
    """Read the pairs of runs in which b's ends after a's starts. With any gap, each of them takes `a > b`."""
    is_allowed = allowed.take(runs.items)
    firsts, lasts = (index.postings.values.take(places) for places in (runs.starts[:-1], runs.starts[1:] - 1))
    by_end = np.flatnonzero(is_allowed)
    by_end = by_end[stable_order(lasts.take(by_end))]
    items, owners = runs.items.take(by_end), runs.sequences.take(by_end)
    starts = lasts.take(by_end).searchsorted(firsts, "right")
    stops = np.bincount(owners, minlength=len(index.transactions)).cumsum().take(runs.sequences)
    later = CSR((stops - starts) * is_allowed, runs.offsets)  # by item and run, how many runs end after its start
    # Of b, the chance depends only on the size of its run, and a sequence has few different sizes.
    sizes, size_places = _distinct_by_owner(owners, runs.holding.take(by_end), len(index.transactions))
    for span in spans(later.fold(np.add, later.values + sizes.sizes.take(runs.sequences)), _ENTRIES):
        own = np.arange(runs.offsets[span.start], runs.offsets[span.stop])
        n, counts = sizes.take(runs.sequences.take(own)), later.values.take(own)
        chances = runs.least_chance(own.repeat(n.sizes), n.values)
        places = ranges(starts.take(own), counts)
        chances = chances.take(n.offsets[:-1].repeat(counts) + size_places.take(places))
        a = own.repeat(counts)
        is_taken = runs.most_reach == len(index.baskets) or _within_reach(index, runs, a, by_end.take(places))
        yield Taken(span, a, items.take(places), chances, is_taken)


def _within_reach(index: Postings, runs: Runs, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Whether these runs take the step. Their bits settle most pairs, and only the others' events are read."""
    holds, covers, touches = runs.bits
    of_b = holds.take(b)
    is_step = covers.take(a) & of_b != 0
    doubts = np.flatnonzero(~is_step & (touches.take(a) & of_b != 0))
    is_step[doubts] = runs.first_taken(a[doubts], b[doubts])[1] < len(index.baskets)
    return is_step


def _distinct_by_owner(owners: np.ndarray, values: np.ndarray, length: int) -> tuple[CSR, np.ndarray]:
    """The distinct values of each owner, and the place of each value among those of its owner."""
    stride = np.int64(values.max(initial=0)) + 1
    keys, places = np.unique(owners * stride + values, return_inverse=True)
    found = CSR.from_sizes(keys % stride, np.bincount(keys // stride, minlength=length))
    return found, places - found.offsets.take(owners)


class StepSums(NamedTuple):
    """Sums over the sequences that have both items, with a value for each step."""

    trials: np.ndarray
    counts: np.ndarray
    expected: np.ndarray
    forced: np.ndarray  # those in which b has one place to be
    expected_if_both_move: np.ndarray
    at_end: np.ndarray  # those in which a is first or b is last
    open_at_end: np.ndarray  # those of them that have another order with the same ends
    expected_if_ends_stay: np.ndarray

    @classmethod
    def of_each(cls, runs: Runs, a: np.ndarray, b: np.ndarray, is_taken: np.ndarray) -> "StepSums":
        chances = runs.chance(a, runs.holding.take(b))
        both_move = runs.free.take(a) == 1, runs.chance_if_both_move(a, chances)
        at_end, is_open, ends_stay = runs.is_at_end(a, b), np.zeros(len(a), bool), chances.copy()
        ends_stay[at_end], is_open[at_end] = runs.chance_if_ends_stay(a[at_end], b[at_end])
        return cls(np.ones(len(a)), is_taken, chances, *both_move, at_end, is_open, ends_stay)


def expect_steps(index: Postings, matching: Matching, steps: np.ndarray, calendar: Keyed | None) -> list[np.ndarray]:
    """The `StepSums`, and a row each of: those that take the step this way first, how many would, and either way.

    `calendar` has the sums of `count_periods`, in the order of their keys.
    """
    runs, sums = index.remember(Runs, matching), np.zeros((len(StepSums._fields) + 3, len(steps)))
    for step, a, b in runs.together(steps):
        forth, back = runs.first_taken(a, b), runs.first_taken(b, a)
        is_forth, is_either = forth[1] < back[1], forth[1] != back[1]
        odds = runs.holding.take(a) / runs.holding.take(b)
        if calendar is not None:
            events = np.where(is_forth, forth, back)[:, is_either]
            odds[is_either] *= calendar_odds(index, calendar, steps[step[is_either]], events, is_forth[is_either])
        ways = is_forth, is_either * np.maximum(odds / (odds + 1), 0.5), is_either
        _add(sums, step, runs.weights(a), [*StepSums.of_each(runs, a, b, forth[1] < len(index.baskets)), *ways])
    return [sums[:-3], sums[-3:]]


def expect_peers(index: Postings, matching: Matching, steps: np.ndarray) -> list[np.ndarray]:
    """The `StepSums` alone. They are kept, since steps share their peers."""
    runs, known = index.remember(Runs, matching), index.remember(_known_sums, matching)
    keys = list(map(tuple, steps.tolist()))
    new = [key for key in keys if key not in known]
    sums = np.zeros((len(StepSums._fields), len(new)))
    for step, a, b in runs.together(np.array(new, np.intp).reshape(-1, 2)):
        _add(sums, step, runs.weights(a), StepSums.of_each(runs, a, b, runs.first_taken(a, b)[1] < len(index.baskets)))
    known |= zip(new, sums.T, strict=True)
    return [np.array([known[key] for key in keys]).T]


def _known_sums(index: Postings, matching: Matching) -> dict[tuple[int, ...], np.ndarray]:
    return {}


def _add(sums: np.ndarray, step: np.ndarray, weights: np.ndarray, values: Sequence[np.ndarray]) -> None:
    """Add each row of values to its row of sums, by step. The steps are in order."""
    firsts = np.flatnonzero(run_starts(step))
    for total, own in zip(sums, values, strict=True):
        total[step[firsts]] += np.add.reduceat(weights * own, firsts)


def count_durations(index: Postings, matching: Matching, prefixes: list[list[Event]]) -> Iterator[Keyed]:
    """How many sequences took how long over the last step of each, when they first took it.

    The key is the prefix's place, above the bits of the seconds as a float32. They are rounded to four digits.
    """
    matcher, times = matcher_of(index, matching), index.transactions.times
    assert times is not None
    for place, prefix in enumerate(prefixes):
        ends = matcher.ends(prefix)
        ends, before = ends[run_starts(index.owners.take(ends))], matcher.events_with(prefix[-2])
        seconds = times.take(ends) - times.take(before.take(before.searchsorted(ends) - 1))
        unit = 10 ** (np.floor(np.log10(seconds.clip(min=1e-9))) - 3)
        rounded = (np.round(seconds / unit) * unit).astype(np.float32)
        bits, places = np.unique(rounded.view(np.int32), return_inverse=True)
        weights = None if index.weights is None else index.weights.take(index.owners.take(ends))
        yield Keyed(bits + np.int64(place << 32), np.bincount(places, weights, len(bits))[:, None])
