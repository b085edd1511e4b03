// Upstream's interfaces, as external models that ask an op's answers to the prelude's.

#include "Interfaces.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"
#include "mlir/Interfaces/ShapedOpInterfaces.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

namespace odsgen {
using mlir::MutableOperandRange;
using mlir::Operation;

Answers &Answers::given(ArrayRef<mlir::Attribute> constants) {
  environment.folded = op;
  environment.constants = constants;
  return *this;
}

Val Answers::ask(StringRef question, const Val &argument) {
  Val found;
  Fault fault = trap([&] { found = fn::ask({op, ("prelude." + name).str(), question, argument}); });
  return fault ? Val() : found;
}

Val Answers::need(StringRef question, const Val &argument) {
  Val found = ask(question, argument);
  return found.is(Val::None) ? missing(": `" + name + "." + question + "` has no value here")
                             : found;
}

MutableOperandRange Answers::operands(StringRef question) {
  List run = fn::as_list(need(question)).asList();
  for (auto [at, item] : llvm::enumerate(run))
    if (!item.use || item.use->getOwner() != op || item.use != run[0].use + at)
      missing("needs `" + name + "." + question + "` to be a run of its operands");
  if (run.empty() || faulted())
    return MutableOperandRange(op, op->getNumOperands(), 0);
  Scope scope(*infoOf(op), op);
  auto holder = llvm::find_if(scope.info->operands, [&](const Slot &slot) {
    return llvm::any_of(scope.values[slot.name].asList(),
                        [&](auto &item) { return item.use == run[0].use; });
  });
  return operandRange(op, holder->name, run[0].use->getOperandNumber(), run.size());
}

MutableOperandRange operandRange(Operation *op, StringRef slot, unsigned start, unsigned size,
                                 std::optional<MutableOperandRange::OperandSegment> inner) {
  const OpInfo &info = *infoOf(op);
  llvm::SmallVector<MutableOperandRange::OperandSegment> segments;
  if (needsSizes(info, "operand", info.operands)) {
    auto found = llvm::find_if(info.operands, [&](const Slot &one) { return one.name == slot; });
    StringRef name = "operandSegmentSizes";
    segments.emplace_back(found - info.operands.begin(),
                          mlir::NamedAttribute(name, op->getAttr(name)));
  }
  if (inner)
    segments.push_back(*inner);
  return MutableOperandRange(op, start, size, segments);
}

bool implements(mlir::OperationName op, StringRef interface) {
  auto &all = Registry::of(op.getContext()).interfaces;
  auto found = all.find(op.getStringRef());
  return found != all.end() && found->second.count(("prelude." + interface).str());
}

namespace {
struct SymbolUser : ModelOf<SymbolUser, mlir::SymbolUserOpInterface> {
  LogicalResult verifySymbolUses(Operation *op, mlir::SymbolTableCollection &symbols) const {
    return odsgen::verifySymbolUses(op, symbols);
  }
};

struct ViewLike : ModelOf<ViewLike, mlir::ViewLikeOpInterface> {
  mlir::Value getViewSource(Operation *op) const {
    mlir::Value source = Answers(op, "ViewLike").need("source").value;
    return source ? source : op->getOperand(0);
  }
};

struct DestinationStyle : ModelOf<DestinationStyle, mlir::DestinationStyleOpInterface> {
  MutableOperandRange getDpsInitsMutable(Operation *op) const {
    return Answers(op, "DestinationStyle").operands("inits");
  }
};

struct ShapedDim : ModelOf<ShapedDim, mlir::ShapedDimOpInterface> {
  mlir::Value getShapedValue(Operation *op) const {
    mlir::Value source = Answers(op, "ShapedDim").need("source").value;
    return source ? source : op->getOperand(0);
  }
  mlir::OpFoldResult getDimension(Operation *op) const {
    Answers answers(op, "ShapedDim");
    Val found = answers.need("dimension");
    if (found.value)
      return found.value;
    return mlir::Builder(op).getIndexAttr(found.asInt());
  }
};

struct Speculatable : ModelOf<Speculatable, mlir::ConditionallySpeculatable> {
  mlir::Speculation::Speculatability getSpeculatability(Operation *op) const {
    return Answers(op, "ConditionallySpeculatable").ask("condition")
               ? mlir::Speculation::RecursivelySpeculatable
               : mlir::Speculation::NotSpeculatable;
  }
};
} // namespace

void attachInterfaces(mlir::Dialect *dialect) {
  mlir::MLIRContext *context = dialect->getContext();
  dialect->addInterface(inlinerFor(dialect));
  for (const OpInfo *each : Registry::of(context).opsOf.lookup(dialect->getNamespace())) {
    const OpInfo &info = *each;
    mlir::RegisteredOperationName op = *mlir::RegisteredOperationName::lookup(info.name, context);
    attachCalls(op, info);
    attachControlFlow(op, info);
    if (!info.symbolChecks.empty())
      op.attachInterface<SymbolUser>();
    if (implements(op, "ViewLike"))
      op.attachInterface<ViewLike>();
    if (implements(op, "DestinationStyle"))
      op.attachInterface<DestinationStyle>();
    if (implements(op, "ShapedDim"))
      op.attachInterface<ShapedDim>();
    if (implements(op, "ConditionallySpeculatable") && !info.has("Convergent") &&
        !info.needsItsParent)
      op.attachInterface<Speculatable>();
  }
}
} // namespace odsgen
