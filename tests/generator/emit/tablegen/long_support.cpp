// The externs of long.ods. long_support.py has the same in Python.

#include "LongDialect.h"

namespace mlir::long_ {
bool is_prime(int64_t n) {
  for (int64_t d = 2; d < std::min<int64_t>(n, 1000); ++d)
    if (n % d == 0)
      return false;
  return n > 1;
}

bool is_lucky(StringRef name, ArrayRef<int64_t> sizes) {
  return name != "friday" || sizes[0] != 3;
}

ParseResult parseTwice(OpAsmParser &parser, IntegerAttr &value) {
  int64_t half = 0;
  ParseResult outcome = parser.parseInteger(half);
  value = parser.getBuilder().getI64IntegerAttr(2 * half);
  return outcome;
}

void printTwice(OpAsmPrinter &printer, Operation *, IntegerAttr value) {
  printer << (value.getInt() >> 1);
}
} // namespace mlir::long_
