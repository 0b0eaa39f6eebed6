"""What the options of every stage have in common: how their values are checked."""

import re
from collections.abc import Collection, Iterable
from numbers import Integral
from typing import TYPE_CHECKING, Any

from .errors import UsageError
from .wording import option, quote, setting

if TYPE_CHECKING:
    from fractions import Fraction

_SHARE = r"(\d+\.?\d*|\.\d+)(e[-+]?\d{1,3})?\s*%?"


class Settings:
    """The base of the dataclasses that hold one stage's options."""

    def given(self, name: str) -> bool:
        value, default = getattr(self, name), getattr(type(self), name)
        return value is not None if default is None else bool(value != default)

    def refuse(self, names: Iterable[str], why: str) -> None:
        """Raise an error if any of these options is given, since it would be ignored."""
        if given := list(filter(self.given, names)):
            raise UsageError(f"{option(given[0])} {why}")

    def share(self, name: str) -> "Fraction | None":
        """An option such as `0.28` or `28%` as the exact fraction that was typed, not the nearest float."""
        value = getattr(self, name)
        if value is None:
            return None
        from fractions import Fraction

        text = str(value).strip().lower()
        if len(text) > 50 or not re.fullmatch(_SHARE, text):
            examples = "a fraction such as 0.05 or a percentage such as 5%"
            raise UsageError(f"{option(name)} takes {examples}, not {quote(text)}")
        share = Fraction(text.rstrip("% ")) / (100 if text.endswith("%") else 1)
        if share <= 1:
            return share
        if text.endswith("%"):
            raise UsageError(f"{option(name)} cannot be above 100%")
        advice = f"write {text}% for a percentage"
        if name == "min_support":
            advice += f", or {setting(min_count=int(share))} for a number of transactions"
        raise UsageError(f"{setting(**{name: value})} is ambiguous: {advice}")

    def _check_whole(self, *names: str, least: int = 1) -> None:
        for name in filter(self.given, names):
            value = getattr(self, name)
            if not isinstance(value, Integral) or int(value) < least:
                raise UsageError(f"{option(name)} must be a whole number, {least} or more, not {value!r}")

    def _check_choice(self, name: str, choices: Collection[str]) -> None:
        if self.given(name):
            value = getattr(self, name)
            setattr(self, name, str(value).lower())
            if getattr(self, name) not in choices:
                raise UsageError(f"{option(name)} must be one of {', '.join(choices)}, not {quote(value)}")

    def _make_tuples(self, *names: str) -> None:
        """Turn each of these repeatable options into a tuple, as it may have been given one value or None."""
        for name in names:
            value: Any = getattr(self, name)
            several = isinstance(value, Iterable) and not isinstance(value, str)
            setattr(self, name, () if value is None else tuple(value) if several else (value,))
