"""The flags, grouped by task as `--help` shows them. Their values are checked by the library."""

from collections.abc import Collection
from typing import Any

import click

from ..candidates.ranking import METHODS, REDUNDANCIES
from ..data.schema import Role, Type
from ..measures.formulas import MEASURES
from ..output import FORMATS
from ..output.sql_dialects import DIALECTS
from ..reading.parameters import PATTERN_FORMATS, TRANSACTION_FORMATS

_FILE = {"type": click.Path(allow_dash=True, readable=False), "metavar": "FILE"}
_FLAG = {"is_flag": True}
_NUMBER = {"type": int, "metavar": "N"}
_ITEMS = {"multiple": True, "metavar": "ITEM"}
_COLUMN = {"metavar": "NAME"}
_COLUMNS = {"multiple": True, "metavar": "NAME"}


def _one_of(choices: Collection[str], metavar: str | None = None) -> dict[str, Any]:
    return {"type": click.Choice(list(choices), case_sensitive=False), "metavar": metavar}


def _complete_measure(context: click.Context, parameter: click.Parameter, start: str) -> list[str]:
    return [name for name in MEASURES if name.startswith(start)]


MEASURE = {"metavar": "NAME", "shell_complete": _complete_measure}

# fmt: off
GROUPS: dict[str, list[tuple[str, dict[str, Any], str]]] = {
    "Input and output": [
        ("-i --patterns", _FILE, "What the miner wrote. Default: standard input."),
        ("-t --transactions", _FILE | {"multiple": True},
         "The baskets, order export, table or log. Required. Repeat it for several files of one kind."),
        ("-k", _NUMBER, "How many to pick. Default: 10."),
        ("--rules", _FLAG, "Pick rules, {a,b} => {c}, and not itemsets."),
        ("-o --output", _FILE, "Where picks go: .html, .xlsx, .csv, .json, .sql or text. Default: standard output."),
    ],
    "Orders and their worth": [
        ("--value-column", _COLUMN,
         "The amount of each line, or its unit price. Gives each pick its value, and --versus a total."),
        ("--per-item", _NUMBER, "List so many partners for every item, in place of the k best findings."),
        ("--likeliest", _FLAG, "Rank the lists of --per-item to predict the next item, best sellers included."),
        ("--catalog", _FILE, "A table with a row per item. Alone, its names label the ids."),
        ("--label-column", _COLUMN, "Show this name beside each item's id, from the orders or the catalogue."),
        ("--across", _COLUMN, "Keep patterns whose items all differ in this column, such as a department."),
        ("--across-names", _FLAG, "Find cross-sell with no catalogue: items of different ranges, by their names."),
    ],
    "Tables, and an outcome to explain": [
        ("--target", {"metavar": "CONDITION"},
         "Explain this: survived=1, a column, a ratio such as orders/visits, or in a log event=NAME or duration."),
        ("--versus", {"metavar": "CONDITION"},
         "Why did it move? Compare the rows that meet this, such as arm=B or date=2024-04, with others."),
        ("--against", {"metavar": "CONDITION"},
         "The other side of --versus. Default: the rest, or for a period the one before it."),
        ("--where", {"multiple": True, "metavar": "CONDITION"}, "Keep these rows, such as 'age>=18'. Repeatable."),
        ("--ignore-column", _COLUMNS, "Leave this column out. Repeatable."),
        ("--adjust", {"multiple": True, "metavar": "WHAT"},
         "What to allow for: size, none, or a column. Default: size, days and places; none for a table."),
    ],
    "Logs and journeys": [
        ("--time-column", _COLUMN, "Read sequences, ordered by this column."),
        ("--session-gap", {"metavar": "DURATION"}, "Start a new sequence after a longer pause, such as 30min."),
        ("--max-gap", {"metavar": "N"},
         "The most other events between two steps, or any. Default: 0, but any by support and for a miner's file."),
    ],
    "Filters": [
        ("--include", _ITEMS, "Keep patterns with this item. Repeat for any of several."),
        ("--exclude", _ITEMS, "Drop patterns with this item. Repeatable."),
        ("--lhs", _ITEMS, "Keep rules with this item on the left. Repeatable."),
        ("--rhs", _ITEMS, "Keep rules or journeys that end in this item. Repeatable."),
        ("--min-size", _NUMBER, "The fewest items in a pattern."),
        ("--max-size", _NUMBER, "The most items in a pattern."),
        ("--max-rhs-size", _NUMBER, "The most items on a rule's right side. Default for derived rules: 1."),
        ("--min-support", {"metavar": "SHARE"}, "The least support, as 0.001 or 0.1%."),
        ("--min-count", _NUMBER, "The fewest transactions that contain a pattern."),
        ("--min-confidence", {"metavar": "SHARE"}, "The least confidence of a rule, as 0.5 or 50%."),
        ("--productive", _FLAG, "Keep rules whose every condition matters. Always so by surprise."),
        ("--fdr", {"metavar": "Q"}, "Keep rules that beat chance at this false discovery rate."),
    ],
    "Ranking": [
        ("--measure", MEASURE, "Compute significance with this measure, such as surprise; see `redtopk measures`."),
        ("--score-column", _COLUMN, "Take significance from this column of the patterns."),
        ("-m --method", _one_of(METHODS),
         "conditional, the default of mine, lets each pick explain what it can. mas and mms penalise the average or "
         "the largest overlap; a miner's file takes mms, but mas for itemsets not ranked by surprise or value."),
        ("--redundancy", _one_of(REDUNDANCIES), "Compare patterns by their transactions (default) or items."),
        ("--max-candidates", _NUMBER, "The most patterns to mine. Default: 1,000,000."),
    ],
    "Showing and checking": [
        ("--format", _one_of(FORMATS, "FORMAT"),
         f"One of {', '.join(FORMATS)}. Default: by the extension of -o; a table on a terminal; else text."),
        ("--dialect", _one_of(DIALECTS, "ENGINE"),
         f"For SQL: one of {', '.join(DIALECTS)}. Default: what SQLite, DuckDB and PostgreSQL share."),
        ("--report", _FILE, "Also write the HTML page."),
        ("--title", {"metavar": "TEXT"}, "The title of the page or the workbook."),
        ("--explain", _FLAG, "Show what comes with each pick and what it stands for."),
        ("--validate", _FILE, "Say whether the picks hold on these other transactions."),
        ("--tids", _FLAG, "List each pick's transactions."),
        ("-v --verbose", _FLAG, "Print every note, and how each column was read."),
    ],
    "If the transactions are not recognised": [
        ("--column", {"multiple": True, "metavar": "NAME=ROLE"},
         f"Correct what -v shows. A role: {', '.join(Role)}. Or a type: {', '.join(Type)}. "
         "Or for dates, day-first or month-first. Repeatable."),
        ("--id-column", _COLUMNS, "The column of order ids, by name or number from 1. Repeat for a key of several."),
        ("--item-column", _COLUMN, "The column of items, in the transactions or the catalogue."),
        ("--transactions-format", _one_of(TRANSACTION_FORMATS, "FORMAT"), f"One of {', '.join(TRANSACTION_FORMATS)}."),
        ("--transactions-separator", {"metavar": "CHAR"}, "What stands between cells."),
        ("--sheet", _COLUMN, "The sheet of a workbook, by name or number."),
        ("--encoding", {"metavar": "NAME"}, "The encoding of the input files. Default: UTF-8."),
        ("--weighted", _FLAG, "Each line ends in a weight, as for fpgrowth -w."),
        ("--count-empty", _FLAG, "Count blank lines as transactions, as fpgrowth does."),
        ("--count-returns", _FLAG, "Keep rows whose quantity is zero or negative."),
        ("--ignore-case", _FLAG, "Merge items that differ only in letter case."),
    ],
    "If the patterns are not recognised": [
        ("--patterns-format", _one_of(PATTERN_FORMATS, "FORMAT"), f"One of {', '.join(PATTERN_FORMATS)}."),
        ("-s --score-separator", {"metavar": "TEXT"}, "What stands before the score."),
        ("-S --item-separator", {"metavar": "TEXT"}, "What stands between items."),
        ("--patterns-encoding", {"metavar": "NAME"}, "The encoding of the patterns, if it is not --encoding."),
        ("--skip-unseen", _FLAG, "The patterns come from other data: drop those that no transaction contains."),
    ],
    "Other": [
        ("--spark", {"metavar": "MASTER"}, "Keep the transactions on Spark, such as 'local[*]' or sc://host."),
    ],
}
# fmt: on


_MOST_RUNS = {
    *("patterns", "transactions", "k", "rules", "output", "target", "versus", "where", "value_column", "per_item"),
    *("session_gap", "validate", "column", "verbose"),
}


class GroupedOption(click.Option):
    heading = "Other"


def _only_one(context: click.Context, parameter: click.Parameter, values: tuple[Any, ...]) -> Any:
    if len(set(values)) > 1:
        raise click.UsageError(f"{parameter.opts[-1]} is given twice, as {values[0]!r} and {values[-1]!r}.", context)
    return values[0] if values else None


def options(without: Collection[str]) -> list[click.Parameter]:
    made: list[click.Parameter] = []
    for heading, entries in GROUPS.items():
        for flags, settings, text in entries:
            if not settings.keys() & {"multiple", "is_flag"}:  # click would silently take the last of several values
                settings = settings | {"multiple": True, "callback": _only_one}
            option = GroupedOption(flags.split(), help=text, **settings)
            option.heading = heading
            if option.name not in without:
                made.append(option)
    return made


def apply_options() -> list[click.Parameter]:
    """Saved picks say how to read the columns. These say how to open the file, and what older picks do not."""
    own = {
        "patterns": "The picks, saved as JSON. Default: standard input.",
        "transactions": "The new rows. Required. Repeat it for several files of one kind.",
        "output": "Where the flagged rows go: .csv, .tsv or .parquet. Default: standard output, as CSV.",
    }
    shared = ["catalog", "item_column", "label_column", "session_gap", "transactions_separator", "sheet", "encoding"]
    chosen = [option for option in options(without=()) if option.name in (*own, *shared)]
    for option in chosen:
        assert isinstance(option, click.Option) and option.name
        option.help = own.get(option.name, option.help)
    return chosen


def _short_help(context: click.Context, parameter: click.Parameter, is_given: bool) -> None:
    if is_given and not context.resilient_parsing:
        context.meta["is_short"] = True
        click.echo(context.get_help())
        context.exit()


class GroupedCommand(click.Command):
    def __init__(self, *arguments: Any, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        flag: dict[str, Any] = {"is_flag": True, "is_eager": True, "expose_value": False, "callback": _short_help}
        self.params.append(click.Option(["-h"], help="Show the options that most runs need.", **flag))

    def format_options(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        if isinstance(self, click.Group):
            self.format_commands(context, formatter)
        is_short, sections = context.meta.get("is_short"), dict[str, list[tuple[str, str]]]()
        for parameter in self.get_params(context):
            record = parameter.get_help_record(context)
            if record and (parameter.name in _MOST_RUNS or not is_short):
                heading = "Most runs need only" if is_short else getattr(parameter, "heading", "Other")
                sections.setdefault(heading, []).append(record)
        for heading, records in sections.items():
            with formatter.section(heading):
                formatter.write_dl(records, col_max=26)
        if is_short:
            formatter.write(f"\n`{context.command_path} --help` shows all the options.\n")


class GroupedGroup(GroupedCommand, click.Group):
    pass
