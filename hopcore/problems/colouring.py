"""Graph colouring on the `clique` core: one neuron for each pair of a vertex and a colour."""

import math
from functools import cache
from typing import Any

import numpy as np

from hopcore.backends import WHOLE, Machine
from hopcore.formats.instances import Graph
from hopcore.problems.adjacency import Vertices, adjacency, colour_greedily, peel
from hopcore.problems.answer import Answer
from hopcore.problems.block import Search, block_budget
from hopcore.problems.inputs import as_graph
from hopcore.problems.neighbourhoods import cliques
from hopcore.problems.plan import Plan, solve
from hopcore.problems.runner import Found, Runner
from hopcore.problems.windows import SPARSE_WINDOW, independent_sets
from hopcore.reference.errors import CheckError, InputError

MAX_CONFLICTS = 100_000_000


def color_graph(graph: Any, **options: Any) -> Answer:
    """Colour the vertices with few colours, so that neighbours differ.

    The solution maps each vertex to a colour, from 1. Otherwise as `max_clique`.
    """
    return solve(lambda machine: _Colouring(as_graph(graph), machine).plan(), options)


class _Colouring:
    """Tries fewer and fewer colours, from as many as a greedy colouring takes."""

    def __init__(self, graph: Graph, machine: Machine) -> None:
        self.graph, self.machine = graph, machine
        self.size = size = len(graph.labels)
        self.neighbours = adjacency(size, graph.edges)
        self.order, self.degrees = peel(self.neighbours, False)
        self.greedy = np.full(size, -1, np.int32)
        colour_greedily(self.neighbours, self.order[::-1].copy(), self.greedy)
        self.most = int(self.greedy.max(initial=-1)) + 1
        self.neurons = machine.neurons
        self.attempt = cache(self._attempt)

        # A small graph goes to the core as it is. The host keeps the greedy colouring of a large
        # one, so that the core's time goes into improving on it.
        self.small = size * self.most <= (self.neurons or WHOLE)
        self.first = self.attempt(self.most if self.small else self.most - 1)[1]
        self.core = machine.clique_core(self.first.neurons)
        self.neurons = self.core.neurons
        self.clique = cliques(size, graph.edges, self.neurons)

    def plan(self) -> Plan:
        budget = 4 * self.first.budget
        return Plan(core=self.core, budget=budget, search=self.search, check=self.check)

    def search(self, runner: Runner) -> None:
        target, greedy = self.machine.options.target, Found(self.most, self.greedy)
        found = self._colour(runner, self.most) if self.small else None
        runner.offer(greedy, 0)
        colours, least = int((found or greedy).value), min(self.most, 2)
        if colours > least and runner.left() and not runner.meets(target):
            # A clique's vertices all differ, so its size tells when to give up.
            share = min(block_budget(self.size), runner.left()) // 16
            least = max(least, len(self.clique.run(runner, share, colours)[0]))
        while colours > least and runner.left() and not runner.meets(target):
            found = self._colour(runner, colours - 1)
            if found is None:
                break
            colours = int(found.value)
        runner.optimal = colours <= least

    def _colour(self, runner: Runner, colours: int) -> Found | None:
        hard, search = self.attempt(colours)

        def decode(members: Vertices) -> Found | None:
            if len(members) < len(hard):
                return None
            colouring = np.full(self.size, -1, np.int32)
            colouring[hard[members // max(colours, 1)]] = members % max(colours, 1)
            easy = self.order[: self.size - len(hard)]
            colour_greedily(self.neighbours, easy[::-1].copy(), colouring)
            used, renumbered = np.unique(colouring, return_inverse=True)
            return Found(len(used), renumbered)

        # The last attempt always fails, so by default it may not take all that is left.
        options = self.machine.options
        default = options.cycles is None and options.target is None
        budget = runner.left(runner.steps + search.budget if default else None)
        return decode(search.run(runner, budget, len(hard), decode)[0])

    def _attempt(self, colours: int) -> tuple[Vertices, Search]:
        """The vertices that the core must colour, and the search for a colouring of them all."""
        # Peeled with fewer neighbours than colours, a vertex can always be coloured afterwards.
        easy = 0 if self.small else np.count_nonzero(np.maximum.accumulate(self.degrees) < colours)
        hard = self.order[easy:]
        position = np.full(self.size, -1, np.int32)
        position[hard] = np.arange(len(hard))
        edges = position[self.graph.edges]
        edges = edges[(edges >= 0).all(axis=1)]
        count = len(edges) * colours + len(hard) * math.comb(colours, 2)
        if count > MAX_CONFLICTS:
            raise InputError(
                f"colouring this graph with {colours} colours has {count:,} conflicts between "
                f"neurons, and the limit is {MAX_CONFLICTS:,}"
            )
        palette = np.arange(colours, dtype=np.int32)
        same_colour = edges[:, None] * colours + palette[:, None]
        two_colours = np.stack(np.triu_indices(colours, 1), axis=1).astype(np.int32)
        same_vertex = np.arange(len(hard), dtype=np.int32)[:, None, None] * colours + two_colours
        conflicts = np.concatenate([same_colour.reshape(-1, 2), same_vertex.reshape(-1, 2)])
        size = len(hard) * colours
        neurons = self.neurons or (WHOLE if size <= WHOLE else SPARSE_WINDOW)
        return hard, independent_sets(size, conflicts, neurons)

    def check(self, colouring: Vertices) -> tuple[int, dict[Any, int]]:
        ends = colouring[self.graph.edges]
        if (colouring < 0).any() or (ends[:, 0] == ends[:, 1]).any():
            raise CheckError("the core's answer is wrong: it gives two neighbours one colour")
        solution = dict(zip(self.graph.labels, (colouring + 1).tolist(), strict=True))
        return len(set(solution.values())), solution
