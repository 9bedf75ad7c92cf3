"""Every recipe, killed at seeded random points and starved of disk, ends as an unbroken run
does."""

import os
import random
import resource
import shutil
import signal
import subprocess
import time

import pytest
from support import ENV, ROOT, open_in_browser, run, run_recipe, tables, write_files

RECIPES = sorted(file.parent.name for file in ROOT.glob("egs/*/run.sh"))
KILLS = 11


def kill_during(command, steps, rng):
    """Let this many steps finish, then kill the run a random moment later. False if it ended
    first."""
    recipe = subprocess.Popen(
        command,
        env=ENV,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
        start_new_session=True,
    )
    with recipe:
        for line in recipe.stdout:
            steps -= "done in" in line
            if steps <= 0:
                time.sleep(rng.uniform(0, 0.4))
                os.killpg(recipe.pid, rng.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGTERM]))
                break
    return recipe.returncode != 0


def small_files_only():
    resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))


@pytest.fixture(scope="module", params=RECIPES)
def unbroken(request, tmp_path_factory):
    """A recipe, its options for a small demo, its work dir, and how many steps it has."""
    folder = tmp_path_factory.mktemp(request.param)
    options = ["--conf-dir", write_files(folder / "conf", demo__conf="--speakers=6\n")]
    printed = run_recipe(request.param, *options, "--nj", 1, "--work-dir", folder / "work")
    yield request.param, options, folder / "work", printed.count("done in")
    shutil.rmtree(folder)


@pytest.mark.browser
def test_the_report_opens_in_a_browser_by_itself(unbroken, tmp_path):
    shown = open_in_browser(unbroken[2] / "results/report.html", tmp_path)
    assert (shown["errors"], shown["fetched"], shown["overflows"]) == ([], [], False)
    assert min(shown["images"]) > 300


def test_kills_and_a_full_disk_change_nothing(unbroken, tmp_path):
    recipe, options, work, steps = unbroken
    expected = tables(work)

    command = [
        ROOT / "egs" / recipe / "run.sh",
        *options,
        "--nj",
        "2",
        "--work-dir",
        tmp_path / "broken",
    ]
    assert "File too large" in run(*command, fails=True, preexec_fn=small_files_only)
    rng, kills = random.Random(recipe), 0
    while kills < KILLS:
        if kill_during(command, rng.randint(1, max(2 * steps // KILLS - 2, 1)), rng):
            kills += 1
        else:  # it got to the end: check, and go round again
            assert tables(tmp_path / "broken") == expected
            shutil.rmtree(tmp_path / "broken")
    run(*command)
    assert tables(tmp_path / "broken") == expected
    assert "systems.tsv" in expected
    shutil.rmtree(tmp_path)
