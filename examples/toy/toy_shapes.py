"""Shape inference. It names no op: each gives its shape through `InferShape`."""

from toy import InferShape
from xdsl.dialects.builtin import TensorType, f64
from xdsl.rewriter import Rewriter


def is_known(value):
    return isinstance(value.type, TensorType)


def infer_shapes(module, target):
    # A value is defined before it is used, so one walk is enough.
    for op in module.walk():
        if isinstance(op, InferShape) and not is_known(op.result):
            if all(map(is_known, op.operands)):
                shaped = TensorType(f64, op.shape)
                Rewriter.replace_value_with_new_type(op.result, shaped)
