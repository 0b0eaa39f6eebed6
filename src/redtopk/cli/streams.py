"""Results go to standard output, all else to standard error."""

import errno
import os
import sys

from ..data.errors import RedtopkError


def emit(text: str | bytes) -> None:
    """Write to standard output, as UTF-8 whatever the locale, so that the output reads back."""
    if sys.stdout is None:
        raise RedtopkError("cannot write the output: standard output is closed")
    data = memoryview(text.encode(errors="backslashreplace") if isinstance(text, str) else text)
    try:
        while data:  # an unbuffered stream may take only a part
            data = data[sys.stdout.buffer.write(data) :]
        sys.stdout.buffer.flush()
    except OSError as error:
        if error.errno == errno.EINVAL and sys.platform == "win32":  # how Windows reports a closed pipe
            raise BrokenPipeError from None
        raise


def tell(message: str) -> None:
    """Write a message to standard error. If that fails it is dropped: it must not cost the user the picks."""
    if sys.stderr is not None:
        safe = (character if character.isprintable() else ascii(character)[1:-1] for character in message)
        try:
            print("redtopk: " + "".join(safe), file=sys.stderr, flush=True)
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())  # or the flush at exit fails too
