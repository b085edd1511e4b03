import pytest

from tests.support.commands import odsgen, tool


@pytest.mark.parametrize(
    ("literal", "derived"),
    [
        ("vector<2xnone>", "vector([2], none)"),
        ("vector<2xcomplex<f32>>", "with_elem(vector<2xi8>, complex<f32>)"),
        ("memref<2xtensor<2xi8>>", "memref([2], tensor<2xi8>)"),
        ("tensor<2xmemref<2xi8>>", "with_elem(tensor<2xi8>, memref<2xi8>)"),
        ("tuple<tensor<2xnone>>", "tensor([-3], i8)"),
    ],
)
def test_a_definition_cannot_name_a_type_that_mlir_lacks(literal, derived):
    assert tool("mlir-opt", input=f"func.func private @f({literal})").status
    for type in literal, derived:
        outcome = odsgen("check", "-", input=f"dialect d\nop o() -> {type}")
        assert (
            outcome.messages.startswith("<stdin>:2:") and "invalid" in outcome.messages
        )


def test_a_definitions_type_has_the_normal_form_that_irs_has(tmp_path):
    (defs := tmp_path / "d.ods").write_text("dialect d\nop o() -> memref<2xi8, 0>")
    assert not odsgen(
        "opt", "--defs", defs, input="%0 = d.o : () -> memref<2xi8>"
    ).status


@pytest.mark.parametrize(
    "type", ["f8E5M2", "f8E4M3", "f8E3M4", "f8E4M3FN", "f8E5M2FNUZ"]
)
def test_every_pattern_of_a_small_float_is_kept(type):
    text = "".join(f'"t.o"() {{v = {n:#x} : {type}}} : () -> ()\n' for n in range(256))
    flag = "--allow-unregistered-dialect"
    ours = odsgen("opt", flag, input=text)
    assert not ours.status, ours.messages
    assert tool("mlir-opt", flag, input=ours.output) == tool(
        "mlir-opt", flag, input=text
    )
