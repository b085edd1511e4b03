"""Runs programs through odsgen and through stock `mlir-opt` with a plug-in."""

import re
from bisect import bisect
from pathlib import Path

from tests.support.commands import odsgen, tool

FIXTURES = Path(__file__).with_name("fixtures")
SEPARATOR = "// -----\n"

_TYPE = re.compile(
    r"(?:vector|memref|complex)<[^<>]*>|!llvm\.ptr|\b(?:[su]?i\d+|b?f\d+|index)\b"
)
_TYPES = """
    i1 i8 i16 i32 i64 ui32 si8 index f16 f32 f64 !llvm.ptr !llvm.ptr<1> complex<f32>
    complex<f64> vector<8xi8> vector<4xi16> vector<2xi32> vector<8xi16> vector<4xi32>
    vector<[8]xi8> vector<5x4xi32> vector<4xf32> tensor<4xi8> memref<f32> memref<4x4xf64>
    memref<?xf32> memref<2x2xf32,strided<[4,2]>> !long.handle
""".split()  # noqa: SIM905
_NUMBER = re.compile(r"(?<![\w.%#])\d+(?![\w.])")
_NUMBERS = ["0", "1", "2", "3", "4", "7", "9", "10", "200", "300", "-1"]
_WORDS = """
    nearest down default range degree read write run both left right below above nnan
    rows columns true false
""".split()  # noqa: SIM905
_WORD = re.compile(rf"\b(?:{'|'.join(_WORDS)})\b")
_PART = re.compile(r", %\w+|\b[a-z]+ %\w+| \{[^{}\n]*\}|\bwide |\bpacked |, \w+(?=>)")
_ERROR = re.compile(
    r"^(?:within split at <stdin>:(\d+) offset |<stdin>):(\d+):\d+: error: (.*)", re.M
)


def samples():
    return (FIXTURES / "programs.mlir").read_text().split(SEPARATOR)


def edited(text, random):
    """With another type, number or word, or with one part less."""
    pattern, choices = random.choice(
        [(_TYPE, _TYPES)] * 4 + [(_NUMBER, _NUMBERS), (_WORD, _WORDS), (_PART, [""])]
    )
    if not (matches := list(pattern.finditer(text))):
        return text
    old, new = random.choice(matches), random.choice(choices)
    if pattern is _TYPE and random.random() < 0.75:
        found = pattern.sub(lambda each: new if each[0] == old[0] else each[0], text)
    else:
        found = text[: old.start()] + new + text[old.end() :]
    # MLIR's parser crashes on this.
    return text if "array<index" in found else found


def _parts(output, count):
    parts = [part.strip() or None for part in output.split(SEPARATOR)]
    assert len(parts) == count
    return parts


def _joined(programs):
    return SEPARATOR.join(f"{program}\n" for program in programs)


def _mlir_opt(plugin, programs, *options):
    load = f"--load-dialect-plugin={plugin}", "--mlir-print-local-scope"
    text = _joined(programs)
    done = tool("mlir-opt", *load, "--split-input-file", *options, input=text)
    assert done.status in (0, 1), done.messages[-3000:]
    return done


def _odsgen_opt(defs, programs, *options):
    text = _joined(programs)
    return odsgen("opt", "--defs", defs, "--split-input-file", *options, input=text)


def _errors(programs, messages):
    """For each program, the line and the first line of text of each error."""
    lines = _joined(programs).splitlines(True)
    starts = [at for at, line in enumerate(lines, 1) if line == SEPARATOR]
    found = [[] for _ in programs]
    for start, line, text in _ERROR.findall(messages):
        line = int(line) + int(start or 1) - 1
        found[bisect(starts, line - 1)].append((line, text))
    return found


def in_cpp(plugin, programs, *options):
    """What is printed for each program; None where it is refused."""
    return _parts(_mlir_opt(plugin, programs, *options).output, len(programs))


def in_python(programs, *options, defs=FIXTURES / "long.ods"):
    done = _odsgen_opt(defs, programs, *options)
    errors = _errors(programs, done.messages)
    accepted = [p for p, refusals in zip(programs, errors, strict=True) if not refusals]
    done = _odsgen_opt(defs, accepted, *options) if any(errors) else done
    assert done.status == 0, done.messages
    printed = iter(_parts(done.output, len(accepted)) if accepted else ())
    return [None if refusals else next(printed) for refusals in errors]


def errors_of_both(plugin, programs, defs=FIXTURES / "long.ods"):
    sides = _odsgen_opt(defs, programs), _mlir_opt(plugin, programs)
    return [_errors(programs, done.messages) for done in sides]


def numbered(text):
    """Without the names of values and blocks, which only odsgen keeps."""
    names = {}

    def one_by_one(match):
        return ", ".join(f"{match[1]}#{at}" for at in range(int(match[2])))

    def rename(match):
        return f"{match[0][0]}{names.setdefault(match[0], len(names))}"

    text = text and re.sub(r" *// (pred:|\d+ preds:|no pred).*", "", text)
    text = text and re.sub(r"(%[\w.$-]+):(\d+)(?=,| =)", one_by_one, text)
    return text and re.sub(r"[%^][\w.$#-]+", rename, text)
