"""Split lines into words and number the words, with no Python object per word."""

from collections.abc import Callable, Sequence

import numpy as np

from ..ragged import Ragged, run_starts

_NEWLINE = ord("\n")
_LONGEST = 64  # bytes; longer words are looked up one by one
_KEEP = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64)
# A key is eight bytes of text, or a pair of codes under this tag: a byte that UTF-8 never uses.
_PAIR = np.uint64(0xFF << 56)
_CODE_BITS = 28


class Tokenizer:
    """Equal words get equal codes, across all the texts that one tokenizer splits. The empty word is code 0.

    Separators are single ASCII characters. The text must have no NUL.
    """

    def __init__(self, separators: str) -> None:
        self._separators = separators.encode()
        self._codes: dict[int | bytes, int] = {0: 0}
        self._bytes = [b""]
        self._resize(16)
        self.last_separators = np.empty(0, np.uint8)  # of the latest text: what stood before each line's last word

    def __len__(self) -> int:
        return len(self._bytes)

    def words(self, codes: Sequence[int]) -> list[str]:
        return b"\n".join([self._bytes[code] for code in codes]).decode(errors="surrogatepass").split("\n")

    def split(self, text: str) -> Ragged:
        """A row of codes for each line of `text`, which ends in a newline."""
        data = b"\n" + text.encode(errors="surrogatepass") + bytes(8)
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
        cuts, sizes = cuts[:-1], np.diff(cuts)
        sizes -= 1
        keys = eight[cuts]
        keys &= _KEEP.take(sizes, mode="clip")
        codes = self._intern(keys)
        if sizes.max(initial=0) > 8:
            self._finish_long_words(codes, data, eight, cuts, sizes)
        return Ragged(codes, offsets)

    def _finish_long_words(
        self, codes: np.ndarray, data: bytes, eight: np.ndarray, cuts: np.ndarray, sizes: np.ndarray
    ) -> None:
        """A long word is the pair of its start and its next eight bytes, again and again. No hash is trusted."""
        for word in np.flatnonzero(sizes > _LONGEST).tolist():
            text = data[cuts[word] + 1 : cuts[word] + 1 + sizes[word]]
            codes[word] = self._codes.setdefault(text, len(self))
            if codes[word] == len(self):
                self._bytes.append(text)
        going, done = np.flatnonzero((sizes > 8) & (sizes <= _LONGEST)), 8
        while len(going):
            left = sizes[going] - done
            pieces = self._intern(eight[cuts[going] + done] & _KEEP.take(left, mode="clip"))
            codes[going] = self._intern(codes[going].astype(np.uint64) << _CODE_BITS | pieces.astype(np.uint64) | _PAIR)
            going, done = going[left > 8], done + 8

    def _intern(self, keys: np.ndarray) -> np.ndarray:
        """Codes for keys: from an array indexed by hash where it has them, else from the dict behind it."""
        slots = self._slots(keys)
        codes = self._slot_codes.take(slots)
        missed = np.flatnonzero(self._slot_keys.take(slots) != keys)
        if len(missed):
            wanted = np.sort(keys[missed])
            wanted = wanted[run_starts(wanted)]
            known, before = self._codes, len(self)
            found = np.array([known.setdefault(key, len(known)) for key in wanted.tolist()], np.int32)
            self._spell(wanted[found >= before])
            if len(self) * 2 > len(self._slot_keys):
                self._resize(len(self).bit_length() + 2)
            slots = self._slots(wanted)
            self._slot_keys[slots] = wanted
            stored = self._slot_keys[slots] == wanted
            self._slot_codes[slots[stored]] = found[stored]
            codes[missed] = found[np.searchsorted(wanted, keys[missed])]
        return codes

    def _spell(self, keys: np.ndarray) -> None:
        """Note the text of new keys, which are all of one kind."""
        if len(keys) and keys[0] >= _PAIR:
            pairs = (divmod(key, 1 << _CODE_BITS) for key in (keys ^ _PAIR).tolist())
            self._bytes += [self._bytes[start] + self._bytes[rest] for start, rest in pairs]
        else:
            self._bytes += keys.astype("<u8").view("S8").tolist()

    def _slots(self, keys: np.ndarray) -> np.ndarray:
        slots = keys * np.uint64(0x9E3779B97F4A7C15)
        slots >>= self._shift
        return slots.view(np.int64)

    def _resize(self, bits: int) -> None:
        # All zeros is a valid table: key 0 is the empty word, whose code is 0.
        self._shift = np.uint64(64 - bits)
        self._slot_keys = np.zeros(1 << bits, np.uint64)
        self._slot_codes = np.zeros(1 << bits, np.int32)


class Meanings:
    """Maps codes to what their words mean, and asks `interpret` only once about each word."""

    def __init__(
        self, tokenizer: Tokenizer, interpret: Callable[[list[str]], Sequence[float]], dtype: type = np.int32
    ) -> None:
        self._tokenizer = tokenizer
        self._interpret = interpret
        self._values: np.ndarray = np.zeros(0, dtype)
        self._known = np.zeros(0, bool)

    def __call__(self, codes: np.ndarray) -> np.ndarray:
        if len(self._known) < len(self._tokenizer):
            more = 2 * len(self._tokenizer) - len(self._known)
            self._values = np.concatenate([self._values, np.zeros(more, self._values.dtype)])
            self._known = np.concatenate([self._known, np.zeros(more, bool)])
        codes = codes.astype(np.intp)
        known = self._known.take(codes)
        if not known.all():
            new = np.sort(codes[~known])
            new = new[run_starts(new)]
            self._values[new] = self._interpret(self._tokenizer.words(new.tolist()))
            self._known[new] = True
        return self._values.take(codes)
