// An op's attributes, the parameters of types and attributes, and `verify` clauses.

#include "Support.h"

#include <cmath>

namespace odsgen {
bool Attr::isRequired() const { return !isOptional && !byDefault && kind.form != Kind::Unit; }

mlir::Attribute Attr::orDefault(mlir::Attribute attribute) const {
  return attribute || !byDefault ? attribute : kind.store(closed(byDefault));
}

bool Attr::isDefault(mlir::Attribute attribute) const {
  return !attribute || attribute == orDefault(nullptr);
}

Val Attr::read(mlir::Attribute attribute) const {
  checkKind(attribute);
  if (faulted() || !(attribute = orDefault(attribute)))
    return kind.form == Kind::Unit ? Val(false) : Val();
  return kind.read(attribute);
}

mlir::Attribute Attr::store(const Val &value) const {
  if (value.is(Val::None) || (kind.form == Kind::Unit && !value))
    return nullptr;
  mlir::Attribute stored = kind.store(value);
  if (!stored)
    invalid("needs `" + name + "` to be " + kind.text + ", not " + show(value));
  return stored;
}

void Attr::checkKind(mlir::Attribute attribute) const {
  if (!attribute && isRequired())
    invalid("requires the attribute `" + name + "`, " + kind.text);
  else if (attribute && !kind.holds(attribute))
    invalid("needs `" + name + "` to be " + kind.text + ", not " + show(attribute));
}

static bool isAmong(const Kind &kind, const Val &value, const Val &allowed) {
  if (fn::contains(allowed, value))
    return true;
  if (kind.form != Kind::Number)
    return false;
  // A signless integer is also its unsigned reading: `200 : i8` is stored as -56.
  if (!value.is(Val::Float))
    return closed(kind.value).type.isInteger() &&
           fn::contains(allowed, fn::as_unsigned(value, fn::bits(closed(kind.value))));
  // A bound is stored as a value would be: no f32 is exactly 0.1.
  return std::isfinite(value.real) && allowed.items &&
         llvm::any_of(*allowed.items, [&](const Val &part) {
           Val ends = fn::as_list(part);
           return llvm::any_of(ends.asList(), [&](const Val &end) {
             return kind.read(kind.store(end.asFloat())) == value;
           });
         });
}

void Attr::checkRange(mlir::Attribute attribute, Scope &scope) const {
  Val value = allowed ? read(attribute) : Val();
  if (value.is(Val::None))
    return;
  Val range;
  if (Fault fault =
          trap([&] { range = evaluate(allowed, scope, "the range of `" + name + "`"); })) {
    raise(fault.kind == Fault::Unknown ? Fault() : fault);
    return;
  }
  Val items = fn::as_list(value);
  for (const Val &item : items.asList())
    if (!isAmong(kind.item.empty() ? kind : kind.item[0], item, range))
      invalid("needs `" + name + "` in " + show(range) + ", not " + show(item));
}

bool holds(const Attr &attr, mlir::Attribute attribute) {
  Environment environment(attribute.getContext());
  return attr.kind.holds(attribute);
}

mlir::Attribute orDefault(const Attr &attr, mlir::Attribute attribute, mlir::MLIRContext *context) {
  Environment environment(context);
  return attr.orDefault(attribute);
}

Val cppForm(const Attr &attr, mlir::Attribute attribute) {
  Val plain = attr.read(attribute);
  return attr.staysAttribute ? Val(attr.orDefault(attribute)) : plain;
}

Val evaluate(Formula formula, Scope &scope, const Twine &what) {
  Val found;
  Fault fault = trap([&] { found = formula(scope); });
  if (fault.kind == Fault::Undefined)
    return invalid(": " + what + " has no value here: " + fault.message);
  return fault ? raise(fault) : found;
}

void Check::run(Scope &scope) const {
  bool isMet = false;
  Fault fault = trap([&] { isMet = bool(evaluate(holds, scope, "a `verify` clause")); });
  if (fault || isMet) {
    raise(fault.kind == Fault::Unknown ? Fault() : fault);
    return;
  }
  Val text;
  if ((fault = trap([&] { text = message(scope); })))
    text = "the message of a failed `verify` has no value here: " + fault.message;
  invalid(": " + show(text));
}

LogicalResult ParametricInfo::verify(Emitter emitError, mlir::MLIRContext *context,
                                     llvm::function_ref<List()> values) const {
  Environment environment(context);
  Scope scope;
  for (auto [attr, value] : llvm::zip(parameters, values())) {
    mlir::Attribute stored = attr.store(value);
    scope.names[attr.name] = attr.read(stored);
    if (stored)
      scope.attributes.set(attr.name, stored);
  }
  for (const Attr &attr : parameters)
    attr.checkRange(scope.attributes.get(attr.name), scope);
  for (const Check &check : checks)
    check.run(scope);
  if (!faulted())
    return llvm::success();
  return emitError() << environment.fault.about(name);
}
} // namespace odsgen
