#!/usr/bin/env python3
"""Time whole recipes stage by stage, each in a fresh work dir. Other options go to run.sh."""

import argparse
import re
import resource
import subprocess
import tempfile
import time
from pathlib import Path

EGS = Path(__file__).resolve().parent.parent / "egs"


def _cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _run(command: list[str]) -> tuple[dict[str, float], int]:
    """Wall seconds of each stage, and the largest process in MB."""
    stages: dict[str, float] = {}
    stage, peak, last = "0", 0, time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as recipe:
        for line in recipe.stdout or ():
            stages[stage] = stages.get(stage, 0) + time.perf_counter() - last
            last = time.perf_counter()
            if heading := re.match(r"Stage (\d+)", line):
                stage = heading[1]
            if memory := re.search(r"done in .* ([\d,]+) MB", line):
                peak = max(peak, int(memory[1].replace(",", "")))
    if recipe.returncode:
        raise SystemExit(recipe.returncode)
    return stages, peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--recipe", action="append", help="by default, all")
    parser.add_argument("--scale", type=int, help="use a demo this many times LibriSpeech's size")
    args, options = parser.parse_known_args()
    print(
        "| recipe | wall s | CPU s | peak MB | again s | wall s by stage "
        "|\n|---|---|---|---|---|---|"
    )
    for name in args.recipe or sorted(file.parent.name for file in EGS.glob("*/run.sh")):
        with tempfile.TemporaryDirectory() as work:
            command = [str(EGS / name / "run.sh"), "--work-dir", work, *options]
            if args.scale:
                Path(work, "demo.conf").write_text(
                    f"--speakers={40 * args.scale}\n--sessions-each=9\n--session-seconds=50\n"
                )
                command += ["--conf-dir", work]
            before = _cpu_seconds()
            stages, peak = _run(command)
            cpu = _cpu_seconds() - before
            again = sum(_run(command)[0].values())
        by_stage = ", ".join(f"{seconds:.0f}" for seconds in stages.values())
        print(
            f"| `{name}` | {sum(stages.values()):.0f} | {cpu:.0f} | {peak:,} | "
            f"{again:.1f} | {by_stage} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
