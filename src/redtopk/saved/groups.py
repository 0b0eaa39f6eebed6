"""Groups that we saved, read back. They are counted as `--validate` counts them: in order, each given those before."""

from ..candidates.problem import Dataset
from ..candidates.ranking import CONDITIONAL
from ..candidates.scoring import scoring_of
from ..data.errors import NoCandidatesError
from ..data.patterns import Kind, PatternFile, Saved
from ..data.wording import plural
from ..models import Model
from ..models.groups.describing import describe
from ..models.groups.findings import Group
from ..models.subgroups.study import Study
from ..results.result import Result


def read_back(read: PatternFile, data: Dataset, k: int) -> Result:
    """`read` has the groups' conditions as itemsets."""
    patterns, saved, notes = read.patterns, read.saved_by_pattern(), list(read.notes)
    study = Study(data.database, list(dict.fromkeys(pick.cells["outcome"] for pick in saved)))
    names = patterns.vocabulary.names
    places = [place for place in range(len(patterns)) if patterns.codes[place].max() < len(names)]
    if not places:
        raise NoCandidatesError(f"no candidates are left: no group of {read.origin.name} occurs in these transactions")
    if len(places) < len(patterns):
        notes.append(f"skipped {plural(len(patterns) - len(places), 'pattern')} that no transaction contains")
    definitions, places = [], places[:k]
    for place in places:
        pick = saved[place]
        conditions = [names[item] for item in sorted(patterns.codes[place].tolist())]
        definition = study.define(
            pick.cells["outcome"], conditions, [name for name in conditions if name in pick.cells.get("given", "")]
        )
        definitions.append(definition._replace(is_higher=not pick.is_lower))
    groups = describe(study, definitions)
    if all(_is_as_saved(group, saved[place]) for group, place in zip(groups, places, strict=True)):
        for group, place in zip(groups, places, strict=True):  # only the search knew how many cuts it had tried
            group.p_chance = max(saved[place].p_chance, group.p_chance or 0)
    else:
        notes.append(read.other_data_note(data.provenance.unit))
    return Result(
        findings=groups,
        finding_type=type(groups[0]),
        data=data,
        kind=Kind.RULE,
        method=CONDITIONAL,
        how=Model.how,
        scoring=scoring_of("surprise"),
        measure="surprise",
        objective=sum(group.gain for group in groups),
        n_patterns=len(patterns),
        n_candidates=len(places),
        asked=k,
        notes=notes,
        patterns_name=read.origin.name,
    )


def _is_as_saved(group: Group, saved: Saved) -> bool:
    has_counts = (group.rows, group.count) == (saved.rows, saved.support_count)
    return has_counts and abs(group.support - saved.support) <= 1e-6 * saved.support
