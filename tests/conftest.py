import importlib.util
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from support import run_recipe, run_script


def _slurm_runs():
    return (
        bool(shutil.which("sinfo"))
        and not subprocess.run(["sinfo"], capture_output=True).returncode
    )


AVAILABLE = {
    "kaldi": lambda: shutil.which("compute-mfcc-feats"),
    "slurm": lambda: os.environ.get("SLURM_CONF") and _slurm_runs(),
    "torch": lambda: importlib.util.find_spec("torch"),
    "browser": lambda: shutil.which("chromium"),
    "install": lambda: os.environ.get("SPKRSEL_NO_SKIPS"),
    "speech": lambda: os.environ.get("SPKRSEL_SPEECH"),
}


def pytest_runtest_setup(item):
    """A marked test is skipped where what it needs is missing, but never in .ci/run."""
    for marker in item.iter_markers():
        if marker.name in AVAILABLE and not AVAILABLE[marker.name]():
            stop = pytest.fail if os.environ.get("SPKRSEL_NO_SKIPS") else pytest.skip
            stop(f"needs {marker.name}")


@pytest.fixture(scope="session")
def shared_folder(tmp_path_factory):
    """One folder for all of pytest-xdist's workers. A recipe's lock lets just one do the work."""
    base = tmp_path_factory.getbasetemp()
    return base.parent if os.environ.get("PYTEST_XDIST_WORKER") else base


@pytest.fixture(scope="session")
def demo_run(shared_folder):
    """The work dir of the phone recipe on the demo. Tests only read it."""
    run_recipe("sre_phone_units", "--work-dir", shared_folder / "work dir")
    return shared_folder / "work dir"


@pytest.fixture(scope="session")
def small_corpus(shared_folder):
    """Background, dev and eval of a few synthetic speakers. Tests only read it."""
    run_script("local/prepare_demo.py", "--speakers", 6, shared_folder / "small")
    return shared_folder / "small"


@pytest.fixture(scope="session")
def speech():
    """A folder with LibriSpeech/ and alignments/."""
    return Path(os.environ["SPKRSEL_SPEECH"]).resolve()
