// Makes ops from values: infers their types, and verifies them.

#include "Draft.h"
#include "mlir/Transforms/DialectConversion.h"

#include <thread>

namespace odsgen {
using mlir::Operation;
using mlir::Value;

Draft::Draft(mlir::Location location, StringRef dialect, Stage stage)
    : stage(stage), builder(location.getContext()), location(location), dialect(dialect) {
  builder.setInsertionPointToEnd(&block);
  Environment::current().draft = this;
}

Draft::~Draft() {
  Environment::current().draft = nullptr;
  while (!block.empty())
    block.back().erase();
}

Operation *Draft::create(StringRef name, mlir::ValueRange operands, mlir::TypeRange results,
                         const mlir::NamedAttrList &attributes, mlir::BlockRange successors) {
  if (!mlir::RegisteredOperationName::lookup(name, context()))
    invalid("needs " + name + ", which this MLIR has not loaded");
  if (faulted())
    return nullptr;
  Operation *op =
      builder.create(mlir::OperationState(location, name, operands, results, {}, successors));

  std::string refusal;
  mlir::ScopedDiagnosticHandler silence(
      context(), [&, thread = std::this_thread::get_id()](mlir::Diagnostic &diagnostic) {
        if (thread == std::this_thread::get_id())
          refusal = diagnostic.str();
        return llvm::success(thread == std::this_thread::get_id());
      });
  mlir::NamedAttrList plain;
  for (mlir::NamedAttribute entry : attributes)
    if (op->getInherentAttr(entry.getName()) || Registry::of(context()).ops.count(name))
      op->setAttr(entry.getName(), entry.getValue());
    else
      plain.push_back(entry);
  // Upstream keeps some attributes as plain properties.
  bool isSet = plain.empty() || succeeded(op->setPropertiesFromAttribute(
                                    mlir::NamedAttrList(attributes).getDictionary(context()),
                                    [&] { return op->emitError(); }));
  // A terminator cannot be verified until it is in its place.
  bool isPlaced = !op->hasTrait<mlir::OpTrait::IsTerminator>();
  if (isSet && (!isPlaced || succeeded(op->getName().verifyInvariants(op))))
    return op;
  op->erase();
  invalid(refusal);
  return nullptr;
}

Value Draft::lowered(Value value) {
  mlir::Type type = fn::lowered(value.getType()).asType();
  if (faulted() || type == value.getType())
    return value;
  Operation *cast = mlir::UnrealizedConversionCastOp::create(builder, location, type, value);
  placeholders.insert(cast);
  return cast->getResult(0);
}

void Draft::adapt(const OpInfo &info, Scope &scope) {
  bool wantsLLVM = stage == Retype || info.isRaw || info.name.starts_with("llvm.");
  if (stage == Rewrite || (stage == Lower && !wantsLLVM))
    return;
  for (const Slot &slot : info.slots()) {
    // An op outside the llvm dialect cannot take a descriptor or an array of rows.
    auto stays = [&](const Val &type) {
      Val declared;
      Scope nothing;
      trap([&] { declared = slot.type ? slot.type(nothing) : Val(); });
      return type == declared || llvm::isa<mlir::MemRefType>(type.type) ||
             (llvm::isa<mlir::VectorType>(type.type) && fn::rank(type) != 1);
    };
    if (!scope.types.count(slot.name) ||
        (!wantsLLVM && llvm::any_of(scope.types[slot.name].asList(), stays)))
      continue;
    scope.types[slot.name] = fn::lowered(scope.types[slot.name]);
    if (scope.values.count(slot.name))
      scope.values[slot.name] = fn::each(scope.values[slot.name], [&](const Val &item) {
        return item.value ? Val(lowered(item.value)) : item;
      });
  }
}

List flatten(const Val &replacement) {
  if (replacement.is(Val::Op))
    return fn::results(replacement).asList();
  if (!replacement.is(Val::Items))
    return List(!replacement.is(Val::None), replacement);
  List found;
  for (const Val &part : replacement.asList())
    llvm::append_range(found, flatten(part));
  return found;
}

static mlir::Attribute sizesOf(const Val &lists) {
  return mlir::DenseI32ArrayAttr::get(context(),
                                      llvm::map_to_vector(lists.asList(), [](const Val &list) {
                                        return int32_t(list.asList().size());
                                      }));
}

/// One flat list. Puts the segment sizes among the attributes.
static List joined(Scope &scope, StringRef noun, ArrayRef<Slot> slots, Fields &groups) {
  List lists;
  for (const Slot &slot : slots)
    lists.push_back(fn::as_list(groups[slot.name]));
  if (needsSizes(*scope.info, noun, slots))
    scope.attributes.set((noun + "SegmentSizes").str(), sizesOf(lists));
  return fn::concatenated(lists).asList();
}

Operation *Draft::build(const OpInfo &info, const Fields &parts) {
  Fields given = parts;
  Scope scope;
  scope.info = &info;
  for (const Attr &attr : info.attributes)
    if (mlir::Attribute stored = attr.store(given[attr.name]))
      scope.attributes.set(attr.key(), stored);
  for (const Slot &slot : info.operands) {
    if (!slot.sizes.empty())
      scope.attributes.set(slot.sizes, sizesOf(fn::as_list(given[slot.name])));
    Val values = scope.values[slot.name] = fn::each(flatten(given[slot.name]), [](const Val &item) {
      return item.isNumber() ? fn::constant(item) : item;
    });
    if (Val types = fn::types_of(values); !fn::contains(types, {}))
      scope.types[slot.name] = types;
  }
  for (const Slot &slot : info.results)
    if (given[slot.name])
      scope.types[slot.name] = fn::as_list(given[slot.name]);
  adapt(info, scope);
  if (scope.types.size() < info.slots().size())
    inferTypes(scope);
  for (const Slot &slot : info.slots())
    if (!scope.types.count(slot.name) &&
        (slot.arity == Arity::One || scope.values.count(slot.name)))
      invalid("cannot infer the type of `" + slot.name + "` of " + info.name);

  List types = joined(scope, "operand", info.operands, scope.types);
  llvm::SmallVector<Value> operands;
  for (auto [item, type] : llvm::zip(joined(scope, "operand", info.operands, scope.values), types))
    operands.push_back(item.is(Val::Constant)
                           ? constant(item.items->front(), type.type, info.name.split('.').first)
                           : item.asValue());
  auto results = typesIn(joined(scope, "result", info.results, scope.types));
  auto successors = as<llvm::SmallVector<mlir::Block *>>(
      joined(scope, "successor", info.successorSlots(), given));
  return create(info.name, operands, results, scope.attributes, successors);
}

//===-- Constants ---------------------------------------------------------===//

Value Draft::constantFrom(StringRef name, const Val &value, mlir::Type type) {
  Operation *op = nullptr;
  Registry &registry = Registry::of(context());
  for (const OpInfo *info : registry.constants.lookup(name))
    trap([&] {
      const Attr &attr = info->attributes[0];
      Val held = value;
      if (attr.kind.form == Kind::Number || attr.kind.form == Kind::Bool)
        held = numberOf(type.isIntOrIndexOrFloat() || value.attribute ? constantOf(value, type)
                                                                      : attr.kind.store(value),
                        type);
      else if (!attr.kind.store(value) || !attr.generic.empty())
        held = constantOf(value, type);
      op = op ? op : build(*info, {{attr.name, held}, {info->results[0].name, type}});
    });
  mlir::Dialect *upstream =
      registry.dialects.contains(name) ? nullptr : context()->getLoadedDialect(name);
  if (upstream)
    trap([&] {
      if (mlir::Attribute attribute = constantOf(value, type))
        op = upstream->materializeConstant(builder, attribute, type, location);
    });
  return op ? op->getResult(0) : nullptr;
}

Value Draft::constant(const Val &value, mlir::Type type, StringRef near) {
  for (StringRef name : {near, dialect, StringRef("arith")})
    if (Value found = constantFrom(name, value, type))
      return found;
  return undefined("no op makes the constant " + show(value) + " of " + show(type)).value;
}

mlir::Operation *materializeConstant(mlir::Dialect *dialect, mlir::OpBuilder &builder,
                                     mlir::Attribute value, mlir::Type type,
                                     mlir::Location location) {
  Environment environment(dialect->getContext());
  Draft draft(location, dialect->getNamespace(), Draft::Rewrite);
  Value found = draft.constant(value, type);
  if (!found)
    return nullptr;
  draft.commit(builder, found);
  return found.getDefiningOp();
}

//===-- The end -----------------------------------------------------------===//

llvm::SmallVector<Value> Draft::results(const Val &replacement, Operation *root) {
  List items = flatten(replacement);
  if (items.size() != root->getNumResults())
    invalid("the replacement has " + Twine(items.size()) + " results");
  llvm::SmallVector<Value> found;
  for (auto [item, type] : llvm::zip(items, root->getResultTypes())) {
    Value value = item.value;
    if (!value)
      value = constant(item.is(Val::Constant) ? item.items->front() : item,
                       item.type ? item.type : type);
    if (!faulted() && value.getType() != type &&
        (stage == Rewrite || fn::lowered(value.getType()) != fn::lowered(type)))
      invalid("the replacement has the type " + show(value.getType()) + ", not " + show(type));
    found.push_back(value);
  }
  return found;
}

void Draft::commit(mlir::OpBuilder &into, llvm::MutableArrayRef<Value> results,
                   llvm::function_ref<Value(Value)> remap) {
  for (Operation &op : llvm::make_early_inc_range(block)) {
    if (Value mapped = placeholders.contains(&op) ? remap(op.getOperand(0)) : nullptr) {
      std::replace(results.begin(), results.end(), Value(op.getResult(0)), mapped);
      op.getResult(0).replaceAllUsesWith(mapped);
      op.erase();
      continue;
    }
    op.remove();
    into.insert(&op);
  }
}

Val build(const OpInfo &info, const Fields &parts) {
  Draft *draft = Environment::current().draft;
  Operation *op = draft && !faulted() ? draft->build(info, parts) : nullptr;
  if (!op)
    return unknown("no op can be made here");
  bool isSingle = info.results.size() == 1 && info.results[0].arity == Arity::One;
  return isSingle ? Val(op->getResult(0)) : Val(op);
}

Val fn::rewriter() {
  Val found;
  if (!Environment::current().draft)
    return unknown("no op can be made here");
  found.tag = Val::Builder;
  found.pointer = &Environment::current().draft->builder;
  return found;
}
} // namespace odsgen
