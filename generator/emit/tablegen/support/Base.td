// The classes that generated dialects add to ODS's own.

#ifndef ODSGEN_BASE_TD
#define ODSGEN_BASE_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/BuiltinAttributeInterfaces.td"
include "mlir/IR/BuiltinTypeInterfaces.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"
include "mlir/IR/RegionKindInterface.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/CastInterfaces.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/DestinationStyleOpInterface.td"
include "mlir/Interfaces/FunctionInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/LoopLikeInterface.td"
include "mlir/Interfaces/ShapedOpInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "mlir/Interfaces/ViewLikeInterface.td"

// An interface that the support library attaches as an external model, when the dialect loads.
class Odsgen_Attached<OpInterface interface> : GenInternalOpTrait<""> {
  let trait = interface.cppInterfaceName;
}

// A type that the op's verifier checks, where it can see the other types too.
class Odsgen_Verified<string summary> : Type<CPred<"true">, summary>;

// One vector type. Its predicate stands outside the namespace `mlir`, which BF16 takes for granted.
class Odsgen_Vector<string spelling, list<int> sizes, Type element, list<bit> scalable>
    : Type<CPred<"::llvm::isa<::mlir::VectorType>($_self)">, spelling, "::mlir::VectorType">,
      BuildableType<"::odsgen::vectorOf({" # !interleave(sizes, ", ") # "}, " #
                    !subst("<BFloat", "<::mlir::BFloat", element.builderCall) # ", {" #
                    !interleave(scalable, ", ") # "})"> {
  let predicate = CPred<"$_self == " #
      !subst("$_builder", "::mlir::Builder($_self.getContext())", builderCall)>;
}

// In these, `info` is C++ for a description in the dialect's source file.

// A kind of attribute that ODS lacks.
class Odsgen_Attr<string info, string summary>
    : Attr<CPred<"::odsgen::holds(" # info # ", $_self)">, summary> {
  let storageType = "::mlir::Attribute";
  let returnType = "::mlir::Attribute";
  let convertFromStorage = "$_self";
}

// An attribute for which null stands for the default.
class Odsgen_Defaulted<Attr attr, string info> : Attr<attr.predicate, attr.summary> {
  let storageType = attr.storageType;
  let returnType = attr.storageType;
  let convertFromStorage = "$_self";
  let constBuilderCall = "::llvm::cast<" # storageType # ">(::odsgen::orDefault(" # info #
                         ", $0, $_builder.getContext()))";
}

// A parser of a parameter that has said what is wrong, so that ODS adds no second error.
class Odsgen_Parser<string name, string call> {
  string text = call # ";\nif (::mlir::failed(_result_" # name # "))\n  return {}";
}

class Odsgen_Parameter<string name, string passed, string owned, string summary, string info,
                       int index>
    : AttrOrTypeParameter<passed, summary> {
  let cppStorageType = owned;
  let allocator = !if(!eq(passed, owned), ?, "$_dst = $_allocator.copyInto($_self);");
  let parser = Odsgen_Parser<name,
      "::odsgen::parseParameter<" # owned # ">($_parser, " # info # ", " # index # ")">.text;
  let printer = "::odsgen::printParameter($_printer, " # info # ", " # index #
                ", ::odsgen::toVal($_self), getContext())";
}

class Odsgen_Case<string type, string info> : AttrParameter<type, "a case"> {
  let parser = Odsgen_Parser<"value",
      "::odsgen::parseCasesAs<" # type # ">($_parser, " # info # ")">.text;
  let printer = "::odsgen::printCases($_printer, " # info # ", uint64_t($_self))";
}

class Odsgen_EnumAttr<Dialect dialect, string name, string type, string info>
    : AttrDef<dialect, name> {
  let cppClassName = name;
  let parameters = (ins Odsgen_Case<type, info>:$value);
  let returnType = type;
  let convertFromStorage = "$_self.getValue()";
  let constBuilderCall = cppType # "::get($_builder.getContext(), $0)";
}

// Traits that only mark what has them.
class Odsgen_OpTrait<string within, string name> : NativeOpTrait<name> {
  let cppNamespace = within;
}
class Odsgen_TypeTrait<string within, string name> : NativeTypeTrait<name> {
  let cppNamespace = within;
}
class Odsgen_AttrTrait<string within, string name> : NativeAttrTrait<name> {
  let cppNamespace = within;
}

#endif // ODSGEN_BASE_TD
