"""Carries out the runs of a search on every CPU core, with a progress bar and Ctrl-C."""

import sys
import time
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import ExitStack
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from threading import Event
from typing import Any

from numpy.typing import NDArray

from hopcore.backends import Machine
from hopcore.options import MAX_CYCLES, Options
from hopcore.problems.answer import Answer, Interrupted, Run
from hopcore.problems.runner import REFRESH, Runner
from hopcore.reference.errors import CheckError
from hopcore.reference.solver.config import SolverConfig
from hopcore.reference.solver.job import Backend

PATIENCE = 10
"""A target multiplies the default budget by this, because reaching it ends the run."""


@dataclass(frozen=True, kw_only=True)
class Plan:
    """A problem, encoded and ready to run."""

    core: SolverConfig | None
    """None for a search in software."""
    budget: int
    """The default number of steps for a run."""
    search: Callable[[Runner], object]
    check: Callable[[NDArray[Any]], tuple[float, Any]]
    """Checks a solution against the original problem, and gives its value and its labels."""
    maximize: bool = False
    wanted: str = "solution"
    weight_error: float = 0.0
    notes: tuple[str, ...] = ()


def solve(encode: Callable[[Machine], Plan], options: dict[str, Any]) -> Answer:
    """Open the machine that `options` name, encode the problem for it, and do the runs."""
    with Machine(Options(**options)) as machine:
        return _Runs(encode(machine), machine).answer()


class _Runs:
    def __init__(self, plan: Plan, machine: Machine) -> None:
        self.plan, self.machine, self.options = plan, machine, machine.options
        patience = 1 if self.options.target is None else PATIENCE
        spacing = plan.core.spacing if plan.core else 1
        self.budget = self.options.cycles or min(plan.budget * patience * spacing, MAX_CYCLES)
        self.go, self.stop = Event(), Event()
        self.waiting: SimpleQueue[int] = SimpleQueue()
        for index in range(self.options.runs):
            self.waiting.put(index)
        self.active: dict[int, Runner] = {}
        self.finished: dict[int, Run] = {}

    def answer(self) -> Answer:
        core = self.plan.core
        backend = None if core is None else self.machine.backend(core)
        began, before = time.perf_counter(), self.machine.link_seconds()
        interrupted = self._share(backend, min(self.options.runs, self.machine.workers))
        seconds, after = time.perf_counter() - began, self.machine.link_seconds()

        runs = tuple(run for _, run in sorted(self.finished.items()))
        sign = -1 if self.plan.maximize else 1
        valid = [(sign * r.value, r.cycles, k) for k, r in enumerate(runs) if r.value is not None]
        if not valid and interrupted:
            raise KeyboardInterrupt
        if not valid:
            raise CheckError(f"found no valid {self.plan.wanted}; try more --cycles or --runs")
        best = runs[min(valid)[2]]
        assert best.value is not None
        answer = Answer(
            value=best.value,
            solution=best.solution,
            cycles=best.cycles,
            optimal=any(run.optimal for run in runs),
            runs=runs,
            backend="software" if core is None else self.machine.name,
            seed=self.options.seed,
            core=core,
            budget=self.budget,
            seconds=seconds,
            load_seconds=after[0] - before[0] if before and after else None,
            solve_seconds=after[1] - before[1] if before and after else None,
            weight_error=self.plan.weight_error,
            notes=self.plan.notes + best.notes,
        )
        if interrupted:
            raise Interrupted(answer)
        return answer

    def _share(self, backend: Backend | None, count: int) -> bool:
        """Share the runs among `count` threads, and keep this one for Ctrl-C. True if that came."""
        interrupted = False
        with ThreadPoolExecutor(count) as pool, ExitStack() as stack:
            stack.callback(self.go.set)
            stack.callback(self.stop.set)
            bar = stack.enter_context(self._bar()) if self._on_terminal else None
            workers = [pool.submit(self._work, backend) for _ in range(count)]
            try:
                # No work begins until Ctrl-C can no longer fall between a thread and its future.
                self.go.set()
                while wait(workers, REFRESH, FIRST_EXCEPTION).not_done and not self.stop.is_set():
                    if bar is not None:
                        self._show(bar)
            except KeyboardInterrupt:
                interrupted = True
        for worker in workers:
            worker.result()
        return interrupted

    def _work(self, backend: Backend | None) -> None:
        self.go.wait()
        try:
            while not self.stop.is_set():
                self._run(self.waiting.get_nowait(), backend)
        except Empty:
            return
        except BaseException:
            self.stop.set()
            raise

    def _run(self, index: int, backend: Backend | None) -> None:
        plan, options = self.plan, self.options
        runner = self.active[index] = Runner(
            index, backend, options, limit=self.budget, maximize=plan.maximize, stop=self.stop
        )
        plan.search(runner)
        value, solution = (None, None) if runner.best is None else plan.check(runner.best.encoded)
        del self.active[index]
        self.finished[index] = Run(
            value=value,
            solution=solution,
            cycles=runner.best_cycle,
            total_cycles=runner.cycles,
            reached=runner.meets(options.target),
            optimal=runner.optimal,
            jobs=runner.jobs,
            size=runner.size,
            history=tuple(runner.history) if options.history else (),
            notes=runner.notes,
        )

    @property
    def _on_terminal(self) -> bool:
        return self.options.progress and sys.stderr.isatty()

    def _bar(self) -> Any:
        from tqdm import tqdm

        layout = "{percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"
        return tqdm(total=self.options.runs, bar_format=layout, delay=1, leave=False, miniters=0)

    def _show(self, bar: Any) -> None:
        active, finished = list(self.active.values()), list(self.finished.values())
        values = [runner.history[-1][1] for runner in active if runner.history]
        values += [run.value for run in finished if run.value is not None]
        if values:
            best = max(values) if self.plan.maximize else min(values)
            bar.set_postfix_str(f"best {best:.12g}", refresh=False)
        done = sum(min(1, (runner.cycles + runner.running) / self.budget) for runner in active)
        bar.update(min(len(finished) + done, bar.total) - bar.n)
