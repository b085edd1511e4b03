// Applies a pass's rules, and checks what it `lowers`.

#include "PassTypes.h"
#include "mlir/Analysis/TopologicalSortUtils.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "llvm/ADT/StringExtras.h"

#include <set>

namespace odsgen {
using mlir::Operation;

/// An interface has its library's name in front, and a trait does not.
static bool hasMark(Operation *op, StringRef mark) {
  return mark.contains('.') ? bool(fn::is_instance(op, mark)) : hasTrait(op, mark);
}

bool PassInfo::promises(Operation *op) const {
  return lowersDialect(op->getName().getDialectNamespace()) ||
         llvm::any_of(loweredInterfaces, [&](StringRef mark) { return hasMark(op, mark); });
}

/// Each op comes before those that it holds, and those that define its operands. So a pattern
/// that looks at either finds them as they were.
static std::vector<Operation *> usersFirst(Operation *root) {
  std::vector<Operation *> found, pending{root};
  while (!pending.empty()) {
    found.push_back(pending.back());
    pending.pop_back();
    for (mlir::Region &region : found.back()->getRegions())
      for (mlir::Block *block : mlir::getBlocksSortedByDominance(region))
        llvm::append_range(pending, llvm::make_pointer_range(*block));
  }
  return {found.begin() + 1, found.end()};
}

namespace {
/// One run of a pass of rules.
class Run : mlir::RewriterBase::Listener {
public:
  Run(const PassInfo &pass, Operation *root)
      : pass(pass), root(root), environment(root->getContext()), converter(pass),
        rewriter(root->getContext(), this) {
    environment.converter = [this](const Val &type) {
      List parts = converter.parts(type);
      return converter.isList(type) ? parts : parts[0];
    };
  }

  LogicalResult run() {
    constexpr int mostRounds = 100;
    rewrite();
    for (int round = 0; round < mostRounds && !hasFailed; ++round) {
      if (applyGreedily(usersFirst(root), /*converts=*/true) && rewrite())
        continue;
      requireNoOps();
      llvm::FailureOr<bool> changed = hasFailed ? llvm::FailureOr<bool>() : follow(root, converter);
      hasFailed = failed(changed);
      if (!hasFailed && !(*changed && rewrite())) {
        requireNoTypes();
        return llvm::failure(hasFailed);
      }
    }
    if (!hasFailed)
      fail(root, "the rewrites and the conversions of " + pass.flag + " undo each other");
    return llvm::failure();
  }

private:
  /// How many rules in a row have led to an op, and the names of the latest.
  struct Origin {
    unsigned depth = 0;
    std::set<StringRef> rules;
  };

  /// Notes go in the message, since `--verify-diagnostics` would want each to be expected.
  void fail(Operation *op, const Twine &message) {
    mlir::emitError(op->getLoc(), message);
    hasFailed = true;
  }

  bool rewrite() {
    std::vector<Operation *> ops;
    root->walk<mlir::WalkOrder::PreOrder>([&](Operation *op) { ops.push_back(op); });
    return applyGreedily(ArrayRef(ops).drop_front(), /*converts=*/false);
  }

  static bool isFor(const PassInfo::OpRule &rule, Operation *op) {
    return rule.root ? rule.root->name == op->getName().getStringRef() : hasMark(op, rule.mark);
  }

  std::unique_ptr<Draft> draftFor(Operation *op, bool converts) {
    if (converts)
      return std::make_unique<PassDraft>(op, converter);
    return std::make_unique<Draft>(op, Draft::Rewrite);
  }

  /// Replaces the op by the first rule that applies, and gives that rule.
  const Rule *step(Operation *op, bool converts) {
    static const Rule repetition{"the repetition for each part"};
    std::unique_ptr<Draft> draft;
    auto fires = [&](const Rule &rule, const OpInfo *info, llvm::function_ref<Val()> evaluate) {
      draft = draft ? std::move(draft) : draftFor(op, converts);
      if (!draft->attempt(rule, info, evaluate))
        return false;
      draft->commit(rewriter);
      return true;
    };
    for (const PassInfo::OpRule &each : pass.rules)
      if (each.converts == converts && isFor(each, op) && fires(each.rule, each.root, nullptr))
        return &each.rule;
    auto repeat = [&] { return static_cast<PassDraft &>(*draft).repeated(); };
    if (converts && !pass.typeRules.empty() && fires(repetition, nullptr, repeat))
      return &repetition;
    if (faulted())
      fail(op, std::exchange(environment.fault, {}).about(show(op)));
    return nullptr;
  }

  /// Visits the ops in order, and those that a change touches. Tells whether any rule fired.
  bool applyGreedily(ArrayRef<Operation *> ops, bool converts) {
    constexpr unsigned longestChain = 2000;
    const size_t mostSteps = 20000 + 100 * ops.size();
    size_t steps = 0;
    origins.clear();
    for (Operation *op : llvm::reverse(ops))
      visit(op);
    while (!pending.empty() && !hasFailed) {
      Operation *op = pending.pop_back_val();
      if (!waiting.erase(op))
        continue;
      Origin origin = origins.lookup(op);
      mlir::Location location = op->getLoc();
      llvm::SmallVector<Operation *> users(op->getUsers());
      created.clear();
      released.clear();
      const Rule *rule = step(op, converts);
      if (!rule)
        continue;
      if (++origin.depth > longestChain / 2 || ++steps >= mostSteps)
        origin.rules.insert(rule->name);
      if (origin.depth > longestChain || steps >= mostSteps) {
        mlir::emitError(location, "rewriting does not end: " + llvm::join(origin.rules, " and "))
            << (origin.rules.size() > 1 ? " undo each other" : " keeps firing on its own result");
        hasFailed = true;
      }
      for (Operation *user : users)
        visit(user);
      // The last to be added is visited first.
      for (Operation *made :
           converts ? inUsersLastOrder() : std::vector(created.rbegin(), created.rend())) {
        origins[made] = origin;
        visit(made);
      }
      eraseReleased();
    }
    return steps > 0;
  }

  /// Each new op after its operands' definitions and the ops that it holds.
  std::vector<Operation *> inUsersLastOrder() const {
    llvm::DenseSet<Operation *> isNew(created.begin(), created.end());
    std::vector<Operation *> found;
    for (Operation *op : created)
      if (!isNew.contains(op->getParentOp()))
        op->walk([&](Operation *inner) { found.push_back(inner); });
    return found;
  }

  /// What only a replaced op used goes at once, and what is left of it may now have one use.
  void eraseReleased() {
    while (!released.empty()) {
      Operation *op = released.pop_back_val();
      if (op == root || !root->isAncestor(op))
        continue;
      if (mlir::isOpTriviallyDead(op))
        rewriter.eraseOp(op);
      else if (op->hasOneUse())
        visit(*op->user_begin());
    }
  }

  void visit(Operation *op) {
    if (waiting.insert(op).second)
      pending.push_back(op);
  }

  void notifyOperationInserted(Operation *op, mlir::OpBuilder::InsertPoint previous) override {
    if (!previous.isSet())
      created.push_back(op);
  }

  void notifyOperationErased(Operation *op) override {
    for (mlir::Value operand : op->getOperands())
      if (Operation *definition = operand ? operand.getDefiningOp() : nullptr)
        released.insert(definition);
    released.remove(op);
    waiting.erase(op);
    origins.erase(op);
  }

  /// Why each rule for the op declines, found by trying it again.
  std::string reasons(Operation *op) {
    std::string found;
    for (const PassInfo::OpRule &each : pass.rules) {
      if (!isFor(each, op))
        continue;
      std::unique_ptr<Draft> draft = draftFor(op, each.converts);
      draft->refusal = "its pattern does not match, or its guard is false";
      draft->attempt(each.rule, each.root);
      found += "\nnote: " + each.rule.name.str() + " declined: " + draft->refusal;
    }
    return found.empty() && !pass.steps && !pass.function
               ? "\nnote: " + pass.flag.str() + " has no rule for it"
               : found;
  }

  void requireNoOps() {
    std::vector<Operation *> left;
    auto isLeft = [&](Operation *op) { return op != root && pass.promises(op); };
    root->walk<mlir::WalkOrder::PreOrder>([&](Operation *op) {
      // A terminator would have gone with its parent.
      if (!hasFailed && isLeft(op) && !llvm::isa<mlir::UnrealizedConversionCastOp>(op) &&
          !(op->hasTrait<mlir::OpTrait::IsTerminator>() && isLeft(op->getParentOp())))
        left.push_back(op);
    });
    for (Operation *op : left)
      fail(op, "the pass " + pass.flag + " leaves this " + show(op) + reasons(op));
  }

  Val leftIn(const Val &whole, llvm::DenseSet<const void *> &seen) {
    if (dialectOf(whole) != "builtin" && pass.lowersDialect(dialectOf(whole)))
      return whole;
    if (seen.insert(whole.asAttribute().getAsOpaquePointer()).second)
      for (const Val &part : childrenOf(whole))
        if (Val found = leftIn(part, seen))
          return found;
    return {};
  }

  void requireNoTypes() {
    llvm::DenseSet<const void *> clean;
    auto check = [&](Operation *op) {
      std::set<std::string> said;
      for (const Val &whole : mentionedBy(op)) {
        // An op may keep its own flags in another dialect's enum, as `math` does.
        bool isOwn = whole.attribute && childrenOf(whole).empty() &&
                     (!infoOf(op) || caseOrAttribute(whole.attribute).is(Val::Case)) &&
                     llvm::none_of(op->getDiscardableAttrs(), [&](mlir::NamedAttribute entry) {
                       return entry.getValue() == whole.attribute;
                     });
        Val left = isOwn ? Val() : leftIn(whole, clean);
        if (left)
          clean.clear();
        if (left && said.insert(show(left)).second)
          fail(op, "the pass " + pass.flag + " leaves the " + (left.type ? "type " : "attribute ") +
                       show(left) + " in this " + show(op));
      }
    };
    if (!pass.lowers.empty() && !hasFailed)
      root->walk<mlir::WalkOrder::PreOrder>(check);
  }

  const PassInfo &pass;
  Operation *root;
  Environment environment;
  PassConverter converter;
  mlir::IRRewriter rewriter;
  bool hasFailed = false;

  llvm::SmallVector<Operation *> pending;
  llvm::DenseSet<Operation *> waiting;
  llvm::DenseMap<Operation *, Origin> origins;
  /// By the last step.
  std::vector<Operation *> created;
  llvm::SetVector<Operation *> released;
};
} // namespace

LogicalResult applyRules(const PassInfo &pass, Operation *root) { return Run(pass, root).run(); }
} // namespace odsgen
