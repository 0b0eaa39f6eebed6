"""How miners write one pattern. Each function returns its kind and its parts, or raises ValueError.

A part is a list of items, or text that is still to be split into items.
"""

import re
from collections.abc import Callable
from typing import Any

from ...data.patterns import Kind
from ...data.wording import quote
from ..columns.cells import is_list, is_literal, literal

Parsed = tuple[Kind, list[Any]]
Syntax = Callable[[Any], Parsed]

SEQUENTIAL_RULE = "this is a sequential rule, which implies an order; redtopk reads only association rules"


def fpgrowth(text: str) -> Parsed:
    """`a b`, `a b => c`, or `c <- a b` with the head on the left."""
    if "> " in text and len(sides := re.split(r" (?:==?|-)> ", text)) == 2:
        return Kind.RULE, sides
    head, arrow, body = text.partition(" <-")
    return (Kind.RULE, [body, head]) if arrow else (Kind.ITEMSET, [text])


def braces(text: str) -> Parsed:
    """arules and redtopk: `{a,b}`, `{a,b} => {c}` or `<{a,b},{c}>`."""
    text = text.strip()
    if text[:1] == "{" and text[-1] == "}":
        sides = text[1:-1].split("} => {", 1)
        if len(sides) == 1 and "=>" in text:  # inspect() pads the arrow
            sides = re.split(r"\}\s*=>\s*\{", sides[0], maxsplit=1)
        return Kind.RULE if len(sides) == 2 else Kind.ITEMSET, sides
    if re.search(r"\}>\s*=>\s*<\{", text):
        raise ValueError(SEQUENTIAL_RULE)
    if text.startswith("<{") and text.endswith("}>"):
        return Kind.SEQUENCE, re.split(r"\}\s*,\s*\{", text[2:-2])
    raise ValueError(f"expected a pattern such as {{a,b}} or {{a}} => {{b}}, not {quote(text)}")


def spmf(text: str) -> Parsed:
    """`1 2`, `1 ==> 2 3` or `1 2 -1 3 -1`, where `|` may stand for -1, and a time such as `<0>` may lead an event."""
    body, arrow, head = text.partition("==>")
    if arrow:
        if re.fullmatch(r"\s*\d+(,\d+)+\s*", body) or re.fullmatch(r"\s*\d+(,\d+)+\s*", head):
            raise ValueError(SEQUENTIAL_RULE)
        return Kind.RULE, [body, head]
    text = text.rstrip().removesuffix(" -2")
    if text.endswith((" -1", " |")):
        marker = text[text.rindex(" ") :]
        return Kind.SEQUENCE, [re.sub(r"^ *<\d+> ", "", e) for e in text.removesuffix(marker).split(marker + " ")]
    return Kind.ITEMSET, [text]


def prefixspan(text: str) -> Parsed:
    """`a b`, where each item is an event."""
    return Kind.SEQUENCE, text.split() or [""]


def collection(text: str) -> Parsed:
    """mlxtend: `frozenset({'a', 'b'})`, or a list or tuple as Python prints it."""
    return Kind.ITEMSET, [literal(text)]


def native(value: Any) -> Parsed:
    """A collection of items, or a list of such collections."""
    if not is_list(value):
        raise ValueError(f"expected a list of items, not {quote(value)}")
    members = list(value)
    nested = sum(map(is_list, members))
    if nested and (nested < len(members) or any(is_list(item) for event in members for item in event)):
        raise ValueError(f"expected a list of items, or a list of such lists, not {quote(value)}")
    return (Kind.SEQUENCE, list(map(list, members))) if nested else (Kind.ITEMSET, [members])


def of_cell(cell: Any) -> Syntax:
    """The syntax of a table's column, from one of its cells."""
    if not isinstance(cell, str):
        return native
    if is_literal(cell):
        return collection
    return braces if cell.lstrip().startswith(("{", "<{")) else fpgrowth
