"""Pick the k mined patterns worth reading: significant, and not redundant with each other.

>>> import redtopk
>>> baskets = [["a", "b", "c"], ["a", "b", "c"], ["a", "b"], ["d", "e"]]
>>> [pick.items for pick in redtopk.mine(baskets, k=2)]
[('a', 'b'), ('d', 'e')]
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .api import mine, select
    from .errors import InputError, RedtopkError, UsageError
    from .measures.advice import advise
    from .monitor import Monitor
    from .options import Options
    from .result import Pick, Selection

__version__ = "0.1.0"
__all__ = [
    "InputError",
    "Monitor",
    "Options",
    "Pick",
    "RedtopkError",
    "Selection",
    "UsageError",
    "advise",
    "mine",
    "select",
]

_MODULES = ("errors", "monitor", "options", "result", "api", "measures.advice")


def __getattr__(name: str) -> object:
    # Names load on first use, so that the command can set NumPy up before importing it.
    if name in __all__:
        modules = (import_module(f".{module}", __name__) for module in _MODULES)
        return next(getattr(module, name) for module in modules if hasattr(module, name))
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
