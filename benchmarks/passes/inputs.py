"""Programs whose number of ops is in proportion to `size`."""

from __future__ import annotations

CALL = "call @f{}(%p, %x{}) : (i1, i32) -> i32"
BRANCHING = """
func.func {visibility} @f{number}(%p: i1, %x0: i32) -> i32 {{
  cf.cond_br %p, ^early, ^late
^early:
  return %x0 : i32
^late:
  %y = {work}
  return %y : i32
}}"""


def chain(size: int) -> str:
    """Each function has two returns, and calls the next."""
    links = (
        BRANCHING.format(
            visibility="private" if n else "", number=n, work=CALL.format(n + 1, 0)
        )
        for n in range(size)
    )
    return "".join(links) + f"func.func private @f{size}(i1, i32) -> i32"


def many_calls(size: int) -> str:
    """One block calls a function of several blocks again and again."""
    work = "arith.muli %x0, %x0 : i32"
    calls = "".join(f"%x{n + 1} = {CALL.format(0, n)}\n" for n in range(size))
    caller = f"func.func @main(%p: i1, %x0: i32) {{ {calls} return }}"
    return BRANCHING.format(visibility="private", number=0, work=work) + caller


def long_loop(size: int) -> str:
    """Its whole body is constant."""
    body = "".join(
        f"%x{n + 1} = arith.addi %x{n}, %x0 : i32\n" for n in range(5 * size)
    )
    return f"""func.func @f(%n: index) {{
      %x0 = arith.constant 3 : i32
      scf.for %i = %n to %n step %n {{ {body} }}
      return
    }}"""


def _steps(step: str, size: int) -> str:
    """Copies of it, in which `$` is the copy's number and `@@` the next."""
    return "".join(
        step.replace("$", str(n)).replace("@@", str(n + 1)) + "\n" for n in range(size)
    )


def _function(type: str, body: str, size: int, name: str = "f") -> str:
    """From `%x0` to the value whose number is `size`."""
    arguments = f"%x0: {type}, %n: index, %p: i1, %m: memref<?xi32>"
    return f"func.func @{name}({arguments}) -> {type} {{ {body} return %x{size} : {type} }}"


def _loop(type: str, work: str) -> str:
    return f"""%x@@ = scf.for %i = %n to %n step %n iter_args(%y = %x$) -> ({type}) {{
      %z = {work}
      scf.yield %z : {type}
    }}"""


def loops_in_a_row(size: int) -> str:
    step = _loop("i32", "arith.muli %y, %x0 : i32")
    return _function("i32", _steps(step, size), size)


def deep_nest(size: int) -> str:
    """Regions nest at most 200 deep, so its depth is a sixth of `size`."""
    depth = max(size // 6, 1)
    head = """scf.for %i$ = %n to %n step %n {
    %at@@ = arith.addi %at$, %i$ : index
    %y$ = arith.muli %x0, %x0 : i32"""
    store = f"memref.store %y{depth - 1}, %m[%at{depth}] : memref<?xi32>"
    body = (
        f"%at0 = arith.constant 0 : index {_steps(head, depth)} {store} {'}' * depth}"
    )
    return _function("i32", body, 0)


def many_functions(size: int) -> str:
    body = _steps("%x@@ = arith.muli %x0, %x0 : i32", 3)
    return "".join(_function("i32", body, 3, f"f{n}") for n in range(size))


def long_block(size: int) -> str:
    step = """%a$ = memref.load %m[%n] : memref<?xi32>
    %v$ = vector.broadcast %a$ : i32 to vector<4xi32>
    %x@@ = arith.addi %x$, %v$ : vector<4xi32>"""
    return _function("vector<4xi32>", _steps(step, size), size)


def _polynomials(step: str, size: int) -> str:
    return "!p = !poly.poly<1>\n" + _function("!p", _steps(step, size), size)


def sums(size: int) -> str:
    return _polynomials("%x@@ = poly.add %x$, %x0 : !p, !p", size)


def sums_in_loops(size: int) -> str:
    return _polynomials(_loop("!p", "poly.add %y, %x0 : !p, !p"), size)


def sums_in_blocks(size: int) -> str:
    step = """%y$ = poly.add %x$, %x0 : !p, !p
    cf.cond_br %p, ^b$(%y$ : !p), ^b$(%x0 : !p)
    ^b$(%x@@: !p):"""
    return _polynomials(step, size)


def common_factors(size: int) -> str:
    step = """%a$ = poly.mul %x$, %k : !p, !poly.poly<0>
    %b$ = poly.mul %x0, %k : !p, !poly.poly<0>
    %x@@ = poly.add %a$, %b$ : !p, !p"""
    body = "%k = poly.constant #poly.terms<3> : !poly.poly<0>\n" + _steps(step, size)
    return "!p = !poly.poly<1>\n" + _function("!p", body, size)


def _arrays(type: str, step: str, size: int) -> str:
    return f"""!t = {type}
    toy.func @f(%a: tensor<2x2xf64>) -> tensor<2x2xf64> {{
      %x0 = toy.cast %a : tensor<2x2xf64> to !t
      {_steps(step, size)}
      %r = toy.cast %x{size} : !t to tensor<2x2xf64>
      toy.return %r : tensor<2x2xf64>
    }}"""


def shaped_arrays(size: int) -> str:
    return _arrays("tensor<2x2xf64>", "%x@@ = toy.add %x$, %x0 : (!t, !t) -> !t", size)


def unshaped_arrays(size: int) -> str:
    step = """%y$ = toy.transpose %x$ : !t to !t
    %x@@ = toy.add %y$, %x0 : (!t, !t) -> !t"""
    return _arrays("tensor<*xf64>", step, size)


def matmuls(size: int) -> str:
    step = "linalg.matmul ins(%x0, %x0 : !m, !m) outs(%x0 : !m)"
    return "!m = memref<?x4xf32>\n" + _function("!m", _steps(step, size // 4), 0)


def _tensors(step: str, size: int) -> str:
    return "!t = tensor<?x4xf32>\n" + _function("!t", _steps(step, size), size)


def tensor_sums(size: int) -> str:
    return _tensors("%x@@ = arith.addf %x$, %x0 : !t", size // 4)


def softmaxes(size: int) -> str:
    step = "%x@@ = linalg.softmax dimension(1) ins(%x$ : !t) outs(%x0 : !t) -> !t"
    return _tensors(step, size // 4)


def _calls(dialect: str, size: int) -> str:
    """Each function calls the next."""
    link = f"""{dialect}.func @f$(%x: !t) -> !t {{
      %y = {dialect}.call @f@@(%x) : (!t) -> !t
      {dialect}.return %y : !t
    }}"""
    return _steps(link, size) + f"{dialect}.func private @f{size}(!t) -> !t"


def polynomial_calls(size: int) -> str:
    return "!t = !poly.poly<1>\n" + _calls("func", size)


def array_calls(size: int) -> str:
    return "!t = tensor<2x2xf64>\n" + _calls("toy", size)


def tensor_tiles(size: int) -> str:
    work = """tensor.extract_slice %y[%i, 0] [1, 4] [1, 1] : !t to tensor<4xf32>
      %w = arith.addf %z, %z : tensor<4xf32>
      %v = tensor.insert_slice %w into %y[%i, 0] [1, 4] [1, 1] : tensor<4xf32> into !t"""
    return _tensors(_loop("!t", work).replace("yield %z", "yield %v"), size // 4)


def tensors_in_blocks(size: int) -> str:
    step = """%y$ = arith.addf %x$, %x0 : !t
    cf.cond_br %p, ^b$(%y$ : !t), ^b$(%x0 : !t)
    ^b$(%x@@: !t):"""
    return _tensors(step, size // 4)


def tensor_choices(size: int) -> str:
    step = """%y$ = linalg.add ins(%x$, %x0 : !t, !t) outs(%x0 : !t) -> !t
    %x@@ = arith.select %p, %x$, %y$ : !t"""
    return _tensors(step, size // 4)
