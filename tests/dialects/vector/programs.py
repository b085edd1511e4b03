"""Wraps a few ops in a function that takes its vectors from memory, and leaves them there."""

import numpy as np

from odsgen.dialects.pipeline import compile

ELEMENTS = {"bool": "i1", "int8": "i8", "int32": "i32", "float16": "f16"}
ELEMENTS |= {"float32": "f32"}


def spelled(kind, array):
    return (
        f"{kind}<{''.join(f'{n}x' for n in array.shape)}{ELEMENTS[array.dtype.name]}>"
    )


def vector(array):
    return spelled("vector", array)


def value(array):
    return vector(array) if array.ndim else ELEMENTS[array.dtype.name]


def affine_map(rank, dims):
    names = ", ".join(f"d{d}" for d in range(rank))
    results = ", ".join("0" if d is None else f"d{d}" for d in dims)
    return f"affine_map<({names}) -> ({results})>"


class Case:
    """In the text, `%NAME` is each of the `values`, and the ops define each of the `expected`.

    An array of no dimensions stands for a scalar. `arguments` are (name, type, value).
    """

    def __init__(self, text, values, expected, arguments=(), written=()):
        self.text, self.values, self.expected = text, values, expected
        self.arguments, self.written = arguments, written

    def function(self, name):
        def access(name, array):
            kind, buffer = "vector" if array.ndim else "memref", spelled(
                "memref", array
            )
            place = f"%{name}.memory[{', '.join(['%zero'] * array.ndim)}] : {buffer}"
            return kind, place + f", {vector(array)}" * bool(array.ndim)

        arrays = (self.values | self.expected).items()
        parameters = [f"%{n}.memory: {spelled('memref', a)}" for n, a in arrays]
        parameters += [f"%{n}: {type}" for n, type, _ in self.arguments]
        lines = ["%zero = arith.constant 0 : index"]
        lines += [
            "%{} = {}.load {}".format(n, *access(n, a)) for n, a in self.values.items()
        ]
        lines.append(self.text)
        lines += [
            "{1}.store %{0}, {2}".format(n, *access(n, a))
            for n, a in self.expected.items()
        ]
        return "\n".join(
            [f"func.func @{name}({', '.join(parameters)}) {{", *lines, "return }"]
        )

    def check(self, function):
        results = [np.zeros_like(array, order="C") for array in self.expected.values()]
        values = [array.copy() for array in self.values.values()]
        function(*values, *results, *(given for *_, given in self.arguments))
        for found, wanted in [
            *zip(results, self.expected.values(), strict=True),
            *self.written,
        ]:
            np.testing.assert_array_equal(found, wanted, self.text)


def check(cases, level=1):
    text = "\n".join(case.function(f"f{n}") for n, case in enumerate(cases))
    library = compile(text, level=level)
    for n, case in enumerate(cases):
        case.check(getattr(library, f"f{n}"))
