#!/usr/bin/env python3
"""Keep the best window of each N-gram, and map it back to real times in background and dev.

Writes those instances as units, and to windows.json the phones that each window spans.
"""

from collections import defaultdict
from dataclasses import asdict
from functools import partial

import numpy as np

from spkrsel.discovery.inputs import DISCOVERY_SETS, CandidatesDir, DiscoveryData, DiscoveryDirs
from spkrsel.discovery.instances import UnitSet
from spkrsel.discovery.mapping import map_back, unit_name
from spkrsel.discovery.ranking import RankingOptions, best_windows, with_combined
from spkrsel.errors import some
from spkrsel.formats.columns import Labels
from spkrsel.formats.ctm import read_ctm
from spkrsel.formats.text import write_json
from spkrsel.pipeline.step import Run, run_step
from spkrsel.store.candidates import Candidates
from spkrsel.store.units import frame_spans, spans_as_ctm, write_units


def main(
    run: Run,
    data: DiscoveryData,
    features: DiscoveryDirs,
    alignments: DiscoveryDirs,
    ngrams: DiscoveryDirs,
    candidates: CandidatesDir,
    options: RankingOptions,
) -> None:
    found = Candidates.load(candidates)
    rows = with_combined(found.rows, options.kurtosis_weight)
    windows = [rows[number] for number in best_windows(rows, options.choose_by).values()]
    by_ngram = defaultdict(list)
    for window in windows:
        by_ngram[window["ngram"]].append(window)
    names = [unit_name(by_ngram[window["ngram"]]) for window in windows]

    sets = {name: UnitSet.load(data, features, ngrams, name) for name in DISCOVERY_SETS}
    phone_starts = []
    for name, own in sets.items():
        phones = read_ctm(alignments / name / "phones.ctm").speech()
        starts, ends = frame_spans(phones, own.units.features)
        phone_starts.append(np.sort(starts[ends > starts]))
    tasks = [(found.models[window["ngram"]].reference, window) for window in windows]
    mapped = list(run.map("Mapping", partial(map_back, list(sets.values()), phone_starts), tasks))

    units = list(dict.fromkeys(names))
    for number, (name, own) in enumerate(sets.items()):
        spans = [each[number] for each, _ in mapped]
        tokens = Labels.of(names).select(np.repeat(range(len(names)), [s.shape[1] for s in spans]))
        starts, ends = np.hstack(spans)
        ctm = spans_as_ctm(starts, ends, tokens, own.units.features)
        write_units(run.out / name, ctm, units, own.units.features)
    described = [
        {"unit": name} | window | facts
        for name, window, (_, facts) in zip(names, windows, mapped, strict=True)
    ]
    write_json(run.out / "windows.json", {"options": asdict(options), "windows": described})
    run.say(f"  {len(units)} new units, by {options.choose_by}: {some(units, 30)}")
    if unmeasured := [w["ngram"] for w in windows if np.isnan(w[options.choose_by])]:
        run.say(f"  by combined, for want of trials: {some(unmeasured, 30)}")


if __name__ == "__main__":
    run_step(main)
