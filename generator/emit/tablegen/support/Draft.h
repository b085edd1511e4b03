// The ops that are to replace one op.

#ifndef ODSGEN_DRAFT_H
#define ODSGEN_DRAFT_H

#include "Support.h"
#include "mlir/IR/PatternMatch.h"

namespace odsgen {
/// They wait in a block of their own, so that a rule that declines leaves nothing.
class Draft {
public:
  /// What the new ops get for operands and results: the types as they are, their LLVM
  /// forms where an op can take those, or the LLVM forms always.
  enum Stage { Rewrite, Lower, Convert, Retype };

  Draft(mlir::Location location, StringRef dialect, Stage stage);
  ~Draft();

  mlir::Operation *build(const OpInfo &info, const Fields &parts);
  /// Gives null, and raises, unless the op verifies.
  mlir::Operation *create(StringRef name, mlir::ValueRange operands, mlir::TypeRange results,
                          const mlir::NamedAttrList &attributes = {},
                          mlir::BlockRange successors = {});
  /// From the dialect `near`, or else the root's, or else the arithmetic dialect.
  mlir::Value constant(const Val &value, mlir::Type type, StringRef near = "");
  mlir::Value lowered(mlir::Value value);
  /// The values that a rule's right side stands for, one for each of the root's.
  llvm::SmallVector<mlir::Value> results(const Val &replacement, mlir::Operation *root);
  /// Inserts the ops. `remap` gives what `lowered` stood for.
  void commit(mlir::OpBuilder &into, llvm::MutableArrayRef<mlir::Value> results,
              llvm::function_ref<mlir::Value(mlir::Value)> remap = nullptr);

  Stage stage;
  mlir::OpBuilder builder;

private:
  void adapt(const OpInfo &info, Scope &scope);
  mlir::Value constantFrom(StringRef dialect, const Val &value, mlir::Type type);

  mlir::Location location;
  StringRef dialect;
  mlir::Block block;
  llvm::SmallPtrSet<mlir::Operation *, 4> placeholders;
};

/// The rule's right side for that op; none where the rule does not apply.
Val applyRule(const Rule &rule, const OpInfo &info, mlir::Operation *op);
List flatten(const Val &replacement);
} // namespace odsgen

#endif // ODSGEN_DRAFT_H
