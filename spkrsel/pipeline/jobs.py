"""Tasks spread over the jobs of a Kaldi-style $cmd.

The work is cut into tasks without regard to the job count, and each result is saved when it is
ready. So results do not depend on --nj, and a restart repeats only what was unfinished.
"""

import os
import pickle
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, chain, pairwise
from pathlib import Path
from typing import Any, Generic, TypeVar

from spkrsel.errors import InputError, describe
from spkrsel.pipeline.output import appearing_whole, write_atomically
from spkrsel.pipeline.runners import Array, run_forked

Task = TypeVar("Task")
Result = TypeVar("Result")
Name = TypeVar("Name")

JOB_FLAG = "--run-tasks-of"
_QUIET_SECONDS = 3
_OWN_RUNNERS = ("run.py", "slurm.py")


@dataclass(frozen=True)
class Results(Generic[Result]):
    """Results in task order. Each is read from disk when asked for, to keep memory flat."""

    folder: Path
    tasks: range

    def __len__(self) -> int:
        return len(self.tasks)

    def __getitem__(self, task: int) -> Result:
        with self.path(task).open("rb") as file:
            result: Result = pickle.load(file)
        return result

    def __iter__(self) -> Iterator[Result]:
        return (self[task] for task in range(len(self)))

    def path(self, task: int) -> Path:
        return self.folder / f"{self.tasks[task]}.result"

    def save(self, task: int, result: Result) -> None:
        with appearing_whole(self.path(task)) as file:
            pickle.dump(result, file, pickle.HIGHEST_PROTOCOL)

    def pending(self) -> list[int]:
        finished = set(os.listdir(self.folder))
        return [task for task in range(len(self)) if self.path(task).name not in finished]


@contextmanager
def _progress(title: str, results: Results[Any]) -> Iterator[Callable[[], None]]:
    """Gives a function to call now and then. A bar appears once the work has taken a while."""
    started = time.monotonic()
    bars: list[Any] = []
    interval = 0.2 if sys.stderr.isatty() else 20
    style = "  {desc}: {n}/{total} tasks |{bar:20}| {elapsed}, {remaining} left"

    def show() -> None:
        if time.monotonic() - started > _QUIET_SECONDS:
            from tqdm import tqdm

            tqdm.monitor_interval = 0  # its thread would not survive a fork
            done = len(results) - len(results.pending())
            if not bars:
                bars.append(
                    tqdm(
                        None,
                        title,
                        len(results),
                        initial=done,
                        mininterval=interval,
                        bar_format=style,
                    )
                )
            bars[0].update(done - bars[0].n)

    try:
        yield show
        if bars:
            show()
    finally:
        for bar in bars:
            bar.close()


class Jobs:
    """Runs tasks through `cmd`, or in this process when there is none."""

    def __init__(self, scratch: Path, log_dir: Path, nj: int = 1, cmd: str = "") -> None:
        self.scratch, self.log_dir, self.nj, self.cmd = scratch, log_dir, nj, cmd
        self._rounds = 0

    def map(
        self, title: str, function: Callable[[Task], Result], tasks: Sequence[Task]
    ) -> Results[Result]:
        """`function` of each task. It is a module-level function, or a partial of one."""
        self._rounds += 1
        results: Results[Result] = Results(self.scratch / f"round{self._rounds}", range(len(tasks)))
        results.folder.mkdir(parents=True, exist_ok=True)
        pending = results.pending()
        if not pending:
            return results
        with _progress(title, results) as show:
            if self.cmd or min(self.nj, len(pending)) > 1:
                self._fan_out(title, function, tasks, results, show)
            else:
                for task in pending:
                    results.save(task, function(tasks[task]))
                    show()
        return results

    def map_groups(
        self, title: str, function: Callable[[Task], Result], groups: Mapping[Name, Sequence[Task]]
    ) -> dict[Name, Results[Result]]:
        """`map` over the tasks of all groups at once. Returns each group's results."""
        results = self.map(title, function, list(chain(*groups.values())))
        bounds = pairwise(accumulate(map(len, groups.values()), initial=0))
        return {
            name: Results(results.folder, range(*own))
            for name, own in zip(groups, bounds, strict=True)
        }

    def _fan_out(
        self,
        title: str,
        function: Callable[[Task], Result],
        tasks: Sequence[Task],
        results: Results[Result],
        show: Callable[[], None],
    ) -> None:
        for abandoned in results.folder.glob("attempt*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        attempt = Path(tempfile.mkdtemp(prefix="attempt", dir=results.folder))
        pending = results.pending()
        is_local = sys.platform == "linux" and Path(self.cmd or "run.py").name == "run.py"
        jobs = min(self.nj, len(pending), len(os.sched_getaffinity(0)) if is_local else self.nj)
        stem = re.sub(r"\W+", "_", title.lower())
        log = str(self.log_dir / f"{stem}.JOB_NO.log")
        try:
            _write_plan(attempt, function, {task: tasks[task] for task in pending}, results)
            if is_local:
                array = Array("JOB_NO", range(1, jobs + 1), log, sys.argv, threads=1)
                run_forked(array, partial(run_tasks, attempt), show)
            else:
                script = _write_script(attempt)
                _wait([*self._runner(script), f"JOB_NO=1:{jobs}", log, "bash", script], show)
            if (attempt / "error").exists():
                raise InputError((attempt / "error").read_text("utf-8"))
        finally:
            # Jobs that outlive this process find no task left to claim, and end.
            shutil.rmtree(attempt, ignore_errors=True)
        if results.pending():
            raise InputError(
                _failure(title, results, [Path(_numbered(log, j)) for j in range(jobs)])
            )

    def _runner(self, script: str) -> list[str]:
        program, *options = shlex.split(self.cmd or "run.py")
        name = Path(program).name
        if name in _OWN_RUNNERS:
            return [sys.executable, "-m", "spkrsel.pipeline.runners", name[:-3], *options]
        if re.search(r"[\s$`\"'\\;&|<>()*?]", script):
            raise InputError(
                f"{name} would hand {self.scratch} to the shell unquoted. "
                "Use a work dir without spaces or shell characters, or --cmd utils/run.py."
            )
        return [os.path.abspath(program) if os.path.isfile(program) else program, *options]


def _numbered(log: str, job: int) -> str:
    return log.replace("JOB_NO", str(job + 1))


def _write_plan(
    attempt: Path, function: Callable[[Any], Any], tasks: dict[int, Any], results: Results[Any]
) -> None:
    (attempt / "todo").mkdir()
    for number, task in tasks.items():
        (attempt / "todo" / str(number)).write_bytes(pickle.dumps(task, pickle.HIGHEST_PROTOCOL))
    (attempt / "plan").write_bytes(pickle.dumps((function, results), pickle.HIGHEST_PROTOCOL))


def _write_script(attempt: Path) -> str:
    command = [sys.executable, os.path.abspath(sys.argv[0]), JOB_FLAG, str(attempt)]
    lines = [
        f"cd {shlex.quote(os.getcwd())} || exit 1",
        f"export PYTHONPATH={shlex.quote(os.environ.get('PYTHONPATH', ''))}",
        "export OMP_NUM_THREADS=${OMP_NUM_THREADS:-1}",
        "export OPENBLAS_NUM_THREADS=$OMP_NUM_THREADS MKL_NUM_THREADS=$OMP_NUM_THREADS",
        f"exec {shlex.join(command)}",
    ]
    (attempt / "job.sh").write_text("\n".join(lines) + "\n", "utf-8")
    return str(attempt / "job.sh")


def _wait(command: list[str], show: Callable[[], None]) -> None:
    import threading

    # Kaldi's runners look for conf/ and path.sh in the working directory.
    runner = subprocess.Popen(command, cwd=os.environ.get("SPKRSEL_RECIPE_DIR"))
    waiter = threading.Thread(target=runner.wait, daemon=True)
    waiter.start()
    try:
        while waiter.is_alive():
            waiter.join(0.25)
            show()
    finally:
        runner.terminate()
        waiter.join(10)


def _failure(title: str, results: Results[Any], logs: list[Path]) -> str:
    message = f"{title}: {len(results.pending())} of {len(results)} tasks did not finish."
    for log in logs:
        text = log.read_text("utf-8", "replace") if log.exists() else ""
        if text and not re.search(r"(status|code) 0\b", text[-300:]):
            tail = "\n".join(f"  {line}" for line in text.splitlines()[-25:])
            message += f" The end of {log}:\n{tail}"
            break
    return f"{message}\nFinished tasks are kept: the same command resumes."


def run_tasks(attempt: Path) -> None:
    """The body of a job: claim tasks until none is left. A rename succeeds for one job only."""
    function, results = pickle.loads((attempt / "plan").read_bytes())
    for task in sorted(map(int, os.listdir(attempt / "todo"))):
        claimed = attempt / f"claimed{task}"
        if (attempt / "error").exists():
            return
        try:
            (attempt / "todo" / str(task)).rename(claimed)
        except FileNotFoundError:
            continue
        print(f"task {task}", flush=True)
        try:
            results.save(task, function(pickle.loads(claimed.read_bytes())))
        except (InputError, OSError) as error:
            write_atomically(attempt / "error", describe(error).encode("utf-8", "replace"))
            raise
