"""Attributes and types are read, refused and spelt as stock MLIR has them."""

import random
import struct

import pytest
from xdsl.dialects.builtin import StringAttr, VectorType, f64, f128

from odsgen.compiler.ir.parsing.module_parser import ModuleParser
from odsgen.compiler.ir.printing.printer import print_module
from odsgen.generator.runtime.attributes.attribute_printer import attribute_text
from odsgen.generator.runtime.attributes.dense import dense_elements, dense_numbers
from odsgen.generator.runtime.attributes.float_bits import ratio_to_bits
from odsgen.generator.runtime.support.diagnostics import Source
from tests.compiler.ir.support import (
    CONTEXT,
    faults,
    parse,
    stock,
    stock_error_lines,
    with_attribute,
)

LEGAL = r"""
255 : i8
255 : ui8
-128 : si8
1 : ui1
1 : i1
0 : i0
18446744073709551615
-9223372036854775808 : index
0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF0 : i128
-0.0 : f32
1.0e400
1.0e30 : f16
0x7FA00001 : f32
0xFFC1 : bf16
0x7FFFF : tf32
0.1 : f80
0.1 : f128
-1.5 : f128
4.9e-324 : f128
0x3FFF8000000000000000 : f80
0x7FFF8000000000000000000000000000 : f128
0.3 : f8E4M3FN
[1, 2.0, 3 : i32, 0x7FF0000000000000 : f64, true, {b = 1, a, "c d" = unit}]
"caf\C3\A9 \"\\\n é"
"\FF\00"
@"caf\C3\A9"::@b
dense<[0x7FC00001, 0x3F800000, 2.0]> : vector<3xf32>
dense<[0.0, -0.0]> : vector<2xf64>
dense<[[1, 2, 3], [4, 5, -6]]> : tensor<2x3xi24>
dense<[[7]]> : tensor<1x1xindex>
dense<[true, false]> : vector<2xi1>
dense<1.0> : vector<[4]xf32>
dense<[1.5, 0.1]> : vector<2xf80>
dense<[1.5, 0.1]> : vector<2xf128>
dense<[1, -170141183460469231731687303715884105728]> : vector<2xi128>
dense<[(1.0, 2.0), (3.0, 4.0)]> : tensor<2xcomplex<f32>>
dense<(1, 2)> : tensor<2xcomplex<i8>>
dense<[[], []]> : tensor<2x0xi8>
dense<> : tensor<0xi8>
dense<"0x05"> : vector<3xi1>
dense<"0xFF"> : vector<30xi1>
dense<"0x0100000200FF"> : vector<2xi24>
dense<"0x0000803F"> : vector<3xf32>
array<i8>
array<i1: true, false>
array<i24: 1, -2, 3>
array<i128: -1>
array<f32: 0x7F800000, 1.5>
array<f80: 1.0>
memref<2xf32, 0>
memref<2x?xf32, strided<[?, 1], offset: 4>, 3>
memref<2xf32, affine_map<(d0) -> (d0)>, 1 : i32>
memref<*xvector<2xi8>, "a">
tensor<0x?x!llvm.ptr>
vector<[2]x4x!llvm.ptr>
(i32, () -> ()) -> (() -> i8)
!t.opaque<a -> "b>", [1]>
""".strip().splitlines()

ILLEGAL = r"""
256 : i8
-129 : i8
128 : si8
-1 : ui8
9223372036854775808 : index
18446744073709551616
1.0 : i32
1 : f32
1 : none
-0x7F : f32
0x100000000 : f32
"\q"
"open
{a, a}
{"" = 1}
dense<1> : vector<2xf32>
dense<true> : vector<2xi8>
dense<256> : vector<2xi8>
dense<[1, 2]> : vector<3xi8>
dense<[[1], 2]> : vector<2x1xi8>
dense<> : vector<2xi8>
dense<1> : tensor<?xi8>
dense<1> : i8
dense<"0x010203"> : vector<2xi8>
dense<"12"> : vector<1xi8>
array<i3: 1>
array<i1: 1>
-0 : i8
array<f32: 1>
i16777216
vector<0xi8>
vector<?xi8>
vector<2xvector<2xi8>>
vector<2xcomplex<f32>>
vector<2x!llvm.struct<()>>
vector<99999999999999999999xi8>
tensor<2xtensor<2xi8>>
memref<2xtuple<>>
memref<2xf32, strided<[1, 1]>>
memref<2xf32, affine_map<(d0, d1) -> (d0)>>
memref<2xf32, 1.0>
complex<index>
#missing
!missing
loc(#missing)
""".strip().splitlines()


def assert_printed_as_stock(attributes):
    text = "\n".join(map(with_attribute, attributes))
    expected = stock(text)
    assert print_module(parse(text)).splitlines() == expected.splitlines()
    assert print_module(parse(expected)).splitlines() == expected.splitlines()


def test_legal_attributes_print_as_stock():
    assert_printed_as_stock(LEGAL)


def test_random_floats_print_as_stock():
    rng = random.Random(1)
    widths = {"f8E4M3FN": 7, "f16": 16, "bf16": 16, "f32": 32, "f64": 64}
    patterns = [
        f"0x{rng.getrandbits(width):X} : {type}"
        for type, width in widths.items()
        for _ in range(200)
    ]
    decimals = [
        f"{rng.uniform(-10, 10):.{rng.randint(1, 12)}f}e{rng.randint(-9, 20)} : {type}"
        for type in ("bf16", "f32", "f64", "f80", "f128")
        for _ in range(200)
    ]
    text = "\n".join(map(with_attribute, patterns + decimals))
    assert print_module(parse(text)).splitlines() == stock(text).splitlines()


def test_long_dense_constants_use_stock_hexadecimal():
    rng = random.Random(2)
    ranges = {"i1": (0, 1), "i4": (-8, 7), "i24": (-9, 9), "ui8": (0, 255)}
    ranges |= {"i32": (-9, 9), "i65": (-9, 9), "index": (-9, 9)}
    lists = {
        type: [rng.randint(*bounds) for _ in range(101)]
        for type, bounds in ranges.items()
    }
    for type in ("f16", "tf32", "f80", "f128"):
        lists[type] = [rng.randint(-99, 99) / 8 for _ in range(101)]
    assert_printed_as_stock(
        f"dense<{values}> : tensor<101x{type}>" for type, values in lists.items()
    )


def test_stock_refuses_what_we_call_illegal():
    lines = stock_error_lines([with_attribute(each) for each in ILLEGAL])
    assert dict(zip(ILLEGAL, lines, strict=True)) == dict.fromkeys(ILLEGAL, 1)


@pytest.mark.parametrize("attribute", ILLEGAL)
def test_an_illegal_attribute_is_refused_where_it_stands(attribute):
    text = with_attribute(attribute)
    [fault] = faults(text)
    assert fault.place.start >= text.index(" = ") + 3
    assert "malformed" not in fault.message


def test_every_bit_of_a_wide_float_is_kept():
    rng = random.Random(3)
    patterns = [
        (rng.getrandbits(width) >> rng.choice([0, 0, 16, 70]) | top, f"f{width}")
        for width, top in ((80, 1 << 63), (128, 0), (128, 0x7FFF << 112))
        for _ in range(60)
    ]
    forms = ("0x{:X} : {}", "dense<0x{:X}> : vector<2x{}>", "array<{1}: 0x{0:X}>")
    text = "\n".join(
        with_attribute(form.format(*each)) for each in patterns for form in forms
    )
    assert stock(print_module(parse(text))) == stock(text)


def test_wide_floats_with_one_nearest_double_differ():
    one = 0x3FFF << 112
    text = "\n".join(with_attribute(f"0x{one + n:X} : f128") for n in (0, 1, 2, 2))
    assert len({op.attributes["a"] for op in parse(text).ops}) == 3


def test_a_ratio_rounds_as_the_processor_does():
    rng = random.Random(4)
    for _ in range(500):
        above, below = rng.randint(-(2**53), 2**53), rng.randint(1, 2**53)
        scale = 2 ** rng.choice([0, 0, 1030, 1070])
        [expected] = struct.unpack("<Q", struct.pack("<d", above / (below * scale)))
        assert ratio_to_bits(above, below * scale, f64) == expected


def test_escaped_utf8_is_a_string():
    [op] = parse(with_attribute(r'"\C3\A9"')).ops
    assert op.attributes["a"] == StringAttr("é")


def test_a_number_of_a_known_type_needs_no_suffix():
    parser = ModuleParser(Source("text", "i1 true f32 0x3F800000 si8 -3"), CONTEXT)
    numbers = [parser.parse_number_attribute(parser.parse_type()) for _ in range(3)]
    assert list(map(attribute_text, numbers)) == [
        "true",
        "1.000000e+00 : f32",
        "-3 : si8",
    ]


def test_wide_elements_can_be_built_and_read():
    splat = dense_elements(VectorType(f128, [2]), [0.5])
    assert dense_numbers(splat) == [0.5, 0.5]
    assert attribute_text(splat) == "dense<5.000000e-01> : vector<2xf128>"
