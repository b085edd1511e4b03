"""What linalg's ops compute on buffers, against NumPy and stock MLIR."""

import numpy as np
import pytest

from odsgen.dialects import linalg
from odsgen.dialects.pipeline import Error, compile, parse, run_passes, to_text
from odsgen.generator.api import load
from tests.compiler.ir.support import stock

RANDOM = np.random.default_rng(0)
ELEMENTS = {"int8": "i8", "int32": "i32", "float32": "f32", "float64": "f64"}


def integers(*shape, dtype=np.float32):
    return RANDOM.integers(-9, 9, shape).astype(dtype)


def function(name, op, inputs, output):
    """`op` has `OPERANDS` where they go. Every size is dynamic."""
    types = [
        f"memref<{'?x' * a.ndim}{ELEMENTS[a.dtype.name]}>" for a in (*inputs, output)
    ]
    names = [f"%a{at}" for at in range(len(types))]
    ins = f"ins({', '.join(names[:-1])} : {', '.join(types[:-1])})" * bool(inputs)
    op = op.replace("OPERANDS", f"{ins} outs({names[-1]} : {types[-1]})")
    arguments = ", ".join(map(": ".join, zip(names, types, strict=True)))
    return f"func.func @{name}({arguments}) {{\n{op}\nreturn\n}}\n"


def softmax(x, axis):
    powers = np.exp(x - x.max(axis, keepdims=True))
    return powers / powers.sum(axis, keepdims=True)


def cases():
    """An op, its inputs, what its output starts as, and what NumPy makes that."""
    a, b, c = integers(3, 4), integers(4, 5), integers(3, 5)
    yield "linalg.matmul OPERANDS", [a, b], c, c + a @ b
    yield "linalg.matmul OPERANDS", [a[:, :0], b[:0]], c, c
    yield "linalg.dot OPERANDS", [a[0], a[1]], np.ones((), "f"), 1 + a[0] @ a[1]
    p, q, r = a.astype("i1"), b.astype("i1"), c.astype("i4")
    unsigned = "linalg.matmul {cast = #linalg.type_fn<cast_unsigned>} OPERANDS"
    yield unsigned, [p, q], r, r + p.view("u1").astype("i4") @ q.view("u1")
    cube = integers(2, 3, 4)
    turned = cube.transpose(2, 0, 1).copy()
    yield "linalg.transpose OPERANDS permutation = [2, 0, 1]", [
        cube
    ], 0 * turned, turned
    spread = np.broadcast_to(cube[:, :1], cube.shape)
    yield "linalg.broadcast OPERANDS dimensions = [1]", [
        cube[:, 0].copy()
    ], cube, spread
    reduce = "linalg.reduce { arith.subf } OPERANDS dimensions = [0, 2]"
    yield reduce, [cube], c[:, 0].copy(), c[:, 0] - cube.sum((0, 2))
    yield "linalg.map { arith.subf } OPERANDS", [a, a * a], a, a - a * a
    yield "linalg.sqrt OPERANDS", [abs(a)], a, np.sqrt(abs(a))
    yield "linalg.softmax dimension(1) OPERANDS", [cube * 20], cube, softmax(
        cube * 20, 1
    )
    yield "linalg.softmax dimension(0) OPERANDS", [a[0]], a[0], softmax(a[0], 0)
    image, window, small = integers(1, 9, 2), integers(3), np.full((1, 3, 2), -5, "f")
    steps = "{strides = dense<2> : tensor<1xi64>, dilations = dense<2> : tensor<1xi64>}"
    most = np.max([small, *(image[:, at : at + 5 : 2] for at in (0, 2, 4))], axis=0)
    yield f"linalg.pooling_nwc_max {steps} OPERANDS", [image, window], small, most
    generic = """linalg.generic {iterator_types = ["parallel", "parallel"], indexing_maps = [
        affine_map<(i, j) -> ((i - j) mod 3, (j - 2) floordiv 2 + (i - 1) ceildiv 2 + 1)>,
        affine_map<(i, j) -> (i, j)>]} OPERANDS {
      ^bb0(%x: i32, %old: i32):
        %j = linalg.index 1 : index
        %column = arith.index_cast %j : index to i32
        %sum = arith.addi %x, %column : i32
        linalg.yield %sum : i32
      }"""
    i, j = np.indices(r.shape)
    yield generic, [r], r, r[(i - j) % 3, (j - 2) // 2 - (1 - i) // 2 + 1] + j


def test_against_numpy():
    listed = list(cases())
    kernel = compile("".join(function(f"f{n}", *c[:3]) for n, c in enumerate(listed)))
    for at, (op, inputs, start, expected) in enumerate(listed):
        output = start.copy()
        getattr(kernel, f"f{at}")(*(given.copy() for given in inputs), output)
        np.testing.assert_allclose(output, expected, rtol=1e-5, atol=1e-30, err_msg=op)


def named_ops():
    """Each op that states its indices, with operands of the ranks that those give."""
    for name in linalg.DIALECT.op_names:
        answers = linalg.DIALECT.op_class(name)._definition.interfaces
        if linalg.Indexed in answers:
            *inputs, output = answers[linalg.Indexed]["indices"](None)
            sums = inputs[0].count("+") * (not name.endswith("d"))
            steps = ", ".join(
                f"{key} = dense<{numbers[:sums]}> : tensor<{sums}xi64>"
                for key, numbers in (("strides", [2, 3, 4]), ("dilations", [5, 6, 7]))
            )
            arrays = [np.zeros([1] * len(i.replace(" + ", "").split())) for i in inputs]
            result = np.zeros([1] * len(output.split()), "i4")
            op = f"{name} {{{steps * bool(sums)}}} OPERANDS"
            yield function(name[7:], op, [a.astype("i1") for a in arrays], result)
        elif linalg.Computes in answers and name != "linalg.elementwise":
            kind = str(answers[linalg.Computes]["kind"](None))
            array = np.zeros(1, "i4" if "unsigned" in kind else "f")
            inputs = [array] * (1 + (kind in map(str, linalg.BinaryFn)))
            if kind != "select":
                yield function(name[7:], f"{name} OPERANDS", inputs, array)


RANDOM_FILL = """func.func @random(%x: f64, %y: f64, %seed: i32, %m: memref<4x4xf32>) {
  linalg.fill_rng_2d ins(%x, %y, %seed : f64, f64, i32) outs(%m : memref<4x4xf32>)
  return
}"""


def test_each_named_op_has_the_maps_and_the_body_that_stock_gives_it():
    text, flag = "".join(named_ops()) + RANDOM_FILL, "linalg-generalize-named-ops"
    module = parse(text)
    run_passes(module, flag)
    ours = to_text(module)
    assert ours.count("linalg.generic") == text.count("func.func") > 80
    assert stock(ours, "--canonicalize") == stock(text, f"--{flag}", "--canonicalize")


def test_an_op_of_a_user_is_verified_and_lowered(tmp_path):
    (path := tmp_path / "d.ods").write_text("""
        dialect d
        use arith
        use linalg
        op outer(a: MemRef, b: MemRef, into: MemRef) {
          is linalg.Indexes
          implements linalg.Structured(
            inputs = [a, b],
            outputs = [into],
            maps = [projection(2, [0]), projection(2, [1]), projection(2, [0, 1])],
            iterators = repeat(linalg.IteratorType.parallel, 2),
            body = do(x, y, _): arith.mulf(x, y),
          )
        }""")
    text = """func.func @f(%a: memref<2xf32>, %b: memref<3xf32>, %c: memref<2x3xf32>) {
      d.outer %a, %b, %c : (memref<2xf32>, memref<3xf32>, memref<2x3xf32>) -> ()
      return
    }"""
    a, b, c, d = integers(2), integers(3), integers(2, 3), load(path)
    compile(text, dialects=[d]).f(a, b, c)
    assert (c == np.outer(a, b)).all()
    with pytest.raises(Error, match="operand 2, memref<3x3xf32>, does not fit"):
        parse(text.replace("2x3", "3x3"), dialects=[d])
