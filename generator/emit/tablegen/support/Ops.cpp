// An op's parts by name.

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

OpInfo OpInfo::raw(StringRef rawName, const Rule &intrinsic, bool hasOwnTypes) const {
  OpInfo found = *this;
  found.name = rawName;
  found.isRaw = true;
  found.folds = found.meanings = {};
  // A check may ask about a dialect's own type, of which only the LLVM form is left.
  if (hasOwnTypes)
    found.checks = found.symbolChecks = {};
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

static bool divides(ArrayRef<int32_t> sizes, size_t total) {
  return llvm::all_of(sizes, [](int32_t size) { return size >= 0; }) &&
         fn::total(Val::listOf(sizes)) == int64_t(total);
}

ArrayRef<int32_t> innerSizes(Scope &scope, const Slot &slot) {
  ArrayRef<int32_t> sizes = sizesIn(scope, slot.sizes);
  if (scope.attributes.get(slot.sizes) && divides(sizes, scope.values[slot.name].asList().size()))
    return sizes;
  invalid("needs `" + slot.sizes + " = array<i32: ...>` to divide `" + slot.name + "`");
  return {};
}

/// Raises unless there is one for each slot, and they add up to `total`.
static std::vector<int32_t> segmentSizes(const Scope &scope, StringRef noun, ArrayRef<Slot> slots,
                                         int64_t total) {
  int64_t loose = countLoose(slots), fixed = slots.size() - loose, spare = total - fixed;
  bool isOpen = llvm::any_of(slots, [](const Slot &s) { return s.arity == Arity::Variadic; });
  if (spare < 0 || (!isOpen && spare > loose))
    invalid("needs " +
            Twine(!loose      ? ""
                  : spare < 0 ? "at least "
                              : "at most ") +
            plural(fixed + (spare < 0 ? 0 : loose), noun) + ", not " + Twine(total));
  std::string name = (noun + "SegmentSizes").str();
  List names;
  if (!needsSizes(*scope.info, noun, slots) || (!spare && !scope.attributes.get(name))) {
    std::vector<int32_t> sizes;
    for (const Slot &slot : slots) {
      sizes.push_back(slot.arity == Arity::One ? 1 : spare / loose);
      if (slot.arity != Arity::One)
        names.push_back("`" + slot.name.str() + "`");
    }
    if (loose && spare % loose)
      invalid("needs equally many " + noun + "s in " + showAll(names));
    return sizes;
  }
  ArrayRef<int32_t> sizes = sizesIn(scope, name);
  bool fits = sizes.size() == slots.size() && divides(sizes, total);
  for (auto [at, slot] : llvm::enumerate(slots)) {
    fits = fits && (slot.arity == Arity::Variadic || sizes[at] == 1 ||
                    (slot.arity == Arity::Optional && !sizes[at]));
    names.push_back((Twine(slot.name) + slot.suffix()).str());
  }
  if (!fits)
    invalid("needs `" + name + " = array<i32: ...>` to divide its " + plural(total, noun) +
            " among " + showAll(names));
  return sizes;
}

Fields split(const Scope &scope, StringRef noun, ArrayRef<Slot> slots, const List &items) {
  std::vector<int32_t> sizes = segmentSizes(scope, noun, slots, items.size());
  Fields groups;
  ArrayRef<Val> rest = items;
  for (auto [at, slot] : llvm::enumerate(slots)) {
    size_t size = faulted() ? 0 : sizes[at];
    groups[slot.name] = rest.take_front(size).vec();
    rest = rest.drop_front(size);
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
  values = split(*this, "operand", info.operands, fn::operands(op).asList());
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
      if (slot.sizes == name)
        return Val::listOf(sizesIn(*this, name));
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

bool mayHold(const OpInfo &info, Operation *op, Formula condition) {
  Environment environment(op);
  Scope scope(info, op);
  return bool(condition(scope)) || faulted();
}
} // namespace odsgen
