"""A theme as a finding, its best rule, and an item's partner."""

import math
import re
import unicodedata
from dataclasses import dataclass
from typing import Any

from ...results.finding import Items, in_braces
from ...results.patterns import Itemset, Pattern, Rule
from ...results.result import Result
from ...results.row_test import RowTest

_LEAST_SECTION, _MOST_SECTIONS = 30, 60  # the lists in a section of the page, and the sections in its index


@dataclass(kw_only=True, repr=False, eq=False)
class InTheme(Pattern):
    """A pattern that stands for a whole theme."""

    theme: Items  # all its items, the core first
    theme_count: int  # the transactions with two or more of them
    theme_shares: tuple[float, ...]  # of those, for each item

    @property
    def further_items(self) -> list[tuple[str, float]]:
        """The items of its theme that its pattern lacks, each with its share."""
        shares = zip(self.theme, self.theme_shares, strict=True)
        return [(str(item), share) for item, share in shares if item not in self.items]

    def record(self) -> dict[str, Any]:
        own = {"theme": self.theme, "theme_count": self.theme_count, "theme_shares": self.theme_shares}
        return super().record() | own

    def cells(self) -> dict[str, Any]:
        shares = in_braces(f"{share:.4g}" for share in self.theme_shares)
        own = {"theme": in_braces(self.theme), "theme_count": self.theme_count, "theme_shares": shares}
        return super().cells() | own

    def lists(self) -> dict[str, list[Any]]:
        return super().lists() | {"theme": list(self.theme), "theme_shares": list(self.theme_shares)}

    def details(self) -> list[str]:
        further = ", ".join(f"{item} {share:.0%}" for item, share in self.further_items)
        return [f"with {further}"] if further else []


@dataclass(kw_only=True, repr=False, eq=False)
class Theme(InTheme, Itemset):
    """Its pattern and its numbers are those of its core pair."""

    noun, template = "theme", "models/themes/themes.html"

    @property
    def _together(self) -> str:
        return "Its strongest pair is together" if self.further_items else "Together"

    def row_test(self) -> RowTest:
        return RowTest.of_items(self.theme, needed=2)


@dataclass(kw_only=True, repr=False, eq=False)
class ThemeRule(InTheme, Rule):
    template = "models/themes/rules.html"


class Partner(Rule):
    template = "models/themes/partners.html"

    def remarks(self) -> list[str]:
        return ["could be chance"] if self.is_doubtful else []

    @classmethod
    def for_page(cls, result: Result) -> dict[str, Any]:
        by_item: dict[str, list[Any]] = {}
        for rule in result.findings:
            by_item.setdefault(rule.parts[0][0], []).append(rule)
        items = sorted(by_item, key=_as_in_an_index)
        size = max(_LEAST_SECTION, math.ceil(len(items) / _MOST_SECTIONS))
        sections = [items[start : start + size] for start in range(0, len(items), size)]
        return {"by_item": by_item, "sections": sections, "unlisted": sorted(result.unlisted, key=_as_in_an_index)}


def _as_in_an_index(name: str) -> list[str]:
    """A key that ignores letter case and extra spaces, keeps é with e, and puts 9 before 10."""
    plain = unicodedata.normalize("NFKD", " ".join(name.split()).casefold())
    return [part.zfill(30) if part.isdecimal() else part for part in re.split(r"(\d+)", plain)]
