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
/// A set's string holds the names of the dialects' types that it is made of.
static std::string madeOf(const List &parts) {
  std::string names;
  for (In part : parts)
    names += part.is(Val::Set) ? part.string : show(part);
  return names;
}

static Val set(Function test, StringRef names = "") {
  Val found(names);
  found.tag = Val::Set;
  found.test = std::make_shared<Function>(std::move(test));
  return found;
}

template <typename... Classes> static Val instances() {
  return set([](In type) { return llvm::isa<Classes...>(type.asType()); });
}

static bool isLLVMType(Type type) {
  if (auto lanes = llvm::dyn_cast<VectorType>(type))
    return lanes.getRank() == 1 && isLLVMType(lanes.getElementType());
  return type.isSignlessInteger() || type.isF16() || type.isBF16() || type.isF32() ||
         type.isF64() || type.isF80() || type.isF128() ||
         type.getDialect().getNamespace() == "llvm";
}

Val known(StringRef name) {
  static const Fields all = {
      {"DYNAMIC", ShapedType::kDynamic},
      {"INFINITY", std::numeric_limits<double>::infinity()},
      {"Any", instances<Type>()},
      {"Int", set([](In type) { return type.asType().isSignlessInteger(); })},
      {"Signed", set([](In type) { return type.asType().isSignedInteger(); })},
      {"Unsigned", set([](In type) { return type.asType().isUnsignedInteger(); })},
      {"Float", instances<FloatType>()},
      {"Complex", instances<ComplexType>()},
      {"Function", instances<mlir::FunctionType>()},
      {"Tuple", instances<mlir::TupleType>()},
      {"Vector", instances<VectorType>()},
      {"MemRef", instances<MemRefType>()},
      {"Tensor", instances<mlir::TensorType>()},
      {"Unranked", instances<mlir::UnrankedTensorType, mlir::UnrankedMemRefType>()},
      {"Shaped", instances<VectorType, mlir::TensorType, mlir::BaseMemRefType>()},
      {"LLVMType", set([](In type) { return isLLVMType(type.asType()); })}};
  auto found = all.find(name);
  return found == all.end() ? invalid("needs `" + name + "`, which C++ lacks") : found->second;
}

Val isa(In candidate, In allowed) {
  if (!allowed.is(Val::Set))
    return candidate == allowed;
  return candidate.is(Val::Type) && (*allowed.test)(candidate);
}

Val one_of(const List &sets) {
  return set([=](In type) { return search(true, sets, [&](In one) { return isa(type, one); }); },
             madeOf(sets));
}

Val family(In name) {
  return set([=](In type) { return nameOf(type) == "!" + name.string; }, "!" + name.string);
}

Val where(In among, const Function &condition) {
  auto test = [=](In type) {
    bool holds = false;
    Fault fault = trap([&] { holds = isa(type, among) && condition(type); });
    if (fault && fault.kind != Fault::Undefined)
      raise(fault);
    return holds && !fault;
  };
  return set(test, madeOf(List(1, among)));
}

static Val containers(StringRef name, In elements, In wantedRank) {
  Val found = where(known(name), [=](In type) {
    return isa(elem(type), elements) && (wantedRank.is(Val::None) || rank(type) == wantedRank);
  });
  found.string = madeOf(List(1, elements));
  return found;
}
Val vector_of(In elements, In rank) { return containers("Vector", elements, rank); }
Val memref_of(In elements, In rank) { return containers("MemRef", elements, rank); }
Val tensor_of(In elements, In rank) { return containers("Tensor", elements, rank); }
Val complex_of(In elements) { return containers("Complex", elements, {}); }

Val like(In elements) {
  auto test = [=](In type) {
    bool isShaped = llvm::isa<VectorType, mlir::TensorType>(type.asType());
    return isa(isShaped ? elem(type) : type, elements);
  };
  return set(test, madeOf(List(1, elements)));
}

Val vectors(In elements, In widths, In counts, In isScalable) {
  return where(vector_of(elements, 1), [=](In type) {
    bool byLanes = widths.is(Val::None);
    Val sizes = byLanes ? counts : widths;
    return bool(scalable(type)) == bool(isScalable) &&
           contains(sizes.isInteger() ? as_list(sizes) : sizes, byLanes ? lanes(type) : bits(type));
  });
}

Val lowered_set(In source) {
  // A dialect's own type becomes whatever a `convert` rule says.
  std::string names = madeOf(List(1, source));
  if (StringRef(names).count('!') > StringRef(names).count("!llvm."))
    return known("LLVMType");
  return where(known("LLVMType"), [=](In type) -> Val {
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
  });
}
} // namespace fn
} // namespace odsgen
