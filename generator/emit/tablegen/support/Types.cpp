// What an expression can ask of a type, and how it derives one from another.

#include "Draft.h"

namespace odsgen {
using mlir::ComplexType;
using mlir::IntegerType;
using mlir::MemRefType;
using mlir::ShapedType;
using mlir::Type;
using mlir::VectorType;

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
  if (!type || failed(type.getStridesAndOffset(steps, start)))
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

Val memory_space(In of) {
  auto type = llvm::dyn_cast<mlir::BaseMemRefType>(of.asType());
  if (!type ||
      llvm::isa<mlir::IntegerAttr>(type.getMemorySpace() ? type.getMemorySpace() : attributeFor(0)))
    return space(of);
  auto text = llvm::dyn_cast<mlir::StringAttr>(type.getMemorySpace());
  return text ? Val(text.getValue()) : caseOrAttribute(type.getMemorySpace());
}

Val encoding(In of) {
  auto type = llvm::dyn_cast<mlir::RankedTensorType>(of.asType());
  return type ? Val(type.getEncoding()) : parameter(of, "encoding", {});
}

Val item_types(In of) {
  auto type = llvm::dyn_cast<mlir::TupleType>(of.asType());
  Val found = type ? Val::listOf(type.getTypes()) : parameter(of, "types", {});
  return found ? found : undefined(show(of) + " is no tuple");
}

Val leaves(In of) {
  return llvm::isa<mlir::TupleType>(of.asType())
             ? concatenated(each(item_types(of), leaves).asList())
             : as_list(of);
}

Val inputs(In of) {
  auto type = llvm::dyn_cast<mlir::FunctionType>(of.asType());
  Val found = type ? Val::listOf(type.getInputs()) : parameter(of, "inputs", {});
  return found ? found : undefined(show(of) + " has no inputs");
}

Val outputs(In of) {
  auto type = llvm::dyn_cast<mlir::FunctionType>(of.asType());
  Val found = type ? Val::listOf(type.getResults()) : parameter(of, "outputs", {});
  return found ? found : undefined(show(of) + " has no outputs");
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

Val tensor(In dims, In element, In encoding) {
  return checked(mlir::RankedTensorType::getChecked(silently, as<Sizes>(dims), element.asType(),
                                                    encoding ? attributeFor(encoding) : nullptr));
}

Val tuple_type(In items) { return mlir::TupleType::get(context(), typesIn(items)); }

Val with_encoding(In of, In encoding) {
  return llvm::isa<mlir::RankedTensorType>(of.asType())
             ? tensor(shape(of), elem(of), encoding)
             : undefined(show(of) + " is no ranked tensor");
}

Val with_space(In of, In space) {
  mlir::Attribute wanted = space.is(Val::None) ? nullptr : attributeFor(space);
  if (auto type = llvm::dyn_cast<MemRefType>(of.asType()))
    return checked(MemRefType::getChecked(silently, type.getShape(), type.getElementType(),
                                          type.getLayout(), wanted));
  if (auto type = llvm::dyn_cast<mlir::UnrankedMemRefType>(of.asType()))
    return checked(mlir::UnrankedMemRefType::getChecked(silently, type.getElementType(), wanted));
  return undefined(show(of) + " is not a memref");
}

Val with_shape(In of, In dims) {
  if (llvm::isa<mlir::TensorType>(of.asType()))
    return tensor(dims, elem(of), encoding(of));
  if (auto type = llvm::dyn_cast<mlir::BaseMemRefType>(of.asType()))
    return with_space(memref(dims, elem(of)), type.getMemorySpace());
  if (llvm::isa<VectorType>(of.asType()))
    return vector(dims, elem(of), scalable(of) ? scalable_dims(of) : false);
  Fields parameters = parametersOf(of);
  if (!parameters.count("shape"))
    return undefined(show(of) + " has no shape");
  parameters["shape"] = dims;
  return construct(nameOf(of), parameters);
}

Val complex_type(In element) {
  return checked(ComplexType::getChecked(silently, element.asType()));
}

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
  Environment &environment = Environment::current();
  if (!environment.converter)
    return unknown("there is no converter here");
  if (item.is(Val::Items))
    return concatenated(each(item, [](In one) { return as_list(lowered(one)); }).asList());
  if (item.is(Val::Type))
    return environment.converter(item);
  if (item.value && environment.draft)
    return environment.draft->lowered(item);
  if (item.is(Val::Constant) && item.type)
    return constant(item.items->front(), lowered(item.type));
  if (!llvm::isa_and_present<mlir::IntegerAttr, mlir::FloatAttr, mlir::DenseIntOrFPElementsAttr>(
          item.attribute))
    return item;
  Val type = member(item, "type"), element = lowered(elem(type));
  if (element == elem(type) || isa(element, known("Float")) != isa(elem(type), known("Float")))
    return item;
  return constantOf(elem(type) == type ? attribute_number(item) : attribute_numbers(item),
                    with_elem(type, element).asType());
}
} // namespace fn
} // namespace odsgen
