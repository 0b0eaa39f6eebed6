"""The words of items' names, which tell one range of products from another."""

import re
from collections import Counter
from collections.abc import Collection

from .vocabulary import Vocabulary, fold

_WORD = re.compile(r"[^\W\d_]{3,}")


def words_of(name: str) -> set[str]:
    """Its runs of three letters or more, without letter case or a final s."""
    return {word.removesuffix("s") for word in _WORD.findall(fold(name))}


def words_of_item(vocabulary: Vocabulary, item: int) -> set[str]:
    """The id that follows a label, as in `white mug (SKU85)`, is no part of the name."""
    name = vocabulary.names[item]
    label, _, rest = name.rpartition(" (")
    return words_of(label if vocabulary.aliases.get(rest.removesuffix(")")) == item and label else name)


def are_names(words: Collection[set[str]]) -> bool:
    """Whether most have a word that most others lack. Ids such as `85123A` and `SKU-17` do not."""
    counts = Counter(word for some in words for word in some)
    most = len(words) // 2 + 1
    return sum(any(counts[word] < most for word in some) for some in words) >= most
