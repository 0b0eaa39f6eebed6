"""Pick the k mined patterns worth reading: significant, and not redundant with each other.

>>> import redtopk
>>> baskets = [["milk", "bread"], ["milk", "eggs"], ["milk", "gin", "tonic"], ["gin", "tonic"], ["milk"]] * 20
>>> [(pick.items, pick.count, round(pick.expected)) for pick in redtopk.mine(baskets, k=1)]
[(('gin', 'tonic'), 40, 27)]
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .api import load, mine, select
    from .data.errors import InputError, RedtopkError, UsageError
    from .data.monitor import Monitor
    from .options import Options
    from .output.gaia import advise
    from .output.selection import Selection
    from .results.pick import Pick

__version__ = "0.5.0"
__all__ = [
    "InputError",
    "Monitor",
    "Options",
    "Pick",
    "RedtopkError",
    "Selection",
    "UsageError",
    "advise",
    "load",
    "mine",
    "select",
]

_MODULES = ("data.errors", "data.monitor", "results.pick", "api", "output.gaia")


def __getattr__(name: str) -> object:
    # Names load on first use, so that the command can set NumPy up before importing it.
    if name in __all__:
        modules = (import_module(f".{module}", __name__) for module in _MODULES)
        return next(getattr(module, name) for module in modules if hasattr(module, name))
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
