"""The benchmarks' input files: unpacked or made from the public data sets, once, in a scratch folder."""

import re
import subprocess
import sys
from collections.abc import Callable, Iterable
from itertools import chain, cycle, islice
from pathlib import Path

from harness import HERE


class Inputs:
    def __init__(self, data: Path, scratch: Path) -> None:
        self._data = data
        self.scratch = scratch
        self._unfinished = scratch / "unfinished"
        scratch.mkdir(parents=True, exist_ok=True)

    def __getitem__(self, name: str) -> Path:
        if (self._data / name).exists():
            return self._data / name
        if not (self.scratch / name).exists():
            # Another file may be half made, from this one.
            with open(unfinished := self.scratch / "unpacking", "wb") as unpacked:
                subprocess.run(["xz", "-dc", self._data / f"{name}.xz"], stdout=unpacked, check=True)
            unfinished.rename(self.scratch / name)
        return self.scratch / name

    def repeated(self, name: str, times: int) -> Path:
        """A line at a time, since a timed child's peak memory counts this process's."""
        firsts = [0] + [int(name.endswith(".csv"))] * (times - 1)
        parts = (islice(self._lines(name), first, None) for first in firsts)
        return self._made(f"x{times}-{name}", lambda: chain.from_iterable(parts))

    def synthetic(self, kind: str, size: int, extension: str) -> Path:
        if not (path := self.scratch / f"{kind}-{size}.{extension}").exists():
            subprocess.run([sys.executable, HERE / "synthetic.py", kind, str(size), self._unfinished], check=True)
            self._unfinished.rename(path)
        return path

    def joined(self, name: str, *parts: Path | str) -> Path:
        return self._made(name, lambda: (part.read_text() if isinstance(part, Path) else part for part in parts))

    def renamed(self, name: str) -> Path:
        """Each numbered item becomes a name of 15 to 25 bytes."""

        def rename(line: str) -> str:
            items, _, score = line.rpartition(" ") if name.endswith(".txt") else (line, "", "")
            named = re.sub(r"\d+", lambda n: f"article-{n[0]}-".ljust(15 + int(n[0]) % 11, "x"), items)
            return f"{named} {score}" if score else named

        return self._made(f"named-{name}", lambda: map(rename, self._lines(name)))

    def long_form(self, rows: int) -> Path:
        def lines() -> Iterable[str]:
            yield "order_id,item,quantity,date\n"
            for order, basket in enumerate(cycle(self._lines("retail.dat"))):
                for item in map(int, basket.split()):
                    yield f"{order},product {item},{1 + item % 4},2024-{1 + order % 12:02}-{1 + order % 28:02}\n"

        return self._made(f"long-{rows}.csv", lambda: islice(lines(), rows + 1))

    def rules(self, number: int) -> Path:
        """The first rules that the itemsets of mushroom-10 make, as fpgrowth writes them."""

        def lines() -> Iterable[str]:
            for line in self._lines("mushroom-10.txt"):
                items = line.split()[0].split(",")
                for head in items:
                    yield f"{head} <- {' '.join(item for item in items if item != head)} (10, 50)\n"

        return self._made(f"rules-{number}.txt", lambda: islice(lines(), number))

    def _lines(self, name: str) -> Iterable[str]:
        with open(self[name]) as file:
            yield from file

    def _made(self, name: str, make: Callable[[], Iterable[str]]) -> Path:
        if not (path := self.scratch / name).exists():
            with open(self._unfinished, "w") as file:
                file.writelines(make())
            self._unfinished.rename(path)
        return path
