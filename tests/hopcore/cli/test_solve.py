import os
import subprocess
import sys

import networkx as nx
import pytest
from matplotlib.image import imread

import hopcore
from hopcore.cli.options import parse_core

FILES = {
    "kite.clq": "p edge 5 4\ne 2 3\ne 3 4\ne 2 4\ne 4 1\n",
    "named.edges": "ann bob\nbob cy\ncy ann\ncy dee\n",
    "cut.gset": "3 2\n1 2 5\n2 3 -1\n",
    "small.qubo": "p qubo 0 3 3 1\n0 0 -1\n1 1 -2\n2 2 1.5\n0 1 4\n",
    "square.tsp": "TYPE: TSP\nDIMENSION: 4\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n"
    "1 0 0\n2 3 4\n3 3 0\n4 0 4\nEOF\n",
    "towns.csv": "town,x,y\nNew York,0,0\nRome,3,4\n",
    "broken.clq": "p edge 4 1\ne 1 5\n",
}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)


@pytest.mark.parametrize(
    ("command", "value", "solutions"),
    [
        ("clique kite.clq", 3, [[2, 3, 4]]),
        ("clique named.edges", 3, [["ann", "bob", "cy"]]),
        ("independent-set kite.clq", 3, [[1, 2, 5], [1, 3, 5]]),
        ("vertex-cover kite.clq", 2, [[2, 4], [3, 4]]),
        ("maxcut cut.gset --format gset", 5, [[1], [2, 3]]),
        ("qubo small.qubo", -2, [[1]]),
        ("qubo small.qubo --maximize", 2.5, [[0, 1, 2]]),
        ("tsp square.tsp", 14, [[1, 3, 2, 4], [1, 4, 2, 3]]),
    ],
)
def test_json_has_the_answer_in_the_files_own_labels(cli, command, value, solutions):
    answer = cli(f"solve {command} --runs 3 --seed 7 --json").json
    assert answer["value"] == value
    assert answer["solution"] in solutions
    assert (answer["backend"], answer["seed"]) == ("model", 7)
    assert [run["value"] for run in answer["runs"]] == [value] * 3
    assert answer["cycles"] == min(run["cycles"] for run in answer["runs"]) > 0
    assert parse_core(answer["core"]).arguments() == answer["core"]


def test_maps_as_solutions(cli):
    colouring = cli("solve color kite.clq --json").json["solution"]
    assert list(colouring) == list("12345")
    assert {colouring[vertex] for vertex in "234"} == {1, 2, 3}
    pairs = cli("solve match kite.clq --with named.edges --json").json["solution"]
    assert (len(pairs), pairs["4"], pairs["1"]) == (4, "cy", "dee")


def test_text_and_a_missed_target(cli):
    ran = cli("solve clique kite.clq --target 4 --cycles 1e3")
    assert (ran.status, ran.err) == (0, "")
    lines = [" ".join(line.split()) for line in ran.out.splitlines()]
    assert lines[:3] == [
        "clique size 3 (proven optimal)",
        "vertices 2 3 4",
        "target 4, not reached",
    ]


def test_text_quotes_names_with_spaces(cli):
    assert '"New York" Rome\n' in cli("solve tsp towns.csv").out


def test_a_negative_target_may_have_an_exponent(cli):
    assert "-2, reached" in cli("solve qubo small.qubo --target -.2e1").out


def test_tours_say_when_they_ran_in_software_or_failed(cli):
    assert "ran in software" in cli("solve tsp square.tsp --neurons 8").out
    failed = cli("solve tsp square.tsp --cycles 16")
    assert (failed.status, failed.out) == (1, "")
    assert "no valid tour" in failed.err


def test_plot(cli):
    assert cli("solve maxcut named.edges --runs 3 --plot", "best $x.png").status == 0
    assert imread("best $x.png").std() > 0


def test_ctrl_c_prints_the_best_so_far(cli, monkeypatch):
    answer = hopcore.max_clique(nx.complete_graph(7))

    def interrupted(*args, **options):
        raise hopcore.Interrupted(answer)

    monkeypatch.setattr("hopcore.problems.sets.max_clique", interrupted)
    ran = cli("solve clique kite.clq --json")
    assert (ran.status, ran.json["value"], ran.json["interrupted"]) == (130, 7, True)
    assert cli("solve clique kite.clq").out.startswith("Interrupted")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("solve clique broken.clq", "line 2"),
        ("solve clique missing.clq", "missing.clq"),
        ("solve clique kite.clq --neurons 0", "neurons"),
        ("solve clique kite.clq --cycles 1.5", "--cycles"),
        ("solve clique kite.clq --cycles inf", "--cycles"),
        ("solve clique kite.clq --target nan", "finite"),
        (f"solve clique kite.clq --target {10**400}", "finite"),
        ("solve clique kite.clq --maximize", "only for qubo"),
        ("solve clique kite.clq --backend board", "--port"),
        ("solve clique kite.clq --plot kite.clq", ".png"),
        ("solve clique kite.clq --plot best.pgf", ".png"),
        ("solve clique kite.clq --plot nowhere/best.png", "folder"),
        ("solve match kite.clq", "--with"),
        ("solve maxcut kite.clq --neurons 3", "do not fit"),
        ("compare clique kite.clq --backend model", "rtl"),
    ],
    ids=lambda text: text[:50],
)
def test_bad_input_gets_one_line(cli, command, cause):
    assert cause in cli(command).refusal()


def test_the_hash_seed_changes_nothing():
    command = [sys.executable, "-m", "hopcore", "solve", "color", "named.edges"]
    first, second = (
        subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed}).splitlines()
        for seed in "12"
    )
    assert first[:-1] == second[:-1] != []


def test_help_imports_nothing_heavy():
    code = "import sys, hopcore.cli.compare; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
