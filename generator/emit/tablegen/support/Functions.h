// What operators and special forms become. Builtins.h, which is generated, declares the
// functions and members of the language.

#ifndef ODSGEN_FUNCTIONS_H
#define ODSGEN_FUNCTIONS_H

#include "Builtins.h"

namespace odsgen::fn {
/// The most items of a list that is made, and the most bits that a number grows by.
constexpr int64_t longest = 1 << 20;

// Forms of expression
Val known(StringRef name);
Val at(In items, In index);
Val concatenated(const List &lists);
Val each(In items, const Function &item, const Function &condition = nullptr);
/// `any` or `all` of a loop, which ends at the first item that decides it.
Val search(bool wanted, In items, const Function &item);
Val where(In among, const Function &condition, const List &description);

// Numbers
Val divide(In left, In right);
Val least(const List &numbers);
Val most(const List &numbers);

// Lists, ranges, text and enums
Val as_list(In items);
Val between(In low, In high);
Val either(const List &choices);
Val text(const List &parts);
Val as_case(const EnumInfo &cases, In number);

// Sets of types
Val one_of(const List &sets);
Val family(In name);
Val implementers(In interface);
/// The LLVM types that members of `source` can become, on some target.
Val lowered_set(In source);

// Values and ops
Val member(In owner, In name);
Val same(In left, In right);
Val defining_name(In value);
Val lookup(const List &userSymbolAndKinds);
Val is_instance(In subject, In interface);
Val ask(const List &subjectInterfaceQuestionAndArguments);
Val behind(In value, In seeThrough);
Val bound(In value, In bounded, In name);
Val rewriter();

// Regions
/// Each parameter is its name, whether it is variadic, and its type if that is stated. The body
/// gets a list: the `do` itself, and then its arguments.
Val lambda(const List &parameters, Function body);
Val splice(const List &bodyAndArguments);
Val one_value(In items);
Val values_of(In items);

// Stock MLIR has no target description. As in `odsgen opt` without a target, every
// feature counts as present.
Val is_met(In needs);
Val all_of(const List &needs);
Val any_of(const List &needs);
Val target_value(const List &steps);
} // namespace odsgen::fn

#endif // ODSGEN_FUNCTIONS_H
