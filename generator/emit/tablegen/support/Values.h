// The values of .ods expressions, and how an evaluation fails.

#ifndef ODSGEN_VALUES_H
#define ODSGEN_VALUES_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"

#include <functional>
#include <limits>
#include <memory>
#include <string>
#include <vector>

namespace mlir {
class SymbolTableCollection;
} // namespace mlir

namespace odsgen {
using llvm::ArrayRef;
using llvm::StringRef;
using llvm::Twine;

class Draft;
struct EnumInfo;
struct OpInfo;
struct Val;
using List = std::vector<Val>;
using Function = std::function<Val(const Val &)>;

/// A value of any sort. Asking for a sort that it lacks raises a fault.
struct Val {
  enum Tag {
    None,
    Bool,
    Int,
    Float,
    String,
    Case,
    Type,
    Attribute,
    Value,
    Constant,
    Op,
    Region,
    Block,
    Builder,
    Items,
    Choices,
    Set,
    Lambda
  };

  Val();
  Val(const Val &);
  Val &operator=(const Val &);
  ~Val();
  Val(bool flag);
  Val(int number) : Val(static_cast<int64_t>(number)) {}
  Val(int64_t number);
  Val(uint64_t number);
  /// Reads the bits as signed.
  Val(const llvm::APInt &number);
  Val(double number);
  Val(StringRef text);
  Val(const char *text) : Val(StringRef(text)) {}
  Val(const std::string &text) : Val(StringRef(text)) {}
  Val(mlir::Type type);
  Val(mlir::Attribute attribute);
  Val(mlir::Value value);
  Val(mlir::Operation *op);
  Val(mlir::Region *region);
  Val(mlir::Block *block);
  Val(List items);

  template <typename Range> static Val listOf(Range &&range) {
    List items;
    for (auto &&item : range)
      items.push_back(Val(item));
    return items;
  }
  static Val caseOf(const EnumInfo &cases, uint64_t number);
  /// A constant's bits. As a number it is signed, unless its type is not.
  static Val bitsOf(const llvm::APInt &bits, bool isUnsigned = false);
  /// Stands for a value of which only the type is known yet.
  static Val typed(mlir::Type type);

  bool is(Tag wanted) const { return tag == wanted; }
  bool isInteger() const { return tag == Int || tag == Bool; }
  bool isNumber() const { return isInteger() || tag == Float; }
  explicit operator bool() const;

  llvm::APInt asBig() const;
  int64_t asInt() const;
  double asFloat() const;
  StringRef asString() const;
  mlir::Type asType() const;
  const List &asList() const;
  /// These give null once a fault is raised.
  mlir::Attribute asAttribute() const;
  mlir::Value asValue() const;
  mlir::Operation *asOp() const;
  mlir::Region *asRegion() const;
  mlir::Block *asBlock() const;
  mlir::OpBuilder *asBuilder() const;

  Tag tag = None;
  llvm::APInt integer;
  /// Of a constant's bits, at which `==` wraps; zero for a plain integer.
  unsigned width = 0;
  double real = 0;
  /// Of a set, the name of the dialect's type that all its members are instances of.
  std::string string;
  mlir::Type type;
  mlir::Attribute attribute;
  mlir::Value value;
  /// Where the value was read as an operand.
  mlir::OpOperand *use = nullptr;
  void *pointer = nullptr;
  const EnumInfo *cases = nullptr;
  /// Also a finite set's members, the parts of an open one's description, and a `do`'s parameters.
  std::shared_ptr<const List> items;
  /// An open set's test, or a `do`'s body.
  std::shared_ptr<const Function> test;
};

bool operator==(const Val &left, const Val &right);
inline bool operator!=(const Val &left, const Val &right) { return !(left == right); }
/// Like `==`, but the two zeros of a float differ.
bool isIdentical(const Val &left, const Val &right);
bool operator<(const Val &left, const Val &right);
bool operator<=(const Val &left, const Val &right);
inline bool operator>(const Val &left, const Val &right) { return right < left; }
inline bool operator>=(const Val &left, const Val &right) { return right <= left; }
Val operator+(const Val &left, const Val &right);
Val operator-(const Val &left, const Val &right);
Val operator*(const Val &left, const Val &right);
/// Of floats.
Val operator/(const Val &left, const Val &right);
Val operator%(const Val &left, const Val &right);
Val operator|(const Val &left, const Val &right);
Val operator-(const Val &operand);

/// How a value reads in a message.
std::string show(const Val &value);
std::string showAll(const List &items, StringRef separator = ", ");
std::string plural(size_t count, StringRef noun);
/// A clause to end a message with; empty where no candidate is near.
std::string didYouMean(StringRef name, const List &candidates);

/// MLIR is built without exceptions. So the first fault is kept, evaluation goes on
/// with harmless values, and whoever started it looks at the end.
struct Fault {
  enum Kind {
    None,
    /// The answer is not to be had here: no constant, no parent, no target.
    Unknown,
    /// An expression has no meaning, as with a division by zero.
    Undefined,
    /// The IR breaks its definition.
    Invalid,
    /// The plug-in lacks what the definition needs. Nothing traps this.
    Missing
  };
  explicit operator bool() const { return kind != None; }
  /// The whole message, about that op, type or attribute.
  std::string about(StringRef owner) const;

  Kind kind = None;
  /// It goes on from the owner's name, unless it is whole.
  std::string message;
  bool isWhole = false;
};

/// Backtracks over the orders of commutative operands.
struct Search {
  /// It has a choice if the op would verify either way.
  void chooseOrder(const OpInfo &info, mlir::Operation *op);
  /// Prepares the next try, if there is one.
  bool backtrack();

  /// For each commutative op, in the order that the match meets them.
  std::vector<bool> swaps;
  /// The ops whose operands are read in the other order.
  llvm::SmallPtrSet<mlir::Operation *, 4> swapped;
  size_t met = 0, tries = 0;
};

/// What this thread's expressions are evaluated in, while it lives.
struct Environment {
  explicit Environment(mlir::MLIRContext *context);
  /// For a hook that cannot fail. What is `Missing` is reported at the op, and fails the pass.
  explicit Environment(mlir::Operation *op);
  Environment(const Environment &) = delete;
  ~Environment();
  static Environment &current();
  static bool exists();

  mlir::MLIRContext *context;
  unsigned indexBits = 64;
  unsigned depth = 0;
  /// In a conversion, what a type becomes. In a pass that may be a list.
  Function converter;
  Draft *draft = nullptr;
  /// The op that a rule is being tried on.
  mlir::Operation *root = nullptr;
  /// In a fold, the op and what the caller knows its operands to be.
  mlir::Operation *folded = nullptr;
  ArrayRef<mlir::Attribute> constants;
  Search search;
  mlir::SymbolTableCollection *symbols = nullptr;
  Fault fault;

private:
  Environment *outer;
  mlir::Operation *blamed = nullptr;
};

mlir::MLIRContext *context();
bool faulted();
Val raise(const Fault &fault);
Val unknown(const Twine &message);
Val undefined(const Twine &message);
Val invalid(const Twine &message);
Val missing(const Twine &message);
/// The fault that `body` raises, which goes no further.
Fault trap(llvm::function_ref<void()> body);
/// Runs `body`, which reads another op. If that op is invalid, the fault names it.
Val asking(mlir::Operation *op, llvm::function_ref<Val()> body);
/// Runs the body of a `def`, unless a fault or endless recursion stops it.
Val call(llvm::function_ref<Val()> body);

/// Runs `body`, and keeps back those of this thread's diagnostics that `takes` accepts.
void intercept(mlir::MLIRContext *context, llvm::function_ref<bool(mlir::Diagnostic &)> takes,
               llvm::function_ref<void()> body);
/// Whether it is the mark that makes the verifier fail after something was `Missing`.
bool marksMissing(mlir::NamedAttribute attribute);

/// A type, an attribute or an integer, in MLIR's spelling.
Val literal(StringRef text);

//===-- Between values and the C++ types of parameters and externs --------===//

inline void convert(const Val &from, Val &to) { to = from; }
inline void convert(const Val &from, bool &to) { to = bool(from); }
inline void convert(const Val &from, int64_t &to) {
  to = from.is(Val::Case) ? from.integer.trunc(64).getSExtValue() : from.asInt();
}
inline void convert(const Val &from, double &to) { to = from.asFloat(); }
inline void convert(const Val &from, std::string &to) { to = from.asString().str(); }
inline void convert(const Val &from, mlir::Attribute &to) { to = from.asAttribute(); }
inline void convert(const Val &from, mlir::Operation *&to) { to = from.asOp(); }
inline void convert(const Val &from, mlir::Region *&to) { to = from.asRegion(); }
inline void convert(const Val &from, mlir::Block *&to) { to = from.asBlock(); }
inline void convert(const Val &from, mlir::OpBuilder *&to) { to = from.asBuilder(); }
inline void convert(const Val &from, mlir::Type &to) {
  to = from.is(Val::None) ? mlir::Type() : from.asType();
}
inline void convert(const Val &from, mlir::Value &to) {
  to = from.is(Val::None) ? mlir::Value() : from.asValue();
}
template <typename T> std::enable_if_t<std::is_enum_v<T>> convert(const Val &from, T &to) {
  to = static_cast<T>(from.integer.getLimitedValue());
}
template <typename T> void convert(const Val &from, llvm::SmallVector<T> &to) {
  to.clear();
  for (const Val &item : from.asList())
    convert(item, to.emplace_back());
}
template <typename T> T as(const Val &from) {
  T to{};
  convert(from, to);
  return to;
}

template <typename T> Val toVal(const T &value) {
  if constexpr (std::is_enum_v<T>)
    return static_cast<uint64_t>(value);
  else
    return Val(value);
}
template <typename T> Val toVal(ArrayRef<T> items);
template <typename T> Val toVal(const llvm::SmallVector<T> &items) {
  return toVal(ArrayRef<T>(items));
}
template <typename T> Val toVal(const std::optional<T> &value) {
  return value ? toVal(*value) : Val();
}
template <typename T> Val toVal(ArrayRef<T> items) {
  List found;
  for (const T &item : items)
    found.push_back(toVal(item));
  return found;
}
} // namespace odsgen

#endif // ODSGEN_VALUES_H
