#!/usr/bin/env python3
"""Print EER, minDCF and Cllr for Kaldi-format scores. Trials and scores are joined by id."""

import argparse
from pathlib import Path

from spkrsel.errors import InputError, exit_on_error
from spkrsel.evaluation.metrics import DCF_NOTE, cllr, crossing, error_rates, lowest_cost
from spkrsel.formats.trials import read_scores, read_trials


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trials", type=Path, help="model side target|nontarget")
    parser.add_argument("scores", type=Path, help="model side score")
    args = parser.parse_args()
    trials = read_trials(args.trials)
    if trials.is_target.all() or not trials.is_target.any():
        raise InputError(f"{args.trials} needs both target and non-target trials.")
    scores = read_scores(args.scores, trials)
    curve = error_rates(scores, trials.is_target)
    print(f"EER {crossing(*curve):.4f}%")
    print(f"minDCF {lowest_cost(*curve):.4f} ({DCF_NOTE})")
    print(f"Cllr {cllr(scores, trials.is_target):.4f} (of scores taken as natural-log LLRs)")


if __name__ == "__main__":
    with exit_on_error():
        main()
