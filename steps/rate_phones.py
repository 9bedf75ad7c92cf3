#!/usr/bin/env python3
"""Measure on dev what one instance of each phone is worth, for `spkrsel phrases`.

Given words, check the predictions against their EER on eval at one instance a side.
"""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import numpy as np

from spkrsel.comparison.instances import from_one_instance
from spkrsel.comparison.phrases import PhoneRatings
from spkrsel.data.corpus import CorpusInfo
from spkrsel.formats.text import write_json
from spkrsel.pipeline.inputs import DataDirs, ModelsDir, SetsDir
from spkrsel.pipeline.step import Input, Run, run_step
from spkrsel.recognisers.scored_set import ScoredSet
from spkrsel.store.units import Units
from spkrsel.units.intervals import usual_parts

LEAST_TARGETS = 30


def measure(run: Run, given: ScoredSet) -> dict[str, dict[str, float]]:
    results = run.map("Single instances", partial(from_one_instance, given), list(given.ubms))
    return {
        name: row
        for name, row in zip(given.ubms, results, strict=True)
        if row["targets"] >= LEAST_TARGETS
    }


def validate(
    run: Run, ratings: PhoneRatings, phones: Units, dev_words: Units, words: ScoredSet
) -> list[dict[str, Any]]:
    parts = {phone: phones.spans(phone) for phone in phones.names}
    rows = []
    for word, measured in measure(run, words).items():
        spoken = usual_parts(*dev_words.spans(word), parts)
        predicted = ratings.rate_phones(word, spoken)
        row = {
            "word": word,
            "phones": " ".join(spoken),
            "predicted": predicted.separation,
            "predicted_seconds": predicted.seconds,
        }
        rows += [row | {"seconds": measured["seconds"], "eer": measured["eer"]}] if spoken else []
    return rows


def main(
    run: Run,
    data: DataDirs,
    features: SetsDir,
    phones: SetsDir,
    ubms: ModelsDir,
    words: Annotated[Path | None, Input("each set's word units")] = None,
    word_ubms: Annotated[Path | None, Input("their models")] = None,
) -> None:
    dev = ScoredSet.of_set("dev", data, features, phones, ubms)
    rows = measure(run, dev)
    repeats = [row["repeat"] for row in rows.values() if np.isfinite(row["repeat"])]
    ratings = PhoneRatings(
        {phone: max(row["separation"], 0) for phone, row in rows.items()},
        {phone: row["seconds"] for phone, row in rows.items()},
        float(np.clip(np.median(repeats), 0, 1)) if repeats else 0.0,
        CorpusInfo.load(data).name,
    )
    ratings.save(run.out)
    checked = []
    if words and word_ubms and rows:
        on_eval = ScoredSet.of_set("eval", data, features, words, word_ubms)
        checked = validate(run, ratings, dev.units, Units(words / "dev", dev.features), on_eval)
    write_json(run.out / "validation.json", checked)


if __name__ == "__main__":
    run_step(main)
