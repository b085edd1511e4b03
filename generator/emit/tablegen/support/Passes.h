// What generated dialects tell about their passes.

#ifndef ODSGEN_PASSES_H
#define ODSGEN_PASSES_H

#include "Support.h"

namespace odsgen {
/// It has a `function`, or `steps`, or else rules.
struct PassInfo {
  struct OpRule {
    bool converts;
    /// Null where it is for every op that has the trait or the interface `mark`.
    const OpInfo *root;
    StringRef mark;
    Rule rule;
  };
  bool lowersDialect(StringRef name) const { return llvm::is_contained(lowers, name); }
  /// Whether the pass says that it leaves no such op.
  bool promises(mlir::Operation *op) const;

  StringRef flag, summary;
  void (*addDialect)(mlir::DialectRegistry &) = nullptr;
  LogicalResult (*function)(mlir::Operation *) = nullptr;
  std::optional<std::vector<StringRef>> steps;
  std::vector<StringRef> lowers, loweredInterfaces;
  std::vector<OpRule> rules;
  std::vector<TypeRule> typeRules;
};

/// To all that the op holds.
LogicalResult applyRules(const PassInfo &pass, mlir::Operation *root);
void registerPass(const PassInfo &info);
} // namespace odsgen

#endif // ODSGEN_PASSES_H
