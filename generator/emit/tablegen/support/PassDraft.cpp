// What a `convert` rule in a pass sees, and how it builds ops.
//
// Casts stand between the old types and the new. They cancel once all other ops have followed.

#include "PassTypes.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace odsgen {
using mlir::Operation;
using mlir::Value;

Val PassDraft::seen(const Val &bound) {
  List items = bound.is(Val::Items) ? bound.asList() : List(1, bound);
  auto isOperand = [&](const Val &item) {
    return item.value && item.value.getDefiningOp() != root;
  };
  if (!llvm::all_of(items, isOperand))
    return bound;
  List found = converted(bound);
  return bound.is(Val::Items) || converter.isList(bound.type) ? found : found[0];
}

List PassDraft::converted(const Val &items) {
  List found;
  for (const Val &item : flatten(items)) {
    Val parts = item.type && !item.is(Val::Type) ? converter.changed(item.type) : Val();
    if (!parts) {
      found.push_back(item);
    } else if (item.is(Val::Constant)) {
      for (const Val &part : parts.asList())
        found.push_back(fn::constant(item.items->front(), part));
    } else if (!parts.asList().empty()) {
      llvm::append_range(
          found, (*placeholders.insert(cast(item.value, typesIn(parts))).first)->getResults());
    }
  }
  return found;
}

/// The old value that they are the parts of, if any.
Value PassDraft::originalOf(const List &values) const {
  Operation *op = !values.empty() && values[0].value ? values[0].value.getDefiningOp() : nullptr;
  return op && placeholders.contains(op) && fn::results(op) == values ? op->getOperand(0) : nullptr;
}

/// The name of the type that the slot always has, if there is one.
static std::string familyOf(const OpInfo &info, const Slot &slot) {
  Val allowed;
  Scope nothing;
  auto column = llvm::find(info.overloads.columns, slot.name);
  if (column != info.overloads.columns.end())
    allowed = cellsOf(info.overloads)[column - info.overloads.columns.begin()];
  else if (slot.type && trap([&] { allowed = slot.type(nothing); }))
    allowed = {};
  for (const OpInfo::Generic &generic : info.generics)
    if (generic.name == slot.generic)
      allowed = generic.bound(nothing);
  return allowed.is(Val::Type) ? nameOf(allowed) : allowed.is(Val::Set) ? allowed.string : "";
}

/// Whether the op takes the old type there, because it cannot take the new ones.
bool PassDraft::keeps(const OpInfo &info, const Slot &slot, const Val &old) {
  if (slot.arity != Arity::Variadic && converter.parts(old).size() != 1)
    return true;
  return dialectOf(old) != "builtin" && (converter.pass.lowersDialect(info.name.split('.').first) ||
                                         familyOf(info, slot) == nameOf(old));
}

/// The parts of one old value go together.
std::vector<List> PassDraft::groups(const List &values) const {
  std::vector<List> found;
  for (const Val &item : values) {
    auto result = llvm::dyn_cast_if_present<mlir::OpResult>(item.value);
    unsigned at = result && placeholders.contains(result.getOwner()) ? result.getResultNumber() : 0;
    if (!at || found.empty() || found.back().back().value != result.getOwner()->getResult(at - 1))
      found.emplace_back();
    found.back().push_back(item);
  }
  return found;
}

Val PassDraft::forSlot(const OpInfo &info, const Slot &slot, const List &parts) {
  if (Value original = originalOf(parts))
    return keeps(info, slot, original.getType()) ? Val(original) : parts;
  // What the rule has computed can only stand for a type of its root's.
  llvm::SmallSetVector<mlir::Type, 2> found;
  Val old = Val::listOf(root->getOperandTypes()) + Val::listOf(root->getResultTypes());
  if (llvm::all_of(parts, [](const Val &item) { return bool(item.value); }))
    for (const Val &type : old.asList())
      if (converter.changed(type) == fn::types_of(parts) &&
          (parts.size() != 1 ||
           (dialectOf(type) != "builtin" && nameOf(type) == familyOf(info, slot))))
        found.insert(type.type);
  return found.size() == 1 ? Val(cast(as<Values>(parts), found[0])) : parts;
}

void PassDraft::prepare(const OpInfo &info, Fields &given) {
  bool keepsTypes = false;
  for (const Slot &slot : info.operands) {
    Val &field = given[slot.name];
    if (field.is(Val::None))
      continue;
    if (!slot.sizes.empty()) {
      field = fn::each(field, [&](const Val &list) { return converted(list); });
      continue;
    }
    List values = converted(field), chosen;
    for (const List &parts :
         slot.arity == Arity::One ? std::vector<List>(1, values) : groups(values))
      llvm::append_range(chosen, flatten(forSlot(info, slot, parts)));
    keepsTypes |= chosen != values;
    field = chosen;
  }
  for (const Slot &slot : info.results)
    if (given[slot.name] && !keepsTypes)
      given[slot.name] = flatten(fn::each(flatten(given[slot.name]), [&](const Val &type) {
        return keeps(info, slot, type) ? type : converter.parts(type);
      }));
}

/// Not from a dialect that the pass lowers, unless its type is one that the pass converts.
Value PassDraft::constant(const Val &value, mlir::Type type, StringRef near) {
  if (!converter.changed(type))
    for (StringRef name : {near, StringRef("arith")})
      if (Value found =
              converter.pass.lowersDialect(name) ? nullptr : constantFrom(name, value, type))
        return found;
  return Draft::constant(value, type, near);
}

/// The items are the parts of those types, in order.
Draft::Values PassDraft::fitAll(const Val &items, mlir::TypeRange types, StringRef what) {
  Values all =
      Draft::fitAll(converted(items), typesIn(converter.allParts(Val::listOf(types))), what);
  Values found;
  ArrayRef<Value> rest = all;
  for (mlir::Type type : faulted() ? mlir::TypeRange() : types) {
    ArrayRef<Value> parts = rest.take_front(converter.parts(type).size());
    rest = rest.drop_front(parts.size());
    Value original = converter.changed(type) ? originalOf(Val::listOf(parts).asList()) : parts[0];
    found.push_back(original && original.getType() == type ? original
                                                           : cast(parts, type)->getResult(0));
  }
  return found;
}

/// Whether its one result has a type that it knows nothing of, and takes from operands.
static bool isParametric(Operation *op) {
  const OpInfo *info = infoOf(op);
  if (!info)
    return llvm::isa<mlir::SelectLikeOpInterface>(op);
  if (op->getNumRegions() || info->results.size() != 1)
    return false;
  Scope nothing;
  StringRef name = info->results[0].generic;
  return llvm::any_of(info->operands, [&](const Slot &slot) { return slot.generic == name; }) &&
         llvm::any_of(info->generics, [&](const OpInfo::Generic &generic) {
           return generic.name == name && show(generic.bound(nothing)) == "Any";
         });
}

Val PassDraft::repeated() {
  if (root->getNumResults() != 1)
    return {};
  mlir::Type whole = root->getResult(0).getType();
  List parts = converter.parts(whole), found;
  if (parts.size() == 1 || !isParametric(root) || !mlir::isPure(root) ||
      converter.pass.promises(root))
    return {};
  Val split = fn::each(fn::operands(root), [&](const Val &operand) {
    return operand.type == whole ? Val(converted(operand)) : fn::repeat(operand, fn::length(parts));
  });
  for (auto [at, type] : llvm::enumerate(parts)) {
    Operation *copy = builder.clone(*root);
    for (auto [use, values] : llvm::zip(copy->getOpOperands(), split.asList()))
      use.set(values.asList()[at].value);
    copy->getResult(0).setType(type.type);
    found.push_back(copy);
  }
  return found;
}
} // namespace odsgen
