"""How a call of `mine` is answered: by which method and model, and what does not go with them."""

from dataclasses import fields
from typing import Any

from .candidates.problem import Dataset, Problem
from .candidates.ranking import CONDITIONAL
from .candidates.scoring import scoring_of
from .candidates.sizes import unless_size_explains_all
from .counting import Database
from .counting.index import Index
from .data.errors import UsageError
from .data.wording import option, setting
from .models import Conditional, Model
from .options import Stages
from .reading.question import Needs, PatternText
from .results.result import Result


class Plan:
    """Whatever the options alone can settle is settled, or refused, before any data is read."""

    def __init__(self, stages: Stages, on_spark: bool) -> None:
        self._stages = stages
        self._notes: list[str] = []
        parsing = [field.name for field in fields(stages.patterns)]
        stages.patterns.refuse(parsing, "applies only to patterns that are read, not mined")
        if stages.filters.across_names and not stages.question.versus:
            self._check_across_names()
        self._asked = _model_asked_for(stages)
        if self._asked:
            self._asked.check(stages, on_spark)
        if on_spark:
            self._check_spark()
        self.needs = Needs(for_outcome=bool(stages.question.versus) or self._models_target())

    def _is_conditional(self, model: type[Conditional[Any]] = Conditional) -> bool:
        """Whether no other method is named, nor an option that only the paper's methods can honour."""
        method = self._stages.ranking.method
        unfit = model.unfit(self._stages.filters, self._stages.ranking)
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
        if unfit := Outcomes.unfit(filters, ranking):
            instead = f"for plain rules that end in the target, add {setting(method='mms')}"
            raise UsageError(f"{unfit[0]} does not go with the groups of {option('target')}; {instead}")
        return True

    def _check_spark(self) -> None:
        from .spark.parts import ReadOptions

        stages, is_conditional = self._stages, self._is_conditional()
        if unfit := ReadOptions(stages.reading, stages.question, PatternText()).unfit():
            raise UsageError(unfit[0])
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
        if unfit := Conditional.unfit(filters, ranking):
            raise UsageError(f"{unfit[0]} {why}")

    def _model(self, database: Database) -> type[Model]:
        """The model for this data. Only the one that is used is imported."""
        stages = self._stages
        has_side_for_outcome = stages.question.versus and not (
            isinstance(database, Index) and database.transactions.side
        )
        if self._asked and not has_side_for_outcome:  # which a table with no target has
            return self._asked
        if database.vocabulary.targets or stages.ranking.method not in (None, CONDITIONAL):
            return _BySearch
        model: type[Conditional[Any]]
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
        return _BySearch

    def find(self, data: Dataset) -> Result:
        stages, database = self._stages, data.database
        if database.sequential or database.vocabulary.columns:
            stages.filters.refuse(
                ["across_names"], f"needs baskets, and these transactions are: {data.provenance.layout}"
            )
        model = self._model(database)
        kind, scoring = model.kind_and_scoring(stages, database)

        def find(data: Dataset, notes: list[str]) -> Result:
            run = stages.run
            limits = run.max_candidates, run.gap(default=0)
            result = model(
                Problem(data, kind, scoring, stages.filters, stages.ranking, *limits, run.explain, run.monitor)
            ).find()
            result.notes = [*self._notes, *notes, *result.notes]
            return result

        if model is self._asked:
            return find(data, [])
        return unless_size_explains_all(find, data, scoring, stages.question.adjust)


def _model_asked_for(stages: Stages) -> type[Model] | None:
    """The model that an option chooses, whatever the data."""
    if stages.question.versus:
        from .models.versus.model import Changes

        return Changes
    if stages.ranking.per_item:
        from .models.themes.partners import Partners

        return Partners
    return None


class _BySearch(Model):
    """The paper's methods, on patterns that are mined for them."""

    def find(self) -> Result:
        from .paper.mining import mine_by_search

        return mine_by_search(self.problem)
