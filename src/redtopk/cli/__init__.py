"""The command: options in, one library call, text out. Errors become exit statuses here and nowhere else."""

import gc
import os
import signal
import sys
from collections.abc import Sequence

from ..data.errors import RedtopkError, UsageError


def run() -> None:
    """The entry point. Most runs are short, so start-up and shut-down are much of their time."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # starting its threads takes longer than our sums
    gc.set_threshold(1_000_000)  # importing makes many objects and no garbage
    bytes(1 << 24)  # once it has freed a large block, glibc keeps freed memory instead of faulting it in again
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # unwind, so that no temporary file stays
    status = main(sys.argv[1:])
    if "pyspark" in sys.modules:  # it cleans up at exit
        sys.exit(status)
    os._exit(status)  # all output has been flushed, and unloading the modules would only take time


def main(arguments: Sequence[str]) -> int:
    try:
        return _dispatch(list(arguments))
    except BrokenPipeError:
        return 141  # quietly, with the status of a program that SIGPIPE ended
    except KeyboardInterrupt:
        return _fail("interrupted", status=130)
    except RedtopkError as error:
        notes = (f"note: {note.with_flags}" for note in error.notes)
        return _fail(*notes, error.message.with_flags, status=2 if isinstance(error, UsageError) else 1)
    except MemoryError:
        return _fail("out of memory", status=1)
    except OSError as error:
        return _fail(f"cannot write {error.filename or 'the output'}: {error.strerror or error}", status=1)


def _dispatch(arguments: list[str]) -> int:
    import click

    from .commands import command

    if instruction := os.environ.get("_REDTOPK_COMPLETE"):
        from click.shell_completion import shell_complete

        return shell_complete(command, {}, "redtopk", "_REDTOPK_COMPLETE", instruction)
    try:
        with command.make_context("redtopk", arguments.copy(), obj=arguments) as context:
            command.invoke(context)
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.UsageError as error:
        path = error.ctx.command_path if error.ctx else "redtopk"
        raise UsageError(f"{error.format_message()} See `{path} --help`.") from None
    return 0


def _fail(*messages: str, status: int) -> int:
    from .streams import tell

    for message in messages:
        tell(message)
    return status
