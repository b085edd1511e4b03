// The types that builders and parsers infer.

#include "Formats.h"

namespace odsgen {
static void require(const Scope &scope, StringRef slot) {
  if (!scope.types.count(slot))
    invalid("cannot infer the type of `" + slot + "`");
}

LogicalResult inferResults(const OpInfo &info, mlir::MLIRContext *context,
                           std::optional<mlir::Location> location, mlir::ValueRange operands,
                           mlir::NamedAttrList attributes,
                           llvm::SmallVectorImpl<mlir::Type> &results) {
  Environment environment(context);
  Scope scope;
  scope.info = &info;
  scope.attributes = attributes;
  scope.values = split(scope, "operand", info.operands, Val::listOf(operands).asList());
  for (auto &[name, group] : scope.values)
    scope.types[name] = fn::types_of(group);
  inferTypes(scope);
  for (const Slot &slot : info.results) {
    require(scope, slot.name);
    llvm::append_range(results, typesIn(scope.types[slot.name]));
  }
  if (faulted())
    return mlir::emitOptionalError(location, environment.fault.about(info.name));
  return llvm::success();
}

bool castsBetween(const OpInfo &info, mlir::TypeRange inputs, mlir::TypeRange outputs) {
  if (inputs.empty())
    return false;
  Environment environment(inputs[0].getContext());
  Scope scope;
  scope.info = &info;
  scope.types = split(scope, "operand", info.operands, Val::listOf(inputs).asList());
  scope.types.merge(split(scope, "result", info.results, Val::listOf(outputs).asList()));
  checkTypes(scope);
  for (const Check &check : info.checks)
    check.run(scope);
  return !faulted();
}

MissingTypes::MissingTypes(const OpInfo &info, mlir::OpAsmParser &parser,
                           const mlir::NamedAttrList &attributes)
    : parser(parser), environment(parser.getContext()) {
  scope.info = &info;
  scope.attributes = attributes;
}

void MissingTypes::attribute(StringRef name, mlir::Attribute value) {
  if (value)
    scope.attributes.set(name, value);
}

void MissingTypes::operands(StringRef slot, ArrayRef<Operand> values) {
  Parsing::current().untyped[slot] = values;
}

void MissingTypes::operands(StringRef slot, const std::optional<Operand> &value) {
  operands(slot, value ? ArrayRef(*value) : ArrayRef<Operand>());
}

void MissingTypes::known(StringRef slot, ArrayRef<mlir::Type> types) {
  scope.types[slot] =
      fn::each(Val::listOf(types), [](const Val &type) { return type; }, fn::present);
}

/// MLIR's parser tells a value's type only in the error for another. A later value gets `guess`.
mlir::Type MissingTypes::trueType(const Operand &operand, mlir::Type guess) {
  mlir::Type found = guess;
  auto takeType = [&](mlir::Diagnostic &error) {
    mlir::DiagnosticArgument last = error.getArguments().back();
    if (last.getKind() == mlir::DiagnosticArgument::DiagnosticArgumentKind::Type)
      found = last.getAsType();
    return true;
  };
  llvm::SmallVector<mlir::Value> unused;
  intercept(context(), takeType, [&] { (void)parser.resolveOperand(operand, guess, unused); });
  return found;
}

ParseResult MissingTypes::infer(ArrayRef<StringRef> wanted) {
  auto &untyped = Parsing::current().untyped;
  for (auto &[slot, values] : untyped)
    scope.values[slot] = List(values.size());
  Scope guesses = scope;
  trap([&] { inferTypes(guesses); });
  // With each value's true type, the verifier can say what is wrong with it.
  mlir::Type noGuess = mlir::TupleType::get(context(), mlir::NoneType::get(context()));
  for (auto &[slot, values] : untyped) {
    List guessed = fn::as_list(guesses.types[slot]).asList(), types;
    for (auto [at, operand] : llvm::enumerate(values))
      types.push_back(trueType(operand, at < guessed.size() ? guessed[at].type : noGuess));
    if (!llvm::is_contained(types, Val(noGuess)))
      scope.types[slot] = types;
  }
  if (llvm::any_of(wanted, [&](StringRef slot) { return !scope.types.count(slot); }))
    inferTypes(scope);
  for (StringRef slot : wanted)
    require(scope, slot);
  if (faulted())
    return parser.emitError(parser.getNameLoc(), environment.fault.about(scope.info->name));
  return llvm::success();
}

void MissingTypes::get(StringRef slot, mlir::Type &type) {
  llvm::SmallVector<mlir::Type> types;
  get(slot, types);
  type = types.empty() ? nullptr : types[0];
}

void MissingTypes::get(StringRef slot, llvm::SmallVectorImpl<mlir::Type> &types) {
  if (!scope.types.count(slot))
    trap([&] { inferTypes(scope); });
  if (scope.types.count(slot))
    llvm::append_range(types, typesIn(scope.types[slot]));
}
} // namespace odsgen
