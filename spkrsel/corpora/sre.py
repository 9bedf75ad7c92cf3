"""Background, dev and eval from NIST SRE years, Fisher and Switchboard-2."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from spkrsel.arrays import seeded
from spkrsel.corpora import ldc, nist
from spkrsel.corpora.ldc import Discs, Listed, Side
from spkrsel.corpora.names import audio_entry
from spkrsel.data import edit
from spkrsel.data.corpus import CorpusInfo
from spkrsel.data.datadir import DataDir, invert
from spkrsel.errors import InputError
from spkrsel.formats.columns import Labels
from spkrsel.formats.trials import Trials
from spkrsel.options import option

YEARS = ldc.CORPORA[:4]
# In thesis table 3.1, 319 of SRE06's 547 speakers are in the training splits.
_BACKGROUND_SHARE = 0.58


@dataclass(frozen=True)
class SreOptions:
    dev: str = option("sre06", "the year that settles choices", choices=YEARS)
    eval: str = option("sre08", "the year that is only scored", choices=YEARS)
    background: str = option(
        "auto",
        "ldc: Fisher and Switchboard-2; split: part of dev's year; auto: ldc if the site has it",
        choices=("auto", "ldc", "split"),
    )
    background_sides: int = option(1553, "cap on Fisher and Switchboard-2 sides", least=2)
    trial_lists: str = option(
        "generated", "where trials come from", choices=("generated", "official")
    )
    official_sides: int = option(
        1, "enrolment sides of the official trials: 1 or 8", least=1, most=8
    )


def _with_audio(discs: Discs, listed: Iterable[Listed], info: CorpusInfo) -> list[Side]:
    entries = {(call, channel): rest for call, channel, *rest in listed}
    genders: dict[str, str] = {}  # the lists give a few speakers both; the first one stands
    sides = [
        Side(speaker, genders.setdefault(speaker, gender), discs.audio[call], channel)
        for (call, channel), (speaker, gender) in sorted(entries.items())
        if call in discs.audio
    ]
    if not sides:
        raise InputError(
            f"{discs.name}: none of the {len(entries):,} listed sides has its .sph file."
        )
    info.note(f"{discs.name}: found the audio of {len(sides):,} of {len(entries):,} listed sides.")
    return sides


def _data_dir(name: str, sides: list[Side]) -> DataDir:
    tables: dict[str, dict[str, str]] = defaultdict(dict)
    for side in sides:
        tables["wav.scp"][side.name] = audio_entry(side.audio)
        tables["reco2file_and_channel"][side.name] = f"{side.audio.stem} {side.channel}"
        tables["spk2gender"][side.speaker] = side.gender
        for start, end, words in side.turns or [(0, -1, "")]:
            utterance = f"{side.name}-{round(100 * start):06d}" if side.turns else side.name
            tables["segments"][utterance] = f"{side.name} {start} {end}"
            tables["utt2spk"][utterance] = side.speaker
            tables["utt2session"][utterance] = side.call
            if words:
                tables["text"][utterance] = words
    return DataDir(name, dict(tables))


def _official(
    year: str,
    sides: list[Side],
    models: dict[str, list[nist.Channel]],
    pairs: list[tuple[str, nist.Channel]],
    info: CorpusInfo,
) -> DataDir:
    """The trials whose sides are all present. Their answers follow from the speakers."""
    present = {(side.call, side.channel): side for side in sides}
    enrolled = {
        model: [present[c] for c in own]
        for model, own in models.items()
        if own and all(c in present for c in own)
    }
    enrolled = {
        model: own for model, own in enrolled.items() if len({side.speaker for side in own}) == 1
    }
    kept = [
        (model, present[test])
        for model, test in dict.fromkeys(pairs)
        if model in enrolled and test in present
    ]
    info.note(f"{year}: {len(kept):,} of {len(pairs):,} official trials have usable sides.")
    if not kept:
        raise InputError(
            f"{year}: no official trial has all of its sides. Is speaker_list in the site file?"
        )
    used = {side for model, test in kept for side in (*enrolled[model], test)}
    data = _data_dir(year, [side for side in sides if side in used])
    data.tables["model2sides"] = {
        model: " ".join(side.name for side in enrolled[model]) for model, _ in kept
    }
    is_target = np.array([enrolled[model][0].speaker == test.speaker for model, test in kept])
    data.trials = Trials(
        Labels.of([model for model, _ in kept]),
        Labels.of([test.name for _, test in kept]),
        is_target,
    )
    return data


def _read_year(
    site: dict[str, list[Path]], year: str, options: SreOptions, info: CorpusInfo
) -> DataDir:
    if year not in site or (year != "sre08" and "speaker_list" not in site):
        raise InputError(
            f"The site file needs {year}=FOLDER, and speaker_list=FILE (OpenSLR 15) before SRE08."
        )
    discs, eight = Discs(year, site[year]), options.official_sides > 1
    listed = [
        entry
        for path in site.get("speaker_list", [])
        for entry in nist.read_speaker_list(path, year)
    ]
    is_official = options.trial_lists == "official"
    pairs: list[tuple[str, nist.Channel]] = []
    if year == "sre08":
        known, strangers, pairs = nist.read_sre08_keys(discs, eight and is_official)
        tests = {test for _, test in pairs}
        # Later entries win. An official impostor stays in even if no list names the speaker.
        listed = [
            *(strangers if is_official else []),
            *(entry for entry in listed if entry[:2] in tests),
            *known,
        ]
    elif is_official:
        pairs = list(nist.read_index(discs, eight))
    found = _with_audio(discs, listed, info)
    sides = [side for side in found if nist.is_english_call(side.audio)]
    if len(sides) < len(found):
        info.note(f"{year}: sides left out as not English calls: {len(found) - len(sides):,}.")
    return (
        _official(year, sides, nist.read_models(discs, eight), pairs, info)
        if is_official
        else _data_dir(year, sides)
    )


def _read_background(site: dict[str, list[Path]], most: int, info: CorpusInfo) -> DataDir:
    """One side of each speaker first, then a second, and so on up to the cap."""
    sides = []
    transcripts: dict[str, Path] = {}
    for name, read in (("fisher", ldc.fisher_sides), ("switchboard2", ldc.switchboard_sides)):
        if name in site:
            discs = Discs(name, site[name])
            sides += _with_audio(discs, read(discs), info)
            transcripts |= {
                file.stem.lower(): file for file in discs.find(r"fe_03_\d+\.txt", False)
            }
    if not sides:
        raise InputError(
            "--background=ldc needs fisher=FOLDER or switchboard2=FOLDER in the site file."
        )
    seen: Counter[str] = Counter()
    turns = []
    for side in (sides[number] for number in seeded("background").permutation(len(sides))):
        turns.append((seen[side.speaker], side))
        seen[side.speaker] += 1
    chosen = [side for _, side in sorted(turns, key=lambda turn: turn[0])[:most]]
    return _data_dir(
        "background",
        [ldc.with_turns(s, transcripts[s.call]) if s.call in transcripts else s for s in chosen],
    )


def read_sre(
    site: dict[str, list[Path]], options: SreOptions
) -> tuple[dict[str, DataDir], CorpusInfo]:
    if options.dev == options.eval or options.official_sides not in (1, 8):
        raise InputError("--dev and --eval must be different years, and --official-sides 1 or 8.")
    info = CorpusInfo(f"NIST {options.eval.upper()}", conversational=True)
    info.note(f"Dev is {options.dev} and eval is {options.eval}. A call is a recording session.")
    years = {year: _read_year(site, year, options, info) for year in (options.dev, options.eval)}
    earlier, later = sorted(years)
    shared = set(years[earlier].speakers) & set(years[later].speakers)
    years[earlier] = edit.of_speakers(years[earlier], set(years[earlier].speakers) - shared)
    info.note(f"Speakers in both years, dropped from {earlier}: {len(shared):,}.")

    dev = years[options.dev]
    if options.background == "ldc" or (
        options.background == "auto" and site.keys() & {"fisher", "switchboard2"}
    ):
        background = _read_background(site, options.background_sides, info)
    else:
        moved = {
            speaker
            for group in invert(dev["spk2gender"]).values()
            for speaker in seeded("split")
            .permutation(group)[: int(_BACKGROUND_SHARE * len(group))]
            .tolist()
        }
        background = replace(edit.of_speakers(dev, moved), trials=None)
        dev = edit.of_speakers(dev, set(dev.speakers) - moved)
        info.note(f"The background is {len(moved):,} of {options.dev}'s speakers, split by gender.")
    return {"background": background, "dev": dev, "eval": years[options.eval]}, info
