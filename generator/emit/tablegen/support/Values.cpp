// Values.

#include "Support.h"

namespace odsgen {
using llvm::APInt;

Val::Val() = default;
Val::Val(const Val &) = default;
Val &Val::operator=(const Val &) = default;
Val::~Val() = default;
Val::Val(bool flag) : tag(Bool), integer(64, flag) {}
Val::Val(int64_t number) : tag(Int), integer(64, number, /*isSigned=*/true) {}
Val::Val(uint64_t number) : Val(APInt(65, number)) {}
Val::Val(const APInt &number)
    : tag(Int), integer(number.sextOrTrunc(std::max(64u, number.getSignificantBits()))) {}
Val::Val(double number) : tag(Float), real(number) {}
Val::Val(StringRef text) : tag(String), string(text.str()) {}
Val::Val(mlir::Type type) : tag(type ? Type : None), type(type) {}
Val::Val(mlir::Attribute attribute) : tag(attribute ? Attribute : None), attribute(attribute) {}
Val::Val(mlir::Value value)
    : tag(value ? Value : None), type(value ? value.getType() : nullptr), value(value) {}
Val::Val(mlir::Operation *op) : tag(op ? Op : None), pointer(op) {}
Val::Val(mlir::Region *region) : tag(region ? Region : None), pointer(region) {}
Val::Val(mlir::Block *block) : tag(block ? Block : None), pointer(block) {}
Val::Val(List items) : tag(Items), items(std::make_shared<List>(std::move(items))) {}

Val Val::caseOf(const EnumInfo &cases, uint64_t number) {
  Val found(number);
  found.tag = Case;
  found.cases = &cases;
  return found;
}

Val Val::bitsOf(const APInt &bits, bool isUnsigned) {
  Val found(isUnsigned ? bits.zext(bits.getBitWidth() + 1) : bits);
  found.width = bits.getBitWidth();
  return found;
}

Val Val::typed(mlir::Type type) {
  Val found(type);
  found.tag = Value;
  return found;
}

Val::operator bool() const { return isInteger() ? !integer.isZero() : tag != None; }

static bool expect(const Val &found, bool isRight, StringRef wanted) {
  if (!isRight)
    undefined(Twine(found.is(Val::None) ? "an absent value" : show(found)) + " is not " + wanted);
  return isRight;
}

APInt Val::asBig() const {
  return expect(*this, isInteger(), "an integer") ? integer : APInt(64, 1);
}

int64_t Val::asInt() const {
  APInt big = asBig();
  return expect(*this, big.isSignedIntN(64), "an integer of 64 bits") ? big.getSExtValue() : 1;
}

double Val::asFloat() const {
  if (is(Float))
    return real;
  llvm::APFloat rounded(0.0);
  rounded.convertFromAPInt(asBig(), /*IsSigned=*/true, llvm::APFloat::rmNearestTiesToEven);
  return rounded.convertToDouble();
}

StringRef Val::asString() const {
  expect(*this, is(String), "a string");
  return string;
}

mlir::Type Val::asType() const {
  return expect(*this, is(Type), "a type") ? type : mlir::IntegerType::get(context(), 1);
}

const List &Val::asList() const {
  static const List empty;
  return expect(*this, is(Items), "a list") ? *items : empty;
}

mlir::Attribute Val::asAttribute() const {
  if (is(Type))
    return mlir::TypeAttr::get(type);
  expect(*this, is(Attribute) || is(None), "an attribute");
  return attribute;
}

mlir::Value Val::asValue() const {
  expect(*this, bool(value), "an SSA value");
  return value;
}

template <typename T> static T *pointerOf(const Val &found, Val::Tag tag, StringRef wanted) {
  return expect(found, found.is(tag), wanted) ? static_cast<T *>(found.pointer) : nullptr;
}

mlir::Operation *Val::asOp() const { return pointerOf<mlir::Operation>(*this, Op, "an op"); }
mlir::Block *Val::asBlock() const { return pointerOf<mlir::Block>(*this, Block, "a block"); }
mlir::Region *Val::asRegion() const { return pointerOf<mlir::Region>(*this, Region, "a region"); }
mlir::OpBuilder *Val::asBuilder() const {
  return pointerOf<mlir::OpBuilder>(*this, Builder, "a rewriter");
}
} // namespace odsgen
