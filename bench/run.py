#!/usr/bin/env python3
"""Time each step beside its peers on one core, check that the answers agree, and print ratios.

Kaldi's programs and GNU time must be on PATH.
"""

import argparse
import importlib
import os
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
MODULES = sorted(file.stem for file in HERE.glob("*.py") if "\ndef cases(" in file.read_text())
COLUMNS = (
    "work",
    "size",
    "peer",
    "ours s",
    "peer s",
    "ratio",
    "target",
    "of limit",
    "ours MB",
    "peer MB",
    "agree",
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("modules", nargs="*", help=f"some of: {', '.join(MODULES)}")
    parser.add_argument("--size", choices=("small", "large", "both"), default="both")
    args = parser.parse_args()
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    from harness import product_seconds, timed  # numpy reads the thread count on import

    print(f"| {' | '.join(COLUMNS)} |\n|{'---|' * len(COLUMNS)}")
    all_agree = True
    for module in args.modules or MODULES:
        for large in {"small": [False], "large": [True], "both": [False, True]}[args.size]:
            for case in importlib.import_module(module).cases(large):
                (ours, our_time, our_peak), (theirs, their_time, their_peak) = map(
                    timed, (case.ours, case.theirs)
                )
                agree, ratio = bool(case.agree(ours, theirs)), their_time / our_time
                all_agree &= agree
                cells = [
                    case.work,
                    case.size,
                    case.peer,
                    f"{our_time:.3g}",
                    f"{their_time:.3g}",
                    f"{ratio:.1f}x",
                ]
                cells.append(f"{case.target:g}x" + ("" if ratio >= case.target else " missed"))
                cells.append(
                    f"{product_seconds(*case.product) / our_time:.0%}" if case.product else ""
                )
                cells += [
                    f"{our_peak / 1e6:.0f}",
                    f"{their_peak / 1e6:.0f}",
                    "yes" if agree else "NO",
                ]
                print(f"| {' | '.join(cells)} |", flush=True)
    sys.exit(0 if all_agree else "error: some answers differ from the peer's.")


if __name__ == "__main__":
    main()
