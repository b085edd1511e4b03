// Sets of types.

#include "Support.h"

namespace odsgen {
using mlir::ComplexType;
using mlir::FloatType;
using mlir::IntegerType;
using mlir::MemRefType;
using mlir::ShapedType;
using mlir::Type;
using mlir::VectorType;

namespace fn {
static Val set(const List &description, Function test) {
  Val found(description);
  found.tag = Val::Set;
  found.test = std::make_shared<Function>(std::move(test));
  return found;
}

static Val finite(const List &members) {
  List unique;
  for (In member : members)
    if (!llvm::is_contained(unique, member))
      unique.push_back(member);
  Val found(unique);
  found.tag = Val::Set;
  return found;
}

/// A type is the set of itself alone.
static List membersOf(In set) { return set.is(Val::Set) ? *set.items : List(1, set); }

template <typename... Classes> static Val isOneOf(In type) {
  return llvm::isa<Classes...>(type.asType());
}

static bool isLLVMType(Type type) {
  if (auto lanes = llvm::dyn_cast<VectorType>(type))
    return lanes.getRank() == 1 && isLLVMType(lanes.getElementType());
  return type.isSignlessInteger() || type.isF16() || type.isBF16() || type.isF32() ||
         type.isF64() || type.isF80() || type.isF128() ||
         type.getDialect().getNamespace() == "llvm";
}

Val known(StringRef name) {
  static const std::map<StringRef, Val (*)(In)> tests = {
      {"Any", isOneOf<Type>},
      {"Int", [](In type) -> Val { return type.asType().isSignlessInteger(); }},
      {"Signed", [](In type) -> Val { return type.asType().isSignedInteger(); }},
      {"Unsigned", [](In type) -> Val { return type.asType().isUnsignedInteger(); }},
      {"Float", isOneOf<FloatType>},
      {"Complex", isOneOf<ComplexType>},
      {"Function", isOneOf<mlir::FunctionType>},
      {"Tuple", isOneOf<mlir::TupleType>},
      {"Vector", isOneOf<VectorType>},
      {"MemRef", isOneOf<MemRefType>},
      {"Tensor", isOneOf<mlir::TensorType>},
      {"Unranked", isOneOf<mlir::UnrankedTensorType, mlir::UnrankedMemRefType>},
      {"Shaped", isOneOf<VectorType, mlir::TensorType, mlir::BaseMemRefType>},
      {"LLVMType", [](In type) -> Val { return isLLVMType(type.asType()); }}};
  if (name == "DYNAMIC")
    return ShapedType::kDynamic;
  if (name == "INFINITY")
    return std::numeric_limits<double>::infinity();
  return tests.count(name) ? set(List(1, name), tests.at(name))
                           : missing("needs `" + name + "`, which has no C++ form");
}

Val isa(In candidate, In allowed) {
  if (!allowed.test)
    return llvm::is_contained(membersOf(allowed), candidate);
  // Only a family holds attributes.
  bool mayBe = candidate.is(Val::Type) || (candidate.is(Val::Attribute) && !allowed.string.empty());
  return mayBe && (*allowed.test)(candidate);
}

Val one_of(const List &sets) {
  List members, description;
  for (In one : sets) {
    llvm::append_range(members, membersOf(one));
    description.insert(description.end(), {description.empty() ? "" : " | ", one});
  }
  if (llvm::none_of(sets, [](In one) { return bool(one.test); }))
    return finite(members);
  return set(description,
             [=](In type) { return search(true, sets, [&](In one) { return isa(type, one); }); });
}

Val family(In name) {
  Val found = set({"!", name}, [=](In type) { return nameOf(type).substr(1) == name.string; });
  found.string = "!" + name.string;
  return found;
}

Val implementers(In interface) {
  return set(List(1, interface.asString().rsplit('.').second),
             [=](In type) { return is_instance(type, interface); });
}

Val where(In among, const Function &condition, const List &description) {
  auto test = [=](In type) {
    bool holds = false;
    Fault fault = trap([&] { holds = isa(type, among) && condition(type); });
    if (fault && fault.kind != Fault::Undefined)
      raise(fault);
    return holds && !fault;
  };
  Val found = among.test
                  ? set(description, test)
                  : finite(each(membersOf(among), [](In type) { return type; }, test).asList());
  found.string = among.string;
  return found;
}

static Val containers(StringRef name, In elements, In wantedRank) {
  auto test = [=](In type) {
    return isa(elem(type), elements) && (wantedRank.is(Val::None) || rank(type) == wantedRank);
  };
  std::string ranked = wantedRank.is(Val::None) ? "" : ", rank = " + show(wantedRank);
  return where(known(name), test, {name.lower(), "_of(", elements, ranked, ")"});
}
Val vector_of(In elements, In rank) { return containers("Vector", elements, rank); }
Val memref_of(In elements, In rank) { return containers("MemRef", elements, rank); }
Val tensor_of(In elements, In rank) { return containers("Tensor", elements, rank); }
Val complex_of(In elements) { return containers("Complex", elements, {}); }

Val tuple_of(In elements, In isNested) {
  auto test = [=](In type) {
    return search(false, isNested ? leaves(type) : item_types(type),
                  [&](In item) { return isa(item, elements); });
  };
  return where(known("Tuple"), test, {"tuple_of(", elements, isNested ? ", nested = true)" : ")"});
}

Val like(In elements) {
  return set({elements, ", or a vector or tensor of that"}, [=](In type) {
    bool isShaped = llvm::isa<VectorType, mlir::TensorType>(type.asType());
    return isa(isShaped ? elem(type) : type, elements);
  });
}

Val vectors(In elements, In widths, In counts, In isScalable) {
  if (elements.test)
    return undefined("`vectors` needs a finite set");
  List found;
  Val sizes = as_list(widths.is(Val::None) ? counts : widths);
  for (In size : sizes.asList())
    for (In element : membersOf(elements))
      if (Val unit = widths.is(Val::None) ? 1 : bits(element); size >= unit && size % unit == 0)
        found.push_back(vector(divide(size, unit), element, isScalable));
  return finite(found);
}

Val lowered_set(In source) {
  // A dialect's own type becomes whatever a `convert` rule says.
  std::string names = show(source);
  if (StringRef(names).count('!') > StringRef(names).count("!llvm."))
    return known("LLVMType");
  auto test = [=](In type) -> Val {
    if (type.asType().getDialect().getNamespace() == "llvm")
      return true;
    List origins(1, elem(type));
    if (auto number = llvm::dyn_cast<IntegerType>(origins[0].type)) {
      Val width = bits(number);
      for (auto signedness : {IntegerType::Signed, IntegerType::Unsigned})
        origins.push_back(IntegerType::get(context(), number.getWidth(), signedness));
      if (width == 16 || width == 32 || width == 64)
        origins.push_back(mlir::IndexType::get(context()));
    }
    return search(true, origins, [&](In origin) { return isa(with_elem(type, origin), source); });
  };
  return where(known("LLVMType"), test, {"the LLVM form of ", source});
}
} // namespace fn
} // namespace odsgen
