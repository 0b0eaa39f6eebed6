"""The errors that redtopk raises, and the places that they name."""

from importlib import import_module
from typing import Any

from .wording import Message


class RedtopkError(Exception):
    """Any failure that redtopk can explain."""

    notes: tuple[Message, ...] = ()  # what had been chosen or left out by then

    @property
    def message(self) -> Message:
        return Message(super().__str__())

    def __str__(self) -> str:
        return str(self.message)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self)!r})"


class InputError(RedtopkError, ValueError):
    """The data cannot be used as it stands."""


class UsageError(RedtopkError, ValueError):
    """The options are wrong, or do not go together."""


class EmptyInputError(InputError):
    """A file has nothing but blank lines and comments."""


class AmbiguousError(InputError):
    """A cell can be read in two ways, and the other rows do not show which."""


class NoCandidatesError(InputError):
    """Nothing is left to pick from."""


class Origin:
    """Where data came from, so that an error can name the file and the line."""

    def __init__(self, name: str, unit: str = "line") -> None:
        self.name = name
        self.unit = unit
        # The parts of a folder are numbered as one text: (lines before the part, its name).
        self.parts: list[tuple[int, str]] = []
        self.has_separate_files = False  # as opposed to one, or to the `part-*` files of one table

    def error(self, line: int | None, cause: str) -> InputError:
        if line is None:
            return InputError(f"{self.name}: {cause}")
        before, name = max((part for part in self.parts if part[0] < line), default=(0, self.name))
        return InputError(f"{name}, {self.unit} {line - before}: {cause}")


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
