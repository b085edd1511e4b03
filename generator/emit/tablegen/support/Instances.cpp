// Takes apart and makes the types and attributes of dialects.

#include "Formats.h"
#include "mlir/Dialect/LLVMIR/LLVMTypes.h"

namespace odsgen {
using mlir::Type;
namespace LLVM = mlir::LLVM;

Val checked(Type made) { return made ? Val(made) : undefined("there is no such type"); }

mlir::InFlightDiagnostic silently() {
  mlir::InFlightDiagnostic dropped = mlir::emitError(mlir::UnknownLoc::get(context()));
  dropped.abandon();
  return dropped;
}

llvm::SmallVector<Type> typesIn(const Val &list) {
  return llvm::map_to_vector(list.asList(), [](const Val &item) { return item.asType(); });
}

std::string nameOf(const Val &instance) {
  if (auto opaque = llvm::dyn_cast_if_present<mlir::OpaqueAttr>(instance.attribute))
    return ("#" + opaque.getDialectNamespace().strref() + "." + wordAt(opaque.getAttrData().data()))
        .str();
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
            {"inputs", Val::listOf(function.getParams())},
            {"is_variadic", function.isVarArg()}};
  if (auto own = llvm::dyn_cast_if_present<LLVM::LLVMTargetExtType>(instance.type))
    return {{"kind", own.getExtTypeName()},
            {"field", own.getTypeParams().empty() ? Val() : Val(own.getTypeParams()[0])},
            {"count", own.getIntParams().empty() ? Val() : Val(int64_t(own.getIntParams()[0]))}};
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
    return checked(
        LLVM::LLVMArrayType::getChecked(silently, given["elem"].asType(), given["size"].asInt()));
  if (name == "struct")
    return checked(LLVM::LLVMStructType::getLiteralChecked(silently, context(), types("members"),
                                                           bool(given["packed"])));
  if (name == "func")
    return checked(LLVM::LLVMFunctionType::getChecked(silently, given["result"].asType(),
                                                      types("inputs"), bool(given["is_variadic"])));
  if (name == "target") {
    llvm::SmallVector<unsigned> counts(given["count"].isInteger() ? 1 : 0,
                                       given["count"].integer.getLimitedValue());
    return LLVM::LLVMTargetExtType::get(context(), given["kind"].asString(), types("field"),
                                        counts);
  }
  return literal(("!llvm." + name).str());
}

Val construct(StringRef name, const Fields &parameters) {
  if (name.starts_with("!llvm."))
    return constructLLVM(name.split('.').second, parameters);
  const ParametricInfo *info = Registry::of(context()).parametrics.lookup(name);
  if (!info)
    return missing("needs to make a " + name + ", which has no C++ form");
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
} // namespace odsgen
