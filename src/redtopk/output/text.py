"""One pick a line, as the C++ tool writes it. Anything more is a comment, so that the text still reads back."""

from ..data.wording import printable
from ..results.result import Findings
from . import Style, fields


def render(selection: Findings, style: Style) -> str:
    lines = []
    for pick in selection:
        lines.append(f"{pick.pattern} {fields.exact(selection, pick.significance)}")
        comments = fields.details(pick) + fields.explanation(pick) if style.explain else []
        if pick.validation:
            pairs = (
                f"{name} {getattr(pick, name):.6g} -> {value:.6g}"
                for name, value in pick.validation.items()
                if getattr(pick, name) is not None
            )
            comments.append("validation: " + ", ".join(pairs) + fields.verdict(pick))
        if style.tids:
            comments.append("tids: " + fields.tid_set(selection, pick))
        lines += [f"#   {comment}" for comment in comments]
    if style.explain:
        lines.append("# " + fields.comparison_sentence(selection))
    return "".join(printable(line) + "\n" for line in lines)
