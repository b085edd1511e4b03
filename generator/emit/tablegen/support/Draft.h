// The ops that are to replace one op.

#ifndef ODSGEN_DRAFT_H
#define ODSGEN_DRAFT_H

#include "Support.h"
#include "mlir/IR/PatternMatch.h"

namespace odsgen {
/// They wait in a region of their own, so that a rule that declines leaves nothing. For the
/// same reason an old region is copied, never moved.
class Draft {
public:
  /// What the new ops get for operands and results: the types as they are, their LLVM
  /// forms where an op can take those, or the LLVM forms always.
  enum Stage { Rewrite, Lower, Convert, Retype };
  using Regions = llvm::SmallVector<std::unique_ptr<mlir::Region>>;
  using Values = llvm::SmallVector<mlir::Value>;

  Draft(mlir::Location location, StringRef dialect);
  Draft(mlir::Operation *root, Stage stage);
  virtual ~Draft();

  // Draft.cpp: ops. Each of these gives null after a fault.
  mlir::Operation *build(const OpInfo &info, Fields given);
  mlir::Operation *create(StringRef name, mlir::ValueRange operands, mlir::TypeRange results,
                          const mlir::NamedAttrList &attributes = {},
                          mlir::BlockRange successors = {}, Regions regions = {});
  /// From the dialect `near`, or else the root's, or else the arithmetic dialect.
  virtual mlir::Value constant(const Val &value, mlir::Type type, StringRef near = "");
  /// An SSA value at the types of the conversion.
  virtual Val lowered(const Val &value);

  // Regions.cpp
  /// Puts the ops of a `do` or of an old region here. Gives what it yields.
  List splice(const Val &body, const List &arguments);

  // Replacement.cpp
  /// Whether the rule applies, in some order of commutative operands. `evaluate` gives its
  /// right side, or none.
  bool attempt(const Rule &rule, const OpInfo *info, llvm::function_ref<Val()> evaluate = nullptr);
  /// What the replacement folds to, given the root's operands; empty unless all its ops fold.
  llvm::SmallVector<mlir::OpFoldResult> folded(ArrayRef<mlir::Attribute> constants);
  /// Replaces the root. `remap` gives what `lowered` stood for.
  void commit(mlir::RewriterBase &rewriter,
              llvm::function_ref<mlir::Value(mlir::Value)> remap = nullptr);
  /// What a pattern bound, as the rest of the rule sees it.
  virtual Val seen(const Val &bound) { return bound; }

  Stage stage = Rewrite;
  mlir::OpBuilder builder;
  /// Why the last replacement that was tried came to nothing.
  std::string refusal;

protected:
  /// A chance to change an op's operands and result types before it is built.
  virtual void prepare(const OpInfo &, Fields &) {}
  /// Values, ops and constants, in any nesting, as a flat list.
  virtual List converted(const Val &items);
  /// The same, as one value of each type.
  virtual Values fitAll(const Val &items, mlir::TypeRange types, StringRef what);
  mlir::Value constantFrom(StringRef dialect, const Val &value, mlir::Type type);
  mlir::Operation *cast(mlir::ValueRange values, mlir::TypeRange types);

  mlir::Operation *root = nullptr;
  /// The casts that `lowered` made.
  llvm::SmallPtrSet<mlir::Operation *, 4> placeholders;

private:
  /// A block that lacks its terminator, with what it yields.
  struct Exit {
    mlir::Block *block;
    List values;
  };
  /// A region that is being built.
  struct Outline {
    std::unique_ptr<mlir::Region> region = std::make_unique<mlir::Region>();
    std::vector<Exit> exits;
  };

  void adapt(const OpInfo &info, Scope &scope);
  void restart();

  mlir::Block *addBlock(const Val &types);
  void leave(const List &values);
  llvm::SmallVector<mlir::Operation *> copy(mlir::Region &region, const List &arguments);
  void buildSuccessors(Scope &scope, Fields &given);
  Regions buildRegions(Scope &scope, Fields &given);
  Outline buildRegion(Scope &scope, const OpInfo::Region &slot, const Val &body);
  void terminate(Scope &scope, StringRef ends, Exit exit);

  bool branches() const;
  void finish(const Val &replacement);
  void verifyInPlace();
  bool appliesAgain(const Rule &rule, const OpInfo *info);

  mlir::Location location;
  StringRef dialect;
  /// Its first block goes before the root.
  Outline top;
  Outline *innermost = &top;
  /// What each `do` has made as a successor, so that a branch within it can loop.
  std::map<std::shared_ptr<const Function>, mlir::Block *> blocks;
  /// Upstream's ops, whose verifiers may look at the ops around them.
  llvm::SmallPtrSet<mlir::Operation *, 8> unverified;
};

/// The names that the rule's right side sees, if its pattern matches and its guard holds.
std::optional<Scope> admit(const Rule &rule, const OpInfo *info, mlir::Operation *op);
/// The rule's right side for that op; none where the rule does not apply.
Val applyRule(const Rule &rule, const OpInfo *info, mlir::Operation *op);
List flatten(const Val &replacement);
bool isTerminated(mlir::Block *block);
/// Runs a verifier, and raises what it says.
void raiseUnless(llvm::function_ref<LogicalResult()> verifier);
} // namespace odsgen

#endif // ODSGEN_DRAFT_H
