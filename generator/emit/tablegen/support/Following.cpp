// Gives a pass's types to the ops that have no rule, by their structure alone.

#include "PassTypes.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"

namespace odsgen {
using mlir::Operation;
using mlir::Value;

namespace {
class Following {
public:
  explicit Following(PassConverter &converter) : converter(converter) {}

  llvm::FailureOr<bool> run(Operation *root) {
    root->walk<mlir::WalkOrder::PreOrder>([&](Operation *op) { changed.push_back({op, {}}); });
    // Each step is done for all, since a value may be used before it is defined.
    forEach(&Following::notice);
    llvm::erase_if(changed, [](const Change &change) { return !change.cause; });
    forEach(&Following::resize);
    if (hasFailed)
      return llvm::failure();
    forEach(&Following::define);
    forEach(&Following::use);
    removeOld();
    forEach(&Following::finish);
    return hasFailed ? llvm::FailureOr<bool>() : !changed.empty();
  }

private:
  struct Change {
    Operation *op;
    /// The first type or attribute that makes the op change.
    Val cause;
  };

  void forEach(void (Following::*step)(Change &)) {
    if (hasFailed)
      return;
    for (Change &change : changed) {
      (this->*step)(change);
      if (!faulted())
        continue;
      mlir::emitError(change.op->getLoc())
          << show(change.op) << " cannot follow "
          << (change.cause ? "the conversion of " + show(change.cause) : "its types") << ": "
          << std::exchange(Environment::current().fault, {}).message;
      hasFailed = true;
    }
  }

  void notice(Change &change) {
    Val all = Val::listOf(change.op->getOperandTypes()) + mentionedBy(change.op);
    for (const Val &each : all.asList())
      if (converter.changed(each) && !change.cause)
        change.cause = each;
  }

  Val countsOf(const Val &types) {
    return fn::each(types, [&](const Val &type) { return fn::length(converter.parts(type)); });
  }

  static void resizeSegments(Operation *op, StringRef name, const Val &counts) {
    auto sizes = op->getAttrOfType<mlir::DenseI32ArrayAttr>(name);
    if (!sizes)
      return;
    Val totals = fn::each(fn::chunks(counts, Val::listOf(sizes.asArrayRef())), fn::total);
    auto resized =
        llvm::map_to_vector(totals.asList(), [](const Val &size) { return int32_t(size.asInt()); });
    op->setAttr(name, mlir::DenseI32ArrayAttr::get(context(), resized));
  }

  /// Each part gets the entry that the whole had. A call's arguments come after its callee.
  static void repeatEntries(Operation *op, StringRef name, const Val &counts) {
    auto old = op->getAttrOfType<mlir::ArrayAttr>(name);
    if (!old)
      return;
    llvm::SmallVector<mlir::Attribute> entries;
    for (auto [entry, count] : llvm::zip(old, ArrayRef(counts.asList()).take_back(old.size())))
      entries.append(count.asInt(), entry);
    op->setAttr(name, mlir::ArrayAttr::get(context(), entries));
  }

  /// Upstream's branches keep their own sizes, as their operands are assigned.
  static bool isUpstreamBranch(Operation *op) {
    return !infoOf(op) && llvm::isa<mlir::BranchOpInterface>(op);
  }

  /// Converts the attributes, and what counts the op's values, while those are the old ones.
  void resize(Change &change) {
    Operation *op = change.op;
    if (const OpInfo *info = infoOf(op)) {
      Scope scope(*info, op);
      for (const Slot &slot : info->slots()) {
        Val counts = countsOf(scope.types[slot.name]), count = fn::total(counts);
        if (slot.arity != Arity::Variadic && count != 1 && (count != 0 || slot.arity == Arity::One))
          invalid("`" + slot.name + "` is one value, not " + show(count));
        if (!slot.sizes.empty())
          resizeSegments(op, slot.sizes, counts);
      }
    }
    Val inputs = countsOf(Val::listOf(op->getOperandTypes()));
    Val outputs = countsOf(Val::listOf(op->getResultTypes()));
    if (!isUpstreamBranch(op))
      resizeSegments(op, "operandSegmentSizes", inputs);
    resizeSegments(op, "resultSegmentSizes", outputs);
    if (Val type = unwrapped(op->getAttr("function_type"));
        llvm::isa_and_present<mlir::FunctionType>(type.type)) {
      inputs = countsOf(fn::inputs(type));
      outputs = countsOf(fn::outputs(type));
    }
    repeatEntries(op, "arg_attrs", inputs);
    repeatEntries(op, "res_attrs", outputs);
    for (mlir::NamedAttribute entry : op->getAttrDictionary()) {
      Val parts = converter.changed(unwrapped(entry.getValue()));
      if (parts && parts.asList().size() != 1)
        invalid("`" + entry.getName().strref() + "` cannot be (" + showAll(parts.asList()) + ")");
      else if (parts)
        op->setAttr(entry.getName(), parts.asList()[0].asAttribute());
    }
  }

  bool splits(mlir::TypeRange types) {
    return llvm::any_of(types, [&](mlir::Type type) { return converter.parts(type).size() != 1; });
  }

  void retype(mlir::ValueRange values) {
    for (Value value : values)
      value.setType(converter.parts(value.getType())[0].type);
  }

  void share(mlir::ValueRange olds, mlir::ValueRange news) {
    for (Value old : olds) {
      size_t count = converter.parts(old.getType()).size();
      if (count == 1)
        old.replaceAllUsesWith(news.front());
      else
        parts[old] = llvm::to_vector(news.take_front(count));
      news = news.drop_front(count);
    }
  }

  void define(Change &change) {
    Operation *op = change.op;
    for (mlir::Region &region : op->getRegions())
      for (mlir::Block &block : region)
        defineArguments(block);
    if (!splits(op->getResultTypes()))
      return retype(op->getResults());
    change.op = Operation::create(
        op->getLoc(), op->getName(), typesIn(converter.allParts(Val::listOf(op->getResultTypes()))),
        op->getOperands(), op->getDiscardableAttrDictionary(), op->getPropertiesStorage(),
        op->getSuccessors(), op->getNumRegions());
    mlir::OpBuilder(op).insert(change.op);
    for (auto [region, old] : llvm::zip(change.op->getRegions(), op->getRegions()))
      region.takeBody(old);
    share(op->getResults(), change.op->getResults());
    op->dropAllReferences();
    oldOps.push_back(op);
  }

  void defineArguments(mlir::Block &block) {
    if (!splits(block.getArgumentTypes()))
      return retype(block.getArguments());
    unsigned count = block.getNumArguments();
    for (unsigned at = 0; at < count; ++at)
      for (const Val &type : converter.parts(block.getArgument(at).getType()))
        block.addArgument(type.type, block.getArgument(at).getLoc());
    share(block.getArguments().take_front(count), block.getArguments().drop_front(count));
    oldArguments.emplace_back(&block, count);
  }

  Draft::Values partsOf(mlir::ValueRange values) {
    Draft::Values found;
    for (Value value : values)
      llvm::append_range(found, parts.count(value) ? parts[value] : Draft::Values(1, value));
    return found;
  }

  void use(Change &change) {
    Operation *op = change.op;
    for (unsigned at = 0; isUpstreamBranch(op) && at < op->getNumSuccessors(); ++at) {
      auto passed = llvm::cast<mlir::BranchOpInterface>(op)
                        .getSuccessorOperands(at)
                        .getMutableForwardedOperands();
      passed.assign(partsOf(mlir::OperandRange(passed)));
    }
    if (op->getNumOperands())
      op->setOperands(partsOf(op->getOperands()));
  }

  void removeOld() {
    for (Operation *op : oldOps)
      op->erase();
    for (auto [block, count] : oldArguments)
      block->eraseArguments(0, count);
  }

  void finish(Change &change) {
    Operation *op = change.op;
    if (!llvm::isa<mlir::UnrealizedConversionCastOp>(op))
      return raiseUnless([&] { return op->getName().verifyInvariants(op); });
    if (llvm::equal(op->getOperandTypes(), op->getResultTypes())) {
      op->replaceAllUsesWith(op->getOperands());
      op->erase();
    }
  }

  PassConverter &converter;
  std::vector<Change> changed;
  /// Of each value that becomes several, or none.
  llvm::DenseMap<Value, Draft::Values> parts;
  std::vector<Operation *> oldOps;
  std::vector<std::pair<mlir::Block *, unsigned>> oldArguments;
  bool hasFailed = false;
};
} // namespace

llvm::FailureOr<bool> follow(Operation *root, PassConverter &converter) {
  return converter.pass.typeRules.empty() ? false : Following(converter).run(root);
}
} // namespace odsgen
