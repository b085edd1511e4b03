// How values read in a message.

#include "Support.h"
#include "llvm/ADT/StringExtras.h"

#include <charconv>
#include <cmath>

namespace odsgen {
std::string showAll(const List &items, StringRef separator) {
  std::string text;
  for (const Val &item : items)
    text += (&item == items.data() ? "" : separator.str()) + show(item);
  return text;
}

std::string show(const Val &value) {
  std::string text;
  llvm::raw_string_ostream out(text);
  switch (value.tag) {
  case Val::None:
    return "nothing";
  case Val::Bool:
    return value ? "true" : "false";
  case Val::Int:
    if (value.integer.getBitWidth() == 64 && value.integer.isMinSignedValue())
      return "?";
    return llvm::toString(value.integer, 10, /*Signed=*/true);
  case Val::Float: {
    if (std::isnan(value.real))
      return "nan";
    char digits[32];
    double size = std::fabs(value.real);
    bool isPlain = size == 0 || (size >= 1e-4 && size < 1e16);
    auto format = isPlain ? std::chars_format::fixed : std::chars_format::scientific;
    text.assign(digits, std::to_chars(digits, std::end(digits), value.real, format).ptr);
    return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
  }
  case Val::String:
    return value.string;
  case Val::Case:
    return llvm::join(value.cases->names(value.integer.getZExtValue()), value.cases->separator);
  case Val::Type:
    out << value.type;
    return text;
  case Val::Attribute:
    out << value.attribute;
    return text;
  case Val::Value:
    return "a value of " + show(value.type);
  case Val::Op:
    return value.asOp()->getName().getStringRef().str();
  case Val::Items:
    return "[" + showAll(*value.items) + "]";
  case Val::Choices:
    for (const Val &range : *value.items)
      text += (text.empty() ? "" : " | ") + showAll(range.asList(), "..");
    return text;
  case Val::Set:
    return showAll(*value.items, value.test ? "" : " | ");
  default:
    return "something else";
  }
}

std::string plural(size_t count, StringRef noun) {
  return (Twine(count) + " " + noun + (count == 1 ? "" : "s")).str();
}

/// The letters in the longest run that both have, and likewise on each side of it.
static size_t sharedLetters(StringRef one, StringRef other) {
  for (size_t size = std::min(one.size(), other.size()); size; --size)
    for (size_t at = 0; at + size <= one.size(); ++at)
      if (size_t there = other.find(one.substr(at, size)); there != StringRef::npos)
        return size + sharedLetters(one.take_front(at), other.take_front(there)) +
               sharedLetters(one.substr(at + size), other.substr(there + size));
  return 0;
}

std::string didYouMean(StringRef name, const List &candidates) {
  constexpr size_t longestName = 200;
  std::tuple<bool, double, std::string> best;
  std::string wanted = name.lower();
  for (const Val &candidate : candidates) {
    std::string other = candidate.asString().lower();
    size_t letters = wanted.size() + other.size();
    double ratio = letters > longestName ? 0 : 2.0 * sharedLetters(other, wanted) / letters;
    bool isSwap = std::is_permutation(other.begin(), other.end(), wanted.begin(), wanted.end());
    if (ratio >= 0.6)
      best = std::max(best, {isSwap, ratio, candidate.string});
  }
  return std::get<double>(best) ? "; did you mean `" + std::get<std::string>(best) + "`?" : "";
}
} // namespace odsgen
