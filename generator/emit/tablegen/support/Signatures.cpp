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
        invalid(needs + "` to be " + show(wanted) + likeFirst(slot) + ", not " + show(type));
  }

  /// A type, a set of types or a list of types; none where that is not known yet.
  Val expected(const Slot &slot) {
    if (row.count(slot.name))
      return row[slot.name];
    if (!slot.type)
      return scope.generics.count(slot.generic) ? scope.generics[slot.generic] : Val();
    Val wanted;
    Fault fault =
        trap([&] { wanted = evaluate(slot.type, scope, "the type of `" + slot.name + "`"); });
    if (fault)
      return fault.kind == Fault::Unknown ? Val() : raise(fault);
    if (isLowered && !wanted.is(Val::Items) && !fn::isa(wanted, fn::known("LLVMType")))
      return fn::lowered_set(wanted);
    return wanted;
  }

private:
  /// A clause that names the part which bound the slot's generic.
  std::string likeFirst(const Slot &slot) const {
    std::vector<StringRef> sharers;
    for (const Attr &attr : info.attributes)
      if (attr.generic == slot.generic)
        sharers.push_back(attr.name);
    for (const Slot &other : info.slots())
      if (other.generic == slot.generic)
        sharers.push_back(other.name);
    bool isFirst = slot.generic.empty() || sharers.empty() || sharers[0] == slot.name;
    return isFirst ? "" : ", as `" + sharers[0].str() + "` is";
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

  Fields firstTypes(ArrayRef<Slot> slots) const {
    Fields found;
    for (const Slot &slot : slots)
      if (Val type = firstType(slot.name))
        found[slot.name] = type;
    return found;
  }

  /// Finds the generics from the known types, and the cells on which all rows agree.
  void bind(bool takesFirst) {
    Fields key = firstTypes(info.slots());
    for (const Attr &attr : info.attributes)
      if (auto typed = llvm::dyn_cast_if_present<mlir::TypedAttr>(scope.attributes.get(attr.key())))
        if (!attr.generic.empty())
          key[attr.generic] = typed.getType();
    if (!table.columns.empty() && !lookUp(key, takesFirst))
      refuse();
    for (auto &[name, cell] : row)
      if (llvm::none_of(info.slots(),
                        [&, name = name](const Slot &slot) { return slot.name == name; }))
        scope.generics[name] = cell;
    for (const Attr &attr : info.attributes)
      if (key.count(attr.generic) && scope.attributes.get(attr.key()))
        bindOpen(attr.generic, key[attr.generic], attr.name);
    for (const Slot &slot : info.slots())
      if (key.count(slot.name) && !scope.generics.count(slot.generic))
        bindOpen(slot.generic, key[slot.name], slot.name);
  }

  void bindOpen(StringRef name, const Val &type, StringRef by) {
    for (const OpInfo::Generic &generic : info.generics) {
      if (generic.name != name)
        continue;
      Val allowed = isLowered ? fn::lowered_set(generic.bound(scope)) : generic.bound(scope);
      if (!fn::isa(type, allowed))
        invalid("needs `" + by + "` to be " + show(allowed) + ", not " + show(type));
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

  std::string given(ArrayRef<Slot> slots) const {
    List types;
    for (const Slot &slot : slots)
      llvm::append_range(types, scope.types.count(slot.name) ? scope.types[slot.name].asList()
                                                             : List(1, "_"));
    return showAll(types);
  }

  std::string accepted(ArrayRef<Slot> slots, ArrayRef<Val> cells) const {
    List types;
    for (const Slot &slot : slots) {
      size_t at = llvm::find(table.columns, slot.name) - table.columns.begin();
      Val type = at < table.columns.size() ? cells[at] : Val(slot.generic);
      Scope nothing;
      if (slot.type && trap([&] { type = slot.type(nothing); }))
        type = "_";
      types.push_back(show(type) + slot.suffix().str());
    }
    return showAll(types);
  }

  void refuse() {
    constexpr size_t mostShown = 32;
    std::string asked = "(" + given(info.operands) + ")";
    if (lookUp(firstTypes(info.operands), /*takesFirst=*/true))
      asked += " -> " + given(info.results);
    std::vector<std::string> lines;
    llvm::StringSet<> seen;
    for (ArrayRef<Val> rest = cellsOf(table); !rest.empty();
         rest = rest.drop_front(table.columns.size())) {
      std::string results = accepted(info.results, rest);
      std::string line = "(" + accepted(info.operands, rest) + ") -> " +
                         (info.results.size() == 1 ? results : "(" + results + ")");
      if (seen.insert(line).second && lines.size() < mostShown)
        lines.push_back(line);
    }
    if (seen.size() > mostShown)
      lines.push_back("and " + llvm::utostr(seen.size() - mostShown) + " more");
    invalid("has no overload for " + asked + "\nnote: it accepts" +
            (info.has("Unrollable") ? ", with any leading dimensions" : "") + "\n    " +
            llvm::join(lines, "\n    "));
  }

  /// Makes an `Unrollable` op's vectors 1-D, and gives one of them as it was.
  VectorType stripLeading() {
    std::vector<VectorType> vectors;
    for (const Slot &slot : info.has("Unrollable") ? info.slots() : std::vector<Slot>())
      if (scope.types.count(slot.name))
        for (const Val &type : scope.types[slot.name].asList())
          if (auto lanes = llvm::dyn_cast<VectorType>(type.type))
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
    fault.message += "\nnote: it also takes the LLVM form of all its types, but not a mix";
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

Val expectedType(Scope &scope, const Slot &slot) {
  return Signature(scope, scope.info->isRaw).expected(slot);
}

void checkSlot(Scope &scope, const Slot &slot, const List &types, bool isLowered) {
  Signature(scope, isLowered).checkSlot(slot, types);
}
} // namespace odsgen
