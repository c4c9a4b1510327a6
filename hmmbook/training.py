"""Baum-Welch: alternate the E-step and the M-step, from one start or from several."""

from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
from numpy import empty, zeros

from hmmbook import inference
from hmmbook.algorithms.baum_welch import count_starts
from hmmbook.algorithms.compiling import Floats
from hmmbook.checks import new_table, non_negative, warn, whole_number
from hmmbook.parameters import Parameters
from hmmbook.progress import progress_bar
from hmmbook.sequences import Observations

TIE = 1e-9  # starts this close, relatively, count as equal, so every CPU picks the same winner
ROUNDING = 1e-12
FALL = (
    "Training stopped before update {update}, which would have lowered the objective by "
    "{fall:.3g}. Either the emission family's fit does not maximize its log_probs, or the fit "
    "has reached the limits of rounding."
)


@dataclass
class TrainingResult:
    """How a run of Baum-Welch went.

    Attributes
    ----------
    log_likelihoods : list of float
        At the start, and after each update.
    converged : bool
        Whether the gain fell below ``tol`` before the iterations ran out.
    objectives : list of float
        What EM climbed: the log-likelihoods, plus the log prior if there is a pseudocount.
    collapsed : tuple of int
        The states whose variance ended at its floor.
    starts : list of TrainingResult
        After restarts, every start's result, in order.
    """

    log_likelihoods: list[float]
    converged: bool
    objectives: list[float]
    collapsed: tuple[int, ...] = ()
    starts: list["TrainingResult"] = field(default_factory=list)
    _warnings: list[str] = field(default_factory=list, compare=False)

    def __repr__(self) -> str:
        first, last = self.log_likelihoods[0], self.log_likelihoods[-1]
        count = len(self.log_likelihoods) - 1
        updates = "1 update" if count == 1 else f"{count} updates"
        return (
            f"<TrainingResult: log-likelihood {first:.2f} to {last:.2f} in "
            f"{updates}, converged={self.converged}>"
        )


@dataclass
class Settings:
    """The checked arguments that every start shares."""

    n_iterations: int
    tol: float | None
    pseudocount: float

    def __post_init__(self) -> None:
        self.n_iterations = whole_number("n_iterations", self.n_iterations)
        self.tol = None if self.tol is None else non_negative("tol", self.tol)
        self.pseudocount = non_negative("pseudocount", self.pseudocount)


def started(model: Parameters, data: Observations, rng: np.random.Generator) -> Parameters:
    """Return parameters that training can start from."""
    require_observations(data)
    if model.emissions._is_ready():
        return model
    return replace(model, emissions=model.emissions._started(data, model.n_states, rng))


def require_observations(data: Observations) -> None:
    """Refuse data in which nothing was seen."""
    if not len(data.rows) or (data.rows[0] == len(data.values) and not data.observed.any()):
        raise ValueError("There are no observations: every sequence is empty or wholly missing.")


def maximize(
    model: Parameters, data: Observations, gamma: Floats, moves: Floats, pseudocount: float
) -> Parameters:
    """The M-step: return the parameters that best fit the expected counts, using up ``moves``."""
    initial, transitions, emissions = model.initial, model.transitions, model.emissions
    if "initial" not in model.fixed:
        starts = zeros(model.n_states)
        count_starts(gamma, data.layout.bounds, starts)
        initial = initial.refitted(starts, pseudocount)
    if "transitions" not in model.fixed:
        transitions = transitions.refitted(moves, pseudocount)
    if "emissions" not in model.fixed:
        emissions = emissions._refitted(data, gamma, pseudocount)
    return Parameters(initial, transitions, emissions, model.fixed, model.n_states, model.states)


def _objective(model: Parameters, log_likelihood: float, pseudocount: float) -> float:
    """What EM climbs."""
    return log_likelihood + pseudocount * model.log_prior() if pseudocount else log_likelihood


def baum_welch(
    model: Parameters, data: Observations, settings: Settings, progress: bool, keep: Any = None
) -> tuple[Parameters, TrainingResult]:
    """Climb from ``model``, handing each better set of parameters to ``keep``."""
    pseudocount, tol = settings.pseudocount, settings.tol
    square = model.transitions.values.shape
    gamma, moves = new_table(len(data.rows), model.n_states), empty(square)
    score = inference.smooth(model, data, gamma, moves)
    objective = _objective(model, score, pseudocount)
    result = TrainingResult([score], False, [objective], _warnings=_identical_states(model, data))

    updates = range(1, settings.n_iterations + 1)
    for update in progress_bar(updates, len(updates), "update", progress):
        candidate = maximize(model, data, gamma, moves, pseudocount)
        if update < settings.n_iterations:
            moves = empty(square)
            score = inference.smooth(candidate, data, gamma, moves)
        else:  # no update follows, so the counts are not needed
            score = inference.log_likelihood(candidate, data)

        before, after = result.objectives[-1], _objective(candidate, score, pseudocount)
        if before - after > ROUNDING * (abs(before) + len(gamma)):
            result.converged = tol is not None and before - after < tol
            if not result.converged:
                result._warnings.append(FALL.format(update=update, fall=before - after))
            break
        model = candidate
        result.log_likelihoods.append(score)
        result.objectives.append(after)
        if keep:
            keep(model)
        if tol is not None and after - before < tol:
            result.converged = True
            break
    else:
        if tol is not None:
            result._warnings.append(
                f"Training did not converge in {settings.n_iterations} iterations. "
                "Raise n_iterations, or train again to go on from here."
            )

    result.collapsed = model.emissions._collapsed
    if result.collapsed:
        result._warnings.append(
            f"The variance collapsed in state(s) {list(result.collapsed)} and is held at its "
            "floor, so the likelihood is inflated. Look for repeated values or an outlier, and "
            "try restarts or fewer states."
        )
    return model, result


def best_of(
    starts: list[Parameters],
    data: Observations,
    settings: Settings,
    executor: Executor | None,
    progress: bool,
) -> tuple[Parameters, TrainingResult]:
    """Train every start and return the best. Starts come ready drawn, so any executor agrees."""
    climb = partial(baum_welch, data=data, settings=settings, progress=False)
    climbs = map(climb, starts) if executor is None else executor.map(climb, starts)
    runs = list(progress_bar(climbs, len(starts), "start", progress))

    sound = [run for run in runs if not run[1].collapsed] or runs
    best = max(result.objectives[-1] for _, result in sound)
    model, result = next(run for run in sound if run[1].objectives[-1] >= best - TIE * abs(best))
    return model, replace(result, starts=[result for _, result in runs])


def report(result: TrainingResult) -> TrainingResult:
    """Give the warnings that a run collected. Of several starts, only the winner's matter."""
    for message in result._warnings:
        warn(message)
    return result


def _identical_states(model: Parameters, data: Observations) -> list[str]:
    """Warn of two states that emit alike and move on alike, which EM can hardly tell apart."""
    if data.known is not None:
        return []
    n, parameters = model.n_states, model.emissions._parameters().values()
    for value in parameters:
        if len(set(value.reshape(n, -1)[:, 0].tolist())) == n:
            return []  # as nearly always, one number tells the states apart

    alike: dict[bytes, list[int]] = {}
    for state in range(n):
        emits = b"".join([value[state].tobytes() for value in parameters])
        alike.setdefault(emits, []).append(state)
    if len(alike) == n:
        return []

    initial, moves = model.initial.values, model.transitions.values
    nothing_changes = len(alike) == 1 and np.allclose(initial @ moves, initial)
    for group in alike.values():
        for i, j in combinations(group, 2):
            swapped = moves[j].copy()
            swapped[[i, j]] = swapped[[j, i]]
            mirrored = initial[i] == initial[j] and (moves[i] == swapped).all()
            if nothing_changes or mirrored or (moves[i] == moves[j]).all():
                return [
                    f"States {i} and {j} start out identical, so training cannot pull them apart. "
                    "Call initialize_parameters(), or use train_with_multiple_starts."
                ]
    return []
