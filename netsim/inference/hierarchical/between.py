"""What people differ in: factors and covariates, as the columns of a regression."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...arrays import Floats
from ...data import column_named
from ...errors import DataError, ModelError
from ...likelihood.observations import label
from ...results.ordering import natural_order


class Effect(NamedTuple):
    """A term of the table, as the difference that other predictors make to the reference."""

    name: str
    above: Floats
    units: float = 1.0  # How many of the covariate's own units lie between the two.


class Between(NamedTuple):
    predictors: Floats  # [person, term]. The first term is 1.
    terms: list[str]
    reference: Floats  # The predictors at each factor's first level and each covariate's mean.
    effects: list[Effect]
    described: str  # The reference in words, such as "age = old, iq = 101".
    strides: dict[str, float]  # For each covariate, the power of ten that is nearest to its SD.


_SLOPE_SPAN = 1e-3  # In SDs of a covariate: short enough for a difference to be the slope.


def between_of(tables: Sequence[pd.DataFrame], columns: list[str], subjects: list[str]) -> Between:
    """A factor's levels are coded as the corners of a simplex with edges of length 1.

    So every two levels have the same prior on their difference, and renaming levels changes
    nothing (Rouder, Morey, Speckman & Province, 2012). A covariate is standardised.
    """
    predictors, terms, reference = [np.ones((len(subjects), 1))], ["centre"], [np.ones(1)]
    moves: list[tuple[str, int, Floats, float]] = []
    words, strides = [], {}
    for given in columns:
        column, values = _of_each_person(tables, given, subjects)
        if values.dtype.kind in "iuf" and values.nunique() > 2:
            mean, sd = values.mean(), values.std()
            predictors.append(((values.to_numpy(float) - mean) / sd)[:, None])
            moves.append((column, len(terms), np.array([_SLOPE_SPAN]), _SLOPE_SPAN * sd))
            reference.append(np.zeros(1))
            terms.append(column)
            words.append(f"{column} = {mean:.4g}")
            strides[column] = 10.0 ** round(np.log10(sd))
            continue
        labels, levels = [label(each) for each in values], levels_of(values)
        corners = _simplex(len(levels))
        predictors.append(corners[[levels.index(each) for each in labels]])
        for level, corner in zip(levels[1:], corners[1:], strict=True):
            moves.append((f"{column}[{level}]", len(terms), corner - corners[0], 1.0))
        reference.append(corners[0])
        words.append(f"{column} = {levels[0]}")
        terms += [f"{column} {k}" for k in range(1, len(levels))]
    matrix, first = np.hstack(predictors), np.concatenate(reference)
    _refuse_confounds(matrix, columns)
    effects = []
    for name, at, move, units in moves:
        above = first.copy()
        above[at : at + len(move)] += move
        effects.append(Effect(name, above, units))
    return Between(matrix, terms, first, effects, ", ".join(words), strides)


def levels_of(values: pd.Series) -> list[str]:
    """In sorted order, with 2 before 10, or in the order of an ordered categorical."""
    values = values.drop_duplicates()
    if values.dtype.kind in "iufb" or getattr(values.dtype, "ordered", False):
        return [label(each) for each in values.sort_values()]
    return sorted(set(map(label, values)), key=lambda level: (natural_order(level), level))


def _simplex(levels: int) -> Floats:
    """Helmert's contrasts as [level, term]."""
    level, term = np.arange(levels)[:, None], np.arange(1, levels)
    return np.asarray(((level == term) * term - (level < term)) / np.sqrt(2 * term * (term + 1)))


def _of_each_person(
    tables: Sequence[pd.DataFrame], given: str, subjects: list[str]
) -> tuple[str, pd.Series]:
    having = [table for table in tables if given in table] or tables
    column = column_named(having[0], given)
    pairs = pd.concat(
        pd.DataFrame({"subject": table["subject"].astype(str), "value": table[column]})
        for table in having
        if column in table
    )
    pairs = pairs.dropna().drop_duplicates()
    for subject in pairs["subject"][pairs["subject"].duplicated()]:
        raise ModelError(
            f"{column!r} is not between subjects: subject {subject} has several values of it. "
            f"For a within-subject effect, write vary={{PARAMETER: {column!r}}} (--vary). If "
            f"groups share subject numbers, read the trials with subject=[{column!r}, ...]."
        )
    values = pairs.set_index("subject")["value"].reindex(subjects)
    for subject in values.index[values.isna() | values.isin([np.inf, -np.inf])]:
        raise DataError(f"Subject {subject} has no value of {column!r}. Give one, or exclude them.")
    if values.nunique() == 1:
        raise ModelError(f"Every subject has the same {column!r}. Leave it out of between=.")
    return column, values


def _refuse_confounds(predictors: Floats, columns: list[str]) -> None:
    people, terms = predictors.shape
    if terms >= people:
        raise ModelError(
            f"between={columns} has {terms - 1} effects, too many for {people} subjects. If a "
            "column holds numbers as text, make it numeric to use it as a covariate."
        )
    if np.linalg.matrix_rank(predictors) < terms:
        raise ModelError(
            f"The effects of {columns} cannot be told apart: one follows from the others."
        )
