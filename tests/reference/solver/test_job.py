"""Configurations and jobs refuse what the hardware could not do."""

from dataclasses import replace

import numpy as np
import pytest

from hopcore.reference.errors import InputError
from hopcore.reference.solver.config import CliqueConfig, Mode, NetworkConfig
from hopcore.reference.solver.job import Job
from hopcore.reference.solver.rules import noise
from hopcore.reference.solver.tuning import temperature_code

NETWORK = NetworkConfig(neurons=3, weight_bits=4)
PAIR = np.array([[0, 1], [1, 0]])


@pytest.mark.parametrize(
    "choices",
    [{"neurons": 0}, {"neurons": 4097}, {"neurons": 2.5}, {"replicas": 3}, {"weight_bits": 1},
     {"weight_bits": 17}, {"field_bits": 4}],
)  # fmt: skip
def test_impossible_cores_are_refused_by_name(choices):
    with pytest.raises(InputError, match=next(iter(choices)).replace("_", "-")):
        replace(NETWORK, **choices)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"weights": np.zeros((4, 4), int)}, "4 neurons does not fit"),
        ({"weights": np.zeros((2, 3), int)}, "square"),
        ({"weights": 8 * PAIR}, "from -8 to 7, but one is 8"),
        ({"weights": 0.5 * PAIR}, "integers"),
        ({"weights": np.triu(PAIR)}, "symmetric"),
        ({"weights": np.eye(2, dtype=int)}, "zero diagonal"),
        ({"biases": np.array([0, 32])}, "biases must lie from -32 to 31"),
        ({"start": np.array([0, 10])}, "start state must lie from 0 to 1"),
        ({"start": np.array([0])}, "2 entries"),
        ({"upper": -1}, "trip points"),
        ({"budget": 15}, "budget"),
        ({"budget": 100.5}, "budget"),
        ({"seed": 1 << 31}, "seed"),
    ],
)
def test_a_job_that_does_not_fit_is_refused(fields, message):
    with pytest.raises(InputError, match=message):
        replace(Job(weights=PAIR), **fields).check(NETWORK)


def test_narrow_fields_refuse_a_job_that_could_overflow_them():
    narrow = replace(NETWORK, field_bits=5)
    Job(weights=7 * PAIR, biases=np.array([8, 0])).check(narrow)
    with pytest.raises(InputError, match="but one is 16"):
        Job(weights=7 * PAIR, biases=np.array([9, 0])).check(narrow)


@pytest.mark.parametrize("fields", [{"mode": Mode.STEEPEST}, {"upper": 1}, {"biases": PAIR[0]}])
def test_the_clique_core_points_to_network_for_what_it_lacks(fields):
    with pytest.raises(InputError, match="use network"):
        Job(weights=PAIR, **fields).check(CliqueConfig(neurons=2))


def test_load_words_follow_the_documented_layout():
    job = Job(weights=-3 * PAIR, biases=np.array([5, -1]), start=np.array([0, 1]))
    assert job.words(NETWORK).tolist() == [
        [0, 0, 0, 0xD0], [0, 1, 0, 0x0D], [1, 0, 0, 5], [1, 1, 0, 0xFFFFFFFF], [2, 0, 0, 0b10],
    ]  # fmt: skip


@pytest.mark.parametrize("temperature", [0.7, 50, 3000, 1e6])
def test_noise_is_the_temperature_times_an_exponential_variate(temperature):
    exact = -temperature * np.log((np.arange(256) + 0.5) / 256)
    drawn = [noise(temperature_code(temperature), draw) for draw in range(256)]
    np.testing.assert_allclose(drawn, exact, rtol=0.025, atol=1)


def test_copies_of_a_reusable_job_share_its_survey_unless_their_weights_differ():
    job = Job(weights=PAIR).reusable()
    assert replace(job, seed=1).survey is job.survey
    job.check(NETWORK)
    with pytest.raises(InputError, match="but one is 8"):
        replace(job, weights=8 * PAIR).check(NETWORK)
    assert replace(job, biases=np.array([3, -2])).field_range() == (-2, 4)


def test_a_plain_job_sees_writes_to_its_weights():
    job = Job(weights=PAIR.copy())
    job.check(NETWORK)
    job.weights[0, 1] = 2
    with pytest.raises(InputError, match="symmetric"):
        job.check(NETWORK)
