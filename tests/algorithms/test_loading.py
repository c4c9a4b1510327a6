"""Kernels that come from disk, each time in a new process."""

import json
import os
import subprocess
import sys

import pytest

EVERY_KERNEL = """
import gc, json, sys
import numba, numpy as np
from hmmbook import Gaussian, HiddenMarkovModel, Poisson

def answers(n, observations):
    model = HiddenMarkovModel(n, observations, rng=0)
    x = model.generate_sequence(40)
    arrays = model.filter(x), model.log_backward(x), *model.expectation_step(x), model.viterbi(x)
    return [a.tolist() for a in arrays] + model.train(x, 2, tol=None).log_likelihoods

def report(results):
    kernels = [k for k in gc.get_objects() if type(k) is numba.core.registry.CPUDispatcher]
    ours = [k for k in kernels if k.py_func.__module__.startswith("hmmbook")]
    compiled = sum(len(k.stats.cache_misses) for k in ours)
    print(json.dumps([results, compiled, "numba.np.linalg" in sys.modules]))

report([answers(2, family) for family in (3, Poisson([1, 5]), Gaussian([0, 3], [1, 1]))])
"""
A_NEW_SIZE = """
cycle = HiddenMarkovModel(
    3, 3, initial_probs=[1, 0, 0], transition_probs=np.eye(3)[[1, 2, 0]], rng=0
)
report(cycle.viterbi([0, 0, 0, 0]).tolist())
"""


@pytest.mark.skipif(os.environ.get("NUMBA_DISABLE_JIT") == "1", reason="nothing is compiled")
def test_the_compiler_starts_only_when_a_kernel_is_not_on_disk(tmp_path):
    def reports(code):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        output = subprocess.check_output([sys.executable, "-c", code], env=environment)
        return map(json.loads, output.splitlines())

    [(answers, compiled, compiler_started)] = reports(EVERY_KERNEL)
    assert compiled and compiler_started

    from_disk, (path, compiled, compiler_started) = reports(EVERY_KERNEL + A_NEW_SIZE)
    assert from_disk == [answers, 0, False]
    assert path == [0, 1, 2, 0]
    assert compiled and compiler_started
