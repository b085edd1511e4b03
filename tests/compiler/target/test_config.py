import codecs

import pytest

from odsgen.compiler.target import Target
from odsgen.generator.runtime.support.diagnostics import Error

CLEAN = '{\n\t"cache": {"L1": 1024},\n\t"owner": "Zoë",\n\t"features": ["+avx"]\n}'


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode(),
        codecs.BOM_UTF8 + CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.encode("utf-16"),
        CLEAN.replace("1024", "1024.0").encode(),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, data):
    (file := tmp_path / "site.json").write_bytes(data)
    target = Target("x86_64", config=file)
    assert (target.get("cache"), target.get("owner")) == (
        {"L1": 1024, "L2": 1 << 20},
        "Zoë",
    )
    assert target.has("x86.avx")
    assert str(target._place_of("cache", "L1")) == f"{file}:2:12"


@pytest.mark.parametrize(
    ("text", "place", "message"),
    [
        ("", "1:1", "the file is empty"),
        ("[1]", "1:1", "a JSON object"),
        ('{\n"a": 1\n"b": 2}', "3:1", "expecting ','"),
        ('{"a": [1,\n2,]}', "2:[23]", "no comma before"),
        ('{\n// why\n"a": 1}', "2:1", "no comments"),
        ("{'a': 1}", "1:2", "double quotes"),
        ('{"a": 0x10}', "1:8", "decimal"),
        ('{"a": 1,\n"a": 2}', "2:1", "duplicate key `a`"),
        ('{"devices": {"255": {},\n"0xff": {}}}', "2:1", "duplicate device id"),
        ('{"devices": {"3..1": {}}}', "1:14", "names no device"),
        ('{"devices": [1]}', "1:2", "must be a map"),
        ('{"cache": {\n"L1": "big"}}', "2:1", "`cache.L1` must be a positive integer"),
        ('{"a": null}', "1:2", "not null"),
        ('{"a": NaN}', "1:2", "finite"),
        ('{"a": [{"b": Infinity}]}', "1:2", "finite"),
        ('{"a": "\\ud800"}', "1:7", "half of a surrogate pair"),
        ('{"triple": "x86_64-\\u0000"}', "1:2", "only letters"),
        ('{\n"cpu": "haswel"}', "2:1", "did you mean `haswell`"),
        ('{"costs": {"vector": {"a.b": -1}}}', "1:23", "zero or more"),
        ('{"a":' * 500 + "1" + "}" * 500, r"1:\d+", "deep"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_is_reported_at_its_line(tmp_path, text, place, message):
    (file := tmp_path / "site.json").write_text(text)
    with pytest.raises(Error, match=f"site.json:{place}: error: .*{message}"):
        Target("x86_64", config=file)


def test_one_run_reports_every_fault(tmp_path):
    (file := tmp_path / "site.json").write_text(
        '{"index_bits": 0, "cpu": 1, "a": null}'
    )
    with pytest.raises(Error) as caught:
        Target("x86_64", config=file)
    assert len(caught.value.diagnostics) == 3
