import itertools

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching

from hopcore.reference.crossbar.config import CrossbarConfig
from hopcore.reference.crossbar.model import Model, weight_code
from hopcore.reference.errors import InputError


def model(**options):
    return Model(CrossbarConfig(**options))


def textbook_islip(requests, iterations):
    """One whole iteration after another, with nothing overlapped."""
    rows, columns = requests[0].shape
    grant_pointer, accept_pointer = [0] * columns, [0] * rows
    for request in requests:
        match = [-1] * rows
        for iteration in range(iterations):
            grants = {}
            for j in sorted(set(range(columns)) - set(match)):
                if asking := [i for i in range(rows) if request[i, j] and match[i] < 0]:
                    _, i = min(((i - grant_pointer[j]) % rows, i) for i in asking)
                    grants.setdefault(i, []).append(j)
            for i, granted in grants.items():
                _, match[i] = min(((j - accept_pointer[i]) % columns, j) for j in granted)
                if iteration == 0:
                    accept_pointer[i], grant_pointer[match[i]] = match[i] + 1, i + 1
        yield match


@pytest.mark.parametrize("iterations", [1, 2, 4])
def test_overlapped_islip_is_the_textbook_one(iterations):
    requests = np.random.default_rng(0).random((300, 5, 7)) < 0.4
    core = model(inputs=5, outputs=7, scheduler="islip", iterations=iterations)
    assert [core.slot(r).tolist() for r in requests] == list(textbook_islip(requests, iterations))


@pytest.mark.parametrize("scheduler", ["hopfield", "islip"])
@pytest.mark.parametrize("shape", [(1, 1), (1, 4), (4, 1), (5, 9), (33, 33)])
def test_grants_match_ready_requests_and_keep_holds(scheduler, shape):
    random, before = np.random.default_rng(1), np.full(shape[0], -1)
    core = model(inputs=shape[0], outputs=shape[1], scheduler=scheduler, patience=2)
    for _ in range(200):
        queues = random.integers(0, 99, shape) * (random.random(shape) < 0.5)
        ready, hold = random.random(shape[1]) < 0.8, random.random(shape[0]) < 0.3
        match = core.slot(queues, ready, hold)
        held = hold & (before >= 0)
        assert (match[held] == before[held]).all()
        assert all(queues[i, j] and ready[j] for i, j in enumerate(match) if j >= 0 and not held[i])
        assert len(set(match[match >= 0])) == (match >= 0).sum()
        before = match


def test_every_small_request_matrix_gets_a_maximum_matching():
    for bits in itertools.product([0, 1], repeat=9):
        request, core = np.reshape(bits, (3, 3)), model(ports=3, weight_bits=0)
        most = (maximum_bipartite_matching(csr_array(request)) >= 0).sum()
        assert [(core.slot(request) >= 0).sum() for _ in range(4)][-1] == most, request


@pytest.mark.parametrize("options", [{}, {"weight_bits": 0}, {"iterations": 1}], ids=str)
@pytest.mark.parametrize("inputs", [2, 3, 8, 16])
def test_inputs_with_equal_queues_share_an_output(options, inputs):
    queues, core = np.zeros((16, 16), int), model(ports=16, **options)
    queues[:inputs, 5] = 100
    served = sum(core.slot(queues) == 5 for _ in range(4000))[:inputs]
    assert served.sum() > 0.99 * 4000
    if core.config.moves:
        assert served.min() > 0.4 * served.max()
    assert served.min() > 0 or inputs * core.config.watch > 4000


@pytest.mark.parametrize(("iterations", "hold"), [(4, 0), (1, 0), (4, 5)])
def test_light_queues_wait_no_longer_than_the_bound(iterations, hold):
    core = model(ports=5, iterations=iterations, patience=4)
    queues, bound = 1 + 5000 * np.eye(5, dtype=int), core.config.longest_wait(hold)
    waited, longest = np.zeros((5, 5), int), 0
    for slot in range(5 * bound):
        match = core.slot(queues, hold=(slot + np.arange(5)) % (hold + 1) > 0)
        waited += 1
        longest = max(longest, waited.max())
        waited[match >= 0, match[match >= 0]] = 0
    assert bound / 5 < longest <= bound


def test_a_packet_held_at_a_stalled_output_blocks_no_other_output():
    core = model(ports=2, patience=2)
    assert core.slot([[9, 0], [0, 9]]).tolist() == [0, 1]
    slots = [core.slot([[9, 9], [0, 9]], [False, True], [True, False])[1] for _ in range(200)]
    assert slots.count(1) > 150


@pytest.mark.parametrize(
    ("margin", "rival", "wins"), [(0, 64, True), (2, 256, False), (2, 1024, True)]
)
def test_a_rival_must_outdo_the_holder_by_the_margin(margin, rival, wins):
    core = model(inputs=2, outputs=1, margin=margin)
    for _ in range(2):
        core.slot([[64], [0]])
    # Without a margin, an equal rival wins only when its row is drawn by lot.
    slots = 4 if margin and wins else 40
    assert any(core.slot([[64], [rival]])[1] == 0 for _ in range(slots)) == wins


def test_weights_grow_with_the_logarithm():
    lengths = [0, 1, 2, 3, 4, 15, 16, 1023, 10**9]
    assert weight_code(lengths, 3).tolist() == [0, 0, 1, 1, 2, 2, 3, 5, 7]


@pytest.mark.parametrize(
    "options",
    [{}, {"ports": 0}, {"ports": 129}, {"inputs": 2}, {"ports": 2, "inputs": 2, "outputs": 2},
     {"ports": 2, "iterations": 0}, {"ports": 2, "scheduler": "mwm"}, {"ports": 2, "margin": -1},
     {"ports": 2, "weight_bits": 5}, {"ports": 2, "patience": 1}, {"ports": 2.0}],
    ids=str,
)  # fmt: skip
def test_impossible_configurations_are_refused(options):
    with pytest.raises(InputError):
        CrossbarConfig(**options)
