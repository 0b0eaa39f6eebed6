"""The tokenizer against a regular expression."""

import random
import re

import numpy as np
import pytest

from redtopk.reading.files.tokens import Tokenizer


@pytest.mark.parametrize("colliding", [False, True])
def test_tokenizer_splits_as_re_does(monkeypatch, colliding):
    if colliding:
        monkeypatch.setattr("redtopk.reading.files.tokens._MULTIPLIERS", np.zeros(8, np.uint64))
    rng, tokenizer = random.Random(2), Tokenizer(" ,")
    words = [
        "".join(rng.choices("ab牛é", k=size)) for size in (0, 1, 2, 3, 7, 8, 9, 16, 17, 25, 64, 65) for _ in range(9)
    ]
    words += ["x" * size for size in range(70)]
    for longest in (3, 8, 12, 2, 30, 200, 20, 200):
        some = [word for word in words if len(word.encode()) <= longest]
        lines = [rng.choice(" ,").join(rng.choices(some, k=rng.randint(0, 9))) for _ in range(300)]
        codes = tokenizer.split(("\n".join(lines) + "\n").encode())
        rows = [codes[i].tolist() for i in range(len(codes))]
        assert [[tokenizer.words[code] for code in row] for row in rows] == [re.split("[ ,]", line) for line in lines]
    assert len(set(tokenizer.words)) == len(tokenizer.words)
