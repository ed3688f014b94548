"""Sums of products over labelled axes: of two operands, and the order in which to pair several."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from .._array import Array
from ._common import as_type, reduced
from ._inexact import is_half, widened

Labels: TypeAlias = tuple[int, ...]
Path: TypeAlias = tuple[tuple[int, ...], ...]

_MOST_AXES = 8
_MOST_SEARCHED = 5  # operands, for which every order is tried
_STORE_COST = 16  # multiplications that take as long as storing an item and reading it again


class Term(NamedTuple):
    """An array with a different label for each axis."""

    items: Array
    labels: Labels

    def arranged(self, order: Sequence[int]) -> Array:
        """A view with the axes in this order, and one of length 1 for each label that it lacks."""
        axes = [self.labels.index(label) for label in order if label in self.labels]
        items = self.items if axes == sorted(axes) else self.items.transpose(axes)
        if len(axes) == len(order):
            return items
        result: Array = items[tuple(slice(None) if label in self.labels else None for label in order)]
        return result


def summed(items: Array, axes: tuple[int, ...]) -> Array:
    """The sum in the items' own type, so integers wrap and bools add as `or`."""
    if not axes:
        return items
    return as_type(reduced("any" if items.dtype == np.bool_ else "sum", items, axes), items.dtype)


def sum_of_products(a: Array, b: Array, axes: tuple[int, ...]) -> Array:
    """Of operands of one type, which broadcast. The products are never stored, nor rounded to halves."""
    if axes and is_half(a.dtype):
        return summed(widened(a) * widened(b), axes).astype(a.dtype)
    return summed(a * b, axes)


def contract(a: Term, b: Term, kept: Sequence[int]) -> Term:
    """The product, summed over the shared labels that are not kept. It comes close to the kept order."""
    inner = tuple(label for label in max(a, b, key=lambda each: each.items.size).labels if label not in kept)
    outer = [label for label in kept if label in a.labels or label in b.labels]
    batch = [label for label in outer if label in a.labels and label in b.labels]
    free = [label for label in outer if label not in batch]
    if free and free[0] not in a.labels:
        a, b = b, a
    rows, columns = ([label for label in each.labels if label in free] for each in (a, b))

    # Where no item is used twice, or only a vector's, a reduction spares the copies that a matrix may need.
    is_plain_matvec = len(free) == len(inner) == 1 and not batch
    if not inner or not (is_plain_matvec or (rows and columns)):
        order = (*outer, *inner)
        axes = tuple(range(len(outer), len(order)))
        return Term(sum_of_products(a.arranged(order), b.arranged(order), axes), tuple(outer))

    extents = dict(zip((*a.labels, *b.labels), (*a.items.shape, *b.items.shape), strict=True))

    def matrices(term: Term, *groups: Sequence[int]) -> Array:
        items = term.arranged([*batch, *itertools.chain(*groups)])
        merged = [math.prod(extents[label] for label in group) for group in groups if group]
        shape = (*items.shape[: len(batch)], *merged)
        return items if len(shape) == items.ndim else items.reshape(shape)

    product = matrices(a, rows, inner) @ matrices(b, inner, columns)
    labels = (*batch, *rows, *columns)
    if product.ndim != len(labels):
        product = product.reshape([extents[label] for label in labels])
    return Term(product, labels)


def _steps(
    terms: list[frozenset[int]], output: frozenset[int], extents: Mapping[int, int]
) -> Iterator[tuple[float, tuple[int, int], list[frozenset[int]]]]:
    """For each pair, its cost, its positions, and the terms after it."""
    for i, k in itertools.combinations(range(len(terms)), 2):
        rest = [each for n, each in enumerate(terms) if n not in (i, k)]
        both = terms[i] | terms[k]
        made = both & output.union(*rest)
        work, size = (math.prod(extents[label] for label in labels) for labels in (both, made))
        yield work + _STORE_COST * size if len(made) <= _MOST_AXES else math.inf, (i, k), [*rest, made]


def cheapest_path(
    terms: list[frozenset[int]], output: frozenset[int], extents: Mapping[int, int]
) -> tuple[float, Path]:
    """The cost, and the positions of each pair in a list from which it goes and to which its result comes."""
    if len(terms) < 2:
        return 0, ()
    steps = list(_steps(terms, output, extents))
    if len(terms) > _MOST_SEARCHED:
        # An outer product is cheap now and dear later, so it waits until no two terms share a label.
        steps = [min(steps, key=lambda step: (terms[step[1][0]].isdisjoint(terms[step[1][1]]), step[0]))]
    ways = [(cost, pair, cheapest_path(after, output, extents)) for cost, pair, after in steps]
    return min((cost + later, (pair, *path)) for cost, pair, (later, path) in ways)
