"""A miniature tree of LDC discs, with the demo's synthetic voices in two-channel SPHERE files.

    options = write_miniature_sre(tmp_path / "ldc")
    run_recipe("sre_phone_units", *options, "--work-dir", tmp_path / "work")

It has SRE04, 05, 06 and 08, Fisher and Switchboard-2, and NIST-style CTMs of phones and words.
A recipe's conf/sre.conf picks the years (--dev=sre05, --eval=sre06) and the trial lists.
"""

import io
import tempfile
from itertools import product
from pathlib import Path

import numpy as np
import soundfile

from spkrsel.corpora.demo import DemoOptions, make_demo
from spkrsel.pipeline.output import Output
from spkrsel.pipeline.run import Run

SESSIONS = 3
YEAR_SPEAKERS = 6
SHARED_SPEAKER = "60"  # of SRE06; also speaks in SRE08
FOREIGN_CALL = "x06"


def shorten(samples):
    """16-bit (frames, channels) samples as a shorten stream, coded by first differences."""

    def rice(value, bits):
        return "0" * (value >> bits) + "1" + (format(value % 2**bits, f"0{bits}b") if bits else "")

    def long(value):
        return rice(value.bit_length(), 2) + rice(value, value.bit_length())

    steps = np.diff(samples.astype(int), axis=0, prepend=0)
    folded = np.where(steps < 0, -2 * steps - 1, 2 * steps)
    bits = [long(value) for value in (5, samples.shape[1], 80, 0, 0, 0)]
    for start, channel in product(range(0, len(samples), 80), range(samples.shape[1])):
        bits += [
            rice(1, 2),
            rice(9, 3),
            *(rice(v, 10) for v in folded[start : start + 80, channel].tolist()),
        ]
    stream = "".join([*bits, rice(4, 2)])
    stream += "0" * (-len(stream) % 32)
    return b"ajkg\x02" + int(stream, 2).to_bytes(len(stream) // 8, "big")


def write_sphere(path, samples, compressed=False, language="eng"):
    """`samples` is int16 (frames, channels), with a multiple of 80 frames."""
    coding = "pcm,embedded-shorten-v2.00" if compressed else "pcm"
    numbers = {
        "sample_count": len(samples),
        "channel_count": samples.shape[1],
        "sample_rate": 8000,
        "sample_n_bytes": 2,
    }
    texts = {"sample_byte_format": "01", "sample_coding": coding, "language": language}
    lines = [f"{k} -i {v}" for k, v in numbers.items()] + [
        f"{k} -s{len(v)} {v}" for k, v in texts.items()
    ]
    header = "\n".join(["NIST_1A", "   1024", *lines, "end_head\n"]).ljust(1024).encode()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(header + (shorten(samples) if compressed else samples.astype("<i2").tobytes()))


class _Calls:
    """Pairs of demo speakers of one gender, each pair in several calls."""

    def __init__(self, root, seconds):
        self.root, self.ctms = root, {"phones": [], "words": []}
        with tempfile.TemporaryDirectory() as folder:
            folder = Path(folder)
            options = DemoOptions(speakers=12, sessions_each=SESSIONS, session_seconds=seconds)
            output = Output(folder, "demo", folder)
            output.begin(keep_finished_tasks=False)
            sets, _ = make_demo(Run(output, 1, ""), options)
            output.publish({})
            self.audio = {
                f.stem: soundfile.read(io.BytesIO(f.read_bytes()), dtype="int16")[0]
                for f in sorted((folder / "wav").iterdir())
            }
        self.sets = sets
        self.free = [(data, speaker) for data in sets.values() for speaker in data.speakers]

    def take(self, count):
        """Speakers, who alternate between female and male."""
        taken, self.free = self.free[:count], self.free[count:]
        return taken

    def write(self, path, pair, session, **options):
        """One call. Returns each channel's (start, end, words)."""
        channels, turns = [], {}
        for channel, (data, speaker) in zip("AB", pair, strict=True):
            utterances = [
                u for u in data.utterances if data["utt2session"][u] == f"{speaker}-r{session}"
            ]
            offset, turns[channel] = 0, []
            for utterance in utterances:
                for kind, lines in self.ctms.items():
                    ctm = data.ctms[kind].of_ids([utterance])
                    rows = zip(ctm.starts, ctm.ends, ctm.tokens.tolist(), strict=True)
                    lines += [
                        f"{path.stem} {channel} {offset + s:.2f} {e - s:.2f} {t}"
                        for s, e, t in rows
                    ]
                turns[channel].append(
                    (offset, offset := offset + data.seconds(utterance), data["text"][utterance])
                )
            channels.append(np.concatenate([self.audio[utterance] for utterance in utterances]))
        length = max(map(len, channels))
        write_sphere(
            path, np.column_stack([np.pad(c, (0, length - len(c))) for c in channels]), **options
        )
        return turns


def _write(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines))


def _year(calls, year, speaker_list):
    """Models enrol on session 0, or on sessions 0 and 1 where NIST has eight; 2 is the test."""
    root, people, sides = calls.root / f"sre{year}", calls.take(YEAR_SPEAKERS), []
    for first, session in product(range(0, YEAR_SPEAKERS, 2), range(SESSIONS)):
        call = f"c{year}{first}{session}"
        folder = "data/test/data/short3" if session == 2 else "data/train/data"
        calls.write(
            root / folder / f"{call}.sph",
            people[first : first + 2],
            session,
            compressed=call == "c0600",
        )
        for number, channel in enumerate("AB", first):
            pin = SHARED_SPEAKER if (year, number) == ("08", 0) else f"{int(year)}{number}"
            sides.append((pin, "fm"[number % 2], call, channel, session))
    if year == "06":
        calls.write(root / f"data/train/data/{FOREIGN_CALL}.sph", people[2:4], 0, language="spa")
        speaker_list.append(f"62 f sre2006 {FOREIGN_CALL} A")
    speaker_list += [
        f"{pin} {gender} sre20{year} {call} {side}" for pin, gender, call, side, _ in sides
    ]
    names = {"04": ("1side", "8sides", "1side"), "08": ("short2", "8conv", "short3")}
    *trains, test = names.get(year, ("1conv4w", "8conv4w", "1conv4w"))
    genders = {pin: gender for pin, gender, *_ in sides}
    for count, train in enumerate(trains, 1):
        own = {
            pin: [(c, side) for p, _, c, side, s in sides if p == pin and s < count]
            for pin in genders
        }
        for gender, folder in (("f", "female"), ("m", "male")):
            lines = (
                f"9{pin} " + ",".join(f"{c}.sph:{s}" for c, s in own[pin])
                for pin in own
                if genders[pin] == gender
            )
            _write(root / f"data/train/{folder}/{train}.trn", lines)
        trials = [
            (pin, *side)
            for pin in own
            for side in sides
            if side[1] == genders[pin] and side[4] == 2
        ]
        _write(
            root / f"data/trials/{train}-{test}.ndx",
            (f"9{pin} {g} {c}.sph:{s}" for pin, _, g, c, s, _ in trials),
        )
        if year == "08":
            keys = root / "data/keys/NIST_SRE08_KEYS.v0.1"
            models = (
                f"9{p},{genders[p]},{' '.join(f'{c}:{s.lower()}' for c, s in own[p])},{p}"
                for p in own
            )
            _write(
                keys / f"model-keys/NIST_SRE08_{train}.model.key",
                ["model_id,gender,segment_id,speaker_id", *models],
            )
            rows = (
                f"9{pin},{c},{s.lower()},{'target' if pin == p else 'nontarget'},N,N,N,N,N,Y,Y,N"
                for pin, p, _, c, s, _ in trials
            )
            _write(
                keys / f"trial-keys/NIST_SRE08_{train}-short3.trial.key",
                ["model_id,segment_id,channel,type" + ",c" * 8, *rows],
            )


def _fisher(calls):
    root, rows = calls.root / "fisher", ["CALL_ID" + ",FIELD" * 14]
    for call in (1, 2, 3):
        turns = calls.write(root / f"audio/000/fe_03_{call:05d}.sph", calls.take(2), 0)
        lines = (
            f"{start:.2f} {end:.2f} {side}: {words.lower()}\n"
            for side in "AB"
            for start, end, words in turns[side]
        )
        _write(root / f"trans/000/fe_03_{call:05d}.txt", [f"# fe_03_{call:05d}.sph", *lines])
        rows.append(f"{call:05d},date,topic,3,3,{call}00,f.a,1,1,1,{call}00,m.a,1,1,1")
    _write(root / "doc/fe_03_p1_calldata.tbl", rows)


def _switchboard(calls):
    tables = ("sw_10001,0,11,12,0,f,m", "0,0,21,22,F,M,0", "30001,0,0,31,32,F,M")
    for phase, row in enumerate(tables, 1):
        root = calls.root / f"swb/phase{phase}"
        calls.write(root / f"DISC1/data/sw_{phase}0001.sph", calls.take(2), 0)
        _write(root / ("DISC1/doc/CALLSTAT.TBL" if phase == 2 else "docs/callstat.tbl"), [row])
    _write(calls.root / "swb/phase2/DISC1/doc/callinfo.tbl", ["sw_20001,A", "sw_20001,B"])


def write_miniature_sre(root, seconds=20):
    """Write the tree, and return the options of run.sh that read it."""
    calls, speaker_list = _Calls(root, seconds), []
    for year in ("04", "05", "06", "08"):
        _year(calls, year, speaker_list)
    _fisher(calls)
    _switchboard(calls)
    _write(root / "speaker_list", speaker_list)
    for kind, lines in calls.ctms.items():
        _write(root / f"ctm/all.{kind}.ctm", lines)
    names = ["sre04", "sre05", "sre06", "sre08", "fisher", "speaker_list"]
    _write(
        root / "site.conf", ["# roots", *(f"{name}={name}" for name in names), "switchboard2=swb"]
    )
    return ["--corpus", "sre", "--corpus-dir", root / "site.conf", "--alignments", root / "ctm"]
