import json

import pytest

from odsgen.dialects.pipeline import Target, compile
from tests.support.commands import odsgen

SLIPS = [
    ({"index_bit": 32}, "`index_bits`"),
    ({"indexBits": 32}, "`index_bits`"),
    ({"tripel": "i686"}, "`triple`"),
    ({"feature": "+avx"}, "`features`"),
    ({"CPU": "skylake"}, "`cpu`"),
    ({"cache": {"l1": 1}}, "`cache.L1`"),
    ({"cahce": {"L1": 1}}, "`cache`"),
    ({"cache.L1": 1}, "a map within a map"),
    ({"cache_l1": 1}, "`cache.L1`"),
    ({"L1_cache_size_in_byte": 1}, "`L1_cache_size_in_bytes`"),
    ({"device": {"GPU": {}}}, "`devices`"),
    ({"devices": {"GPU": {"subgroup_sise": 8}}}, "`subgroup_size`"),
    ({"costs": {"vectr": {"default": 1}}}, "`costs.vector`"),
    ({"costs": {"vector": {"defualt": 1}}}, "`costs.vector.default`"),
]


def messages(*options, input):
    done = odsgen("target", "show", "--target", "x86_64", *options, input=input)
    assert done.status == 0
    return done.messages


@pytest.mark.parametrize(("config", "meant"), SLIPS)
def test_json(config, meant):
    said = messages("--config", "-", input="\n" + json.dumps(config))
    assert said.startswith("<stdin>:2:")
    assert said.count("warning:") == 1
    assert meant in said


def test_keys_of_the_users_own_are_left_alone():
    config = {"cpus": 4, "gpu": "a", "cost": 3, "min_vscale": 1, "cores": 2}
    config |= {"cache": {"L4": 1, "L1i": 2}, "CPU": {"index_bit": 1}}
    assert not messages("--config", "-", input=json.dumps(config))


@pytest.mark.parametrize(
    ("attribute", "meant"),
    [
        ('llvm.target_tripel = "i686"', "llvm.target_triple"),
        ('llvm.triple = "i686"', "llvm.target_triple"),
        ('llvm.datalayout = "e"', "llvm.data_layout"),
        ("dtli.map = #dlti.map<>", "dlti.map"),
        ('llvm.target_triple = "x86_46"', "x86_64"),
        ('dlti.map = #dlti.map<"cache" = #dlti.map<"l2" = 4>>', "cache.L2"),
        ('dlti.dl_spec = #dlti.dl_spec<"dtli.endianness" = "big">', "dlti.endianness"),
        ('dlti.dl_spec = #dlti.dl_spec<"index" = 32>', "index"),
    ],
)
@pytest.mark.parametrize("around", ["{}", "module {{ {} }}"])
def test_a_modules_attributes(attribute, meant, around):
    done = odsgen(
        "opt", input=around.format(f"module attributes {{\n{attribute}}} {{}}")
    )
    assert done.status == 0
    assert done.messages.startswith("<stdin>:2:")
    assert f"did you mean `{meant}`?" in done.messages


def test_definitions(tmp_path):
    (file := tmp_path / "board.ods").write_text(
        "target board { memory_gib = 1  size_x = 1 }\n"
        "target small: board {\n"
        "  memory_gb = 2  size_y = 1\n"
        "  device DSP { cache = { l1 = 4 } }\n"
        "}\n"
    )
    said = odsgen("check", file).messages
    assert said.count("warning:") == 2
    assert (
        "board.ods:3:3: warning: `memory_gb` is a new key; did you mean `memory_gib`?"
        in said
    )
    assert "board.ods:4:16: warning: `cache.l1` is a new key" in said


def test_python():
    with pytest.warns(UserWarning, match="did you mean `vector_bits`"):
        Target("x86_64", settings={"vector_bit": 64})


def test_a_warning_in_python_names_the_line_of_the_caller():
    with pytest.warns(UserWarning, match="did you mean") as caught:
        compile("func.func @f() attributes {llvm.emit_c_interfase} { return }")
    assert [warning.filename for warning in caught] == [__file__]
