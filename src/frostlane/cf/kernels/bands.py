"""A band of numbers as one value that kernels add and multiply, so that running sums stay in vector registers.

A band holds 16 doubles or, if it is made from whole numbers, 64 of those with 16 bits each.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.extending import intrinsic, models, overload, register_model

from frostlane.cf.kernels.vectors import address_of, spread

BAND = 16
BYTE_BAND = 64


class _BandType(types.Type):  # type: ignore[misc]
    def __init__(self, element: Any, lanes: int) -> None:
        super().__init__(f"Band({lanes} x {element})")
        self.vector = ir.VectorType(element, lanes)


_DOUBLES, _WHOLE = _BandType(ir.DoubleType(), BAND), _BandType(ir.IntType(16), BYTE_BAND)


@register_model(_BandType)
class _BandModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, kind.vector)


@intrinsic  # type: ignore[untyped-decorator]
def band_of(_: Any, value: Any) -> Any:
    """The same value in every lane."""
    kind, number = (_WHOLE, types.uint16) if value == types.uint8 else (_DOUBLES, types.float64)
    return kind(number), lambda context, builder, signature, arguments: spread(builder, arguments[0], kind.vector.count)


@intrinsic  # type: ignore[untyped-decorator]
def band_at(_: Any, array: Any, first: Any) -> Any:
    kind = _WHOLE if isinstance(array.dtype, types.Integer) else _DOUBLES

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        band = builder.load(address_of(context, builder, array, arguments[0], arguments[1], kind.vector.count), align=1)
        widened = builder.zext if kind == _WHOLE else builder.fpext
        return band if band.type == kind.vector else widened(band, kind.vector)

    return kind(array, types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def store_band(_: Any, array: Any, first: Any, band: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(
            arguments[2], address_of(context, builder, array, arguments[0], arguments[1], band.vector.count), align=1
        )

    return types.void(array, types.int64, band), generate


@intrinsic  # type: ignore[untyped-decorator]
def resume_sums(_: Any, sums: Any, first: Any) -> Any:
    """The band to go on adding to. Doubles go on from their sums, to keep the order; whole numbers start from zero."""
    kind = _WHOLE if isinstance(sums.dtype, types.Integer) else _DOUBLES

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if kind == _WHOLE:
            return ir.Constant(kind.vector, None)
        return builder.load(address_of(context, builder, sums, arguments[0], arguments[1], BAND), align=1)

    return kind(sums, types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def store_sums(_: Any, sums: Any, first: Any, band: Any) -> Any:
    """End what `resume_sums` began. Whole numbers are added to their sums, which are wider."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array, place, values = arguments
        address = address_of(context, builder, sums, array, place, band.vector.count)
        if band == _WHOLE:
            earlier = builder.load(address, align=1)
            values = builder.add(earlier, builder.zext(values, earlier.type))
        builder.store(values, address, align=1)

    return types.void(sums, types.int64, band), generate


def _define(operation: Callable[[Any, Any], Any], instructions: dict[_BandType, str]) -> None:
    @intrinsic  # type: ignore[untyped-decorator]
    def lane_by_lane(_: Any, left: Any, right: Any) -> Any:
        return left(left, left), lambda context, builder, signature, pair: getattr(builder, instructions[left])(*pair)

    @overload(operation)
    def on_bands(left, right):  # type: ignore[no-untyped-def]  # Numba compares annotations with the lambda's.
        return (lambda left, right: lane_by_lane(left, right)) if left == right and left in instructions else None


_define(operator.add, {_DOUBLES: "fadd", _WHOLE: "add"})
_define(operator.sub, {_DOUBLES: "fsub"})
_define(operator.mul, {_DOUBLES: "fmul", _WHOLE: "mul"})
_define(operator.truediv, {_DOUBLES: "fdiv"})
