import networkx as nx
import numpy as np
import pytest
from scipy import sparse

import hopcore

TRIANGLE = np.array([[0, 1, 1, 0], [1, 0, 1, 0], [1, 1, 0, 1], [0, 0, 1, 0]])


@pytest.mark.parametrize(
    "graph",
    [
        TRIANGLE,
        TRIANGLE.tolist(),
        TRIANGLE.astype(bool),
        TRIANGLE * -0.5,
        TRIANGLE + np.eye(4),
        np.triu(TRIANGLE),
        np.tril(TRIANGLE),
        sparse.csr_matrix(TRIANGLE),
        sparse.lil_array(TRIANGLE.astype(np.uint8)),
        sparse.coo_array(
            ([1, 1, 1, 1, 0, 1, -1], ([0, 0, 1, 2, 0, 1, 1], [1, 2, 2, 3, 3, 3, 3])), (4, 4)
        ),
        nx.from_numpy_array(TRIANGLE),
        nx.MultiGraph([(0, 1), (1, 0), (1, 2), (0, 2), (2, 3), (3, 3)]),
    ],
)
def test_every_form_of_a_graph_gives_the_same_answer(graph):
    answer, plain = hopcore.max_clique(graph), hopcore.max_clique(TRIANGLE)
    assert (answer.solution, answer.cycles) == ([0, 1, 2], plain.cycles)


def test_labels_of_any_type_come_back():
    labels = ["a", ("b", 2), frozenset({3}), 4.5]
    graph = nx.relabel_nodes(nx.from_numpy_array(TRIANGLE), dict(enumerate(labels)))
    assert hopcore.max_clique(graph).solution == labels[:3]
    assert list(hopcore.color_graph(graph).solution) == labels
    qubo = {(labels[0], labels[1]): -2, (labels[1], labels[0]): -2, (4.5, 4.5): 1, ("a", "a"): 3}
    answer = hopcore.solve_qubo(qubo)
    assert (answer.value, answer.solution) == (-1, labels[:2])


def test_parallel_edges_add_their_weights():
    graph = nx.MultiGraph([(0, 1, {"w": 2}), (0, 1, {"w": 3}), (1, 1, {"w": 9}), (1, 2)])
    assert hopcore.max_cut(graph, weight="w").value == 6
    with pytest.raises(hopcore.InputError, match="no edge has the attribute 'W'"):
        hopcore.max_cut(graph, weight="W")


@pytest.mark.parametrize("triangle", [np.triu, np.tril])
def test_a_triangle_of_distances_stands_for_both(triangle):
    distances = triangle([[9, 5, 3, 4], [5, 9, 4, 3], [3, 4, 9, 5], [4, 3, 5, 9]])
    assert hopcore.solve_tsp(distances).value == 14


@pytest.mark.parametrize(
    ("solver", "problem", "cause"),
    [
        ("max_clique", np.ones((2, 3)), "square"),
        ("max_clique", [[0, 1], [1]], "real numbers"),
        ("max_clique", "graph.clq", "hopcore.formats"),
        ("max_clique", {0: [1]}, "type dict"),
        ("max_clique", nx.DiGraph([(0, 1)]), "undirected"),
        ("max_clique", [[0, 1, 0], [0, 0, 0], [0, 1, 0]], "symmetric"),
        ("max_cut", [[0, 1], [2, 0]], "symmetric"),
        ("max_cut", nx.Graph([(0, 1, {"weight": "heavy"})]), "real numbers"),
        ("solve_qubo", [[0, np.nan], [0, 0]], "finite"),
        ("solve_qubo", [[0, 1e308], [1e308, 0]], "too large"),
        ("solve_qubo", [[1j]], "real numbers"),
        ("solve_qubo", {"ab": 1}, "pairs"),
        ("solve_qubo", sparse.eye_array(5000, k=1), "5000 coupled variables do not fit"),
        ("solve_tsp", nx.path_graph(4), "not complete"),
        ("solve_tsp", nx.complete_graph(4), "has no 'weight'"),
        ("solve_tsp", [[0, np.inf], [1, 0]], "finite"),
        ("max_clique", sparse.coo_array((10**10, 10**10)), "limit"),
    ],
)
def test_bad_input_is_refused(solver, problem, cause):
    with pytest.raises(hopcore.InputError, match=cause):
        getattr(hopcore, solver)(problem)
