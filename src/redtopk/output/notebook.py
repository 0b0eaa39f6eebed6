"""A selection as an HTML table, for a notebook."""

from html import escape

from ..data.wording import printable
from ..results.finding import Finding
from ..results.result import Result
from . import fields


def to_html(result: Result) -> str:
    rows = [_cells(*entry) for entry in fields.shown(result)]
    head = "".join(_element("th", name, name) for row in rows[:1] for name in row)
    body = "".join(f"<tr>{''.join(_element('td', *cell) for cell in row.items())}</tr>" for row in rows)
    compared = [fields.comparison_sentence(result)] if result.comparison else []
    below = "".join(_element("p", "", line) for line in (*fields.footer(result), *compared, *result.notes))
    above = _element("p", "", result.summary.headline) if result.summary else ""
    above += "".join(_element("p", "", line) for line in fields.opening(result))
    # The classes keep MathJax from reading two prices in dollars as a formula.
    table = f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
    return f'<div class="tex2jax_ignore mathjax_ignore">{above}{table}{below}</div>'


def _cells(pick: Finding, row: dict[str, str], recount: dict[str, str]) -> dict[str, str]:
    cells = {"rank": fields.marked_rank(pick), "pattern": " ".join([pick.pattern, *pick.details()])} | row
    cells |= {f"validation {name}": text for name, text in recount.items()}
    return cells if pick.stands_for is None else cells | {"stands for": f"{pick.stands_for:,}"}


def _element(tag: str, column: str, text: str) -> str:
    style = ' style="text-align:left"' if column == "pattern" else ""
    return f"<{tag}{style}>{escape(printable(text))}</{tag}>"
