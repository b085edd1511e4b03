"""Each program would go wrong if its one tempting update were made in place."""

from pathlib import Path

import numpy as np
import pytest

from odsgen.dialects.pipeline import Error, compile

EXPECTED = {
    "mirrored": [8, 6, 4, 2],
    "captured": [4, 6, 8, 10],
    "shifted": [2, 2, 4, 6],
    "slice_outlives_update": [0, 4, 2, 4],
    "part_outlives_insertion": [0, 16, 4, 16],
    "whole_read_in_between": [4, 16, 2, 8],
    "put_back_elsewhere": [2, 4, 4, 16],
    "choice_outlives_update": [0, 2, 6, 8],
    "reused_in_a_loop": [2, 4, 6, 10],
}


@pytest.fixture(scope="module")
def kernel(heap):
    text = (Path(__file__).parent / "fixtures/hazards.mlir").read_text()
    return compile(text, level=0)


@pytest.mark.parametrize("name", EXPECTED)
def test_a_tensor_is_a_value(kernel, heap, name):
    assert kernel[name](np.int32([1, 2, 3, 4])).tolist() == EXPECTED[name]
    heap.check()


@pytest.mark.parametrize(
    "use",
    [
        "memref.store %m, %box[] : memref<memref<4xi32>>",
        "func.call @keep(%m, %box) : (memref<4xi32>, memref<memref<4xi32>>) -> ()",
        "func.call @release(%m) : (memref<4xi32>) -> ()",
    ],
)
def test_a_buffer_that_would_outlive_its_tensor_is_an_error(use):
    text = f"""func.func @f(%x: i32, %box: memref<memref<4xi32>>) {{
      %t = tensor.splat %x : tensor<4xi32>
      %m = bufferization.to_buffer %t : tensor<4xi32> to memref<4xi32>
      {use}
      return
    }}
    func.func private @keep(%m: memref<4xi32>, %box: memref<memref<4xi32>>) {{
      memref.store %m, %box[] : memref<memref<4xi32>>
      return
    }}
    func.func private @release(%m: memref<4xi32>) {{
      memref.dealloc %m : memref<4xi32>
      return
    }}"""
    with pytest.raises(Error, match=r"<text>:4:.*keeps or frees a tensor's buffer"):
        compile(text)
