// Makes ops from values: infers their types, and verifies them.

#include "Draft.h"
#include "mlir/IR/BuiltinOps.h"

namespace odsgen {
using mlir::Operation;
using mlir::Value;

Draft::Draft(mlir::Location location, StringRef dialect)
    : builder(location.getContext()), location(location), dialect(dialect) {
  restart();
  Environment::current().draft = this;
}

Draft::Draft(Operation *root, Stage stage)
    : Draft(root->getLoc(), root->getName().getDialectNamespace()) {
  this->root = root;
  this->stage = stage;
}

Draft::~Draft() { Environment::current().draft = nullptr; }

void Draft::restart() {
  top = {};
  blocks.clear();
  placeholders.clear();
  unverified.clear();
  builder.createBlock(top.region.get());
}

void raiseUnless(llvm::function_ref<LogicalResult()> verifier) {
  std::string first;
  auto keep = [&](mlir::Diagnostic &error) {
    first = first.empty() ? error.str() : first;
    return true;
  };
  intercept(context(), keep, [&] {
    if (!faulted() && failed(verifier()))
      raise({Fault::Invalid, first, /*isWhole=*/true});
  });
}

Operation *Draft::create(StringRef name, mlir::ValueRange operands, mlir::TypeRange results,
                         const mlir::NamedAttrList &attributes, mlir::BlockRange successors,
                         Regions regions) {
  if (!mlir::RegisteredOperationName::lookup(name, context()))
    missing("needs " + name + ", which this MLIR does not have");
  if (isTerminated(builder.getInsertionBlock()))
    invalid("a branch must be the last op of its block");
  if (faulted())
    return nullptr;
  Operation *op = builder.create(
      mlir::OperationState(location, name, operands, results, {}, successors, regions));
  bool hasPlain = false;
  for (mlir::NamedAttribute entry : attributes)
    if (op->getInherentAttr(entry.getName()) || infoOf(op))
      op->setAttr(entry.getName(), entry.getValue());
    else
      hasPlain = true;
  // Upstream keeps some attributes as plain properties.
  if (hasPlain)
    raiseUnless([&] {
      return op->setPropertiesFromAttribute(
          mlir::NamedAttrList(attributes).getDictionary(context()),
          [&] { return op->emitError(); });
    });
  // In a conversion, a successor's arguments may be yet to be converted.
  if (infoOf(op) && (successors.empty() || !Environment::current().converter))
    raiseUnless([&] { return op->getName().verifyInvariants(op); });
  if (!infoOf(op) && !faulted())
    addImplicitBody(op);
  if (faulted()) {
    op->erase();
    return nullptr;
  }
  if (!infoOf(op) || op->hasTrait<mlir::OpTrait::IsTerminator>())
    unverified.insert(op);
  return op;
}

Operation *Draft::cast(mlir::ValueRange values, mlir::TypeRange types) {
  return mlir::UnrealizedConversionCastOp::create(builder, location, types, values);
}

Val Draft::lowered(const Val &value) {
  mlir::Type type = fn::lowered(value.type).asType();
  if (faulted() || type == value.type)
    return value;
  return (*placeholders.insert(cast(value.value, type)).first)->getResult(0);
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
        return item.value ? lowered(item) : item;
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

List Draft::converted(const Val &items) { return flatten(items); }

Draft::Values Draft::fitAll(const Val &given, mlir::TypeRange types, StringRef what) {
  List items = flatten(given);
  if (items.size() != types.size())
    invalid(Twine(what) + " has " + plural(items.size(), "value") + ", not " + Twine(types.size()));
  Values found;
  for (auto [item, type] : llvm::zip(items, types)) {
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

/// Numbers, for an attribute whose type is that of an operand or a result.
static Val typed(const OpInfo &info, const Attr &attr, Fields &given) {
  const Val &value = given[attr.name];
  if (attr.generic.empty() || !(value.isNumber() || value.is(Val::Items)))
    return value;
  for (const Slot &slot : info.slots())
    for (const Val &item : flatten(given[slot.name]))
      if (item.type && (slot.generic == attr.generic || (slot.generic.empty() && !slot.type)))
        return constantOf(value, item.type);
  return value;
}

Operation *Draft::build(const OpInfo &info, Fields given) {
  prepare(info, given);
  Scope scope;
  scope.info = &info;
  for (const Attr &attr : info.attributes) {
    mlir::Attribute stored = attr.store(typed(info, attr, given));
    attr.checkKind(stored);
    if (stored)
      scope.attributes.set(attr.key(), stored);
  }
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
  if (scope.types.size() < info.slots().size() || !info.regions.empty())
    inferTypes(scope);
  buildSuccessors(scope, given);
  Regions regions = buildRegions(scope, given);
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
  return create(info.name, operands, results, scope.attributes, successors, std::move(regions));
}

//===-- Constants ---------------------------------------------------------===//

Value Draft::constantFrom(StringRef name, const Val &value, mlir::Type type) {
  Operation *op = nullptr;
  Registry &registry = Registry::of(context());
  for (const OpInfo *info : registry.opsOf.lookup(name))
    trap([&] {
      if (!info->has("ConstantLike"))
        return;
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
  Draft draft(location, dialect->getNamespace());
  Value found = draft.constant(value, type);
  if (!found)
    return nullptr;
  found.getDefiningOp()->remove();
  return builder.insert(found.getDefiningOp());
}

//===-- In expressions ----------------------------------------------------===//

Val build(const OpInfo &info, const Fields &parts) {
  Draft *draft = Environment::current().draft;
  Operation *op = draft && !faulted() ? draft->build(info, parts) : nullptr;
  if (!op)
    return unknown("no op can be made here");
  bool isSingle = info.results.size() == 1 && info.results[0].arity == Arity::One;
  return isSingle ? Val(op->getResult(0)) : Val(op);
}

Val fn::values_of(In items) { return flatten(items); }

Val fn::one_value(In items) {
  List values = flatten(items);
  return values.size() == 1 ? values[0]
                            : invalid("one value is needed, not " + plural(values.size(), "value"));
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
