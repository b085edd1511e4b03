// Upstream's interfaces for branches, regions and loops.

#include "Interfaces.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

namespace odsgen {
using mlir::MutableOperandRange;
using mlir::Operation;
using mlir::RegionSuccessor;
using Successors = llvm::SmallVectorImpl<RegionSuccessor>;

static MutableOperandRange freeOperands(Scope &scope, StringRef name, unsigned index) {
  Operation *op = scope.op;
  unsigned start = 0;
  const Slot *slot = scope.info->operands.data();
  for (; slot->name != name; ++slot)
    start += scope.values[slot->name].asList().size();
  if (slot->sizes.empty())
    return operandRange(op, slot->name, start, scope.values[slot->name].asList().size());
  ArrayRef<int32_t> sizes = innerSizes(scope, *slot);
  start += fn::total(Val::listOf(sizes.take_front(index))).asInt();
  mlir::NamedAttribute inner(slot->sizes, op->getAttr(slot->sizes));
  return operandRange(op, slot->name, start, sizes[index], std::pair(index, inner));
}

mlir::SuccessorOperands successorOperands(Operation *op, unsigned index) {
  Environment environment(op);
  Scope scope(*infoOf(op), op);
  unsigned arguments = op->getSuccessor(index)->getNumArguments();
  for (const OpInfo::Successor &successor : scope.info->successors) {
    size_t count = scope.values[successor.slot.name].asList().size();
    if (index < count && successor.areFree)
      return mlir::SuccessorOperands(freeOperands(scope, successor.operands[0], index));
    if (index < count)
      break;
    index -= count;
  }
  // Passes leave alone the arguments that the op is said to produce itself.
  return {arguments, MutableOperandRange(op, op->getNumOperands(), 0)};
}

mlir::Block *takenSuccessor(Operation *op, ArrayRef<mlir::Attribute> constants) {
  return static_cast<mlir::Block *>(Answers(op, "Branch").given(constants).ask("taken").pointer);
}

static MutableOperandRange forwardedBy(Operation *terminator) {
  if (implements(terminator->getName(), "RegionBranchTerminator"))
    return Answers(terminator, "RegionBranchTerminator").operands("forwarded");
  return MutableOperandRange(terminator);
}

static llvm::SmallVector<mlir::Region *> regionsIn(Answers &&answers, StringRef question,
                                                   const Val &argument = {}) {
  return as<llvm::SmallVector<mlir::Region *>>(fn::as_list(answers.need(question, argument)));
}

/// That many values go to the region's last arguments. No region, or an empty one, is the op.
static void addSuccessor(Successors &found, Operation *op, mlir::Region *region, size_t count) {
  RegionSuccessor next = region && !region->empty()
                             ? RegionSuccessor(region, region->getArguments().take_back(count))
                             : RegionSuccessor(op, op->getResults().take_back(count));
  if (!llvm::is_contained(found, next))
    found.push_back(next);
}

namespace {
/// A loop that does not answer `RegionBranch` runs its one region any number of times.
struct RegionBranch : ModelOf<RegionBranch, mlir::RegionBranchOpInterface> {
  using ModelOf<RegionBranch, mlir::RegionBranchOpInterface>::getSuccessorRegions;

  static bool isPlainLoop(Operation *op) { return !implements(op->getName(), "RegionBranch"); }

  static mlir::OperandRange initsOf(Operation *op) {
    return Answers(op, isPlainLoop(op) ? "LoopLike" : "RegionBranch").operands("inits");
  }

  mlir::OperandRange getEntrySuccessorOperands(Operation *op, RegionSuccessor) const {
    return initsOf(op);
  }

  void getEntrySuccessorRegions(Operation *op, ArrayRef<mlir::Attribute> constants,
                                Successors &found) const {
    follow(op, nullptr, initsOf(op).size(), constants, found);
  }

  void getSuccessorRegions(Operation *op, mlir::RegionBranchPoint from, Successors &found) const {
    if (from.isParent())
      return follow(op, nullptr, initsOf(op).size(), std::nullopt, found);
    auto last =
        llvm::cast<mlir::RegionBranchTerminatorOpInterface>(from.getTerminatorPredecessorOrNull());
    size_t count = last.getSuccessorOperands(RegionSuccessor(op, op->getResults())).size();
    follow(op, last->getParentRegion(), count, std::nullopt, found);
  }

  /// `from` is null for the op's start.
  static void follow(Operation *op, mlir::Region *from, size_t count,
                     std::optional<ArrayRef<mlir::Attribute>> constants, Successors &found) {
    if (isPlainLoop(op)) {
      for (mlir::Region *body : regionsIn(Answers(op, "LoopLike"), "regions"))
        addSuccessor(found, op, body, count);
      return addSuccessor(found, op, nullptr, count);
    }
    for (mlir::Region *next : regionsIn(Answers(op, "RegionBranch"), from ? "next" : "entry", from))
      if (!constants ||
          Answers(op, "RegionBranch").given(*constants).ask("may_enter", next) != false)
        addSuccessor(found, op, next, count);
    if (Answers(op, "RegionBranch").ask(from ? "exits" : "may_skip", from) != false)
      addSuccessor(found, op, nullptr, count);
  }
};

struct Terminator : ModelOf<Terminator, mlir::RegionBranchTerminatorOpInterface> {
  MutableOperandRange getMutableSuccessorOperands(Operation *op, RegionSuccessor) const {
    return forwardedBy(op);
  }
};

struct LoopLike : ModelOf<LoopLike, mlir::LoopLikeOpInterface> {
  using Bounds = std::optional<llvm::SmallVector<mlir::OpFoldResult>>;

  /// Upstream reads bounds as signed.
  static Bounds bounds(Operation *op, StringRef question) {
    Answers answers(op, "LoopLike");
    List counters = fn::as_list(answers.ask("induction_vars")).asList();
    List items = fn::as_list(answers.ask(question)).asList();
    if (items.empty() || items.size() != counters.size() || answers.ask("is_unsigned"))
      return std::nullopt;
    Bounds found(std::in_place);
    for (auto [item, counter] : llvm::zip(items, counters))
      found->push_back(item.value ? mlir::OpFoldResult(item.value)
                                  : constantOf(item, counter.type));
    return faulted() ? std::nullopt : found;
  }

  llvm::SmallVector<mlir::Region *> getLoopRegions(Operation *op) const {
    return regionsIn(Answers(op, "LoopLike"), "regions");
  }
  std::optional<llvm::SmallVector<mlir::Value>> getLoopInductionVars(Operation *op) const {
    Answers answers(op, "LoopLike");
    auto found = as<llvm::SmallVector<mlir::Value>>(fn::as_list(answers.ask("induction_vars")));
    return found.empty() ? std::nullopt : std::optional(found);
  }
  Bounds getLoopLowerBounds(Operation *op) const { return bounds(op, "lower_bounds"); }
  Bounds getLoopUpperBounds(Operation *op) const { return bounds(op, "upper_bounds"); }
  Bounds getLoopSteps(Operation *op) const { return bounds(op, "steps"); }

  static llvm::MutableArrayRef<mlir::OpOperand> usesIn(MutableOperandRange range) {
    return {range.begin(), range.end()};
  }
  llvm::MutableArrayRef<mlir::OpOperand> getInitsMutable(Operation *op) const {
    return usesIn(Answers(op, "LoopLike").operands("inits"));
  }
  mlir::Block::BlockArgListType getRegionIterArgs(Operation *op) const {
    llvm::SmallVector<mlir::Region *> regions = getLoopRegions(op);
    return regions.empty() ? mlir::Block::BlockArgListType()
                           : regions[0]->getArguments().take_back(getInitsMutable(op).size());
  }
  std::optional<llvm::MutableArrayRef<mlir::OpOperand>>
  getYieldedValuesMutable(Operation *op) const {
    llvm::SmallVector<mlir::Region *> regions = getLoopRegions(op);
    if (regions.empty() || !regions.back()->hasOneBlock() ||
        !regions.back()->front().mightHaveTerminator())
      return std::nullopt;
    auto yielded = usesIn(forwardedBy(regions.back()->front().getTerminator()));
    return yielded.size() == getInitsMutable(op).size() ? std::optional(yielded) : std::nullopt;
  }
  std::optional<mlir::ResultRange> getLoopResults(Operation *op) const {
    bool areTied = op->getNumResults() == getInitsMutable(op).size();
    return areTied ? std::optional(op->getResults()) : std::nullopt;
  }
};
} // namespace

void attachControlFlow(mlir::RegisteredOperationName op, const OpInfo &info) {
  bool isLoop = implements(op, "LoopLike");
  if (isLoop)
    op.attachInterface<LoopLike>();
  if (implements(op, "RegionBranch") ||
      (isLoop && info.regions.size() == 1 && !op.hasTrait<mlir::OpTrait::HasParallelRegion>()))
    op.attachInterface<RegionBranch>();
  if (info.has("Terminator") && !info.has("NoReturn") && info.successors.empty())
    op.attachInterface<Terminator>();
}
} // namespace odsgen
