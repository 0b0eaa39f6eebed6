"""The baseline: every tidset is built, and every gain is updated in every round. It reads only clean input."""

import argparse
from pathlib import Path

from bitarray import bitarray
from bitarray.util import count_and


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for flag in ("-i", "-t", "-o"):
        parser.add_argument(flag, type=Path, required=True)
    parser.add_argument("-k", type=int, default=10)
    parser.add_argument("-m", default="mas")
    given = parser.parse_args()

    rows = [(items.split(","), score) for items, score in map(str.split, given.i.read_text().splitlines())]
    baskets = given.t.read_text().splitlines()
    holders = {item: bitarray(len(baskets)) for item in {item for items, _ in rows for item in items}}
    for tid, basket in enumerate(baskets):
        for item in holders.keys() & basket.split():
            holders[item][tid] = 1
    tidsets = []
    for items, _ in rows:
        tidsets.append(holders[items[0]].copy())
        for item in items[1:]:
            tidsets[-1] &= holders[item]

    scores, sizes = [float(score) for _, score in rows], [tidset.count() for tidset in tidsets]
    slack, penalties, lines = 1e-12 * max(map(abs, scores)), dict.fromkeys(range(len(rows)), 0.0), []
    for done in range(min(given.k, len(rows))):
        shared_by = max(done, 1) if given.m == "mas" else 1
        bar = max(scores[p] - penalty / shared_by for p, penalty in penalties.items()) - slack
        q = max(
            (p for p, penalty in penalties.items() if scores[p] - penalty / shared_by >= bar), key=scores.__getitem__
        )
        lines.append(f"{{{','.join(sorted(rows[q][0]))}}} {rows[q][1]}\n")
        del penalties[q]
        for p, penalty in penalties.items() if done + 1 < given.k else ():
            both = count_and(tidsets[p], tidsets[q])
            overlap = both / (sizes[p] + sizes[q] - both) * max(min(scores[p], scores[q]), 0)
            penalties[p] = penalty + overlap if given.m == "mas" else max(penalty, overlap)
    given.o.write_text("".join(lines))


if __name__ == "__main__":
    main()
