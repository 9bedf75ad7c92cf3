"""Job arrays on Slurm. conf/slurm.conf has the form that Kaldi's slurm.pl reads, so one serves
both."""

import os
import re
import shlex
import subprocess
import time
from pathlib import Path

from spkrsel.errors import InputError
from spkrsel.formats.text import read_lines
from spkrsel.pipeline.runners import Array

_BUILT_IN = {("mem", "*"): "--mem=$0", ("num_threads", "*"): "--cpus-per-task=$0"}
_POLL_SECONDS = 0.1


def sbatch_command(conf: Path | None, options: dict[str, str]) -> list[str]:
    """The conf file's lines are `command sbatch ...`, `option NAME=VALUE|* FLAGS`, where $0 is the
    value, and `default NAME=VALUE`. Bare sbatch flags are taken too."""
    command, flags, rules, defaults = "sbatch", [], dict(_BUILT_IN), {}
    for number, line in read_lines(conf) if conf else ():
        line = line.split("#")[0].strip()
        if rule := re.fullmatch(r"option\s+(\w+)=(\S+)\s*(.*)", line):
            rules[rule[1], rule[2]] = rule[3]
        elif default := re.fullmatch(r"default\s+(\w+)=(\S+)", line):
            defaults[default[1]] = default[2]
        elif line.startswith("command "):
            command = line.removeprefix("command ")
        elif line.startswith("-"):
            flags.append(line)
        elif line:
            raise InputError(
                f"{conf}:{number}: expected command, option, default, or an sbatch flag."
            )
    for name, value in (defaults | options).items():
        if (name, value) not in rules and (name, "*") not in rules:
            raise InputError(
                f"--{name.replace('_', '-')} {value} needs a line 'option "
                f"{name}=* ...' in conf/slurm.conf."
            )
        flags.append(
            rules.get((name, value), rules.get((name, "*"), "")).replace("$0", shlex.quote(value))
        )
    return shlex.split(" ".join([command, *flags]))


def run_on_slurm(array: Array, sbatch: list[str], at_once: int | None) -> list[int | None]:
    """Each job's status, or None if Slurm ended it."""
    # Each job leaves its status in a file, because not every cluster has sacct.
    files = [array.log_of(number).with_suffix(".status") for number in array.numbers]
    cases = []
    for number, file in zip(array.numbers, files, strict=True):
        file.unlink(missing_ok=True)
        cases.append(f"{number}) ({array.script(number)}); echo $? >{shlex.quote(str(file))};;")
    script = "\n".join(["#!/usr/bin/env bash", "case $SLURM_ARRAY_TASK_ID in", *cases, "esac\n"])
    name = f"spkrsel-{os.uname().nodename}-{os.getpid()}"
    numbers = f"--array={array.numbers[0]}-{array.numbers[-1]}" + (f"%{at_once}" if at_once else "")
    command = [*sbatch, "--wait", "--output=/dev/null", numbers, f"--job-name={name}"]

    def statuses() -> list[int | None]:
        return [
            int(text) if file.exists() and (text := file.read_text()) else None for file in files
        ]

    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as waiting:
        assert waiting.stdin and waiting.stdout
        try:
            waiting.stdin.write(script)
            waiting.stdin.close()
            # sbatch asks ever more rarely whether the jobs have ended, so watch their files too.
            while waiting.poll() is None and None in statuses():
                time.sleep(_POLL_SECONDS)
        except KeyboardInterrupt:
            subprocess.run(["scancel", f"--name={name}"])
            raise
        finally:
            waiting.terminate()
        if waiting.wait() > 0 and "Submitted" not in (printed := waiting.stdout.read()):
            raise InputError(f"sbatch refused the jobs: {printed.strip()}")
    return statuses()
