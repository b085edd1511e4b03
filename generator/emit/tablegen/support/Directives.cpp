// The custom directives of ops' formats.

#include "Support.h"
#include "llvm/ADT/StringExtras.h"

namespace odsgen {
using mlir::AsmParser;
using mlir::AsmPrinter;
using mlir::OptionalParseResult;

OptionalParseResult parseRegion(mlir::OpAsmParser &parser, const OpInfo &info, size_t index,
                                mlir::Region &region, bool isNeeded) {
  const OpInfo::Region &wanted = info.regions[index];
  bool isOptional = wanted.slot.arity == Arity::Optional;
  OptionalParseResult outcome =
      isNeeded && !isOptional ? parser.parseRegion(region) : parser.parseOptionalRegion(region);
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
                 llvm::MutableArrayRef<mlir::Region> regions) {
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
    printer.printRegion(region, /*printEntryBlockArgs=*/true, /*printBlockTerminators=*/!isImplied,
                        /*printEmptyBlock=*/needsLabel);
  });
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
} // namespace directives
} // namespace odsgen
