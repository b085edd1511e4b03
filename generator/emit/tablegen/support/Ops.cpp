// An op's parts by name, and its verifier.

#include "Support.h"

namespace odsgen {
using mlir::Operation;

const Attr *OpInfo::attribute(StringRef wanted) const {
  auto found = llvm::find_if(attributes, [&](const Attr &attr) { return attr.name == wanted; });
  return found == attributes.end() ? nullptr : &*found;
}

std::vector<Slot> OpInfo::slots() const {
  std::vector<Slot> found = operands;
  llvm::append_range(found, results);
  return found;
}

std::vector<Slot> OpInfo::regionSlots() const {
  std::vector<Slot> found;
  // An optional region is always there, though it may be empty.
  for (const Region &region : regions)
    found.push_back(region.slot.arity == Arity::Optional ? Slot{region.slot.name} : region.slot);
  return found;
}

std::vector<Slot> OpInfo::successorSlots() const {
  std::vector<Slot> found;
  for (const Successor &successor : successors)
    found.push_back(successor.slot);
  return found;
}

OpInfo OpInfo::raw(StringRef rawName, const Rule &intrinsic) const {
  OpInfo found = *this;
  found.name = rawName;
  found.isRaw = true;
  found.folds = {};
  found.lowerings = {intrinsic};
  llvm::erase(found.traits, "Unrollable");
  return found;
}

//===-- Parts -------------------------------------------------------------===//

static size_t countLoose(ArrayRef<Slot> slots) {
  return llvm::count_if(slots, [](const Slot &slot) { return slot.arity != Arity::One; });
}

bool needsSizes(const OpInfo &info, StringRef noun, ArrayRef<Slot> slots) {
  bool isEven = (noun == "operand" && info.has("SameVariadicOperandSize")) ||
                (noun == "result" && info.has("SameVariadicResultSize"));
  return countLoose(slots) > 1 && !isEven;
}

static ArrayRef<int32_t> sizesIn(const Scope &scope, const Twine &name) {
  auto found = llvm::dyn_cast_if_present<mlir::DenseI32ArrayAttr>(scope.attributes.get(name.str()));
  return found ? found.asArrayRef() : ArrayRef<int32_t>();
}

Fields split(const Scope &scope, StringRef noun, ArrayRef<Slot> slots, const List &items) {
  int64_t loose = countLoose(slots), spare = int64_t(items.size()) - (slots.size() - loose);
  ArrayRef<int32_t> sizes = sizesIn(scope, noun + "SegmentSizes");
  bool isSized = needsSizes(*scope.info, noun, slots) && sizes.size() == slots.size();
  bool fits = isSized || !spare || !needsSizes(*scope.info, noun, slots);
  Fields groups;
  ArrayRef<Val> rest = items;
  for (auto [at, slot] : llvm::enumerate(slots)) {
    int64_t size = isSized ? sizes[at] : slot.arity == Arity::One ? 1 : spare / loose;
    fits = fits && size >= (slot.arity == Arity::One) && size_t(size) <= rest.size() &&
           (size <= 1 || slot.arity == Arity::Variadic);
    groups[slot.name] = rest.take_front(fits ? size : 0).vec();
    rest = rest.drop_front(fits ? size : 0);
  }
  if (!fits || !rest.empty()) {
    List names;
    for (const Slot &slot : slots)
      names.push_back(slot.name.str() + (slot.arity == Arity::One        ? ""
                                         : slot.arity == Arity::Optional ? "?"
                                                                         : "..."));
    invalid("cannot divide " + Twine(items.size()) + " " + noun + "s among (" + showAll(names) +
            ")");
  }
  return groups;
}

Scope::Scope(const OpInfo &info, Operation *op) : info(&info), op(op) {
  // Upstream keeps some attributes as plain properties.
  if (auto properties =
          llvm::dyn_cast_if_present<mlir::DictionaryAttr>(op->getPropertiesAsAttribute()))
    attributes = properties;
  for (mlir::NamedAttribute entry : op->getDiscardableAttrs())
    if (!attributes.get(entry.getName()))
      attributes.set(entry.getName(), entry.getValue());
  values = split(*this, "operand", info.operands, Val::listOf(op->getOperands()).asList());
  values.merge(split(*this, "result", info.results, Val::listOf(op->getResults()).asList()));
  for (auto &[name, group] : values)
    types[name] = fn::types_of(group);
  values.merge(split(*this, "region", info.regionSlots(),
                     Val::listOf(llvm::make_pointer_range(op->getRegions())).asList()));
  values.merge(
      split(*this, "successor", info.successorSlots(), Val::listOf(op->getSuccessors()).asList()));
}

Val Scope::self() const { return op ? Val(op) : unknown("the op does not exist yet"); }

Val Scope::operator[](StringRef name) {
  if (names.count(name))
    return names[name];
  if (!info)
    return unknown("`" + name + "` is not known here");
  if (const Attr *attr = info->attribute(name))
    return attr->read(attributes.get(attr->key()));
  for (const std::vector<Slot> &slots :
       {info->slots(), info->regionSlots(), info->successorSlots()})
    for (const Slot &slot : slots) {
      if (slot.name != name)
        continue;
      if (!(op ? values : types).count(name))
        return unknown("`" + name + "` is not known yet");
      Val found = op ? values[name]
                     : fn::each(types[name], [](const Val &type) { return Val::typed(type.type); });
      return slot.arity == Arity::Variadic ? found
             : found.asList().empty()      ? Val()
                                           : found.asList()[0];
    }
  if (op && generics.empty() && !isBinding)
    bindGenerics(*this);
  return generics.count(name) ? generics[name] : unknown("nothing gives `" + name + "` a type");
}

//===-- The verifier ------------------------------------------------------===//

static void verifySuccessor(Scope &scope, const OpInfo::Successor &successor) {
  List passed;
  StringRef sizesName;
  for (const Slot &slot : scope.info->operands)
    if (llvm::is_contained(successor.operands, slot.name)) {
      llvm::append_range(passed, scope.types[slot.name].asList());
      sizesName = slot.sizes;
    }
  const List &blocks = scope.values[successor.slot.name].asList();
  ArrayRef<int32_t> sizes = sizesIn(scope, sizesName);
  if (!sizesName.empty() &&
      (sizes.size() != blocks.size() || fn::total(Val::listOf(sizes)) != fn::length(passed) ||
       llvm::any_of(sizes, [](int32_t size) { return size < 0; }))) {
    invalid("needs one size in `" + sizesName + "` for each of `" + successor.slot.name + "`");
    return;
  }
  ArrayRef<Val> rest = passed;
  for (auto [at, block] : llvm::enumerate(blocks)) {
    List given = sizesName.empty() ? passed : rest.take_front(sizes[at]).vec();
    rest = rest.drop_front(sizesName.empty() ? 0 : sizes[at]);
    Val wanted = fn::types_of(fn::arguments(block));
    if (wanted != given)
      invalid("passes (" + Twine(showAll(given)) + ") to `" + successor.slot.name +
              "`, a block that takes (" + showAll(wanted.asList()) + ")");
  }
}

static void verifyRegion(Scope &scope, const OpInfo::Region &wanted, mlir::Region &region,
                         bool isLowered) {
  StringRef name = wanted.slot.name;
  if (region.empty()) {
    bool hasArguments = wanted.arguments && !wanted.arguments->empty();
    if (wanted.slot.arity != Arity::Optional && (hasArguments || !wanted.ends.empty()))
      invalid("needs a block in its region `" + name + "`");
    return;
  }
  if (wanted.arguments) {
    Val types = fn::types_of(fn::arguments(&region));
    Fields groups = split(scope, "argument", *wanted.arguments, types.asList());
    for (const Slot &slot : *wanted.arguments)
      checkSlot(scope, slot, groups[slot.name].asList(), isLowered);
  }
  for (mlir::Block &block : region) {
    Operation *last = block.empty() ? nullptr : &block.back();
    if (!wanted.ends.empty() &&
        (!last || (!last->getNumSuccessors() && last->getName().getStringRef() != wanted.ends)))
      invalid("needs its region `" + name + "` to end with " + wanted.ends);
  }
}

static void verifyTraits(const OpInfo &info, Operation *op) {
  Val types = Val::listOf(op->getOperandTypes()) + Val::listOf(op->getResultTypes());
  if ((info.has("Idempotent") || info.has("Involution")) && !llvm::all_equal(types.asList()))
    invalid("needs one type for its operands and its result, not " + showAll(types.asList()));
  Operation *parent = op->getParentOp();
  if (parent && !info.parents.empty() &&
      !llvm::is_contained(info.parents, parent->getName().getStringRef()))
    invalid("expects parent op " + showAll(Val::listOf(info.parents).asList(), " or "));
}

LogicalResult verify(const OpInfo &info, Operation *op) {
  Environment environment(op->getContext());
  Scope scope(info, op);
  for (const Attr &attr : info.attributes)
    attr.checkKind(scope.attributes.get(attr.key()));
  bool isLowered = checkTypes(scope);
  for (const Attr &attr : info.attributes)
    attr.checkRange(scope.attributes.get(attr.key()), scope);
  for (const OpInfo::Successor &successor : info.successors)
    verifySuccessor(scope, successor);
  for (const OpInfo::Region &wanted : info.regions)
    for (const Val &region : scope.values[wanted.slot.name].asList())
      verifyRegion(scope, wanted, *region.asRegion(), isLowered);
  verifyTraits(info, op);
  for (const Check &check : info.checks)
    check.run(scope);
  if (faulted())
    return op->emitOpError() << environment.fault.message;
  return llvm::success();
}

bool mayHold(const OpInfo &info, Operation *op, Formula condition) {
  Environment environment(op->getContext());
  Scope scope(info, op);
  return bool(condition(scope)) || faulted();
}

//===-- Inference for builders and parsers --------------------------------===//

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
    return mlir::emitOptionalError(location, "'", info.name, "' op ", environment.fault.message);
  return llvm::success();
}

MissingTypes::MissingTypes(const OpInfo &info, mlir::AsmParser &parser,
                           const mlir::NamedAttrList &attributes)
    : parser(parser), environment(parser.getContext()) {
  scope.info = &info;
  scope.attributes = attributes;
}

void MissingTypes::attribute(StringRef name, mlir::Attribute value) {
  if (value)
    scope.attributes.set(name, value);
}

void MissingTypes::count(StringRef slot, size_t count) { scope.values[slot] = List(count); }

void MissingTypes::known(StringRef slot, ArrayRef<mlir::Type> types) {
  scope.types[slot] =
      fn::each(Val::listOf(types), [](const Val &type) { return type; }, fn::present);
}

ParseResult MissingTypes::infer(ArrayRef<StringRef> wanted) {
  inferTypes(scope);
  for (StringRef slot : wanted)
    require(scope, slot);
  if (faulted())
    return parser.emitError(parser.getNameLoc()) << environment.fault.message;
  return llvm::success();
}

void MissingTypes::get(StringRef slot, mlir::Type &type) {
  const List &found = scope.types[slot].asList();
  type = found.empty() ? nullptr : found[0].type;
}

void MissingTypes::get(StringRef slot, llvm::SmallVectorImpl<mlir::Type> &types) {
  llvm::append_range(types, typesIn(scope.types[slot]));
}
} // namespace odsgen
