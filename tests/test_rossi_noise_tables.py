import numpy as np
import pytest
import soundfile
from support import ROOT

from spkrsel.corpora.rossi import find_table, read_rossi
from spkrsel.errors import InputError
from spkrsel.noise.conditions import condition_rows
from spkrsel.noise.sources import load_noises

HEADER = "audio,speaker,role,channel,environment"
NOISE_TABLE = ROOT / "egs/rossi_noise/conf/noise.tsv"


@pytest.fixture
def rows(tmp_path):
    """24 speakers are tested in two settings, and half of them enrolled."""
    rows = []
    for number in range(24):
        uses = ["test,cell,public", "test,cell,vehicle", "train,cell,public"][: 2 + number % 2]
        for use, text in enumerate(uses):
            (tmp_path / f"call {number}-{use}.wav").touch()
            rows.append(f"call {number}-{use}.wav,{number:04d},{text}")
    return rows


def read(folder, lines, end="\n"):
    (folder / "rossi.csv").write_text(end.join(lines) + end, "utf-8", newline="")
    return read_rossi(find_table(folder))[0]


def test_every_model_meets_every_test_of_its_condition(tmp_path, rows):
    sets = read(tmp_path, [HEADER, *rows])
    assert sorted(s for data in sets.values() for s in data.speakers) == [
        f"{number:04d}" for number in range(24)
    ]
    for data in (sets["dev"], sets["eval"]):
        conditions = condition_rows(data)
        assert list(conditions) == ["cond1", "cond2"]
        for own in conditions.values():
            assert (own.sum(), data.trials.is_target[own].sum()) == (4 * 8, 4)


@pytest.mark.parametrize(
    "saved",
    [
        lambda lines: ["\ufeff" + lines[0], *lines[1:]],
        lambda lines: [line.replace(",", "\t") for line in lines],
        lambda lines: ["sep=;", *(line.replace(",", ";") for line in lines)],
        lambda lines: ["ROSSI, all calls,,,", ",,,,", *lines, ",,,,", ""],
        lambda lines: ['"' + line.replace(",", '", "') + '"' for line in lines],
        lambda lines: [",".join(line.split(",")[::-1]) + ",note" for line in lines],
        lambda lines: [lines[0], *lines[:0:-1], *lines],
        lambda lines: [
            "File,Speaker ID,ROLE,Channel,Environment",
            *(line.replace("cell,public", "Cell-phone,Public place") for line in lines[1:]),
        ],
    ],
)
def test_tables_as_people_save_them(tmp_path, rows, saved):
    expected = read(tmp_path, [HEADER, *rows])
    found = read(tmp_path, saved([HEADER, *rows]), "\r\n")
    assert [data.tables for data in found.values()] == [data.tables for data in expected.values()]


def test_a_file_that_trains_and_tests_is_one_session(tmp_path, rows):
    again = [row.replace("train", "test") for row in rows if "train" in row]
    data = read(tmp_path, [HEADER, *rows, *again])["eval"]
    files, sessions = (set(data[name].values()) for name in ("wav.scp", "utt2session"))
    assert len(data.utterances) - 4 == len(files) == len(sessions)


def test_background_rows_and_a_set_column_are_followed(tmp_path, rows):
    rows = [row.replace("test", "ubm").replace("train", "ubm") for row in rows[:5]] + [
        row + (",Dev" if int(row.split(",")[1]) < 10 else ",") for row in rows[5:]
    ]
    sets = read(tmp_path, [f"{HEADER},set", *rows])
    assert [len(data.speakers) for data in sets.values()] == [2, 8, 14]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("gone.wav,0000,test,cell,public", "there is no file gone.wav"),
        ("call 0-0.wav,0000,test,radio,public", "the channel 'radio' is not one of"),
        ("call 0-0.wav,,test,cell,public", "the row gives no speaker"),
        ("call 0-0.wav,0001,test,cell,public", "has the speaker 0001, but 0000 on line 2"),
        ("call 0-1.wav,0000,ubm,cell,vehicle", "has the use background, but trials on line 2"),
        ("call 0-0.wav,0000,test,cell,public,loud", "more cells than the header"),
    ],
)
def test_a_bad_row_is_named(tmp_path, rows, row, message):
    with pytest.raises(InputError, match=f"rossi.csv:3: .*{message}"):
        read(tmp_path, [HEADER, rows[0], row, *rows[1:]])


def test_unusable_tables(tmp_path, rows):
    for lines, message in (
        ([], "is empty"),
        ([HEADER], "no rows"),
        ([HEADER.replace("role", "job"), *rows], "no columns called role"),
        ([HEADER, *rows[:15]], "too few speakers"),
        ([HEADER, *(row.replace("cell", "landline") for row in rows)], "pair up as in table 6.1"),
    ):
        with pytest.raises(InputError, match=message):
            read(tmp_path, lines)


def test_noise_files_go_to_their_places_and_the_rest_is_generated(tmp_path):
    stereo = np.random.default_rng(0).normal(size=(8000, 2)) / 10
    for name in ("Boat.WAV", "vehicle 2.flac", "rain.wav"):
        soundfile.write(tmp_path / name, stereo, 16000)
    noises = load_noises(tmp_path, NOISE_TABLE)
    assert [noise.name for noise in noises["vehicle"]] == ["Boat.WAV", "vehicle 2.flac"]
    assert [noise.name for noise in noises["office"]] == [""]


@pytest.mark.parametrize(
    ("name", "samples", "message"),
    [
        ("rain.wav", np.ones(8000), "names no file of .* rain.wav"),
        ("city.wav", np.zeros(8000), "city.wav is silent"),
        ("city.wav", np.ones(80), "city.wav is too short"),
    ],
)
def test_unusable_noise(tmp_path, name, samples, message):
    soundfile.write(tmp_path / name, samples, 8000)
    with pytest.raises(InputError, match=message):
        load_noises(tmp_path, NOISE_TABLE)
