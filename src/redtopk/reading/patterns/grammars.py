"""Decide, once and from its start, which miner wrote a file of patterns."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from ...data.errors import InputError, UsageError
from ...data.patterns import Kind
from ...data.vocabulary import Vocabulary
from ...data.wording import quote, quote_all, setting
from ..columns.sample import Sample, key
from ..files.source import Source
from ..parameters import PatternOptions
from ..recognition.headers import TITLE_ROWS, HeaderSearch, sample_text
from . import syntax
from .builder import Builder
from .lines import Grammar

if TYPE_CHECKING:
    from ..columns.table import Table

# Column names, in order of preference, as `key` spells them.
LHS = ("lhs", "antecedents", "antecedent")
RHS = ("rhs", "consequents", "consequent")
WHOLE = ("sequence", "pattern", "rules", "rule", "itemsets", "itemset", "items", "patterns", "sequences")

_LINES = 40  # from which a grammar is told
_NUMBER = r"(?i:[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|[-+]?inf(?:inity)?|nan)"


def of_text(source: Source, builder: Builder, options: PatternOptions) -> "Grammar | Table":
    wanted, lines = options.patterns_format, [line.rstrip() for _, line in source.head]

    if wanted == "spmf" or (not wanted and _in_most(r"#(SUP|UTIL):", lines)):
        builder.expect_separator(" ")
        return _spmf(lines, options)
    if wanted in (None, "arules") and (found := _inspect(source, options)):
        builder.expect_separator(",")
        return found
    if wanted not in ("fpgrowth", "bare") and (table := table_in(source, builder.vocabulary)):
        return table
    if wanted in ("arules", "mlxtend", "spark"):
        raise source.origin.error(
            source.head[0][0], f"expected the header that {wanted} writes, such as {quote_all(WHOLE[2:7:2])} or 'lhs'"
        )
    if wanted == "redtopk" or (not wanted and _in_most(r"^\s*<?\{.*\}", lines)):
        _refuse_score_column(options)
        builder.expect_separator(",")
        if not _in_most(rf"{_NUMBER}$", lines):
            return Grammar("redtopk text without scores", r"(.*[}>])", syntax.braces, "{a,b}")
        before = re.escape(options.score_separator or " ")
        return Grammar("redtopk text", rf"(.*[}}>])(?:{before}|[\s,;])+(?P<score>\S+)", syntax.braces, "{a,b} 0.5")
    if not wanted and builder.sequential and _in_most(r" : \d+$", lines):
        _refuse_score_column(options)
        line = r"(.*) : " + _captured(r"\S+", as_score=True, as_support=True)
        return Grammar("prefixspan", line, syntax.prefixspan, "a b : 2", "support")
    colon = rf":\s*{_NUMBER}$"  # as PAMI writes a score, unless items end that way
    if (
        wanted != "bare"
        and _in_most(colon, lines)
        and not any(re.search(colon, name) for name in builder.vocabulary.names)
    ):
        options = replace(options, score_separator=options.score_separator or ":")
    grammar = _fpgrowth(source, [line.rstrip(" \t,;") for line in lines], builder, options)
    matches = filter(None, (re.fullmatch(grammar.line, line) for line in lines))
    parsed = [grammar.parse(match[1]) for match in matches]
    builder.find_separator([part for _, parts in parsed for part in parts])
    if parsed and parsed[0][0] is Kind.RULE:
        return grammar._replace(quick=None)
    return grammar


def _in_most(expression: str, lines: list[str]) -> list[re.Match[str]]:
    """The matches in the first lines, if half of them or more have one."""
    found = [match for line in lines[:_LINES] if (match := re.search(expression, line))]
    return found if len(found) >= len(lines[:_LINES]) / 2 else []


def table_in(source: Source, vocabulary: Vocabulary) -> "Table | None":
    """A table whose header, one of the first lines, names a column of patterns."""
    known = {*WHOLE, *LHS, *RHS, "support", "count", "score", "significance"}

    def is_header(sample: Sample) -> bool:
        named = [column for column in sample.find(WHOLE + LHS) if vocabulary.find(sample.names[column]) < 0]
        # A line such as `Frequent itemsets` is a title, and not a header separated by spaces.
        is_prose = sample.separators[0] == " " and len(sample.names) > 1 and len(known & {*sample.keys}) < 2
        is_alone = len(sample.names) == 1 and sample.separators[0] != " "
        return bool(named) and sample.is_even and not is_prose and not is_alone

    if any(re.search("(?i)" + "|".join(WHOLE + LHS), line) for _, line in source.head[:TITLE_ROWS]):
        for separator in (None,) if re.match('"?sep=', source.head[0][1]) else "\t;, ":
            try:
                sample = sample_text(source, separator, HeaderSearch(is_header, is_needed=True, only_by_names=True))
            except InputError:  # the quotes do not fit this separator
                continue
            if sample.header:
                from ..files.delimited import csv_table

                return csv_table(source, sample)
    return None


def _spmf(lines: list[str], options: PatternOptions) -> Grammar:
    tags = re.findall(r"#([A-Z]+):", lines[0]) or ["SUP"]
    tag = None if "==>" in lines[0] and len(tags) > 1 else "SUP" if "SUP" in tags else tags[0]
    if options.score_column is not None:
        wanted = key(options.score_column)
        tag = next((t for i, t in enumerate(tags, 1) if wanted.startswith(t.lower()) or wanted == str(i)), None)
        if not tag:
            raise UsageError(f"{setting(score_column=options.score_column)}: the file has only {quote_all(tags)}")
    claim = None if lines[0].startswith("<0> ") else "SUP"  # a timed pattern's support is not that of its order alone
    groups = {"score": tag, "support": claim}
    numbers = "".join(rf"(?=.*#{t}:\s*(?P<{group}>\S+))" for group, t in groups.items() if t in tags)
    name = {"SUP": "support", "UTIL": "utility"}.get(str(tag), str(tag).lower())
    return Grammar("SPMF", rf"(.*?)(?=#{tags[0]}:){numbers}.*", syntax.spmf, f"1 2 #{tags[0]}: 5", name)


def _inspect(source: Source, options: PatternOptions) -> Grammar | None:
    """What arules prints in the console."""
    place = next((i for i, (_, line) in enumerate(source.head[:TITLE_ROWS]) if re.match(r"\[\d+\]\s+\{", line)), 0)
    if not place:
        return None
    header_line, header = source.head[place - 1]
    names = [name for name in header.split() if key(name) not in WHOLE + LHS + RHS]
    column = None
    if options.score_column is not None:
        column = Sample(source.origin, names, []).column(options.score_column, "score_column")
    elif len(names) == 1 or ("support" in names and "lhs" not in header.split()):
        column = names.index("support") if "support" in names else 0
    cells = "".join(r"\s+" + _captured(r"\S+", i == column, name == "support") for i, name in enumerate(names))
    example = "[1] {a} => {b}" + " 0.5" * len(names)
    score_name = "score" if column is None else names[column]
    return Grammar("arules inspect()", rf"\[\d+\]\s+(\{{.*\}}){cells}", syntax.braces, example, score_name, header_line)


def _fpgrowth(source: Source, lines: list[str], builder: Builder, options: PatternOptions) -> Grammar:
    lines = lines[:_LINES]
    bare = Grammar("items without scores", "(.*)", syntax.fpgrowth, "a b")
    given = options.score_separator
    before = re.escape(given) if given else r"[\s,;]"

    def tails(expression: str) -> list[re.Match[str]]:
        """The matches at the ends of the lines, if most have one."""
        return [] if options.patterns_format == "bare" else _in_most(expression + "$", lines)

    found = tails(rf"\(({_NUMBER}(?:,\s*{_NUMBER})*)\)")
    if found:
        count = found[0][1].count(",") + 1
        column = 0 if count == 1 else None
        if options.score_column is not None:
            column = Sample(source.origin, list(range(1, count + 1)), []).column(options.score_column, "score_column")
        is_support = count == 1 and not any(" <-" in line for line in lines)  # a rule's is that of its body
        cells = ",".join(_captured("[^(),]*", i == column, is_support) for i in range(count))
        line = rf"(.*?)(?:{before}|\s)?\({cells}\)"
        example = "a b (40)" if count == 1 else "c <- a b (40, 75)"
        quick = (given or " ", True) if count == 1 else None
        return Grammar("fpgrowth", line.replace(".*?", ".*?" if given else ".*"), bare.parse, example, quick=quick)

    _refuse_score_column(options)
    found = tails(rf"({before})\s*({_NUMBER})")
    if not found:
        if options.patterns_format == "fpgrowth" or (given and options.patterns_format != "bare"):
            place = f"after {quote(given)}" if given else "at the end"
            raise source.origin.error(source.head[0][0], f"expected a score {place}, not {quote(lines[0])}")
        return bare
    if not given and not options.patterns_format:
        _refuse_lookalikes(source, found, builder)
    marks = [match[1] for match in found]
    mark = given or max(marks, key=marks.count)
    line = rf"(.*){re.escape(mark)}\s*(?P<score>\S+)" if given or not mark.isspace() else r"(.*)\s(?P<score>\S+)"
    return Grammar("fpgrowth", line, bare.parse, f"a,b{mark}0.5", quick=(mark, False))


def _refuse_lookalikes(source: Source, tails: list[re.Match[str]], builder: Builder) -> None:
    """A last number that could as well be an item, or the digits after a decimal comma."""
    heads = [match.string[: match.start()] for match in tails]
    line, text = next((number, text) for number, text in source.head if text.startswith(tails[0].string))
    if all(match[1] == "," and re.search(r"[\s;]\d+$", head) for match, head in zip(tails, heads, strict=True)):
        cause = "ends in a number with a decimal comma, or in an item and a score"
        raise source.origin.error(
            line, f"{quote(text)} {cause}; write a decimal point, or give {setting(score_separator=',')}"
        )
    # `48,39 5` is clear: its last separator is not the one between its items.
    marks = {match[1] for match in tails}
    if any(set(re.findall(r"[ \t,;]", head.strip())) - marks for head in heads) and not builder.vocabulary.uses(" "):
        return
    are_items = all(builder.vocabulary.find(match[2]) >= 0 for match in tails)
    if are_items or all(re.fullmatch(r"[\d\s,;]*(<-)?[\d\s,;]*", match.string) for match in tails):
        raise source.origin.error(
            line,
            f"{quote(text)} could be items alone, or items and a count. "
            f"Give {setting(patterns_format='bare')} for the first, "
            f"or {setting(patterns_format='fpgrowth')} for the second",
        )


def _refuse_score_column(options: PatternOptions) -> None:
    options.refuse(["score_column"], "needs patterns with named columns, and this file has none")


def _captured(expression: str, as_score: bool, as_support: bool) -> str:
    expression = f"(?P<score>{expression})" if as_score else expression
    return f"(?P<support>{expression})" if as_support else expression
