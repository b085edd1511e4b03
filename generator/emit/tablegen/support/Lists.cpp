// The functions on lists, ranges, text and enums.

#include "Support.h"

#include <numeric>

namespace odsgen {
namespace fn {
static Val choices(const List &ranges) {
  Val found(ranges);
  found.tag = Val::Choices;
  return found;
}

Val between(In low, In high) { return choices(List(1, List{low, high})); }

Val either(const List &parts) {
  List ranges;
  for (In part : parts)
    llvm::append_range(ranges, part.is(Val::Choices) ? *part.items : List(1, List(1, part)));
  return choices(ranges);
}

Val as_list(In items) {
  if (!items.is(Val::Choices))
    return items.is(Val::Items) ? items : List(items.is(Val::None) ? 0 : 1, items);
  List found;
  for (In range : *items.items) {
    const List &ends = range.asList();
    if (ends.size() == 1) {
      found.push_back(ends[0]);
      continue;
    }
    if (Val(ends[1].asBig()) - ends[0] > longest)
      return undefined(show(items) + " is too long to go through");
    for (Val item = ends[0].asBig(); item <= ends[1] && !faulted(); item = item + 1)
      found.push_back(item);
  }
  return found;
}

Val contains(In items, In item) {
  if (items.is(Val::String))
    return items.asString().contains(item.asString());
  if (items.is(Val::Set))
    return isa(item, items);
  if (!items.is(Val::Choices))
    return count(items, item) > 0;
  for (In range : *items.items) {
    const List &ends = range.asList();
    if (ends.size() == 1 ? item == ends[0] : ends[0] <= item && item <= ends[1])
      return true;
  }
  return false;
}

Val length(In items) {
  if (items.is(Val::String))
    return int64_t(llvm::count_if(items.string, [](char byte) { return (byte & 0xC0) != 0x80; }));
  return int64_t(items.is(Val::Items) ? items.items->size() : !items.is(Val::None));
}

Val at(In items, In index) {
  int64_t size = items.asList().size(), place = index.asInt();
  if (place < -size || place >= size)
    return undefined("the index is past the end of the list");
  return items.asList()[place < 0 ? place + size : place];
}

Val concatenated(const List &lists) {
  List found;
  for (In list : lists)
    llvm::append_range(found, list.asList());
  return found;
}

Val each(In items, const Function &item, const Function &condition) {
  List found;
  Val all = items.is(Val::Choices) ? as_list(items) : items;
  for (In one : all.asList())
    if (!faulted() && (!condition || condition(one)))
      found.push_back(item(one));
  return found;
}

Val search(bool wanted, In items, const Function &item) {
  Val all = items.is(Val::Choices) ? as_list(items) : items;
  for (In one : all.asList())
    if (faulted() || bool(item(one)) == wanted)
      return wanted;
  return !wanted;
}

Val all_true(In items) {
  return search(false, items, [](In item) { return item; });
}
Val any_true(In items) {
  return search(true, items, [](In item) { return item; });
}
Val present(In value) { return !value.is(Val::None); }
Val count(In items, In item) { return int64_t(llvm::count(items.asList(), item)); }
Val indices(In number) { return as_list(between(0, Val(number.asBig()) - 1)); }
Val backwards(In items) { return List(items.asList().rbegin(), items.asList().rend()); }

Val total(In items) {
  return std::accumulate(items.asList().begin(), items.asList().end(), Val(0));
}

Val product(In items) {
  return std::accumulate(items.asList().begin(), items.asList().end(), Val(1), std::multiplies());
}

Val index_of(In items, In item) {
  const List &all = items.asList();
  auto found = llvm::find(all, item);
  return found == all.end() ? undefined(show(item) + " is not in the list")
                            : Val(int64_t(found - all.begin()));
}

static List::const_iterator cut(const List &items, In number) {
  int64_t size = items.size(), place = std::clamp(number, Val(-size), Val(size)).asInt();
  return items.begin() + std::clamp<int64_t>(place < 0 ? place + size : place, 0, size);
}
Val take(In items, In number) { return List(items.asList().begin(), cut(items.asList(), number)); }
Val drop(In items, In number) { return List(cut(items.asList(), number), items.asList().end()); }

Val repeat(In item, In times) {
  if (times > longest)
    return undefined("cannot repeat anything " + show(times) + " times");
  return List(times < 0 ? 0 : times.asInt(), item);
}

Val chunks(In items, In sizes) {
  if (total(sizes) != length(items) || search(true, sizes, [](In size) { return size < 0; }))
    return undefined(show(sizes) + " cannot divide " + show(length(items)) + " items");
  ArrayRef<Val> rest = items.asList();
  return each(sizes, [&](In size) -> Val {
    return std::exchange(rest, rest.drop_front(size.asInt())).take_front(size.asInt()).vec();
  });
}

Val starts_with(In text, In start) { return text.asString().starts_with(start.asString()); }
Val text(const List &parts) { return showAll(parts, ""); }
Val join(In items, In separator) {
  return showAll(items.asList(), separator ? separator.asString() : ", ");
}

Val has_flags(In flags, In wanted) { return flags && (flags | wanted) == flags; }

Val as_case(const EnumInfo &cases, In number) {
  return number.is(Val::None) ? number
                              : Val::caseOf(cases, number.integer.trunc(64).getZExtValue());
}

Val ordinal(In value) {
  if (!value.is(Val::Case))
    return undefined(show(value) + " is no case");
  return value.cases->isFlags ? value.integer : value.integer.trunc(64);
}
} // namespace fn
} // namespace odsgen
