"""The keyword arguments that every solver takes. The command line reads this for its help."""

from __future__ import annotations

import math
import sys
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any

from hopcore.reference.errors import InputError, require_range
from hopcore.reference.solver.config import (
    LOOP,
    MAX_NEURONS,
    MAX_WEIGHT_BITS,
    MIN_BUDGET,
    SolverConfig,
)

if TYPE_CHECKING:
    from hopcore.reference.solver.job import Backend

BACKENDS = ("model", "rtl", "board")
MAX_CYCLES = 2**32 - 1
MAX_RUNS = 1_000_000
_RANGES = {
    "seed": (0, 2**64 - 1),
    "runs": (1, MAX_RUNS),
    "cycles": (MIN_BUDGET, MAX_CYCLES),
    "neurons": (1, MAX_NEURONS),
    "weight_bits": (2, MAX_WEIGHT_BITS),
    "replicas": (1, LOOP),
    "workers": (1, 1024),
}


@dataclass(frozen=True, kw_only=True)
class Options:
    """How to solve. The answer never depends on `backend`, `workers`, `history` or `progress`."""

    backend: str | Backend = "model"
    """One of `BACKENDS`, or a backend that is already open, such as a `Board`."""
    port: str | None = None
    """The serial port or pyserial URL of the board."""
    seed: int = 0
    runs: int = 1
    """Independent runs, each with its own seed and budget."""
    target: float | None = None
    """Stop a run at this value or a better one."""
    cycles: int | None = None
    """The budget of each run. By default it follows from the size of the problem."""
    neurons: int | None = None
    weight_bits: int | None = None
    replicas: int | None = None
    core: SolverConfig | None = None
    """Fixes the whole core, where `neurons`, `weight_bits` and `replicas` each fix a part."""
    workers: int | None = None
    """Threads that share the runs. By default, one for each CPU core."""
    history: bool = False
    """Record each run's improvements, for a plot."""
    progress: bool = True
    """Show a progress bar after a second, if standard error is a terminal."""

    def __post_init__(self) -> None:
        if self.backend not in BACKENDS and not hasattr(self.backend, "run"):
            raise InputError(f"backend must be one of {', '.join(BACKENDS)}, not {self.backend!r}")
        if (self.backend == "board") != (self.port is not None):
            raise InputError("a board needs both --backend board and --port URL")
        if not isinstance(self.core, SolverConfig | None):
            raise InputError(f"core must be a configuration, as an answer's is, not {self.core!r}")
        for name, (low, high) in _RANGES.items():
            value = getattr(self, name)
            if value is not None or name in ("seed", "runs"):
                # Users write 1e6, and take sizes from NumPy, whose integers overflow.
                whole = isinstance(value, float) and value.is_integer()
                require_range(name.replace("_", "-"), int(value) if whole else value, low, high)
                object.__setattr__(self, name, int(value))
        target: Any = 0 if self.target is None else self.target
        # A whole number beyond the range of floats cannot even be asked whether it is finite.
        huge = isinstance(target, int) and abs(target) > sys.float_info.max
        if huge or not isinstance(target, Real) or not math.isfinite(target):
            raise InputError(f"target must be a finite number, not {target!r}")
