"""Results go to standard output, all else to standard error."""

import sys

from ..errors import RedtopkError


def emit(text: str) -> None:
    """As UTF-8 whatever the locale, so that the output reads back."""
    if sys.stdout is None:
        raise RedtopkError("cannot write the output: standard output is closed")
    data = memoryview(text.encode(errors="backslashreplace"))
    while data:  # an unbuffered stream may take only a part
        data = data[sys.stdout.buffer.write(data) :]
    sys.stdout.buffer.flush()


def tell(message: str) -> None:
    if sys.stderr is not None:
        safe = (character if character.isprintable() else ascii(character)[1:-1] for character in message)
        print("redtopk: " + "".join(safe), file=sys.stderr)
