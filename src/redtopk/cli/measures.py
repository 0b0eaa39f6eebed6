"""What `redtopk measures` prints."""

import textwrap

from ..data.errors import UsageError
from ..data.wording import quote
from ..measures.criteria import CRITERIA, REMARKS, profile
from ..measures.formulas import MEASURES, NOTATION, Measure, measure_named
from ..output.gaia import Advice, advise
from .streams import emit

_CREDIT = (
    "The measures and criteria are those of Lenca, Meyer, Vaillant and Lallich, EJOR 184(2), 2008. Except for lift "
    "and bayes-factor, threshold and clarity are model-labelled †."
)


def show(name: str | None, tolerant: bool | None, weight: tuple[str], prefer: tuple[str], plot: str | None) -> None:
    if tolerant is None and not (weight or prefer or plot):
        lines = _explanation(measure_named(name)) if name else _listing()
    elif name:
        raise UsageError("give the name of a measure or your preferences, not both")
    else:
        try:
            weights = {criterion: float(value) for criterion, value in _pairs(weight, "--weight").items()}
        except ValueError:
            raise UsageError("--weight takes a criterion and a number, such as clarity=3") from None
        advice = advise(tolerant is not False, weights, _pairs(prefer, "--prefer"))
        if plot:
            advice.plot(plot)
        lines = _ranking(advice)
    emit("".join(line + "\n" for line in lines))


def _pairs(texts: tuple[str], flag: str) -> dict[str, str]:
    for text in texts:
        if "=" not in text:
            raise UsageError(
                f"{flag} takes CRITERION=VALUE, not {quote(text)}. The criteria are: {', '.join(CRITERIA)}"
            )
    return {name.strip(): value.strip() for name, _, value in (text.lower().partition("=") for text in texts)}


def _paragraph(text: str, indent: int = 0) -> list[str]:
    return textwrap.wrap(text, 80, initial_indent=" " * indent, subsequent_indent=" " * indent, break_on_hyphens=False)


def _meaning(measure: Measure, indent: int = 0) -> list[str]:
    return _paragraph(f"{measure.meaning} {REMARKS.get(measure.name, '')}", indent)


def _listing() -> list[str]:
    lines = []
    for measure in MEASURES.values():
        sides = profile(measure.name) or {}
        traits = "; ".join(CRITERIA[criterion].sides[side] for criterion, side in sides.items())
        lines += [f"{measure.name} = {measure.formula}", *_meaning(measure, 4)]
        lines += [*_paragraph(f"It {traits}." if traits else "", 4), ""]
    lines += [*_paragraph(NOTATION), "", "The eight criteria, and their sides for --weight and --prefer:"]
    for name, criterion in CRITERIA.items():
        lines += [f"  {name}: {', '.join(criterion.sides)}", *_paragraph(criterion.question, 6)]
    return [*lines, "", *_paragraph(_CREDIT), "", "For advice: redtopk measures --tolerant, or --intolerant"]


def _explanation(measure: Measure) -> list[str]:
    lines = [f"{measure.name} = {measure.formula}", "", *_meaning(measure), ""]
    if sides := profile(measure.name):
        lines += [f"  {name:<13} {side:<12} {CRITERIA[name].sides[side]}" for name, side in sides.items()]
        lines += ["", *_paragraph(NOTATION), "", *_paragraph(_CREDIT)]
    return lines


def _ranking(advice: Advice) -> list[str]:
    lines = [f" #  {'measure':<22} net flow"]
    lines += [f"{rank:>2}  {name:<22} {flow:>+8.3f}" for rank, (name, flow) in enumerate(advice.ranking, 1)]
    lines += ["", *_paragraph(advice.reason()), "", "Ranked by PROMETHEE II, for these preferences:"]
    return lines + [
        f"  {name:<13} {advice.preferred[name]:<12} {weight:>6.1%}" for name, weight in advice.weights.items()
    ]
