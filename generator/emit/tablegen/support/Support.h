// What generated dialects tell about their definitions, and the hooks that they call.
// It is not for hand-written code.

#ifndef ODSGEN_SUPPORT_H
#define ODSGEN_SUPPORT_H

#include "Functions.h"
#include "mlir/IR/OpImplementation.h"
#include "llvm/ADT/StringSet.h"

#include <map>

namespace mlir {
class ConversionTarget;
class LLVMTypeConverter;
class RewritePatternSet;
} // namespace mlir

namespace odsgen {
using llvm::LogicalResult;
using llvm::ParseResult;

struct OpInfo;
using Fields = std::map<StringRef, Val>;
inline std::vector<StringRef> names(std::initializer_list<const char *> words) {
  return {words.begin(), words.end()};
}
using Emitter = llvm::function_ref<mlir::InFlightDiagnostic()>;

/// What is known of an op that exists, or that is being parsed or built.
struct Scope {
  Scope() = default;
  Scope(const OpInfo &info, mlir::Operation *op);
  /// A name in an expression.
  Val operator[](StringRef name);
  Val self() const;

  const OpInfo *info = nullptr;
  mlir::Operation *op = nullptr;
  mlir::NamedAttrList attributes;
  /// A list for each operand, result, region and successor.
  Fields values, types;
  Fields generics;
  /// What a pattern bound, or the parameters of a type.
  Fields names;
  bool isBinding = false;
};
using Formula = Val (*)(Scope &);

//===-- Attributes, enums and types ---------------------------------------===//

struct EnumInfo {
  struct Case {
    StringRef name;
    uint64_t value;
  };
  /// The name of a case; for flags, the largest named groups that make it up.
  std::vector<StringRef> names(uint64_t value) const;
  const Case *find(StringRef name) const;

  StringRef name;
  std::vector<Case> cases;
  /// An integer type, or `#dialect.name`.
  StringRef storage;
  bool isFlags = false, isQuoted = false;
  StringRef separator;
  /// What the attribute prints around its case.
  StringRef before, after;
  /// Where its C++ class is at hand.
  uint64_t (*read)(mlir::Attribute) = nullptr;
  mlir::Attribute (*store)(mlir::MLIRContext *, uint64_t) = nullptr;
};

/// What an attribute holds.
struct Kind {
  enum Form {
    Number,
    Bool,
    Unit,
    String,
    SymbolName,
    Symbol,
    FlatSymbol,
    Type,
    Enum,
    Dialect,
    Named,
    Array,
    List,
    Several,
    Dims,
    // These are spelled as any attribute is.
    Attribute,
    Dictionary,
    Elements,
    AffineMap,
    AffineSet,
    AnyInteger,
    AnyFloat,
    Typed
  };
  bool holds(mlir::Attribute attribute) const;
  Val read(mlir::Attribute attribute) const;
  mlir::Attribute store(const Val &value) const;
  /// The type of the numbers of a dense array; null for any other kind.
  mlir::Type denseType() const;
  Kind itemKind() const;
  /// Whether a format spells its numbers as whole attributes.
  bool itemsShowType() const;

  Form form = Attribute;
  /// As the definition spells it; for `Dialect` and `Named`, the attribute's name.
  StringRef text;
  /// A number's type, or the set that a type is out of.
  Formula value = nullptr;
  const EnumInfo *cases = nullptr;
  std::vector<Kind> item = {};
};

/// An attribute of an op, or a parameter of a type or an attribute.
struct Attr {
  bool isRequired() const;
  mlir::Attribute orDefault(mlir::Attribute attribute) const;
  bool isDefault(mlir::Attribute attribute) const;
  Val read(mlir::Attribute attribute) const;
  mlir::Attribute store(const Val &value) const;
  void checkKind(mlir::Attribute attribute) const;
  void checkRange(mlir::Attribute attribute, Scope &scope) const;

  StringRef name;
  Kind kind;
  bool isOptional = false;
  Formula byDefault = nullptr, allowed = nullptr;
  StringRef generic = "";
  /// Its name in the IR, where C++ forbids its own.
  StringRef storedAs = "";
  /// Whether a parameter's C++ type is `mlir::Attribute`, whatever it holds.
  bool staysAttribute = false;
  StringRef key() const { return storedAs.empty() ? name : storedAs; }
};

/// A `verify` clause.
struct Check {
  void run(Scope &scope) const;
  Formula holds, message;
};

/// A dialect's type or attribute.
struct ParametricInfo {
  LogicalResult verify(Emitter emitError, mlir::MLIRContext *context,
                       llvm::function_ref<List()> values) const;

  StringRef name;
  std::vector<Attr> parameters;
  std::vector<Check> checks;
  bool isShortNested = false;
  List (*read)(const Val &instance) = nullptr;
  Val (*make)(const List &parameters) = nullptr;
  /// Without the name in front. A type goes in a `TypeAttr`.
  mlir::Attribute (*parse)(mlir::AsmParser &) = nullptr;
  void (*print)(mlir::AsmPrinter &, mlir::Attribute) = nullptr;
};

/// `name` starts with `!` or `#`.
Val construct(StringRef name, const Fields &parameters);
/// By name; empty for what no .ods file defines.
Fields parametersOf(const Val &instance);
std::string nameOf(const Val &instance);
llvm::SmallVector<mlir::Type> typesIn(const Val &list);

//===-- Ops ---------------------------------------------------------------===//

enum class Arity { One, Optional, Variadic };

/// An operand, a result, a block argument, a region or a successor.
struct Slot {
  StringRef name;
  Arity arity = Arity::One;
  /// The type as the definition spells it. With no formula, it names a generic or
  /// the overload table has it.
  StringRef text = "";
  Formula type = nullptr;
  /// For a list of lists of operands, the attribute that holds their lengths.
  StringRef sizes = "";
};

/// Every legal choice of the finite generics, with the types that follow from it.
struct Table {
  std::vector<StringRef> columns;
  ArrayRef<const char *> cells;
};

/// The left side of a rule. It adds the names that it binds.
using Pattern = std::function<bool(const Val &found, Fields &bindings)>;

struct Rule {
  Formula replacement = nullptr, guard = nullptr;
  Pattern (*pattern)() = nullptr;
  /// For an `intrinsic` clause; the replacement is then the list of its arguments.
  StringRef intrinsic = "";
  /// For a `wraps` clause.
  const OpInfo &(*wrapped)() = nullptr;
};

struct OpInfo {
  struct Generic {
    StringRef name, text;
    Formula bound;
  };
  struct Region {
    Slot slot;
    std::optional<std::vector<Slot>> arguments;
    StringRef ends;
  };
  struct Successor {
    Slot slot;
    std::vector<StringRef> operands;
  };
  bool has(StringRef trait) const { return llvm::is_contained(traits, trait); }
  const Attr *attribute(StringRef name) const;
  /// The operands, and then the results.
  std::vector<Slot> slots() const;
  std::vector<Slot> regionSlots() const;
  std::vector<Slot> successorSlots() const;
  /// The same op on LLVM's types, with nothing left to decide.
  OpInfo raw(StringRef name, const Rule &intrinsic) const;

  StringRef name;
  /// The open ones. The finite ones are columns of `overloads`.
  std::vector<Generic> generics;
  Table overloads, llvmOverloads;
  std::vector<Slot> operands, results;
  std::vector<Attr> attributes;
  std::vector<Region> regions;
  std::vector<Successor> successors;
  std::vector<StringRef> traits, parents;
  std::vector<Check> checks;
  std::vector<Rule> folds, lowerings;
  bool isRaw = false;
};

/// Adds the types that follow from the known ones.
void inferTypes(Scope &scope);
/// Raises unless all the types are legal. Tells whether they are a lowered form.
bool checkTypes(Scope &scope);
void bindGenerics(Scope &scope);
/// The last dimension of a vector; any other type as it is.
Val rowType(const Val &type);
void checkSlot(Scope &scope, const Slot &slot, const List &types, bool isLowered);
/// Divides a flat list among the slots, by `NOUNSegmentSizes` where there is need.
Fields split(const Scope &scope, StringRef noun, ArrayRef<Slot> slots, const List &items);
bool needsSizes(const OpInfo &info, StringRef noun, ArrayRef<Slot> slots);
/// An undefined expression makes the IR invalid.
Val evaluate(Formula formula, Scope &scope, const Twine &what);

LogicalResult verify(const OpInfo &info, mlir::Operation *op);
LogicalResult inferResults(const OpInfo &info, mlir::MLIRContext *context,
                           std::optional<mlir::Location> location, mlir::ValueRange operands,
                           mlir::NamedAttrList attributes,
                           llvm::SmallVectorImpl<mlir::Type> &results);

template <typename OpT>
mlir::NamedAttrList attributesOf(mlir::MLIRContext *context, mlir::DictionaryAttr given,
                                 mlir::OpaqueProperties properties) {
  mlir::NamedAttrList found;
  if constexpr (OpT::hasProperties())
    if (properties)
      OpT::populateInherentAttrs(context, *properties.as<typename OpT::Properties *>(), found);
  if (given)
    for (mlir::NamedAttribute entry : given)
      found.set(entry.getName(), entry.getValue());
  return found;
}

/// Whether a condition on an op holds. One that has no answer counts as true.
bool mayHold(const OpInfo &info, mlir::Operation *op, Formula condition);
/// For predicates and defaults in TableGen.
inline mlir::VectorType vectorOf(std::initializer_list<int64_t> sizes, mlir::Type element,
                                 std::initializer_list<bool> scalable) {
  return mlir::VectorType::get(sizes, element, scalable);
}
bool holds(const Attr &attr, mlir::Attribute attribute);
mlir::Attribute orDefault(const Attr &attr, mlir::Attribute attribute, mlir::MLIRContext *context);

//===-- What the loaded dialects define -----------------------------------===//

using Answer = Val (*)(Scope &, const List &arguments);

/// One for each context. A dialect adds to it as it is loaded.
struct Registry {
  static Registry &of(mlir::MLIRContext *context);
  /// Also loads those of the dialects in `needed` that the context knows.
  static Registry &prepare(mlir::Dialect *dialect, ArrayRef<StringRef> needed);
  void add(const OpInfo &op);
  void add(const ParametricInfo &parametric);

  struct Implementation {
    /// Null for an op that no .ods file defines.
    const OpInfo *op;
    std::map<StringRef, Answer> answers;
  };
  llvm::StringSet<> dialects;
  llvm::StringMap<const OpInfo *> ops;
  llvm::StringMap<const ParametricInfo *> parametrics;
  /// The `ConstantLike` ops of each dialect.
  llvm::StringMap<std::vector<const OpInfo *>> constants;
  /// By op, and then by interface.
  llvm::StringMap<std::map<StringRef, Implementation>> interfaces;
};

/// For the methods of an interface. Gives nothing where the answer is not to be had.
template <typename T>
std::optional<T> answer(mlir::Operation *op, StringRef interface, StringRef question,
                        llvm::function_ref<List()> arguments) {
  Environment environment(op->getContext());
  Val found = fn::ask((Val(List{op, interface, question}) + arguments()).asList());
  T converted = as<T>(found);
  return faulted() || found.is(Val::None) ? std::nullopt : std::optional<T>(converted);
}

const List &cellsOf(const Table &table);

//===-- Rules -------------------------------------------------------------===//

namespace match {
struct Part {
  StringRef name;
  Pattern pattern;
};
using Parts = std::vector<Part>;
Pattern op(const OpInfo &info, Parts parts);
Pattern bind(StringRef name);
Pattern equals(const Val &value);
Pattern constant(Pattern value);
Pattern of(Pattern pattern, const Val &types);
Pattern items(std::vector<Pattern> first, Pattern rest = nullptr);
} // namespace match

/// An op in a rule's right side: its result where it has just one, else the op.
Val build(const OpInfo &info, const Fields &parts);
/// The number in a scalar or a splat attribute, read as a lane of that type.
Val numberOf(mlir::Attribute attribute, mlir::Type type);
/// A number as a constant of that type: wrapped, rounded or splat as it needs.
mlir::Attribute constantOf(const Val &value, mlir::Type type);
/// An op's attribute as an argument of an intrinsic.
Val immediate(Scope &scope, StringRef name);

LogicalResult fold(const OpInfo &info, mlir::Operation *op, ArrayRef<mlir::Attribute> constants,
                   llvm::SmallVectorImpl<mlir::OpFoldResult> &results);
mlir::Operation *materializeConstant(mlir::Dialect *dialect, mlir::OpBuilder &builder,
                                     mlir::Attribute value, mlir::Type type,
                                     mlir::Location location);
void addRewrites(mlir::RewritePatternSet &patterns, const OpInfo &root, std::vector<Rule> rules);
/// `rules` are tried before the op's own clauses.
void addLowering(mlir::RewritePatternSet &patterns, mlir::ConversionTarget &target,
                 mlir::LLVMTypeConverter &converter, const OpInfo &root, std::vector<Rule> rules);
void addTypeRule(mlir::LLVMTypeConverter &converter, StringRef name, Formula source,
                 Formula replacement, Formula guard);

//===-- Formats -----------------------------------------------------------===//

/// The text from the next token on.
const char *ahead(mlir::AsmParser &parser);
/// The keyword that `text` begins with.
StringRef wordAt(const char *text);
/// Fails, in silence, unless it is next.
ParseResult parseLiteral(mlir::AsmParser &parser, StringRef text);

/// As a format spells it. Where it need not be there, gives nothing if it is not next.
mlir::OptionalParseResult parseValue(mlir::AsmParser &parser, const Attr &attr,
                                     mlir::Attribute &found, bool isNeeded,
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
                                  bool isNeeded) {
  mlir::Attribute found;
  mlir::OptionalParseResult outcome = parseValue(parser, attr, found, isNeeded);
  if (found && !(value = llvm::dyn_cast<T>(found)))
    return parser.emitError(parser.getNameLoc()) << "expected " << attr.kind.text;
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
  MissingTypes(const OpInfo &info, mlir::AsmParser &parser, const mlir::NamedAttrList &attributes);
  void attribute(StringRef name, mlir::Attribute value);
  void count(StringRef slot, size_t count);
  void known(StringRef slot, ArrayRef<mlir::Type> types);
  ParseResult infer(ArrayRef<StringRef> wanted);
  void get(StringRef slot, mlir::Type &type);
  void get(StringRef slot, llvm::SmallVectorImpl<mlir::Type> &types);

private:
  mlir::AsmParser &parser;
  Environment environment;
  Scope scope;
};

/// The directives that generated formats name.
namespace directives {
using Operand = mlir::OpAsmParser::UnresolvedOperand;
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
} // namespace directives

/// With the block and the terminator that the custom form may leave out.
mlir::OptionalParseResult parseRegion(mlir::OpAsmParser &parser, const OpInfo &info, size_t index,
                                      mlir::Region &region, bool isNeeded);
mlir::OptionalParseResult parseRegion(mlir::OpAsmParser &parser, const OpInfo &info, size_t index,
                                      llvm::SmallVectorImpl<std::unique_ptr<mlir::Region>> &regions,
                                      bool);
void printRegion(mlir::OpAsmPrinter &printer, const OpInfo &info, size_t index,
                 llvm::MutableArrayRef<mlir::Region> regions);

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

/// The value of a parameter, as its C++ type holds it.
Val cppForm(const Attr &attr, mlir::Attribute attribute);
} // namespace odsgen

#endif // ODSGEN_SUPPORT_H
