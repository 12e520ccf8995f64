import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest
from filelock import FileLock

from hopcore.cli import build
from hopcore.cli.report import Report
from hopcore.sweep import execute


@pytest.fixture
def sweep(cli, out, monkeypatch):
    """Runs a sweep's points in this process, which spares each test the start of workers."""

    @contextmanager
    def pool(workers):
        with ThreadPoolExecutor(1) as executor:
            yield execute.Pool(executor.submit)

    monkeypatch.setattr(execute, "local_pool", pool)
    return lambda words, *more: cli(f"sweep {words}", *more, "-o", out.path)


def test_processes_give_what_the_command_gives(cli, graph, out):
    options = "--cycles 3000 --replicas 1,8 --seed 0..2"
    ran = cli(f"sweep --workers 2 solve clique {options} --json", graph, "-o", out.path)
    assert (ran.status, ran.json["finished"], ran.json["axes"]) == (0, 6, ["replicas", "seed"])
    rows = out.rows()
    assert [(row["replicas"], row["seed"]) for row in rows] == [(r, s) for r in "18" for s in "012"]
    for row in rows:
        options = f"--cycles 3000 --replicas {row['replicas']} --seed {row['seed']}"
        alone = cli(f"solve clique {options} --json", graph).json
        assert (int(row["value"]), int(row["cycles"])) == (alone["value"], alone["cycles"])
    assert len({row["cycles"] for row in rows}) > 1
    assert (out.path / "plot.png").read_bytes().startswith(b"\x89PNG")


def test_traffic(sweep, cli, out):
    fixed = "traffic --ports 4 --pattern diagonal --slots 2000"
    picture = out.path / "delay.svg"
    ran = sweep(f"{fixed} --load 0.5..0.9:0.4 --scheduler hopfield,islip --plot", picture)
    assert ran.status == 0
    row = out.rows()[-1]
    alone = cli(f"{fixed} --load 0.9 --scheduler islip --json").json
    assert (row["load"], row["scheduler"]) == ("0.9", "islip")
    assert float(row["mean_delay"]) == alone["mean_delay"] > 0
    assert "scheduler islip" in picture.read_text()


def test_place_and_route_where_a_size_does_not_fit(sweep, out):
    assert sweep("build clique --neurons 2,1024 --device ice40-hx8k").status == 0
    small, large = out.rows()
    assert (small["status"], large["status"]) == ("done", "does not fit")
    assert float(small["fmax_mhz"]) > 0
    assert (Path(small["folder"]) / "nextpnr.log").stat().st_size
    assert len(out.records()) == 2


def test_a_sweep_resumes_past_a_torn_record_and_may_grow(sweep, graph, out):
    sweep("solve clique --cycles 500 --seed 0..2", graph)
    *whole, last = out.journal.read_text().splitlines(keepends=True)
    out.journal.write_text("".join(whole) + last[:40])
    ran = sweep("solve clique --cycles 500 --seed 0..3 --json", graph)
    assert (ran.json["resumed"], ran.json["finished"]) == (2, 4)
    assert out.journal.read_text().startswith("".join(whole))
    assert out.seeds() == [0, 1, 2, 3]


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.rstrip(),
        lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n"),
        lambda text: text + "\0" * 50,
    ],
    ids=["no last line end", "blank lines from Windows", "zeros after a power cut"],
)
def test_an_edited_journal_repeats_no_point(sweep, graph, out, edit):
    sweep("solve clique --cycles 500 --seed 0,1", graph)
    out.journal.write_bytes(edit(out.journal.read_text()).encode())
    for resumed in 2, 3:
        assert (
            sweep("solve clique --cycles 500 --seed 0..2 --json", graph).json["resumed"] == resumed
        )


def test_a_moved_sweep_names_its_builds_where_they_are(sweep, cli, out, tmp_path, monkeypatch):
    def fake_build(args):
        args.output.mkdir()
        (args.output / "board.bin").write_text("bits")
        return Report("", {"luts": 1, "bitstream": str(args.output / "board.bin")})

    monkeypatch.setattr(build, "run", fake_build)
    words = "build clique --neurons 2 --board icebreaker"
    sweep(words)
    moved = out.path.rename(tmp_path / "moved")
    data = cli(f"sweep {words} --json -o", moved).json
    [row] = data["rows"]
    assert data["resumed"] == 1
    assert list(Path(row["folder"]).iterdir()) == [Path(row["bitstream"])]


def test_small_values_show_in_the_summary(sweep, tmp_path):
    (tmp_path / "small.qubo").write_text("p qubo 0 2 2 1\n0 0 -1e-5\n1 1 -2e-5\n0 1 5e-5\n")
    assert "| -2e-05 " in sweep("solve qubo", tmp_path / "small.qubo").out


def test_different_sweeps_are_not_mixed(sweep, graph, out):
    same = "solve clique --cycles 500 --seed 0,1"
    sweep(same, graph)
    before = {path: path.read_bytes() for path in out.path.glob("[!.]*")}
    assert "cycles = 500" in sweep(same.replace("500", "600"), graph).refusal()
    assert "seed = 0" in sweep(same.replace("0,1", "1,2"), graph).refusal()
    assert "solve, not build" in sweep("build clique --neurons 2 --device ecp5-25f").refusal()
    with FileLock(out.path / ".sweep.lock"):
        assert "another sweep is running" in sweep(same, graph).refusal()
    original = graph.read_text()
    graph.write_text(original + "0 99\n")
    assert "file = random.edges" in sweep(same, graph).refusal()
    assert before == {path: path.read_bytes() for path in before}

    graph.write_text(original)
    record = out.records()[0]
    for line, expected in [
        (json.dumps(record | {"version": 2}), "format version 2"),
        (json.dumps(record | {"hopcore": "0.0.1"}), "hopcore 0.0.1"),
        (json.dumps(record | {"data": None}), "line 1 is damaged"),
        ("[1, 2", "line 1 is damaged"),
    ]:
        out.journal.write_text(line + "\n")
        assert expected in sweep(same, graph).refusal()


@pytest.mark.parametrize("name", ["results.csv", "plot.png", "points.jsonl"])
def test_the_users_own_files_are_not_overwritten(sweep, graph, out, name):
    out.path.mkdir()
    (out.path / name).write_text("mine")
    for _ in range(2):
        assert "is not from a sweep" in sweep("solve clique", graph).refusal()
    assert (out.path / name).read_text() == "mine"


def test_a_refused_point_is_reported_and_tried_again(sweep, graph, out, monkeypatch):
    monkeypatch.chdir(graph.parent)
    bad = Path("=bad.clq")
    bad.write_text("p edge 2 1\ne 1 3\n")
    assert "hopcore: =bad.clq: line 2" in sweep("solve clique --seed 0,1", bad).refusal()
    ran = sweep("solve clique --cycles 500", graph, bad)
    assert ran.status == 2
    assert "1 refused: =bad.clq: line 2" in ran.out
    row = out.rows()[1]
    assert (row["file"], row["status"], row["message"][:2]) == ("'=bad.clq", "refused", "'=")
    bad.write_text("p edge 2 1\ne 1 2\n")
    assert sweep("solve clique --cycles 500 --json", graph, bad).json["resumed"] == 1
    assert out.rows()[1]["value"] == "2"


def test_a_wrong_column_costs_no_results(sweep, graph, out):
    assert "--y must be among" in sweep("solve clique --cycles 500 --y vaule", graph).refusal()
    ran = sweep("solve clique --cycles 500 --y value,seconds --json", graph)
    assert (ran.status, ran.json["resumed"]) == (0, 1)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--seed 0,x", "invalid int value: 'x'"),
        ("--sead 0,1", "unrecognized arguments"),
        ("--seed 0,1 --x runs", "--x must be a swept option (seed)"),
        ("--workers 0", "--workers must be"),
        ("--plot a.doc", "must end in"),
    ],
)
def test_bad_arguments_are_refused_before_any_work(sweep, graph, out, options, expected):
    assert expected in sweep("solve clique", graph, *options.split()).refusal()
    assert not out.path.exists()


def test_interrupted_and_killed_sweeps_lose_and_repeat_nothing(start, until, sweep, graph, out):
    words = ["solve", "clique", graph, "--cycles", "1000000", "--seed", "0..29"]
    kept = ""
    for victim, how, status in [
        ("sweep", signal.SIGINT, 130),
        ("sweep", signal.SIGKILL, -signal.SIGKILL),
        ("worker", signal.SIGKILL, 1),
    ]:
        done = len(out.records())
        process = start("hopcore", "sweep", *words, "--workers", 1, "-o", out.path)
        until(lambda: len(out.records()) > done or process.poll() is not None)  # noqa: B023
        children = psutil.Process(process.pid).children()
        [worker] = [child for child in children if "spawn_main" in " ".join(child.cmdline())]
        os.kill(process.pid if victim == "sweep" else worker.pid, how)
        # The pipes close only when the worker has gone too.
        printed, errors = process.communicate(timeout=120)
        assert process.returncode == status
        assert "Traceback" not in errors
        if status > 0:
            assert "Run the same command to resume" in printed
            assert len(out.rows()) == len(out.records())
        assert out.journal.read_text().startswith(kept)
        kept = out.journal.read_text()
    done = len(out.records())
    assert 3 <= done < 30
    assert sweep("--json", *words).json["resumed"] == done
    assert out.seeds() == list(range(30))
