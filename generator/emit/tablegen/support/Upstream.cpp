// The prelude's traits and interfaces on upstream's ops, which have no definitions here.

#include "Draft.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/CastInterfaces.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Interfaces/ShapedOpInterfaces.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

// The dialect's class alone, since the header of its ops is slow to compile.
#include "mlir/Dialect/Linalg/IR/LinalgOpsDialect.h.inc"

namespace odsgen {
using mlir::Operation;
namespace OpTrait = mlir::OpTrait;

template <template <typename> class Trait> static bool withTrait(Operation *op) {
  return op->hasTrait<Trait>();
}
template <typename Interface> static bool withInterface(Operation *op) {
  return llvm::isa<Interface>(op);
}

static bool upstreamHas(Operation *op, StringRef name) {
  static const std::map<StringRef, bool (*)(Operation *)> tests = {
      {"Pure", mlir::isPure},
      {"NoMemoryEffect", mlir::isMemoryEffectFree},
      {"Commutative", withTrait<OpTrait::IsCommutative>},
      {"ConstantLike", withTrait<OpTrait::ConstantLike>},
      {"Elementwise", withTrait<OpTrait::Elementwise>},
      {"IsolatedFromAbove", withTrait<OpTrait::IsIsolatedFromAbove>},
      {"ReturnLike", withTrait<OpTrait::ReturnLike>},
      {"SymbolTable", withTrait<OpTrait::SymbolTable>},
      {"Terminator", withTrait<OpTrait::IsTerminator>},
      {"NoReturn", [](Operation *op) { return op->getName().stripDialect() == "unreachable"; }},
      {"CastLike", withInterface<mlir::CastOpInterface>},
      {"FunctionLike", withInterface<mlir::FunctionOpInterface>},
      {"Symbol", withInterface<mlir::SymbolOpInterface>},
      {"prelude.Branch", withInterface<mlir::BranchOpInterface>},
      {"prelude.Call", withInterface<mlir::CallOpInterface>},
      {"prelude.Callable", withInterface<mlir::CallableOpInterface>},
      {"prelude.DestinationStyle", withInterface<mlir::DestinationStyleOpInterface>},
      {"prelude.LoopLike", withInterface<mlir::LoopLikeOpInterface>},
      {"prelude.RegionBranch", withInterface<mlir::RegionBranchOpInterface>},
      {"prelude.ShapedDim", withInterface<mlir::ShapedDimOpInterface>},
      {"prelude.ViewLike", withInterface<mlir::ViewLikeOpInterface>}};
  return !infoOf(op) && tests.count(name) && tests.at(name)(op);
}

bool hasTrait(Operation *op, StringRef trait) {
  return infoOf(op) ? infoOf(op)->has(trait) : upstreamHas(op, trait);
}

bool leavesRegion(Operation *terminator) {
  return !terminator->getNumSuccessors() && !hasTrait(terminator, "NoReturn");
}

bool hasNamesake(Operation *op, StringRef interface) { return upstreamHas(op, interface); }

void addImplicitBody(Operation *op) {
  if (op->getName().getDialectNamespace() != "linalg" || op->getNumRegions() != 1 ||
      !op->getRegion(0).empty())
    return;
  auto *linalg = static_cast<mlir::linalg::LinalgDialect *>(op->getDialect());
  auto fill = linalg->getRegionBuilder(op->getName().getStringRef());
  if (!fill)
    return;
  mlir::ImplicitLocOpBuilder builder(op->getLoc(), context());
  // The others have a default for their maps.
  if (op->getName().stripDialect() == "elementwise" && !op->getAttr("indexing_maps"))
    op->setAttr("indexing_maps",
                builder.getAffineMapArrayAttr(
                    llvm::map_to_vector(op->getOperandTypes(), [&](mlir::Type type) {
                      return builder.getMultiDimIdentityMap(fn::rank(type).asInt());
                    })));
  mlir::Block *body = builder.createBlock(&op->getRegion(0));
  for (mlir::Type type : op->getOperandTypes())
    body->addArgument(mlir::getElementTypeOrSelf(type), op->getLoc());
  raiseUnless([&] {
    fill(builder, *body, op->getAttrDictionary().getValue(), [&] { return op->emitError(); });
    return llvm::success(isTerminated(body));
  });
}

static Val valueOrNumber(mlir::OpFoldResult item) {
  if (auto value = llvm::dyn_cast<mlir::Value>(item))
    return value;
  return llvm::cast<mlir::IntegerAttr>(llvm::cast<mlir::Attribute>(item)).getValue();
}

static Val valuesOrNumbers(std::optional<llvm::SmallVector<mlir::OpFoldResult>> items) {
  return items ? Val::listOf(llvm::map_range(*items, valueOrNumber)) : List();
}

static Val askLoop(mlir::LoopLikeOpInterface loop, StringRef question) {
  if (question == "regions")
    return Val::listOf(loop.getLoopRegions());
  if (question == "induction_vars")
    return fn::as_list(toVal(loop.getLoopInductionVars()));
  if (question == "lower_bounds")
    return valuesOrNumbers(loop.getLoopLowerBounds());
  if (question == "upper_bounds")
    return valuesOrNumbers(loop.getLoopUpperBounds());
  if (question == "steps")
    return valuesOrNumbers(loop.getLoopSteps());
  if (question == "inits")
    return Val::listOf(loop.getInits());
  return question == "is_parallel" ? loop->hasTrait<OpTrait::HasParallelRegion>() : Val();
}

static Val askCall(mlir::CallOpInterface call, StringRef question) {
  if (question == "arguments")
    return Val::listOf(call.getArgOperands());
  if (question != "callee")
    return {};
  if (auto value = llvm::dyn_cast<mlir::Value>(call.getCallableForCallee()))
    return value;
  return Kind{Kind::Symbol, ""}.read(llvm::cast<mlir::SymbolRefAttr>(call.getCallableForCallee()));
}

static Val askCallable(mlir::CallableOpInterface callable, StringRef question) {
  if (question == "type")
    return mlir::FunctionType::get(context(), callable.getArgumentTypes(),
                                   callable.getResultTypes());
  return question == "body" && callable->getNumRegions() ? &callable->getRegion(0) : Val();
}

Val askNamesake(Operation *op, StringRef interface, StringRef question) {
  StringRef name = interface.split('.').second;
  Val found;
  if (name == "LoopLike")
    found = askLoop(llvm::cast<mlir::LoopLikeOpInterface>(op), question);
  else if (name == "Call")
    found = askCall(llvm::cast<mlir::CallOpInterface>(op), question);
  else if (name == "Callable")
    found = askCallable(llvm::cast<mlir::CallableOpInterface>(op), question);
  else if (name == "DestinationStyle")
    found = Val::listOf(llvm::cast<mlir::DestinationStyleOpInterface>(op).getDpsInits());
  else if (name == "ViewLike" && question == "source")
    found = llvm::cast<mlir::ViewLikeOpInterface>(op).getViewSource();
  else if (auto dim = llvm::dyn_cast<mlir::ShapedDimOpInterface>(op); name == "ShapedDim")
    found = question == "source" ? dim.getShapedValue() : valueOrNumber(dim.getDimension());
  if (found.is(Val::None))
    return missing("needs `" + name + "." + question + "` of " + show(op) +
                   ", which stock MLIR does not answer");
  return found;
}
} // namespace odsgen
