// What an expression can ask of an interface.

#include "Support.h"
#include "mlir/IR/BuiltinOps.h"

namespace odsgen::fn {
using mlir::Operation;

/// Its own, or else that of the first `extend` that takes it in.
static const Registry::Implementation *implementation(In subject, In interface) {
  Registry &registry = Registry::of(context());
  auto own = registry.interfaces.find(subject.is(Val::Op) ? show(subject) : nameOf(subject));
  if (own != registry.interfaces.end() && own->second.count(interface.string))
    return &own->second.at(interface.string);
  if (auto models = registry.models.find(interface.string); models != registry.models.end())
    for (auto &[kind, model] : models->second)
      if (isKind(subject, kind))
        return &model;
  return nullptr;
}

Val is_instance(In subject, In interface) {
  if (!subject.is(Val::Op) && !subject.is(Val::Type) && !subject.is(Val::Attribute))
    return false;
  return implementation(subject, interface) ||
         (subject.is(Val::Op) && hasNamesake(subject.asOp(), interface.string));
}

Val ask(const List &given) {
  In subject = given[0], interface = given[1], question = given[2];
  if (!is_instance(subject, interface))
    return unknown(show(subject) + " does not implement " + show(interface));
  const Registry::Implementation *found = implementation(subject, interface);
  if (!found)
    return askNamesake(subject.asOp(), interface.string, question.asString().rtrim("_"));
  // The keys are the names in Python, where some need a last `_`.
  Answer answer =
      found->answers.at(question.string + (found->answers.count(question.string) ? "" : "_"));
  auto answerIn = [&](Scope scope) {
    return call([&] { return answer(scope, List(given.begin() + 3, given.end())); });
  };
  Scope bare;
  if (!subject.is(Val::Op)) {
    bare.names = parametersOf(subject);
    bare.names["self"] = subject;
    return answerIn(bare);
  }
  bare.op = subject.asOp();
  return asking(bare.op, [&] { return answerIn(found->op ? Scope(*found->op, bare.op) : bare); });
}

Val behind(In value, In seeThrough) {
  auto result = llvm::dyn_cast_if_present<mlir::OpResult>(value.value);
  bool isCast = result && llvm::isa<mlir::UnrealizedConversionCastOp>(result.getOwner());
  if (!result || !(isCast || is_instance(result.getOwner(), seeThrough)))
    return value;
  Val sources =
      isCast ? operands(result.getOwner()) : ask({result.getOwner(), seeThrough, "sources"});
  if (sources.asList().size() != result.getOwner()->getNumResults())
    return value;
  return call([&] { return behind(sources.asList()[result.getResultNumber()], seeThrough); });
}

Val bound(In value, In bounded, In name) {
  Operation *op = value.value ? value.value.getDefiningOp() : nullptr;
  if (!op || !is_instance(op, bounded))
    return as_signed(value_of(value));
  // A range that passes the end of the signed numbers has no least or greatest.
  Val half = shl(1, bits(elem(value.type)) - 1);
  for (StringRef which : {"min", "max"}) {
    Val end;
    if (!trap([&] { end = ask({op, bounded, which}); }) && (end < -half || end >= half))
      return unknown("the bounds of " + show(op) + " do not fit its type");
  }
  return ask({op, bounded, name}).asBig();
}
} // namespace odsgen::fn
