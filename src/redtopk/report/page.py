"""One self-contained HTML page."""

import os
from importlib.resources import files
from typing import TYPE_CHECKING

from .. import __version__
from ..errors import UsageError, plural, require
from ..explain import SIMILAR
from ..measures.formulas import MEASURES
from ..vocabulary import printable
from . import fields
from .charts import charts
from .files import write_file

if TYPE_CHECKING:
    from ..result import Selection


def check_installed() -> None:
    for module in ("jinja2", "matplotlib"):
        require(module, "report", "The report")


def save_page(selection: "Selection", path: str | os.PathLike[str], command: str | None) -> None:
    if not selection.comparison:
        raise UsageError("a report needs a selection that was made with explain=True")
    check_installed()
    import jinja2

    environment = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    page = environment.from_string(files(__package__).joinpath("page.html").read_text(encoding="utf-8")).render(
        selection=selection,
        fields=fields,
        plural=plural,
        unit=fields.units(selection),
        meaning=MEASURES[selection.measure].meaning if selection.computed else None,
        charts=charts(selection, selection.comparison, fields.units(selection)),
        similar=SIMILAR,
        command=command,
        version=__version__,
    )
    write_file(path, page.encode())
