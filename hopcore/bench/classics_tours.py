"""The classics benchmark's tours: fixed coefficients against adapted ones."""

import argparse
import resource
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from scipy.optimize import LinearConstraint, milp
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from hopcore.bench.classics_output import Table, mean, percent, picture
from hopcore.formats import read_tsp
from hopcore.reference.classics.continuous import Array
from hopcore.reference.classics.serpen import adaptive_attempt, adaptive_tour
from hopcore.reference.classics.tours import (
    TEN_CITIES,
    Attempt,
    euclidean,
    hopfield_tank,
    tour_length,
)

SQUARE_MEAN = 0.5214
"""The mean distance in the unit square, which the fixed coefficients presume."""

stiff = partial(hopfield_tank, constraint=1500, steps=6000)
unadapted = partial(adaptive_attempt, adapt=False)
NETWORKS: dict[str, Callable[..., Attempt]] = {
    "Hopfield and Tank": hopfield_tank,
    "Hopfield and Tank, A = B = 1500": stiff,
    "adaptive, adaptation off": unadapted,
    "adaptive": adaptive_attempt,
}


def optimum(distances: Array) -> float:
    """The exact shortest symmetric tour: an integer program, cut until it has no subtours."""
    ends = np.array(np.triu_indices(len(distances), 1))
    degrees = (ends[:, None] == np.arange(len(distances))[:, None]).any(axis=0)
    rules = [LinearConstraint(degrees, 2, 2)]
    while True:
        best = milp(
            distances[*ends],
            constraints=rules,
            integrality=1,
            bounds=(0, 1),
            options={"mip_rel_gap": 0},
        )
        roads = csr_array((best.x > 0.5, tuple(ends)), shape=distances.shape)
        roads.eliminate_zeros()
        loops, loop = connected_components(roads, directed=False)
        if loops == 1:
            return float(best.fun)
        for inside in loop == np.arange(loops)[:, None]:
            rules.append(LinearConstraint(inside[ends].all(axis=0), ub=inside.sum() - 1))


def _random_cities(count: int) -> Array:
    return np.random.default_rng(count).random((count, 2))


def _maps(args: argparse.Namespace) -> Iterator[tuple[str, Array]]:
    yield "the ten cities", euclidean(TEN_CITIES)
    if not args.quick:
        for count in (30, 100):
            yield f"{count} random", euclidean(_random_cities(count))
        if args.data and (published := args.data / "tsp" / "kroA100.tsp").exists():
            distances = read_tsp(published).distances
            yield "kroA100", distances * (SQUARE_MEAN / distances.mean())


def tours(args: argparse.Namespace) -> Iterator[Table]:
    maps = dict(_maps(args))
    solved = {}
    for name, distances in maps.items():
        began = time.process_time()
        tour = adaptive_tour(distances)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        megabytes = peak >> (20 if sys.platform == "darwin" else 10)
        solved[name] = tour, round(time.process_time() - began, 1), megabytes

    rows, defaults = [], []
    for name, distances in maps.items():
        shortest = optimum(distances)
        for label, network in NETWORKS.items():
            # Without adaptation every start runs to the limit, so that control gets fewer.
            effort = 200 if network is unadapted else 1000
            starts = 2 if args.quick else max(2, effort // len(distances))
            found = [network(distances, seed=seed).tour for seed in range(starts)]
            ratios = [tour_length(distances, tour) / shortest for tour in found if tour]
            valid = percent([tour is not None for tour in found])
            rows.append([name, label, starts, valid, mean(ratios, 2)])
        tour, *cost = solved[name]
        defaults.append([name, tour and round(tour_length(distances, tour) / shortest, 2), *cost])
    header = "cities", "network", "starts", "valid %", "length / optimum"
    yield Table("tours", "Tours: single starts", header, rows)
    costs = "cities", "length / optimum", "CPU seconds", "peak MB of the process"
    yield Table("adaptive_tour", "Tours: the adaptive network's best of 8", costs, defaults)
    _draw(args.output, 10 if args.quick else 100)


def _draw(folder: Path, largest: int) -> None:
    shown: dict[str, tuple[Callable[..., Attempt], Array]] = {
        "Hopfield and Tank, 10 cities": (hopfield_tank, np.array(TEN_CITIES)),
        "A = B = 1500, 30 cities": (stiff, _random_cities(30)),
        "adaptive, 30 cities": (adaptive_attempt, _random_cities(30)),
        f"adaptive, {largest} cities": (adaptive_attempt, _random_cities(largest)),
    }
    with picture(folder, "tours", [list(shown)]) as axes:
        for title, (network, cities) in shown.items():
            attempts = (network(euclidean(cities), seed=seed) for seed in range(50))
            tour = next((attempt.tour for attempt in attempts if attempt.tour), [])
            axes[title].plot(*cities[tour + tour[:1]].T)
            axes[title].plot(*cities.T, "k.")
            axes[title].set(xticks=[], yticks=[], box_aspect=1)
