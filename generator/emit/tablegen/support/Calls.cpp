// Upstream's interfaces for calls, functions and the inliner.

#include "Draft.h"
#include "Interfaces.h"
#include "mlir/IR/RegionKindInterface.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Transforms/InliningUtils.h"

namespace odsgen {
using mlir::ArrayAttr;
using mlir::Operation;

/// The dialect's unconditional branch, or else that of `cf`.
static StringRef jumpOf(StringRef dialect, mlir::MLIRContext *context) {
  for (const OpInfo *info : Registry::of(context).opsOf.lookup(dialect))
    if (info->has("Pure") && info->successors.size() == 1 && info->operands.size() == 1 &&
        info->successors[0].slot.arity == Arity::One && info->successors[0].operands.size() == 1 &&
        info->operands[0].arity == Arity::Variadic && info->attributes.empty())
      return info->name;
  return "cf.br";
}

namespace {
struct AttributeLists : ModelOf<AttributeLists, mlir::ArgAndResultAttrsOpInterface> {
  static mlir::Attribute replace(Operation *op, StringRef name, ArrayAttr value) {
    mlir::Attribute old = op->getAttr(name);
    if (value || op->getInherentAttr(name))
      op->setAttr(name, value);
    else
      op->removeDiscardableAttr(name);
    return old;
  }
  ArrayAttr getArgAttrsAttr(Operation *op) const {
    return op->getAttrOfType<ArrayAttr>("arg_attrs");
  }
  ArrayAttr getResAttrsAttr(Operation *op) const {
    return op->getAttrOfType<ArrayAttr>("res_attrs");
  }
  void setArgAttrsAttr(Operation *op, ArrayAttr value) const { replace(op, "arg_attrs", value); }
  void setResAttrsAttr(Operation *op, ArrayAttr value) const { replace(op, "res_attrs", value); }
  mlir::Attribute removeArgAttrsAttr(Operation *op) const { return replace(op, "arg_attrs", {}); }
  mlir::Attribute removeResAttrsAttr(Operation *op) const { return replace(op, "res_attrs", {}); }
};

struct Call : ModelOf<Call, mlir::CallOpInterface> {
  mlir::CallInterfaceCallable getCallableForCallee(Operation *op) const {
    Answers answers(op, "Call");
    Val callee = answers.need("callee");
    if (callee.value)
      return callee.value;
    return llvm::cast<mlir::SymbolRefAttr>(Kind{Kind::Symbol, ""}.store(callee.string));
  }

  void setCalleeFromCallable(Operation *op, mlir::CallInterfaceCallable callee) const {
    if (mlir::OpOperand *use = Answers(op, "Call").need("callee").use)
      return use->set(llvm::cast<mlir::Value>(callee));
    auto old = llvm::cast<mlir::SymbolRefAttr>(getCallableForCallee(op));
    for (const Attr &attr : infoOf(op)->attributes)
      if (op->getAttr(attr.key()) == old)
        return op->setAttr(attr.key(), llvm::cast<mlir::SymbolRefAttr>(callee));
  }

  mlir::OperandRange getArgOperands(Operation *op) const { return getArgOperandsMutable(op); }
  mlir::MutableOperandRange getArgOperandsMutable(Operation *op) const {
    return Answers(op, "Call").operands("arguments");
  }
};

struct Callable : ModelOf<Callable, mlir::CallableOpInterface> {
  static mlir::FunctionType typeOf(Operation *op) {
    Answers answers(op, "Callable");
    if (auto type = llvm::dyn_cast_if_present<mlir::FunctionType>(answers.need("type").type))
      return type;
    missing("needs `Callable.type` to be a function type");
    return mlir::FunctionType::get(op->getContext(), {}, {});
  }
  mlir::Region *getCallableRegion(Operation *op) const {
    auto *body = static_cast<mlir::Region *>(Answers(op, "Callable").need("body").pointer);
    return body && !body->empty() ? body : nullptr;
  }
  ArrayRef<mlir::Type> getArgumentTypes(Operation *op) const { return typeOf(op).getInputs(); }
  ArrayRef<mlir::Type> getResultTypes(Operation *op) const { return typeOf(op).getResults(); }
};

struct FunctionLike : ModelOf<FunctionLike, mlir::FunctionOpInterface> {
  mlir::Type getFunctionType(Operation *op) const { return Callable::typeOf(op); }
  void setFunctionTypeAttr(Operation *op, mlir::TypeAttr type) const {
    op->setAttr("function_type", type);
  }
  mlir::Type cloneTypeWith(Operation *op, mlir::TypeRange inputs, mlir::TypeRange outputs) const {
    return mlir::FunctionType::get(op->getContext(), inputs, outputs);
  }
  LogicalResult verifyBody(Operation *) const { return llvm::success(); }
  LogicalResult verifyType(Operation *) const { return llvm::success(); }
};

struct Inliner : mlir::DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;

  static bool returns(Operation *op) { return op->hasTrait<mlir::OpTrait::ReturnLike>(); }

  static bool allows(Operation *op, StringRef interface) {
    return !op->hasAttr("no_inline") &&
           (!implements(op->getName(), interface) || Answers(op, interface).ask("may_inline"));
  }

  bool isLegalToInline(Operation *call, Operation *callable, bool) const final {
    mlir::Region &body = *llvm::cast<mlir::CallableOpInterface>(callable).getCallableRegion();
    auto fits = [&](mlir::Block &block) {
      if (block.empty() || !returns(&block.back()))
        return !body.hasOneBlock();
      return block.back().getNumOperands() == call->getNumResults();
    };
    return allows(call, "Call") && allows(callable, "Callable") && llvm::all_of(body, fits);
  }
  bool isLegalToInline(mlir::Region *into, mlir::Region *body, bool,
                       mlir::IRMapping &) const final {
    return body->hasOneBlock() || mlir::mayHaveSSADominance(*into);
  }
  bool isLegalToInline(Operation *op, mlir::Region *into, bool, mlir::IRMapping &) const final {
    Operation *parent = op->getParentOp();
    return !infoOf(op)->needsItsParent || !llvm::isa<mlir::CallableOpInterface>(parent) ||
           parent->getName() == into->getParentOp()->getName();
  }

  void handleTerminator(Operation *op, mlir::ValueRange results) const final {
    for (auto [result, value] : llvm::zip(results, op->getOperands()))
      mlir::Value(result).replaceAllUsesWith(value);
  }

  void handleTerminator(Operation *op, mlir::Block *after) const final {
    if (!returns(op))
      return;
    mlir::OpBuilder(op).create(
        mlir::OperationState(op->getLoc(), jumpOf(getDialect()->getNamespace(), getContext()),
                             op->getOperands(), {}, {}, after));
    op->erase();
  }

  Operation *materializeCallConversion(mlir::OpBuilder &builder, mlir::Value value, mlir::Type type,
                                       mlir::Location location) const final {
    for (const OpInfo *info :
         Registry::of(getContext()).opsOf.lookup(getDialect()->getNamespace())) {
      if (!info->has("CastLike") || info->operands.size() != 1 || info->results.size() != 1)
        continue;
      Environment environment(getContext());
      Draft draft(location, getDialect()->getNamespace());
      if (Operation *cast = draft.build(
              *info, {{info->operands[0].name, value}, {info->results[0].name, type}})) {
        cast->remove();
        return builder.insert(cast);
      }
    }
    return nullptr;
  }
};
} // namespace

std::unique_ptr<mlir::DialectInterface> inlinerFor(mlir::Dialect *dialect) {
  return std::make_unique<Inliner>(dialect);
}

void attachCalls(mlir::RegisteredOperationName op, const OpInfo &info) {
  bool isCall = implements(op, "Call"), isCallable = implements(op, "Callable");
  if (isCall || isCallable)
    op.attachInterface<AttributeLists>();
  if (isCall)
    op.attachInterface<Call>();
  if (isCallable)
    op.attachInterface<Callable>();
  if (isCallable && info.has("Symbol") && info.attribute("function_type"))
    op.attachInterface<FunctionLike>();
}
} // namespace odsgen
