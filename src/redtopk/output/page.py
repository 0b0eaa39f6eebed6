"""One self-contained HTML page, from the template for the kind of findings. Names in its pictures stay text."""

import math
import os
import re
from collections.abc import Callable
from typing import Any

import jinja2
from markupsafe import Markup

from .. import __version__
from ..chance.surprise import CHANCE
from ..data.patterns import Kind
from ..data.schema import by_meaning
from ..data.wording import plural, printable
from ..measures.formulas import MEASURES
from ..results.explain import SIMILAR
from ..results.result import Findings, Pick
from . import Style, fields, sentences, step_map

_QUOTED = re.compile(r"""(?<!\w)('.*?'|".*?")(?!\w)""")


def render(findings: Findings, style: Style) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.globals.update(
        findings=findings,
        firm=[pick for pick in findings if not pick.is_doubtful],
        doubtful=[pick for pick in findings if pick.is_doubtful],
        title=style.title,
        file_name=os.path.basename(findings.provenance.name),
        command=style.command,
        unit=sentences.unit(findings),
        meaning=MEASURES[findings.measure].meaning if findings.computed else None,
        columns=by_meaning(findings.schema),
        say=lambda sentence, *pick: _with_names(sentence, findings, *pick),
        with_quotes=lambda text: _isolated(_QUOTED.split(printable(text)), "<bdi>{}</bdi>"),
        axis=Axis,
        partners=_partners,
        step_map=step_map,
        fields=fields,
        sentences=sentences,
        plural=plural,
        chance=CHANCE,
        similar=SIMILAR,
        version=__version__,
    )
    return environment.get_template(f"{_template(findings)}.html").render()


def _template(findings: Findings) -> str:
    if findings.method == "per-item":
        return "partners"
    if findings[0].direction:
        return "outcomes"
    if findings.method != "conditional":
        return "patterns"
    return {Kind.ITEMSET: "themes", Kind.RULE: "rules", Kind.SEQUENCE: "journeys"}[findings.kind]


def _with_names(sentence: Callable[..., str], *arguments: Any) -> Markup:
    """NUL marks the names, and `printable` leaves it in no user's text."""
    pieces = sentence(*arguments, lambda name: f"\0{printable(name)}\0").split("\0")
    return _isolated(pieces, '<bdi class="name">{}</bdi>')


def _isolated(pieces: list[str], element: str) -> Markup:
    """Every second piece is a name. On its own, one that runs right to left cannot reorder the words around it."""
    return Markup().join(Markup(element).format(piece) if i % 2 else piece for i, piece in enumerate(pieces))


def _partners(findings: Findings) -> dict[str, list[Pick]]:
    by_item: dict[str, list[Pick]] = {}
    for pick in findings:
        by_item.setdefault(pick.parts[0][0], []).append(pick)
    return by_item


class Axis:
    """One scale for all the groups. It includes zero, and ends on round numbers."""

    def __init__(self, findings: Findings) -> None:
        values = [0.0, *(value for pick in findings for value in sentences.estimate(pick) if math.isfinite(value))]
        step = 10 ** math.floor(math.log10(max(values) - min(values) or 1))
        self.low, self.high = math.floor(min(values) / step) * step, math.ceil(max(values) / step) * step or step

    def place(self, value: float) -> float:
        """In percent of the width."""
        return round(100 * (value - self.low) / (self.high - self.low), 1) if math.isfinite(value) else 0
