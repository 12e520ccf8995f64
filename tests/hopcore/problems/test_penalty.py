from itertools import combinations

import networkx as nx
import numpy as np
import pytest

import hopcore
from hopcore.problems.penalty import is_penalty


def squared(terms, total):
    """The QUBO of (terms·x - total)², without its constant."""
    return np.outer(terms, terms) - 2 * total * np.diag(terms)


def knapsack(seed):
    """The QUBO, with slack in binary, and its minimum by dynamic programming."""
    random, capacity = np.random.default_rng(seed), 255
    weights, values = random.integers(1, 40, 25), random.integers(1, 100, 25)
    best = np.zeros(capacity + 1, int)
    for weight, value in zip(weights, values, strict=True):
        best[weight:] = np.maximum(best[weight:], best[:-weight] + value)
    penalty = 100 * squared(np.r_[weights, 2 ** np.arange(8)], capacity)
    return penalty - np.diag(np.pad(values, (0, 8))), -best[-1] - 100 * capacity**2


@pytest.mark.parametrize("seed", range(4))
def test_a_knapsack_is_packed_best_and_the_host_says_that_it_helped(seed):
    Q, least = knapsack(seed)
    answer = hopcore.solve_qubo(Q)
    assert answer.value == least == Q[np.ix_(answer.solution, answer.solution)].sum()
    assert "the host went on" in answer.notes[-1]
    assert hopcore.solve_qubo(-Q, maximize=True, target=-least).runs[0].reached


def test_choosing_four_of_many():
    costs = np.triu(np.random.default_rng(0).normal(size=(30, 30)))
    sets = np.array(list(combinations(range(30), 4)))
    best = sets[costs[sets[:, :, None], sets[:, None]].sum(axis=(1, 2)).argmin()]
    # A variable without couplings stands among the others.
    Q = np.pad(costs + 100 * squared(np.ones(30), 4), (1, 0))
    assert hopcore.solve_qubo(Q).solution == (best + 1).tolist()


def test_only_a_squared_sum_is_a_penalty():
    terms = np.random.default_rng(0).integers(-9, 10, 40)
    square = np.outer(terms, terms) * (1 - np.eye(40, dtype=np.int16))
    graph = nx.to_numpy_array(nx.gnp_random_graph(60, 0.5, seed=0), dtype=np.int16)
    assert [is_penalty(weights) for weights in (-square, square, -graph)] == [True, False, False]
