// Patterns, folds and rewrites.

#include "Draft.h"
#include "mlir/IR/RegionKindInterface.h"

namespace odsgen {
using mlir::Operation;

void Search::chooseOrder(const OpInfo &info, Operation *op) {
  if (op->getNumOperands() != 2 || op->getOperand(0) == op->getOperand(1))
    return;
  auto swap = [&] { return swapped.erase(op) || swapped.insert(op).second; };
  if (op->getOperand(0).getType() != op->getOperand(1).getType()) {
    swap();
    Fault fault = trap([&] {
      Scope scope(info, op);
      checkTypes(scope);
      for (const Check &check : info.checks)
        check.run(scope);
    });
    swap();
    if (fault)
      return;
  }
  swaps.resize(std::max(swaps.size(), met + 1));
  if (swaps[met++])
    swap();
}

bool Search::backtrack() {
  constexpr size_t mostTries = 256;
  while (!swaps.empty() && swaps.back())
    swaps.pop_back();
  if (swaps.empty() || ++tries == mostTries)
    return false;
  swaps.back() = true;
  swapped.clear();
  met = 0;
  return true;
}

/// Each cycle in a graph region has such an op. A rule that saw through it might never end.
static bool closesCycle(Operation *op) {
  if (!op->getParentOp() || mlir::mayHaveSSADominance(*op->getParentRegion()))
    return false;
  llvm::SetVector<Operation *> reached;
  for (mlir::Value operand : op->getOperands())
    if (Operation *later = operand.getDefiningOp();
        later && later->getBlock() == op->getBlock() && !later->isBeforeInBlock(op))
      reached.insert(later);
  for (size_t at = 0; at < reached.size() && !reached.contains(op); ++at)
    for (mlir::Value operand : reached[at]->getOperands())
      if (operand.getDefiningOp())
        reached.insert(operand.getDefiningOp());
  return reached.contains(op);
}

namespace match {
Pattern op(const OpInfo &info, Parts parts) {
  return [&info, parts](const Val &found, Fields &bindings) {
    Operation *op = found.is(Val::Op) ? found.asOp()
                    : found.value     ? found.value.getDefiningOp()
                                      : nullptr;
    if (!op || op->getName().getStringRef() != info.name)
      return false;
    if (found.value && closesCycle(op))
      return false;
    // A rule rebuilds what it matched at its root, which other lanes may reach.
    if (info.has("Convergent") && op->getBlock() != Environment::current().root->getBlock())
      return false;
    if (info.has("Commutative"))
      Environment::current().search.chooseOrder(info, op);
    Scope scope(info, op);
    // A part that is left out matches only when it is absent or the default.
    auto isLeftOut = [&](StringRef name) {
      return llvm::none_of(parts, [&](const Part &part) { return part.name == name; });
    };
    for (const Attr &attr : info.attributes)
      if (isLeftOut(attr.name) && !attr.isDefault(scope.attributes.get(attr.key())))
        return false;
    for (const Slot &slot : info.operands)
      if (isLeftOut(slot.name) && !scope.values[slot.name].asList().empty())
        return false;
    // And so does a flag of upstream's op that its definition here does not know.
    if (auto properties =
            llvm::dyn_cast_if_present<mlir::DictionaryAttr>(op->getPropertiesAsAttribute()))
      for (mlir::NamedAttribute entry : properties)
        if (llvm::isa<mlir::UnitAttr>(entry.getValue()) &&
            llvm::none_of(info.attributes,
                          [&](const Attr &attr) { return entry.getName() == attr.key(); }))
          return false;
    return llvm::all_of(parts,
                        [&](const Part &part) { return part.pattern(scope[part.name], bindings); });
  };
}

Pattern bind(StringRef name) {
  return [=](const Val &found, Fields &bindings) {
    auto [earlier, isNew] = bindings.try_emplace(name, found);
    return name == "_" || isNew || isIdentical(earlier->second, found);
  };
}

Pattern equals(const Val &value) {
  return [=](const Val &found, Fields &) {
    return found.is(Val::Value) ? bool(fn::same(found, fn::constant(value)))
                                : isIdentical(found, value);
  };
}

Pattern constant(Pattern value) {
  return [=](const Val &found, Fields &bindings) {
    return found.is(Val::Value) && value(fn::value_of(found), bindings);
  };
}

Pattern of(Pattern pattern, const Val &types) {
  return [=](const Val &found, Fields &bindings) {
    auto fits = [&](const Val &item) {
      return fn::isa(item.is(Val::Type) ? item : fn::member(item, "type"), types);
    };
    return fn::search(false, fn::as_list(found), fits) && pattern(found, bindings);
  };
}

Pattern items(std::vector<Pattern> first, Pattern rest) {
  return [=](const Val &found, Fields &bindings) {
    const List &all = found.asList();
    if (all.size() < first.size() || (!rest && all.size() != first.size()))
      return false;
    for (auto [pattern, item] : llvm::zip(first, all))
      if (!pattern(item, bindings))
        return false;
    return !rest || rest(fn::drop(found, int64_t(first.size())), bindings);
  };
}
} // namespace match

std::optional<Scope> admit(const Rule &rule, const OpInfo *info, Operation *op) {
  Fields bindings;
  if ((rule.pattern && !rule.pattern()(op, bindings)) || faulted())
    return std::nullopt;
  Scope scope = info ? Scope(*info, op) : Scope();
  scope.op = op;
  Draft *draft = Environment::current().draft;
  for (auto &[name, bound] : bindings)
    scope.names[name] = draft && name != "_" ? draft->seen(bound) : bound;
  return (rule.guard && !rule.guard(scope)) || faulted() ? std::nullopt : std::optional(scope);
}

Val applyRule(const Rule &rule, const OpInfo *info, Operation *op) {
  Environment::current().root = op;
  std::optional<Scope> scope = admit(rule, info, op);
  return scope ? rule.replacement(*scope) : Val();
}

Val TypeRule::apply(const Val &subject) const {
  if (subject.is(Val::Type) == isAttribute)
    return {};
  Scope scope;
  Val named = scope.names[name] = isAttribute ? caseOrAttribute(subject.attribute) : subject;
  Val among = source(scope);
  bool isFor = among.is(Val::Case) ? named == among && named.cases->storage == among.cases->storage
                                   : bool(fn::isa(subject, among));
  if (!isFor || (guard && !guard(scope)))
    return {};
  Val found = replacement(scope);
  return isAttribute ? attributeFor(found) : found;
}

//===-- Folds -------------------------------------------------------------===//

static mlir::Value foldByTraits(const OpInfo &info, Operation *op) {
  if (!info.has("Idempotent") && !info.has("Involution"))
    return nullptr;
  mlir::Value first = op->getOperand(0);
  if (op->getNumOperands() == 2)
    return first == op->getOperand(1) ? first : nullptr;
  Operation *inner = first.getDefiningOp();
  if (!inner || inner == op || inner->getName() != op->getName() ||
      inner->getPropertiesAsAttribute() != op->getPropertiesAsAttribute())
    return nullptr;
  return info.has("Idempotent") ? first : inner->getOperand(0);
}

static Val bare(const Val &item) { return item.is(Val::Constant) ? item.items->front() : item; }

/// The width of `index` is the target's, so a fold must hold at 32 and 64 bits.
static bool holdsAt32Bits(const Rule &rule, const OpInfo &info, Operation *op, const List &wide) {
  Val types = Val::listOf(op->getOperandTypes()) + Val::listOf(op->getResultTypes());
  if (!fn::contains(fn::each(types, fn::elem), mlir::IndexType::get(context())))
    return true;
  Environment::current().indexBits = 32;
  List narrow = flatten(applyRule(rule, &info, op));
  bool agree = narrow.size() == wide.size();
  for (auto [one, other, type] : llvm::zip(wide, narrow, op->getResultTypes())) {
    auto reading = [&, type = type](const Val &item) {
      return item.isInteger() ? fn::as_unsigned(item, fn::bits(fn::elem(type))) : item;
    };
    agree = agree && reading(bare(one)) == reading(bare(other));
  }
  Environment::current().indexBits = 64;
  return agree;
}

static mlir::OpFoldResult foldResult(const Val &item, mlir::Type type, Operation *op) {
  if (item.type && item.type != type)
    return nullptr;
  if (item.value)
    return item.value;
  // The constant op that would hold it knows how it is kept.
  Draft draft(op, Draft::Rewrite);
  mlir::Value made = draft.constant(bare(item), type);
  llvm::SmallVector<mlir::OpFoldResult> held;
  return made && succeeded(made.getDefiningOp()->fold(held)) ? held[0] : nullptr;
}

/// Upstream's folders need the attribute of a number to have the type of the result.
static mlir::Attribute heldConstant(const OpInfo &info, Operation *op) {
  const Attr &attr = info.attributes[0];
  mlir::Attribute held = attr.orDefault(op->getAttr(attr.key())), typed;
  if (held && attr.kind.form == Kind::Number)
    trap([&] { typed = constantOf(attr.read(held), op->getResult(0).getType()); });
  return typed ? typed : held ? held : mlir::UnitAttr::get(context());
}

LogicalResult fold(const OpInfo &info, Operation *op, ArrayRef<mlir::Attribute> constants,
                   llvm::SmallVectorImpl<mlir::OpFoldResult> &results) {
  Environment environment(op);
  environment.folded = op;
  environment.constants = constants;
  if (info.has("ConstantLike"))
    results.push_back(heldConstant(info, op));
  else if (mlir::Value value = foldByTraits(info, op))
    results.push_back(value);
  for (const Rule &rule : info.folds) {
    if (!results.empty())
      break;
    Fault fault = trap([&] {
      List items = flatten(applyRule(rule, &info, op));
      if (items.size() == op->getNumResults() && holdsAt32Bits(rule, info, op, items))
        for (auto [item, type] : llvm::zip(items, op->getResultTypes()))
          results.push_back(foldResult(item, type, op));
    });
    if (fault || llvm::is_contained(results, mlir::OpFoldResult()))
      results.clear();
  }
  if (results.empty() && !info.meanings.empty() && op->getBlock() &&
      !llvm::is_contained(constants, nullptr)) {
    Draft draft(op, Draft::Rewrite);
    if (llvm::any_of(info.meanings, [&](const Rule &rule) { return draft.attempt(rule, &info); }))
      llvm::append_range(results, draft.folded(constants));
  }
  // To MLIR, the op's own result would mean that the op has changed in place.
  if (llvm::any_of(op->getResults(), [&](mlir::Value own) {
        return llvm::is_contained(results, mlir::OpFoldResult(own));
      }))
    results.clear();
  return llvm::success(!results.empty());
}

//===-- Rewrites ----------------------------------------------------------===//

namespace {
class Rewrites : public mlir::RewritePattern {
public:
  Rewrites(mlir::MLIRContext *context, const OpInfo &root, std::vector<Rule> rules)
      : RewritePattern(root.name, /*benefit=*/1, context), root(root), rules(std::move(rules)) {}

  LogicalResult matchAndRewrite(Operation *op, mlir::PatternRewriter &rewriter) const override {
    Environment environment(op);
    Draft draft(op, Draft::Rewrite);
    for (const Rule &rule : rules)
      if (draft.attempt(rule, &root)) {
        draft.commit(rewriter);
        return llvm::success();
      }
    return llvm::failure();
  }

private:
  const OpInfo &root;
  std::vector<Rule> rules;
};
} // namespace

void addRewrites(mlir::RewritePatternSet &patterns, const OpInfo &root, std::vector<Rule> rules) {
  patterns.add<Rewrites>(patterns.getContext(), root, std::move(rules));
}
} // namespace odsgen
