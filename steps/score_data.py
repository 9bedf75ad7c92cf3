#!/usr/bin/env python3
"""Score a new data dir's trials with a trained model, and write `scores`: model, side, LLR.

Features and any missing alignments are made on the way. A trial with too little speech gets 0,
and is listed in `declined`.
"""

from functools import partial
from pathlib import Path
from typing import Annotated

from spkrsel.aligner.corpus import align_data
from spkrsel.aligner.sphinx import AlignerOptions, Sphinx
from spkrsel.comparison.calibration import has_enough
from spkrsel.comparison.evidence import trial_evidence
from spkrsel.comparison.model import Comparer, find_model
from spkrsel.data.frames import compute_features
from spkrsel.data.protocol import Protocol
from spkrsel.data.validate import read_data_dir
from spkrsel.errors import InputError
from spkrsel.formats.ctm import Ctm
from spkrsel.formats.trials import write_scores, write_trials
from spkrsel.pipeline.fingerprint import contents, data_dirs, file_digest
from spkrsel.pipeline.step import Input, Run, run_step
from spkrsel.recognisers.scored_set import ScoredSet
from spkrsel.store.features import Features
from spkrsel.store.units import Units, write_units
from spkrsel.units.ngrams import find


def main(
    run: Run,
    model: Annotated[
        Path,
        Input("a work dir of sre_phone_units", lambda path: contents(find_model(path, "comparer"))),
    ],
    data: Annotated[Path, Input("data dir with trials", data_dirs)],
) -> None:
    comparer, tables = Comparer.load(model), read_data_dir(data, run)
    if tables.trials is None:
        raise InputError(f"{data} has no trials: lines of model, side, and target or nontarget.")
    files = (Path(entry) for entry in tables["wav.scp"].values())
    if comparer.demo_audio and not all(
        f.is_file() and file_digest(f) in comparer.demo_audio for f in files
    ):
        raise InputError(f"{model} was trained on the synthetic demo, and refuses other audio.")
    work = run.prepare(
        "features", lambda own: compute_features(own, tables, comparer.mfcc, comparer.vad)
    )
    features = Features(work)
    features.check_matches(comparer.features, model)
    aligned = align_data(run, tables, partial(Sphinx, AlignerOptions()), [comparer.kind])
    names = list(comparer.ubms)
    write_units(work, find(aligned.ctms.get(comparer.kind, Ctm.of([])), names), names, features)

    given = ScoredSet(Protocol.read(data), Units(work, features), comparer.ubms)
    (evidence,) = trial_evidence(run, given, [(0, 0)])
    write_scores(run.out / "scores", given.protocol.trials, comparer.calibration(evidence))
    write_trials(run.out / "declined", given.protocol.trials.select(~has_enough(evidence)))
    run.say(
        f"  {len(tables.trials):,} trials, "
        f"{(~has_enough(evidence)).sum():,} of them declined for too little speech"
    )
    run.say(
        f"  {len(aligned.failed):,} utterances have no alignment. "
        f"Calibrated on {comparer.population}."
    )


if __name__ == "__main__":
    run_step(main)
