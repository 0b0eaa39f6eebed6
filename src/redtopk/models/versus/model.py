"""The model of `--versus`: which comparison the transactions allow, and its result."""

import math
from collections.abc import Sequence
from dataclasses import fields
from typing import Any

from ...candidates.problem import Dataset
from ...candidates.ranking import CONDITIONAL
from ...candidates.scoring import Scoring, scoring_of
from ...counting import Database, kind_counted
from ...data.errors import UsageError
from ...data.patterns import Kind, PatternFile, Saved
from ...data.wording import option, setting
from ...options import Stages
from ...results.result import Result
from .. import Model
from .contrast import Claim, Contrast
from .figure import FigureContrast
from .findings import NEW, ROSE, Change
from .shares import ItemContrast, StepContrast

_HONOURED = ("exclude", "max_size", "min_count", "min_support")


def contrast_for(database: Database) -> Contrast:
    if database.outcome:
        return FigureContrast(database)
    return StepContrast(database) if database.sequential else ItemContrast(database)


class Changes(Model):
    @classmethod
    def check(cls, stages: Stages, on_spark: bool) -> None:
        why = f"does not go with {option('versus')}"
        if on_spark:
            raise UsageError(f"{option('versus')} does not work on Spark; compare a sample on one machine")
        stages.filters.refuse([field.name for field in fields(stages.filters) if field.name not in _HONOURED], why)
        stages.ranking.refuse(["per_item", "redundancy", "productive"], why)
        stages.run.refuse(["max_gap"], why)
        for name, usual in (("method", CONDITIONAL), ("measure", "surprise")):
            if getattr(stages.ranking, name) not in (None, usual):
                raise UsageError(f"{setting(**{name: getattr(stages.ranking, name)})} {why}")

    @classmethod
    def kind_and_scoring(cls, stages: Stages, database: Database) -> tuple[Kind, Scoring]:
        return kind_counted(database), scoring_of("surprise")

    def find(self) -> Result:
        problem = self.problem
        contrast = contrast_for(problem.database)
        if not problem.database.outcome:
            problem.filters.refuse(
                ["max_size"], f"needs {option('target')} or a total, since items and steps are compared singly"
            )
        claims = contrast.search(problem.filters, problem.ranking.k)
        return _result(contrast, contrast.findings(claims, as_found=True), problem.data)


def read_back(read: PatternFile, data: Dataset, k: int) -> Result:
    """Saved changes, as they are in these transactions."""
    patterns, saved, claims = read.patterns, read.saved_by_pattern()[:k], []
    names = patterns.vocabulary.names
    for place, pick in enumerate(saved):
        items = [item for part in patterns.parts(place) for item in part]
        if max(items) < len(names):
            change, contribution = pick.cells["change"], pick.cells.get("contribution")
            is_up = not contribution.startswith("-") if contribution else change in (NEW, ROSE)
            claims.append(Claim(change, tuple(names[item] for item in items), is_up, pick.gain, pick.p_chance))
    contrast = contrast_for(data.database)
    findings, notes = contrast.findings(claims, as_found=True), list(read.notes)
    if len(claims) < len(saved) or not all(map(_is_as_saved, findings, saved)):
        findings = contrast.findings(claims, as_found=False)
        notes.append(read.other_data_note(data.provenance.unit))
    if len(claims) < len(saved):
        notes.append(f"skipped {len(saved) - len(claims):,} of the changes, which no transaction contains")
    result = _result(contrast, findings, data)
    result.notes = [*notes, *result.notes]
    result.patterns_name, result.n_patterns = read.origin.name, len(patterns)
    return result


def _is_as_saved(finding: Change, saved: Saved) -> bool:
    """Otherwise its test is of other data, or of another figure."""
    is_same_figure = getattr(finding, "outcome", None) == saved.cells.get("outcome")
    return (
        is_same_figure
        and finding.count == saved.support_count
        and math.isclose(finding.support, saved.support, rel_tol=1e-6)
    )


def _result(contrast: Contrast, findings: Sequence[Any], data: Dataset) -> Result:
    return Result(
        findings=findings,
        finding_type=contrast.finding_type,
        data=data,
        kind=kind_counted(data.database),
        method=CONDITIONAL,
        how="between the sides",
        scoring=scoring_of("surprise"),
        measure="surprise",
        objective=sum(finding.gain for finding in findings),
        n_patterns=contrast.possible,
        n_candidates=len(findings),
        asked=None,
        notes=contrast.notes(),
        summary=contrast.summary(findings, data.provenance.unit),
    )
