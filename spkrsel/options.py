"""Settings as dataclass fields, so that a default and its help text are written once."""

import dataclasses
from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


def option(
    default: T,
    help: str,
    *,
    least: float | None = None,
    most: float | None = None,
    choices: Sequence[str] | None = None,
) -> T:
    """A field that a step turns into --name. It may be a bool, number, string or tuple."""
    metadata = {"help": help, "least": least, "most": most, "choices": choices}
    return dataclasses.field(default=default, metadata=metadata)
