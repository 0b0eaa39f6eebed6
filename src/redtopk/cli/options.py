"""The flags, in the groups that `--help` shows. Their values are checked by the library."""

from collections.abc import Collection
from typing import Any

import click

from ..measures.formulas import MEASURES
from ..options import CHOICES
from ..report import FORMATS

_FILE = {"type": click.Path(allow_dash=True, readable=False), "metavar": "FILE"}
_FLAG = {"is_flag": True}
_NUMBER = {"type": int, "metavar": "N"}
_ITEMS = {"multiple": True, "metavar": "ITEM"}
_COLUMN = {"metavar": "NAME"}


def _one_of(choices: Collection[str], metavar: str | None = None) -> dict[str, Any]:
    return {"type": click.Choice(list(choices), case_sensitive=False), "metavar": metavar}


def _complete_measure(context: click.Context, parameter: click.Parameter, start: str) -> list[str]:
    return [name for name in MEASURES if name.startswith(start)]


MEASURE = {"metavar": "NAME", "shell_complete": _complete_measure}

# fmt: off
GROUPS: dict[str, list[tuple[str, dict[str, Any], str]]] = {
    "Input and output": [
        ("-i --patterns", _FILE, "What the miner wrote. Default: standard input."),
        ("-t --transactions", _FILE, "The baskets or sequences. Required."),
        ("-o --output", _FILE, "Where the picks go. Default: standard output."),
        ("--format", _one_of(FORMATS, "FORMAT"),
         "text, table, csv or json. Default: a table on a terminal, else by the extension of -o, else text."),
        ("-v --verbose", _FLAG, "Say how each input was read."),
    ],
    "Selection": [
        ("-k", _NUMBER, "How many to pick. Default: 10."),
        ("-m --method", _one_of(CHOICES["method"]),
         "Penalise the average (mas) or the largest (mms) redundancy. Default: mas for itemsets, else mms."),
        ("--measure", MEASURE, "Compute significance with this measure; see `redtopk measures`."),
        ("--score-column", _COLUMN, "Take significance from this column of the patterns."),
        ("--redundancy", _one_of(CHOICES["redundancy"]), "Compare patterns by their transactions (default) or items."),
        ("--rules", _FLAG, "Derive association rules from the itemsets."),
        ("--max-rhs-size", _NUMBER, "The most items on a rule's right side. Default for derived rules: 1."),
        ("--max-candidates", _NUMBER, "The most patterns to mine. Default: 1,000,000."),
    ],
    "Filters": [
        ("--include", _ITEMS, "Keep patterns with this item. Repeat for any of several."),
        ("--exclude", _ITEMS, "Drop patterns with this item. Repeatable."),
        ("--lhs", _ITEMS, "Keep rules with this item on the left. Repeatable."),
        ("--rhs", _ITEMS, "Keep rules with this item on the right. Repeatable."),
        ("--min-size", _NUMBER, "The fewest items in a pattern."),
        ("--max-size", _NUMBER, "The most items in a pattern."),
        ("--min-support", {"metavar": "SHARE"}, "The least support, as 0.001 or 0.1%."),
        ("--min-count", _NUMBER, "The fewest transactions that contain a pattern."),
        ("--min-confidence", {"metavar": "SHARE"}, "The least confidence of a rule, as 0.5 or 50%."),
        ("--fdr", {"metavar": "Q"}, "Keep rules that pass Fisher's exact test at this false discovery rate."),
    ],
    "Explanation": [
        ("--explain", _FLAG, "Show what each pick stands for, and compare with the plain top k."),
        ("--validate", _FILE, "Recount the picks on these other transactions."),
        ("--report", _FILE, "Also write a self-contained HTML page."),
        ("--tids", _FLAG, "List each pick's transactions."),
    ],
    "Reading transactions": [
        ("--transactions-format", _one_of(CHOICES["transactions_format"], "FORMAT"),
         f"One of {', '.join(CHOICES['transactions_format'])}. Default: recognised."),
        ("--transactions-separator", {"metavar": "CHAR"}, "What stands between cells. Default: recognised."),
        ("--id-column", _COLUMN, "The column of order ids, by name or number from 1."),
        ("--item-column", _COLUMN, "The column of items, by name or number."),
        ("--time-column", _COLUMN, "Read sequences, ordered by this column."),
        ("--weighted", _FLAG, "Each line ends in a weight, as for fpgrowth -w."),
        ("--count-empty", _FLAG, "Count blank lines as transactions, as fpgrowth does."),
        ("--ignore-case", _FLAG, "Merge items that differ only in letter case."),
        ("--encoding", {"metavar": "NAME"}, "The encoding of the input files. Default: UTF-8."),
        ("--spark", {"metavar": "MASTER"}, "Keep the transactions on Spark, such as 'local[*]'."),
    ],
    "Reading patterns": [
        ("--patterns-format", _one_of(CHOICES["patterns_format"], "FORMAT"),
         f"One of {', '.join(CHOICES['patterns_format'])}. Default: recognised."),
        ("-s --score-separator", {"metavar": "TEXT"}, "What stands before the score. Default: recognised."),
        ("-S --item-separator", {"metavar": "TEXT"}, "What stands between items. Default: recognised."),
        ("--patterns-encoding", {"metavar": "NAME"}, "The encoding of the patterns, if it is not --encoding."),
        ("--skip-unseen", _FLAG, "Drop patterns that no transaction contains."),
    ],
}
# fmt: on


class GroupedOption(click.Option):
    heading = "Other"


def options(without: Collection[str], hidden: Collection[str] = ()) -> list[click.Parameter]:
    """A hidden option is one that the library refuses with a better reason than "no such option"."""
    made: list[click.Parameter] = []
    for heading, entries in GROUPS.items():
        for flags, settings, text in entries:
            option = GroupedOption(flags.split(), help=text, **settings)
            option.heading, option.hidden = heading, option.name in hidden
            made += [option] if option.name not in without else []
    return made


class GroupedCommand(click.Command):
    def format_options(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(context):
            if record := parameter.get_help_record(context):
                sections.setdefault(getattr(parameter, "heading", "Other"), []).append(record)
        for heading, records in sections.items():
            with formatter.section(heading):
                formatter.write_dl(records, col_max=26)
        if isinstance(self, click.Group):
            self.format_commands(context, formatter)


class GroupedGroup(GroupedCommand, click.Group):
    pass
