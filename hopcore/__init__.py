"""Fixed-point Hopfield cores for FPGAs.

Each name is imported on first use, because the command line must start without NumPy.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hopcore.options import Options as Options
    from hopcore.problems.answer import Answer as Answer
    from hopcore.problems.answer import Interrupted as Interrupted
    from hopcore.problems.answer import Run as Run
    from hopcore.problems.colouring import color_graph as color_graph
    from hopcore.problems.matching import match_graphs as match_graphs
    from hopcore.problems.memory import AssociativeMemory as AssociativeMemory
    from hopcore.problems.quadratic import max_cut as max_cut
    from hopcore.problems.quadratic import solve_ising as solve_ising
    from hopcore.problems.quadratic import solve_qubo as solve_qubo
    from hopcore.problems.sets import max_clique as max_clique
    from hopcore.problems.sets import max_independent_set as max_independent_set
    from hopcore.problems.sets import min_vertex_cover as min_vertex_cover
    from hopcore.problems.tsp import solve_tsp as solve_tsp
    from hopcore.reference.errors import CheckError as CheckError
    from hopcore.reference.errors import InputError as InputError
    from hopcore.sampler import HopfieldSampler as HopfieldSampler

_EXPORTS = {
    "options": ("Options",),
    "problems.answer": ("Answer", "Interrupted", "Run"),
    "problems.colouring": ("color_graph",),
    "problems.matching": ("match_graphs",),
    "problems.memory": ("AssociativeMemory",),
    "problems.quadratic": ("max_cut", "solve_ising", "solve_qubo"),
    "problems.sets": ("max_clique", "max_independent_set", "min_vertex_cover"),
    "problems.tsp": ("solve_tsp",),
    "reference.errors": ("CheckError", "InputError"),
    "sampler": ("HopfieldSampler",),
}
_MODULES = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name in ("formats", "plots"):
        return import_module(f"hopcore.{name}")
    if name not in _MODULES:
        raise AttributeError(f"module 'hopcore' has no attribute '{name}'")
    return getattr(import_module(f"hopcore.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_MODULES})
