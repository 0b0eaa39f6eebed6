"""One self-contained HTML page, from the findings' own template. Names in its pictures stay text."""

import os
import re
from collections.abc import Callable
from typing import Any

import jinja2
from markupsafe import Markup

from .. import __version__
from ..chance.surprise import CHANCE
from ..data.schema import by_meaning
from ..data.wording import plural, printable
from ..results import digits
from ..results.explain import SIMILAR
from ..results.result import Result
from . import Style, fields, sentences

_QUOTED = re.compile(r"""(?<!\w)('.*?'|".*?")(?!\w)""")


def render(result: Result, style: Style) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("redtopk", ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    folded = fields.folded(result, style.folds)
    environment.globals.update(
        result.finding_type.for_page(result),
        result=result,
        findings=result.findings,
        firm=[pick for pick in result.findings if not pick.is_doubtful],
        doubtful=[pick for pick in result.findings if pick.is_doubtful and pick not in folded],
        folded=folded,
        noun=result.finding_type.noun,
        title=style.title,
        file_name=os.path.basename(result.provenance.name),
        command=style.command,
        unit=result.unit,
        meaning=result.scoring.measure.meaning if result.scoring else None,
        columns=by_meaning(result.schema),
        say=_with_names,
        with_quotes=lambda text: _isolated(_QUOTED.split(printable(text)), "<bdi>{}</bdi>"),
        digits=digits,
        fields=fields,
        sentences=sentences,
        plural=plural,
        chance=CHANCE,
        similar=SIMILAR,
        version=__version__,
    )
    return environment.get_template(result.finding_type.template).render()


def _with_names(sentence: Callable[..., str], *arguments: Any) -> Markup:
    """A sentence with its names marked up. NUL sets them off, and `printable` leaves it in no user's text."""
    pieces = sentence(*arguments, lambda name: f"\0{printable(name)}\0").split("\0")
    return _isolated(pieces, '<bdi class="name">{}</bdi>')


def _isolated(pieces: list[str], element: str) -> Markup:
    """Every second piece is a name. On its own, one that runs right to left cannot reorder the words around it."""
    return Markup().join(Markup(element).format(piece) if i % 2 else piece for i, piece in enumerate(pieces))
