"""Job runners with the calling convention of Kaldi's: [options] [JOB=1:N] LOG COMMAND..."""

import argparse
import os
import re
import shlex
import signal
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from spkrsel.errors import InputError, exit_on_error
from spkrsel.formats.text import read_lines

_SHELL_OPERATORS = {"|", "||", "&&", ";", "<", ">", ">>", "2>", "2>&1"}
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


@dataclass(frozen=True)
class Array:
    """One command, run for each job number."""

    variable: str
    numbers: range
    log: str
    command: list[str]
    threads: int

    def _fill(self, text: str, number: int) -> str:
        return text.replace(self.variable, str(number)) if self.variable else text

    def log_of(self, number: int) -> Path:
        return Path(self._fill(self.log, number))

    def script(self, number: int) -> str:
        """Shell text that becomes the job, so that a signal sent to it reaches the command."""
        words = [self._fill(word, number) for word in self.command]
        line = " ".join(w if w in _SHELL_OPERATORS else shlex.quote(w) for w in words)
        threads = " ".join(f"{name}={self.threads}" for name in _THREAD_VARIABLES)
        start = "" if _SHELL_OPERATORS & set(words) else "exec "
        log = shlex.quote(str(self.log_of(number)))
        return f"exec >>{log} 2>&1; set -o pipefail; export {threads}; {start}{line}"

    def open_logs(self) -> None:
        for number in self.numbers:
            log = self.log_of(number)
            log.parent.mkdir(parents=True, exist_ok=True)
            log.write_text(f"# {self._fill(shlex.join(self.command), number)}\n", "utf-8")

    def close_log(self, number: int, status: int | None) -> None:
        if status is None:
            ending = "Killed by the scheduler, perhaps for time or memory (see --mem)"
        elif status < 0 or status > 128:
            ending = f"Killed by signal {abs(status) % 128}, perhaps for lack of memory"
        else:
            ending = f"Ended with status {status}"
        with self.log_of(number).open("a", encoding="utf-8") as log:
            log.write(f"# {ending}\n")


def run_locally(array: Array, args: argparse.Namespace) -> list[int | None]:
    from concurrent.futures import ThreadPoolExecutor

    started: list[subprocess.Popen[bytes]] = []

    def run(number: int) -> int | None:
        job = subprocess.Popen(["bash", "-c", array.script(number)], stdin=subprocess.DEVNULL)
        started.append(job)
        return job.wait()

    cores = os.cpu_count() or 1
    pool = ThreadPoolExecutor(args.max_jobs_run or max(1, cores // array.threads))
    try:
        return list(pool.map(run, array.numbers))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        for job in started:
            job.terminate()


def _forked_job(log: Path, work: Callable[[], None]) -> None:
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.SIG_DFL)
    with log.open("ab") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    with exit_on_error():
        work()


def run_forked(array: Array, work: Callable[[], None], show: Callable[[], None]) -> None:
    """`run_locally` for a step's own jobs, which a fork spares from starting Python again."""
    import multiprocessing

    array.open_logs()
    fork = multiprocessing.get_context("fork")
    jobs = [fork.Process(target=_forked_job, args=(array.log_of(n), work)) for n in array.numbers]
    try:
        for job in jobs:
            job.start()
        for number, job in zip(array.numbers, jobs, strict=True):
            while job.is_alive():
                job.join(0.25)
                show()
            array.close_log(number, job.exitcode)
    finally:
        for job in filter(fork.Process.is_alive, jobs):
            job.terminate()
            job.join()


def _sbatch_options(array: Array, args: argparse.Namespace) -> list[str]:
    conf = args.config or Path("conf/slurm.conf")
    lines = read_lines(conf) if args.config or conf.exists() else []
    options = [word for _, line in lines for word in shlex.split(line, comments=True)]
    limit = f"%{args.max_jobs_run}" if args.max_jobs_run else ""
    options += [f"--array={array.numbers[0]}-{array.numbers[-1]}{limit}"]
    options += [f"--cpus-per-task={array.threads}", *([f"--mem={args.mem}"] if args.mem else [])]
    return options


def run_on_slurm(array: Array, args: argparse.Namespace) -> list[int | None]:
    # Each job leaves its status in a file, because not every cluster has sacct.
    status_files = [array.log_of(number).with_suffix(".status") for number in array.numbers]
    cases = []
    for number, file in zip(array.numbers, status_files, strict=True):
        file.unlink(missing_ok=True)
        cases.append(f"{number}) ({array.script(number)}); echo $? >{shlex.quote(str(file))};;")
    script = "\n".join(["#!/usr/bin/env bash", "case $SLURM_ARRAY_TASK_ID in", *cases, "esac\n"])
    name = f"--job-name=spkrsel-{os.uname().nodename}-{os.getpid()}"
    command = ["sbatch", "--wait", "--output=/dev/null", *_sbatch_options(array, args), name]
    try:
        sbatch = subprocess.run(command, input=script, text=True, capture_output=True)
    except KeyboardInterrupt:
        subprocess.run(["scancel", name.replace("job-", "", 1)])
        raise
    if sbatch.returncode and "Submitted" not in sbatch.stdout:
        raise InputError(f"sbatch refused the jobs: {sbatch.stderr.strip()}")
    return [int(f.read_text() or 1) if f.exists() else None for f in status_files]


def _parse(kind: str, argv: list[str]) -> tuple[Array, argparse.Namespace]:
    parser = argparse.ArgumentParser(prog=f"{kind}.py", description=__doc__)
    parser.add_argument("--num-threads", type=int, default=1, help="cores for each job")
    parser.add_argument("--max-jobs-run", type=int, help="jobs that may run at once")
    parser.add_argument("--mem", help="memory for each job, such as 2G (Slurm only)")
    parser.add_argument("--config", type=Path, help="sbatch options (default: conf/slurm.conf)")
    parser.add_argument("words", nargs=argparse.REMAINDER, metavar="[JOB=1:N] LOG COMMAND")
    args = parser.parse_args(argv)
    match = re.fullmatch(r"(\w+)=(\d+)(?::(\d+))?", args.words[0]) if args.words else None
    variable, first, last = match.groups() if match else ("", "1", "1")
    words = args.words[1:] if match else args.words
    numbers = range(int(first), int(last or first) + 1)
    if len(words) < 2 or not numbers or args.num_threads < 1:
        parser.error("expected a range such as JOB=1:4, a log file and a command")
    if len(numbers) > 1 and variable not in words[0]:
        parser.error(f"the log's name must contain {variable}")
    return Array(variable, numbers, words[0], words[1:], args.num_threads), args


def main(kind: str, argv: list[str]) -> None:
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    array, args = _parse(kind, argv)
    with exit_on_error():
        array.open_logs()
        try:
            statuses = (run_on_slurm if kind == "slurm" else run_locally)(array, args)
        except KeyboardInterrupt:
            sys.exit(130)
        for number, status in zip(array.numbers, statuses, strict=True):
            array.close_log(number, status)
    failed = [n for n, status in zip(array.numbers, statuses, strict=True) if status != 0]
    if failed:
        sys.exit(f"{len(failed)} of {len(statuses)} jobs failed; see {array.log_of(failed[0])}")


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
