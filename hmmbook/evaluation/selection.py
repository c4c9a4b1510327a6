"""Choose the number of states by AIC, BIC and cross-validation in time order."""

import math
from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from hmmbook import training
from hmmbook.algorithms.compiling import Floats
from hmmbook.checks import require_memory, warn, whole_number
from hmmbook.emissions import Categorical, EmissionFamily
from hmmbook.evaluation.comparison import Candidate, Comparison
from hmmbook.evaluation.held_out import score_steps
from hmmbook.inference import ImpossibleSequenceError
from hmmbook.model import HiddenMarkovModel, Seed
from hmmbook.progress import progress_bar
from hmmbook.sequences import Layout, Observations, join


def compare_state_counts(
    sequences: Any,
    observations: Any,
    state_counts: Iterable[int] = (1, 2, 3, 4),
    *,
    n_folds: int = 4,
    n_starts: int = 5,
    n_iterations: int = 500,
    tol: float | None = 1e-4,
    pseudocount: float = 0.1,
    executor: Executor | None = None,
    rng: Seed = None,
    progress: bool = True,
) -> Comparison:
    """Train a model for each number of states, and score it by AIC, BIC and cross-validation.

    Cross-validation never trains on the future. The later half of the observed steps is cut into
    ``n_folds`` blocks, and each block is scored by a model trained only on what came before it.
    Several sequences count as following one another in the order of the list, with no transition
    between them, so shuffle a list that is sorted by kind. A held-out symbol that its training
    steps never showed is not scored, since no candidate could have learned anything about it.
    A candidate whose every start ends with a collapsed variance is left out, with a warning.

    Parameters
    ----------
    sequences
        One sequence, or a list of them.
    observations : list of str, list of int, int, or EmissionFamily
        The symbols, or a family without parameters such as ``Poisson()``, as a model takes them.
    state_counts : list of int
        The numbers of states to try. One state is the baseline with no memory.
    n_folds : int
        How many blocks are held out in turn.
    n_starts, n_iterations, tol
        As in ``train_with_multiple_starts``, for every fit.
    pseudocount : float
        Keeps one rare symbol or move in a held-out block from deciding the result.
    executor : concurrent.futures.Executor, optional
        Runs the fits side by side. The result is the same without one.
    rng : int or numpy.random.Generator, optional
        With a seed, a candidate's scores do not depend on which others are tried.
    progress : bool
        Whether to show a bar when the work takes more than two seconds.

    Returns
    -------
    Comparison
        ``result.best["cv"]`` is a number of states, and ``result[n].model`` a trained model.

    Examples
    --------
    >>> from hmmbook import Poisson, datasets
    >>> result = compare_state_counts(datasets.earthquakes().counts, Poisson(), [1, 2, 3], rng=0)
    >>> result.best["aic"], result.best["bic"], round(result[2].bic, 1)
    (3, 2, 707.1)
    """
    counts = _read_counts(state_counts)
    _require_blank(observations)
    blank = HiddenMarkovModel(1, observations, rng=0)
    observed = blank._read(sequences).observed
    cuts = _cuts(observed, whole_number("n_folds", n_folds, least=1))
    fitter = _Fitter(
        observations,
        *join(sequences, blank.emissions.n_dims, blank.emissions._labels),
        whole_number("n_starts", n_starts, least=1),
        training.Settings(n_iterations, tol, pseudocount),
        int(np.random.default_rng(rng).integers(2**63)),
    )

    spans = [*pairwise(cuts), (len(observed), len(observed))]  # the last fit holds nothing out
    jobs = [(n, *span) for n in counts for span in spans]
    running = map(fitter, jobs) if executor is None else executor.map(fitter, jobs)
    fits = list(progress_bar(running, len(jobs), "fit", progress))

    result = Comparison()
    for k, n in enumerate(counts):
        own = fits[k * len(spans) : (k + 1) * len(spans)]
        result[n] = _candidate(own, int(np.count_nonzero(observed)))
    if unscored := [n for n, row in result.items() if math.isnan(row.bic + row.cv)]:
        warn(
            f"With {unscored} states a variance collapsed from every start, so some scores are "
            "left out. Look for repeated values or an outlier, or raise n_starts."
        )
    return result


class _Fit(NamedTuple):
    model: HiddenMarkovModel
    result: training.TrainingResult
    held_out: Floats


@dataclass
class _Fitter:
    """All that a fit needs, so that another process can do it."""

    observations: Any
    steps: Any
    layout: Layout
    n_starts: int
    settings: training.Settings
    entropy: int

    def __call__(self, job: tuple[int, int, int]) -> _Fit:
        """Train ``n`` states on the steps before ``cut``, and score the rest up to ``stop``."""
        n, cut, stop = job
        rng = np.random.default_rng([self.entropy, n, cut])
        model = HiddenMarkovModel(n, self.observations, rng=rng)
        past = self._before(cut, model.emissions)
        starts = [
            training.started(model._parameters.redrawn(rng), past, rng)
            for _ in range(self.n_starts if n > 1 else 1)  # one state has one optimum
        ]
        fitted, result = training.best_of(starts, past, self.settings, None, False)
        model._keep(fitted)
        if cut == stop:
            # AIC and BIC are defined at the maximum of the likelihood itself.
            unsmoothed = replace(self.settings, pseudocount=0)
            return _Fit(model, training.baum_welch(fitted, past, unsmoothed, False)[1], np.empty(0))

        data = self._before(stop, model.emissions)
        if isinstance(model.emissions, Categorical):
            # The pseudocount alone prices a new symbol, and more states would get a better price.
            data.rows = np.where(np.isin(data.rows, past.rows), data.rows, len(data.values))
        try:
            scores = score_steps(fitted, data)
        except ImpossibleSequenceError:
            scores = np.full(stop, -np.inf)
        return _Fit(model, result, scores[cut:][data.observed[cut:]])

    def _before(self, stop: int, family: EmissionFamily) -> Observations:
        bounds = self.layout.bounds
        layout = Layout(np.append(bounds[bounds < stop], stop), self.layout.several)
        return family._encode(self.steps[:stop], layout)


def _candidate(fits: list[_Fit], n_observed: int) -> Candidate:
    *folds, full = fits
    log_likelihood = math.nan if full.result.collapsed else full.result.log_likelihoods[-1]
    steps = np.concatenate([fold.held_out for fold in folds])
    if not len(steps):
        raise ValueError(
            "No held-out symbol occurs in the steps before its block, so there is nothing to "
            "score. Use more data, or Gaussian() or Poisson() if these are numbers."
        )
    if any(fold.result.collapsed for fold in folds):
        steps.fill(np.nan)
    n_parameters = full.model.n_parameters
    return Candidate(
        full.model,
        n_parameters,
        log_likelihood,
        aic=2 * n_parameters - 2 * log_likelihood,
        bic=math.log(n_observed) * n_parameters - 2 * log_likelihood,
        cv=float(steps.mean()),
        cv_steps=steps,
        converged=all(fit.result.converged for fit in fits),
    )


def _cuts(observed: Any, n_folds: int) -> list[int]:
    """Return the step at which each held-out block starts, and then the end."""
    steps = np.flatnonzero(observed)
    if len(steps) < 2 * n_folds:
        raise ValueError(
            f"Cross-validation with n_folds={n_folds} needs at least {2 * n_folds} observed "
            f"steps; got {len(steps)}. Use more data or fewer folds."
        )
    firsts = len(steps) * np.arange(n_folds, 2 * n_folds) // (2 * n_folds)
    return [*steps[firsts].tolist(), len(observed)]


def _read_counts(state_counts: Any) -> list[int]:
    is_list = isinstance(state_counts, Iterable) and not isinstance(state_counts, str)
    given = state_counts if is_list else []
    counts = set()
    for count in given:
        n = whole_number("Each of state_counts", count, least=1)
        require_memory(f"A model with {n:,} states", n * n, "Try fewer states.", limit_gb=1)
        counts.add(n)
    if not counts:
        raise ValueError(
            f"state_counts lists the numbers of states to try, such as [1, 2, 3]; "
            f"got {state_counts!r}."
        )
    return sorted(counts)


def _require_blank(observations: Any) -> None:
    if isinstance(observations, HiddenMarkovModel):
        raise ValueError(
            "Got a model as observations. Pass its symbols, model.observations, or a family such "
            "as Poisson()."
        )
    if isinstance(observations, EmissionFamily):
        given = [name for name, value in observations._parameters().items() if value is not None]
        if given:
            raise ValueError(
                f"This {type(observations).__name__} already has {' and '.join(given)}, which "
                "suit only one number of states. Leave them out."
            )
