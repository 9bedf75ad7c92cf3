"""Turns a function into a restartable step.

The function's signature is the command line. Parameters annotated with `Input` are paths:
positional, or --options if they have a default. Dataclass parameters give one option per field.
The output folder comes last, and the function does not run if that folder is up to date.
"""

import argparse
import dataclasses
import inspect
import os
import resource
import signal
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args, get_origin, get_type_hints

from spkrsel import __version__
from spkrsel.errors import InputError, exit_on_error
from spkrsel.pipeline import arguments, fingerprint
from spkrsel.pipeline.jobs import JOB_FLAG, run_tasks
from spkrsel.pipeline.output import Output, locked
from spkrsel.pipeline.run import Run as Run


@dataclass(frozen=True)
class Input:
    help: str
    read: fingerprint.Fingerprint = fingerprint.contents


def _optional_path(text: str) -> Path | None:
    return Path(text) if text else None


class _CommandLine:
    def __init__(self, main: Callable[..., None]) -> None:
        self.inputs: dict[str, Input] = {}
        self.settings: dict[str, type[Any]] = {}
        self.parser = parser = argparse.ArgumentParser(
            description=sys.modules[main.__module__].__doc__,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        hints = get_type_hints(main, include_extras=True)
        for name, parameter in list(inspect.signature(main).parameters.items())[1:]:
            if dataclasses.is_dataclass(hints[name]):
                self.settings[name] = hints[name]
                arguments.add_settings(parser, hints[name])
                continue
            kind, source = get_args(hints[name])
            self.inputs[name] = source
            many: dict[str, Any] = {"nargs": "+"} if get_origin(kind) is list else {}
            if parameter.default is inspect.Parameter.empty:
                parser.add_argument(name, type=Path, help=source.help, **many)
            else:
                parser.add_argument(arguments.flag(name), type=_optional_path, help=source.help)
        parser.add_argument("out", type=Path, help="output folder")
        parser.add_argument("--config", type=_optional_path, help="file of --name=value lines")
        parser.add_argument("--nj", type=int, default=1, help="parallel jobs (default: 1)")
        parser.add_argument("--cmd", default="", help="job runner, such as utils/slurm.py")
        parser.add_argument(
            "--sets", default="", help="run for each, put in place of {set} in paths"
        )
        parser.add_argument("--force", action="store_true", help="redo even if up to date")

    def parse(self) -> argparse.Namespace:
        args = self.parser.parse_args()
        if args.config:
            conf = arguments.read_conf(args.config, list(self.settings.values()))
            self.parser.set_defaults(**conf)
            args = self.parser.parse_args()
        if args.nj < 1:
            self.parser.error("--nj must be at least 1")
        return args


def _fingerprint(source: Input, value: Path | list[Path] | None, out: Path) -> object:
    if not isinstance(value, Path):
        return value and [_fingerprint(source, path, out) for path in value]
    if not value.exists():
        raise InputError(f"{value} does not exist. Expected here: {source.help}.")
    if value.resolve().is_relative_to(out.resolve()):
        raise InputError(f"{value} is an input, but lies in the output folder {out}.")
    if value.is_dir() and fingerprint.read_record(value).get("key", "") is None:
        raise InputError(f"{value} is unfinished. Run the step that writes it again.")
    return source.read(value.absolute())


def _borrow(output: Output, work_dir: Path | None) -> dict[str, Any] | None:
    if not work_dir or not output.path.is_relative_to(work_dir):
        return None
    for other in filter(None, os.environ.get("SPKRSEL_SHARE", "").split("\n")):
        if record := output.borrow(Path(other) / output.path.relative_to(work_dir)):
            print(f"  taken from {other}")
            return record
    return None


def _peak_megabytes() -> int:
    """Of this process or any local job, as a guide to --mem."""
    peak = max(
        resource.getrusage(who).ru_maxrss
        for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    )
    return peak >> (20 if sys.platform == "darwin" else 10)


def _for_set(value: Any, name: str) -> Any:
    if isinstance(value, list):
        return [_for_set(item, name) for item in value]
    return Path(str(value).replace("{set}", name)) if name and isinstance(value, Path) else value


def _run(main: Callable[..., None], line: _CommandLine, args: argparse.Namespace) -> None:
    out = Path(os.path.abspath(args.out))
    paths = {name: getattr(args, name) for name in line.inputs}
    settings = {name: arguments.settings_from(args, kind) for name, kind in line.settings.items()}
    details: dict[str, Any] = {
        "step": Path(sys.argv[0]).name,
        "version": __version__,
        "options": {k: v for s in settings.values() for k, v in dataclasses.asdict(s).items()},
        "inputs": {name: _fingerprint(line.inputs[name], paths[name], out) for name in paths},
    }
    # run.sh says through the environment where it works and what --stage asks of this step.
    work_dir = _optional_path(os.environ.get("SPKRSEL_WORK_DIR", ""))
    mode = "redo" if args.force else os.environ.get("SPKRSEL_MODE", "resume")
    label = out.relative_to(work_dir) if work_dir and out.is_relative_to(work_dir) else args.out
    output = Output(out, fingerprint.digest(details), work_dir or out)

    with locked(out):
        if mode != "redo" and output.is_current():
            if mode == "resume":
                print(f"  {label}: up to date", *fingerprint.read_record(out)["summary"], sep="\n")
            return
        if mode == "check":
            stage = os.environ["SPKRSEL_STAGE"]
            state = "out of date" if fingerprint.read_record(out) else "missing"
            raise InputError(
                f"{args.out}, which stage {stage} writes, is {state}. "
                f"Run with --stage {stage}, or without --stage to redo only what is needed."
            )
        started = time.monotonic()
        output.begin(keep_finished_tasks=mode != "redo")
        run = Run(output, args.nj, args.cmd)
        if mode != "redo" and (borrowed := _borrow(output, work_dir)):
            for text in borrowed["summary"]:
                run.say(text)
        else:
            main(run, **paths, **settings)
        output.publish(details | {"summary": run.summary})
        print(
            f"  {label}: done in {time.monotonic() - started:.1f} s, {_peak_megabytes():,} MB",
            flush=True,
        )


def run_step(main: Callable[..., None]) -> None:
    """Run `main(run, inputs..., settings...)` as this script, or be one of its jobs."""
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    # Once it has freed a block this large, glibc reuses the memory of smaller arrays. Until then
    # it asks the system for each, which takes a tenth of the time of the features.
    bytes(30 << 20)
    with exit_on_error():
        if sys.argv[1:2] == [JOB_FLAG]:
            run_tasks(Path(sys.argv[2]))
            return
        line = _CommandLine(main)
        args = line.parse()
        for name in args.sets.split(","):
            _run(
                main,
                line,
                argparse.Namespace(**{k: _for_set(v, name) for k, v in vars(args).items()}),
            )
