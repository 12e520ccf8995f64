import io

import networkx as nx
import numpy as np
import pytest
import scipy.io
import scipy.sparse

from hopcore.formats import read_graph, read_maxcut

PAW = {(1, 2), (1, 3), (2, 3), (3, 4)}
DIMACS = "c a paw\np edge 5 4\ne 1 2\ne 1 3\ne 2 3\ne 3 4\n"
BANNER = "%%MatrixMarket matrix coordinate"


def edges(graph):
    return {(graph.labels[i], graph.labels[j]) for i, j in graph.edges}


def weights(graph):
    rows = zip(graph.edges, graph.weights.tolist(), strict=True)
    return {(graph.labels[i], graph.labels[j]): weight for (i, j), weight in rows}


def binary(size, pairs):
    preamble = f"c a graph\np edge {size} {len(pairs)}\n".encode()
    rows = [np.packbits([(j + 1, i + 1) in pairs for j in range(i + 1)]) for i in range(size)]
    return b"%d\n" % len(preamble) + preamble + np.concatenate(rows).tobytes()


def test_dimacs_keeps_isolated_vertices(file):
    graph = read_graph(file("p edge 4 1\ne 1 2\n"))
    assert list(graph.labels) == [1, 2, 3, 4]
    assert graph.edges.tolist() == [[0, 1]]
    assert graph.weights is None


@pytest.mark.parametrize("vertex", ["0", "5", "-1", "1.5", "99999999999999999999"])
def test_dimacs_vertex_out_of_range_names_its_line(file, refusal, vertex):
    message = refusal(read_graph, file(f"c x\np edge 4 2\ne 1 2\n\ne 2 {vertex}\n"))
    assert message.startswith("line 5: vertex ")
    assert "1 to 4" in message


@pytest.mark.parametrize(
    "text",
    [
        DIMACS,
        DIMACS.replace("\n", "\r\n"),
        DIMACS.replace("\n", "\r"),
        DIMACS.replace(" ", "\t"),
        DIMACS.replace("\n", " \n\n  "),
        DIMACS.replace("edge", "col"),
        DIMACS.replace("e 2 3", "c between\ne 3 2"),
        DIMACS.rstrip(),
        "\ufeff" + DIMACS,
        DIMACS.replace("a paw", "Müller").encode("latin-1"),
        DIMACS + "e 2 1\ne 3 1\ne 3 2\ne 4 3\n",
        DIMACS.replace("5 4", "5 8") + "e 2 1\ne 3 1\ne 3 2\ne 4 3\n",
        DIMACS.replace("5 4", "5 5") + "e 4 4\n",
        binary(5, PAW),
    ],
)
def test_dimacs_as_published(file, text):
    graph = read_graph(file(text))
    assert list(graph.labels) == [1, 2, 3, 4, 5]
    assert graph.edges.tolist() == [[0, 1], [0, 2], [1, 2], [2, 3]]


def test_dimacs_header_that_counts_both_directions(file, refusal):
    assert edges(read_graph(file("p edge 9 6\ne 2 1\ne 3 2\ne 9 1\n"))) == {(1, 2), (2, 3), (1, 9)}
    cut_in_half = file("p edge 9 6\ne 2 1\ne 3 2\ne 4 1\n")
    assert refusal(read_graph, cut_in_half).startswith("line 4: the file ends after 3 edges")


def test_binary_dimacs_across_byte_boundaries(file, refusal):
    pairs = {(i + 1, j + 1) for i, j in nx.gnp_random_graph(27, 0.5, seed=1).edges}
    assert edges(read_graph(file(binary(27, pairs)))) == pairs
    assert "truncated" in refusal(read_graph, file(binary(27, pairs)[:-1]))


@pytest.mark.parametrize(
    "text",
    [
        f"{BANNER} pattern symmetric\n% note\n4 4 4\n2 1\n3 1\n3 2\n4 3\n",
        f"{BANNER[1:]} pattern symmetric\n4 4 4\n2 1\n3 1\n3 2\n4 3\n",
        f"{BANNER} real symmetric\n4 4 4\n2 1\n3 1\n3 2\n4 3\n",
        f"{BANNER} pattern general\n4 4 6\n2 1\n1 2\n3 1\n3 2\n4 3\n3 4\n",
        f"{BANNER} integer general\n4 4 7\n2 1 1\n1 2 1\n3 1 1\n3 2 1\n4 3 1\n4 1 0\n4 4 7\n",
    ],
)
def test_matrix_market_gives_one_undirected_edge(file, text):
    assert read_graph(file(text)).edges.tolist() == [[0, 1], [0, 2], [1, 2], [2, 3]]
    assert weights(read_maxcut(file(text))) == dict.fromkeys(PAW, 1)


def test_gset_weights(file):
    graph = read_maxcut(file("3 2\n1 2 5\n2 3 -1\n"))
    assert weights(graph) == {(1, 2): 5, (2, 3): -1}
    assert graph.weights.dtype == np.int64
    cuts = [(side >> graph.edges[:, 0] ^ side >> graph.edges[:, 1]) & 1 for side in range(8)]
    assert max(cut @ graph.weights for cut in cuts) == 5


def _savetxt(matrix, **options):
    return lambda out: np.savetxt(out, matrix, **options)


RANDOM = nx.gnp_random_graph(9, 0.6, seed=3)
nx.set_edge_attributes(RANDOM, {(i, j): i - j / 4 + 0.125 for i, j in RANDOM.edges}, "weight")
MATRIX = nx.to_numpy_array(RANDOM)
WRITERS = {
    "edgelist": lambda out: nx.write_edgelist(RANDOM, out),
    "edgelist-csv": lambda out: nx.write_edgelist(RANDOM, out, delimiter=","),
    "weighted": lambda out: nx.write_weighted_edgelist(RANDOM, out),
    "savetxt-edges": _savetxt(list(RANDOM.edges(data="weight"))),
    "savetxt": _savetxt(MATRIX),
    "savetxt-csv": _savetxt(MATRIX, delimiter=",", header="adjacency"),
    "triangle": _savetxt(np.tril(MATRIX), delimiter="\t", fmt="%g"),
    "npy": lambda out: np.save(out, MATRIX.astype(">f4")),
    "mtx-sparse": lambda out: scipy.io.mmwrite(out, scipy.sparse.coo_array(MATRIX)),
    "mtx-dense": lambda out: scipy.io.mmwrite(out, MATRIX, symmetry="symmetric"),
    "mtx-general": lambda out: scipy.io.mmwrite(out, MATRIX, symmetry="general"),
}


@pytest.mark.parametrize("writer", WRITERS)
def test_what_other_libraries_write(file, writer):
    WRITERS[writer](out := io.BytesIO())
    graph = read_maxcut(file(out.getvalue()))
    assert graph.edges.tolist() == np.argwhere(np.triu(MATRIX)).tolist()
    assert graph.weights.tolist() == MATRIX[tuple(graph.edges.T)].tolist()


@pytest.mark.parametrize(
    "text",
    [
        "7 10 1.5\n10 30 -2\n",
        "# a comment\n7\t10 1.5 # another\n% and another\n30 10 -2e0\n",
        "7 10 1,5\n10 30 −2\n",
        "7,10,1.5,\n,,,\n10, 30, -2\n",
        '"7","10","1.5"\r\n"10","30","-2"\r\n',
        "sep=;\nFrom;To;Weight\n7;10;1,5\n10;30;-2\n",
        "Roads,,\n\na,b,length\n7,10,1.5\n10,30,-2\n",
        "w,u,v\n1.5,7,10\n-2,10,30\n",
        "u,v,w,note\n7,10,1.5,checked\n10,30,-2,\n",
        ",source,target,weight\n0,7,10,1.5\n1,10,30,-2\n",
        "\tsource\ttarget\tweight\n0\t7\t10\t1.5\n1\t10\t30\t-2\n",
        "Source,Target,Type,Id,Weight\n7,10,Undirected,0,1.5\n10,30,Undirected,1,-2\n",
        "u,v,w\n7,10,1.5\nu,v,w\n10,30,-2\n",
        "7.0 10.0 1.5\n10.0 30.0 -2\n10 7 1.5\n30 30 4\n",
    ],
)
def test_edge_lists_as_people_save_them(file, text):
    assert weights(read_maxcut(file(text))) == {(7, 10): 1.5, (10, 30): -2}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("c d\nd e\np c\n", {("c", "d"), ("d", "e"), ("c", "p")}),
        ("u v\nv w\nu w\n", {("u", "v"), ("v", "w"), ("u", "w")}),
        ("a b\n1 a\n1 b\n", {("a", "b"), (1, "a"), (1, "b")}),
        ('source,target\n"Paris, TX",New York\n', {("Paris, TX", "New York")}),
        ("New York\tRome\nRome\tOslo\n", {("New York", "Rome"), ("Rome", "Oslo")}),
        ("Zo\u00eb a\nZoe\u0308 b\n", {("Zoë", "a"), ("Zoë", "b")}),
        ("7 8\n007 7\n", {(7, "007"), (7, 8)}),
        ("9007199254740992 1\n9007199254740993 1\n", {(1, 2**53 + 1), (1, 2**53)}),
        ("1 2 5 1700000000\n2 3 1 1700000001\n", {(1, 2), (2, 3)}),
    ],
)
def test_edge_list_labels(file, text, expected):
    assert edges(read_graph(file(text, "list.edges" if "17000" in text else "list"))) == expected


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("0 1 1 0\n1 0 1 0\n1 1 0 1\n0 0 1 0\n", [0, 1, 2, 3]),
        ("0,1,2,3\n0,1,1,0\n1,0,1,0\n1,1,0,1\n0,0,1,0\n", [0, 1, 2, 3]),
        ("a;b;c;d\n0;1;1;0\n1;0;1;0\n1;1;0;1\n0;0;1;0\n", list("abcd")),
        (",a,b,c,d\na,0,1,1,0\nb,1,0,1,0\nc,1,1,0,1\nd,0,0,1,0\n", list("abcd")),
        ("x,d,a,b,c\na,0,0,1,1\nb,0,1,0,1\nc,1,1,1,0\nd,0,0,0,1\n", list("abcd")),
        (",1,2,3,4\n1,0,1,1,0\n2,1,0,1,0\n3,1,1,0,1\n4,0,0,1,0\n", [1, 2, 3, 4]),
        ("\t1\t2\t3\t4\n1\t0\t1\t1\t0\n2\t1\t0\t1\t0\n3\t1\t1\t0\t1\n4\t0\t0\t1\t0", [1, 2, 3, 4]),
        ('"a" "b" "c" "d"\n"a" 0 1 1 0\n"b" 1 0 1 0\n"c" 1 1 0 1\n"d" 0 0 1 0\n', list("abcd")),
    ],
)
def test_adjacency_matrix_labels(file, text, labels):
    graph = read_graph(file(text))
    assert list(graph.labels) == labels
    assert graph.edges.tolist() == [[0, 1], [0, 2], [1, 2], [2, 3]]


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("0 1 1\n1 0 1\n1 1 0\n", {"edges": {(0, 1)}, "matrix": {(0, 1), (0, 2), (1, 2)}}),
        ("3 2\n1 2\n1 3\n", {"edges": {(1, 2), (1, 3), (2, 3)}, "gset": {(1, 2), (1, 3)}}),
        ("boss,clerk\nAnn,Bob\n", {"edges": {("boss", "clerk"), ("Ann", "Bob")}}),
    ],
)
def test_two_readings_are_never_guessed_between(file, refusal, text, readings):
    message = refusal(read_graph, file(text))
    for format, expected in readings.items():
        assert f"--format {format}" in message
        assert edges(read_graph(file(text), format)) == expected


@pytest.mark.parametrize("data", [True, False])
@pytest.mark.parametrize("graph", [nx.davis_southern_women_graph(), nx.grid_2d_graph(3, 3)])
def test_names_that_hold_the_separator_are_refused(file, refusal, graph, data):
    nx.write_edgelist(graph, out := io.BytesIO(), data=data)
    assert "double quotes" in refusal(read_graph, file(out.getvalue(), "names.edges"))


def test_words_after_an_edge_need_the_format(file):
    assert edges(read_graph(file("ann bob friend\n"), "edges")) == {("ann", "bob")}


@pytest.mark.parametrize(
    "write", [nx.write_graphml, nx.write_gexf, nx.write_gml, nx.write_pajek, nx.write_graph6]
)
def test_formats_of_other_tools_are_named_as_such(file, refusal, write):
    write(nx.path_graph(3), out := io.BytesIO())
    assert "hopcore does not read" in refusal(read_graph, file(out.getvalue()))


def test_two_readings_that_agree_need_no_format(file):
    assert edges(read_graph(file("0 1\n1 0\n"))) == {(0, 1)}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", "line 1: the file is empty"),
        (DIMACS + "x 1 2\n", "line 7: expected an edge"),
        (DIMACS + "n 1 20\n", "vertex weights are not supported"),
        (DIMACS + "e 1 5\n", "line 7: the file ends after 5 edges, but states 4"),
        ("e 1 2\ne 2 3\n", "line 1: expected the line 'p edge"),
        (DIMACS.encode("utf-16"), "save it as UTF-8"),
        ("graph G {\n  a -- b;\n}\n", "this is GML or DOT"),
        ('{"nodes": [], "links": []}', "this is JSON"),
        ("p qubo 0 2 0 1\n0 1 5\n", "this is a qbsolv file"),
        (f"{BANNER} complex general\n2 2 0\n", "line 1: the banner has 'complex'"),
        (f"{BANNER} real general\n2 3 0\n", "line 2: the matrix must be square"),
        ("3 3 2\n2 1 5\n3 1 5\n", "line 1: this may be Matrix Market's sizes"),
        ("3 1\n1 2 5\n2 3 1\n", "line 3: expected nothing after the 1 entries"),
        ("3 2\n1 2 5\n2 3 nan\n", "line 3: expected a number, found 'nan'"),
        ("3 2\n1 2 5\n2 3 1e999\n", "line 3: '1e999' is over the limit"),
        ("3 2\n1 2 5\n2 1 4\n", "list it once"),
        ("3 2\n1 2 5\n1 2 5\n", "list it once"),
        ("100 450\n1 2\n2 3\n3 4\n", "line 1: this may be an edge or the numbers"),
        ("1 2\n2 3\n3 4\n4 S\n", "line 4: found 'S' among numbered vertices"),
        ("NaN,2\n2,3\n3,4\n4,5\n", "line 1: found 'NaN' among numbered vertices"),
        (",2\n2,3\n3,4\n4,5\n", "line 1: a vertex is missing"),
        ("a,#b\n#b,c\n", "starts as a comment does"),
        ('u,v,w\n1,2,"1,250"\n', "line 2: the comma in 1,250"),
        ("u;v;w\n1;2;0,5\n2;3;1.250\n", "line 3: the point in 1.250"),
        ("source,target,year,month\n1,2,1999,5\n", "name one 'weight'"),
        ("target,weight\nAnn,2\n", "line 1: the header has no two columns"),
        ("0 1 0 0\n0 0 1 0\n0 0 0 1\n1 0 0 0\n", "symmetric or triangular"),
        ("x,1,0,1\n1,0,1,0\n0,1,0,1\n1,0,1,0\n", "line 1: expected a number, found 'x'"),
    ],
)
def test_refusals_name_the_cause(file, refusal, text, expected):
    assert expected in refusal(read_maxcut, file(text))


@pytest.mark.parametrize(
    "array",
    [np.ones((2, 3)), np.ones(4), np.full((2, 2), np.nan), np.array([[{}]]), np.eye(2) * 1j],
)
def test_npy_must_hold_a_square_of_real_numbers(file, refusal, array):
    np.save(out := io.BytesIO(), array)
    assert refusal(read_graph, file(out.getvalue()))


def test_missing_file_folder_and_unknown_format(tmp_path, file, refusal):
    assert refusal(read_graph, tmp_path / "none") == "No such file or directory"
    assert refusal(read_graph, tmp_path) == "Is a directory"
    assert "dimacs, dimacs-binary, mtx" in refusal(read_graph, file(DIMACS), "tsplib")
