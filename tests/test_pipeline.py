"""Steps and job runners, on a toy step that squares the numbers in a file."""

import os
import shutil
import signal
import subprocess
import sys
import time

import pytest
from support import ENV, ROOT, run, run_recipe, run_script, tables, write_files

from spkrsel.pipeline.slurm import sbatch_command

STEP = '''
"""Squares."""
import os, time
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated
from spkrsel.options import option
from spkrsel.pipeline.step import Input, Run, run_step

@dataclass(frozen=True)
class Options:
    power: int = option(2, "the power", least=1)

def task(number):
    with open("started", "a") as file:
        print(number, os.getpid(), os.environ["OMP_NUM_THREADS"], file=file)
    if os.path.exists(f"die{number}"):
        os.kill(os.getpid(), 9)
    if os.path.exists(f"bug{number}"):
        print("about to fail", flush=True)
        os._exit(3)
    time.sleep(60 * os.path.exists("hang"))
    return number

def write(folder, number):
    (folder / f"{number}.txt").write_text(str(task(number)))
    return number

def main(run: Run, numbers: Annotated[Path, Input("numbers")], options: Options) -> None:
    results = run.build("Squares", write, [int(n) for n in numbers.read_text().split()])
    (run.out / "result").write_text(" ".join(str(n**options.power) for n in results))

run_step(main)
'''
RUNNERS = [
    "utils/run.py",
    "utils/run.py --max-jobs-run 1",
    pytest.param("utils/slurm.py --mem 200M", marks=pytest.mark.slurm),
]


@pytest.fixture
def toy(tmp_path):
    folder = write_files(tmp_path / "it's $JOB here", step__py=STEP, numbers="1 2 3 4")

    def step(*options, **how):
        return run(sys.executable, "step.py", *options, "numbers", "out", cwd=folder, **how)

    return folder, step


def started(folder):
    return [line.split() for line in (folder / "started").read_text().splitlines()]


def test_a_step_is_redone_exactly_when_something_changed(toy):
    folder, step = toy
    assert "done in" in step()
    os.utime(folder / "numbers", (0, 0))
    assert "up to date" in step("--nj", 3)
    write_files(folder, conf="\ufeff# cubes\r\nPower = 3 # not squares\r\n")
    assert "done in" in step("--config", "conf")
    assert "up to date" in step("--power", 3)
    write_files(folder, numbers="2", conf="\n--powr=3")
    step()
    assert (folder / "out/result").read_text() == "4"
    assert [file.name for file in folder.glob("out/*.txt")] == ["2.txt"]
    assert "conf:2: unknown option --powr" in step("--config", "conf", fails=True)
    (folder / "out/result").unlink()
    assert "done in" in step()


def test_files_that_a_user_added_or_edited_are_not_lost(toy):
    folder, step = toy
    step()
    write_files(folder / "out", notes="mine", result="edited")
    assert "had been edited" in step("--force")
    files = [file for file in sorted((folder / "out").glob("*")) if file.is_file()]
    assert [file.read_text() for file in files] == ["edited", *"1234", "mine", "1 4 9 16"]


@pytest.mark.parametrize("cmd", RUNNERS)
@pytest.mark.parametrize(
    ("fault", "message"), [("die3", "Killed by signal 9"), ("bug3", "about to fail")]
)
def test_a_failed_job_shows_its_log_and_only_its_tasks_are_redone(toy, cmd, fault, message):
    folder, step = toy
    (folder / fault).touch()
    assert message in step("--cmd", cmd, fails=True)
    (folder / fault).unlink()
    step("--cmd", cmd, "--nj", 9)
    assert (folder / "out/result").read_text() == "1 4 9 16"
    assert sorted(row[0] for row in started(folder)) == ["1", "2", "3", "3", "4"]
    assert [file.read_text() for file in sorted(folder.glob("out/*.txt"))] == [*"1234"]


def test_a_crash_while_files_are_moved_into_place_loses_none(toy):
    folder, step = toy
    crash = """
move = Path.replace
Path.replace = lambda old, new: os._exit(1) if new.name == "3.txt" else move(old, new)
run_step(main)"""
    write_files(folder, step__py=STEP.replace("run_step(main)", crash))
    step(fails=True)
    assert (folder / "out/1.txt").exists()
    write_files(folder, step__py=STEP)
    step()
    assert [file.read_text() for file in sorted(folder.glob("out/*.txt"))] == [*"1234"]


@pytest.mark.parametrize("cmd", RUNNERS)
def test_an_interrupt_stops_every_job(toy, cmd):
    folder, _ = toy
    (folder / "hang").touch()
    step = subprocess.Popen(
        [sys.executable, "step.py", "--nj", "2", "--cmd", cmd, "numbers", "out"],
        cwd=folder,
        env=ENV,
    )
    while not (folder / "started").exists() or not started(folder):
        time.sleep(0.05)
    step.send_signal(signal.SIGINT)
    assert step.wait(30) == 130
    with pytest.raises(ProcessLookupError):
        for _ in range(400):
            os.kill(int(started(folder)[0][1]), 0)
            time.sleep(0.05)


def test_another_runner_with_kaldis_convention_works_and_jobs_get_their_threads(tmp_path):
    folder = write_files(tmp_path / "plain", step__py=STEP, numbers="1 2 3")
    runner = 'range=${1#*=}; for n in $(seq ${range/:/ }); do "${@:3}" >/dev/null || exit 1; done'
    write_files(folder, queue="#!/bin/bash\n" + runner).joinpath("queue").chmod(0o755)
    run(sys.executable, "step.py", "--nj", 2, "--cmd", "./queue", "numbers", "out", cwd=folder)
    assert (folder / "out/result").read_text() == "1 4 9"
    run(
        sys.executable,
        "step.py",
        "--force",
        "--cmd",
        "utils/run.py --num-threads 2",
        "numbers",
        "out",
        cwd=folder,
    )
    assert [row[2] for row in started(folder)] == ["1"] * 3 + ["2"] * 3
    # Kaldi's runners would append their log to the file "a".
    command = sys.executable, "step.py", "--cmd", "./queue", "numbers", "a b"
    assert "without spaces" in run(*command, cwd=folder, fails=True)


def test_the_local_runner_on_its_own(tmp_path):
    run_script(
        "utils/run.py", "JOB=1:2", tmp_path / "log/JOB.log", "echo", "a $b JOB", "|", "tr", "a", "z"
    )
    assert (tmp_path / "log/2.log").read_text().splitlines()[1:] == [
        "z $b 2",
        "# Ended with status 0",
    ]
    assert "1 of 2 jobs failed" in run_script(
        "utils/run.py", "JOB=1:2", tmp_path / "JOB.log", "test", "JOB", "=", 1, fails=True
    )


def test_slurm_conf_is_read_in_kaldis_form(tmp_path):
    write_files(
        tmp_path,
        conf="command sbatch -A lab\ndefault gpu=0\noption gpu=0 -p cpu # none\n"
        "option gpu=* --gres=gpu:$0\n",
    )
    assert sbatch_command(tmp_path / "conf", {"mem": "2G"}) == [
        "sbatch",
        "-A",
        "lab",
        "-p",
        "cpu",
        "--mem=2G",
    ]
    assert sbatch_command(tmp_path / "conf", {"gpu": "2"})[-1] == "--gres=gpu:2"


@pytest.mark.slurm
def test_the_demo_gives_the_same_tables_on_slurm(demo_run, tmp_path):
    run_recipe(
        "sre_phone_units",
        "--cmd",
        "utils/slurm.py --mem 2G --max-jobs-run 2",
        "--nj",
        3,
        "--work-dir",
        tmp_path,
    )
    assert tables(tmp_path) == tables(demo_run)


def test_stages_check_earlier_output_and_a_moved_work_dir_stays_current(small_corpus, tmp_path):
    def recipe(*options, work="work", **how):
        return run_recipe(
            "sre_phone_units",
            "--data",
            small_corpus,
            "--work-dir",
            work,
            "--stop-stage",
            2,
            *options,
            cwd=tmp_path,
            **how,
        )

    assert "Run with --stage 0" in recipe("--stage", 2, fails=True)
    recipe()
    assert recipe("--stage", 2).count("done in") == 5
    write_files(tmp_path / "conf", mfcc__conf="--num-ceps=13\n")
    write_files(tmp_path, settings='conf_dir="conf"  # mine\r\n')
    assert "which stage 1 writes, is out of date" in recipe(
        "--config", "settings", "--stage", 2, fails=True
    )
    printed = recipe("--config", "settings")
    assert "exp/features/dev: done" in printed
    assert "exp/alignments/dev: up to date" in printed
    shutil.move(tmp_path / "work", tmp_path / "moved")
    assert "done in" not in recipe("--conf-dir", "conf", work="moved")
    assert str(tmp_path / "moved") in (tmp_path / "moved/exp/features/dev/feats.scp").read_text()


def test_two_runs_in_one_work_dir_take_turns(small_corpus, tmp_path):
    command = [
        ROOT / "egs/sre_phone_units/run.sh",
        "--data",
        small_corpus,
        "--work-dir",
        tmp_path,
        "--stop-stage",
        "1",
    ]
    runs = [subprocess.Popen(command, env=ENV, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    assert sorted(own.communicate()[0].count("done in") for own in runs) == [0, 5]
    assert [own.returncode for own in runs] == [0, 0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--stag", 1], "unknown option --stag"),
        (["--nj", "two"], "whole number"),
        (["--corpus", "timit"], "unknown --corpus"),
        (["--stage"], "needs a value"),
    ],
)
def test_bad_options_are_named(options, message):
    assert message in run_recipe("sre_phone_units", *options, fails=True)
