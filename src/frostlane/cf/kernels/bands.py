"""A band of 16 doubles as one value that kernels add and multiply, so that running sums stay in vector registers."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.extending import intrinsic, models, overload, register_model

from frostlane.cf.kernels.vectors import address_of, vector_of

BAND = 16


class _BandType(types.Type):  # type: ignore[misc]
    pass


_BAND = _BandType("Band")


@register_model(_BandType)
class _BandModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, ir.VectorType(ir.DoubleType(), BAND))


@intrinsic  # type: ignore[untyped-decorator]
def band_of(_: Any, value: Any) -> Any:
    """The same value in every lane."""
    return _BAND(types.float64), lambda context, builder, signature, arguments: vector_of(builder, [*arguments] * BAND)


@intrinsic  # type: ignore[untyped-decorator]
def band_at(_: Any, array: Any, first: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        band = builder.load(address_of(context, builder, array, arguments[0], arguments[1], BAND), align=4)
        return band if array.dtype == types.float64 else builder.fpext(band, context.get_value_type(_BAND))

    return _BAND(array, types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def store_band(_: Any, array: Any, first: Any, band: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], address_of(context, builder, array, arguments[0], arguments[1], BAND), align=8)

    return types.void(array, types.int64, _BAND), generate


def _define(operation: Callable[[Any, Any], Any], instruction: str) -> None:
    @intrinsic  # type: ignore[untyped-decorator]
    def lane_by_lane(_: Any, left: Any, right: Any) -> Any:
        return _BAND(_BAND, _BAND), lambda context, builder, signature, pair: getattr(builder, instruction)(*pair)

    @overload(operation)
    def on_bands(left, right):  # type: ignore[no-untyped-def]  # Numba compares annotations with the lambda's.
        return (lambda left, right: lane_by_lane(left, right)) if left == right == _BAND else None


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
