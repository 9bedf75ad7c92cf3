import importlib.util
import os
import shutil
import subprocess

import pytest
from support import run_recipe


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
    "speech": lambda: os.environ.get("SPKRSEL_SPEECH"),
}


def pytest_runtest_setup(item):
    """A marked test is skipped where what it needs is missing, but never in .ci/run."""
    for marker in item.iter_markers():
        if marker.name in AVAILABLE and not AVAILABLE[marker.name]():
            stop = pytest.fail if os.environ.get("SPKRSEL_NO_SKIPS") else pytest.skip
            stop(f"needs {marker.name}")


@pytest.fixture(scope="session")
def demo_run(tmp_path_factory):
    """The work dir of the phone recipe on the demo. Tests only read it."""
    work = tmp_path_factory.mktemp("demo") / "work dir"
    run_recipe("sre_phone_units", "--work-dir", work)
    return work
