"""One pick a line, as the C++ tool writes it. Anything more is a comment, so that the text still reads back."""

from typing import TYPE_CHECKING

from ..vocabulary import printable
from . import Style, fields

if TYPE_CHECKING:
    from ..result import Selection


def render(selection: "Selection", style: Style) -> str:
    lines = []
    for pick in selection:
        lines.append(f"{pick.pattern} {fields.exact(selection, pick.significance)}")
        comments = fields.neighbourhood(pick) if style.explain else []
        if pick.validation:
            pairs = (f"{name} {getattr(pick, name):.6g} -> {value:.6g}" for name, value in pick.validation.items())
            comments.append("validation: " + ", ".join(pairs))
        if style.tids:
            comments.append("tids: " + fields.tid_set(selection, pick))
        lines += [f"#   {comment}" for comment in comments]
    if style.explain:
        lines.append("# " + fields.comparison_sentence(selection))
    return "".join(printable(line) + "\n" for line in lines)
