"""Fits as versioned JSON."""

import dataclasses
import json
import math
import os
from pathlib import Path
from typing import Any

from ..atomic import write_atomically
from ..errors import DataError
from ..model import Network, from_data, to_data
from .intervals.uncertainty import Estimate
from .result import Fit, Fits

FORMAT, VERSION = "netsim fit", 1


def to_json(fits: Fit | Fits) -> str:
    if isinstance(fits, Fit):
        content: dict[str, Any] = {"fit": _plain(fits)}
    else:
        outcomes = fits.outcomes.items()
        each = {k: _plain(f) if isinstance(f, Fit) else {"failure": f} for k, f in outcomes}
        content = {"subjects": each}
    return json.dumps({"format": FORMAT, "version": VERSION} | content, allow_nan=False)


def save(fits: Fit | Fits, path: str | os.PathLike[str], overwrite: bool) -> None:
    target = Path(path).expanduser()
    if target.exists() and not overwrite:
        raise DataError(f"{target} exists already. Pass overwrite=True to replace it.")
    try:
        write_atomically(target, to_json(fits).encode())
    except OSError as error:
        raise DataError(f"{target} cannot be written: {error.strerror}.") from error


def load_fit(path: str | os.PathLike[str], model: Network | None = None) -> Any:
    """Read the `Fit` or `Fits` that `save` wrote. No code in the file is run.

    Args:
        path: The JSON file.
        model: The original model. It is needed only to predict from a model whose conditions
            draw their starting states with a Python function.
    """
    try:
        content = json.loads(Path(path).expanduser().read_bytes())
        if content["format"] != FORMAT:
            raise KeyError("format")
        if content["version"] > VERSION:
            raise DataError(f"{path} was saved by a newer netsim. Upgrade to read it.")
        if "fit" in content:
            return _fit(content["fit"], model)
        subjects = content["subjects"].items()
        return Fits({name: each.get("failure") or _fit(each, model) for name, each in subjects})
    except DataError:
        raise
    except (OSError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise DataError(f"{path} cannot be read as a saved fit: {error!r}.") from error


def _plain(fit: Fit) -> dict[str, Any]:
    fields = {field.name: getattr(fit, field.name) for field in dataclasses.fields(fit)}
    fields["estimates"] = {
        name: {
            key: number if math.isfinite(number) else None for key, number in each._asdict().items()
        }
        for name, each in fit.estimates.items()
    }
    del fields["model"]
    return fields | {"model": to_data(fit.model)}


def _fit(fields: dict[str, Any], original: Network | None) -> Fit:
    model = from_data(fields["model"])
    for name, condition in model.conditions.items():
        if original is not None and condition.starts:
            base = original.conditions.get(name) or original.select(name.partition(", ")[0])[0]
            model.conditions[name] = dataclasses.replace(condition, starts=base.starts)
    estimates = {
        name: Estimate(
            **{key: math.nan if number is None else number for key, number in each.items()}
        )
        for name, each in fields["estimates"].items()
    }
    fields |= {"model": model, "estimates": estimates}
    return Fit(**fields)
