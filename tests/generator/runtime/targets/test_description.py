import json
import random
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from odsgen.generator.runtime.support.diagnostics import Error
from odsgen.generator.runtime.targets import (
    Device,
    Provider,
    Setting,
    TargetDefinition,
    target_value,
)
from odsgen.generator.runtime.targets.canonical import CanonicalDescription
from odsgen.generator.runtime.targets.devices import duplicate_ids


def layer(**values):
    return [Setting(key, value, f"{key}.ods:1:1") for key, value in values.items()]


def half_of_l1(_):
    return target_value("cache", "L1") // 2


CLUSTER = [
    *layer(cache={"L1": 64, "L2": 1024}, tile=half_of_l1),
    Device(
        "GPU",
        [
            *layer(vendor="N", cache={"L1": 8}),
            Device("A100", layer(memory=80), copies=4),
            Device("0xDEADBEEF", layer(memory=16)),
        ],
    ),
    Device("IPU", [Device("tile", layer(memory=624), copies=2)], copies=2),
]


@pytest.mark.parametrize(
    ("steps", "value"),
    [
        (("GPU", "A100", 3, "memory"), 80),
        (("GPU", "A100[3]", "memory"), 80),
        (("GPU/A100/0b11", "memory"), 80),
        (("GPU", 0xDEADBEEF, "memory"), 16),
        (("GPU", "3735928559", "memory"), 16),
        (("GPU", "0Xdead_beef", "memory"), 16),
        (("IPU[01]", "tile[1]", "memory"), 624),
        (("GPU", "A100", 0, "vendor"), "N"),
        (("cache", "L2"), 1024),
        (("cache.L2",), 1024),
        (("GPU", "cache"), {"L1": 8, "L2": 1024}),
        (("tile",), 32),
        (("GPU", "A100", 1, "tile"), 4),
        (("IPU", 0, "tile"), 32),
    ],
)
def test_a_query_is_a_path_and_a_key(steps, value):
    assert CanonicalDescription("c", CLUSTER).get(*steps) == value


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        (
            ("GPU", "A100", 4, "memory"),
            r"c/GPU/A100 has no .* `4`; its devices are 0\.\.3",
        ),
        (("GPU", "A10", 0, "memory"), "did you mean `A100`"),
        (("tiles",), "did you mean `tile`"),
        (("cache", "l1"), "did you mean `L1`"),
        (("tile", "x"), "`tile` has no `x`"),
        (("IPU", "tile", 0, "memory"), "`tile` has no `0`"),
    ],
)
def test_what_is_missing_is_named(steps, message):
    with pytest.raises(KeyError, match=message):
        CanonicalDescription("c", CLUSTER).get(*steps)


def test_later_layers_win_and_formulas_follow():
    target = CanonicalDescription(
        "c", CLUSTER, [Setting("cache", {"L1": 10}, "site.json:2:3")]
    )
    assert (target.get("tile"), target.get("cache", "L2")) == (5, 1024)
    assert target._place_of("cache", "L1") == "site.json:2:3"
    assert target._place_of("cache", "L2") == "cache.ods:1:1"


def test_a_map_may_read_its_own_keys():
    cache = {"L1": 4, "L2": lambda _: target_value("cache", "L1") * 8}
    target = CanonicalDescription("t", layer(cache=cache), layer(cache={"L1": 2}))
    assert target.get("cache") == {"L1": 2, "L2": 16}


def test_a_device_can_read_its_siblings():
    share = lambda _: target_value("GPU", "A100", 0, "memory") // 2  # noqa: E731
    target = CanonicalDescription("c", CLUSTER, [Device("CPU", layer(share=share))])
    assert target.get("CPU", "share") == 40


def test_appending_needs_one_kind():
    more = [Setting("x", (2,), "more:1:1", appends=True)]
    assert CanonicalDescription("t", layer(x=(1,)), more).get("x") == (1, 2)
    with pytest.raises(
        Error, match=r"more:1:1: .* a number, so `\+=` cannot add a list"
    ):
        CanonicalDescription("t", layer(x=1), more).get("x")


def test_a_cycle_is_an_error_unless_an_override_breaks_it():
    cycle = layer(a=lambda _: target_value("b") + 1, b=lambda _: target_value("a") + 1)
    with pytest.raises(Error, match=r"a\.ods:1:1: .* a -> b -> a"):
        CanonicalDescription("t", cycle).get("a")
    assert CanonicalDescription("t", cycle, layer(b=1)).get("a") == 2


def test_two_threads_in_one_formula_are_no_cycle():
    barrier = Barrier(2, timeout=30)
    target = CanonicalDescription("t", layer(x=lambda _: barrier.wait() * 0 + 7))
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(target.get, "xx")) == [7, 7]


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("index_bits", "wide"),
        ("index_bits", True),
        ("index_bits", 0),
        ("cache", {"L1": 1.5}),
    ],
)
def test_our_own_keys_are_typed(key, value):
    with pytest.raises(Error, match=rf"{key}\.ods:1:1: error: `{key}.*` must be"):
        CanonicalDescription("t", layer(**{key: value})).get(key)


def test_nothing_can_be_changed():
    target = CanonicalDescription("c", CLUSTER)
    with pytest.raises(AttributeError):
        target.name = "other"
    with pytest.raises(TypeError):
        target.get("cache")["L1"] = 1


def test_a_provider_gets_the_rest_of_the_question():
    dma = Provider(lambda target, what, size: (what, size // target.get("tile")))
    target = CanonicalDescription("c", CLUSTER, layer(dma=dma))
    assert target.get("dma", "cycles", 64) == ("cycles", 2)
    assert target.get("GPU", "dma", "cycles", 64) == ("cycles", 16)
    assert "dma" not in json.loads(str(target))


def test_a_trillion_devices_are_never_spelled_out():
    inner = Device("core", layer(x=1), copies=10**6)
    odd = Device("G[5]/core[7]", layer(x=2))
    target = CanonicalDescription("t", [Device("G", [inner], copies=10**6)], [odd])
    assert [target.get("G", g, "core", 7, "x") for g in (4, 5, 999_999)] == [1, 2, 1]
    assert list(json.loads(str(target))["devices"]["G"]["devices"]) == [
        "0..4",
        "5",
        "6..999999",
    ]


def test_a_later_count_replaces_an_earlier_one():
    base = TargetDefinition("a", [Device("G", layer(x=1), copies=4)])
    fewer = TargetDefinition("b", [Device("G", [], copies=2)], lambda: base)
    target = CanonicalDescription("b", *fewer.layers())
    assert target.get("G", 1, "x") == 1
    with pytest.raises(KeyError, match=r"0\.\.1"):
        target.get("G", 2, "x")


def test_devices_nest_deeply():
    entries = layer(x=1)
    for _ in range(300):
        entries = [Device("d", entries)]
    target = CanonicalDescription("t", entries)
    assert target.get(*"d" * 300, "x") == 1
    assert target == CanonicalDescription("t", entries)


def random_system(rng, depth=3):
    """The same system twice: in one order and spelling, and in another."""
    one, other = [], []
    for key in rng.sample("abcdef", rng.randint(1, 4)):
        values = {name: rng.randint(0, 9) for name in rng.sample("xyz", 2)}
        one.append(Setting(key, values))
        other += [Setting(key, {name: values[name]}) for name in reversed(values)]
    for id in rng.sample([0, 1, 255, "G", "H"], rng.randint(0, 3) if depth else 0):
        first, second = random_system(rng, depth - 1)
        one.append(Device(str(id), first))
        other.append(Device(hex(id) if isinstance(id, int) else id, second))
    rng.shuffle(other)
    return one, other


@pytest.mark.parametrize("seed", range(30))
def test_order_never_matters(seed):
    entries = random_system(random.Random(seed))
    one, other = (
        CanonicalDescription(name, each)
        for name, each in zip("ab", entries, strict=True)
    )
    assert (one, hash(one), str(one)) == (other, hash(other), str(other))
    assert one != CanonicalDescription(
        "a", entries[0], [Device("G/0", layer(a={"x": 10}))]
    )


def test_copies_equal_the_same_devices_written_out():
    written = [*layer(x=1), Device("1", []), Device("0", layer(x=1))]
    assert CanonicalDescription(
        "t", [Device("G", layer(x=1), copies=2)]
    ) == CanonicalDescription("t", [Device("G", written)])
    assert CanonicalDescription("t", layer(x=1)) != CanonicalDescription(
        "t", layer(x=True)
    )


@pytest.mark.parametrize(
    ("ids", "repeated"),
    [
        (["GPU", "CPU", "GPU"], ["GPU"]),
        (["255", "0xff"], ["0xff"]),
        (["7", "0..7", "8"], ["0..7"]),
        (["I[0][1]", "I/0/1", "I[0][2]"], ["I/0/1"]),
        (["0..3", "4..7", "gpu", "GPU"], []),
    ],
)
def test_duplicate_ids(ids, repeated):
    found = duplicate_ids([Device(id, []) for id in ids])
    assert [second.id for _, second in found] == repeated
