#!/usr/bin/env python3
"""Choose the size of GMM whose units have the lowest mean EER on dev, and write it to `best`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np

from spkrsel.errors import InputError
from spkrsel.formats.text import write_json, write_lines
from spkrsel.options import option
from spkrsel.pipeline.step import Input, Run, run_step
from spkrsel.store.scores import UnitScores


@dataclass(frozen=True)
class SizeOptions:
    sizes: tuple[int, ...] = option((), "the mixture count behind each folder of scores", least=1)


def main(
    run: Run,
    scores: Annotated[list[Path], Input("dev's unit scores, for each size")],
    options: SizeOptions,
) -> None:
    if len(scores) != len(options.sizes):
        raise InputError(f"--sizes needs a number for each of the {len(scores)} folders.")
    means = {}
    for size, folder in sorted(zip(options.sizes, scores, strict=True)):
        rates = np.array([facts["eer"] for facts in UnitScores(folder).facts.values()], float)
        means[size] = float(np.nan_to_num(rates, nan=50).mean())
    best = min(means, key=lambda size: means[size])
    write_lines(run.out / "best", [str(best)])
    write_json(run.out / "mixtures.json", {"best": best, "sizes": list(means)})
    shown = ", ".join(f"{rate:.1f}% with {size}" for size, rate in means.items())
    run.say(f"  {best} mixtures are kept. Mean EER on dev: {shown}")


if __name__ == "__main__":
    run_step(main)
