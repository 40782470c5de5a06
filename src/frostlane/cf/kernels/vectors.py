"""Instructions that the compiler does not find by itself. LLVM fits them to whatever processor there is."""

from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.extending import intrinsic

STRETCH = 64
# For each pattern of eight flags, the lanes that are flagged, and then the others.
_FLAGGED_FIRST = bytes(lane for flags in range(256) for lane in sorted(range(8), key=lambda bit: ~flags >> bit & 1))


def address_of(context: Any, builder: Any, array_type: Any, array: Any, first: Any, lanes: int) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    vector = ir.VectorType(context.get_data_type(array_type.dtype), lanes)
    return builder.bitcast(builder.gep(data, [first]), vector.as_pointer())


def vector_of(builder: Any, values: list[Any]) -> Any:
    vector = ir.Constant(ir.VectorType(values[0].type, len(values)), ir.Undefined)
    for lane, value in enumerate(values):
        vector = builder.insert_element(vector, value, ir.IntType(32)(lane))
    return vector


def spread(builder: Any, value: Any, lanes: int) -> Any:
    one = vector_of(builder, [value])
    return builder.shuffle_vector(one, one, ir.Constant(ir.VectorType(ir.IntType(32), lanes), None))


@intrinsic  # type: ignore[untyped-decorator]
def flags_from(_: Any, array: Any, first: Any, bound: Any) -> Any:
    """Bit b is set where `array[first + b]` is at least `bound` and not zero, for a stretch of 64 floats.

    `bound` is one number, or an array with one for each place.
    """
    each = isinstance(bound, types.Array)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def stretch_of(kind: Any, source: Any) -> Any:
            return builder.load(address_of(context, builder, kind, source, arguments[1], STRETCH), align=4)

        values = stretch_of(array, arguments[0])
        bounds = stretch_of(bound, arguments[2]) if each else spread(builder, arguments[2], STRETCH)
        reaching = builder.fcmp_ordered(">=", values, bounds)
        filled = builder.fcmp_ordered("!=", values, ir.Constant(values.type, None))
        return builder.bitcast(builder.and_(reaching, filled), ir.IntType(STRETCH))

    return types.uint64(array, types.int64, bound if each else array.dtype), generate


@intrinsic  # type: ignore[untyped-decorator]
def move_flagged(_: Any, array: Any, first: Any, flags: Any, to: Any) -> Any:
    """Close up the flagged places of the stretch at `first`, from `to` on, which is no later.

    What follows them is spoilt, as far as the end of the stretch. For numbers of 32 bits.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data, start, bits, target = arguments
        # LLVM's own `vector.compress` moves lane by lane wherever there is no AVX-512. This is one shuffle.
        lanes, number, byte, word = 8, start.type, ir.IntType(8), ir.IntType(32)
        orders = context.insert_const_bytes(builder.module, _FLAGGED_FIRST)
        orders = builder.bitcast(orders, ir.VectorType(byte, lanes).as_pointer())
        for step in range(0, STRETCH, lanes):
            some = builder.and_(builder.lshr(bits, number(step)), number(255))
            order = builder.zext(builder.load(builder.gep(orders, [some]), align=1), ir.VectorType(word, lanes))
            source = address_of(context, builder, array, data, builder.add(start, number(step)), lanes)
            values = builder.load(source, align=4)
            picked = [builder.extract_element(values, builder.extract_element(order, word(at))) for at in range(lanes)]
            builder.store(vector_of(builder, picked), address_of(context, builder, array, data, target, lanes), align=4)
            target = builder.add(target, builder.ctpop(some))

    return types.void(array, types.int64, types.uint64, types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def larger(_: Any, a: Any, b: Any) -> Any:
    """Of two floats that are not NaN. Stored over one of them, `max` becomes a masked store, which is slow on AMD."""

    def generate(context: Any, builder: Any, signature: Any, pair: Any) -> Any:
        kind = ir.FunctionType(pair[0].type, [pair[0].type] * 2)
        maximum = builder.module.declare_intrinsic("llvm.maxnum", [pair[0].type], kind)
        return builder.call(maximum, pair, fastmath=("nnan", "nsz"))

    return a(a, a), generate


@intrinsic  # type: ignore[untyped-decorator]
def trailing_zeros(_: Any, flags: Any) -> Any:
    """The number of the lowest bit that is set."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(0))

    return types.int64(types.uint64), generate


@intrinsic  # type: ignore[untyped-decorator]
def bit_count(_: Any, flags: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.uint64), generate


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_: Any, array: Any, place: Any) -> Any:
    """Start to bring `array[place]` into the cache. A place outside the array does no harm."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, number = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, number, number, number])
        address = builder.bitcast(address_of(context, builder, array, arguments[0], arguments[1], 1), pointer)
        # For reading, into the nearest cache, as data.
        hints = [number(0), number(3), number(1)]
        builder.call(builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind), [address, *hints])

    return types.void(array, types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def add_quadratics(_: Any, array: Any, first: Any, y: Any, constant: Any, linear: Any, square: Any) -> Any:
    """`array[first + lane] += constant[lane] + y * (linear[lane] + y * square[lane])`, for tuples of floats."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        lanes = range(constant.count)
        address = address_of(context, builder, array, arguments[0], arguments[1], len(lanes))
        ys = vector_of(builder, [arguments[2]] * len(lanes))
        a, b, c = (
            vector_of(builder, [builder.extract_value(terms, lane) for lane in lanes]) for terms in arguments[3:]
        )
        term = builder.fadd(a, builder.fmul(ys, builder.fadd(b, builder.fmul(ys, c))))
        builder.store(builder.fadd(builder.load(address, align=8), term), address, align=8)

    return types.void(array, types.int64, types.float64, constant, linear, square), generate
