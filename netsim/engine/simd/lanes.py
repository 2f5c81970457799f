"""A numba type that holds eight numbers, so that scalar-looking code runs eight at a time.

Arithmetic and comparisons work lane by lane, and a plain number stands for eight copies of
itself. Leaving this to the compiler's vectoriser proved fragile: it gives up on loops whose
arrays might overlap, and on recurrences such as a banded solve.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

LANES = 8  # One AVX-512 register of doubles,
WORD_LANES = 16  # and one of 32-bit random words.
Lanes: TypeAlias = Any


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, count: int = LANES) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"Lanes({count} of {dtype})")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: _LanesType) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.count))


_DOUBLES, _MASK = _LanesType(types.float64), _LanesType(types.boolean)


def _primitive(name: str, result: Callable[..., Any], emit: Callable[..., Any], arity: int) -> Any:
    """A function for compiled code alone, from its result's type and the IR that it emits."""

    def function(*args: Any) -> Any:
        raise NotImplementedError(f"{name} runs only in compiled code.")

    function.__name__ = name
    _define(function, result, emit, [(types.Any,) * arity])
    return function


def _define(function: Any, result: Any, emit: Any, signatures: list[tuple[Any, ...]]) -> None:
    typers = {
        1: lambda a: result(a),
        2: lambda a, b: result(a, b),
        3: lambda a, b, c: result(a, b, c),
    }
    type_callable(function)(lambda context: typers[len(signatures[0])])
    for signature in signatures:
        lower_builtin(function, *signature)(emit)


def _common(*given: Any) -> _LanesType | None:
    return next((each for each in given if isinstance(each, _LanesType)), None)


def _spread(context: Any, builder: Any, value: Any, given: Any, lanes: Any) -> Any:
    if isinstance(given, _LanesType):
        return value
    empty = ir.Constant(context.get_value_type(lanes), None)
    first = builder.insert_element(
        empty, context.cast(builder, value, given, lanes.dtype), ir.IntType(32)(0)
    )
    return builder.shuffle_vector(first, empty, ir.VectorType(ir.IntType(32), lanes.count)(None))


def _lane_by_lane(emit: Callable[..., Any]) -> Callable[..., Any]:
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes = _common(*signature.args)
        pairs = zip(args, signature.args, strict=True)
        return emit(builder, *(_spread(context, builder, *pair, lanes) for pair in pairs))

    return lower


def _operator(function: Any, on_floats: Any, on_bits: str, result: Any = _common) -> None:
    def emit(builder: Any, a: Any, b: Any) -> Any:
        is_bits = isinstance(a.type.element, ir.IntType)
        return getattr(builder, on_bits)(a, b) if is_bits else on_floats(builder, a, b)

    signatures = [(_LanesType, _LanesType), (_LanesType, types.Number), (types.Number, _LanesType)]
    _define(function, result, _lane_by_lane(emit), signatures)


def _arithmetic(name: str) -> Callable[..., Any]:
    return lambda builder, a, b: getattr(builder, name)(a, b, flags=["contract"])


def _comparison(symbol: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.fcmp_ordered(symbol, a, b)


for _name, _on_floats, _on_bits in [
    ("add", "fadd", "add"),
    ("sub", "fsub", "sub"),
    ("mul", "fmul", "mul"),
    ("truediv", "fdiv", ""),
    ("and", "", "and_"),
    ("or", "", "or_"),
    ("xor", "", "xor"),
    ("lshift", "", "shl"),
    ("rshift", "", "lshr"),
]:
    for _form in (f"__{_name}__", f"__i{_name}__"):
        _operator(getattr(operator, _form), _arithmetic(_on_floats), _on_bits)
for _name, _symbol in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "=="}.items():
    _operator(getattr(operator, _name), _comparison(_symbol), "", lambda *a: _common(*a) and _MASK)


_define(
    operator.invert, _common, _lane_by_lane(lambda builder, a: builder.not_(a)), [(_LanesType,)]
)


def _llvm_function(name: str, arity: int = 1) -> Any:
    def emit(builder: Any, *args: Any) -> Any:
        vector = args[0].type
        signature = ir.FunctionType(vector, [vector] * arity)
        full_name = f"llvm.{name}.v{vector.count}{vector.element.intrinsic_name}"
        return builder.call(
            cgutils.get_or_insert_function(builder.module, signature, full_name), args
        )

    return _primitive(name, _common, _lane_by_lane(emit), arity)


sqrt, absolute, floor = _llvm_function("sqrt"), _llvm_function("fabs"), _llvm_function("floor")
log, sin, power = _llvm_function("log"), _llvm_function("sin"), _llvm_function("pow", 2)
fused = _llvm_function("fma", 3)  # a * b + c, rounded once on any processor


def _address(context: Any, builder: Any, signature: Any, args: Any, lanes: _LanesType) -> Any:
    array = context.make_array(signature.args[0])(context, builder, args[0])
    index = context.cast(builder, args[1], signature.args[1], types.intp)
    vector = context.get_value_type(lanes)
    return builder.bitcast(builder.gep(array.data, [index]), vector.as_pointer())


def _load(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.load(_address(context, builder, signature, args, signature.return_type), align=4)


def _store(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    lanes = _common(signature.args[2]) or _LanesType(signature.args[0].dtype)
    value = _spread(context, builder, args[2], signature.args[2], lanes)
    builder.store(value, _address(context, builder, signature, args, lanes), align=4)
    return context.get_dummy_value()


def _prefetch(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    pointer, word = ir.IntType(8).as_pointer(), ir.IntType(32)
    kind = ir.FunctionType(ir.VoidType(), [pointer, word, word, word])
    address = builder.bitcast(_address(context, builder, signature, args, _DOUBLES), pointer)
    function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
    builder.call(function, [address, word(0), word(3), word(1)])  # To read, soon, as data
    return context.get_dummy_value()


def _where(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    pairs = zip(args[1:], signature.args[1:], strict=True)
    return builder.select(
        args[0], *(_spread(context, builder, *p, signature.return_type) for p in pairs)
    )


def _copies(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return _spread(context, builder, args[0], signature.args[0], _DOUBLES)


def _any(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    bits = builder.bitcast(args[0], ir.IntType(LANES))
    return builder.icmp_unsigned("!=", bits, bits.type(0))


def _first(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    bits = builder.zext(builder.bitcast(args[0], ir.IntType(LANES)), ir.IntType(64))
    return builder.cttz(bits, ir.IntType(1)(0))


def _lane(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.extract_element(*args)


def _conversion(instruction: str, dtype: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return getattr(builder, instruction)(args[0], context.get_value_type(signature.return_type))

    return _primitive(instruction, lambda a: _LanesType(dtype, a.count), emit, 1)


# load(array, i) and store(array, i, value) count i through a C-ordered array as if it were flat.
load = _primitive("load", lambda array, index: _LanesType(array.dtype), _load, 2)
load_words = _primitive("load", lambda array, index: _LanesType(array.dtype, WORD_LANES), _load, 2)
store = _primitive("store", lambda array, index, value: types.none, _store, 3)
# A hint that a load will follow. It does no harm past the end of the array.
prefetch = _primitive("prefetch", lambda array, index: types.none, _prefetch, 2)
where = _primitive("where", lambda mask, a, b: _common(a, b) or _DOUBLES, _where, 3)
copies = _primitive("copies", lambda number: _DOUBLES, _copies, 1)
any_lane = _primitive("any_lane", lambda mask: types.boolean, _any, 1)
first_lane = _primitive("first_lane", lambda mask: types.int64, _first, 1)
lane = _primitive("lane", lambda lanes, index: lanes.dtype, _lane, 2)

signed_to_single = _conversion("sitofp", types.float32)
single_to_double = _conversion("fpext", types.float64)
bits_of_single = _conversion("bitcast", types.uint32)
single_of_bits = _conversion("bitcast", types.float32)
bits_of_double = _conversion("bitcast", types.uint64)
double_of_bits = _conversion("bitcast", types.float64)
