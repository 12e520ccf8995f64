"""The travelling salesman problem, with Hopfield and Tank's neuron for each city and position."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hopcore.backends import WHOLE, Machine
from hopcore.formats.instances import Tsp
from hopcore.options import MAX_CYCLES
from hopcore.problems.answer import Answer
from hopcore.problems.inputs import as_tsp, numbers
from hopcore.problems.plan import Plan, solve
from hopcore.problems.quantise import quantise, widest_core
from hopcore.problems.runner import Found, Runner
from hopcore.reference.errors import CheckError
from hopcore.reference.solver.config import NetworkConfig
from hopcore.reference.solver.job import Job
from hopcore.reference.solver.tuning import anneal_job, temperature_code

Tour = NDArray[np.intp]

WEIGHT_BITS = 12
LEAST_REWARD = 3.5
"""For placing a city, in units of the distance between near neighbours."""
RUNGS = 10


def solve_tsp(cities: Any, *, weight: str = "weight", **options: Any) -> Answer:
    """Find a short round trip. The solution lists the cities in order, from the first.

    `cities` is a square matrix of distances, symmetric or not, or a complete NetworkX graph
    with the edge attribute `weight`. n cities take (n - 1)² neurons; if the core has fewer,
    Serpen's adaptive network runs in software. Raises `CheckError` if no valid tour is found.
    """
    return solve(lambda machine: _Salesman(as_tsp(cities, weight), machine).plan(), options)


class _Rung(NamedTuple):
    """The network for one reward. A tour of length L has the energy L / unit + offset."""

    job: Job
    unit: float
    offset: float


class _Salesman:
    """The first city stays in the first position, which leaves a square of the others.

    Each neuron that is on earns a reward, which a second one in its row or column forfeits. A
    small reward makes for the best search, but if it is too small the best state leaves a city
    out. So a run climbs a ladder of rewards until the core returns a valid tour.
    """

    def __init__(self, tsp: Tsp, machine: Machine) -> None:
        self.labels, self.machine = tsp.labels, machine
        self.distances = numbers(tsp.distances, "distances")
        self.others = max(len(tsp.labels) - 1, 0)
        self.ladder: list[_Rung] = []

    def plan(self) -> Plan:
        neurons, capacity = self.others**2, self.machine.neurons or WHOLE
        common: dict[str, Any] = {"check": self.check, "wanted": "tour"}
        if neurons > capacity:
            note = (
                f"{self.others + 1} cities need {neurons} neurons and the core has {capacity}, "
                "so Serpen's adaptive network ran in software"
            )
            return Plan(core=None, budget=MAX_CYCLES, search=self.adapt, notes=(note,), **common)
        if self.others > 1:
            core = widest_core(self.machine)
            costs, scale = _balanced(self.distances)
            # No city costs more than two of the dearest steps, so the last reward always suffices.
            safe = max(2.1 * costs.max(), 2 * LEAST_REWARD)
            count = min(RUNGS, 2 + int(math.log(safe / LEAST_REWARD, 1.4)))
            rewards = np.geomspace(LEAST_REWARD, safe, count)
            self.ladder = [self._rung(costs, scale, reward, core) for reward in rewards]
        return Plan(
            core=self.machine.network_core(neurons, *(rung.job for rung in self.ladder)),
            budget=min(max(20 * neurons**2, 20_000), 10_000_000),
            search=self.climb,
            **common,
        )

    def _rung(self, costs: NDArray[Any], scale: float, reward: float, core: NetworkConfig) -> _Rung:
        # A step that costs more than the reward is in no best state, so it can be clipped.
        most = 1 << min(core.weight_bits, self.machine.options.weight_bits or WEIGHT_BITS) - 1
        earned = max(1, most * 2 // 3)
        unit = reward / earned
        steps = np.clip(np.rint(costs / unit), 1 - most, most).astype(np.int64)
        same, apart = np.eye(self.others, dtype=int), 1 - np.eye(self.others, dtype=int)
        upper = np.kron(steps[1:, 1:], np.eye(self.others, k=1, dtype=int))
        weights = -upper - upper.T - earned * (np.kron(same, apart) + np.kron(apart, same))
        biases = np.full((self.others, self.others), earned)
        biases[:, 0] -= steps[0, 1:]
        biases[:, -1] -= steps[1:, 0]

        pairs = np.argwhere(np.triu(weights))
        fixed = quantise(pairs, weights[tuple(pairs.T)], biases.ravel(), core)
        unit *= fixed.unit
        job = anneal_job(
            fixed.weights,
            fixed.biases,
            hot=temperature_code(reward / 6 / unit),
            cold=temperature_code(0.1 / unit),
        )
        tour = np.arange(self.others + 1)
        energy = (costs[tour, np.roll(tour, -1)].sum() - self.others * reward) / unit
        return _Rung(job.reusable(), unit * scale, energy - self.length(tour) / (unit * scale))

    def climb(self, runner: Runner) -> None:
        if not self.ladder:
            tour = np.arange(len(self.labels))
            runner.offer(Found(self.length(tour), tour), 0)
            runner.optimal = True
            return
        target, level = self.machine.options.target, 0
        while runner.left() and not runner.meets(target):
            job, unit, offset = self.ladder[level]
            if target is not None:
                # Each step's cost is rounded, so allow for the spread of their sum.
                energy = min(max(target / unit + offset, -(2.0**62)), 2.0**62)
                job = replace(job, target=math.floor(energy + math.sqrt(self.others)))
            share = runner.budget // (16 if runner.best is None else 3)
            result = runner.execute(job, min(share, runner.left()), self._decode)
            if self._decode(result.state(job.size)) is None:
                level = min(level + 1, len(self.ladder) - 1)

    def _decode(self, state: NDArray[np.bool_]) -> Found | None:
        square = state.reshape(self.others, self.others)
        if (square.sum(axis=0) != 1).any() or (square.sum(axis=1) != 1).any():
            return None
        tour = np.r_[0, 1 + square.argmax(axis=0)]
        return Found(self.length(tour), tour)

    def adapt(self, runner: Runner) -> None:
        from hopcore.reference.classics.serpen import adaptive_tour

        def watch(share: float) -> bool:
            runner.running = int(share * runner.limit)
            return runner.stop.is_set()

        seed = int(runner.random.integers(1 << 31))
        if cities := adaptive_tour(self.distances, seed=seed, watch=watch):
            tour = np.roll(cities, -cities.index(0))
            runner.offer(Found(self.length(tour), tour), 0)

    def length(self, tour: Tour) -> float:
        total: float = self.distances[tour, np.roll(tour, -1)].sum().item()
        return total

    def check(self, tour: Tour) -> tuple[float, list[Any]]:
        if sorted(tour) != list(range(len(self.labels))):
            raise CheckError("the network's answer is wrong: it does not visit each city once")
        return self.length(tour), [self.labels[city] for city in tour]


def _balanced(distances: NDArray[Any]) -> tuple[NDArray[np.float64], float]:
    """Costs that rank the tours as `distances` do, but make all cities equally dear to visit.

    A constant taken from a row or a column changes every tour alike; Sinkhorn's iteration finds
    the constants. The costs are in units of the distance between near neighbours, also returned.
    """
    costs = distances + np.diag(np.full(len(distances), np.inf))
    costs -= costs.min()
    typical = costs[np.isfinite(costs)]
    scale = float(max(np.sort(costs)[:, :2].mean(), np.median(typical) / len(costs) / 4))
    scale = scale or float(typical.mean()) or 1.0
    costs /= scale
    for axis in (0, 1) * 100:
        costs += np.logaddexp.reduce(-costs, axis=axis, keepdims=True)
    costs -= np.sort(costs)[:, :2].mean()
    np.fill_diagonal(costs, 0)
    return costs, scale
