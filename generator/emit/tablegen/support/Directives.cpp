// The custom directives of ops' formats.

#include "Formats.h"
#include "mlir/Interfaces/FunctionImplementation.h"
#include "llvm/ADT/StringExtras.h"

namespace odsgen {
using mlir::AsmParser;
using mlir::AsmPrinter;
using mlir::OptionalParseResult;

OptionalParseResult parseRegion(mlir::OpAsmParser &parser, const OpInfo &info, size_t index,
                                mlir::Region &region, bool isNeeded) {
  const OpInfo::Region &wanted = info.regions[index];
  bool isOptional = wanted.slot.arity == Arity::Optional;
  const Arguments &arguments = Parsing::current().arguments[index];
  OptionalParseResult outcome = isNeeded && !isOptional
                                    ? parser.parseRegion(region, arguments)
                                    : parser.parseOptionalRegion(region, arguments);
  if (!outcome.has_value() || failed(*outcome))
    return outcome;
  bool isImplicit = !wanted.ends.empty() && info.has("ImplicitTerminator");
  if (region.empty() &&
      (isImplicit || (!isOptional && (info.has("SingleBlock") || info.has("NoTerminator")))))
    region.emplaceBlock();
  if (isImplicit && !region.empty() &&
      (region.back().empty() || !region.back().back().hasTrait<mlir::OpTrait::IsTerminator>()))
    region.back().push_back(mlir::Operation::create(
        mlir::OperationState(parser.getEncodedSourceLoc(parser.getNameLoc()), wanted.ends)));
  return outcome;
}

OptionalParseResult parseRegion(mlir::OpAsmParser &parser, const OpInfo &info, size_t index,
                                llvm::SmallVectorImpl<std::unique_ptr<mlir::Region>> &regions,
                                bool) {
  if (*ahead(parser) != '{')
    return std::nullopt;
  return parser.parseCommaSeparatedList([&] {
    regions.push_back(std::make_unique<mlir::Region>());
    return *parseRegion(parser, info, index, *regions.back(), /*isNeeded=*/true);
  });
}

void printRegion(mlir::OpAsmPrinter &printer, const OpInfo &info, size_t index,
                 llvm::MutableArrayRef<mlir::Region> regions, bool showsArguments) {
  const OpInfo::Region &wanted = info.regions[index];
  llvm::interleaveComma(regions, printer, [&](mlir::Region &region) {
    // There `{}` stands for a block with its terminator.
    if (region.empty() && !wanted.ends.empty() && info.has("ImplicitTerminator"))
      return;
    mlir::Operation *last =
        region.hasOneBlock() && !region.front().empty() ? &region.front().back() : nullptr;
    bool isImplied = last && info.has("ImplicitTerminator") &&
                     last->getName().getStringRef() == wanted.ends && !last->getNumOperands() &&
                     !last->getNumSuccessors() && !last->getNumRegions() &&
                     last->getAttrDictionary().empty();
    // Without its label, an empty block would be read as no block.
    bool needsLabel = wanted.slot.arity == Arity::Optional || !region.hasOneBlock();
    printer.printRegion(region, showsArguments, /*printBlockTerminators=*/!isImplied,
                        /*printEmptyBlock=*/needsLabel && showsArguments);
  });
}

OptionalParseResult parseLists(mlir::OpAsmParser &parser, StringRef slot, Lists<Operand> &lists) {
  std::vector<Operand> &all = Parsing::current().untyped[slot];
  if (*ahead(parser) != '(')
    return std::nullopt;
  return parser.parseCommaSeparatedList([&] {
    ParseResult outcome =
        parser.parseOperandList(lists.emplace_back(), AsmParser::Delimiter::Paren);
    llvm::append_range(all, lists.back());
    return outcome;
  });
}

void printLists(mlir::OpAsmPrinter &printer, mlir::OperandRangeRange lists) {
  llvm::interleaveComma(lists, printer,
                        [&](mlir::OperandRange list) { printer << "(" << list << ")"; });
}

namespace directives {
OptionalParseResult parseSomeTypes(AsmParser &parser, mlir::Type &type) {
  return parser.parseOptionalType(type);
}

OptionalParseResult parseSomeTypes(AsmParser &parser, Types &types) {
  mlir::Type first;
  OptionalParseResult outcome = parser.parseOptionalType(first);
  if (!outcome.has_value() || failed(*outcome))
    return outcome;
  types.push_back(first);
  return succeeded(parser.parseOptionalComma()) ? parser.parseTypeList(types) : *outcome;
}

ParseResult parseAnyTypes(AsmParser &parser, std::optional<Operand> operand, mlir::Type &type) {
  return operand ? parser.parseType(type) : ParseResult(llvm::success());
}

ParseResult parseAnyTypes(AsmParser &parser, ArrayRef<Operand> operands, Types &types) {
  while (types.size() < operands.size())
    if ((!types.empty() && parser.parseComma()) || parser.parseType(types.emplace_back()))
      return llvm::failure();
  return llvm::success();
}

void printSomeTypes(AsmPrinter &printer, mlir::Operation *, mlir::Type type) {
  if (type)
    printer << type;
}

void printSomeTypes(AsmPrinter &printer, mlir::Operation *, mlir::TypeRange types) {
  llvm::interleaveComma(types, printer);
}

ParseResult parseShape(AsmParser &parser, llvm::SmallVector<int64_t> &shape, mlir::Type &element) {
  return llvm::failure(parser.parseDimensionList(shape) || parser.parseType(element));
}

ParseResult parseShape(AsmParser &parser, mlir::DenseI64ArrayAttr &shape, mlir::Type &element) {
  llvm::SmallVector<int64_t> sizes;
  ParseResult outcome = parseShape(parser, sizes, element);
  shape = mlir::DenseI64ArrayAttr::get(parser.getContext(), sizes);
  return outcome;
}

ParseResult parseShape(AsmParser &parser, mlir::DenseI64ArrayAttr &shape, mlir::TypeAttr &element) {
  mlir::Type type;
  if (parseShape(parser, shape, type))
    return llvm::failure();
  element = mlir::TypeAttr::get(type);
  return llvm::success();
}

void printShape(AsmPrinter &printer, ArrayRef<int64_t> shape, mlir::Type element) {
  for (int64_t size : shape)
    printer.getStream() << show(size) << "x";
  printer.printType(element);
}

void printShape(AsmPrinter &printer, mlir::Operation *, ArrayRef<int64_t> shape,
                mlir::Type element) {
  printShape(printer, shape, element);
}

void printShape(AsmPrinter &printer, mlir::Operation *, ArrayRef<int64_t> shape,
                mlir::TypeAttr element) {
  printShape(printer, shape, element.getValue());
}

ParseResult parseVisibility(AsmParser &parser, mlir::StringAttr &visibility) {
  StringRef word;
  if (succeeded(parser.parseOptionalKeyword(&word, {"public", "private", "nested"})))
    visibility = parser.getBuilder().getStringAttr(word);
  return llvm::success();
}

void printVisibility(AsmPrinter &printer, mlir::Operation *, mlir::StringAttr visibility) {
  if (visibility)
    printer << visibility.getValue() << " ";
}

ParseResult parseFunctionSignature(mlir::OpAsmParser &parser, mlir::TypeAttr &type,
                                   Arguments &arguments, mlir::Attribute &argumentAttributes,
                                   mlir::Attribute &resultAttributes) {
  bool isVariadic = false;
  llvm::SmallVector<mlir::Type> inputs, outputs;
  llvm::SmallVector<mlir::DictionaryAttr> ofResults;
  if (mlir::function_interface_impl::parseFunctionSignatureWithArguments(
          parser, /*allowVariadic=*/false, arguments, isVariadic, outputs, ofResults))
    return llvm::failure();
  for (const mlir::OpAsmParser::Argument &argument : arguments)
    inputs.push_back(argument.type);
  mlir::Builder &builder = parser.getBuilder();
  type = mlir::TypeAttr::get(builder.getFunctionType(inputs, outputs));
  mlir::OperationState lists(builder.getUnknownLoc(), Parsing::current().state.name);
  mlir::call_interface_impl::addArgAndResultAttrs(builder, lists, arguments, ofResults,
                                                  builder.getStringAttr("arguments"),
                                                  builder.getStringAttr("results"));
  argumentAttributes = lists.attributes.get("arguments");
  resultAttributes = lists.attributes.get("results");
  return llvm::success();
}

void printFunctionSignature(mlir::OpAsmPrinter &printer, mlir::Operation *op, mlir::TypeAttr type,
                            mlir::Block::BlockArgListType arguments,
                            mlir::Attribute argumentAttributes, mlir::Attribute resultAttributes) {
  auto function = llvm::cast<mlir::FunctionType>(type.getValue());
  mlir::call_interface_impl::printFunctionSignature(
      printer, function.getInputs(), llvm::cast_if_present<mlir::ArrayAttr>(argumentAttributes),
      /*isVariadic=*/false, function.getResults(),
      llvm::cast_if_present<mlir::ArrayAttr>(resultAttributes),
      arguments.empty() ? nullptr : arguments[0].getParentRegion(), /*printEmptyResult=*/false);
}
} // namespace directives
} // namespace odsgen
