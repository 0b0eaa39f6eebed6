"""Split lines into words and number the words, with no Python object per word."""

from collections.abc import Callable, Sequence

import numpy as np

from ..ragged import GOLDEN, Ragged

_NEWLINE = ord("\n")
_LONGEST = 64  # bytes; longer words are looked up one by one
_KEEP = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64)
# A key is eight bytes of text, or a number under this tag: a byte that UTF-8 never uses.
_TAG = np.uint64(0xFF << 56)
_MULTIPLIERS = np.cumprod(np.full(_LONGEST // 8, GOLDEN))
_VACANT = np.uint64(2**64 - 1)


class KeyTable:
    """Numbers 64-bit keys from 0 up: a hash table with linear probing, worked on whole arrays."""

    def __init__(self) -> None:
        self.size = 0
        self._allocate(10)

    def number(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The code of each key, and for each new code in turn a position in `keys` that has it."""
        slots = self._home(keys)
        codes = self._codes.take(slots)
        pending = np.flatnonzero(self._keys.take(slots) != keys)
        slots, new = slots[pending], [pending[:0]]
        while len(pending):
            winners = self._claim(slots)
            if 2 * (self.size + len(winners)) > len(self._keys):
                self._grow(self.size + len(winners))
                codes, later = self.number(keys)
                return codes, np.concatenate([*new, later])
            self._keys[slots[winners]] = keys[pending[winners]]
            self._codes[slots[winners]] = np.arange(self.size, self.size + len(winners))
            self.size += len(winners)
            new.append(pending[winners])
            codes[pending] = self._codes.take(slots)
            elsewhere = self._keys.take(slots) != keys.take(pending)
            pending, slots = pending[elsewhere], (slots[elsewhere] + 1) & (len(self._keys) - 1)
        return codes, np.concatenate(new)

    def _claim(self, slots: np.ndarray) -> np.ndarray:
        """One position in `slots` for each of them that is vacant."""
        vacant = np.flatnonzero(self._keys.take(slots) == _VACANT)
        self._codes[slots[vacant]] = vacant
        return vacant[self._codes.take(slots[vacant]) == vacant]

    def _grow(self, size: int) -> None:
        filled = self._keys != _VACANT
        keys, codes = self._keys[filled], self._codes[filled]
        self._allocate(size.bit_length() + 2)
        slots = self._home(keys)
        while len(keys):
            winners = self._claim(slots)
            self._keys[slots[winners]], self._codes[slots[winners]] = keys[winners], codes[winners]
            keys, codes = np.delete(keys, winners), np.delete(codes, winners)
            slots = (np.delete(slots, winners) + 1) & (len(self._keys) - 1)

    def _allocate(self, bits: int) -> None:
        self._shift = np.uint64(64 - bits)
        self._keys = np.full(1 << bits, _VACANT)
        self._codes = np.zeros(1 << bits, np.intp)

    def _home(self, keys: np.ndarray) -> np.ndarray:
        slots = keys * GOLDEN
        slots >>= self._shift
        return slots.view(np.int64)


class Tokenizer:
    """Equal words get equal codes, across all the texts that one tokenizer splits. A word may be empty.

    Separators are single ASCII characters. The text must have no NUL.
    """

    def __init__(self, separators: str) -> None:
        self._separators = separators.encode()
        self._table = KeyTable()
        self._long_words = _LongWords()
        self.words: list[str] = []  # by code
        self.last_separators = np.empty(0, np.uint8)  # of the latest text: what stood before each line's last word

    def split(self, text: str) -> Ragged:
        """A row of codes for each line of `text`, which ends in a newline."""
        data = b"".join([b"\n", text.encode(errors="surrogatepass"), bytes(_LONGEST + 1)])
        octets = np.frombuffer(data, np.uint8)
        is_cut = octets == _NEWLINE
        for separator in self._separators:
            if separator in data:
                is_cut |= octets == separator
        cuts = np.flatnonzero(is_cut)
        marks = octets.take(cuts)
        offsets = np.flatnonzero(marks == _NEWLINE)
        self.last_separators = marks.take(offsets[1:] - 1)

        # `eight[cut]` is the eight bytes after a cut, read as one number.
        eight = np.ndarray(len(data) - 8, "<u8", data, offset=1, strides=1)
        cuts, sizes = cuts[:-1], cuts[1:] - cuts[:-1]
        sizes -= 1
        keys = eight.take(cuts) if 6 * len(cuts) > len(data) else eight[cuts]  # `take` first copies all of `eight`
        keys &= _KEEP.take(sizes, mode="clip")
        if has_long_words := sizes.max(initial=0) > 8:
            long = np.flatnonzero(sizes > 8)
            keys[long] = self._long_words.keys(data, cuts[long] + 1, sizes[long])
        codes, new = self._table.number(keys)
        if len(new):
            spans = zip(cuts[new].tolist(), sizes[new].tolist(), strict=True) if has_long_words else ()
            texts = [data[cut + 1 : cut + 1 + size] for cut, size in spans] or keys[new].astype("<u8").view(
                "S8"
            ).tolist()
            self.words += b"\n".join(texts).decode(errors="surrogatepass").split("\n")
        return Ragged(codes, offsets)


class _LongWords:
    """Gives words of more than eight bytes a key. A hash proposes one, and the word stored under it confirms."""

    def __init__(self) -> None:
        self._hashes = KeyTable()
        self._stored = np.zeros((0, _LONGEST // 8), np.uint64)
        self._sizes = np.zeros(0, np.intp)
        self._others: dict[bytes, int] = {}  # very long words, and the rare ones whose hash was taken

    def keys(self, data: bytes, starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        width = (min(int(sizes.max()), _LONGEST) + 7) // 8
        windows = np.ndarray(len(data) - 8 * width, f"V{8 * width}", data, strides=1)
        rows = windows[starts].view("<u8").reshape(-1, width)
        rows &= _KEEP.take((np.arange(_LONGEST + 1)[:, None] - 8 * np.arange(width)).clip(0, 8)).take(
            sizes, 0, mode="clip"
        )
        codes, new = self._hashes.number((rows ^ rows >> np.uint64(32)) @ _MULTIPLIERS[:width] >> np.uint64(1))
        if self._hashes.size > len(self._sizes):
            self._stored = np.resize(self._stored, (2 * self._hashes.size, _LONGEST // 8))
            self._sizes = np.resize(self._sizes, 2 * self._hashes.size)
        self._stored[codes[new]] = 0
        self._stored[codes[new], :width], self._sizes[codes[new]] = rows[new], sizes[new]

        unconfirmed = (self._sizes.take(codes) != sizes) | (sizes > _LONGEST)
        unconfirmed[np.flatnonzero(self._stored.take(codes, axis=0)[:, :width] != rows) // width] = True
        codes <<= 1
        for word in np.flatnonzero(unconfirmed).tolist():
            text = data[starts[word] : starts[word] + sizes[word]]
            codes[word] = 2 * self._others.setdefault(text, len(self._others)) + 1
        return codes.view(np.uint64) | _TAG


class Meanings:
    """Maps codes to what their words mean, and asks `interpret` only once about each word."""

    def __init__(
        self, tokenizer: Tokenizer, interpret: Callable[[list[str]], Sequence[float]], dtype: type = np.int32
    ) -> None:
        self._words = tokenizer.words
        self._interpret = interpret
        self._values: np.ndarray = np.zeros(0, dtype)
        self._known = 0

    def __call__(self, codes: np.ndarray) -> np.ndarray:
        if self._known < len(self._words):
            if len(self._values) < len(self._words):
                self._values = np.resize(self._values, 2 * len(self._words))
            self._values[self._known : len(self._words)] = self._interpret(self._words[self._known :])
            self._known = len(self._words)
        return self._values.take(codes)
