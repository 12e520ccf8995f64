import numpy as np
import pytest

from hopcore.reference.switch import SwitchConfig
from hopcore.sim.cores import core_harness
from hopcore.sim.packets import measure


def test_virtual_output_queues_remove_head_of_line_blocking(cli):
    designs = cli("bench switch --quick --json").json["designs"]
    ours, fifo = (designs[name]["saturated"][1] for name in ("switch", "one FIFO per input"))
    assert (ours["pattern"], ours["bytes"]) == ("uniform", "64")
    assert ours["throughput"] > 0.95
    # The Markov chain of three saturated FIFOs gives 43/63.
    assert fifo["throughput"] == pytest.approx(43 / 63, abs=0.02)
    assert designs["switch"]["loaded"][1]["throughput"] == pytest.approx(0.5, abs=0.02)


CONFIG = SwitchConfig(ports=3)  # The quick suite's design, so that it is compiled once.


@pytest.mark.parametrize("beats", [1, 8, 9, 190])
def test_flows_that_share_no_port_run_at_line_rate(beats):
    rates = np.roll(np.eye(3), 1, axis=1)
    found = measure(core_harness(CONFIG), CONFIG, rates, np.array([beats]), clocks=8000)
    assert found.throughput == 1


def test_a_lone_packet_gets_past_two_endless_flows_with_full_queues():
    switch = core_harness(CONFIG)
    for port in 0, 1:
        switch[f"s0{port}_axis_tvalid"] = switch[f"s0{port}_axis_tlast"] = 1
        switch[f"s0{port}_axis_tdest"] = port
    switch.tick(1000)
    switch["m00_axis_tready"] = switch["m01_axis_tready"] = 1
    switch.tick(1000)
    assert (switch["s00_axis_tready"], switch["m01_axis_tid"]) == (1, 1)
    switch.play({"s00_axis_tdest": [1, 0]})
    bound = CONFIG.longest_wait(hold=6) * CONFIG.cycles_per_slot
    assert switch.run_until("m01_axis_tid", bound) < bound
