"""Upstream's op interfaces, as their namesakes in the prelude.

Their methods are C++. An answer is taken from a method in the `.td` file that only returns
a part of the op, or else from the signature, where just one part can be meant.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Sequence

from odsgen.generator.importers.tablegen import cpp
from odsgen.generator.importers.tablegen.context import getter_key
from odsgen.generator.importers.tablegen.items import Item
from odsgen.generator.importers.tablegen.signature import Signature, Slot

_Answers = dict[str, str | None]
_LOOP_PARTS = {
    "lower_bounds": "lb|lower|lowerbound",
    "upper_bounds": "ub|upper|upperbound",
    "steps": "step",
}
_DESTINATIONS = "(out|output|init|dest|dst|destination)s?"
# Their meaning is not in a signature, so the user is told to check the answers.
_ASSUMED = {
    "LoopLike": "it counts up, with signed numbers, and stops short of its upper bound",
    "RegionBranch": "it runs one of its two regions, once",
}


def inline_body(item: Item, method: str) -> str | None:
    """The C++ of a method, if the `.td` file has it."""
    fields = ("extraClassDeclaration", "extraClassDefinition")
    code = cpp.plain("\n".join(item.record[field] or "" for field in fields))
    found = re.search(rf"\b{method}\([^()]*\) ?(?:const )?\{{ ?(.*?) ?\}}", code)
    return found and found[1]


def _only(names: Iterable[str]) -> str | None:
    return found[0] if len(found := list(names)) == 1 else None


class OpInterfaces:
    def __init__(
        self,
        item: Item,
        signature: Signature,
        regions: Sequence[str],
        traits: Collection[str],
    ) -> None:
        self._item = item
        self._signature = signature
        self._regions = regions
        self._traits = traits
        self._lists = [slot for slot in signature.operands if slot.arity == "..."]
        self._singles = [slot for slot in signature.operands if not slot.arity]

    def write(self) -> None:
        for upstream, (name, find) in ANSWERED.items():
            if upstream not in self._traits or (answers := find(self)) is None:
                continue
            listed = ", ".join(f"{k} = {v or '...'}" for k, v in answers.items())
            clause = f"implements {name}({listed})"
            if None in answers.values():
                self._item.lose("interface", f"the C++ of {upstream}; write `{clause}`")
                continue
            self._item.clauses.append(clause)
            if name in _ASSUMED:
                text = f"the C++ of {upstream}; check that {_ASSUMED[name]}"
                self._item.lose("interface", text)

    def _operand(self, method: str, candidates: Iterable[Slot]) -> Slot | None:
        """The operand that the method returns."""
        slots = {getter_key(slot.name): slot for slot in self._signature.operands}
        if (body := inline_body(self._item, method)) is None:
            return slots.get(getter_key(_only(slot.name for slot in candidates) or ""))
        found = re.fullmatch(r"return get(\w+?)(Mutable)?\(\);", body)
        if found and found[1] == "Operands" and len(slots) == 1:
            return self._signature.operands[0]
        return slots.get(getter_key(found[1])) if found else None

    def _run(self, method: str, candidates: Iterable[Slot]) -> str | None:
        """The same, as a list."""
        if (slot := self._operand(method, candidates)) is None:
            return None if self._signature.operands else "[]"
        return {"...": "{}", "?": "list({})", "": "[{}]"}[slot.arity].format(slot.name)

    def _named(self, pattern: str) -> list[Slot]:
        operands = self._signature.operands
        return [s for s in operands if re.fullmatch(pattern, getter_key(s.name))]

    def _call(self) -> _Answers:
        symbols = [a for a in self._signature.attributes if a.kind.endswith("symbol")]
        callees = [a.name if not a.arity else "" for a in symbols]
        callee = _only(callees or [slot.name for slot in self._singles]) or None
        others = [slot for slot in self._signature.operands if slot.name != callee]
        return {"callee": callee, "arguments": self._run("getArgOperands", others)}

    def _callable(self) -> _Answers:
        types = (a for a in self._signature.attributes if a.kind == "Type(Function)")
        return {"body": _only(self._regions), "type": _only(a.name for a in types)}

    def _loop(self) -> _Answers:
        bounds = {k: self._named(pattern) for k, pattern in _LOOP_PARTS.items()}
        is_counted = all([s.arity for s in found] == [""] for found in bounds.values())
        body = _only(self._regions)
        others = len(self._signature.operands) - len(self._lists) - len(bounds)
        if not body or not is_counted or others or "HasParallelRegion" in self._traits:
            return {"regions": None}
        carries = self._lists or self._signature.results
        return {
            "regions": f"[{body}]",
            "induction_vars": f"take({body}.arguments, 1)",
            **{key: f"[{found[0].name}]" for key, found in bounds.items()},
            "inits": self._run("getInitsMutable", self._lists) if carries else "[]",
        }

    def _region_branch(self) -> _Answers | None:
        if "LoopLikeOpInterface" in self._traits and None not in self._loop().values():
            return None  # It follows from the loop.
        is_if = re.fullmatch(r"(then|true)\w* (else|false)\w*", " ".join(self._regions))
        if is_if and len(self._signature.operands) == len(self._singles) == 1:
            return {"entry": f"[{', '.join(self._regions)}]"}
        return {"entry": None}

    def _terminator(self) -> _Answers | None:
        if "ReturnLike" in self._traits:
            return None
        candidates = self._lists or self._signature.operands
        return {"forwarded": self._run("getMutableSuccessorOperands", candidates)}

    def _view(self) -> _Answers:
        named = self._named("source|src")
        slot = self._operand("getViewSource", named or self._singles)
        return {"source": slot.name if slot else None}

    def _destinations(self) -> _Answers:
        return {"inits": self._run("getDpsInitsMutable", self._named(_DESTINATIONS))}

    def _dimension(self) -> _Answers:
        names = [slot.name for slot in self._singles]
        source, dimension = names if len(names) == 2 else (None, None)
        return {"source": source, "dimension": dimension}

    def _speculatable(self) -> _Answers | None:
        decided = {"AlwaysSpeculatableImplTrait", "RecursivelySpeculatableImplTrait"}
        return {"condition": None} if decided.isdisjoint(self._traits) else None


ANSWERED: dict[str, tuple[str, Callable[[OpInterfaces], _Answers | None]]] = {
    "CallOpInterface": ("Call", OpInterfaces._call),
    "CallableOpInterface": ("Callable", OpInterfaces._callable),
    "LoopLikeOpInterface": ("LoopLike", OpInterfaces._loop),
    "RegionBranchOpInterface": ("RegionBranch", OpInterfaces._region_branch),
    "RegionBranchTerminatorOpInterface": (
        "RegionBranchTerminator",
        OpInterfaces._terminator,
    ),
    "ViewLikeOpInterface": ("ViewLike", OpInterfaces._view),
    "DestinationStyleOpInterface": ("DestinationStyle", OpInterfaces._destinations),
    "ShapedDimOpInterface": ("ShapedDim", OpInterfaces._dimension),
    "ConditionallySpeculatable": (
        "ConditionallySpeculatable",
        OpInterfaces._speculatable,
    ),
}
