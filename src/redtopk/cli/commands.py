"""`redtopk`, `redtopk mine`, `redtopk apply` and `redtopk measures`."""

import sys
from collections.abc import Callable
from typing import Any

import click

from .. import __version__, api
from ..output.selection import Selection
from ..reading.parameters import PatternOptions
from .flags import MEASURE, GroupedCommand, GroupedGroup, apply_options, options
from .outputs import Outputs
from .progress import TerminalMonitor


@click.group(
    cls=GroupedGroup,
    params=options(without=["max_candidates", "per_item", "likeliest", "across_names"]),
    invoke_without_command=True,
    subcommand_metavar="[COMMAND]",
    context_settings={"max_content_width": 100},
)
@click.version_option(__version__, message="%(prog)s %(version)s")
@click.pass_context
def command(context: click.Context, /, **values: Any) -> None:
    """Pick the k patterns worth reading: significant, and not redundant with each other.

    Without a command, it picks from what a miner wrote.

    \b
    Examples:
      redtopk mine -t orders.csv -o findings.html
      redtopk -i patterns.txt -t baskets.dat -k 10 -o out.txt
      fpgrowth -m2 -s0.1 retail.dat - | redtopk -t retail.dat --measure surprise
      redtopk -i rules.csv -t groceries.csv --rhs "whole milk" --explain
    """
    given = _given(values)
    if context.invoked_subcommand:
        if given:
            raise click.UsageError(f"Options go after `{context.invoked_subcommand}`, not before it.")
        return
    if "patterns" not in given and "transactions" in given and (sys.stdin is None or sys.stdin.isatty()):
        raise click.UsageError("Give the patterns with -i or through a pipe, or find them with `redtopk mine`.")
    _run(api.select, {"patterns": "-"} | given, context)


@command.command(
    cls=GroupedCommand,
    params=options(without=["patterns", *PatternOptions.__annotations__]),
    short_help="Find the patterns too: in baskets, orders, a table or a log.",
)
@click.pass_context
def mine(context: click.Context, /, **values: Any) -> None:
    """Find the k best themes, groups or journeys, straight from the data and with no threshold to guess.

    Each finding is tested against chance, and is news after those above it.

    \b
    Examples:
      redtopk mine -t orders.csv --value-column UnitPrice -o findings.html
      redtopk mine -t orders.csv --per-item 5 -o together.csv
      redtopk mine -t titanic.csv --target survived=1
      redtopk mine -t traffic.csv --target orders/visits --versus date=2024-04
      redtopk mine -t clicks.csv --session-gap 30min
    """
    _run(api.mine, _given(values), context)


@command.command(
    params=apply_options(),
    short_help="Flag new rows with saved picks.",
    context_settings={"help_option_names": ["-h", "--help"]},
)
def apply(**values: Any) -> None:
    """Write new rows as they came, with a True/False column for each saved pick. They need no outcome.

    Groups also give each row a prediction and its reason.
    An export or a log gives a row per order or sequence. Each column is read as it was when the picks were found.

    \b
    Examples:
      redtopk mine -t march.csv --target churn=yes -o picks.json
      redtopk apply -i picks.json -t april.csv -o flagged.csv
    """
    from .applying import write_flagged

    write_flagged(**_given(values))


@command.command(
    short_help="List the measures, explain one, or get advice.",
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.argument("name", required=False, shell_complete=MEASURE["shell_complete"])
@click.option("--tolerant/--intolerant", default=None, help="Whether a rule may have a few counter-examples.")
@click.option("--weight", multiple=True, metavar="CRITERION=W", help="How much a criterion matters. Default: 1 each.")
@click.option("--prefer", multiple=True, metavar="CRITERION=SIDE", help="Which side of a criterion you want.")
@click.option("--plot", type=click.Path(), metavar="FILE", help="Draw the map of measures, as .png, .svg or .pdf.")
def measures(**values: Any) -> None:
    """List the measures of significance, or explain the one NAME. With any option, rank them for your needs.

    \b
    Examples:
      redtopk measures
      redtopk measures conviction
      redtopk measures --intolerant --weight clarity=3 --plot map.png
      redtopk measures --prefer symmetry=symmetric
    """
    from .measures import show

    show(**values)


def _given(values: dict[str, Any]) -> dict[str, Any]:
    """The options that were typed. The defaults are the library's."""
    return {name: value for name, value in values.items() if value is not False and value not in (None, ())}


def _run(call: Callable[..., Selection], given: dict[str, Any], context: click.Context) -> None:
    if "transactions" not in given:
        raise click.UsageError("Missing option '-t' / '--transactions'.")
    files = given["transactions"]
    if isinstance(files, tuple) and len(files) == 1:
        given["transactions"] = files[0]
    elif isinstance(files, tuple):
        from pathlib import Path

        given["transactions"] = list(map(Path, files))
    outputs = Outputs(given)
    with TerminalMonitor(given.pop("verbose", False), outputs.check) as monitor:
        selection = call(**given, monitor=monitor)
    outputs.write(selection, context.obj)
