"""What the solvers return."""

from dataclasses import dataclass
from typing import Any

from hopcore.reference.solver.config import SolverConfig


@dataclass(frozen=True, kw_only=True)
class Run:
    """The outcome of one seeded run. `value` and `solution` are None if it found nothing valid."""

    value: float | None
    """Recomputed by the host from the original problem."""
    solution: Any
    """In the problem's own labels."""
    cycles: int
    """The core's clock cycles until `value` was first reached and stored."""
    total_cycles: int
    """The core's clock cycles until the run ended."""
    reached: bool
    """Whether a target was given and `value` meets it."""
    optimal: bool
    """Whether a bound proves that no better value exists."""
    jobs: int
    """How many jobs were loaded into the core."""
    size: int
    """Neurons in the largest of them."""
    history: tuple[tuple[int, float], ...]
    """The cycle and value of each improvement, if `history` was asked for."""
    notes: tuple[str, ...] = ()
    """Remarks on this run. The best run's are among the answer's."""


@dataclass(frozen=True, kw_only=True)
class Answer:
    """The best of `runs`: the best value, in the fewest cycles."""

    value: float
    solution: Any
    cycles: int
    optimal: bool
    runs: tuple[Run, ...]
    backend: str
    seed: int
    core: SolverConfig | None
    """None if the problem was solved in software."""
    budget: int
    """The most cycles that a run was allowed."""
    seconds: float
    """Wall-clock time of all runs."""
    load_seconds: float | None = None
    """On a board, the time spent in sending jobs."""
    solve_seconds: float | None = None
    """On a board, the time that the core ran."""
    weight_error: float = 0.0
    """The most that quantising changed a coefficient, in the problem's units."""
    notes: tuple[str, ...] = ()


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped the search. `answer` is the best so far."""

    def __init__(self, answer: Answer) -> None:
        super().__init__(f"the best value so far is {answer.value}")
        self.answer = answer
