"""Job runners with the calling convention of Kaldi's: [options] [JOB=1:N] LOG COMMAND..."""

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

_USAGE = """[options] [JOB=1:N] LOG COMMAND...
  --num-threads N    cores for each job
  --max-jobs-run N   jobs that may run at once
  --mem SIZE         memory for each job, such as 2G (Slurm only)
  --config FILE      Slurm settings (default: conf/slurm.conf)"""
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


def run_locally(array: Array, at_once: int | None) -> list[int | None]:
    from concurrent.futures import ThreadPoolExecutor

    started: list[subprocess.Popen[bytes]] = []

    def run(number: int) -> int | None:
        job = subprocess.Popen(["bash", "-c", array.script(number)], stdin=subprocess.DEVNULL)
        started.append(job)
        return job.wait()

    cores = os.cpu_count() or 1
    pool = ThreadPoolExecutor(at_once or max(1, cores // array.threads))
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


def _parse(kind: str, argv: list[str]) -> tuple[Array, dict[str, str]]:
    """The jobs, and the options before them. As in Kaldi, a cluster's conf file may define more."""
    options, words = {"num_threads": "1"}, list(argv)
    while len(words) > 1 and words[0].startswith("--"):
        name, joined, value = words.pop(0)[2:].partition("=")
        options[name.replace("-", "_")] = value if joined else words.pop(0)
    match = re.fullmatch(r"(\w+)=(\d+)(?::(\d+))?", words[0]) if words else None
    variable, first, last = match.groups() if match else ("", "1", "1")
    words, numbers = words[bool(match) :], range(int(first), int(last or first) + 1)
    counts = (options.get(name, "1") for name in ("num_threads", "max_jobs_run"))
    if (
        len(words) < 2
        or not numbers
        or not all(re.fullmatch(r"[1-9]\d*", count) for count in counts)
    ):
        print(f"usage: {kind}.py {_USAGE}")
        sys.exit(0 if argv in (["--help"], ["-h"]) else 2)
    if len(numbers) > 1 and variable not in words[0]:
        raise InputError(f"The log's name must contain {variable}.")
    return Array(variable, numbers, words[0], words[1:], int(options["num_threads"])), options


def _statuses(kind: str, array: Array, options: dict[str, str]) -> list[int | None]:
    at_once = int(options.pop("max_jobs_run", 0)) or None
    if kind != "slurm":
        return run_locally(array, at_once)
    from spkrsel.pipeline.slurm import run_on_slurm, sbatch_command

    conf = options.pop("config", "conf/slurm.conf" if os.path.exists("conf/slurm.conf") else "")
    return run_on_slurm(array, sbatch_command(Path(conf) if conf else None, options), at_once)


def main(kind: str, argv: list[str]) -> None:
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    with exit_on_error():
        array, options = _parse(kind, argv)
        array.open_logs()
        try:
            statuses = _statuses(kind, array, options)
        except KeyboardInterrupt:
            sys.exit(130)
        for number, status in zip(array.numbers, statuses, strict=True):
            array.close_log(number, status)
    failed = [n for n, status in zip(array.numbers, statuses, strict=True) if status != 0]
    if failed:
        sys.exit(f"{len(failed)} of {len(statuses)} jobs failed; see {array.log_of(failed[0])}")


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
