"""One self-contained HTML page. Its charts are HTML too, so names in them stay text and reflow on a phone."""

import os
from importlib.resources import files

import jinja2
from markupsafe import Markup

from .. import __version__
from ..data.schema import by_meaning
from ..data.wording import plural, printable
from ..measures.formulas import MEASURES
from ..measures.surprise import CHANCE
from ..results.explain import SIMILAR
from ..results.result import Findings, Pick
from . import Style, fields, sentences

_CHARTED = 20  # picks


def render(findings: Findings, style: Style) -> str:
    environment = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    charted = findings[:_CHARTED]
    return environment.from_string(files(__package__).joinpath("page.html").read_text(encoding="utf-8")).render(
        findings=findings,
        title=style.title or f"{plural(len(findings), 'finding')} in {os.path.basename(findings.provenance.name)}",
        command=style.command,
        unit=findings.provenance.unit,
        sentence=lambda pick: _sentence(findings, pick),
        charted=charted,
        longest=max(max(pick.count, pick.expected or 0) for pick in charted),
        item_map=_item_map(list(charted)),
        meaning=MEASURES[findings.measure].meaning if findings.computed else None,
        columns=by_meaning(findings.schema),
        fields=fields,
        sentences=sentences,
        plural=plural,
        chance=CHANCE,
        similar=SIMILAR,
        version=__version__,
    )


def _sentence(findings: Findings, pick: Pick) -> Markup:
    """With the names in bold. NUL marks them, which `printable` leaves in no user's text."""
    pieces = sentences.finding(findings, pick, lambda name: f"\0{printable(name)}\0").split("\0")
    return Markup().join(Markup("<b>{}</b>").format(piece) if i % 2 else piece for i, piece in enumerate(pieces))


def _item_map(picks: list[Pick]) -> dict[str, dict[int, str]]:
    """For each item, its role in each pick by rank: given, then, or a companion."""
    roles: dict[str, dict[int, str]] = {}
    for pick in picks:
        for place, part in enumerate(pick.parts):
            for name in part:
                roles.setdefault(name, {})[pick.rank] = "then" if 0 < place == len(pick.parts) - 1 else "given"
    for pick in picks:
        for item, _ in fields.further_items(pick):
            roles.get(str(item), {})[pick.rank] = "with"
    return roles
