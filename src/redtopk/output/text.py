"""One pick a line, as the C++ tool writes it. Anything more is a comment, so that the text still reads back."""

import math

from ..data.wording import printable
from ..results.result import Result
from . import Style, fields


def render(result: Result, style: Style) -> str:
    lines = [f"# {result.summary.headline}"] if result.summary else []
    lines += [f"# {line}" for line in fields.opening(result, style.with_flags)]
    for pick in result.findings:
        lines.append(f"{pick.pattern} {fields.exact(result, pick.significance)}")
        comments = pick.details() + fields.explanation(pick) if style.explain else []
        comments += [remark for remark in pick.remarks() if remark not in comments]
        if pick.validation:
            here = pick.numbers()
            there = {name: value for name, value in pick.validation.items() if name in here and not math.isnan(value)}
            pairs = (f"{name} {here[name]:.6g} -> {value:.6g}" for name, value in there.items())
            comments.append("validation: " + ", ".join(pairs) + fields.verdict(pick))
        if style.tids:
            comments.append("tids: " + fields.tid_set(result, pick))
        lines += [f"#   {comment}" for comment in comments]
    if result.summary:
        lines += [f"# {line}" for line in result.summary.closing]
    if style.explain:
        lines.append("# " + fields.comparison_sentence(result))
    return "".join(printable(line) + "\n" for line in lines)
