from argparse import Namespace

import pytest

from hopcore.bench.classics_tours import _maps, optimum
from hopcore.reference.classics.tours import TEN_CITIES, euclidean


def test_the_exact_tour_is_the_known_one_and_has_no_subtours():
    assert optimum(euclidean(TEN_CITIES)) == pytest.approx(2.69067, abs=1e-5)
    two_rows = [(x, 0) for x in (0, 1, 2, 100, 101, 102)]
    assert optimum(euclidean(two_rows)) == pytest.approx(204)


def test_the_benchmark_needs_no_data_and_draws_its_pictures(cli, tmp_path):
    tables = cli("bench classics --quick --json -o", tmp_path / "new").json
    pictures = {path.name for path in (tmp_path / "new").iterdir()}
    assert pictures == {f"classics-{name}.png" for name in ("tours", "energy", "memory")}
    *classics, ours = (row["G(100, 0.9)"] for row in tables["cliques"])
    assert ours >= max(classics)
    converged = {row["network"]: row["8 ports"] for row in tables["crossbar_converged"]}
    assert converged["crossbar core"] == converged["plain Hopfield"] == 100


def test_the_published_map_is_optional_but_its_folder_must_exist(cli, tmp_path):
    maps = dict(_maps(Namespace(quick=False, data=tmp_path)))
    assert list(maps) == ["the ten cities", "30 random", "100 random"]
    assert "--data must be a folder" in cli("bench classics --data", tmp_path / "typo").refusal()
