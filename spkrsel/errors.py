"""Errors that a user can act on, and how programs show them."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class InputError(Exception):
    """Bad input or a failed job. The message says where, what, and what to do."""


def some(items: Iterable[object], limit: int = 3) -> str:
    """The first few items and a count of the rest, for messages."""
    names = [str(item) for item in items]
    rest = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + rest


def describe(error: InputError | OSError) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return str(error)


@contextmanager
def exit_on_error() -> Iterator[None]:
    """End the program with a message, and no traceback, on errors that are not bugs."""
    try:
        yield
    except BrokenPipeError:  # the reader has had enough, as with `| head`
        os._exit(141)
    except (InputError, OSError) as error:
        sys.exit(f"error: {describe(error)}")
    except KeyboardInterrupt:
        print("Stopped. The same command resumes.", file=sys.stderr)
        sys.exit(130)
