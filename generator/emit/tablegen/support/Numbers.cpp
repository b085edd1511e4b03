// Operators, and the functions on numbers. An integer has no limit.

#include "Support.h"

#include <cmath>

namespace odsgen {
using llvm::APInt;

/// Both in one width, with room for their product.
static std::pair<APInt, APInt> aligned(const Val &left, const Val &right) {
  APInt one = left.asBig(), other = right.asBig();
  unsigned width = one.getBitWidth() + other.getBitWidth();
  return {one.sext(width), other.sext(width)};
}

static bool hasFloat(const Val &left, const Val &right) {
  return left.is(Val::Float) || right.is(Val::Float);
}

bool operator==(const Val &left, const Val &right) {
  if (left.isNumber() && right.isNumber()) {
    if (hasFloat(left, right))
      return left.asFloat() == right.asFloat();
    if (!left.width && right.width)
      return right == left;
    auto [one, other] = aligned(left, right);
    if (!left.width)
      return one == other;
    bool fits = other.isNegative() ? other.isSignedIntN(left.width) : other.isIntN(left.width);
    if (fits || right.width == left.width)
      return one.sextOrTrunc(left.width) == other.sextOrTrunc(left.width);
    return one == other;
  }
  if (left.tag != right.tag)
    return false;
  if (left.items)
    return *left.items == *right.items && left.type == right.type;
  return APInt::isSameValue(left.integer, right.integer) && left.string == right.string &&
         left.type == right.type && left.attribute == right.attribute &&
         left.value == right.value && left.pointer == right.pointer;
}

bool isIdentical(const Val &left, const Val &right) {
  return left == right &&
         (!left.is(Val::Float) || std::signbit(left.real) == std::signbit(right.asFloat()));
}

bool operator<(const Val &left, const Val &right) {
  if (hasFloat(left, right))
    return left.asFloat() < right.asFloat();
  auto [one, other] = aligned(left, right);
  return one.slt(other);
}

bool operator<=(const Val &left, const Val &right) {
  return hasFloat(left, right) ? left.asFloat() <= right.asFloat() : !(right < left);
}

template <typename Operator>
static Val arithmetic(const Val &left, const Val &right, Operator apply) {
  if (hasFloat(left, right))
    return apply(left.asFloat(), right.asFloat());
  auto [one, other] = aligned(left, right);
  // It is exact. The width of a constant's bits is kept for `signed`, `unsigned` and `==`.
  Val found(apply(one, other));
  found.width = std::max(left.width, right.width);
  return found;
}

Val operator+(const Val &left, const Val &right) {
  if (left.is(Val::Items))
    return fn::concatenated({left, right});
  if (left.is(Val::String))
    return left.string + right.asString().str();
  return arithmetic(left, right, std::plus());
}
Val operator-(const Val &left, const Val &right) { return arithmetic(left, right, std::minus()); }
Val operator*(const Val &left, const Val &right) {
  return arithmetic(left, right, std::multiplies());
}

Val operator-(const Val &operand) {
  return operand.is(Val::Float) ? Val(-operand.real) : 0 - operand;
}

Val operator/(const Val &left, const Val &right) { return fn::divide(left.asFloat(), right); }

Val operator%(const Val &left, const Val &right) {
  if (!hasFloat(left, right))
    return Val(left.asBig()) - Val(right.asBig()) * fn::divide(left, right);
  double divisor = right.asFloat(), rest = std::fmod(left.asFloat(), divisor);
  if (divisor == 0)
    return undefined("division by zero");
  if (rest == 0)
    return std::copysign(0.0, divisor);
  return (rest < 0) != (divisor < 0) ? rest + divisor : rest;
}

Val operator|(const Val &left, const Val &right) {
  if (!left.is(Val::Case) || !right.is(Val::Case))
    return undefined("`|` takes flags");
  return Val::caseOf(*left.cases, left.integer.getZExtValue() | right.integer.getZExtValue());
}

namespace fn {
static Val quotient(In left, In right, APInt::Rounding rounding) {
  auto [one, other] = aligned(left, right);
  if (other.isZero())
    return undefined("division by zero");
  return llvm::APIntOps::RoundingSDiv(one, other, rounding);
}

Val divide(In left, In right) {
  if (!hasFloat(left, right))
    return quotient(left, right, APInt::Rounding::DOWN);
  double divisor = right.asFloat();
  return divisor == 0 ? undefined("division by zero") : Val(left.asFloat() / divisor);
}
Val trunc_div(In left, In right) { return quotient(left, right, APInt::Rounding::TOWARD_ZERO); }
Val ceil_div(In left, In right) { return quotient(left, right, APInt::Rounding::UP); }
Val trunc_rem(In left, In right) {
  return Val(left.asBig()) - Val(right.asBig()) * trunc_div(left, right);
}

static Val reading(In value, In bits, bool isUnsigned) {
  APInt number = value.asBig();
  int64_t width = bits ? bits.asInt() : value.width;
  if (width < 0 || width > mlir::IntegerType::kMaxWidth || (!width && isUnsigned && value < 0))
    return undefined(show(value) + " has no width to be read in");
  return width ? Val::bitsOf(number.sextOrTrunc(width), isUnsigned).integer : number;
}
Val as_signed(In value, In bits) { return reading(value, bits, /*isUnsigned=*/false); }
Val as_unsigned(In value, In bits) { return reading(value, bits, /*isUnsigned=*/true); }

Val magnitude(In value) {
  return value.is(Val::Float) ? Val(std::fabs(value.real)) : aligned(value, 0).first.abs();
}

Val shl(In value, In places) {
  if (places < 0 || places > longest)
    return undefined("cannot shift by " + show(places));
  APInt number = value.asBig();
  return number.sext(number.getBitWidth() + places.asInt()).shl(places.asInt());
}

Val shr(In value, In places) {
  if (places < 0)
    return undefined("cannot shift by " + show(places));
  APInt number = value.asBig();
  return number.ashr(places.asBig().getLimitedValue(number.getBitWidth()));
}

Val bit_and(In left, In right) { return std::apply(std::bit_and(), aligned(left, right)); }
Val bit_or(In left, In right) { return std::apply(std::bit_or(), aligned(left, right)); }
Val bit_xor(In left, In right) { return std::apply(std::bit_xor(), aligned(left, right)); }

Val power(In base, In exponent) {
  std::string refusal = "cannot raise " + show(base) + " to the power " + show(exponent);
  if (hasFloat(base, exponent)) {
    double one = base.asFloat(), other = exponent.asFloat(), result = std::pow(one, other);
    bool isLost = std::isfinite(one) && std::isfinite(other) && !std::isfinite(result);
    return isLost ? undefined(refusal) : Val(result);
  }
  Val size = int64_t(magnitude(base).asBig().getActiveBits());
  if (exponent < 0 || size * exponent > longest)
    return undefined(refusal);
  Val result = 1, square = base.asBig();
  for (APInt rest = exponent.asBig(); !rest.isZero(); rest.lshrInPlace(1)) {
    result = rest[0] ? result * square : result;
    square = rest.isOne() ? square : square * square;
  }
  return result;
}

Val log2(In value) {
  if (value <= 0)
    return undefined(show(value) + " has no logarithm");
  return int64_t(value.asBig().logBase2());
}

Val popcount(In value) {
  if (value < 0)
    return undefined("read a constant with `unsigned` to count its bits");
  return int64_t(value.asBig().popcount());
}

Val to_float(In value) { return value.asFloat(); }
Val is_nan(In value) { return bool(std::isnan(value.asFloat())); }

Val floor(In value) {
  if (!value.is(Val::Float))
    return value.asBig();
  if (!std::isfinite(value.real))
    return undefined(show(value) + " has no floor");
  constexpr unsigned widestDouble = 1025;
  return llvm::APIntOps::RoundDoubleToAPInt(std::floor(value.real), widestDouble);
}

static Val extreme(const List &given, bool wantsMost) {
  Val numbers = given.size() == 1 ? as_list(given[0]) : Val(given);
  Val best = at(numbers, 0);
  for (In number : numbers.asList())
    best = (wantsMost ? number > best : number < best) ? number : best;
  return best;
}
Val least(const List &numbers) { return extreme(numbers, /*wantsMost=*/false); }
Val most(const List &numbers) { return extreme(numbers, /*wantsMost=*/true); }
} // namespace fn
} // namespace odsgen
