import numpy as np
import pytest

from hopcore.formats.rates import read_rates
from hopcore.reference.errors import InputError

RATES = [[4, 1, 0.5], [0, 2, 7]]


@pytest.mark.parametrize(
    "core", ["--inputs 5 --outputs 4 --patience 8", "--ports 3 --scheduler islip"]
)
def test_both_backends_give_the_same_figures(cli, core):
    command = f"traffic {core} --load 1 --burst 3 --slots 4000 --reconfiguration 1 --json --backend"
    model, rtl = (cli(command, backend).json for backend in ("model", "rtl"))
    assert model["departures"] > 1000
    assert rtl == model | {"backend": "rtl"}


def test_the_seed_settles_the_result(cli):
    first, again, other = (
        cli("traffic --ports 4 --slots 999 --scheduler pim --seed", s).out for s in (1, 1, 2)
    )
    assert first == again
    assert first.splitlines()[2:] != other.splitlines()[2:]


def test_a_matrix_gives_the_size_and_is_scaled_to_the_load(cli, tmp_path):
    (tmp_path / "m.csv").write_text("40,10,5\n0,20,70\n")
    data = cli("traffic --load 0.9 --slots 40000 --json --matrix", tmp_path / "m.csv").json
    assert data["core"] == ["crossbar", "--inputs", "2", "--outputs", "3"]
    assert data["arrivals"] == pytest.approx(30_000 * 1.45, rel=0.02)


def test_queues_with_a_depth_drop_and_count_cells(cli):
    data = cli("traffic --ports 4 --load 1 --burst 8 --depth 2 --slots 4000 --json").json
    assert data["drops"] > 100
    assert abs(data["arrivals"] - data["departures"] - data["drops"]) <= 32


def test_the_plot_has_a_curve_for_each_scheduler(cli, tmp_path):
    command = "traffic --ports 4 --slots 500 --beside mwm wavefront --json --plot"
    data = cli(command, tmp_path / "d.png").json
    assert list(data["curves"]) == ["hopfield", "mwm", "wavefront"]
    assert data["curves"]["hopfield"][-1]["mean_delay"] == data["mean_delay"]
    assert (tmp_path / "d.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("options", "delay"), [("--slots 1e2", 0), ("--slots 1 --load 0.01", None)]
)
def test_a_plot_in_which_no_cell_waits(cli, tmp_path, options, delay):
    ran = cli(f"traffic --ports 1 {options} --beside islip --json --plot", tmp_path / "d.png")
    assert (ran.status, ran.err, ran.json["mean_delay"]) == (0, "", delay)
    assert (tmp_path / "d.png").stat().st_size


def test_the_quick_benchmark_runs(cli, tmp_path):
    data = cli("bench crossbar --quick --json -o", tmp_path).json
    assert len(data["quality"]) == 10
    assert (tmp_path / "delay.png").exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("", "--ports"),
        ("--ports 4 --load 1.5", "load"),
        ("--ports 4 --load nan", "load"),
        ("--ports 4 --burst 0", "burst"),
        ("--ports 4 --slots 0", "slots"),
        ("--ports 4 --seed -1", "seed"),
        ("--ports 4 --depth 0", "depth"),
        ("--ports 4 --scheduler mwm --backend rtl", "software"),
        ("--ports 4 --backend board", "--port"),
        ("--ports 4 --plot delay.txt", ".png"),
        ("--ports 4 --matrix missing.csv", "missing.csv"),
    ],
)
def test_bad_input_is_refused(cli, options, cause):
    assert cause in cli(f"traffic {options}").refusal()


@pytest.mark.parametrize(
    "text",
    [
        "4,1,0.5\n0,2,7",
        "\ufeff4;1;0,5\r\n\r\n0;2;7\r\n",
        "# rates\n4 1 5e-1\n0 2 7\n",
        "Traffic at noon\nout a,out b,out c\n4,1,0.5\n0,2,7\n",
        ",x,y,z\na,4,1,0.5\nb,0,2,7\n",
        ",x,y,z,Total\na,4,1,0.5,5.5\nb,0,2,7,9\nTotal,4,3,7.5,14.5\n",
        "a,4,1,0.5\nb,0,2,7\n",
        ",0,1,2\n0,4,1,0.5\n1,0,2,7\n",
        "0,1,2\n4,1,0.5\n0,2,7\n",
        "input,1,2,3\nin1,4,1,0.5\nin2,0,2,7\n",
    ],
)
def test_a_matrix_reads_the_same_however_it_was_saved(tmp_path, text):
    (tmp_path / "m.csv").write_text(text, encoding="utf-8", newline="")
    assert np.array_equal(read_rates(tmp_path / "m.csv", (2, 3)), RATES)


@pytest.mark.parametrize(
    ("text", "shape", "cause"),
    [
        ("", None, "no rates"),
        ("4,1\n2\n", None, "line 2"),
        ("4,1\n2,x\n", None, "line 2"),
        ("4,1\n2,-3\n", None, "line 2"),
        ("4,1\n2,3\n", (3, 3), "2 by 2"),
        ("0,1\n4,1\n2,3\n", None, "--ports"),
        ("5,5\n" * 200, None, "at most 128"),
    ],
)
def test_a_bad_matrix_is_refused_with_its_cause(tmp_path, text, shape, cause):
    (tmp_path / "m.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_rates(tmp_path / "m.csv", shape)
