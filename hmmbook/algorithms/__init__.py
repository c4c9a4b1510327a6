"""The recursions: arrays in, arrays out, and no knowledge of labels or emission families.

Every kernel sees the observations in the same form:

``table`` (R x N) and ``rows`` (T)
    ``table[rows[t], j]`` is the likelihood of step t's observation in state j. Symbols share one
    row per symbol, measurements have a row each, and a missing step has a row of ones.
``bounds``
    Sequence s is the steps from ``bounds[s]`` up to ``bounds[s + 1]``.

Kernels trust their input. :class:`hmmbook.HiddenMarkovModel` checks it first.
"""
