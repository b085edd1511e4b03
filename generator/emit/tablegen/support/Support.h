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
class SuccessorOperands;
} // namespace mlir

namespace odsgen {
using llvm::LogicalResult;
using llvm::ParseResult;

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
/// The value of one that reads no name.
Val closed(Formula formula);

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

/// None, or null, for what is no case of it.
std::optional<uint64_t> readCase(const EnumInfo &info, mlir::Attribute attribute);
mlir::Attribute storeCase(const EnumInfo &info, const Val &given);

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
    Typed,
    Union,
    Interface
  };
  bool holds(mlir::Attribute attribute) const;
  Val read(mlir::Attribute attribute) const;
  mlir::Attribute store(const Val &value) const;
  /// The type of the numbers of a dense array; null for any other kind.
  mlir::Type denseType() const;
  Kind itemKind() const;
  /// For `Dialect` and `Named`, with its `#`.
  std::string attributeName() const;
  /// Whether a format spells its numbers as whole attributes.
  bool itemsShowType() const;

  Form form = Attribute;
  /// How a message describes it.
  StringRef text;
  /// A number's type, a type's set, or the name of a dialect's attribute or of an interface.
  Formula value = nullptr;
  const EnumInfo *cases = nullptr;
  /// A list's item, or the choices of a union.
  std::vector<Kind> item = {};
};

Val isKind(const Val &attribute, const Kind &kind);
Val asKind(const Val &attribute, const Kind &kind);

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

  /// The self type of an attribute whose text gives none.
  mlir::Type impliedType() const;

  StringRef name;
  std::vector<Attr> parameters;
  std::vector<Check> checks;
  bool isShortNested = false;
  /// Whether its parameter `type` is spelled only after it, as in `#d.a : i32`.
  bool hasSelfType = false;
  List (*read)(const Val &instance) = nullptr;
  Val (*make)(const List &parameters) = nullptr;
  /// Without the name in front. A type goes in a `TypeAttr`.
  mlir::Attribute (*parse)(mlir::AsmParser &) = nullptr;
  void (*print)(mlir::AsmPrinter &, mlir::Attribute) = nullptr;
};

/// For `getChecked`: a diagnostic that goes nowhere, and the fault for a null type.
mlir::InFlightDiagnostic silently();
Val checked(mlir::Type made);
/// `name` starts with `!` or `#`.
Val construct(StringRef name, const Fields &parameters);
/// By name; empty for what no .ods file defines.
Fields parametersOf(const Val &instance);
std::string nameOf(const Val &instance);
/// Also of a number, a string or an enum's case.
mlir::Attribute attributeFor(const Val &value);
/// The case, if it is an enum's attribute, and else the attribute.
Val caseOrAttribute(mlir::Attribute attribute);
llvm::SmallVector<mlir::Type> typesIn(const Val &list);

//===-- Ops ---------------------------------------------------------------===//

enum class Arity { One, Optional, Variadic };

/// An operand, a result, a block argument, a region or a successor.
struct Slot {
  StringRef name;
  Arity arity = Arity::One;
  /// With neither, the overload table has its type.
  StringRef generic = "";
  Formula type = nullptr;
  /// For a list of lists of operands, the attribute that holds their lengths.
  StringRef sizes = "";
  StringRef suffix() const {
    return arity == Arity::One ? "" : arity == Arity::Optional ? "?" : "...";
  }
};

/// Every legal choice of the finite generics, with the types that follow from it.
struct Table {
  std::vector<StringRef> columns;
  ArrayRef<const char *> cells;
};

/// The left side of a rule. It adds the names that it binds.
using Pattern = std::function<bool(const Val &found, Fields &bindings)>;

struct Rule {
  StringRef name;
  Formula replacement = nullptr, guard = nullptr;
  Pattern (*pattern)() = nullptr;
  /// For an `intrinsic` clause; the replacement is then the list of its arguments.
  StringRef intrinsic = "";
  /// For a `wraps` clause.
  const OpInfo &(*wrapped)() = nullptr;
};

/// A `convert` of a type or an attribute.
struct TypeRule {
  /// What the subject becomes; none where the rule is not for it.
  Val apply(const Val &subject) const;

  /// What its expressions call the subject.
  StringRef name;
  Formula source, replacement, guard;
  bool isAttribute;
};

struct OpInfo {
  struct Generic {
    StringRef name;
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
    /// Whether they are one list of any types, which passes may add to and drop from.
    bool areFree;
  };
  bool has(StringRef trait) const { return llvm::is_contained(traits, trait); }
  const Attr *attribute(StringRef name) const;
  /// The operands, and then the results.
  std::vector<Slot> slots() const;
  std::vector<Slot> regionSlots() const;
  std::vector<Slot> successorSlots() const;
  /// The same op on LLVM's types, with nothing left to decide.
  OpInfo raw(StringRef name, const Rule &intrinsic, bool hasOwnTypes) const;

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
  /// From the first that looks a symbol up. The symbol table's verifier runs them.
  std::vector<Check> symbolChecks;
  std::vector<Rule> folds, meanings, lowerings;
  bool isRaw = false;
  /// Whether it may be invalid in another parent.
  bool needsItsParent = false;
};

/// Adds the types that follow from the known ones.
void inferTypes(Scope &scope);
/// Raises unless all the types are legal. Tells whether they are a lowered form.
bool checkTypes(Scope &scope);
void bindGenerics(Scope &scope);
/// The last dimension of a vector; any other type as it is.
Val rowType(const Val &type);
/// A type, a set of types or a list of types; none where that is not known yet.
Val expectedType(Scope &scope, const Slot &slot);
void checkSlot(Scope &scope, const Slot &slot, const List &types, bool isLowered);
/// The lengths of the lists in a slot that holds a list of lists. Raises unless they fit.
ArrayRef<int32_t> innerSizes(Scope &scope, const Slot &slot);
/// Divides a flat list among the slots, by `NOUNSegmentSizes` where there is need.
Fields split(const Scope &scope, StringRef noun, ArrayRef<Slot> slots, const List &items);
bool needsSizes(const OpInfo &info, StringRef noun, ArrayRef<Slot> slots);
/// An undefined expression makes the IR invalid.
Val evaluate(Formula formula, Scope &scope, const Twine &what);

/// The whole verifier but for `symbolChecks`, and what MLIR's own checks of regions.
LogicalResult verify(const OpInfo &info, mlir::Operation *op);
LogicalResult verifySymbolUses(mlir::Operation *op, mlir::SymbolTableCollection &symbols);
LogicalResult inferResults(const OpInfo &info, mlir::MLIRContext *context,
                           std::optional<mlir::Location> location, mlir::ValueRange operands,
                           mlir::NamedAttrList attributes,
                           llvm::SmallVectorImpl<mlir::Type> &results);

/// Whether a `CastLike` op takes those types.
bool castsBetween(const OpInfo &info, mlir::TypeRange inputs, mlir::TypeRange outputs);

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
  void add(const EnumInfo &cases) { enums[cases.storage] = &cases; }

  struct Implementation {
    /// Null for an op that no .ods file defines.
    const OpInfo *op;
    std::map<StringRef, Answer> answers;
  };
  llvm::StringSet<> dialects;
  llvm::StringMap<const OpInfo *> ops;
  llvm::StringMap<const ParametricInfo *> parametrics;
  /// Those that are stored as an attribute, by its name.
  llvm::StringMap<const EnumInfo *> enums;
  /// By dialect, in the order of their definitions.
  llvm::StringMap<std::vector<const OpInfo *>> opsOf;
  /// By the name of an op, a type or an attribute, and then by interface.
  llvm::StringMap<std::map<StringRef, Implementation>> interfaces;
  /// By interface, each `extend` of types or attributes.
  llvm::StringMap<std::vector<std::pair<Kind, Implementation>>> models;
};

/// Gives the dialect's ops upstream's interfaces. It comes after all is in the registry.
void attachInterfaces(mlir::Dialect *dialect);

/// For `BranchOpInterface`.
mlir::SuccessorOperands successorOperands(mlir::Operation *op, unsigned index);
mlir::Block *takenSuccessor(mlir::Operation *op, ArrayRef<mlir::Attribute> constants);

/// For the methods of an interface. Gives nothing where the answer is not to be had.
template <typename T>
std::optional<T> answer(const Val &subject, StringRef interface, StringRef question,
                        llvm::function_ref<List()> arguments) {
  std::optional<Environment> environment;
  if (subject.is(Val::Op))
    environment.emplace(static_cast<mlir::Operation *>(subject.pointer));
  else
    environment.emplace(subject.type ? subject.type.getContext() : subject.attribute.getContext());
  Val found = fn::ask((Val(List{subject, interface, question}) + arguments()).asList());
  T converted = as<T>(found);
  return faulted() || found.is(Val::None) ? std::nullopt : std::optional<T>(converted);
}

/// Null for an op that the plug-in does not define.
const OpInfo *infoOf(mlir::Operation *op);
/// Whether one of upstream's ops has what upstream calls that interface of the prelude's.
bool hasNamesake(mlir::Operation *op, StringRef interface);
Val askNamesake(mlir::Operation *op, StringRef interface, StringRef question);
/// Also for upstream's ops, where upstream has such a trait.
bool hasTrait(mlir::Operation *op, StringRef trait);
/// Gives a named op of `linalg` the region that upstream's builders would.
void addImplicitBody(mlir::Operation *op);
/// The op itself or the nearest around it that is isolated from above, or else the outermost.
mlir::Operation *isolatedAround(mlir::Operation *op);
bool leavesRegion(mlir::Operation *terminator);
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
void addTypeRule(mlir::LLVMTypeConverter &converter, const TypeRule &rule);
/// Upstream's `--convert-to-llvm` leaves out `scf`, and so would refuse a rule that makes it.
void addControlFlowLowering(mlir::RewritePatternSet &patterns);

/// The value of a parameter, as its C++ type holds it.
Val cppForm(const Attr &attr, mlir::Attribute attribute);
} // namespace odsgen

#endif // ODSGEN_SUPPORT_H
