include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Depot_Dialect : Dialect {
  let name = "depot";
  let summary = "Keeps \"things\", \\ and {braces}: é";
}

class Depot_Op<string name, list<Trait> traits = []> : Op<Depot_Dialect, name, traits>;

def Depot_Side : I32EnumAttr<"Side", "where it goes", [
  I32EnumAttrCase<"Left", 0, "left">, I32EnumAttrCase<"Right", 3, "far right">]>;

def Depot_Care : I32BitEnum<"Care", "how to handle it", [
  I32BitEnumCaseNone<"none">, I32BitEnumCaseBit<"dry", 0>, I32BitEnumCaseBit<"cold", 1>]>;

def Depot_CareAttr : EnumAttr<Depot_Dialect, Depot_Care, "care">;

def Depot_Crate : TypeDef<Depot_Dialect, "Crate"> {
  let mnemonic = "crate";
  let parameters = (ins "unsigned":$slots, AnyTypeOf<[I32, F32]>:$itemType);
  let assemblyFormat = "`<` $slots `of` $itemType `>`";
}

def Depot_Label : AttrDef<Depot_Dialect, "Label"> {
  let mnemonic = "label";
  let parameters = (ins StringRefParameter<>:$text, DefaultValuedParameter<"int", "1">:$copies);
  let assemblyFormat = "`<` struct(params) `>`";
}

def Depot_Route : ArrayOfAttr<Depot_Dialect, "Route", "route", "int">;

def Depot_SmallCrate : ConfinedType<Depot_Crate,
    [CPred<"::llvm::cast<::depot::CrateType>($_self).getSlots() <= 4">], "a small crate">;

def Depot_TakeOp : Depot_Op<"take", [TypesMatchWith<"the item is the crate's", "crate", "item",
    "::llvm::cast<CrateType>($_self).getItemType()">]> {
  let summary = "takes one item out";
  let description = [{
    Example:

        %x = depot.take %c[1]
  }];
  let arguments = (ins Arg<Depot_Crate, "the source", [MemRead, MemWrite]>:$crate,
                       ConfinedAttr<I64Attr, [IntMinValue<0>, IntMaxValue<9>]>:$at,
                       DefaultValuedAttr<Depot_Side, "Side::Left">:$side,
                       OptionalAttr<Depot_CareAttr>:$care);
  let results = (outs AnyType:$item);
  let assemblyFormat = [{
    $crate `[` $at `]` (`from` $side^)? (`keep` `` $care^)? attr-dict `:` type($crate)
  }];
}

def Depot_ShipOp : Depot_Op<"ship", [AttrSizedOperandSegments]> {
  let arguments = (ins Variadic<Depot_SmallCrate>:$crates, Optional<Index>:$day,
                       Depot_Label:$label, OptionalAttr<Depot_Route>:$route,
                       OptionalAttr<ConfinedAttr<I32Attr, [IntPositivePowerOf2]>>:$lanes,
                       OptionalAttr<FlatSymbolRefAttr>:$to, UnitAttr:$rush);
  let assemblyFormat = [{
    $label `(` $crates `)` oilist(`on` $day | `rush` $rush) attr-dict `:` type($crates)
  }];
}

def Depot_CompareOp : Depot_Op<"compare", [Pure, Commutative, SameTypeOperands,
    TypesMatchWith<"a mask", "a", "less", "getI1SameShape($_self)">]> {
  let arguments = (ins FloatLike:$a, FloatLike:$b);
  let results = (outs BoolLike:$less);
  let assemblyFormat = "$a `,` $b attr-dict `:` type($a)";
}

def Depot_StackOp : Depot_Op<"stack", [NoMemoryEffect, SameOperandsAndResultShape]> {
  let arguments = (ins VectorOfLengthAndType<[2, 4], [I8, I16]>:$low);
  let results = (outs AnyVectorOfNonZeroRank);
}

def Depot_PairOp : Depot_Op<"pair", [SameVariadicOperandSize]> {
  let arguments = (ins Variadic<I32>:$keys, Variadic<F32>:$values);
  let assemblyFormat = "`[` $keys `]` `[` $values `]` attr-dict";
}

def Depot_DoneOp : Depot_Op<"done", [Terminator, HasParent<"ShiftOp">]> {
  let assemblyFormat = "attr-dict";
}

def Depot_ShiftOp : Depot_Op<"shift", [Symbol, SingleBlockImplicitTerminator<"DoneOp">]> {
  let arguments = (ins SymbolNameAttr:$sym_name);
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = "$sym_name attr-dict-with-keyword $body";
}

def Depot_GoOp : Depot_Op<"go", [Terminator, DeclareOpInterfaceMethods<BranchOpInterface>]> {
  let arguments = (ins Variadic<AnyType>:$args);
  let successors = (successor AnySuccessor:$dest);
  let assemblyFormat = "$dest (`(` $args^ `:` type($args) `)`)? attr-dict";
}

def Depot_WeighOp : Depot_Op<"weigh"> {
  let arguments = (ins ConfinedType<AnyFloat, [CPred<"isHeavy($_self)">]>:$load);
  let assemblyFormat = "custom<Load>($load, type($load)) attr-dict";
  let hasVerifier = 1;
  let hasFolder = 1;
}

def Depot_GuessOp : Depot_Op<"guess", [DeclareOpInterfaceMethods<InferTypeOpInterface>]> {
  let results = (outs AnyType:$answer);
  let assemblyFormat = "attr-dict";
}
