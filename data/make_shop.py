"""Write the synthetic shop data: invented baskets with planted themes, and the itemsets in them.

Run `python data/make_shop.py`. The seed is fixed, so the files come out the same.
"""

import random
from collections import Counter
from itertools import combinations
from pathlib import Path

BASKETS = 2000
MIN_COUNT = 20
# The share of baskets with each theme, and its items. A theme puts each of its items in with probability 0.8.
THEMES = [
    (0.30, ["bread", "butter", "whole milk", "eggs", "jam"]),
    (0.16, ["pasta", "tomato sauce", "parmesan", "basil"]),
    (0.13, ["beer", "crisps", "salted nuts"]),
    (0.11, ["nappies", "baby wipes", "baby food"]),
    (0.10, ["rice", "nori", "soy sauce", "wasabi"]),
    (0.09, ["charcoal", "sausages", "mustard"]),
    (0.08, ["flour", "sugar", "baking powder"]),
    (0.07, ["red wine", "brie", "grapes"]),
]
EXTRAS = ["apples", "bananas", "coffee", "tea", "soap", "yogurt", "onions", "chocolate", "batteries", "orange juice"]


def baskets() -> list[list[str]]:
    chance = random.Random(2006).random
    everything = [item for _, items in THEMES for item in items]
    made = []
    while len(made) < BASKETS:
        basket = {item for share, items in THEMES if chance() < share for item in items if chance() < 0.8}
        basket |= {item for item in EXTRAS if chance() < 0.06} | {item for item in everything if chance() < 0.01}
        if basket:
            made.append(sorted(basket))
    return made


def main() -> None:
    folder, made = Path(__file__).parent, baskets()
    (folder / "shop.csv").write_text("".join(",".join(basket) + "\n" for basket in made), encoding="utf-8")
    counts = Counter(itemset for basket in made for size in range(2, 6) for itemset in combinations(basket, size))
    frequent = sorted((len(itemset), itemset, count) for itemset, count in counts.items() if count >= MIN_COUNT)
    lines = (f"{','.join(itemset)} {count / BASKETS}\n" for _, itemset, count in frequent)
    (folder / "shop-itemsets.txt").write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
