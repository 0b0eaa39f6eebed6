"""Write a file so that a failure leaves the old one as it was."""

import codecs
import errno
import os
import re
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain

from ..data.errors import RedtopkError


def write_file(path: str | os.PathLike[str], data: bytes | Iterable[bytes]) -> None:
    """`data` may come in pieces."""
    pieces = [data] if isinstance(data, bytes) else data
    try:
        if _is_stream(path):
            with open(path, "ab") as stream:
                stream.writelines(pieces)
        else:
            _replace(os.path.realpath(path), pieces)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise RedtopkError(f"cannot write {os.fspath(path)}: {error.strerror}") from None


def write_for_excel(path: str | os.PathLike[str], pieces: Iterable[bytes]) -> None:
    """UTF-8 text, with a byte-order mark if it goes beyond ASCII. Excel would read that in the wrong encoding."""
    is_ascii = list[bool]()

    def marked() -> Iterator[bytes]:
        for piece in pieces:
            is_ascii.append(piece.isascii())
            yield codecs.BOM_UTF8 + piece if is_ascii == [False] else piece

    write_file(path, marked())
    if is_ascii[0] and not all(is_ascii) and not _is_stream(path):
        from xopen import xopen

        with xopen(path, "rb", threads=0) as written:
            write_file(path, chain([codecs.BOM_UTF8], iter(lambda: written.read(1 << 20), b"")))


def check_writable(path: str) -> None:
    """So that a run fails before its work, not after."""
    if os.path.isdir(path or "."):
        raise RedtopkError(f"cannot write {path or repr(path)}: it is a folder")
    if not os.path.isdir(os.path.dirname(path) or "."):
        raise RedtopkError(f"cannot write {path}: there is no folder {os.path.dirname(path)}")
    try:
        if not _is_stream(path):
            _replace(os.path.realpath(path), None)
    except OSError as error:
        raise RedtopkError(f"cannot write {path}: {error.strerror}") from None


def _is_stream(path: str | os.PathLike[str]) -> bool:
    """A pipe, a device, or a descriptor that the shell opened, even one on a regular file."""
    if re.fullmatch(r"/dev/std(out|err)|/(dev|proc/\w+)/fd/\d+", os.path.abspath(path)):
        return True
    return os.path.exists(path) and not os.path.isfile(path)


def _replace(path: str, pieces: Iterable[bytes] | None) -> None:
    """With no pieces, it only tries what it would need."""
    exists = os.path.lexists(path)
    if exists and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    folder, name = os.path.split(path)
    # It keeps the extension, by which xopen compresses.
    temporary = os.path.join(folder, f".{os.urandom(6).hex()}-{name[-50:]}")
    try:
        with open(temporary, "xb") as file:
            if pieces is None:
                return
            if exists:
                os.chmod(temporary, stat.S_IMODE(os.stat(path).st_mode))
            if name.endswith((".gz", ".bz2", ".xz", ".zst")):
                from xopen import xopen

                with xopen(temporary, "wb", threads=0) as stream:
                    stream.writelines(pieces)
            else:
                file.writelines(pieces)
                file.flush()
            os.fsync(file.fileno())
        os.replace(temporary, path)
    finally:
        with suppress(OSError):
            os.unlink(temporary)
