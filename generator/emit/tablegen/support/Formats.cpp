// How a format spells a value of each kind, where ODS would spell it in another way.

#include "Formats.h"
#include "llvm/ADT/StringExtras.h"

#include <cstring>

namespace odsgen {
using mlir::AsmParser;
using mlir::AsmPrinter;
using mlir::Attribute;
using mlir::OptionalParseResult;

const char *ahead(AsmParser &parser) { return parser.getCurrentLocation().getPointer(); }

static bool isWordLetter(char letter) {
  return llvm::isAlnum(letter) || letter == '_' || letter == '$' || letter == '.';
}

StringRef wordAt(const char *text) {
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

ParseResult parseLiteral(AsmParser &parser, StringRef text) {
  using Parse = ParseResult (AsmParser::*)();
  static const std::map<StringRef, Parse> marks = {
      {"->", &AsmParser::parseOptionalArrow},      {":", &AsmParser::parseOptionalColon},
      {",", &AsmParser::parseOptionalComma},       {"=", &AsmParser::parseOptionalEqual},
      {"<", &AsmParser::parseOptionalLess},        {">", &AsmParser::parseOptionalGreater},
      {"(", &AsmParser::parseOptionalLParen},      {")", &AsmParser::parseOptionalRParen},
      {"{", &AsmParser::parseOptionalLBrace},      {"}", &AsmParser::parseOptionalRBrace},
      {"[", &AsmParser::parseOptionalLSquare},     {"]", &AsmParser::parseOptionalRSquare},
      {"?", &AsmParser::parseOptionalQuestion},    {"+", &AsmParser::parseOptionalPlus},
      {"*", &AsmParser::parseOptionalStar},        {"-", &AsmParser::parseOptionalMinus},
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

static bool isCaseAt(const EnumInfo &info, const char *text) {
  return (isWordLetter(*text) && info.find(wordAt(text))) ||
         llvm::any_of(info.cases, [&](const EnumInfo::Case &one) {
           std::string quoted;
           llvm::raw_string_ostream out(quoted);
           llvm::printEscapedString(one.name, out << '"');
           out << '"';
           return !std::strncmp(text, quoted.c_str(), quoted.size());
         });
}

llvm::FailureOr<uint64_t> parseCases(AsmParser &parser, const EnumInfo &info) {
  uint64_t value = 0;
  while (true) {
    llvm::SMLoc start = parser.getCurrentLocation();
    std::string word;
    if (failed(parser.parseOptionalKeywordOrString(&word)) || !info.find(word)) {
      List names;
      for (const EnumInfo::Case &one : info.cases)
        names.push_back(one.name);
      word = word.empty() ? StringRef(ahead(parser), *ahead(parser) != 0).str() : word;
      return parser.emitError(start) << "expected a case of " << info.name << " (" << showAll(names)
                                     << "), found `" << word << "`" << didYouMean(word, names);
    }
    value |= info.find(word)->value;
    // A comma before anything but a case belongs to the rest of the format.
    const char *next = ahead(parser);
    bool goesOn = *next == '|' || (*next == ',' && isCaseAt(info, afterComma(next)));
    if (!info.isFlags || !goesOn || failed(parseLiteral(parser, {next, 1})))
      return value;
  }
}

void printCases(AsmPrinter &printer, const EnumInfo &info, uint64_t value) {
  llvm::interleave(
      info.names(value),
      [&](StringRef name) {
        info.isQuoted ? printer.printString(name) : printer.printKeywordOrString(name);
      },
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
  bool isBare = isCaseAt(info, ahead(parser));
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

OptionalParseResult Spelling::parseItems(AsmParser &parser, const Kind &kind,
                                         Attribute &found) const {
  Kind item = kind.itemKind();
  if (kind.itemsShowType())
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
    if (!outcome.has_value() && !items.empty())
      return parser.emitError(parser.getCurrentLocation()) << "expected " << item.text;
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
    if (!isNeeded && ahead(parser) == next && succeeded(*outcome))
      outcome = std::nullopt;
    break;
  case Kind::Array:
  case Kind::List:
  case Kind::Dims:
    if (succeeded(parser.parseOptionalLSquare()))
      outcome = llvm::failure(*parseItems(parser, kind, found) || parser.parseRSquare());
    break;
  default:
    if (const ParametricInfo *own = parametricOf(kind.attributeName());
        own && *next != '#' && (isNeeded || *next == '<'))
      outcome = llvm::success(bool(found = own->parse(parser)));
    else if (llvm::is_contained({"array", "distinct", "strided"}, wordAt(next)))
      outcome = parser.parseAttribute(found); // The optional parser knows none of these.
    else
      outcome = parser.parseOptionalAttribute(found);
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
    if (uint64_t before = out.tell();
        const ParametricInfo *own = parametricOf(kind.attributeName()))
      if (!own->hasSelfType || fn::member(value, "type") == own->impliedType())
        if (own->print(printer, value); out.tell() != before)
          return;
    break;
  case Kind::Array:
  case Kind::List:
  case Kind::Several:
  case Kind::Dims: {
    Kind item = kind.itemKind();
    // As a whole, a list prints without `: i64` and `: f64`.
    bool isPlain = kind.itemsShowType() || item.form >= Kind::Attribute;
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
                               bool isQualified, StringRef shortDialect) {
  Environment environment(parser.getContext());
  llvm::SMLoc start = parser.getCurrentLocation();
  Kind kind = isQualified ? qualified(attr).kind : attr.kind;
  OptionalParseResult outcome = Spelling{shortDialect}.parse(parser, kind, found, isNeeded);
  if (outcome.has_value() ? failed(*outcome) || attr.kind.holds(found) : !isNeeded)
    return outcome;
  std::string instead = found ? ", found " + show(std::exchange(found, nullptr)) : "";
  return parser.emitError(start,
                          "expected " + attr.kind.text + " for `" + attr.name + "`" + instead);
}

void printValue(AsmPrinter &printer, const Attr &attr, Attribute value, StringRef shortDialect) {
  if (!value)
    return;
  Environment environment(value.getContext());
  Spelling{shortDialect}.print(printer, attr.kind, value);
}

} // namespace odsgen
