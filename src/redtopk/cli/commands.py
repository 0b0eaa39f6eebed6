"""`redtopk`, `redtopk mine` and `redtopk measures`."""

import sys
from collections.abc import Callable
from typing import Any

import click

from .. import __version__, api
from ..options import FOR_PATTERN_FILES
from ..result import Selection
from .options import MEASURE, GroupedCommand, GroupedGroup, options
from .outputs import Outputs
from .progress import TerminalMonitor


@click.group(
    cls=GroupedGroup,
    params=options(without=["max_candidates"]),
    invoke_without_command=True,
    subcommand_metavar="[COMMAND]",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, message="%(prog)s %(version)s")
@click.pass_context
def command(context: click.Context, /, **values: Any) -> None:
    """Pick the k mined patterns worth reading: significant, and not redundant with each other.

    \b
    Examples:
      redtopk -i patterns.txt -t baskets.dat -k 10 -o out.txt
      fpgrowth -m2 -s0.1 retail.dat - | redtopk -t retail.dat -k 10
      redtopk -i rules.csv -t groceries.csv --rhs "whole milk" --explain
      redtopk mine -t orders.csv --rules --report picks.html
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
    params=options(without=["patterns", *FOR_PATTERN_FILES], hidden=["spark", "time_column"]),
    short_help="Pick straight from the baskets, with no pattern file.",
)
@click.pass_context
def mine(context: click.Context, /, **values: Any) -> None:
    """Pick the k best of all itemsets, or of all rules, straight from the baskets.

    No support threshold is needed: mining stops once nothing rarer could change the picks.

    \b
    Examples:
      redtopk mine -t retail.dat -k 10
      redtopk mine -t groceries.csv --rules --rhs "whole milk"
      redtopk mine -t groceries.csv --rules --measure lift --min-count 30
    """
    _run(api.mine, _given(values), context)


@command.command(short_help="List the measures, explain one, or get advice.")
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
    outputs = Outputs(given)
    with TerminalMonitor(given.pop("verbose", False)) as monitor:
        selection = call(**given, monitor=monitor)
    outputs.write(selection, context.obj)
