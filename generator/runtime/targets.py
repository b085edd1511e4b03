"""Target descriptions: layers of settings, of which the last one of a key wins."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from odsgen.generator.runtime.diagnostics import Place, did_you_mean, error
from odsgen.generator.runtime.environment import TARGET, UNDEFINED, Unknown, need, using
from odsgen.generator.runtime.scope import Scope


class Setting(NamedTuple):
    """`key = value` or `key += value`. A value that can be called is a formula."""

    key: str
    value: Any
    place: Place = None
    appends: bool = False


class TargetDefinition(NamedTuple):
    """A `target` item."""

    name: str
    settings: Sequence[Setting]
    base: Callable[[], TargetDefinition] | None = None

    def all_settings(self) -> list[Setting]:
        inherited = self.base().all_settings() if self.base else []
        return [*inherited, *self.settings]


class Description:
    """An immutable value. Formulas are evaluated when asked for, after every override."""

    def __init__(self, name: str, settings: Iterable[Setting]) -> None:
        self.name = name
        self._settings: dict[str, list[Setting]] = {}
        for setting in settings:
            self._settings.setdefault(setting.key, []).append(setting)
        self._values: dict[str, Any] = {}
        self._open: list[str] = []

    def keys(self) -> list[str]:
        return sorted(self._settings)

    def has(self, feature: str) -> bool:
        """Whether it has "x86.avx2", or is an "x86". Without a machine, nothing is lacking."""
        return True

    def get(self, key: str, *inner: str) -> Any:
        """The value of a key, or of a key within that map. Raises KeyError."""
        if key not in self._values:
            if key not in self._settings:
                raise KeyError(f"the target {self.name} has no `{key}`{did_you_mean(key, self._settings)}")
            self._values[key] = self._evaluate(key)
        value = self._values[key]
        for step in inner:
            if not isinstance(value, Mapping) or step not in value:
                hint = did_you_mean(step, value if isinstance(value, Mapping) else ())
                raise KeyError(f"`{key}` has no `{step}` in the target {self.name}{hint}")
            value = value[step]
        return value

    def place_of(self, key: str) -> Place:
        return self._settings[key][-1].place

    def _evaluate(self, key: str) -> Any:
        if key in self._open:
            cycle = " -> ".join([*self._open[self._open.index(key) :], key])
            raise error(f"these formulas depend on each other: {cycle}", self.place_of(key))
        self._open.append(key)
        try:
            return self._combine(self._settings[key])
        finally:
            self._open.pop()

    def _combine(self, settings: Sequence[Setting]) -> Any:
        """The last setting, over as many earlier ones as it appends to or merges with."""
        *earlier, last = settings
        try:
            with using(TARGET, self):
                value = last.value(Scope()) if callable(last.value) else last.value
            if earlier and last.appends:
                return self._combine(earlier) + value
        except (Unknown, *UNDEFINED) as fault:
            raise error(f"`{last.key}` has no value: {fault.args[0]}", last.place) from None
        if earlier and isinstance(value, Mapping):
            return _merged(self._combine(earlier), value)
        return value


def _merged(under: Any, over: Any) -> Any:
    if not isinstance(under, Mapping) or not isinstance(over, Mapping):
        return over
    return {**under, **{key: _merged(under.get(key), value) for key, value in over.items()}}


def target_value(key: str, *inner: str) -> Any:
    """`target.key` in an expression."""
    try:
        return need(TARGET).get(key, *inner)
    except KeyError as fault:
        raise Unknown(fault.args[0]) from None


def target_has(needs: Any) -> bool:
    """A feature as a condition, outside `requires`."""
    return need(TARGET).has(needs)
