// The parts of a pass of rules that convert types.

#ifndef ODSGEN_PASS_TYPES_H
#define ODSGEN_PASS_TYPES_H

#include "Draft.h"
#include "Passes.h"

namespace odsgen {
/// What a pass makes of a type or an attribute: one, several or none.
class PassConverter {
public:
  explicit PassConverter(const PassInfo &pass) : pass(pass) {}
  /// None where it stays as it is, and else a list.
  Val changed(const Val &subject, unsigned chain = 0);
  List parts(const Val &subject);
  List allParts(const Val &subjects);
  /// Whether a rule makes a list of it, be that of one type.
  bool isList(const Val &type) { return changed(type) && lists.contains(type.type); }

  const PassInfo &pass;

private:
  Val each(const List &subjects, unsigned chain);
  Val rebuilt(const Val &whole, unsigned chain);

  llvm::DenseMap<const void *, Val> known;
  llvm::DenseSet<mlir::Type> lists;
};

/// A type for a `TypeAttr`, since expressions have no such attribute.
Val unwrapped(mlir::Attribute attribute);
/// The types and attributes directly in one. The type of a number is no part of it.
List childrenOf(const Val &whole);
/// The types of the values that the op defines, and its attributes.
List mentionedBy(mlir::Operation *op);
StringRef dialectOf(const Val &subject);

/// It builds at the pass's types, but for an op that is yet to be converted itself.
class PassDraft : public Draft {
public:
  PassDraft(mlir::Operation *root, PassConverter &converter)
      : Draft(root, Rewrite), converter(converter) {}

  mlir::Value constant(const Val &value, mlir::Type type, StringRef near) override;
  Val lowered(const Val &value) override { return seen(value); }
  Val seen(const Val &bound) override;
  /// The root once for each part of its result, if it is an op that knows nothing of that type.
  Val repeated();

private:
  void prepare(const OpInfo &info, Fields &given) override;
  List converted(const Val &items) override;
  Values fitAll(const Val &items, mlir::TypeRange types, StringRef what) override;

  mlir::Value originalOf(const List &parts) const;
  bool keeps(const OpInfo &info, const Slot &slot, const Val &old);
  std::vector<List> groups(const List &values) const;
  Val forSlot(const OpInfo &info, const Slot &slot, const List &parts);

  PassConverter &converter;
};

/// Gives the pass's types to the ops that have no rule. Tells whether any changed.
llvm::FailureOr<bool> follow(mlir::Operation *root, PassConverter &converter);
} // namespace odsgen

#endif // ODSGEN_PASS_TYPES_H
