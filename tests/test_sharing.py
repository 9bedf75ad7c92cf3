import os
import shutil
import site
import sys
import tarfile

import pytest
from builders import copy_sets
from support import ENV, ROOT, run, run_recipe, tables, write_files

# As for a user: nothing says where Python or the checkout is.
BARE = {name: value for name, value in ENV.items() if name not in ("SPKRSEL_PYTHON", "PYTHONPATH")}


@pytest.mark.install
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_package_carries_the_recipes(source, tmp_path):
    run(sys.executable, "-m", "venv", tmp_path / "my env")
    pip = [tmp_path / "my env/bin/python", "-m", "pip", "--quiet"]
    if source == "wheel":
        run(*pip, "wheel", "--no-deps", "-w", tmp_path / "dist", ROOT, env=BARE)
    run(
        *pip,
        "install",
        "--no-deps",
        *(list((tmp_path / "dist").glob("*.whl")) or [f"git+file://{ROOT}"]),
        env=BARE,
    )
    # The dependencies are borrowed, to save installing them again.
    (next((tmp_path / "my env/lib").glob("*/site-packages")) / "borrowed.pth").write_text(
        site.getsitepackages()[0]
    )
    run(tmp_path / "my env/bin/spkrsel", "init", "my lab", cwd=tmp_path, env=BARE)
    lab = tmp_path / "my lab"
    assert sorted(os.listdir(lab / "egs")) == sorted(os.listdir(ROOT / "egs"))
    shutil.copytree(lab / "egs/sre_phone_units", lab / "egs/mine", symlinks=True)
    write_files(lab / "egs/mine/conf", demo__conf="--speakers=4\n")
    printed = run(
        lab / "egs/mine/run.sh",
        *(["--stop-stage", 3] if source == "git" else []),
        cwd="/",
        env=BARE,
    )
    assert ("ranking on dev" if source == "git" else "report.html") in printed
    assert "not empty" in run(tmp_path / "my env/bin/spkrsel", "init", lab, env=BARE, fails=True)


def test_recipes_with_default_work_dirs_share_their_features(tmp_path):
    run(sys.executable, "-m", "spkrsel", "init", tmp_path)
    for name in ("sre_phone_units", "keyword_hmm"):
        write_files(tmp_path / "egs" / name / "conf", demo__conf="--speakers=4\n")
        printed = run(tmp_path / "egs" / name / "run.sh", "--stop-stage", 1)
    assert printed.count("taken from") == 5
    first, second = tmp_path.glob("egs/*/work/demo/exp/features/dev/feats.1.ark")
    assert first.samefile(second)


def test_a_packed_run_holds_nothing_private_and_reproduces_its_tables(small_corpus, tmp_path):
    own = copy_sets(small_corpus, tmp_path / "site one/corpus")
    conf = write_files(
        tmp_path / "site one/conf",
        baseline_ubm__conf="--mixtures=8\n",
        selection__conf="--sizes=2\n--fusion=mean\n",
        slurm__conf="--account=secret\n",
    )
    write_files(tmp_path / "site one", units="N M S AE\n")
    options = ["--conf-dir", conf, "--unit-list", "site one/units", "--enrol-sides", 2]
    run_recipe(
        "sre_phone_units", "--data", own, *options, "--work-dir", "site one/work", cwd=tmp_path
    )
    run(
        sys.executable, "-m", "spkrsel", "pack", tmp_path / "site one/work", tmp_path / "run.tar.gz"
    )
    with tarfile.open(tmp_path / "run.tar.gz") as archive:
        contents = {
            member.name: archive.extractfile(member).read() for member in archive if member.isfile()
        }
    assert {
        "packed/exp/ubm/main/ubms.npz",
        "packed/units/main.txt",
        "packed/results/report.html",
    } <= contents.keys()
    assert not [
        name for name in contents if name.endswith((".ark", ".scp", ".wav", ".npy", ".ctm"))
    ]
    for name, content in contents.items():
        assert not any(
            mark in content for mark in (b"site one", b"secret", bytes(ROOT), bytes(tmp_path))
        ), name

    run(sys.executable, "-m", "spkrsel", "unpack", tmp_path / "run.tar.gz", tmp_path / "site two")
    run(
        tmp_path / "site two/egs/sre_phone_units/run.sh",
        "--data",
        own,
        "--work-dir",
        tmp_path / "again",
    )
    assert tables(tmp_path / "again") == tables(tmp_path / "site one/work")

    write_files(conf, notes=f"see {own}\n")
    assert "a path of this site" in run(
        sys.executable,
        "-m",
        "spkrsel",
        "pack",
        tmp_path / "site one/work",
        tmp_path / "b",
        fails=True,
    )
