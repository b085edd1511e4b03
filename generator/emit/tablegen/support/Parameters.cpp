// The formats of types and attributes.

#include "Formats.h"
#include "llvm/ADT/StringExtras.h"

namespace odsgen {
using mlir::AsmParser;
using mlir::AsmPrinter;
using mlir::Attribute;
using mlir::OptionalParseResult;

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
  auto parse = [&] {
    return parseValue(parser, info.parameters[index], found[index], isNeeded, isQualified,
                      shortDialectOf(info));
  };
  return custom(parse, isNeeded);
}

bool ParameterParser::inOrder(ArrayRef<size_t> indices) {
  bool hasAny = false, isAfterComma = true;
  for (size_t index : indices) {
    const Attr &attr = info.parameters[index];
    isAfterComma = isAfterComma || literal(",", attr.isRequired());
    if (isAfterComma &&
        ((!attr.isRequired() && literal("_", false)) || variable(index, attr.isRequired()))) {
      hasAny = true;
      isAfterComma = false;
    }
  }
  return hasAny && (!isAfterComma || fail("expected another parameter"));
}

bool ParameterParser::byName(ArrayRef<size_t> indices) {
  std::vector<size_t> waiting = indices.vec();
  // Any other word belongs to the rest of the format.
  StringRef first = wordAt(ahead(parser));
  const char *after = first.end();
  while (llvm::isSpace(*after))
    ++after;
  auto isFirst = [&](size_t at) { return info.parameters[at].name == first; };
  for (bool more = llvm::any_of(waiting, isFirst) || (!first.empty() && *after == '='); more;) {
    StringRef key = wordAt(ahead(parser));
    auto next = llvm::find_if(waiting, [&](size_t at) { return info.parameters[at].name == key; });
    if (next == waiting.end()) {
      List names;
      for (size_t at : waiting)
        names.push_back(info.parameters[at].name);
      bool isRepeated =
          llvm::any_of(indices, [&](size_t at) { return info.parameters[at].name == key; });
      return fail("`" + key + (isRepeated ? "` is given twice" : "` is no parameter here") +
                  didYouMean(key, names));
    }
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

Val ParameterParser::get(size_t index) const {
  return cppForm(info.parameters[index], found[index]);
}

void ParameterParser::set(size_t index, const Val &value) {
  found[index] = info.parameters[index].store(value);
}

static size_t indexOfType(const ParametricInfo &info) {
  auto found = llvm::find_if(info.parameters, [](const Attr &attr) { return attr.name == "type"; });
  return found - info.parameters.begin();
}

mlir::Type ParametricInfo::impliedType() const {
  mlir::Attribute given = parameters[indexOfType(*this)].orDefault(nullptr);
  return given ? llvm::cast<mlir::TypeAttr>(given).getValue() : mlir::NoneType::get(context());
}

void ParameterParser::selfType(mlir::Type type) {
  size_t at = indexOfType(info);
  if (info.hasSelfType)
    set(at, type ? type : info.impliedType());
  else if (type && found[at] && found[at] != mlir::TypeAttr::get(type))
    fail("its type is " + show(found[at]) + ", not " + show(type));
}

Val ParameterParser::finish() {
  List values;
  for (auto [index, attr] : llvm::enumerate(info.parameters)) {
    if (attr.kind.form == Kind::Several && !found[index])
      set(index, List());
    values.push_back(get(index));
  }
  if (faulted())
    fail(environment.fault.about(info.name));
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
      {Kind::Number, Kind::Number},     {Kind::Bool, Kind::Number},
      {Kind::String, Kind::String},     {Kind::Symbol, Kind::Symbol},
      {Kind::SymbolName, Kind::Symbol}, {Kind::FlatSymbol, Kind::Symbol},
      {Kind::Type, Kind::Type},         {Kind::Array, Kind::Array},
      {Kind::List, Kind::Array},        {Kind::Dims, Kind::Array}};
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
} // namespace odsgen
