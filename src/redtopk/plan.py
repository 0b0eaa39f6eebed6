"""How a call of `mine` is answered: by which method and model, and what does not go with them."""

from dataclasses import fields
from typing import Any

from .candidates.problem import Dataset, Problem
from .candidates.ranking import CONDITIONAL
from .candidates.scoring import scoring_for, scoring_of
from .candidates.sizes import unless_size_explains_all
from .counting import Database, kind_counted
from .data.errors import UsageError
from .data.patterns import Kind
from .data.wording import option, setting
from .models import Model
from .options import Stages
from .preparing.target_items import add_target_items
from .reading.question import Needs
from .results.result import Result


class Plan:
    """Whatever the options alone can settle is settled, or refused, before any data is read."""

    def __init__(self, stages: Stages, on_spark: bool) -> None:
        self._stages, self._notes = stages, list[str]()
        parsing = [field.name for field in fields(stages.patterns)]
        stages.patterns.refuse(parsing, "applies only to patterns that are read, not mined")
        if stages.question.versus:
            from .models.versus.model import needs_of

            self.needs = needs_of(stages, on_spark)
            return
        if stages.filters.across_names:
            self._check_across_names()
        if on_spark:
            self._check_spark()
        self.needs = Needs(for_outcome=self._models_target(), add_target_items=add_target_items)

    def _is_conditional(self, model: type[Model[Any]] = Model) -> bool:
        """Whether no other method is named, nor an option that only the paper's methods can honour."""
        method, unfit = self._stages.ranking.method, model.unfit(self._stages.filters, self._stages.ranking)
        if method == CONDITIONAL and unfit:
            raise UsageError(f"{unfit[0]} does not go with {setting(method=CONDITIONAL)}; it needs mms or mas")
        return method in (None, CONDITIONAL) and not unfit

    def _models_target(self) -> bool:
        """Whether `--target` uses the regression model. If not, the paper's methods take it for an item."""
        filters, ranking = self._stages.filters, self._stages.ranking
        if not self._stages.question.target or ranking.method not in (None, CONDITIONAL):
            return False
        if ranking.measure not in (None, "surprise"):
            if ranking.method == CONDITIONAL and self._is_conditional():
                raise UsageError(f"{option('target')} is ranked by surprise under {setting(method=CONDITIONAL)}")
            return False
        from .models.groups.model import Outcomes

        filters.refuse(["rhs", "max_rhs_size"], f"does not go with {option('target')}, which is the right side")
        for unfit in Outcomes.unfit(filters, ranking):
            instead = f"for plain rules that end in the target, add {setting(method='mms')}"
            raise UsageError(f"{unfit} does not go with the groups of {option('target')}; {instead}")
        return True

    def _check_spark(self) -> None:
        from .spark.parts import ReadOptions

        stages, is_conditional = self._stages, self._is_conditional()
        for unfit in ReadOptions(stages.reading, stages.question, str).unfit():
            raise UsageError(unfit)
        if stages.ranking.per_item:
            return
        if not is_conditional:
            raise UsageError(
                f"on Spark, mine has only {setting(method=CONDITIONAL)} by surprise. For MAS, MMS, another measure or "
                "their filters, mine with Spark's FPGrowth and select from its patterns"
            )
        if stages.filters.rhs and stages.filters.rules:
            instead = f"{option('per_item')} with {option('rhs')} lists the single items that lead there"
            raise UsageError(f"rules for one item are an outcome, which does not work on Spark; {instead}")

    def _check_across_names(self) -> None:
        filters, ranking = self._stages.filters, self._stages.ranking
        why = f"does not go with {option('across_names')}, which is for themes, their rules and {option('per_item')}"
        self._stages.question.refuse(["target"], why)
        if ranking.per_item:
            return
        filters.refuse(["rhs"], why)
        if ranking.method not in (None, CONDITIONAL):
            raise UsageError(f"{setting(method=ranking.method)} {why}")
        for unfit in Model.unfit(filters, ranking):
            raise UsageError(f"{unfit} {why}")

    def _check_per_item(self) -> None:
        stages, why = self._stages, f"does not go with {option('per_item')}, which lists and ranks pairs in its own way"
        stages.ranking.refuse(["k", "method", "redundancy", "measure"], why)
        stages.filters.refuse(["min_size", "max_size", "max_rhs_size", "fdr"], why)
        stages.question.refuse(["target"], why)

    def _model(self, database: Database) -> type[Model[Any]] | None:
        """The model for this data, or None for the paper's methods. Only the one that is used is imported."""
        stages = self._stages
        if database.vocabulary.targets or stages.ranking.method not in (None, CONDITIONAL):
            return None
        model: type[Model[Any]]
        if database.sequential:
            from .models.journeys.model import Journeys as model
        elif database.outcome or (stages.filters.rhs and stages.ranking.measure in (None, "surprise")):
            from .models.groups.model import Outcomes as model
        else:
            from .models.themes.model import Themes as model
        if self._is_conditional(model):
            return model
        if scoring_of(stages.ranking.measure or "surprise").has_themes:  # else the measure chose, as its user knows
            unfit = model.unfit(stages.filters, stages.ranking)[0]
            self._notes.append(f"{unfit} chose {setting(method='mms')}, which picks single patterns by their overlap")
        return None

    def find(self, data: Dataset) -> Result:
        filters, ranking, run, database = self._stages.filters, self._stages.ranking, self._stages.run, data.database

        def problem(data: Dataset) -> Problem:
            gap = run.gap(default=0)
            return Problem(data, kind, scoring, filters, ranking, run.max_candidates, gap, run.explain, run.monitor)

        if database.sequential or database.vocabulary.columns:
            filters.refuse(["across_names"], f"needs baskets, and these transactions are: {data.provenance.layout}")

        if ranking.per_item:
            from .models.themes.partners import EXCESS, SHARE, Partners

            self._check_per_item()
            kind, scoring = Kind.RULE, SHARE if ranking.likeliest else EXCESS
            return Partners(problem(data)).find()

        if self._stages.question.versus:
            from .models.versus.model import compare, has_sides

            if has_sides(database):  # else it is a table with no target, which has the side for its outcome
                kind, scoring = kind_counted(database), scoring_of("surprise")
                return compare(problem(data))

        kind = filters.kind_of_picks(kind_counted(database), database.vocabulary, bool(database.outcome))
        scoring = scoring_for(kind, ranking.measure or "surprise")
        model = self._model(database)
        if kind is not Kind.RULE:
            ranking.refuse(["productive"], f"applies to rules, not to {kind}s")

        def find(data: Dataset, notes: list[str]) -> Result:
            result = model(problem(data)).find() if model else _by_search(problem(data))
            result.notes = [*self._notes, *notes, *result.notes]
            return result

        return unless_size_explains_all(find, data, scoring, self._stages.question.adjust)


def _by_search(problem: Problem) -> Result:
    from .paper.mining import mine_by_search

    return mine_by_search(problem)
