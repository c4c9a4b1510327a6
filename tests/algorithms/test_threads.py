import multiprocessing
import os

import numpy as np
import pytest

from hmmbook import ImpossibleSequenceError
from hmmbook.algorithms import threads, viterbi
from tests.reference import build


@pytest.fixture(autouse=True, params=[1, 2, 64])
def threads_even_for_small_work(request, monkeypatch):
    monkeypatch.setattr(threads, "CELLS_PER_THREAD", 1)
    monkeypatch.setattr(viterbi, "FEW_STEPS", 0)
    monkeypatch.setattr(os, "cpu_count", lambda: request.param)


def one_way():
    return build([1, 0], [[0.999, 0.001], [0, 1]], [[0.9, 0.1, 0], [0.1, 0.8, 0.1]], rng=0)


@pytest.mark.parametrize(
    "lengths", [[0, 30, 0, 7, 1, 50, 0, 0], [900, 2], [2, 900], [9] * 60, [0] * 60, [9] * 59 + [8]]
)
def test_shared_work_gives_each_sequence_its_own_answer(lengths):
    model = one_way()
    needs_logs = np.repeat([0, 1, 0], [50, 400, 1000])
    sequences = [model.generate_sequence(length) for length in lengths]
    for batch in sequences, [needs_logs, *sequences]:
        assert model.decode(batch) == [model.decode(x) for x in batch]
        for together, x in zip(model.posterior(batch), batch, strict=True):
            assert np.array_equal(together, model.posterior(x))


def test_an_impossible_sequence_in_a_later_share_is_named():
    for call in one_way().viterbi, one_way().posterior:
        with pytest.raises(ImpossibleSequenceError, match="step 0 of sequence 9"):
            call([[0, 1]] * 9 + [[2, 0]])


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_a_forked_process_does_not_wait_for_its_parents_threads():
    model, batch = one_way(), [[0, 1, 1, 2]] * 8
    for _ in range(20):  # until every thread of the pool has started
        expected = model.decode(batch)
    with multiprocessing.get_context("fork").Pool(1) as child:
        assert child.apply_async(model.decode, [batch]).get(timeout=60) == expected
