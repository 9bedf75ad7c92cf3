#!/usr/bin/env python3
"""Time whole recipes stage by stage, each in a fresh work dir. Other options go to run.sh."""

import argparse
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
RECIPES = sorted(file.parent.name for file in ROOT.glob("egs/*/run.sh"))
COLUMNS = ("recipe", "wall s", "CPU s", "peak MB", "again s", "wall s by stage")


def _cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _run(command: list[object], log: Path) -> tuple[dict[str, float], int]:
    """Wall seconds of each stage, and the largest process in MB."""
    stages: dict[str, float] = {}
    stage, peak, last = "0", 0, time.perf_counter()
    recipe = subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True)
    with recipe, log.open("w", buffering=1) as file:
        for line in recipe.stdout or ():
            file.write(line)
            stages[stage] = stages.get(stage, 0) + time.perf_counter() - last
            last = time.perf_counter()
            if heading := re.match(r"Stage (\d+)", line):
                stage = heading[1]
            if memory := re.search(r"done in .* ([\d,]+) MB", line):
                peak = max(peak, int(memory[1].replace(",", "")))
    if recipe.returncode:
        raise SystemExit(recipe.returncode)
    return stages, peak


def _generate(folder: Path, scale: int) -> list[object]:
    """Make the corpus once, outside the timings. Returns the options that lead run.sh to it."""
    folder.mkdir(parents=True, exist_ok=True)
    conf = folder / "demo.conf"
    conf.write_text(f"--speakers={40 * scale}\n--sessions-each=9\n--session-seconds=50\n")
    step = [sys.executable, ROOT / "local/prepare_demo.py", f"--nj={os.cpu_count()}"]
    subprocess.run(
        [*step, "--config", conf, folder / "exp/corpus"],
        env=os.environ | {"SPKRSEL_WORK_DIR": str(folder), "OMP_NUM_THREADS": "1"},
        stdout=sys.stderr,
        check=True,
    )
    return ["--conf-dir", folder, "--share-with", folder]


def _row(name: str, work: Path, options: list[object]) -> list[str]:
    work.mkdir(parents=True)
    command = [ROOT / "egs" / name / "run.sh", "--work-dir", work, *options]
    before = _cpu_seconds()
    stages, peak = _run(command, work / "first.log")
    cpu = _cpu_seconds() - before
    again = sum(_run(command, work / "again.log")[0].values())
    by_stage = ", ".join(f"{seconds:.0f}" for seconds in stages.values())
    wall = sum(stages.values())
    return [f"`{name}`", f"{wall:.0f}", f"{cpu:.0f}", f"{peak:,}", f"{again:.1f}", by_stage]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--recipe", action="append", choices=RECIPES, help="by default, all")
    parser.add_argument("--scale", type=int, help="use a demo this many times LibriSpeech's size")
    parser.add_argument("--keep", type=Path, help="keep the work dirs here, with each step's time")
    args, given = parser.parse_known_args()
    options: list[object] = [*given]
    with tempfile.TemporaryDirectory() as temporary:
        if args.scale:
            options += _generate((args.keep or Path(temporary)).absolute() / "corpus", args.scale)
        print(f"| {' | '.join(COLUMNS)} |\n|{'---|' * len(COLUMNS)}")
        for name in args.recipe or RECIPES:
            with tempfile.TemporaryDirectory() as work:
                cells = _row(name, (args.keep or Path(work)) / name, options)
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
