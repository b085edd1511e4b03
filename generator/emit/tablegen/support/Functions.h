// The functions that .ods expressions call, under the names of the Python runtime.

#ifndef ODSGEN_FUNCTIONS_H
#define ODSGEN_FUNCTIONS_H

#include "Values.h"

namespace odsgen::fn {
using In = const Val &;
/// The most items of a list that is made, and the most bits that a number grows by.
constexpr int64_t longest = 1 << 20;

// Forms of expression
Val known(StringRef name);
Val at(In items, In index);
Val concatenated(const List &lists);
Val each(In items, const Function &item, const Function &condition = nullptr);
/// `any` or `all` of a loop, which ends at the first item that decides it.
Val search(bool wanted, In items, const Function &item);
Val where(In among, const Function &condition);

// Numbers
Val as_signed(In value, In bits = {});
Val as_unsigned(In value, In bits = {});
Val magnitude(In value);
Val divide(In left, In right);
Val trunc_div(In left, In right);
Val trunc_rem(In left, In right);
Val ceil_div(In left, In right);
Val shl(In value, In places);
Val shr(In value, In places);
Val bit_and(In left, In right);
Val bit_or(In left, In right);
Val bit_xor(In left, In right);
Val power(In base, In exponent);
Val log2(In value);
Val popcount(In value);
Val to_float(In value);
Val floor(In value);
Val is_nan(In value);
Val least(const List &numbers);
Val most(const List &numbers);

// Lists, ranges, text and enums
Val length(In items);
Val present(In value);
Val all_true(In items);
Val any_true(In items);
Val total(In items);
Val product(In items);
Val contains(In items, In item);
Val count(In items, In item);
Val index_of(In items, In item);
Val take(In items, In number);
Val drop(In items, In number);
Val backwards(In items);
Val indices(In number);
Val repeat(In item, In times);
Val as_list(In items);
Val between(In low, In high);
Val either(const List &choices);
Val join(In items, In separator = {});
Val starts_with(In text, In start);
Val text(const List &parts);
Val has_flags(In flags, In wanted);
Val ordinal(In value);
Val as_case(const EnumInfo &cases, In number);

// Types
Val elem(In of);
Val bits(In of);
Val rank(In of);
Val shape(In of);
Val lanes(In of);
Val scalable(In of);
Val scalable_dims(In of);
Val strides(In of);
Val offset(In of);
Val space(In of);
Val inputs(In of);
Val outputs(In of);
Val has_identity_layout(In of);
Val widen(In of);
Val narrow(In of);
Val mask(In of);
Val with_elem(In of, In element);
Val integer(In width);
Val vector(In dims, In element, In scalable = {});
Val memref(In dims, In element);
Val tensor(In dims, In element);
Val complex_type(In element);
Val function_type(In inputs, In outputs);
Val lowered(In item);

// Sets of types
Val isa(In candidate, In allowed);
Val one_of(const List &sets);
Val family(In name);
Val vectors(In elements, In bits = {}, In lanes = {}, In scalable = {});
Val vector_of(In elements, In rank = {});
Val memref_of(In elements, In rank = {});
Val tensor_of(In elements, In rank = {});
Val complex_of(In elements);
Val like(In elements);
/// The LLVM types that members of `source` can become, on some target.
Val lowered_set(In source);

// Values and ops
Val member(In owner, In name);
Val types_of(In values);
Val value_of(In value);
Val attribute_number(In attribute);
Val attribute_numbers(In attribute);
Val is_constant(In value);
Val constant(In value, In type = {});
Val poison(In type);
Val same(In left, In right);
Val defining_op(In value);
Val defining_name(In value);
Val op_name(In op);
Val parent(In op);
Val operands(In op);
Val results(In op);
Val arguments(In owner);
Val yielded(In region);
Val blocks(In region);
Val is_empty(In region);
Val lookup(const List &userSymbolAndKinds);
Val is_instance(In op, In interface);
Val ask(const List &opInterfaceQuestionAndArguments);
Val behind(In value, In seeThrough);
Val bound(In value, In bounded, In name);
Val rewriter();

// Stock MLIR has no target description. As in `odsgen opt` without a target, every
// feature counts as present.
Val is_met(In needs);
Val all_of(const List &needs);
Val any_of(const List &needs);
Val target_value(const List &steps);
} // namespace odsgen::fn

#endif // ODSGEN_FUNCTIONS_H
