"""The notes that any result may need, whatever its method."""

from ..candidates.shortfalls import other_views
from ..chance.copies import copy_effect
from ..chance.surprise import CHANCE
from ..counting import Database
from ..data.notes import Routine, RowsLeftOut, worded
from ..data.schema import Role
from ..data.wording import Message, plural, quote_all, setting
from .result import Result

_SHOWN_ROLES = (Role.ID, Role.ITEM, Role.CUSTOMER, Role.TIME)


def all_notes(result: Result) -> tuple[Message, ...]:
    """Those on the input, then the method's own, and then those on the findings."""
    notes = [*worded(result.provenance.notes), *_case_note(result.data.database), *result.notes]
    if result.asked and len(result.findings) < result.asked:
        notes.append(f"asked for {result.asked:,} picks, but found only {plural(len(result.findings), 'candidate')}")
    if result.allows_for_chance or result.measure == "surprise":  # saved picks have only the latter
        notes += _copies_note(result)
    if result.allows_for_chance and result.findings:
        notes += _factor_note(result) + ([] if result.summary else _chance_note(result))  # a summary says that itself
    return tuple(map(Message, notes))


def brief_notes(result: Result) -> list[str]:
    """For a terminal. Where there are more than two routine ones, a few short lines stand for them."""
    provenance = result.provenance
    routine = worded(note for note in provenance.notes if isinstance(note, Routine | RowsLeftOut))
    is_routine = set(map(Message, routine + _factor_note(result))).__contains__
    if sum(map(is_routine, result.notes)) <= 2:
        return list(result.notes)
    columns = {role: [column.name for column in result.schema if column.role is role] for role in _SHOWN_ROLES}
    roles = [f"{role} {quote_all(names, 3)}" for role, names in columns.items() if names]
    lines = [f"read {plural(result.n_transactions, result.unit)}" + (f": {', '.join(roles)}" if roles else "")]
    left_out = f"left out {provenance.n_left_out:,} of {plural(provenance.n_rows, 'row')}"
    returns = f", {provenance.returns:,} of them returns" if provenance.returns else ""
    lines.append(f"{left_out}{returns}; -v says more" if provenance.n_left_out else "-v says more on how it was read")
    return [*lines, *(note for note in result.notes if not is_routine(note))]


def _case_note(database: Database) -> list[str]:
    groups = database.vocabulary.case_variants()
    if not groups:
        return []
    more = f" and {plural(len(groups) - 1, 'more such group')}" if len(groups) > 1 else ""
    advice = f"{setting(ignore_case=True)} merges them"
    return [f"these items differ only in letter case, or invisibly: {quote_all(groups[0])}{more}; {advice}"]


def _copies_note(result: Result) -> list[str]:
    effect, unit = copy_effect(result.data.database), result.provenance.unit
    if effect == 1:
        return []
    return [f"many {unit}s are exact copies that chance cannot explain, so {effect:.1f} {unit}s count as one"]


def _factor_note(result: Result) -> list[str]:
    if not result.factor_columns:
        return []
    allowed = f"allowed for items that merely sell at the same times or places, by {quote_all(result.factor_columns)}"
    return [f"{allowed}; {setting(adjust='size')} turns that off"]


def _chance_note(result: Result) -> list[str]:
    doubtful, picks = sum(finding.is_doubtful for finding in result.findings), len(result.findings)
    if not doubtful:
        return []
    if doubtful < picks:
        unsettled = ", and did not hold" if result.validation_name else ""
        return [f"{doubtful:,} of the {picks:,} picks could be chance, with a p_chance above {CHANCE}{unsettled}"]
    verdict = f"nothing {'else' if result.set_aside else 'here'} beats chance: every pick has a p_chance above {CHANCE}"
    advice = other_views(result.data.database, result.for_commonest)
    return [f"{verdict}. {advice}" if advice else verdict]
