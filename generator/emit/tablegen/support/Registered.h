// What a generated dialect registers for each of its ops.

#ifndef ODSGEN_REGISTERED_H
#define ODSGEN_REGISTERED_H

#include "Formats.h"

namespace odsgen {
using OpParser = ParseResult (*)(mlir::OpAsmParser &, mlir::OperationState &);

ParseResult parseOp(mlir::OpAsmParser &parser, mlir::OperationState &state, OpParser parse);
LogicalResult verifyKinds(mlir::OperationName name, const mlir::NamedAttrList &attributes,
                          Emitter emitError);
/// As ODS stores them; null after an error.
mlir::Attribute verifiedProperties(StringRef name, ArrayRef<StringRef> declared,
                                   mlir::Attribute given, Emitter emitError);

/// The op, with odsgen's checks in place of those that ODS writes, which would speak first.
template <typename OpT> struct Registered : OpT {
  using OpT::OpT;
  static mlir::TypeID resolveTypeID() { return mlir::TypeID::get<OpT>(); }

  static LogicalResult verifyOp(mlir::Operation *op) { return OpT(op).verify(); }
  static mlir::OperationName::VerifyInvariantsFn getVerifyInvariantsFn() { return verifyOp; }

  static ParseResult parse(mlir::OpAsmParser &parser, mlir::OperationState &state) {
    return parseOp(parser, state, OpT::parse);
  }

  static LogicalResult verifyInherentAttrs(mlir::OperationName name,
                                           mlir::NamedAttrList &attributes, Emitter emitError) {
    return verifyKinds(name, attributes, emitError);
  }

  template <typename Properties>
  static LogicalResult setPropertiesFromAttr(Properties &properties, mlir::Attribute given,
                                             Emitter emitError) {
    given = verifiedProperties(OpT::getOperationName(), OpT::getAttributeNames(), given, emitError);
    return given ? OpT::setPropertiesFromAttr(properties, given, emitError) : llvm::failure();
  }
};

template <typename... Ops> void registerOps([[maybe_unused]] mlir::Dialect &dialect) {
  (mlir::RegisteredOperationName::insert<Registered<Ops>>(dialect), ...);
}
} // namespace odsgen

#endif // ODSGEN_REGISTERED_H
