"""What a step works with: its jobs, its output folder and its messages."""

import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from spkrsel.pipeline.fingerprint import read_record
from spkrsel.pipeline.jobs import Jobs, Result, Task
from spkrsel.pipeline.output import Description, Output, describe_files


def _in_own_folder(
    scratch: Path, function: Callable[[Path, Task], Result], task: Task
) -> tuple[str, dict[str, Description], Result]:
    # A new folder each time, since a job of a killed run may still be at the same task.
    folder = Path(tempfile.mkdtemp(prefix="files", dir=scratch))
    result = function(folder, task)
    return folder.name, describe_files(folder), result


class Run(Jobs):
    """A step writes into `out`, and those files end up in `final`."""

    def __init__(self, output: Output, nj: int, cmd: str) -> None:
        super().__init__(output.scratch, output.state / "log", nj, cmd)
        self.out, self.final = output.staging, output.path
        self.summary: list[str] = []
        self._output = output

    def build(
        self, title: str, function: Callable[[Path, Task], Result], tasks: Sequence[Task]
    ) -> list[Result]:
        """`map` for tasks that write files. Each gets a folder that stands in for `out`."""
        results = []
        for folder, files, result in self.map(
            title, partial(_in_own_folder, self.scratch, function), tasks
        ):
            self._output.add(self.scratch / folder, files)
            results.append(result)
        return results

    def prepare(self, name: str, step: Callable[["Run"], object], keep: bool = False) -> Path:
        """Run an inner step, and return a folder where this one can read its output.

        With `keep`, that output ends up in the subfolder `name`.
        """
        output = Output(self.scratch / name, self._output.key, self.scratch)
        if not output.is_current():
            output.begin(keep_finished_tasks=True)
            inner = Run(output, self.nj, self.cmd)
            inner.final, inner.log_dir = self.final / name, self.log_dir
            step(inner)
            output.publish({})
        if keep:
            files = read_record(output.path)["files"]
            self._output.add(self.scratch, {f"{name}/{file}": own for file, own in files.items()})
        return output.path

    def say(self, text: str) -> None:
        """Tell the user, now and whenever the step is found up to date."""
        self.summary.append(text)
        print(text, flush=True)
