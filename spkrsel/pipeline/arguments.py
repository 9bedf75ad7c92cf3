"""Command-line options made from settings dataclasses and Kaldi-style conf files."""

import argparse
import dataclasses
import math
import re
from functools import partial
from pathlib import Path
from typing import Any, get_args, get_origin, get_type_hints

from spkrsel.errors import InputError
from spkrsel.formats.text import read_settings

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _convert(kind: Any, field: dataclasses.Field[Any], text: str) -> Any:
    if get_origin(kind) is tuple:
        items = [item for item in re.split(r"[,\s]+", text) if item]
        return tuple(_convert(get_args(kind)[0], field, item) for item in items)
    least, most, choices = (field.metadata[key] for key in ("least", "most", "choices"))
    try:
        value = _TRUTH[text.lower()] if kind is bool else kind(text.lower() if choices else text)
    except (KeyError, ValueError):
        wanted = {bool: "true or false", int: "a whole number", float: "a number"}[kind]
        raise argparse.ArgumentTypeError(f"'{text}' is not {wanted}") from None
    if kind is float and not math.isfinite(value):
        raise argparse.ArgumentTypeError(f"'{text}' is not a finite number")
    if least is not None and value < least:
        raise argparse.ArgumentTypeError(f"{text} is below the minimum of {least}")
    if most is not None and value > most:
        raise argparse.ArgumentTypeError(f"{text} is above the limit of {most}")
    if choices and value not in (*choices, field.default):
        raise argparse.ArgumentTypeError(f"'{text}' is not one of {', '.join(choices)}")
    return value


def add_settings(parser: argparse.ArgumentParser, settings: type[Any]) -> None:
    kinds = get_type_hints(settings)
    for field in dataclasses.fields(settings):
        default = field.default
        shown = ",".join(map(str, default)) if isinstance(default, tuple) else str(default)
        choices = field.metadata["choices"]
        parser.add_argument(
            flag(field.name),
            type=partial(_convert, kinds[field.name], field),
            default=default,
            metavar="|".join(choices) if choices else "X",
            help=f"{field.metadata['help']} (default: {shown or 'none'})".replace("%", "%%"),
        )


def settings_from(args: argparse.Namespace, settings: type[Any]) -> Any:
    return settings(**{f.name: getattr(args, f.name) for f in dataclasses.fields(settings)})


def read_conf(path: Path, settings: list[type[Any]]) -> dict[str, Any]:
    """The values that a file of --name=value lines gives to fields of these dataclasses."""
    converters = {
        field.name: partial(_convert, get_type_hints(kind)[field.name], field)
        for kind in settings
        for field in dataclasses.fields(kind)
    }
    values = {}
    for number, name, value in read_settings(path):
        key = name.replace("-", "_")
        if key not in converters:
            known = ", ".join(map(flag, converters))
            raise InputError(f"{path}:{number}: unknown option --{name}. Known here: {known}.")
        try:
            values[key] = converters[key]("true" if value is None else value)
        except argparse.ArgumentTypeError as error:
            raise InputError(f"{path}:{number}: {flag(key)}: {error}.") from None
    return values
