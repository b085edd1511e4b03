"""Our verdict on a constraint string is LLVM's, but comes before LLVM and at the op."""

import json

import pytest

from tests.support.commands import odsgen, pipeline, tool

PAIR = "!llvm.struct<(i64, i64)>"


def module(text, constraints, inputs, result, op="bridge.inline_asm"):
    values = ", ".join(f"%v{at}" for at in range(len(inputs)))
    parameters = ", ".join(f"%v{at}: {type}" for at, type in enumerate(inputs))
    call = f'{op} has_side_effects "{text}", "{constraints}" {values} : ({", ".join(inputs)})'
    dialect = "func" if op.startswith("bridge") else "llvm"
    if not result:
        return f"{dialect}.func @f({parameters}) {{\n  {call} -> ()\n  {dialect}.return\n}}"
    return (
        f"{dialect}.func @f({parameters}) -> {result} {{\n"
        f"  %r = {call} -> {result}\n  {dialect}.return %r : {result}\n}}"
    )


def llvm_takes(*case):
    text = module(*case, op="llvm.inline_asm")
    translated = tool("mlir-translate", "--mlir-to-llvmir", input=text)
    if translated.status:
        return False
    return not tool("llc", "-mtriple=x86_64", input=translated.output).status


RIGHT = [
    ("nop", "", [], None),
    ("add $2, $0", "=r,0,r", ["i64", "i64"], "i64"),
    ("mov $$1, ${0:k}", "=&r,~{cc},~{memory}", [], "i64"),
    ("rdtsc", "={rax},={rdx}", [], PAIR),
    ("add $1, $0", "=r,r|m,0", ["i64", "i64"], "i64"),
    ("", "=r,0", ["f32"], "i32"),
    ("", "=r, r", ["i64"], "i64"),
    ("", "=r|r,0|r,r|0", ["i64", "i64"], "i64"),
]
WRONG = [
    (("add $2, $0", "=r,0,r", ["i64"], "i64"), "2 inputs, but it has 1 operand"),
    (("nop", "=r", [], None), "1 output, but it has 0 results"),
    (("nop", "", [], "i64"), "0 outputs, but it has 1 result"),
    (("nop", "=r,=r", [], "i64"), "members of one !llvm.struct"),
    (("mov $3, $0", "=r,r", ["i64"], "i64"), "names `$3`"),
    (("mov ${2:k}, $0", "=r,r", ["i64"], "i64"), "names `${2:k}`"),
    (("mov $a, $0", "=r", [], "i64"), "`$$` for a dollar sign"),
    (("nop", "=r,1", ["i64"], "i64"), "no such output"),
    (("nop", "=r,0,0", ["i64", "i64"], "i64"), "two inputs are tied"),
    (("nop", "r,=r", ["i64"], "i64"), "outputs come first"),
    (("nop", "~{cc},r", ["i64"], None), "after a clobber"),
    (("nop", "~cc", [], None), "not a constraint"),
    (("nop", "=r,,r", ["i64"], "i64"), "not a constraint"),
    (("nop", "!r", ["i64"], None), "`!r` is not a constraint"),
    (("nop", "=&&r", [], "i64"), "`=&&r` is not a constraint"),
    (("nop", "=@3cc", [], "i64"), "`=@3cc` is not a constraint"),
    (("nop", "=r,r|0", ["i64"], "i64"), "more alternatives than output 0"),
    (("nop", "+r", ["i64"], "i64"), "write `=r`"),
    (("nop", "=*m", ["i64"], None), "takes a pointer"),
]


@pytest.mark.parametrize("case", RIGHT, ids=lambda case: case[1] or "none")
def test_what_llvm_takes_compiles(case):
    assert llvm_takes(*case)
    outcome = odsgen("compile", "-", "--target", "x86_64", input=module(*case))
    assert (outcome.status, outcome.messages) == (0, "")


@pytest.mark.parametrize(("case", "words"), WRONG, ids=[words for _, words in WRONG])
def test_what_llvm_refuses_is_refused_by_the_verifier(case, words):
    assert not llvm_takes(*case)
    outcome = odsgen("opt", input=module(*case))
    assert outcome.status == 1
    assert outcome.messages.startswith("<stdin>:2:")
    assert words in outcome.messages


@pytest.mark.parametrize("emit", ["asm", "obj"])
@pytest.mark.parametrize("target", ["x86_64", "aarch64"])
def test_the_assemblers_complaint_is_at_the_op(target, emit):
    text = module("frobnicate $0", "=r,0", ["i64"], "i64")
    outcome = odsgen("compile", "-", "--target", target, "--emit", emit, input=text)
    assert outcome.status == 1
    assert outcome.messages.startswith("<stdin>:2:8: error:")
    assert "frobnicate" in outcome.messages


def test_an_unknown_constraint_letter_is_at_the_op():
    text = module("nop", "=Z", [], "i64")
    outcome = odsgen("compile", "-", "--target", "x86_64", input=text)
    assert outcome.messages.startswith("<stdin>:2:8: error:")


@pytest.mark.parametrize(
    ("target", "text", "type"),
    [("x86_64", "bswap $0", "index"), ("aarch64", "rev $0, $1", "ui64")],
)
def test_it_runs_on_builtin_types(target, text, type):
    source = module(text, "=r,0", [type], type)
    outcome = odsgen(
        "run", "-", "--target", target, "--entry=f", "--arg=258", input=source
    )
    swapped = int.from_bytes((258).to_bytes(8, "little"), "big")
    assert json.loads(outcome.output)["results"] == [swapped]


def test_a_memory_operand_may_be_a_global_of_any_name():
    text = """
    llvm.mlir.global @"a b"(7 : i32) : i32
    llvm.func @f() -> i32 {
      %p = llvm.mlir.addressof @"a b" : !llvm.ptr
      %x = llvm.inline_asm "movl $1, $0", "=r,*m" %p : (!llvm.ptr) -> i32
      llvm.return %x : i32
    }"""
    done = odsgen("run", "-", "--target", "x86_64", "--entry", "f", input=text)
    assert json.loads(done.output)["results"] == [7]


def run(text, *options):
    done = odsgen("run", "-", "--entry=f", *options, input=text)
    assert done.status == 0, done.messages
    return json.loads(done.output)


@pytest.mark.parametrize(
    ("target", "store"),
    [
        ("x86_64", '"movl $$7, ($0)", "r,~{memory}"'),
        ("i686", '"movl $$7, $0", "=*m"'),
        ("x86_64", '"movl $$7, $0", "=*r"'),
        ("aarch64", '"mov w9, 7; str w9, [$0]", "r,~{x9},~{memory}"'),
    ],
)
def test_a_memref_is_the_address_of_its_first_element(target, store):
    view = "memref<2xi32, strided<[1], offset: ?>>"
    text = f"""
    func.func @f(%m: memref<4xi32>, %at: index) {{
      %v = memref.subview %m[%at] [2] [1] : memref<4xi32> to {view}
      bridge.inline_asm has_side_effects {store} %v : ({view}) -> ()
      return
    }}"""
    found = run(text, f"--target={target}", "--arg=[0,0,0,0]", "--arg=2")
    assert found["buffers"] == [[0, 0, 7, 0]]
    stock = f"odsgen compile - --target {target} --emit mlir | mlir-translate --mlir-to-llvmir"
    assert ("elementtype(i32)" in pipeline(stock, text)) == ("*" in store)


@pytest.mark.parametrize(
    ("target", "known", "unknown"),
    [
        ("x86_64", "rax st(1) xmm3 cc dirflag", "rxa"),
        ("x86_64", "memory", "ymm0"),
        ("i686", "eax", "r8"),
        ("aarch64", "w9 x30 v8 fpsr", "x31"),
        ("riscv64_v", "a0 v8 vxrm", "eax"),
    ],
)
def test_a_clobber_that_llvm_would_ignore_is_refused(target, known, unknown):
    clobbers = ",".join(f"~{{{name}}}" for name in [unknown, *known.split()])
    text = module("", clobbers, [], None)
    messages = odsgen("compile", "-", "--target", target, input=text).messages
    assert messages.startswith(f"<stdin>:2:3: error: it clobbers `{unknown}`, but")


def test_the_assemblers_names_reach_llvm_as_its_own():
    text = module("", "~{x30}", [], None)
    assert "x30" in pipeline("odsgen compile - --target aarch64 --emit asm", text)
    text = module("", "~{cc}", [], None)
    assert "~{flags}" in pipeline("odsgen compile - --target x86_64 --emit llvm", text)


C = """
int f(int n) {
  int a = n, m = 3, o, e; char c; long w; _Bool z;
  asm("addl $1, %0" : "+r"(a));
  asm("addl %1, %0" : "+m"(m) : "r"(a));
  asm("movl $5, %0" : "=m"(o));
  asm("movl %1, %0; addl %1, %0" : "=&r"(e) : "r"(a));
  asm("" : "=r"(w) : "0"(n));
  asm("" : "=r"(c) : "0"(n));
  asm("addl %1, %0" : "+r,m"(a) : "g,r"(m));
  asm("cmpl %2, %1" : "=@ccz"(z) : "r"(a), "r"(a));
  asm volatile("incl %0" : "+rm"(a) :: "memory", "cc", "rax", "xmm3", "st");
  return a + m + o + e + c + z + (int)w;
}"""


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_what_clang_makes_of_c_goes_there_and_back(level):
    imported = pipeline(
        f"clang --target=x86_64-linux-gnu {level} -xc - -S -emit-llvm -o - | mlir-translate --import-llvm",
        C,
    )
    back = "odsgen compile - --emit mlir | mlir-translate --mlir-to-llvmir | mlir-translate --import-llvm"
    for text in imported, pipeline(back, imported):
        assert run(text, "--arg=5")["results"] == [16 + 9 + 5 + 12 + 5 + 1 + 5]
