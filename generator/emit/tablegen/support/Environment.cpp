// Faults, and what each context remembers.

#include "Support.h"
#include "mlir/AsmParser/AsmParser.h"
#include "mlir/IR/BuiltinDialect.h"
#include "llvm/ADT/StringExtras.h"

#include <mutex>
#include <thread>

namespace odsgen {
using llvm::APInt;

//===-- Faults ------------------------------------------------------------===//

static thread_local Environment *innermost = nullptr;

Environment::Environment(mlir::MLIRContext *context) : context(context), outer(innermost) {
  innermost = this;
}
Environment::Environment(mlir::Operation *op) : Environment(op->getContext()) { blamed = op; }

constexpr llvm::StringLiteral missingMark = ".odsgen.missing";

bool marksMissing(mlir::NamedAttribute attribute) {
  return attribute.getName().strref().ends_with(missingMark);
}

mlir::Operation *isolatedAround(mlir::Operation *op) {
  while (!op->hasTrait<mlir::OpTrait::IsIsolatedFromAbove>() && op->getParentOp())
    op = op->getParentOp();
  return op;
}

/// A fold or a pattern cannot fail its pass, but the verifier that runs after the pass can.
static void reportMissing(mlir::Operation *op, const Fault &fault) {
  mlir::Operation *holder = isolatedAround(op);
  if (llvm::any_of(holder->getDiscardableAttrs(), marksMissing))
    return;
  mlir::emitError(op->getLoc(), fault.about(op->getName().getStringRef()));
  StringRef dialect = Registry::of(op->getContext()).dialects.begin()->getKey();
  holder->setDiscardableAttr((Twine(dialect) + missingMark).str(),
                             mlir::UnitAttr::get(op->getContext()));
}

Environment::~Environment() {
  innermost = outer;
  if (fault.kind == Fault::Missing && outer)
    raise(fault);
  else if (fault.kind == Fault::Missing && blamed)
    reportMissing(blamed, fault);
}

Environment &Environment::current() { return *innermost; }
bool Environment::exists() { return innermost; }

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
Val missing(const Twine &message) { return raise({Fault::Missing, message.str()}); }

std::string Fault::about(StringRef owner) const {
  StringRef text = message;
  if (!isWhole)
    return (owner + (text.starts_with(":") ? "" : " ") + text).str();
  return text.ltrim("'").starts_with(owner) ? message : "'" + owner.str() + "' op " + message;
}

Fault trap(llvm::function_ref<void()> body) {
  if (faulted())
    return innermost->fault;
  body();
  Fault &fault = innermost->fault;
  return fault.kind == Fault::Missing ? fault : std::exchange(fault, Fault());
}

Val asking(mlir::Operation *op, llvm::function_ref<Val()> body) {
  Val found;
  Fault fault = trap([&] { found = body(); });
  if (fault.kind == Fault::Invalid && !fault.isWhole)
    fault = {fault.kind, fault.about(show(op)), /*isWhole=*/true};
  return fault ? raise(fault) : found;
}

void intercept(mlir::MLIRContext *context, llvm::function_ref<bool(mlir::Diagnostic &)> takes,
               llvm::function_ref<void()> body) {
  mlir::ScopedDiagnosticHandler handler(
      context, [&, thread = std::this_thread::get_id()](mlir::Diagnostic &diagnostic) {
        return llvm::success(thread == std::this_thread::get_id() && takes(diagnostic));
      });
  body();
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
  opsOf[op.name.split('.').first].push_back(&op);
}

const OpInfo *infoOf(mlir::Operation *op) {
  return op ? Registry::of(op->getContext()).ops.lookup(op->getName().getStringRef()) : nullptr;
}

Val literal(StringRef text) {
  if (llvm::isDigit(text[0]) || text[0] == '-')
    return APInt(4 * text.size() + 1, text, 10);
  return Memory::of(context()).remember(text, [&]() -> Val {
    Val found = text[0] == '#' ? Val(mlir::parseAttribute(text, context()))
                               : Val(mlir::parseType(text, context()));
    return found ? found : missing("needs " + text + ", which this MLIR cannot read");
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
