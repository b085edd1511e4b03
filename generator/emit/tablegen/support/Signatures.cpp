// Checks an op's operand and result types, and infers those that are not given.

#include "Support.h"
#include "llvm/ADT/StringExtras.h"

namespace odsgen {
using mlir::VectorType;

namespace {
class Signature {
public:
  Signature(Scope &scope, bool isLowered)
      : scope(scope), info(*scope.info), isLowered(isLowered),
        table(isLowered && !info.llvmOverloads.columns.empty() ? info.llvmOverloads
                                                               : info.overloads) {}

  void infer() {
    Fields given = scope.types;
    VectorType whole = stripLeading();
    for (size_t before = -1; before != scope.types.size() && !faulted();) {
      before = scope.types.size();
      bind(/*takesFirst=*/false);
      for (const Slot &slot : info.slots())
        if (!scope.types.count(slot.name))
          inferSlot(slot);
    }
    for (auto &[name, types] : scope.types)
      if (whole)
        types = given.count(name)
                    ? given[name]
                    : fn::each(types, [&](const Val &type) { return withLeading(type, whole); });
  }

  void check(bool onlyBinds) {
    Fields given = scope.types;
    stripLeading();
    bind(/*takesFirst=*/true);
    for (const Slot &slot : info.slots()) {
      List found = scope.types[slot.name].asList();
      if (!onlyBinds && (!found.empty() || slot.arity == Arity::Variadic))
        checkSlot(slot, found);
    }
    scope.types = given;
  }

  void checkSlot(const Slot &slot, const List &found) {
    Val wanted = expected(slot);
    std::string needs = "needs `" + slot.name.str();
    if (wanted.is(Val::Items) && wanted != found)
      invalid(needs + "` to be (" + showAll(wanted.asList()) + "), not (" + showAll(found) + ")");
    for (const Val &type : found)
      if ((wanted.is(Val::Type) || wanted.is(Val::Set)) && !fn::isa(type, wanted))
        invalid(needs + "` to be " + (wanted.is(Val::Set) ? describe(slot.text) : show(wanted)) +
                ", not " + show(type));
  }

private:
  std::string describe(StringRef set) const {
    return (isLowered ? "the LLVM form of " : "") + set.str();
  }

  /// A type, a set of types or a list of types; none where that is not known yet.
  Val expected(const Slot &slot) {
    if (row.count(slot.name))
      return row[slot.name];
    if (!slot.type)
      return scope.generics.count(slot.text) ? scope.generics[slot.text] : Val();
    Val wanted;
    Fault fault =
        trap([&] { wanted = evaluate(slot.type, scope, "the type of `" + slot.name + "`"); });
    if (fault)
      return fault.kind == Fault::Unknown ? Val() : raise(fault);
    if (isLowered && !wanted.is(Val::Items) && !fn::isa(wanted, fn::known("LLVMType")))
      return fn::lowered_set(wanted);
    return wanted;
  }

  void inferSlot(const Slot &slot) {
    Val count = slot.arity == Arity::One        ? Val(1)
                : scope.values.count(slot.name) ? fn::length(scope.values[slot.name])
                                                : Val();
    Val wanted = count == 0 ? Val(List()) : expected(slot);
    if (wanted.is(Val::Items))
      scope.types[slot.name] = wanted;
    else if (wanted.is(Val::Type) && count)
      scope.types[slot.name] = fn::repeat(wanted, count);
  }

  Val firstType(StringRef slot) const {
    auto found = scope.types.find(slot);
    return found == scope.types.end() || found->second.asList().empty() ? Val()
                                                                        : found->second.asList()[0];
  }

  /// Finds the generics from the known types, and the cells on which all rows agree.
  void bind(bool takesFirst) {
    Fields key;
    for (const Slot &slot : info.slots())
      if (Val type = firstType(slot.name))
        key[slot.name] = type;
    for (const Attr &attr : info.attributes)
      if (auto typed = llvm::dyn_cast_if_present<mlir::TypedAttr>(scope.attributes.get(attr.key())))
        if (!attr.generic.empty())
          bindOpen(attr.generic, key[attr.generic] = typed.getType(), attr.name);
    if (!table.columns.empty() && !lookUp(key, takesFirst))
      refuse();
    for (auto &[name, cell] : row)
      if (llvm::none_of(info.slots(),
                        [&, name = name](const Slot &slot) { return slot.name == name; }))
        scope.generics[name] = cell;
    for (const Slot &slot : info.slots())
      if (Val type = firstType(slot.name); type && !slot.type && !scope.generics.count(slot.text))
        bindOpen(slot.text, type, slot.name);
  }

  void bindOpen(StringRef name, const Val &type, StringRef by) {
    for (const OpInfo::Generic &generic : info.generics) {
      if (generic.name != name)
        continue;
      Val allowed = generic.bound(scope);
      if (!fn::isa(type, isLowered ? fn::lowered_set(allowed) : allowed))
        invalid("needs `" + by + "` to be " + describe(generic.text) + ", not " + show(type));
      scope.generics[name] = type;
    }
  }

  bool lookUp(const Fields &key, bool takesFirst) {
    std::vector<std::pair<size_t, Val>> known;
    for (auto [at, name] : llvm::enumerate(table.columns))
      if (key.count(name))
        known.emplace_back(at, key.at(name));
    bool isFound = false;
    row.clear();
    for (ArrayRef<Val> rest = cellsOf(table); !rest.empty() && !(isFound && takesFirst);
         rest = rest.drop_front(table.columns.size())) {
      if (llvm::any_of(known,
                       [&](auto &cell) { return rest[cell.first].type != cell.second.type; }))
        continue;
      for (auto [name, cell] : llvm::zip(table.columns, rest))
        if (!isFound)
          row[name] = cell;
        else if (row.count(name) && row[name] != cell)
          row.erase(name);
      isFound = true;
    }
    return isFound;
  }

  void refuse() {
    constexpr size_t mostShown = 32;
    auto spell = [&](llvm::function_ref<Val(const Slot &)> typeOf) {
      auto side = [&](ArrayRef<Slot> slots) {
        List types;
        for (const Slot &slot : slots)
          types.push_back(typeOf(slot) ? typeOf(slot) : Val("_"));
        return "(" + showAll(types) + ")";
      };
      return side(info.operands) + " -> " + side(info.results);
    };
    std::string message = "has no overload for " +
                          spell([&](const Slot &slot) { return firstType(slot.name); }) +
                          "; it accepts";
    ArrayRef<Val> rest = cellsOf(table);
    size_t width = table.columns.size();
    for (size_t shown = 0; !rest.empty() && shown < mostShown; ++shown) {
      message += "\n    " + spell([&](const Slot &slot) {
                   size_t at = llvm::find(table.columns, slot.name) - table.columns.begin();
                   return at < width ? rest[at] : Val(slot.text);
                 });
      rest = rest.drop_front(width);
    }
    invalid(message +
            (rest.empty() ? "" : "\n    and " + llvm::utostr(rest.size() / width) + " more"));
  }

  /// Makes an `Unrollable` op's vectors 1-D, and gives one of them as it was.
  VectorType stripLeading() {
    std::vector<VectorType> vectors;
    for (auto &[name, types] : scope.types)
      for (const Val &type : types.asList())
        if (auto lanes = llvm::dyn_cast<VectorType>(type.type); lanes && info.has("Unrollable"))
          vectors.push_back(lanes);
    if (llvm::all_of(vectors, [](VectorType type) { return type.getRank() < 2; }))
      return nullptr;
    for (VectorType type : vectors)
      if (leadingOf(type) != leadingOf(vectors[0]))
        invalid("needs the same leading dimensions on all its vectors, not " +
                showAll(Val::listOf(vectors).asList()));
    for (auto &[name, types] : scope.types)
      types = fn::each(types, rowType);
    return vectors[0];
  }

  static Val leadingOf(VectorType type) {
    return List{fn::take(fn::shape(type), -1), fn::take(fn::scalable_dims(type), -1)};
  }

  static Val withLeading(const Val &row, VectorType whole) {
    if (!llvm::isa<VectorType>(row.type))
      return row;
    Val leading = leadingOf(whole);
    return fn::vector(fn::at(leading, 0) + fn::shape(row), fn::elem(row),
                      fn::at(leading, 1) + fn::scalable_dims(row));
  }

  Scope &scope;
  const OpInfo &info;
  bool isLowered;
  const Table &table;
  Fields row;
};
} // namespace

Val rowType(const Val &type) {
  if (!llvm::isa<VectorType>(type.type))
    return type;
  return fn::vector(fn::drop(fn::shape(type), -1), fn::elem(type),
                    fn::drop(fn::scalable_dims(type), -1));
}

/// A `Dual` op has two signatures. Tells whether the one that fits is a lowered one.
static bool bySomeSignature(Scope &scope, llvm::function_ref<void(Signature)> action) {
  Fields given = scope.types;
  bool wasBinding = std::exchange(scope.isBinding, true), isLowered = scope.info->isRaw;
  scope.generics.clear();
  Fault fault = trap([&] { action(Signature(scope, isLowered)); });
  if (fault && scope.info->has("Dual")) {
    scope.types = given;
    scope.generics.clear();
    fault.message += "; it also takes the LLVM form of all its types, but not a mix";
    if (!trap([&] { action(Signature(scope, isLowered = true)); }))
      fault = {};
  }
  scope.isBinding = wasBinding;
  raise(fault);
  return isLowered;
}

void inferTypes(Scope &scope) {
  bySomeSignature(scope, [](Signature signature) { signature.infer(); });
}

bool checkTypes(Scope &scope) {
  return bySomeSignature(scope, [](Signature signature) { signature.check(/*onlyBinds=*/false); });
}

void bindGenerics(Scope &scope) {
  bySomeSignature(scope, [](Signature signature) { signature.check(/*onlyBinds=*/true); });
}

void checkSlot(Scope &scope, const Slot &slot, const List &types, bool isLowered) {
  Signature(scope, isLowered).checkSlot(slot, types);
}
} // namespace odsgen
