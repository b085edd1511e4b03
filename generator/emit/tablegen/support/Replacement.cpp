// Tries a rule on a draft's root, and puts the draft in the root's place.

#include "Draft.h"
#include "mlir/IR/RegionKindInterface.h"

namespace odsgen {
using mlir::Block;
using mlir::Operation;
namespace OpTrait = mlir::OpTrait;

bool Draft::branches() const {
  return !top.region->hasOneBlock() || isTerminated(&top.region->front());
}

/// Leaves each exit with one value for each of the root's results.
void Draft::finish(const Val &replacement) {
  leave(flatten(replacement));
  bool endsBlock = root->hasTrait<OpTrait::IsTerminator>();
  if (branches() && (!top.region->hasOneBlock() || !endsBlock) &&
      (root->getParentOp()->hasTrait<OpTrait::SingleBlock>() ||
       !mlir::mayHaveSSADominance(*root->getParentRegion())))
    invalid("it branches, but a region of " + show(root->getParentOp()) + " has only one block");
  if (branches() && endsBlock && !top.exits.empty())
    invalid("a block of the replacement has no terminator");
  for (Exit &exit : top.exits) {
    builder.setInsertionPointToEnd(exit.block);
    exit.values =
        Val::listOf(fitAll(exit.values, root->getResultTypes(), "the replacement")).asList();
    if (!faulted() && fn::types_of(exit.values) != fn::types_of(top.exits[0].values))
      invalid("the blocks of the replacement end in different types");
    if (llvm::any_of(exit.values, [&](const Val &item) {
          return item.value && item.value.getDefiningOp() == root;
        }))
      invalid("the op would be replaced by its own result");
  }
  if (top.exits.size() > 1 && !context()->getLoadedDialect("cf"))
    missing("needs cf.br, which this MLIR does not have");
}

/// For a moment, each block's ops stand before the root.
void Draft::verifyInPlace() {
  auto verifyOne = [&](Operation *op) {
    // A terminator that replaces the root may not suit a parent that is yet to be converted.
    bool isLoose = op->getBlock() == root->getBlock() && op->hasTrait<OpTrait::IsTerminator>();
    if (unverified.contains(op) && !isLoose)
      raiseUnless([&] { return op->getName().verifyInvariants(op); });
  };
  auto verifyRegions = [&](Operation *op) {
    if (unverified.contains(op) && op->getNumRegions())
      raiseUnless([&] { return op->getName().verifyRegionInvariants(op); });
  };
  auto &home = root->getBlock()->getOperations();
  for (Block &block : *top.region) {
    if (block.empty() || faulted())
      continue;
    Block::iterator first = block.begin(), end = root->getIterator();
    home.splice(end, block.getOperations());
    for (Operation &op : llvm::make_range(first, end)) {
      op.walk<mlir::WalkOrder::PreOrder>(verifyOne);
      op.walk(verifyRegions);
    }
    block.getOperations().splice(block.end(), home, first, end);
  }
}

/// Such a rule, as one that reassociates, is about the order, and would never end.
bool Draft::appliesAgain(const Rule &rule, const OpInfo *info) {
  bool hasValue = !top.exits.empty() && !top.exits[0].values.empty();
  Operation *made = hasValue ? top.exits[0].values[0].value.getDefiningOp() : nullptr;
  if (!made || made->getParentRegion() != top.region.get())
    return false;
  Search &search = Environment::current().search, outer = std::exchange(search, {});
  bool applies = false;
  do
    trap([&] { applies = admit(rule, info, made).has_value(); });
  while (!applies && search.backtrack());
  search = outer;
  return applies;
}

bool Draft::attempt(const Rule &rule, const OpInfo *info, llvm::function_ref<Val()> evaluate) {
  Search &search = Environment::current().search = {};
  do {
    Val replacement;
    Fault fault = trap([&] {
      replacement = evaluate ? evaluate() : applyRule(rule, info, root);
      if (!replacement.is(Val::None) && !faulted())
        finish(replacement);
      verifyInPlace();
    });
    if (!fault && !replacement.is(Val::None) &&
        (search.swapped.empty() || !appliesAgain(rule, info)))
      return true;
    refusal = fault ? fault.message : refusal;
    restart();
  } while (!faulted() && search.backtrack());
  return false;
}

llvm::SmallVector<mlir::OpFoldResult> Draft::folded(ArrayRef<mlir::Attribute> constants) {
  if (branches())
    return {};
  llvm::DenseMap<mlir::Value, mlir::Attribute> known;
  for (auto [operand, constant] : llvm::zip(root->getOperands(), constants))
    known[operand] = constant;
  auto valueOf = [&](mlir::OpFoldResult item) {
    auto value = llvm::dyn_cast<mlir::Value>(item);
    return value ? known.lookup(value) : llvm::cast<mlir::Attribute>(item);
  };
  for (Operation &op : top.region->front()) {
    llvm::SmallVector<mlir::OpFoldResult> results;
    // An op may first fold in place, as by moving a constant to the right.
    for (int tries = 0; tries < 2 && results.empty(); ++tries)
      if (failed(op.fold(llvm::map_to_vector(op.getOperands(), valueOf), results)))
        return {};
    for (auto [result, item] : llvm::zip(op.getResults(), results))
      known[result] = valueOf(item);
  }
  llvm::SmallVector<mlir::OpFoldResult> found;
  for (const Val &item : top.exits[0].values) {
    mlir::Attribute constant = known.lookup(item.value);
    if (!constant || constant.getDialect().getNamespace() == "ub")
      return {};
    found.push_back(constant);
  }
  return found;
}

void Draft::commit(mlir::RewriterBase &rewriter,
                   llvm::function_ref<mlir::Value(mlir::Value)> remap) {
  Block *head = root->getBlock(), *tail = nullptr, *entry = &top.region->front();
  Values results = top.exits.empty() ? Values() : as<Values>(top.exits[0].values);
  if (branches() && !root->hasTrait<OpTrait::IsTerminator>())
    tail = rewriter.splitBlock(head, root->getIterator());
  // The only exit goes on with the rest of the root's block. Several branch to that.
  Block *only = tail && top.exits.size() == 1 ? top.exits[0].block : nullptr;
  if (only)
    only->moveBefore(top.region.get(), top.region->end());
  if (tail && !only) {
    mlir::TypeRange types =
        top.exits.empty() ? mlir::TypeRange(root->getResults()) : mlir::TypeRange(results);
    tail->addArguments(types, llvm::SmallVector<mlir::Location>(types.size(), location));
    results.assign(tail->args_begin(), tail->args_end());
    for (auto &[block, values] : top.exits) {
      builder.setInsertionPointToEnd(block);
      if (block->empty() && values.empty() && block->args_empty()) {
        block->replaceAllUsesWith(tail);
        block->erase();
      } else {
        create("cf.br", as<Values>(values), {}, {}, tail);
      }
    }
  }

  // The rewriter learns of each block and op, after that which holds it.
  llvm::SmallVector<Block *> newBlocks;
  llvm::SmallVector<Operation *> newOps;
  top.region->walk<mlir::WalkOrder::PreOrder>([&](Block *block) { newBlocks.push_back(block); });
  top.region->walk<mlir::WalkOrder::PreOrder>([&](Operation *op) { newOps.push_back(op); });
  head->getOperations().splice(tail ? head->end() : root->getIterator(), entry->getOperations());
  entry->erase();
  head->getParent()->getBlocks().splice(std::next(head->getIterator()), top.region->getBlocks());
  mlir::OpBuilder::Listener *listener = rewriter.getListener();
  for (Block *block : llvm::drop_begin(newBlocks))
    if (listener)
      listener->notifyBlockInserted(block, /*previous=*/nullptr, {});
  for (Operation *op : newOps) {
    if (mlir::Value mapped =
            remap && placeholders.contains(op) ? remap(op->getOperand(0)) : nullptr) {
      llvm::replace(results, mlir::Value(op->getResult(0)), mapped);
      op->getResult(0).replaceAllUsesWith(mapped);
      op->erase();
    } else if (listener) {
      listener->notifyOperationInserted(op, /*previous=*/{});
    }
  }
  if (only)
    rewriter.mergeBlocks(tail, only);
  rewriter.replaceOp(root, results);
}
} // namespace odsgen
