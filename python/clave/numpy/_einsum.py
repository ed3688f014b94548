"""Einstein's summation."""

from __future__ import annotations

import functools
import operator
import re
import string
from typing import Any, NamedTuple

from numpy.typing import DTypeLike

from .._array import Array, holding
from .._errors import UsageError
from ._common import (
    arrays,
    as_type,
    finish,
    unsupported,
    viewable,
)
from ._contraction import Labels, Path, Term, cheapest_path, contract, summed
from ._dtypes import result_type
from ._inexact import cast_for, widened

__all__ = ["einsum"]

# A label is a letter's place here, or for an axis of the ellipsis, its negative position in that.
_LETTERS = string.ascii_uppercase + string.ascii_lowercase
_TERM = re.compile(r"([A-Za-z]*)(\.\.\.)?([A-Za-z]*)")


class _Plan(NamedTuple):
    inputs: tuple[Labels, ...]
    output: Labels
    extents: dict[int, int]
    path: Path


def _spelled(sublist: Any) -> str:
    labels = [each if each is ... else operator.index(each) for each in sublist]
    if not all(each is ... or 0 <= each < len(_LETTERS) for each in labels):
        raise UsageError(f"einsum: subscripts are from 0 to {len(_LETTERS) - 1}, not {labels}")
    return "".join("..." if each is ... else _LETTERS[each] for each in labels)


def _labels_of(term: str, ellipsis_rank: int) -> Labels:
    if (parts := _TERM.fullmatch(term)) is None:
        raise UsageError(f"einsum: subscripts are letters, with at most one '...', not {term!r}")
    between = range(-ellipsis_rank, 0) if parts[2] else ()
    return (*map(_LETTERS.index, parts[1]), *between, *map(_LETTERS.index, parts[3]))


def _output_of(term: str | None, inputs: tuple[Labels, ...]) -> Labels:
    every = [label for labels in inputs for label in labels]
    if term is None:
        return tuple(sorted({label for label in every if label < 0 or every.count(label) == 1}))
    ellipsis_rank = -min([0, *every])
    output = _labels_of(term, ellipsis_rank)
    if ellipsis_rank and "..." not in term:
        raise UsageError(f"einsum: the output {term!r} needs a '...' for the {ellipsis_rank} unnamed axes")
    if len(set(output)) < len(output) or not set(every).issuperset(output):
        raise UsageError(f"einsum: the output {term!r} repeats a subscript, or has one that no operand has")
    return output


def _extents_of(terms: list[str], inputs: tuple[Labels, ...], shapes: tuple[Labels, ...]) -> dict[int, int]:
    extents: dict[int, int] = {}
    for term, labels, shape in zip(terms, inputs, shapes, strict=True):
        if len(labels) != len(shape):
            raise UsageError(f"einsum: the subscripts {term!r} do not fit an operand of shape {shape}")
        for label, extent in zip(labels, shape, strict=True):
            if extents.get(label, 1) == 1:
                extents[label] = extent
            if extent not in (1, extents[label]) or extent != shape[labels.index(label)]:
                name = _LETTERS[label] if label >= 0 else "..."
                raise UsageError(f"einsum: {name!r} has different lengths in {','.join(terms)!r} of {shapes}")
    return extents


@functools.lru_cache(maxsize=256)
def _plan_of(subscripts: str, shapes: tuple[Labels, ...]) -> _Plan:
    left, arrow, right = subscripts.replace(" ", "").partition("->")
    terms = left.split(",")
    if len(terms) != len(shapes):
        raise UsageError(f"einsum: {subscripts!r} is for {len(terms)} operands, but it got {len(shapes)}")
    inputs = tuple(
        _labels_of(term, len(shape) - len(term.replace("...", "")))
        for term, shape in zip(terms, shapes, strict=True)
    )
    output, extents = _output_of(right if arrow else None, inputs), _extents_of(terms, inputs, shapes)
    long = [
        {label for label, extent in zip(labels, shape, strict=True) if extent != 1}
        for labels, shape in zip(inputs, shapes, strict=True)
    ]
    shared = [frozenset(own & set(output).union(*long[:i], *long[i + 1 :])) for i, own in enumerate(long)]
    return _Plan(inputs, output, extents, cheapest_path(shared, frozenset(output), extents)[1])


def _given_path(optimize: Any, count: int) -> Path | None:
    if optimize is None or optimize in (False, True, "greedy", "optimal"):
        return None
    if not isinstance(optimize, list | tuple) or list(optimize[:1]) != ["einsum_path"]:
        raise unsupported("einsum", "optimize", optimize)
    path = tuple(map(tuple, optimize[1:]))
    for step in path:
        if not step or len(set(step) & set(range(count))) < len(step):
            raise UsageError(f"einsum: step {step} of the path does not pick among {count} operands")
        count -= len(step) - 1
    if count != 1:
        raise UsageError(f"einsum: the path {optimize} leaves {count} operands")
    return path


def _term_of(items: Array, labels: Labels) -> Term:
    """A view of the diagonal for each repeated label, without the axes of one item, which broadcast."""
    shape = items.shape
    if 1 not in shape and len(set(labels)) == len(labels):
        return Term(items, labels)
    extents = {label: extent for label, extent in zip(labels, shape, strict=True) if extent != 1}
    steps = list(zip(labels, items._value.strides, strict=True))
    strides = [sum(stride for each, stride in steps if each == label) for label in extents]
    return Term(holding(items._value.restrided(list(extents.values()), strides)), tuple(extents))


def _needed(output: Labels, others: list[Term]) -> list[int]:
    return list(dict.fromkeys([*output, *(label for each in others for label in each.labels)]))


def _summed_but(term: Term, kept: list[int]) -> Term:
    axes = tuple(axis for axis, label in enumerate(term.labels) if label not in kept)
    return Term(summed(term.items, axes), tuple(label for label in term.labels if label in kept))


def einsum(
    *operands: Any,
    out: Array | None = None,
    optimize: Any = False,
    dtype: DTypeLike | None = None,
    order: str = "K",
    casting: str = "safe",
) -> Array:
    """Sums of products, as in `einsum("ij,jk->ik", a, b)` or `einsum(a, [0, 1], b, [1, 2], [0, 2])`.

    Operands are paired in a cheap order whatever `optimize` is, unless that is a path from
    `numpy.einsum_path`. One operand with nothing to sum gives a view.
    """
    if order not in ("K", "C", "A", None):
        raise unsupported("einsum", "order", order)
    if len(operands) < 2:
        raise UsageError("einsum: it takes subscripts and at least one operand")
    if isinstance(operands[0], str):
        subscripts, given = operands[0], arrays(*operands[1:])
    else:
        subscripts = ",".join(map(_spelled, operands[1::2]))
        subscripts += "->" + _spelled(operands[-1]) if len(operands) % 2 else ""
        given = arrays(*operands[:-1:2])
    plan = _plan_of(subscripts, tuple(each.shape for each in given))
    path = _given_path(optimize, len(given)) or plan.path

    if dtype is None:
        dtype = result_type(*given, *([] if out is None else [out]))
    given = [cast_for("einsum", each, dtype, casting) for each in given]
    wanted = given[0].dtype
    terms = [_term_of(viewable(each), labels) for each, labels in zip(given, plan.inputs, strict=True)]
    kept = [_needed(plan.output, terms[:i] + terms[i + 1 :]) for i in range(len(terms))]
    if len(terms) > 2 or any(not set(own).issuperset(x.labels) for x, own in zip(terms, kept, strict=True)):
        terms = [Term(widened(each.items), each.labels) for each in terms]
    terms = list(map(_summed_but, terms, kept))
    for step in path:
        picked = [terms.pop(position) for position in sorted(step, reverse=True)]
        while len(picked) > 1:
            a, b = picked.pop(), picked.pop()
            picked.append(contract(a, b, _needed(plan.output, terms + picked)))
        terms += picked
    result = as_type(terms[0].arranged(plan.output), wanted)
    if out is not None:
        result = cast_for("einsum", result, out.dtype, casting)
    return finish("einsum", result if result.ndim else +result, out)
