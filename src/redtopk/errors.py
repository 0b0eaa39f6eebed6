"""The errors that redtopk raises, and the words that place them."""

from collections.abc import Iterable
from importlib import import_module
from typing import Any


class RedtopkError(Exception):
    """Any failure that redtopk can explain."""


class InputError(RedtopkError, ValueError):
    """The data cannot be used as it stands."""


class UsageError(RedtopkError, ValueError):
    """The options are wrong, or do not go together."""


class NoCandidatesError(InputError):
    """Nothing is left to pick from."""


class Origin:
    """Where data came from, so that an error can name the file and the line."""

    def __init__(self, name: str, unit: str = "line") -> None:
        self.name = name
        self.unit = unit
        # The parts of a folder are numbered as one text: (lines before the part, its name).
        self.parts: list[tuple[int, str]] = []

    def error(self, line: int | None, cause: str) -> InputError:
        if line is None:
            return InputError(f"{self.name}: {cause}")
        before, name = max((part for part in self.parts if part[0] < line), default=(0, self.name))
        return InputError(f"{name}, {self.unit} {line - before}: {cause}")


def quote(text: object) -> str:
    """Users' text for a message: short, and with control characters spelled out."""
    text = str(text)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def quote_all(texts: Iterable[object], most: int = 12) -> str:
    quoted = list(map(quote, texts))
    return ", ".join(quoted[:most]) + (", ..." if len(quoted) > most else "")


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def closest(name: str, known: Iterable[str]) -> str | None:
    """The known name that `name` is most likely a misspelling of."""
    from difflib import get_close_matches

    return next(iter(get_close_matches(name, list(known), n=1, cutoff=0.7)), None)


def require(module: str, extra: str, purpose: str) -> Any:
    """Import an optional dependency, or say what to install."""
    try:
        return import_module(module)
    except ImportError:
        package = module.partition(".")[0]
        raise RedtopkError(
            f"{purpose} needs {package}: run `pip install {package}`, "
            f"or `pip install '.[{extra}]'` in redtopk's folder for the whole {extra} extra"
        ) from None
