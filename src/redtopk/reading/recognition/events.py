"""Whether a table is a log of events, and which columns hold their times, their ends and their lifecycle."""

import re
from collections import defaultdict
from itertools import pairwise

from ..columns.cells import MISSING, as_number, is_date
from ..columns.names import TRANSITIONS, Hint
from ..columns.profile import Profile, unix_unit
from ..columns.sample import SAMPLE_ROWS, Sample
from .roles import ITEM_HINTS, Roles, case_columns, filled_columns, sequence_ids

_WITH_ORDER = 0.9  # of an order export's rows, at least; a log has an order's id only where someone bought
_LATER = 1 / 4  # of a sequence's further rows, at least, bring a new day; fewer merely cross midnight
_OF_A_LOG = (Hint.TIME, Hint.CASE, Hint.SESSION, Hint.CUSTOMER, Hint.ORDER, Hint.KEY, *ITEM_HINTS)


def log_time(sample: Sample, roles: Roles) -> int | None:
    """The column that orders a log: that of the options, or the times within a case, a session or a visitor."""
    if roles.time is not None or roles.ids:
        return roles.time
    ids = sequence_ids(sample, roles)
    if not ids or not _has_events(sample, roles, ids):
        return None
    times = _free_times(sample, roles)
    is_session = ids[-1] in sample.proposed(Hint.SESSION) and not case_columns(sample, roles)
    if sample.combinations(*ids) == len(sample.rows):  # in a busy log, nobody comes back within the first rows
        has_only_log_columns = len(sample.proposed(*_OF_A_LOG)) == len(sample.names)
        is_likely = has_only_log_columns or (is_session and not roles.wants_table)
        return times[0] if times and is_likely and len(sample.rows) >= SAMPLE_ROWS / 2 else None
    moving = [column for column in times if _moves_on(sample, ids, column)]
    return next(iter(moving if is_session else moving or times), None)


def _has_events(sample: Sample, roles: Roles, ids: tuple[int, ...]) -> bool:
    """Whether the rows are events, and neither the lines of orders nor the rows of a table of attributes."""
    events = sample.proposed(Hint.EVENT)
    if events and case_columns(sample, roles):
        return True
    if _has_orders(sample, roles) or (roles.wants_table and ids[-1] in roles.reserved):
        return False
    explaining = (roles.reserved & roles.tested) - {*sample.proposed(Hint.TIME)} if roles.wants_table else set()
    if any(sample.combinations(*ids, column) > sample.combinations(*ids) for column in explaining):
        return False  # the question is about single rows
    if events:
        return True
    has_items = roles.item is not None or bool(sample.proposed(*ITEM_HINTS))
    return has_items and ids[-1] in sample.proposed(Hint.SESSION) and not sample.proposed(Hint.QUANTITY)


def _has_orders(sample: Sample, roles: Roles) -> bool:
    repeating = [column for column in sample.find(["id"]) if not sample.columns[column].are_distinct]
    for column in filled_columns(sample, roles, Hint.ORDER) + repeating:
        known = sum(str(cell).strip().lower() not in MISSING for cell in sample.columns[column].filled)
        if known >= _WITH_ORDER * len(sample.rows):
            return True
    return False


def time_columns(sample: Sample) -> list[int]:
    """The columns that may hold times, the likeliest first. When an event ended, or was uploaded, comes last."""
    dated = [column for column, cells in enumerate(sample.columns) if cells.are_dates]
    later = sample.proposed(Hint.END, Hint.UPLOAD)
    return sorted(dict.fromkeys(sample.proposed(Hint.TIME) + dated), key=later.__contains__)


def _free_times(sample: Sample, roles: Roles) -> list[int]:
    """The columns whose values are times, and that the options leave free to order the events."""
    named, columns = filled_columns(sample, roles, Hint.TIME), sample.columns
    if any(re.match(r"\d\d?:\d\d", str(columns[c].filled[0])) for c in named):
        return []  # the clock is apart from the date
    cases = case_columns(sample, roles) or filled_columns(sample, roles, Hint.SESSION)
    times = [
        c for c in time_columns(sample) if _are_times(columns[c]) or (cases and _sorted(columns[c], columns[cases[0]]))
    ]
    free = [column for column in times if column not in roles.reserved and column != roles.item]
    return free or [column for column in times if column in roles.tested and not roles.wants_table]


def _are_times(cells: Profile) -> bool:
    """Seconds since 1970, or mostly dates: reading them then names the line of an odd one."""
    return bool(unix_unit(min(cells.numbers or [0]))) or sum(map(is_date, cells.texts)) > len(cells.texts) / 2


def _sorted(cells: Profile, cases: Profile) -> bool:
    """Whether numbers rise within each case, or fall within each, as times do and durations do not."""
    times = defaultdict(list)
    for case, cell in zip(cases.all, cells.all, strict=True):
        if (time := as_number(cell)) is not None:
            times[str(case)].append(time)
    directions = {later > earlier for run in times.values() for earlier, later in pairwise(run) if later != earlier}
    return len(directions) == 1


def _moves_on(sample: Sample, ids: tuple[int, ...], time: int) -> bool:
    """Whether the times differ within a sequence."""
    sequences, cells = sample.combinations(*ids), sample.columns[time]
    later = sample.combinations(*ids, time) - sequences
    are_days = cells.numbers is None and not any(":" in text for text in cells.texts)
    return later >= _LATER * (len(sample.rows) - sequences) if are_days else later > 0


def end_column(sample: Sample, roles: Roles, ids: tuple[int, ...], time: int) -> int | None:
    """The column that says when each activity ended."""
    named = [column for column in filled_columns(sample, roles, Hint.END) if column not in (time, *roles.reserved)]
    has_dates = sample.columns[time].numbers is None
    alike = [c for c in named if (_are_times(sample.columns[c]) if has_dates else sample.columns[c].numbers)]
    return next((column for column in alike if _moves_on(sample, ids, column)), None)


def lifecycle_column(sample: Sample, roles: Roles, item: int) -> int | None:
    """The column that tells an activity's completion from its start, unless the options have a use for it."""
    for column, cells in enumerate(sample.columns):
        if column in (item, *roles.reserved, *roles.tested):
            continue
        stages = {text.strip().lower() for text in cells.texts}
        is_evident = column in sample.proposed(Hint.LIFECYCLE) or ("start" in stages and stages <= TRANSITIONS)
        if is_evident and "complete" in stages:
            return column
    return None
