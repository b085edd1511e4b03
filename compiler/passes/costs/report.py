"""A module's costs, by op."""

from __future__ import annotations

from typing import NamedTuple

from xdsl.ir import Operation

from odsgen.compiler.passes.costs.estimates import CostEstimator
from odsgen.compiler.passes.environment import PassEnvironment, run_on_each_target
from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.ir.walk import op_name, walk
from odsgen.generator.runtime.support.diagnostics import Diagnostic, plural
from odsgen.generator.runtime.targets.costs import cost_model


class Report(NamedTuple):
    model: str
    costs: dict[str, list[float]]
    """The dearest ops come first."""
    lacking: dict[str, list[Operation]]

    @property
    def sums(self) -> dict[str, float]:
        return {name: _tidy(sum(costs)) for name, costs in self.costs.items()}

    @property
    def total(self) -> float:
        return _tidy(sum(map(sum, self.costs.values())))

    def warnings(self) -> list[Diagnostic]:
        return [
            Diagnostic(
                f"the model `{self.model}` has no cost for {name}, "
                f"so the total leaves out {plural(len(ops), 'op')}",
                place_of(ops[0]),
                severity="warning",
            )
            for name, ops in self.lacking.items()
        ]

    def table(self) -> str:
        rows = [
            ("op", "count", "cost"),
            *((name, len(self.costs[name]), cost) for name, cost in self.sums.items()),
            *((name, len(ops), "unknown") for name, ops in self.lacking.items()),
            ("total", "", self.total),
        ]
        width = max(len(row[0]) for row in rows)
        return "".join(
            f"{name:<{width}}  {count:>6}  {cost:>10}\n" for name, count, cost in rows
        )


def _tidy(number: float) -> float:
    rounded = float(f"{number:.9g}") if isinstance(number, float) else number
    return int(rounded) if rounded == int(rounded) else rounded


def report_costs(module: Operation, env: PassEnvironment, name: str) -> Report:
    """Each op counts once, however often it runs."""
    costs: dict[str, list[float]] = {}
    lacking: dict[str, list[Operation]] = {}

    def add(part: Operation, own: PassEnvironment) -> None:
        model = cost_model(own.target, name)
        with CostEstimator(own.converter, own.context).in_force():
            for op in walk(part)[1:]:
                if (cost := model(op)) is None:
                    lacking.setdefault(op_name(op), []).append(op)
                else:
                    costs.setdefault(op_name(op), []).append(cost)

    run_on_each_target(add, module, env)
    ordered = sorted(costs, key=lambda op: (-sum(costs[op]), op))
    return Report(name, {op: costs[op] for op in ordered}, lacking)
