// What the models of upstream's interfaces share.

#ifndef ODSGEN_INTERFACES_H
#define ODSGEN_INTERFACES_H

#include "Support.h"

namespace odsgen {
/// An external model for any op. Upstream's default methods see the op as that interface.
template <typename Model, typename Interface>
using ModelOf = typename Interface::template ExternalModel<Model, Interface>;

/// An op's answers to one of the prelude's interfaces.
class Answers {
public:
  Answers(mlir::Operation *op, StringRef interface) : environment(op), op(op), name(interface) {}
  /// With what a data-flow analysis knows the operands to be.
  Answers &given(ArrayRef<mlir::Attribute> constants);

  /// None where it has no value.
  Val ask(StringRef question, const Val &argument = {});
  /// For an answer that upstream cannot do without. No value fails the pass.
  Val need(StringRef question, const Val &argument = {});
  /// An answer that is a run of the op's operands.
  mlir::MutableOperandRange operands(StringRef question);

private:
  Environment environment;
  mlir::Operation *op;
  StringRef name;
};

bool implements(mlir::OperationName op, StringRef interface);
/// It keeps `operandSegmentSizes` true, and so does `inner` the sizes in a list of lists.
mlir::MutableOperandRange
operandRange(mlir::Operation *op, StringRef slot, unsigned start, unsigned size,
             std::optional<mlir::MutableOperandRange::OperandSegment> inner = std::nullopt);

void attachCalls(mlir::RegisteredOperationName op, const OpInfo &info);
void attachControlFlow(mlir::RegisteredOperationName op, const OpInfo &info);
std::unique_ptr<mlir::DialectInterface> inlinerFor(mlir::Dialect *dialect);
} // namespace odsgen

#endif // ODSGEN_INTERFACES_H
