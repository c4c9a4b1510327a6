"""Models as JSON files."""

import json
import os
import shutil
import uuid
from pathlib import Path
from typing import Any

import numpy as np

from hmmbook.emissions import Categorical, EmissionFamily, Gaussian, Poisson
from hmmbook.parameters import Parameters

FORMAT = 1
BUILT_IN: dict[str, type[EmissionFamily]] = {
    family.__name__: family for family in (Categorical, Gaussian, Poisson)
}


def _to_lists(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise ValueError(
        f"Cannot save {value!r}: a family's attributes must be numbers, text or arrays."
    )


def _describe(family: EmissionFamily) -> dict[str, Any]:
    is_built_in = type(family) in BUILT_IN.values()
    if isinstance(family, Categorical):
        settings: dict[str, Any] = {"symbols": family.symbols}
    else:
        left_out = (*family.parameter_names, "_collapsed", "_checked", "_normals")
        settings = {
            name: value
            for name, value in vars(family).items()
            if name not in left_out and (is_built_in or not name.startswith("_"))
        }
    return {
        "family": type(family).__name__,
        "built_in": is_built_in,
        "settings": settings,
        "parameters": family._parameters(),
    }


def save(path: str | os.PathLike[str], states: list[Any], model: Parameters) -> None:
    """Write beside the target and then rename, so that a failure leaves any old file whole."""
    document = {
        "format": FORMAT,
        "states": states,
        "fixed": model.fixed,
        "initial_probs": model.initial.values,
        "transition_probs": model.transitions.values,
        "emissions": _describe(model.emissions),
    }
    text = json.dumps(document, indent=1, ensure_ascii=False, allow_nan=False, default=_to_lists)
    target = Path(path).expanduser().resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot save to {path}: there is no folder {target.parent}.")
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("x", encoding="utf-8") as file:
            if target.is_file():
                shutil.copymode(target, draft)
            file.write(text + "\n")
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def load(path: str | os.PathLike[str], family: Any) -> dict[str, Any]:
    """Return the arguments that rebuild the saved model."""
    try:
        document = json.loads(Path(path).expanduser().read_bytes())
        if document["format"] != FORMAT:
            raise ValueError(
                f"it has format {document['format']!r}, and this version reads format {FORMAT}. "
                "Upgrade hmmbook."
            )
        arguments = {
            name: document[name]
            for name in ("states", "fixed", "initial_probs", "transition_probs")
        }
        arguments["observations"] = _rebuild(document["emissions"], family)
        for name, value in arguments.items():
            if value is None:
                raise KeyError(name)
    except KeyError as error:
        raise ValueError(f"{path} is not a saved model: it lacks {error}.") from None
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError(f"Cannot load a model from {path}: {error}") from None
    return arguments


def _rebuild(saved: dict[str, Any], family: Any) -> EmissionFamily:
    name = saved["family"]
    if family is None:
        if not saved["built_in"]:
            raise ValueError(f"its emissions are a family of your own. Pass family={name}.")
        family = BUILT_IN[name]
    kind = family if isinstance(family, type) else type(family)
    if kind.__name__ != name:
        raise ValueError(f"its emissions are {name}, but family= is {kind.__name__}.")

    parameters = {name: saved["parameters"][name] for name in kind.parameter_names}  # type: ignore[attr-defined]
    if issubclass(kind, Categorical):
        if parameters["probs"] is None:
            raise KeyError("probs")
        return kind(saved["settings"]["symbols"], parameters["probs"])
    rebuilt = family() if isinstance(family, type) else family._copy()
    for setting, value in saved["settings"].items():
        if setting not in vars(rebuilt):
            raise ValueError(f"{name} has no attribute {setting!r}.")
        was_array = isinstance(getattr(rebuilt, setting), np.ndarray)
        setattr(rebuilt, setting, np.array(value) if was_array else value)
    for parameter, value in parameters.items():
        setattr(rebuilt, parameter, value)
    return rebuilt
