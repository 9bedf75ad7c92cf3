"""Small inputs that several tests need."""

from spkrsel.data.datadir import DataDir, write_data_dir
from spkrsel.data.protocol import Protocol
from spkrsel.data.trial_lists import ProtocolOptions, generate_trials


def small_protocol(folder, speakers=12, sessions=3, sides=2, **options):
    """Generated trials for made-up sides, with no audio."""
    ids = [
        f"s{s:03d}-r{r}-{n}" for s in range(speakers) for r in range(sessions) for n in range(sides)
    ]
    tables = {
        "utt2spk": {name: name.split("-")[0] for name in ids},
        "utt2session": {name: name.rsplit("-", 1)[0] for name in ids},
        "spk2gender": {f"s{s:03d}": "fm"[s % 2] for s in range(speakers)},
    }
    data = DataDir("made up", tables)
    generate_trials(data, ProtocolOptions(**options))
    write_data_dir(folder, data)
    return Protocol.read(folder)
