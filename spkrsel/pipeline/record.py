"""results/run.json, which says how a run was made."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from spkrsel import __version__
from spkrsel.pipeline.fingerprint import STATE_DIR, read_record
from spkrsel.pipeline.output import write_atomically

# These decide how and where a run goes, but not what it finds.
_NOT_RESULTS = ("stage", "stop_stage", "nj", "cmd", "work_dir", "share_with")
# A folder of the same name as one of their values is a coincidence.
_CHOICES = ("corpus", "gender", "sessions", "unit_kind", "backend", "extractor", "choose_by")


def step_records(work_dir: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each finished step's output folder, relative to the work dir, with its record."""
    for top in ("data", "exp", "results"):
        for folder, folders, _ in os.walk(work_dir / top):
            if STATE_DIR in folders and (record := read_record(Path(folder))).get("key"):
                yield str(Path(folder).relative_to(work_dir)), record
            folders[:] = sorted(name for name in folders if not name.startswith("."))


def _is_path(name: str, value: str) -> bool:
    return name not in _CHOICES and os.path.exists(value)


def record_run(work_dir: Path, recipe: Path, options: dict[str, str]) -> None:
    options = {name: value for name, value in options.items() if name not in _NOT_RESULTS}
    run = {
        "version": __version__,
        "recipe": recipe.name,
        "recipe_dir": str(recipe),
        "options": options,
        "paths": {
            name: os.path.abspath(value) for name, value in options.items() if _is_path(name, value)
        },
        "steps": {
            name: {part: record[part] for part in ("step", "options", "inputs")}
            for name, record in step_records(work_dir)
        },
    }
    path, content = work_dir / "results/run.json", (json.dumps(run, indent=1) + "\n").encode()
    if not path.exists() or path.read_bytes() != content:
        write_atomically(path, content)
