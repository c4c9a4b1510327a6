"""The three blocks of an HMM's parameters, and which of them are fixed."""

from collections.abc import Sized
from dataclasses import dataclass, replace
from typing import Any, NoReturn, Self

import numpy as np

from hmmbook.algorithms.compiling import sized
from hmmbook.emissions import Categorical, EmissionFamily
from hmmbook.labels import in_order
from hmmbook.probabilities import Probabilities

BLOCKS = ("initial", "transitions", "emissions")


@dataclass(slots=True)
class Parameters:
    """Training and redrawing return new ones, so an interruption never leaves half an update."""

    initial: Probabilities
    transitions: Probabilities
    emissions: EmissionFamily
    fixed: tuple[str, ...]
    n_states: int
    states: Sized  # N again, in the form that kernels take

    @classmethod
    def given(
        cls,
        states: list[Any],
        observations: Any,
        initial_probs: Any,
        transition_probs: Any,
        emission_probs: Any,
        fixed: Any,
        rng: np.random.Generator,
    ) -> Self:
        """Check the blocks that the user gave, and draw the others."""
        n_states = len(states)
        start, moves = in_order(initial_probs, states), in_order(transition_probs, states, states)
        transitions = Probabilities.given("transition_probs", moves, (n_states, n_states))
        initial = Probabilities.given("initial_probs", start, (n_states,))
        emissions, has_emissions = _given_emissions(states, observations, emission_probs)
        was_given = initial_probs is not None, transition_probs is not None, has_emissions
        given = tuple(block for block, was in zip(BLOCKS, was_given, strict=True) if was)
        # Only symbols are drawn; other families wait for the data.
        kept = given if isinstance(emissions, Categorical) else (*given, "emissions")
        drawn = cls(initial, transitions, emissions, kept, n_states, sized(n_states)).redrawn(rng)
        return replace(drawn, fixed=_read_fixed(fixed, given))

    def check(self, may_be_untrained: bool = False) -> Self:
        """Take in whatever the user has edited in place. Refuse a family that waits for data."""
        start, moves = self.initial, self.transitions
        if start.memory != start.checked or moves.memory != moves.checked:
            self.initial, self.transitions = start.current(), moves.current()
        if not self.emissions._check(self.n_states) and not may_be_untrained:
            self.refuse_untrained()
        return self

    def redrawn(self, rng: np.random.Generator) -> Self:
        """Return a fresh start, with the same zeros and fixed blocks."""
        new = replace(self)
        if "initial" not in self.fixed:
            new.initial = self.initial.redrawn(rng)
        if "transitions" not in self.fixed:
            new.transitions = self.transitions.redrawn(rng)
        if "emissions" not in self.fixed:
            new.emissions = self.emissions._redrawn(rng)
        return new

    def refuse_untrained(self) -> NoReturn:
        """Explain that the family is still waiting for data."""
        family = type(self.emissions).__name__
        names = " and ".join(self.emissions.parameter_names)
        raise ValueError(
            f"This model's {family} emissions lack parameters. Train it first, or give {names}."
        )

    def count_free(self) -> int:
        """Count the parameters that training is free to choose."""
        count = 0 if "initial" in self.fixed else self.initial.n_free
        count += 0 if "transitions" in self.fixed else self.transitions.n_free
        if "emissions" not in self.fixed:
            if not self.emissions._is_ready():
                self.refuse_untrained()
            count += int(self.emissions.count_parameters())
        return count

    def log_prior(self) -> float:
        """Return what each unit of pseudocount adds to the objective of training."""
        terms = self.initial.log_prior, self.transitions.log_prior, self.emissions._log_prior()
        return sum(t for block, t in zip(BLOCKS, terms, strict=True) if block not in self.fixed)


def _given_emissions(
    states: list[Any], observations: Any, probs: Any
) -> tuple[EmissionFamily, bool]:
    """Return the model's own copy of the family, and whether its parameters were given."""
    if isinstance(observations, type) or hasattr(observations, "log_probs"):
        if not isinstance(observations, EmissionFamily):
            raise ValueError(
                f"Got {observations!r} as observations. A family is an instance of a subclass of "
                "hmmbook.EmissionFamily, such as Poisson(), with the parentheses."
            )
        family = observations._copy()
    else:
        family = Categorical(observations)

    if probs is not None and (family._is_ready() or not isinstance(family, Categorical)):
        raise ValueError(
            f"Leave out emission_probs: this {type(family).__name__} holds its own parameters."
        )
    was_given = probs is not None or family._is_ready()
    if isinstance(family, Categorical):
        probs = family.probs if probs is None else in_order(probs, states, family.symbols)
        family._set(probs, len(states))
    family._check(len(states))
    return family, was_given


def _read_fixed(fixed: Any, given: tuple[str, ...]) -> tuple[str, ...]:
    names = [fixed] if isinstance(fixed, str) else list(fixed or ())
    blocks = [str(name).strip().lower() for name in names]
    for name, block in zip(names, blocks, strict=True):
        if block not in BLOCKS:
            raise ValueError(f"fixed holds {name!r}. The blocks that can be fixed are {BLOCKS}.")
        if block not in given:
            raise ValueError(
                f"fixed holds {name!r}, but those parameters were not given. Give them, or they "
                "would be fixed at random values."
            )
    return tuple(block for block in BLOCKS if block in blocks)
