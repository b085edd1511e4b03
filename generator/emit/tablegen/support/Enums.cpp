// How an enum's case is stored and read.

#include "Support.h"
#include "llvm/ADT/StringExtras.h"

namespace odsgen {
using mlir::IntegerAttr;

const EnumInfo::Case *EnumInfo::find(StringRef wanted) const {
  auto found = llvm::find_if(cases, [&](const Case &one) { return one.name == wanted; });
  return found == cases.end() ? nullptr : &*found;
}

std::vector<StringRef> EnumInfo::names(uint64_t value) const {
  for (const Case &one : cases)
    if (one.value == value)
      return {one.name};
  std::vector<Case> groups = cases;
  llvm::stable_sort(groups, [](const Case &one, const Case &other) {
    return llvm::popcount(one.value) > llvm::popcount(other.value);
  });
  std::vector<StringRef> found;
  for (const Case &group : groups)
    if (isFlags && group.value && (value & group.value) == group.value) {
      found.push_back(group.name);
      value &= ~group.value;
    }
  return value ? std::vector<StringRef>() : found;
}

std::optional<uint64_t> readCase(const EnumInfo &info, mlir::Attribute attribute) {
  if (info.storage[0] != '#') {
    auto number = llvm::dyn_cast<IntegerAttr>(attribute);
    if (!number || literal(info.storage) != number.getType())
      return std::nullopt;
    for (uint64_t value :
         {number.getValue().getLimitedValue(), number.getValue().sextOrTrunc(64).getZExtValue()})
      if (!info.names(value).empty())
        return value;
    return std::nullopt;
  }
  if (nameOf(attribute) != info.storage)
    return std::nullopt;
  if (info.read)
    return info.read(attribute);
  // Another dialect's class is not at hand, but its text is.
  std::string text = show(attribute);
  llvm::SmallVector<StringRef> words;
  llvm::SplitString(StringRef(text).substr(info.storage.size()), words, "<>()[]{},|:=\" ");
  uint64_t value = 0;
  for (StringRef word : words)
    value |= info.find(word) ? info.find(word)->value : 0;
  return value;
}

mlir::Attribute storeCase(const EnumInfo &info, const Val &given) {
  uint64_t value = given.integer.getLimitedValue();
  if (given.is(Val::Case) && given.cases != &info && (value || !info.isFlags)) {
    std::vector<StringRef> names = given.cases->names(std::exchange(value, 0));
    for (StringRef name : names) {
      if (!info.find(name))
        return nullptr;
      value |= info.find(name)->value;
    }
  }
  if ((!given.is(Val::Case) && !given.isInteger()) || info.names(value).empty())
    return nullptr;
  if (info.store)
    return info.store(context(), value);
  if (info.storage[0] != '#')
    return constantOf(int64_t(value), literal(info.storage).asType());
  auto [dialect, name] = info.storage.split('.');
  std::string text = show(Val::caseOf(info, value));
  return literal((dialect + "<" + name + info.before + text + info.after + ">").str()).attribute;
}

mlir::Attribute attributeFor(const Val &value) {
  if (value.is(Val::Case))
    return storeCase(*value.cases, value);
  if (value.isInteger())
    return constantOf(value, fn::integer(64).type);
  return value.is(Val::String) ? mlir::StringAttr::get(context(), value.string)
                               : value.asAttribute();
}

Val caseOrAttribute(mlir::Attribute attribute) {
  const EnumInfo *cases = Registry::of(context()).enums.lookup(nameOf(attribute));
  return cases ? Val::caseOf(*cases, readCase(*cases, attribute).value_or(0)) : Val(attribute);
}
} // namespace odsgen
