import io
import signal
import sys
import time
from functools import partial

import networkx as nx
import numpy as np
import pytest

import hopcore
from hopcore.reference.solver.config import CliqueConfig, NetworkConfig
from hopcore.reference.solver.model import Model

GRAPH = nx.gnp_random_graph(60, 0.5, seed=0)


class Watched:
    """The model, which calls `event` whenever it looks at a run that is past `cycle`."""

    config = CliqueConfig(neurons=64)

    def __init__(self, cycle, event):
        self.cycle, self.event = cycle, event

    def run(self, job, watch):
        def look(result):
            if result.cycles > self.cycle:
                self.event()
            return watch(result)

        return Model(self.config).run(job, look)


@pytest.mark.parametrize(
    ("solver", "options"),
    [
        ("max_clique", {}),
        ("max_clique", {"neurons": 16}),
        ("max_cut", {"weight_bits": 2}),
        ("color_graph", {}),
    ],
)
def test_runs_differ_from_each_other_but_not_with_the_workers(solver, options):
    def runs(count=6, **more):
        answer = getattr(hopcore, solver)(GRAPH, runs=count, cycles=20_000, **options, **more)
        return [(run.solution, run.cycles, run.total_cycles) for run in answer.runs]

    alone = runs(workers=1)
    assert alone == runs(workers=4) == runs(history=True) == runs(8)[:6]
    assert len(set(map(str, alone + runs(seed=1)))) > 3


def test_whole_numbers_of_any_type_are_options():
    answer = hopcore.max_clique(GRAPH, cycles=1e3, neurons=np.int8(64), seed=np.uint8(3))
    assert answer.runs == hopcore.max_clique(GRAPH, cycles=1000, neurons=64, seed=3).runs


def test_ctrl_c_raises_with_the_best_so_far():
    sent = []

    def interrupt():
        if not sent:
            sent.append(signal.raise_signal(signal.SIGINT))

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(hopcore.Interrupted) as stop:
            hopcore.max_clique(GRAPH, backend=Watched(20_000, interrupt), cycles=2**32 - 1, runs=9)
    finally:
        signal.signal(signal.SIGINT, previous)
    (run,) = stop.value.answer.runs
    assert run.value == nx.max_weight_clique(GRAPH, None)[1]
    assert run.total_cycles < 2**31


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_goes_to_a_terminal_only(terminal, monkeypatch):
    stream = io.StringIO()
    stream.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stderr", stream)
    hopcore.max_clique(GRAPH, backend=Watched(20_000, lambda: time.sleep(0.4)), cycles=100_000)
    assert ("best 8" in stream.getvalue()) if terminal else not stream.getvalue()


def test_an_error_in_one_run_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        hopcore.max_clique(GRAPH, backend=Watched(100, lambda: 1 / 0), runs=3)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"backend": "fpga"}, "model, rtl, board"),
        ({"backend": "board"}, "--port"),
        ({"port": "loop://"}, "--backend board"),
        ({"seed": -1}, "seed"),
        ({"runs": 0}, "runs"),
        ({"cycles": 2**32}, "cycles"),
        ({"target": float("nan")}, "finite"),
        ({"target": ""}, "finite"),
        ({"cycles": 100.5}, "cycles"),
        ({"core": "clique"}, "configuration"),
        ({"neurons": 10**6}, "neurons"),
        ({"replicas": 3}, "replicas"),
        ({"weight_bits": 4}, "no --weight-bits"),
        ({"core": NetworkConfig(neurons=9)}, "'network --neurons 9'.*'clique'"),
        ({"core": CliqueConfig(neurons=9), "neurons": 8}, "'clique --neurons 9'.*--neurons 8"),
    ],
)
def test_bad_options_are_refused(options, cause):
    with pytest.raises(hopcore.InputError, match=cause):
        hopcore.max_clique(GRAPH, **options)


@pytest.mark.parametrize(
    ("solver", "options"),
    [("max_clique", {}), ("max_cut", {}), ("max_independent_set", {"neurons": 16})],
)
def test_fewer_replicas_get_as_many_steps(solver, options):
    solve = partial(getattr(hopcore, solver), GRAPH, **options)
    eight, one = solve(), solve(replicas=1)
    assert (one.budget, one.value) == (8 * eight.budget, eight.value)
    assert one.runs[0].total_cycles == pytest.approx(one.budget, abs=16)
    assert one.runs[0].jobs == pytest.approx(eight.runs[0].jobs, rel=0.3)
    assert 1001 - 16 < solve(replicas=1, cycles=1001).runs[0].total_cycles <= 1001
