"""Write a file so that a failure leaves the old one as it was."""

import errno
import os
import re
import stat
from contextlib import suppress

from ..data.errors import RedtopkError


def write_file(path: str | os.PathLike[str], data: bytes) -> None:
    try:
        if _is_stream(path):
            with open(path, "ab") as stream:
                stream.write(data)
        else:
            _replace(os.path.realpath(path), data)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise RedtopkError(f"cannot write {os.fspath(path)}: {error.strerror}") from None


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


def _replace(path: str, data: bytes | None) -> None:
    """With no data, it only tries what it would need."""
    exists = os.path.lexists(path)
    if exists and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    folder, name = os.path.split(path)
    # It keeps the extension, by which xopen compresses.
    temporary = os.path.join(folder, f".{os.urandom(6).hex()}-{name[-50:]}")
    try:
        with open(temporary, "xb") as file:
            if data is None:
                return
            if exists:
                os.chmod(temporary, stat.S_IMODE(os.stat(path).st_mode))
            if name.endswith((".gz", ".bz2", ".xz", ".zst")):
                from xopen import xopen

                with xopen(temporary, "wb", threads=0) as stream:
                    stream.write(data)
            else:
                file.write(data)
                file.flush()
            os.fsync(file.fileno())
        os.replace(temporary, path)
    finally:
        with suppress(OSError):
            os.unlink(temporary)
