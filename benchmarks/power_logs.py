"""True findings in logs, each of the very shape that an allowance discounts. A trial says whether it is a sure pick."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd
from logs import COLUMNS
from numpy.random import Generator

import redtopk
from redtopk.data.errors import NoCandidatesError

Trial = Callable[[Generator], bool]
Axis = tuple[str, str, str, tuple[float, ...]]  # its title, the trial's keyword, the label of a step, and the steps

_START, _DAY, _DAYS = 1_700_006_400, 86_400, 120  # in Unix seconds, and the length of every export


def sweeps() -> Iterator[tuple[str, dict[str, Trial]]]:
    """Rows of four steps. Strength and size rise along a row."""
    takers: Axis = "size", "takers", "{} take it", (50, 150, 500, 1500)
    hit: Axis = "size", "hit", "{:.0%} of them", (0.2, 0.4, 0.6, 0.8)
    ago: Axis = "position", "ago", "until {} days before the end", (60, 10, 5, 0)
    lost: Axis = "strength", "lost", "{:.0%} of payments lost", (0.4, 0.6, 0.8, 1)
    shapes: dict[str, tuple[Callable[..., bool], list[Axis]]] = {
        "Direction: a step from a spring page to a summer page": (
            _across_seasons,
            [
                ("strength", "share", "{:.0%} go on", (0.25, 0.5, 0.75, 1)),
                takers,
                ("position", "day", "from day {}", (0, 40, 57, 110)),
            ],
        ),
        "Direction: a step that is also taken the other way": (
            _both_ways,
            [
                ("strength", "forth", "{:.0%} this way", (0.6, 0.7, 0.8, 0.95)),
                takers,
                ("position", "after", "after {} of 6 pages", (0, 2, 4, 6)),
            ],
        ),
        "Peers: a step into a last page that everybody reaches": (
            _into_last_page,
            [
                ("strength", "share", "{:.0%} go straight on", (0.25, 0.5, 0.75, 1)),
                takers,
                ("position", "most", "after up to {} pages", (2, 4, 8, 12)),
            ],
        ),
        "Late cases: drop-off in ten days' cases, where most end at once": (
            partial(_in_newest_cases, target="event=pay", waiting=0.1, wait=14, ago=0),
            [lost, hit, ago],
        ),
        "Late cases: drop-off in ten days' cases, where all take days": (
            partial(_in_newest_cases, target="event=pay"),
            [lost, hit, ago],
        ),
        "Late cases: slowness in ten days' cases": (
            partial(_in_newest_cases, target="duration"),
            [("strength", "delay", "{} days slower", (1, 2, 4, 8)), hit, ago],
        ),
    }
    for shape, (trial, axes) in shapes.items():
        for title, keyword, label, steps in axes:
            yield f"{shape}, by {title}", {label.format(step): partial(trial, **{keyword: step}) for step in steps}


def _log(cases: np.ndarray, days: np.ndarray, events: np.ndarray) -> pd.DataFrame:
    log = pd.DataFrame({"case": cases, "step": _START + (days * _DAY).round().astype(int), "event": events})
    return log[days < _DAYS]


def _of_sessions(rng: Generator, sessions: list[list[str]]) -> pd.DataFrame:
    events = pd.Series(sessions).explode()
    minutes = events.groupby(level=0).cumcount().to_numpy()
    days = rng.uniform(0, _DAYS - 1, len(sessions))[events.index] + minutes / 1440
    return _log(events.index.to_numpy(), days, events.to_numpy())


def _pages(rng: Generator, number: int) -> list[str]:
    return [f"page {page}" for page in rng.permutation(12)[:number]]


def _has_step(log: pd.DataFrame, step: tuple[str, str]) -> bool:
    try:
        return any(pick.core == step and not pick.could_be_chance for pick in redtopk.mine(log, k=3, **COLUMNS))
    except NoCandidatesError:
        return False


def _across_seasons(rng: Generator, share: float = 0.8, takers: int = 200, day: int = 57) -> bool:
    """In one week, some of 2,000 users see `spring`, and a share of them `summer` within a day."""
    days = rng.uniform(0, _DAYS, 10_000)
    is_seasonal = rng.random(len(days)) < 0.1
    pages = np.where(is_seasonal, np.where(days < _DAYS / 2, "spring", "summer"), rng.integers(10, size=len(days)))
    users, starts, going_on = rng.permutation(2000)[:takers], day + rng.uniform(0, 7, takers), int(share * takers)
    logs = [
        _log(rng.integers(2000, size=len(days)), days, pages),
        _log(users, starts, np.full(takers, "spring")),
        _log(users[:going_on], starts[:going_on] + rng.random(going_on), np.full(going_on, "summer")),
    ]
    return _has_step(pd.concat(logs, ignore_index=True), ("spring", "summer"))


def _both_ways(rng: Generator, forth: float = 0.8, takers: int = 300, after: int = 3) -> bool:
    sessions = [_pages(rng, 6) for _ in range(2000)]
    for session in sessions[:takers]:
        session[after:after] = ["list", "map"] if rng.random() < forth else ["map", "list"]
    return _has_step(_of_sessions(rng, sessions), ("list", "map"))


def _into_last_page(rng: Generator, share: float = 0.8, takers: int = 200, most: int = 6) -> bool:
    """Those who do not go straight on see the `offer` anywhere between the first page and the last."""
    sessions = [_pages(rng, number) for number in rng.integers(1, most + 1, 2000)]
    for session in sessions[:takers]:
        session.insert(len(session) if rng.random() < share else rng.integers(len(session) + 1), "offer")
    return _has_step(_of_sessions(rng, [["home", *pages, "checkout"] for pages in sessions]), ("offer", "checkout"))


def _in_newest_cases(
    rng: Generator,
    target: str,
    lost: float = 0.8,
    delay: float = 3,
    hit: float = 0.5,
    ago: int = 5,
    waiting: float = 1,
    wait: float = 3,
) -> bool:
    """Of 3,000 cases, some of ten days' meet a `fault`. The share `waiting` take `wait` days on average to end."""
    cases, starts = np.arange(3000), rng.uniform(0, _DAYS, 3000)
    is_hit = (abs(_DAYS - ago - 5 - starts) < 5) & (rng.random(len(cases)) < hit)
    ends = starts + 0.002 + rng.exponential(np.where(rng.random(len(cases)) < waiting, wait, 0.01))
    if target == "duration":
        ends += delay * is_hit
    else:
        ends[rng.random(len(cases)) > 0.6 * (1 - lost * is_hit)] = _DAYS  # these never pay
    logs = [
        _log(cases, starts, np.full(len(cases), "open")),
        _log(cases, starts + 0.001, np.where(is_hit, "fault", rng.choice(["mail", "phone", "form"], len(cases)))),
        _log(cases, ends, np.full(len(cases), "pay")),
    ]
    log = pd.concat(logs, ignore_index=True)
    picks = redtopk.mine(log, k=3, target=target, **COLUMNS)
    direction = "higher" if target == "duration" else "lower"
    return any("fault" in pick.lhs and pick.direction == direction and not pick.could_be_chance for pick in picks)
