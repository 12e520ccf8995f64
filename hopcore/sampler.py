"""The `network` core as a dimod sampler."""

import secrets
from dataclasses import fields
from typing import Any

import dimod
import numpy as np
from dimod.core.initialized import Initialized
from dimod.core.sampler import Sampler

from hopcore.backends import Machine
from hopcore.formats.instances import Qubo
from hopcore.options import MAX_RUNS, Options
from hopcore.problems.encoding import State
from hopcore.problems.inputs import numbers
from hopcore.problems.plan import Plan, solve
from hopcore.problems.quadratic import annealer
from hopcore.reference.errors import InputError, require_range
from hopcore.reference.solver.config import MAX_NEURONS
from hopcore.reference.solver.job import Backend

_OPTIONS = tuple(option.name for option in fields(Options) if option.name != "runs")


class HopfieldSampler(Sampler, Initialized):
    """Each read is an independent anneal, and its sample is the best state that it met.

    `options` are those of `hopcore.Options`, and `sample` can override them. The samples are
    low in energy; they do not follow a Boltzmann distribution.
    """

    def __init__(self, backend: str | Backend = "model", **options: Any) -> None:
        self._options = {"backend": backend, **options}
        self._checked = Options(**self._options)

    @property
    def parameters(self) -> dict[str, list[str]]:
        names = ("num_reads", "initial_states", "initial_states_generator", *_OPTIONS)
        return {name: [] for name in names}

    @property
    def properties(self) -> dict[str, Any]:
        return {"backend": Machine(self._checked).name, "max_neurons": MAX_NEURONS}

    def sample(
        self,
        bqm: Any,
        *,
        num_reads: int | None = None,
        seed: int | None = None,
        initial_states: Any = None,
        initial_states_generator: Any = "random",
        **options: Any,
    ) -> dimod.SampleSet:
        """Minimise `bqm`. Without a seed, one is drawn and given in the sample set's `info`.

        A read that begins at one of `initial_states` never ends at a higher energy.
        """
        if not hasattr(bqm, "to_numpy_vectors"):
            raise InputError(f"expected a dimod.BQM, not an object of type {type(bqm).__name__}")
        options = self._options | self.remove_unknown_kwargs(**options)
        seed = options.get("seed") if seed is None else seed
        seed = secrets.randbits(32) if seed is None else seed
        require_range("seed", seed, 0, 2**64 - 1)
        if num_reads is not None:
            require_range("num_reads", num_reads, 1, MAX_RUNS)
        labels = list(bqm.variables)
        starts = None
        if initial_states is not None:
            starts = self._starts(bqm, initial_states, initial_states_generator, num_reads, seed)
            num_reads = len(starts)
        linear, (rows, columns, quadratic), offset = bqm.to_numpy_vectors(labels, sort_indices=True)
        pairs = np.sort(np.stack([rows, columns], axis=1), axis=1).astype(np.int32)
        model = Qubo(labels, linear, pairs, quadratic)
        spins = bqm.vartype is dimod.SPIN

        def encode(machine: Machine) -> Plan:
            constant = numbers(offset, "the offset").item()
            anneal = annealer(model, machine, spins=spins, offset=constant, starts=starts)
            return anneal.plan(lambda state: np.where(state, 1, -1 if spins else 0))

        answer = solve(
            encode, options | {"seed": seed, "runs": num_reads or options.get("runs", 1)}
        )
        assert answer.core is not None
        info = {
            "backend": answer.backend,
            "core": answer.core.arguments(),
            "seed": seed,
            "weight_error": answer.weight_error,
        }
        if answer.load_seconds is not None:
            info |= {"load_seconds": answer.load_seconds, "solve_seconds": answer.solve_seconds}
        samples = np.array([run.solution for run in answer.runs], np.int8)
        sample_set: dimod.SampleSet = dimod.SampleSet.from_samples_bqm(
            (samples, labels), bqm, info=info, cycles=[run.cycles for run in answer.runs]
        )
        return sample_set

    def _starts(
        self, bqm: Any, states: Any, generator: Any, num_reads: int | None, seed: int
    ) -> State:
        """The start state of each read, by variable."""
        given, _ = dimod.as_samples(states)
        if not (np.isin(given, (0, 1)).all() or np.isin(given, (-1, 1)).all()):
            raise InputError("initial_states must hold only 0 and 1, or only -1 and 1")
        try:
            parsed = self.parse_initial_states(
                bqm, states, generator, num_reads, seed % 2**32, copy_always=True
            ).initial_states
        except ValueError as error:
            raise InputError(str(error)) from None
        columns = [parsed.variables.index(label) for label in bqm.variables]
        starts: State = parsed.record.sample[:, columns] > 0
        return starts
