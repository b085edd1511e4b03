// What an expression can ask of a type, how it derives one, and sets of types.

#include "Support.h"
#include "mlir/Dialect/LLVMIR/LLVMTypes.h"
#include "mlir/Transforms/DialectConversion.h"

namespace odsgen {
using mlir::ComplexType;
using mlir::FloatType;
using mlir::IntegerType;
using mlir::MemRefType;
using mlir::ShapedType;
using mlir::Type;
using mlir::VectorType;
namespace LLVM = mlir::LLVM;

template <typename T> static Val checked(T made) {
  return made ? Val(made) : undefined("there is no such type");
}

static mlir::InFlightDiagnostic silently() {
  mlir::InFlightDiagnostic dropped = mlir::emitError(mlir::UnknownLoc::get(context()));
  dropped.abandon();
  return dropped;
}

llvm::SmallVector<Type> typesIn(const Val &list) {
  return llvm::map_to_vector(list.asList(), [](const Val &item) { return item.asType(); });
}

std::string nameOf(const Val &instance) {
  if (instance.is(Val::Attribute))
    return "#" + instance.attribute.getAbstractAttribute().getName().str();
  return "!" + instance.asType().getAbstractType().getName().str();
}

Fields parametersOf(const Val &instance) {
  if (auto pointer = llvm::dyn_cast_if_present<LLVM::LLVMPointerType>(instance.type))
    return {{"address_space", int64_t(pointer.getAddressSpace())}};
  if (auto array = llvm::dyn_cast_if_present<LLVM::LLVMArrayType>(instance.type))
    return {{"size", uint64_t(array.getNumElements())}, {"elem", array.getElementType()}};
  if (auto record = llvm::dyn_cast_if_present<LLVM::LLVMStructType>(instance.type))
    return {{"members", Val::listOf(record.getBody())}, {"packed", record.isPacked()}};
  if (auto function = llvm::dyn_cast_if_present<LLVM::LLVMFunctionType>(instance.type))
    return {{"result", function.getReturnType()},
            {"parameters", Val::listOf(function.getParams())}};
  Fields found;
  if (const ParametricInfo *info = Registry::of(context()).parametrics.lookup(nameOf(instance)))
    for (auto [attr, value] : llvm::zip(info->parameters, info->read(instance)))
      found[attr.name] = attr.read(attr.store(value));
  return found;
}

static Val constructLLVM(StringRef name, Fields given) {
  auto types = [&](StringRef key) { return typesIn(fn::as_list(given[key])); };
  if (name == "ptr")
    return LLVM::LLVMPointerType::get(context(),
                                      given["address_space"] ? given["address_space"].asInt() : 0);
  if (name == "array")
    return checked(LLVM::LLVMArrayType::getChecked(silently, given["elem"].asType(),
                                                   given["size"].asInt()));
  if (name == "struct")
    return checked(LLVM::LLVMStructType::getLiteralChecked(silently, context(), types("members"),
                                                           bool(given["packed"])));
  if (name == "func")
    return checked(LLVM::LLVMFunctionType::getChecked(silently, given["result"].asType(),
                                                      types("parameters"), false));
  return literal(("!llvm." + name).str());
}

Val construct(StringRef name, const Fields &parameters) {
  if (name.starts_with("!llvm."))
    return constructLLVM(name.split('.').second, parameters);
  const ParametricInfo *info = Registry::of(context()).parametrics.lookup(name);
  if (!info)
    return invalid("cannot make a " + name + " in C++");
  List values;
  for (const Attr &attr : info->parameters) {
    auto given = parameters.find(attr.name);
    mlir::Attribute stored = given == parameters.end() ? nullptr : attr.store(given->second);
    attr.checkKind(stored);
    values.push_back(faulted() ? Val() : cppForm(attr, stored));
  }
  if (faulted() || failed(info->verify(silently, context(), [&] { return values; })))
    return undefined("these parameters make no " + name);
  return info->make(values);
}

namespace fn {
static Val parameter(In of, StringRef name, In otherwise) {
  if (of.asType().getDialect().getNamespace() == "builtin")
    return otherwise;
  Fields all = parametersOf(of);
  return all.count(name) ? all[name] : otherwise;
}

Val elem(In of) {
  if (auto shaped = llvm::dyn_cast<ShapedType>(of.asType()))
    return shaped.getElementType();
  if (auto complex = llvm::dyn_cast<ComplexType>(of.asType()))
    return complex.getElementType();
  return parameter(of, "elem", of);
}

Val shape(In of) {
  auto shaped = llvm::dyn_cast<ShapedType>(of.asType());
  if (!shaped)
    return parameter(of, "shape", List());
  return shaped.hasRank() ? Val::listOf(shaped.getShape()) : undefined(show(of) + " has no rank");
}

Val rank(In of) { return int64_t(shape(of).asList().size()); }

Val lanes(In of) {
  Val dims = shape(of);
  return contains(dims, ShapedType::kDynamic) ? undefined(show(of) + " has no static size")
                                              : product(dims);
}

Val scalable_dims(In of) {
  auto type = llvm::dyn_cast<VectorType>(of.asType());
  return type ? Val::listOf(type.getScalableDims()) : repeat(false, rank(of));
}

Val scalable(In of) {
  auto type = llvm::dyn_cast<VectorType>(of.asType());
  return type && type.isScalable();
}

Val bits(In of) {
  Type type = of.asType();
  if (type.isIndex())
    return int64_t(Environment::current().indexBits);
  if (type.isIntOrFloat())
    return int64_t(type.getIntOrFloatBitWidth());
  if (elem(of) == of)
    return undefined(show(of) + " has no width");
  return (llvm::isa<ComplexType>(type) ? Val(2) : lanes(of)) * bits(elem(of));
}

Val has_identity_layout(In of) {
  auto type = llvm::dyn_cast<MemRefType>(of.asType());
  return !type || type.getLayout().isIdentity();
}

static Val layout(In of, bool wantsOffset) {
  auto type = llvm::dyn_cast<MemRefType>(of.asType());
  llvm::SmallVector<int64_t> steps;
  int64_t start = 0;
  if (!type || !(has_identity_layout(of) || llvm::isa<mlir::StridedLayoutAttr>(type.getLayout())) ||
      failed(type.getStridesAndOffset(steps, start)))
    return undefined(show(of) + " has no strides");
  return wantsOffset ? Val(start) : Val::listOf(steps);
}
Val strides(In of) { return layout(of, /*wantsOffset=*/false); }
Val offset(In of) { return layout(of, /*wantsOffset=*/true); }

Val space(In of) {
  auto type = llvm::dyn_cast<mlir::BaseMemRefType>(of.asType());
  if (type && !type.getMemorySpace())
    return 0;
  auto number = type ? llvm::dyn_cast<mlir::IntegerAttr>(type.getMemorySpace()) : nullptr;
  return number ? Val(number.getValue()) : undefined(show(of) + " has no numbered memory space");
}

Val inputs(In of) {
  auto type = llvm::dyn_cast<mlir::FunctionType>(of.asType());
  return type ? Val::listOf(type.getInputs()) : undefined(show(of) + " has no inputs");
}

Val outputs(In of) {
  auto type = llvm::dyn_cast<mlir::FunctionType>(of.asType());
  return type ? Val::listOf(type.getResults()) : undefined(show(of) + " has no outputs");
}

//===-- Derived types -----------------------------------------------------===//

static Val integerLike(In width, IntegerType::SignednessSemantics signedness) {
  if (width <= 0 || width > int64_t(IntegerType::kMaxWidth))
    return undefined("no integer type has " + show(width) + " bits");
  return IntegerType::get(context(), width.asInt(), signedness);
}
Val integer(In width) { return integerLike(width, IntegerType::Signless); }

using Sizes = llvm::SmallVector<int64_t>;

Val vector(In dims, In element, In scalable) {
  Sizes sizes = as<Sizes>(as_list(dims));
  llvm::SmallVector<bool> flags(sizes.size());
  if (scalable.is(Val::Items))
    convert(scalable, flags);
  else if (!flags.empty())
    flags.back() = bool(scalable);
  if (flags.size() != sizes.size())
    return undefined("a vector cannot have the shape " + show(dims));
  return checked(VectorType::getChecked(silently, sizes, element.asType(), flags));
}

Val memref(In dims, In element) {
  return checked(MemRefType::getChecked(silently, as<Sizes>(dims), element.asType()));
}

Val tensor(In dims, In element) {
  return checked(mlir::RankedTensorType::getChecked(silently, as<Sizes>(dims), element.asType()));
}

Val complex_type(In element) { return checked(ComplexType::getChecked(silently, element.asType())); }

Val function_type(In inputs, In outputs) {
  return mlir::FunctionType::get(context(), typesIn(inputs), typesIn(outputs));
}

Val with_elem(In of, In element) {
  Type type = of.asType(), wanted = element.asType();
  if (llvm::isa<VectorType>(type))
    return vector(shape(of), element, scalable_dims(of));
  if (llvm::isa<ComplexType>(type))
    return complex_type(element);
  if (auto shaped = llvm::dyn_cast<ShapedType>(type)) {
    bool fits = llvm::isa<mlir::TensorType>(type) ? mlir::TensorType::isValidElementType(wanted)
                                                  : MemRefType::isValidElementType(wanted);
    return checked(fits ? Type(shaped.clone(wanted)) : Type());
  }
  if (elem(of) == of)
    return element;
  Fields parameters = parametersOf(of);
  parameters["elem"] = element;
  return construct(nameOf(of), parameters);
}

Val mask(In of) { return with_elem(of, integer(1)); }

Val widen(In of) {
  Type element = elem(of).asType();
  if (auto type = llvm::dyn_cast<IntegerType>(element))
    return with_elem(of, integerLike(bits(element) * 2, type.getSignedness()));
  if (!element.isF16() && !element.isBF16() && !element.isF32() && !element.isF64())
    return undefined("no type is twice as wide as " + show(element));
  return with_elem(of, literal("f" + show(bits(element) * 2)));
}

Val narrow(In of) {
  Type element = elem(of).asType();
  if (auto type = llvm::dyn_cast<IntegerType>(element); type && type.getWidth() % 2 == 0)
    return with_elem(of, integerLike(divide(bits(element), 2), type.getSignedness()));
  if (!element.isF32() && !element.isF64() && !element.isF128())
    return undefined("no type is half as wide as " + show(element));
  return with_elem(of, literal("f" + show(divide(bits(element), 2))));
}

Val lowered(In item) {
  const mlir::TypeConverter *converter = Environment::current().converter;
  if (!converter)
    return unknown("there is no converter here");
  if (item.is(Val::Items))
    return each(item, lowered);
  if (auto number = llvm::dyn_cast_if_present<mlir::IntegerAttr>(item.attribute)) {
    Type type = lowered(number.getType()).asType();
    return mlir::IntegerAttr::get(type, number.getValue().sextOrTrunc(bits(type).asInt()));
  }
  if (!item.is(Val::Type))
    return item;
  Type found = converter->convertType(item.type);
  return found ? Val(found) : undefined(show(item) + " has no LLVM type");
}

//===-- Sets --------------------------------------------------------------===//

static Val set(Function test) {
  Val found;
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
  return set([=](In type) { return search(true, sets, [&](In one) { return isa(type, one); }); });
}

Val family(In name) {
  return set([=](In type) { return nameOf(type) == "!" + name.string; });
}

Val where(In among, const Function &condition) {
  return set([=](In type) {
    bool holds = false;
    Fault fault = trap([&] { holds = isa(type, among) && condition(type); });
    if (fault && fault.kind != Fault::Undefined)
      raise(fault);
    return holds && !fault;
  });
}

static Val containers(StringRef name, In elements, In wantedRank) {
  return where(known(name), [=](In type) {
    return isa(elem(type), elements) && (wantedRank.is(Val::None) || rank(type) == wantedRank);
  });
}
Val vector_of(In elements, In rank) { return containers("Vector", elements, rank); }
Val memref_of(In elements, In rank) { return containers("MemRef", elements, rank); }
Val tensor_of(In elements, In rank) { return containers("Tensor", elements, rank); }
Val complex_of(In elements) { return containers("Complex", elements, {}); }

Val like(In elements) {
  return set([=](In type) {
    bool isShaped = llvm::isa<VectorType, mlir::TensorType>(type.asType());
    return isa(isShaped ? elem(type) : type, elements);
  });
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
  return where(known("LLVMType"), [=](In type) -> Val {
    if (type.asType().getDialect().getNamespace() == "llvm")
      return true;
    List origins(1, elem(type));
    if (auto number = llvm::dyn_cast<IntegerType>(origins[0].type)) {
      Val width = bits(number);
      origins.push_back(integerLike(width, IntegerType::Signed));
      origins.push_back(integerLike(width, IntegerType::Unsigned));
      if (width == 16 || width == 32 || width == 64)
        origins.push_back(mlir::IndexType::get(context()));
    }
    return search(true, origins, [&](In origin) { return isa(with_elem(type, origin), source); });
  });
}
} // namespace fn
} // namespace odsgen
