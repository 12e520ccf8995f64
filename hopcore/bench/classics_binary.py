"""The classics benchmark's cliques, annealing and memories."""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from hopcore.bench.classics_output import Table, mean, percent, picture
from hopcore.reference.classics import circuits, memory
from hopcore.reference.classics import cliques as jagota
from hopcore.reference.classics.annealing import boltzmann, frequencies, metropolis_job
from hopcore.reference.classics.continuous import Array
from hopcore.reference.classics.core import State, model_for, run
from hopcore.reference.classics.discrete import Order
from hopcore.reference.classics.tours import TEN_CITIES, euclidean, hopfield_tank
from hopcore.reference.solver.config import CliqueConfig
from hopcore.reference.solver.model import Model
from hopcore.reference.solver.samples import symmetric
from hopcore.reference.solver.tuning import clique_job

LOADS = (0.05, 0.10, 0.12, 0.14, 0.16, 0.18, 0.20, 0.25)
HYSTERESES = (0.0, 0.2, 0.4, 0.7)


def _clique_core(graph: State, budget: int) -> State:
    """The clique, by neuron and not by vertex."""
    job, _ = clique_job(graph, budget=budget)
    return run(job, Model(CliqueConfig(neurons=job.size)))


CLIQUE_NETWORKS: dict[str, Callable[[State], State]] = {
    "SD(∅)": partial(jagota.steepest_descent, full=False),
    "SD(V)": jagota.steepest_descent,
    "SSD(V, 1)": jagota.stochastic_descent,
    "SSD(V, n)": lambda graph: jagota.stochastic_descent(graph, runs=len(graph)),
    "ρ-annealing": jagota.rho_annealing,
    "t-annealing": jagota.t_annealing,
    "CHD": jagota.continuous_dynamics,
    "MFA": jagota.mean_field_annealing,
    "clique core, 2,000 cycles": partial(_clique_core, budget=2000),
    "clique core, 100,000 cycles": partial(_clique_core, budget=100_000),
}


def cliques(args: argparse.Namespace) -> Iterator[Table]:
    count, sizes = (1, (100,)) if args.quick else (20, (100, 400))
    random = np.random.default_rng(0)
    families = {
        f"G({n}, {p})": [symmetric(random.random((n, n)) < p) for _ in range(count)]
        for n in sizes
        for p in (0.5, 0.9)
    }
    rows = [
        [name, *(mean([network(g).sum() for g in graphs]) for graphs in families.values())]
        for name, network in CLIQUE_NETWORKS.items()
    ]
    yield Table("cliques", f"Cliques: mean size over {count} graphs", ["network", *families], rows)


def _spin_glass(size: int) -> tuple[Array, Array]:
    random = np.random.default_rng(size)
    return symmetric(random.integers(-8, 9, (size, size))), random.integers(-8, 9, size)


def annealing(args: argparse.Namespace) -> Iterator[Table]:
    polls = 2000 if args.quick else 125_000
    samples = {}
    for temperature in (2, 4, 8, 16):
        job = metropolis_job(*_spin_glass(5), hot=temperature, polls=polls)
        seen = frequencies(model_for(job).trace(job).state)
        samples[temperature] = seen, boltzmann(job, temperature)
    yield Table(
        "boltzmann",
        f"Annealing: 5 neurons at a fixed temperature, {polls:,} polls in each of 8 replicas",
        ["temperature", "total variation from Boltzmann"],
        [[t, round(np.abs(seen - exact).sum() / 2, 4)] for t, (seen, exact) in samples.items()],
    )
    _draw_energies(args.output, *samples[8])

    updates = {"in turn": Order.ROUND_ROBIN, "together": Order.SYNCHRONOUS}
    races = [
        [name, " ".join(f"{a}{b}" for a, b in circuits.race(order))]
        for name, order in updates.items()
    ]
    yield Table("race", "The race", ["neurons update", "state after each sweep"], races)

    codes = range(2**circuits.BITS)
    methods: dict[str, Callable[[int, int], int]] = {
        "descent": circuits.convert_by_descent,
        "annealing": circuits.convert_by_annealing,
    }
    rows = []
    for name, convert in methods.items():
        right = np.array([[convert(x, start) == x for start in codes] for x in codes])
        rows.append([name, int(right.all(axis=1).sum()), int(right.sum())])
    header = "mode", "inputs always right, of 16", "right codes, of 256"
    yield Table("converter", "A/D converter: each input from each start", header, rows)


def _draw_energies(folder: Path, seen: Array, exact: Array) -> None:
    titles = "Hopfield and Tank, ten cities", "annealing, 64 neurons", "5 neurons at T = 8"
    with picture(folder, "energy", [titles]) as axes:
        analogue, annealed, sampled = axes.values()
        for seed in range(4):
            energies: list[float] = []
            hopfield_tank(euclidean(TEN_CITIES), seed=seed, steps=250, energies=energies)
            analogue.plot(np.array(energies) / 1000)
        analogue.set(xlabel="step", ylabel="energy / 1000")
        job = metropolis_job(*_spin_glass(64), hot=64, cold=1, polls=4096)
        model = model_for(job)
        replicas = model.config.replicas
        trace = model.trace(job)
        for replica in range(3):
            annealed.plot(trace.energy[replica::replicas], linewidth=0.7)
        annealed.set(xlabel="poll", ylabel="energy")
        sampled.bar(range(len(seen)), seen, label="the core")
        sampled.plot(exact, "k.", label="Boltzmann")
        sampled.set(xlabel="state", ylabel="frequency")
        sampled.legend()


def memories(args: argparse.Namespace) -> Iterator[Table]:
    size, sets = (100, 1) if args.quick else (500, 5)
    random = np.random.default_rng(0)
    header = ["patterns / N", *(f"hysteresis {h:g}" for h in HYSTERESES), "Hamming"]
    rows = []
    for load in LOADS:
        recalled = []
        for _ in range(sets):
            stored = random.random((round(load * size), size)) < 0.5
            weights = memory.hebbian_weights(stored)
            for pattern in stored[:20]:
                cue = pattern ^ (random.permutation(size) < size // 10)
                answers = [run(memory.recall_job(weights, cue, hysteresis=h)) for h in HYSTERESES]
                answers.append(stored[memory.hamming_network(stored, cue)])
                recalled.append((answers != pattern).mean(axis=1) <= 0.03)
        rows.append([load, *map(percent, np.transpose(recalled))])
    title = f"Memory: % of cues with 10% wrong bits recalled to within 3%, {size} neurons"
    yield Table("memory", title, header, rows)
    _draw_memories(args.output, header, np.array(rows))


def _draw_memories(folder: Path, header: list[str], rows: Array) -> None:
    y, x = np.indices((20, 20)) - 9.5
    shapes = [abs(np.hypot(x, y) - 6.5) < 2.4, np.minimum(abs(x), abs(y)) < 3, (x + y) % 10 < 5]
    stored = np.reshape(shapes, (len(shapes), -1))
    cues = stored ^ (np.random.default_rng(0).random(stored.shape) < 0.25)
    weights = memory.hebbian_weights(stored)
    answers = np.array([run(memory.recall_job(weights, cue)) for cue in cues])
    shown = {"cues with 25% noise": cues, "the core's answers": answers}
    with picture(folder, "memory", [["recall against load", title] for title in shown]) as axes:
        for title, images in shown.items():
            framed = np.pad(images.reshape(-1, 20, 20), ((0, 0), (0, 0), (2, 2)))
            axes[title].imshow(np.hstack(list(framed)), cmap="binary")
            axes[title].set_axis_off()
        curves = axes["recall against load"]
        curves.plot(rows[:, 0], rows[:, 1:], marker=".", label=header[1:])
        curves.set(xlabel=header[0], ylabel="recalled, %")
        curves.legend(fontsize=8)
