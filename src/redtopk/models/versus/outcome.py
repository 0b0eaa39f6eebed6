"""Why an outcome differs between the sides: groups whose rate changed, and groups whose share did."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ...candidates.filters import Filters
from ...chance.inference import Z_95
from ...chance.regression import Fit, Mean, Terms
from ...chance.sides import Slope
from ...chance.surprise import CHANCE, p_of_group
from ...counting import Database
from ...counting.groups import Conjunction
from ...data.errors import UsageError
from ...data.wording import option, quote
from ...results.digits import Digits
from ...results.finding import in_braces
from ...results.result import Summary
from ..subgroups.limits import Limits
from ..subgroups.naming import names_of
from ..subgroups.study import Definition, Study
from .contrast import Claim, Contrast, interval
from .findings import MIX, RATE, GroupChange, statistic_of, up_or_down
from .sure import Sure, SureGroups

_MOST_CONTROLS = 20  # for the side, and again for the outcome


class Term(NamedTuple):
    """A term of the one regression from which the contributions come."""

    contribution: float
    surprise: float  # z² / 2 of its weight


class OutcomeContrast(Contrast):
    finding_type = GroupChange

    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self._study = Study(database, [])
        self._study.clusters = self.sides.clusters
        target, *others = self._study.targets
        if others:
            raise UsageError(
                f"{option('versus')} needs a target that is yes or no, or a number; name one value, such as "
                f"{quote(target.name)}"
            )
        self._outcome, self._y = str(target.name), target.fit.y.astype(float)
        self._vocabulary, self._filters = self._study.groups.vocabulary, Filters()
        self._overall = self.sides.means(self._y, self._study.flags((), {}))
        (before, after, error), is_rate = self._overall, not isinstance(target.fit, Mean)
        margin = Z_95 * error or after - before  # the digits show the interval of the overall difference
        self._digits = Digits.apart([(0, margin)], is_rate, least=int(is_rate))

    @property
    def possible(self) -> int:
        return len(self._vocabulary) * (len(self._vocabulary) + 1) // 2

    def _terms(self, groups: Sequence[Conjunction], with_side: bool = True) -> Terms:
        terms = self._study.first_terms[0]
        terms = terms.with_pick(self.sides.is_after) if with_side else terms
        for group in groups:
            terms = terms.with_pick(self._study.flags(group, {}))
        return terms

    def _sure(self, fit: Fit, terms: Terms, filters: Filters) -> SureGroups:
        limits = Limits.of(filters, self._vocabulary, None, self.index.total, is_higher_only=False)
        return SureGroups(self._study, fit, limits, self.sides, terms)

    @cached_property
    def _shifts(self) -> list[Sure]:
        """The groups whose share differs between the sides."""
        fit = Mean(self.sides.after, self.sides.weights)
        return self._sure(fit, self._terms([], with_side=False), self._filters).first(_MOST_CONTROLS)

    def search(self, filters: Filters, k: int) -> list[Claim]:
        self._filters = filters
        moved = [sure.group for sure in self._shifts]
        levels = self._sure(Mean(self._y, self.sides.weights), self._terms(moved), Filters()).first(_MOST_CONTROLS)
        controls = moved + [sure.group for sure in levels]
        rates = self._sure(Slope(self._y, self.sides, len(controls)), self._terms(controls), filters).fewest(k)
        rates = [sure._replace(group=self._that_changed(sure.group)) for sure in rates]

        of_mixes, of_rates = self._regression(moved, [sure.group for sure in rates])
        found = [(RATE, sure, term) for sure, term in zip(rates, of_rates, strict=True)]
        for sure, term in zip(self._shifts, of_mixes, strict=True):
            p_level = min(2 * len(moved) * math.exp(-term.surprise), 1)
            if p_level <= CHANCE and self._digits.shows(term.contribution):
                found.append((MIX, sure._replace(p_chance=max(sure.p_chance, p_level)), term))
        found.sort(key=lambda entry: -abs(entry[2].contribution))
        return [
            Claim(change, tuple(self._vocabulary.names[c] for c in sure.group), term.contribution > 0, *sure[1:])
            for change, sure, term in found[:k]
        ]

    def _that_changed(self, group: Conjunction) -> Conjunction:
        """The search names the smaller part of a split. If only the other part changed, that is the finding."""
        inside = self._study.flags(group, {})
        before, after, error = self.sides.means(self._y, inside)
        if len(group) > 1 or abs(after - before) > Z_95 * error:
            return group
        allowed = Limits.of(self._filters, self._vocabulary, None, self.index.total, is_higher_only=False).allowed
        within, outside = self._study.groups.singles(np.array([inside, ~inside], float))
        opposites = np.flatnonzero(allowed & (within < 0.5) & (outside > np.count_nonzero(~inside) - 0.5))
        return (int(opposites[0]),) if len(opposites) else group

    def _regression(self, moved: list[Conjunction], changed: list[Conjunction]) -> tuple[list[Term], list[Term]]:
        """The terms for the level of each moved group, and for the slope of each changed one."""
        levels, weights = list(dict.fromkeys([*moved, *changed])), self.sides.weights
        terms = self._terms(levels)
        slopes = terms.picks[:, :1] * terms.picks[:, [1 + levels.index(group) for group in changed]]
        terms = terms._replace(picks=np.hstack([terms.picks, slopes]))
        fitted, by_term = terms.least_squares(self._y, weights)
        before, after = (terms.total(own) @ terms.picks / own.sum() for own in self.sides.each)

        def term(column: int) -> Term:
            x, others = terms.picks[:, column].take(terms.cells), np.delete(terms.picks, column, axis=1)
            x = x - terms._replace(picks=others).least_squares(x, weights)[0]
            error = max(self.sides.standard_error(x, self._y - fitted), 1e-12 * float(np.abs(self._y).max()), 1e-100)
            contribution = by_term[column] * (after[column] - before[column])
            return Term(float(contribution), float((by_term[column] / error) ** 2 / 2))

        of_levels = [term(1 + levels.index(group)) for group in moved]
        return of_levels, [term(1 + len(levels) + place) for place in range(len(changed))]

    def measure(self, claims: Sequence[Claim]) -> list[dict[str, Any]]:
        groups = [tuple(sorted(map(self._vocabulary.find, claim.names))) for claim in claims]
        mixes, rates = ([g for g, c in zip(groups, claims, strict=True) if c.change == kind] for kind in (MIX, RATE))
        moved = list(dict.fromkeys([*mixes, *(sure.group for sure in self._shifts)]))
        of_mixes, of_rates = self._regression(moved, rates)
        terms = {MIX: dict(zip(moved, of_mixes, strict=False)), RATE: dict(zip(rates, of_rates, strict=True))}
        return [self._row(claim, g, terms[claim.change][g]) for claim, g in zip(claims, groups, strict=True)]

    def _row(self, claim: Claim, group: Conjunction, term: Term) -> dict[str, Any]:
        inside, surprise = self._study.flags(group, {}), term.surprise
        share_before, share_after, share_error = self.sides.means(inside.astype(float), self._study.flags((), {}))
        if claim.change == MIX:
            surprise = min(surprise, ((share_after - share_before) / max(share_error, 1e-12)) ** 2 / 2)
        if (term.contribution > 0) != claim.is_up:
            surprise = 0.0
        before, after, error = self.sides.means(self._y, inside)
        statistic = statistic_of(self._digits)
        row = names_of(self._vocabulary, Definition(0, group)) if min(group) >= 0 else _absent(claim)
        row |= {"pattern": in_braces(row["parts"][0]), "items": row["lhs"], "outcome": self._outcome}
        row |= {"significance": surprise, "p_chance": p_of_group(surprise, len(self._vocabulary), len(group))}
        row |= {"share_before": share_before, "share_after": share_after, "contribution": term.contribution}
        row |= {f"{statistic}_before": before, f"{statistic}_after": after} | interval(before, after, error)
        return row | {"inside": inside, "digits": self._digits}

    def summary(self, findings: Sequence[GroupChange], unit: str) -> Summary:
        (before, after, error), digits = self._overall, self._digits
        figures = interval(before, after, error)
        rest = after - before - sum(finding.contribution for finding in findings)
        headline = f"{self._outcome}: {digits.level(before)} -> {digits.level(after)} where {self.side}, "
        headline += up_or_down(digits, *figures.values())
        if figures["difference_low"] <= 0 <= figures["difference_high"]:
            headline += ", which could be chance"
        if not findings:
            headline += ", and no group differs from that"
        record = self._record(
            outcome=self._outcome, statistic=statistic_of(digits), before=before, after=after, **figures, rest=rest
        )
        return Summary(headline, [f"the rest: {digits.signed(rest)}{digits.points}"] if findings else [], record)


def _absent(claim: Claim) -> dict[str, Any]:
    """The names of a group that these transactions lack."""
    return {"lhs": claim.names, "conditions": (), "parts": [list(claim.names)]}
