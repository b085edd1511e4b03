// The parts of assembly formats that generated dialects call.

#ifndef ODSGEN_FORMATS_H
#define ODSGEN_FORMATS_H

#include "Support.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

namespace odsgen {
using Operand = mlir::OpAsmParser::UnresolvedOperand;
using Arguments = llvm::SmallVectorImpl<mlir::OpAsmParser::Argument>;
template <typename T> using Lists = llvm::SmallVectorImpl<llvm::SmallVector<T>>;

/// The op whose custom form is being read, with what ODS cannot pass between directives.
struct Parsing {
  static Parsing &current();

  mlir::OperationState &state;
  /// By region: the arguments that were read before it.
  std::map<size_t, llvm::SmallVector<mlir::OpAsmParser::Argument>> arguments = {};
  /// By slot: the operands whose types the format leaves out.
  std::map<StringRef, std::vector<Operand>> untyped = {};
};

/// The text from the next token on.
const char *ahead(mlir::AsmParser &parser);
/// The keyword that `text` begins with.
StringRef wordAt(const char *text);
/// Fails, in silence, unless it is next.
ParseResult parseLiteral(mlir::AsmParser &parser, StringRef text);

/// As a format spells it. Where it need not be there, gives nothing if it is not next.
mlir::OptionalParseResult parseValue(mlir::AsmParser &parser, const Attr &attr,
                                     mlir::Attribute &found, bool isNeeded, bool isQualified,
                                     StringRef shortDialect = "");
void printValue(mlir::AsmPrinter &printer, const Attr &attr, mlir::Attribute value,
                StringRef shortDialect = "");
/// An enum's case, without what its attribute prints around it.
llvm::FailureOr<uint64_t> parseCases(mlir::AsmParser &parser, const EnumInfo &cases);
void printCases(mlir::AsmPrinter &printer, const EnumInfo &cases, uint64_t value);

template <typename T>
llvm::FailureOr<T> parseCasesAs(mlir::AsmParser &parser, const EnumInfo &cases) {
  Environment environment(parser.getContext());
  llvm::FailureOr<uint64_t> value = parseCases(parser, cases);
  return failed(value) ? llvm::FailureOr<T>() : static_cast<T>(*value);
}

template <typename T>
mlir::OptionalParseResult parseAs(mlir::AsmParser &parser, const Attr &attr, T &value,
                                  bool isNeeded, bool isQualified) {
  mlir::Attribute found;
  mlir::OptionalParseResult outcome = parseValue(parser, attr, found, isNeeded, isQualified);
  value = llvm::dyn_cast_if_present<T>(found);
  return outcome;
}

/// For what may be left out.
inline ParseResult orNothing(mlir::OptionalParseResult outcome) {
  return outcome.has_value() ? *outcome : ParseResult(llvm::success());
}

/// The same attribute, spelled in full.
inline Attr qualified(Attr attr) {
  attr.kind.form = Kind::Attribute;
  return attr;
}

/// Works out the types that an op's format leaves out.
class MissingTypes {
public:
  MissingTypes(const OpInfo &info, mlir::OpAsmParser &parser,
               const mlir::NamedAttrList &attributes);
  void attribute(StringRef name, mlir::Attribute value);
  void operands(StringRef slot, ArrayRef<Operand> values);
  void operands(StringRef slot, const std::optional<Operand> &value);
  void operands(StringRef slot, const Operand &value) { operands(slot, ArrayRef(value)); }
  void known(StringRef slot, ArrayRef<mlir::Type> types);
  ParseResult infer(ArrayRef<StringRef> wanted);
  void get(StringRef slot, mlir::Type &type);
  void get(StringRef slot, llvm::SmallVectorImpl<mlir::Type> &types);
  void get(StringRef slot, Lists<mlir::Type> &types) { get(slot, types.emplace_back()); }

private:
  mlir::Type trueType(const Operand &operand, mlir::Type guess);

  mlir::OpAsmParser &parser;
  Environment environment;
  Scope scope;
};

/// The directives that generated formats name.
namespace directives {
using Types = llvm::SmallVectorImpl<mlir::Type>;

/// The types of an optional or a variadic part, which start a group.
mlir::OptionalParseResult parseSomeTypes(mlir::AsmParser &parser, mlir::Type &type);
mlir::OptionalParseResult parseSomeTypes(mlir::AsmParser &parser, Types &types);
void printSomeTypes(mlir::AsmPrinter &printer, mlir::Operation *, mlir::Type type);
void printSomeTypes(mlir::AsmPrinter &printer, mlir::Operation *, mlir::TypeRange types);

/// The same outside a group. Where the operands come first, they say how many follow.
template <typename T> ParseResult parseAnyTypes(mlir::AsmParser &parser, T &types) {
  return orNothing(parseSomeTypes(parser, types));
}
ParseResult parseAnyTypes(mlir::AsmParser &parser, std::optional<Operand> operand,
                          mlir::Type &type);
ParseResult parseAnyTypes(mlir::AsmParser &parser, ArrayRef<Operand> operands, Types &types);
template <typename... T>
void printAnyTypes(mlir::AsmPrinter &printer, mlir::Operation *op, T... operandsAndTypes) {
  printSomeTypes(printer, op, std::get<sizeof...(T) - 1>(std::tie(operandsAndTypes...)));
}

/// `4x?xf32`
ParseResult parseShape(mlir::AsmParser &parser, llvm::SmallVector<int64_t> &shape,
                       mlir::Type &element);
ParseResult parseShape(mlir::AsmParser &parser, mlir::DenseI64ArrayAttr &shape,
                       mlir::Type &element);
ParseResult parseShape(mlir::AsmParser &parser, mlir::DenseI64ArrayAttr &shape,
                       mlir::TypeAttr &element);
void printShape(mlir::AsmPrinter &printer, ArrayRef<int64_t> shape, mlir::Type element);
void printShape(mlir::AsmPrinter &printer, mlir::Operation *, ArrayRef<int64_t> shape,
                mlir::Type element);
void printShape(mlir::AsmPrinter &printer, mlir::Operation *, ArrayRef<int64_t> shape,
                mlir::TypeAttr element);

using mlir::parseDynamicIndexList;
using mlir::printDynamicIndexList;

/// `private`, if it is there.
ParseResult parseVisibility(mlir::AsmParser &parser, mlir::StringAttr &visibility);
void printVisibility(mlir::AsmPrinter &printer, mlir::Operation *, mlir::StringAttr visibility);

/// `(%a: i32 {d.note}) -> i32`
ParseResult parseFunctionSignature(mlir::OpAsmParser &parser, mlir::TypeAttr &type,
                                   Arguments &arguments, mlir::Attribute &argumentAttributes,
                                   mlir::Attribute &resultAttributes);
void printFunctionSignature(mlir::OpAsmPrinter &printer, mlir::Operation *op, mlir::TypeAttr type,
                            mlir::Block::BlockArgListType arguments,
                            mlir::Attribute argumentAttributes, mlir::Attribute resultAttributes);
} // namespace directives

/// With the block and the terminator that the custom form may leave out.
mlir::OptionalParseResult parseRegion(mlir::OpAsmParser &parser, const OpInfo &info, size_t index,
                                      mlir::Region &region, bool isNeeded);
mlir::OptionalParseResult parseRegion(mlir::OpAsmParser &parser, const OpInfo &info, size_t index,
                                      llvm::SmallVectorImpl<std::unique_ptr<mlir::Region>> &regions,
                                      bool);
void printRegion(mlir::OpAsmPrinter &printer, const OpInfo &info, size_t index,
                 llvm::MutableArrayRef<mlir::Region> regions, bool showsArguments);

/// `(%a, %b), (), (%c)`, for the operands of that slot.
mlir::OptionalParseResult parseLists(mlir::OpAsmParser &parser, StringRef slot,
                                     Lists<Operand> &lists);
void printLists(mlir::OpAsmPrinter &printer, mlir::OperandRangeRange lists);

/// The steps of parsing a type or an attribute. After a failure they do nothing.
class ParameterParser {
public:
  ParameterParser(const ParametricInfo &info, mlir::AsmParser &parser);
  /// Each tells whether it was there, and fails if it was needed and was not.
  bool literal(StringRef text, bool isNeeded);
  bool variable(size_t index, bool isNeeded, bool isQualified = false);
  bool inOrder(ArrayRef<size_t> indices);
  bool byName(ArrayRef<size_t> indices);
  bool custom(llvm::function_ref<mlir::OptionalParseResult()> parse, bool isNeeded);
  /// In the parameter's C++ form.
  Val get(size_t index) const;
  void set(size_t index, const Val &value);
  /// Null where the text gives none.
  void selfType(mlir::Type type);
  /// The verified type or attribute; none after a failure.
  Val finish();

private:
  bool fail(const Twine &message);

  const ParametricInfo &info;
  mlir::AsmParser &parser;
  llvm::SMLoc start;
  Environment environment;
  std::vector<mlir::Attribute> found;
  bool hasFailed = false;
};

class ParameterPrinter {
public:
  ParameterPrinter(const ParametricInfo &info, mlir::AsmPrinter &printer,
                   mlir::MLIRContext *context, const Val &instance);
  bool isPresent(ArrayRef<size_t> indices) const;
  void variable(StringRef lead, size_t index, bool isQualified = false);
  void inOrder(StringRef lead, ArrayRef<size_t> indices);
  void byName(StringRef lead, ArrayRef<size_t> indices);

private:
  const ParametricInfo &info;
  mlir::AsmPrinter &printer;
  Environment environment;
  std::vector<mlir::Attribute> given;
};

/// For the `parser` and the `printer` of a parameter in TableGen.
template <typename T>
llvm::FailureOr<T> parseParameter(mlir::AsmParser &parser, const ParametricInfo &info,
                                  size_t index) {
  ParameterParser steps(info, parser);
  if (!steps.variable(index, /*isNeeded=*/true))
    return llvm::failure();
  return as<T>(steps.get(index));
}

void printParameter(mlir::AsmPrinter &printer, const ParametricInfo &info, size_t index,
                    const Val &value, mlir::MLIRContext *context);
} // namespace odsgen

#endif // ODSGEN_FORMATS_H
