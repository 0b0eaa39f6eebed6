"""Make sqlglot's expressions, and write them. A user's text is never parsed, so it stays text whatever it holds."""

import re
from collections.abc import Iterable
from functools import cache, reduce

from sqlglot import exp, parse_one
from sqlglot.expressions import Expr

from ..data.errors import UsageError
from ..data.wording import CONTROL, quote
from .sql_dialects import STANDARD, Dialect

# What some engine would not leave alone in a string: a backslash before a quote or a line's end, the `$` of Spark's
# variables, and white space whose escape it lacks.
_UNSAFE = r"(\\(?=\\*(?:['\r\n]|$))|\$(?=\{)|[\v\f])"
_EXACT_DIGITS = 15  # with more, an engine that reads a number as a decimal may round it to another float

Part = Expr | str | float
_parsed = cache(parse_one)


def sql(template: str, read: str = "", /, **parts: Part) -> Expr:
    """The template's expression, with each `:name` replaced by that part."""
    tree = _parsed(template, read=read).copy()
    for place in list(tree.find_all(exp.Placeholder)):
        place.replace(_expression(parts[place.name]))
    return tree


def _expression(part: Part) -> Expr:
    if not isinstance(part, int | float):
        return exp.convert(part, copy=True)
    if part < 0:
        return exp.Neg(this=_expression(-part))
    digits = str(part).removesuffix(".0")
    return exp.Literal.number(digits if len(digits) <= _EXACT_DIGITS or "e" in digits else f"{digits}e0")


def among(text: Expr, values: Iterable[Part]) -> Expr:
    first, *others = map(_expression, values)
    return text.isin(first, *others) if others else text.eq(first)


def flag(predicate: Expr) -> Expr:
    return exp.case().when(predicate, "1", copy=False).else_("0", copy=False)


def fails(predicate: Expr) -> Expr:
    """True also where the predicate is NULL. Not every engine has IS NOT TRUE."""
    return flag(predicate).eq(0)


def total(terms: Iterable[Expr]) -> Expr:
    return reduce(lambda left, right: exp.Add(this=left, expression=right), terms)


def written(query: Expr, dialect: Dialect) -> str:
    for node in reversed(list(query.walk())):
        if isinstance(node, exp.Literal | exp.Identifier) and "".join(re.findall(CONTROL, node.name)).strip():
            raise UsageError(f"SQL cannot spell the control character in {quote(node.name)}. Remove it from the data")
        if (own := _in_dialect(node, dialect)) is not node:
            node.replace(own)
    return query.sql(dialect.sqlglot, copy=False, pretty=True, max_text_width=120)


def _in_dialect(node: Expr, dialect: Dialect) -> Expr:
    if node.is_string and (not node.name.isascii() or re.search(_UNSAFE, node.name)):
        pieces = (_piece(text, dialect) for text in re.split(_UNSAFE, node.name) if text)
        return reduce(lambda left, right: exp.DPipe(this=left, expression=right), pieces)
    if dialect is STANDARD and isinstance(node, exp.DataType) and node.is_type("double"):
        return exp.var("DOUBLE PRECISION")
    if dialect.sqlglot == "mysql" and isinstance(node, exp.Trim) and node.expression:  # it trims a word, not letters
        letters = f"[{re.escape(node.expression.name)}]+"
        pattern = f"^{letters}" if node.args["position"] == "LEADING" else f"{letters}$"
        return sql("REGEXP_REPLACE(:text, :pattern, '')", text=node.this, pattern=pattern)
    return node


def _piece(text: str, dialect: Dialect) -> Expr:
    if text == "\\":  # one backslash, whether or not it starts an escape
        return sql("SUBSTRING(:two, 1, 1)", two=text * 2)
    if text in ("\v", "\f"):
        return exp.var(f"'{text}'")
    return exp.National(this=text) if dialect.sqlglot == "tsql" else exp.Literal.string(text)
