// Values, faults, and what each context remembers.

#include "Support.h"
#include "mlir/AsmParser/AsmParser.h"
#include "mlir/IR/BuiltinDialect.h"
#include "llvm/ADT/StringExtras.h"

#include <charconv>
#include <cmath>
#include <mutex>

namespace odsgen {
using llvm::APInt;

Val::Val() = default;
Val::Val(const Val &) = default;
Val &Val::operator=(const Val &) = default;
Val::~Val() = default;
Val::Val(bool flag) : tag(Bool), integer(64, flag) {}
Val::Val(int64_t number) : tag(Int), integer(64, number, /*isSigned=*/true) {}
Val::Val(uint64_t number) : Val(APInt(65, number)) {}
Val::Val(const APInt &number)
    : tag(Int), integer(number.sextOrTrunc(std::max(64u, number.getSignificantBits()))) {}
Val::Val(double number) : tag(Float), real(number) {}
Val::Val(StringRef text) : tag(String), string(text.str()) {}
Val::Val(mlir::Type type) : tag(type ? Type : None), type(type) {}
Val::Val(mlir::Attribute attribute) : tag(attribute ? Attribute : None), attribute(attribute) {}
Val::Val(mlir::Value value)
    : tag(value ? Value : None), type(value ? value.getType() : nullptr), value(value) {}
Val::Val(mlir::Operation *op) : tag(op ? Op : None), pointer(op) {}
Val::Val(mlir::Region *region) : tag(region ? Region : None), pointer(region) {}
Val::Val(mlir::Block *block) : tag(block ? Block : None), pointer(block) {}
Val::Val(List items) : tag(Items), items(std::make_shared<List>(std::move(items))) {}

Val Val::caseOf(const EnumInfo &cases, uint64_t number) {
  Val found(number);
  found.tag = Case;
  found.cases = &cases;
  return found;
}

Val Val::bitsOf(const APInt &bits, bool isUnsigned) {
  Val found(isUnsigned ? bits.zext(bits.getBitWidth() + 1) : bits);
  found.width = bits.getBitWidth();
  return found;
}

Val Val::typed(mlir::Type type) {
  Val found(type);
  found.tag = Value;
  return found;
}

Val::operator bool() const { return isInteger() ? !integer.isZero() : tag != None; }

static bool expect(const Val &found, bool isRight, StringRef wanted) {
  if (!isRight)
    undefined(Twine(found.is(Val::None) ? "an absent value" : show(found)) + " is not " + wanted);
  return isRight;
}

APInt Val::asBig() const {
  return expect(*this, isInteger(), "an integer") ? integer : APInt(64, 1);
}

int64_t Val::asInt() const {
  APInt big = asBig();
  return expect(*this, big.isSignedIntN(64), "an integer of 64 bits") ? big.getSExtValue() : 1;
}

double Val::asFloat() const {
  if (is(Float))
    return real;
  llvm::APFloat rounded(0.0);
  rounded.convertFromAPInt(asBig(), /*IsSigned=*/true, llvm::APFloat::rmNearestTiesToEven);
  return rounded.convertToDouble();
}

StringRef Val::asString() const {
  expect(*this, is(String), "a string");
  return string;
}

mlir::Type Val::asType() const {
  return expect(*this, is(Type), "a type") ? type : mlir::IntegerType::get(context(), 1);
}

const List &Val::asList() const {
  static const List empty;
  return expect(*this, is(Items), "a list") ? *items : empty;
}

mlir::Attribute Val::asAttribute() const {
  if (is(Type))
    return mlir::TypeAttr::get(type);
  expect(*this, is(Attribute) || is(None), "an attribute");
  return attribute;
}

mlir::Value Val::asValue() const {
  expect(*this, bool(value), "an SSA value");
  return value;
}

template <typename T> static T *pointerOf(const Val &found, Val::Tag tag, StringRef wanted) {
  return expect(found, found.is(tag), wanted) ? static_cast<T *>(found.pointer) : nullptr;
}

mlir::Operation *Val::asOp() const { return pointerOf<mlir::Operation>(*this, Op, "an op"); }
mlir::Block *Val::asBlock() const { return pointerOf<mlir::Block>(*this, Block, "a block"); }
mlir::Region *Val::asRegion() const { return pointerOf<mlir::Region>(*this, Region, "a region"); }
mlir::OpBuilder *Val::asBuilder() const {
  return pointerOf<mlir::OpBuilder>(*this, Builder, "a rewriter");
}

//===-- Text --------------------------------------------------------------===//

std::string showAll(const List &items, StringRef separator) {
  std::string text;
  for (const Val &item : items)
    text += (&item == items.data() ? "" : separator.str()) + show(item);
  return text;
}

std::string show(const Val &value) {
  std::string text;
  llvm::raw_string_ostream out(text);
  switch (value.tag) {
  case Val::None:
    return "nothing";
  case Val::Bool:
    return value ? "true" : "false";
  case Val::Int:
    if (value.integer.getBitWidth() == 64 && value.integer.isMinSignedValue())
      return "?";
    return llvm::toString(value.integer, 10, /*Signed=*/true);
  case Val::Float: {
    if (std::isnan(value.real))
      return "nan";
    char digits[32];
    double size = std::fabs(value.real);
    bool isPlain = size == 0 || (size >= 1e-4 && size < 1e16);
    auto format = isPlain ? std::chars_format::fixed : std::chars_format::scientific;
    text.assign(digits, std::to_chars(digits, std::end(digits), value.real, format).ptr);
    return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
  }
  case Val::String:
    return value.string;
  case Val::Case:
    return llvm::join(value.cases->names(value.integer.getZExtValue()), value.cases->separator);
  case Val::Type:
    out << value.type;
    return text;
  case Val::Attribute:
    out << value.attribute;
    return text;
  case Val::Value:
    return "a value of " + show(value.type);
  case Val::Op:
    return value.asOp()->getName().getStringRef().str();
  case Val::Items:
    return "[" + showAll(*value.items) + "]";
  case Val::Choices:
    for (const Val &range : *value.items)
      text += (text.empty() ? "" : " | ") + showAll(range.asList(), "..");
    return text;
  default:
    return "something else";
  }
}

//===-- Faults ------------------------------------------------------------===//

static thread_local Environment *innermost = nullptr;

Environment::Environment(mlir::MLIRContext *context) : context(context), outer(innermost) {
  innermost = this;
}
Environment::~Environment() { innermost = outer; }
Environment &Environment::current() { return *innermost; }

mlir::MLIRContext *context() { return innermost->context; }
bool faulted() { return bool(innermost->fault); }

Val raise(const Fault &fault) {
  if (!faulted())
    innermost->fault = fault;
  return {};
}
Val unknown(const Twine &message) { return raise({Fault::Unknown, message.str()}); }
Val undefined(const Twine &message) { return raise({Fault::Undefined, message.str()}); }
Val invalid(const Twine &message) { return raise({Fault::Invalid, message.str()}); }

Fault trap(llvm::function_ref<void()> body) {
  if (faulted())
    return innermost->fault;
  body();
  return std::exchange(innermost->fault, Fault());
}

Val call(llvm::function_ref<Val()> body) {
  constexpr unsigned deepest = 1000;
  if (faulted() || innermost->depth > deepest)
    return undefined("a `def` calls itself too deeply");
  ++innermost->depth;
  Val result = body();
  --innermost->depth;
  return result;
}

//===-- The registry ------------------------------------------------------===//

namespace {
/// It hangs on the builtin dialect, so that it lives as long as the context.
struct Memory : mlir::DialectInterface::Base<Memory> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Memory)
  Memory(mlir::Dialect *dialect) : Base(dialect) {}

  static Memory &of(mlir::MLIRContext *context) {
    auto *builtin = context->getLoadedDialect<mlir::BuiltinDialect>();
    Memory *found = builtin->getRegisteredInterface<Memory>();
    return found ? *found : builtin->addInterface<Memory>();
  }

  /// `make` runs with no lock held, for parsing a type may come back here.
  const Val &remember(StringRef key, llvm::function_ref<Val()> make) {
    static const Val none;
    {
      std::lock_guard<std::mutex> lock(mutex);
      if (auto found = values.find(key); found != values.end())
        return found->second;
    }
    Val made = make();
    std::lock_guard<std::mutex> lock(mutex);
    return faulted() ? none : values.try_emplace(key, made).first->second;
  }

  Registry registry;
  std::mutex mutex;
  llvm::StringMap<Val> values;
};
} // namespace

Registry &Registry::of(mlir::MLIRContext *context) { return Memory::of(context).registry; }

Registry &Registry::prepare(mlir::Dialect *dialect, ArrayRef<StringRef> needed) {
  Registry &registry = of(dialect->getContext());
  registry.dialects.insert(dialect->getNamespace());
  // Two dialects may need each other.
  for (StringRef name : needed)
    if (!registry.dialects.contains(name))
      dialect->getContext()->getOrLoadDialect(name);
  return registry;
}

void Registry::add(const ParametricInfo &parametric) { parametrics[parametric.name] = &parametric; }

void Registry::add(const OpInfo &op) {
  ops[op.name] = &op;
  if (op.has("ConstantLike"))
    constants[op.name.split('.').first].push_back(&op);
}

Val literal(StringRef text) {
  if (llvm::isDigit(text[0]) || text[0] == '-')
    return APInt(4 * text.size() + 1, text, 10);
  return Memory::of(context()).remember(text, [&]() -> Val {
    Val found = text[0] == '#' ? Val(mlir::parseAttribute(text, context()))
                               : Val(mlir::parseType(text, context()));
    return found ? found : invalid("needs " + text + ", which this MLIR cannot read");
  });
}

const List &cellsOf(const Table &table) {
  std::string address = llvm::utostr(reinterpret_cast<uintptr_t>(table.cells.data()));
  auto parse = [&] {
    List cells;
    for (const char *cell : table.cells)
      cells.push_back(literal(cell));
    return cells;
  };
  return Memory::of(context()).remember(address, parse).asList();
}
} // namespace odsgen
