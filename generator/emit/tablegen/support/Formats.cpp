// The parts of formats that ODS would spell in another way.

#include "Support.h"
#include "llvm/ADT/StringExtras.h"

namespace odsgen {
using mlir::AsmParser;
using mlir::AsmPrinter;
using mlir::Attribute;
using mlir::OptionalParseResult;

/// The text from the next token on.
static const char *ahead(AsmParser &parser) { return parser.getCurrentLocation().getPointer(); }

static bool isWordLetter(char letter) {
  return llvm::isAlnum(letter) || letter == '_' || letter == '$' || letter == '.';
}

static StringRef wordAt(const char *text) {
  text += *text == '"';
  size_t size = 0;
  while (isWordLetter(text[size]))
    ++size;
  return {text, size};
}

static const char *afterComma(const char *text) {
  for (++text; llvm::isSpace(*text);)
    ++text;
  return text;
}

static ParseResult parseLiteral(AsmParser &parser, StringRef text) {
  using Parse = ParseResult (AsmParser::*)();
  static const std::map<StringRef, Parse> marks = {
      {"->", &AsmParser::parseOptionalArrow},     {":", &AsmParser::parseOptionalColon},
      {",", &AsmParser::parseOptionalComma},      {"=", &AsmParser::parseOptionalEqual},
      {"<", &AsmParser::parseOptionalLess},       {">", &AsmParser::parseOptionalGreater},
      {"(", &AsmParser::parseOptionalLParen},     {")", &AsmParser::parseOptionalRParen},
      {"{", &AsmParser::parseOptionalLBrace},     {"}", &AsmParser::parseOptionalRBrace},
      {"[", &AsmParser::parseOptionalLSquare},    {"]", &AsmParser::parseOptionalRSquare},
      {"?", &AsmParser::parseOptionalQuestion},   {"+", &AsmParser::parseOptionalPlus},
      {"*", &AsmParser::parseOptionalStar},       {"-", &AsmParser::parseOptionalMinus},
      {"|", &AsmParser::parseOptionalVerticalBar}, {"/", &AsmParser::parseOptionalSlash},
      {"...", &AsmParser::parseOptionalEllipsis}};
  if (marks.count(text))
    return (parser.*marks.at(text))();
  // In `4xi32`, the lexer has joined the `x` to what follows.
  if (text == "x" && *ahead(parser) == 'x')
    return parser.parseXInDimensionList();
  return parser.parseOptionalKeyword(text);
}

//===-- Enums -------------------------------------------------------------===//

llvm::FailureOr<uint64_t> parseCases(AsmParser &parser, const EnumInfo &info) {
  uint64_t value = 0;
  while (true) {
    llvm::SMLoc start = parser.getCurrentLocation();
    std::string word;
    if (failed(parser.parseOptionalKeywordOrString(&word)) || !info.find(word)) {
      List names;
      for (const EnumInfo::Case &one : info.cases)
        names.push_back(one.name);
      return parser.emitError(start) << "expected a case of " << info.name << " (" << showAll(names) << ")";
    }
    value |= info.find(word)->value;
    // A comma before anything but a case belongs to the rest of the format.
    const char *next = ahead(parser);
    bool goesOn = *next == '|' || (*next == ',' && info.find(wordAt(afterComma(next))));
    if (!info.isFlags || !goesOn || failed(parseLiteral(parser, {next, 1})))
      return value;
  }
}

void printCases(AsmPrinter &printer, const EnumInfo &info, uint64_t value) {
  llvm::interleave(
      info.names(value),
      [&](StringRef name) { info.isQuoted ? printer.printString(name) : printer.printKeywordOrString(name); },
      [&] { printer.getStream() << info.separator; });
}

static OptionalParseResult parseEnum(AsmParser &parser, const Kind &kind, Attribute &found,
                                     bool isNeeded) {
  const EnumInfo &info = *kind.cases;
  if (*ahead(parser) == '#')
    return parser.parseAttribute(found);
  auto parseAround = [&](StringRef text) -> ParseResult {
    while (!(text = text.ltrim()).empty()) {
      StringRef token = isWordLetter(text[0]) ? text.take_while(isWordLetter) : text.take_front();
      if (failed(parseLiteral(parser, token)))
        return parser.emitError(parser.getCurrentLocation()) << "expected '" << token << "'";
      text = text.drop_front(token.size());
    }
    return llvm::success();
  };
  bool isBare = info.find(wordAt(ahead(parser))) != nullptr;
  if (!isBare && !isNeeded && info.before.ltrim().take_front() != StringRef(ahead(parser), 1))
    return std::nullopt;
  llvm::FailureOr<uint64_t> value;
  if (parseAround(isBare ? "" : info.before) || failed(value = parseCases(parser, info)) ||
      parseAround(isBare ? "" : info.after))
    return llvm::failure();
  found = kind.store(Val::caseOf(info, *value));
  return llvm::success();
}

//===-- Values of a kind --------------------------------------------------===//

namespace {
/// Inside a `ShortNested` type, the types of `shortDialect` leave out its name.
struct Spelling {
  OptionalParseResult parse(AsmParser &parser, const Kind &kind, Attribute &found,
                            bool isNeeded) const;
  OptionalParseResult parseItems(AsmParser &parser, const Kind &kind, Attribute &found) const;
  OptionalParseResult parseType(AsmParser &parser, Attribute &found) const;
  void print(AsmPrinter &printer, const Kind &kind, Attribute value) const;
  StringRef shortDialect;
};
} // namespace

static const ParametricInfo *parametricOf(StringRef name) {
  return Registry::of(context()).parametrics.lookup(name);
}

static mlir::Type typeOf(const Kind &number) {
  return llvm::cast<mlir::TypedAttr>(number.store(false)).getType();
}

OptionalParseResult Spelling::parseType(AsmParser &parser, Attribute &found) const {
  StringRef word = wordAt(ahead(parser));
  if (const ParametricInfo *own = parametricOf(("!" + shortDialect + "." + word).str()))
    return llvm::success(succeeded(parser.parseKeyword(word)) && (found = own->parse(parser)));
  mlir::Type type;
  OptionalParseResult outcome = parser.parseOptionalType(type);
  found = type ? mlir::TypeAttr::get(type) : nullptr;
  return outcome;
}

OptionalParseResult Spelling::parseItems(AsmParser &parser, const Kind &kind, Attribute &found) const {
  Kind item = kind.itemKind();
  if (item.form == Kind::Number && !kind.denseType())
    item = Kind{Kind::Attribute, item.text};
  List items;
  llvm::SMLoc start = parser.getCurrentLocation();
  do {
    Attribute one;
    if (kind.form == Kind::Dims && succeeded(parser.parseOptionalQuestion())) {
      items.push_back(mlir::ShapedType::kDynamic);
      continue;
    }
    OptionalParseResult outcome = parse(parser, item, one, /*isNeeded=*/!items.empty());
    if (!outcome.has_value())
      break;
    if (failed(*outcome))
      return llvm::failure();
    items.push_back(one);
  } while (succeeded(parser.parseOptionalComma()));
  if (!(found = kind.store(items)))
    return parser.emitError(start) << "expected " << kind.text;
  return llvm::success();
}

OptionalParseResult Spelling::parse(AsmParser &parser, const Kind &kind, Attribute &found,
                                    bool isNeeded) const {
  llvm::SMLoc start = parser.getCurrentLocation();
  const char *next = ahead(parser);
  OptionalParseResult outcome = std::nullopt;
  mlir::StringAttr name;
  switch (kind.form) {
  case Kind::Number:
  case Kind::Bool:
    if (llvm::isDigit(*next) || (*next == '-' && next[1] != '>') || wordAt(next) == "true" ||
        wordAt(next) == "false")
      outcome = parser.parseAttribute(found, typeOf(kind));
    break;
  case Kind::String:
  case Kind::Symbol:
  case Kind::FlatSymbol:
    if (*next == (kind.form == Kind::String ? '"' : '@'))
      outcome = parser.parseAttribute(found, mlir::NoneType::get(context()));
    break;
  case Kind::SymbolName:
    if (succeeded(parser.parseOptionalSymbolName(name)))
      outcome = llvm::success(bool(found = name));
    break;
  case Kind::Unit:
    if (succeeded(parser.parseOptionalKeyword("unit")))
      outcome = llvm::success(bool(found = kind.store(true)));
    break;
  case Kind::Type:
    outcome = parseType(parser, found);
    break;
  case Kind::Enum:
    outcome = parseEnum(parser, kind, found, isNeeded);
    break;
  case Kind::Several:
    outcome = parseItems(parser, kind, found);
    break;
  case Kind::Array:
  case Kind::List:
  case Kind::Dims:
    if (succeeded(parser.parseOptionalLSquare()))
      outcome = llvm::failure(*parseItems(parser, kind, found) || parser.parseRSquare());
    break;
  default:
    if (const ParametricInfo *own = kind.form < Kind::Attribute ? parametricOf(kind.text) : nullptr;
        own && *next != '#' && (isNeeded || *next == '<'))
      outcome = llvm::success(bool(found = own->parse(parser)));
    else
      outcome = parser.parseOptionalAttribute(found);
  }
  if (outcome.has_value() ? succeeded(*outcome) && !(found && kind.holds(found)) : isNeeded) {
    found = nullptr;
    return parser.emitError(start) << "expected " << kind.text;
  }
  return outcome;
}

void Spelling::print(AsmPrinter &printer, const Kind &kind, Attribute value) const {
  llvm::raw_ostream &out = printer.getStream();
  switch (kind.form) {
  case Kind::Number:
  case Kind::Bool:
    return printer.printAttributeWithoutType(value);
  case Kind::SymbolName:
    return printer.printSymbolName(kind.read(value).string);
  case Kind::Type:
    if (std::string name = nameOf(kind.read(value));
        StringRef(name).starts_with(("!" + shortDialect + ".").str())) {
      out << StringRef(name).split('.').second;
      return parametricOf(name)->print(printer, value);
    }
    break;
  case Kind::Enum:
    out << kind.cases->before;
    printCases(printer, *kind.cases, kind.read(value).integer.getZExtValue());
    out << kind.cases->after;
    return;
  case Kind::Dialect:
  case Kind::Named:
    if (uint64_t before = out.tell(); const ParametricInfo *own = parametricOf(kind.text))
      if (own->print(printer, value); out.tell() != before)
        return;
    break;
  case Kind::Array:
  case Kind::List:
  case Kind::Several:
  case Kind::Dims: {
    Kind item = kind.itemKind();
    // As a whole, a list prints without `: i64` and `: f64`.
    bool isPlain = item.form == Kind::Number ? !kind.denseType() : item.form >= Kind::Attribute;
    if (isPlain && kind.form != Kind::Several)
      break;
    out << (kind.form == Kind::Several ? "" : "[");
    llvm::interleaveComma(kind.read(value).asList(), out, [&](const Val &one) {
      if (kind.form == Kind::Dims)
        out << show(one);
      else
        print(printer, item, item.store(one));
    });
    out << (kind.form == Kind::Several ? "" : "]");
    return;
  }
  default:
    break;
  }
  printer.printAttribute(value);
}

OptionalParseResult parseValue(AsmParser &parser, const Attr &attr, Attribute &found, bool isNeeded,
                               StringRef shortDialect) {
  Environment environment(parser.getContext());
  return Spelling{shortDialect}.parse(parser, attr.kind, found, isNeeded);
}

void printValue(AsmPrinter &printer, const Attr &attr, Attribute value, StringRef shortDialect) {
  if (!value)
    return;
  Environment environment(value.getContext());
  Spelling{shortDialect}.print(printer, attr.kind, value);
}

//===-- Regions -----------------------------------------------------------===//

OptionalParseResult parseRegion(mlir::OpAsmParser &parser, const OpInfo &info, size_t index,
                                mlir::Region &region, bool isNeeded) {
  OptionalParseResult outcome = isNeeded ? parser.parseRegion(region) : parser.parseOptionalRegion(region);
  if (!outcome.has_value() || failed(*outcome))
    return outcome;
  const OpInfo::Region &wanted = info.regions[index];
  bool isImplicit = !wanted.ends.empty() && info.has("ImplicitTerminator");
  if (region.empty() && wanted.slot.arity != Arity::Optional &&
      (isImplicit || info.has("SingleBlock") || info.has("NoTerminator")))
    region.emplaceBlock();
  if (isImplicit && !region.empty() &&
      (region.back().empty() || !region.back().back().hasTrait<mlir::OpTrait::IsTerminator>()))
    region.back().push_back(mlir::Operation::create(
        mlir::OperationState(parser.getEncodedSourceLoc(parser.getNameLoc()), wanted.ends)));
  return outcome;
}

OptionalParseResult parseRegion(mlir::OpAsmParser &parser, const OpInfo &info, size_t index,
                                llvm::SmallVectorImpl<std::unique_ptr<mlir::Region>> &regions, bool) {
  if (*ahead(parser) != '{')
    return std::nullopt;
  return parser.parseCommaSeparatedList([&] {
    regions.push_back(std::make_unique<mlir::Region>());
    return *parseRegion(parser, info, index, *regions.back(), /*isNeeded=*/true);
  });
}

void printRegion(mlir::OpAsmPrinter &printer, const OpInfo &info,
                 llvm::MutableArrayRef<mlir::Region> regions) {
  llvm::interleaveComma(regions, printer, [&](mlir::Region &region) {
    mlir::Operation *last = region.hasOneBlock() && !region.front().empty() ? &region.front().back() : nullptr;
    bool isBare = last && !last->getNumOperands() && last->getAttrDictionary().empty();
    printer.printRegion(region, /*printEntryBlockArgs=*/true,
                        /*printBlockTerminators=*/!(isBare && info.has("ImplicitTerminator")));
  });
}

//===-- Types and attributes ----------------------------------------------===//

static StringRef shortDialectOf(const ParametricInfo &info) {
  return info.isShortNested ? info.name.drop_front().split('.').first : "";
}

ParameterParser::ParameterParser(const ParametricInfo &info, AsmParser &parser)
    : info(info), parser(parser), start(parser.getCurrentLocation()),
      environment(parser.getContext()), found(info.parameters.size()) {}

bool ParameterParser::fail(const Twine &message) {
  if (!std::exchange(hasFailed, true))
    parser.emitError(parser.getCurrentLocation(), message);
  return false;
}

bool ParameterParser::literal(StringRef text, bool isNeeded) {
  if (!hasFailed && succeeded(parseLiteral(parser, text)))
    return true;
  return isNeeded && fail("expected '" + text + "'");
}

bool ParameterParser::custom(llvm::function_ref<OptionalParseResult()> parse, bool isNeeded) {
  if (hasFailed)
    return false;
  OptionalParseResult outcome = parse();
  if (!outcome.has_value())
    return isNeeded && fail("expected more of " + info.name);
  hasFailed = failed(*outcome);
  return !hasFailed;
}

bool ParameterParser::variable(size_t index, bool isNeeded, bool isQualified) {
  Attr attr = isQualified ? qualified(info.parameters[index]) : info.parameters[index];
  return custom([&] { return parseValue(parser, attr, found[index], isNeeded, shortDialectOf(info)); },
                isNeeded);
}

bool ParameterParser::inOrder(ArrayRef<size_t> indices) {
  bool hasAny = false, isAfterComma = true;
  for (size_t index : indices) {
    const Attr &attr = info.parameters[index];
    isAfterComma = isAfterComma || literal(",", attr.isRequired());
    if (isAfterComma && ((!attr.isRequired() && literal("_", false)) || variable(index, attr.isRequired()))) {
      hasAny = true;
      isAfterComma = false;
    }
  }
  return hasAny && (!isAfterComma || fail("expected another parameter"));
}

bool ParameterParser::byName(ArrayRef<size_t> indices) {
  std::vector<size_t> waiting = indices.vec();
  for (bool more = llvm::isAlpha(*ahead(parser)) || *ahead(parser) == '_'; more;) {
    StringRef key = wordAt(ahead(parser));
    auto next = llvm::find_if(waiting, [&](size_t at) { return info.parameters[at].name == key; });
    if (next == waiting.end())
      return fail("`" + key + "` is given twice, or is no parameter here");
    if (!literal(key, true) || !literal("=", true) || !variable(*next, true))
      return false;
    waiting.erase(next);
    more = !waiting.empty() && literal(",", false);
  }
  for (size_t index : waiting)
    if (info.parameters[index].isRequired())
      return fail("expected the parameter `" + info.parameters[index].name + "`");
  return waiting.size() < indices.size();
}

Val ParameterParser::get(size_t index) const { return cppForm(info.parameters[index], found[index]); }

void ParameterParser::set(size_t index, const Val &value) {
  found[index] = info.parameters[index].store(value);
}

Val ParameterParser::finish() {
  List values;
  for (auto [index, attr] : llvm::enumerate(info.parameters)) {
    if (attr.kind.form == Kind::Several && !found[index])
      set(index, List());
    values.push_back(get(index));
  }
  if (faulted())
    fail(info.name + " " + environment.fault.message);
  auto emitError = [&] { return parser.emitError(start); };
  if (hasFailed || failed(info.verify(emitError, context(), [&] { return values; })))
    return {};
  return info.make(values);
}

ParameterPrinter::ParameterPrinter(const ParametricInfo &info, AsmPrinter &printer,
                                   mlir::MLIRContext *context, const Val &instance)
    : info(info), printer(printer), environment(context) {
  for (auto [attr, value] : llvm::zip(info.parameters, info.read(instance)))
    given.push_back(attr.store(value));
}

void printParameter(AsmPrinter &printer, const ParametricInfo &info, size_t index, const Val &value,
                    mlir::MLIRContext *context) {
  Environment environment(context);
  const Attr &attr = info.parameters[index];
  printValue(printer, attr, attr.store(value), shortDialectOf(info));
}

bool ParameterPrinter::isPresent(ArrayRef<size_t> indices) const {
  return llvm::any_of(indices, [&](size_t index) {
    const Attr &attr = info.parameters[index];
    return attr.kind.form == Kind::Several ? fn::length(attr.read(given[index])) > 0
                                           : !attr.isDefault(given[index]);
  });
}

void ParameterPrinter::variable(StringRef lead, size_t index, bool isQualified) {
  Attr attr = isQualified ? qualified(info.parameters[index]) : info.parameters[index];
  printer.getStream() << (given[index] ? lead : "");
  printValue(printer, attr, given[index], shortDialectOf(info));
}

/// Kinds with the same answer start with the same kind of token; one with none may start with any.
static std::optional<Kind::Form> startOf(const Kind &kind) {
  static const std::map<Kind::Form, Kind::Form> starts = {
      {Kind::Number, Kind::Number}, {Kind::Bool, Kind::Number},       {Kind::String, Kind::String},
      {Kind::Symbol, Kind::Symbol}, {Kind::SymbolName, Kind::Symbol}, {Kind::FlatSymbol, Kind::Symbol},
      {Kind::Type, Kind::Type},     {Kind::Array, Kind::Array},       {Kind::List, Kind::Array},
      {Kind::Dims, Kind::Array}};
  return starts.count(kind.form) ? std::optional(starts.at(kind.form)) : std::nullopt;
}

/// An absent parameter is `_` where the next could be taken for it.
void ParameterPrinter::inOrder(StringRef lead, ArrayRef<size_t> indices) {
  std::vector<size_t> shown;
  for (size_t index : llvm::reverse(indices)) {
    auto mayConfuse = [&](size_t next) {
      auto one = startOf(info.parameters[index].kind), other = startOf(info.parameters[next].kind);
      return !given[next] || !one || !other || one == other;
    };
    if (shown.empty() ? isPresent(index) : given[index] || mayConfuse(shown.back()))
      shown.push_back(index);
  }
  for (size_t index : llvm::reverse(shown)) {
    printer.getStream() << std::exchange(lead, ", ") << (given[index] ? "" : "_");
    variable("", index);
  }
}

void ParameterPrinter::byName(StringRef lead, ArrayRef<size_t> indices) {
  for (size_t index : indices)
    if (const Attr &attr = info.parameters[index]; attr.isRequired() || isPresent(index))
      variable((Twine(std::exchange(lead, ", ")) + attr.name + " = ").str(), index);
}

//===-- Directives --------------------------------------------------------===//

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

void printShape(AsmPrinter &printer, mlir::Operation *, ArrayRef<int64_t> shape, mlir::Type element) {
  printShape(printer, shape, element);
}

void printShape(AsmPrinter &printer, mlir::Operation *, ArrayRef<int64_t> shape, mlir::TypeAttr element) {
  printShape(printer, shape, element.getValue());
}
} // namespace directives
} // namespace odsgen
