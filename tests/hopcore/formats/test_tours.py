import pytest

from hopcore.formats import read_tsp

DISTANCES = [[0, 1, 2, 3], [1, 0, 4, 5], [2, 4, 0, 6], [3, 5, 6, 0]]


def tsplib(metric, points):
    rows = "".join(f"{k} {point}\n" for k, point in enumerate(points, 1))
    return (
        f"NAME: x\nTYPE : TSP\nCOMMENT: a: b\nDIMENSION:{len(points)}\nEDGE_WEIGHT_TYPE : "
        f"{metric}\nNODE_COORD_SECTION\n{rows} EOF\n\n"
    )


def explicit(layout, values, kind="TSP"):
    return (
        f"TYPE: {kind}\nDIMENSION: 4\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: {layout} \n"
        f"EDGE_WEIGHT_SECTION\n{values}\nDISPLAY_DATA_SECTION\n1 0 0\n2 0 1\n3 1 0\n4 1 1\n"
    )


@pytest.mark.parametrize(
    ("metric", "a", "b", "distance"),
    [
        ("EUC_2D", "0 0", "2.5 0", 3),
        ("EUC_2D", "0 0", "2.49 0", 2),
        ("EUC_2D", "1.0e+02 0", "103 -4", 5),
        ("EUC_3D", "0 0 0", "2 3 6", 7),
        ("CEIL_2D", "0 0", "1 1", 2),
        ("MAN_2D", "0 0", "1.3 -1.3", 3),
        ("MAN_3D", "0 0 0", "1 2 3", 6),
        ("MAX_2D", "0 0", "1 -2.5", 3),
        ("MAX_3D", "0 0 0", "1 2 4", 4),
        ("ATT", "0 0", "30 10", 10),  # √(1000 / 10), exactly
        ("ATT", "0 0", "10 0", 4),  # 3.16 goes up
        # A degree of a great circle is 111.32 km, and GEO adds 1 before it rounds down.
        ("GEO", "0.00 0.00", "1.00 0.00", 112),
        ("GEO", "0.00 0.00", "0.00 0.54", 101),  # 54 minutes are 0.9 degrees
        ("GEO", "-0.30 7.00", "0.30 7.00", 112),
        ("GEO", "60.00 0.00", "60.00 1.00", 56),
        ("GEO", "16.47 96.10", "16.47 96.10", 1),
    ],
)
def test_metrics(file, metric, a, b, distance):
    tsp = read_tsp(file(tsplib(metric, [a, b])))
    assert list(tsp.labels) == [1, 2]
    assert tsp.distances.tolist() == [[0, distance], [distance, 0]]


@pytest.mark.parametrize(
    ("layout", "values"),
    [
        ("FULL_MATRIX", "9999 1 2 3 1\n9999 4 5 2 4 9999 6 3 5 6 9999"),
        ("UPPER_ROW", "1 2 3\n4 5\n6"),
        ("LOWER_ROW", "1 2 4 3 5 6"),
        ("UPPER_DIAG_ROW", "0 1 2 3 0 4 5 0 6 0"),
        ("LOWER_DIAG_ROW", "0 1 0 2\n4 0 3 5 6 0"),
        ("UPPER_COL", "1 2 4 3 5 6"),
        ("LOWER_COL", "1 2 3 4 5 6"),
        ("UPPER_DIAG_COL", "0 1 0 2 4 0 3 5 6 0"),
        ("LOWER_DIAG_COL", "0 1 2 3 0 4 5 0 6 0"),
    ],
)
def test_explicit_matrices(file, layout, values):
    assert read_tsp(file(explicit(layout, values))).distances.tolist() == DISTANCES


def test_asymmetric_distances_keep_their_direction(file):
    text = explicit("FULL_MATRIX", "0 1 2 3\n7 0 4 5\n2 4 0 6\n3 5 6 0", "ATSP")
    assert read_tsp(file(text)).distances[:2, :2].tolist() == [[0, 1], [7, 0]]


def test_cities_keep_their_numbers_in_any_order(file):
    text = tsplib("EUC_2D", ["0 0", "3 0", "0 4"]).replace("1 0 0", "9 0 0")
    tsp = read_tsp(file(text))
    assert (tsp.labels, tsp.distances[2].tolist()) == ([2, 3, 9], [3, 4, 0])


@pytest.mark.parametrize("last", ["Oslo,0.5,2,0", "Oslo,0,0,0"])
def test_distance_table_or_its_triangle(file, last):
    middle = "Bern,1,0,2" if "0.5" in last else "Bern,0,0,2"
    tsp = read_tsp(file(f",Rome,Bern,Oslo\nRome,0,1,0.5\n{middle}\n{last}\n"))
    assert tsp.labels == ["Rome", "Bern", "Oslo"]
    assert tsp.distances.tolist() == [[0, 1, 0.5], [1, 0, 2], [0.5, 2, 0]]


@pytest.mark.parametrize(
    "rows",
    [
        "A,,1,2,3 B,1,,4,5 C,2,4,,6 D,3,5,6,",
        "A,-,1,2,3 B,1,-,4,5 C,2,4,-,6 D,3,5,6,-",
        "A,0,,, B,1,0,, C,2,4,0, D,3,5,6,0",
        "A B,1 C,2,4 D,3,5,6",
        "A,,1,2,3 B,,,4,5 C,,,,6 D,,,,",
    ],
)
def test_a_table_may_leave_its_diagonal_and_a_triangle_blank(file, rows):
    tsp = read_tsp(file("\n".join(["km,A,B,C,D", *rows.split()])))
    assert (tsp.labels, tsp.distances.tolist()) == (list("ABCD"), DISTANCES)


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("x,y\n0,0\n1.5,2\n0,2\n", [0, 1, 2]),
        ("Y;Town;X;Note\n0;a;0;\n2;b c;1,5;far\n2;7;0;\n", ["a", "b c", 7]),
        (",name,x,y,z\n0,p,1,0,0\n1,q,1,1.5,2\n2,r,1,0,2\n", list("pqr")),
    ],
)
def test_coordinates_are_not_rounded(file, text, labels):
    tsp = read_tsp(file(text))
    assert tsp.labels == labels
    assert tsp.distances.tolist() == [[0, 2.5, 2], [2.5, 0, 1.5], [2, 1.5, 0]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (",A,B,C\nA,0,1,2\nB,1,0,\nC,2,3,0\n", "line 3: the value for 'C' is missing"),
        (",A,B,C\nA,0,1,2\nB,1,0,3\nC,2,3", "line 4: the value for 'C' is missing"),
        ("id,x,y\na,0,0\nb,1,1\na,2,2\n", "line 4: each city needs a name of its own"),
        (",C,A,B\nA,,1,2\nB,1,,3\nC,2,3,\n", "line 2: the value for 'C' is missing"),
        ("id,x,y\na,0,1\nb,1,1\nTotal,1,2\n", "line 4: 'Total' looks like a row of sums"),
        ("id,x,y\na,0,0\nb,1\n", "line 3: expected 3 values"),
        ("x,y\n0,1\n1,0\n", "--format points or --format matrix"),
    ],
)
def test_tables_with_gaps_or_two_readings_are_refused(file, refusal, text, expected):
    assert expected in refusal(read_tsp, file(text))


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("EUC_2D", "XRAY1", "line 5: EDGE_WEIGHT_TYPE 'XRAY1' is not supported"),
        (": TSP", ": CVRP", "line 2: TYPE 'CVRP' is not supported"),
        (" EOF", "FIXED_EDGES_SECTION", "line 9: expected a supported TSPLIB keyword"),
        ("DIMENSION:2", "DIMENSION:3", "line 9: EOF comes after 2 of 3 cities"),
        ("DIMENSION:2", "DIMENSION:1", "line 8: expected a supported TSPLIB keyword"),
        ("DIMENSION:2\n", "", "line 5: NODE_COORD_SECTION needs a DIMENSION"),
        ("2 3 4", "1 3 4", "line 8: city 1 is listed twice"),
    ],
)
def test_refusals_name_the_cause(file, refusal, old, new, expected):
    text = tsplib("EUC_2D", ["0 0", "3 4"]).replace(old, new)
    assert refusal(read_tsp, file(text)).startswith(expected)
