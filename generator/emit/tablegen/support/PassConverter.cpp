// What a pass makes of a type or an attribute.

#include "PassTypes.h"

namespace odsgen {
Val unwrapped(mlir::Attribute attribute) {
  auto holder = llvm::dyn_cast_if_present<mlir::TypeAttr>(attribute);
  return holder ? Val(holder.getValue()) : Val(attribute);
}

StringRef dialectOf(const Val &subject) {
  return (subject.type ? subject.type.getDialect() : subject.attribute.getDialect()).getNamespace();
}

static const ParametricInfo *definitionOf(const Val &instance) {
  return Registry::of(context()).parametrics.lookup(nameOf(instance));
}

List childrenOf(const Val &whole) {
  List found;
  auto addAttribute = [&](mlir::Attribute part) { found.push_back(unwrapped(part)); };
  auto addType = [&](mlir::Type part) { found.push_back(part); };
  if (const ParametricInfo *info = definitionOf(whole)) {
    for (auto [attr, value] : llvm::zip(info->parameters, info->read(whole)))
      if (mlir::Attribute stored = attr.store(value))
        addAttribute(stored);
  } else if (whole.type) {
    whole.type.walkImmediateSubElements(addAttribute, addType);
  } else if (dialectOf(whole) != "builtin" ||
             llvm::isa<mlir::ArrayAttr, mlir::DictionaryAttr>(whole.attribute)) {
    whole.attribute.walkImmediateSubElements(addAttribute, addType);
  }
  return found;
}

List mentionedBy(mlir::Operation *op) {
  List found = Val::listOf(op->getResultTypes()).asList();
  for (mlir::Region &region : op->getRegions())
    for (mlir::Block &block : region)
      llvm::append_range(found, block.getArgumentTypes());
  for (mlir::NamedAttribute entry : op->getAttrDictionary())
    found.push_back(unwrapped(entry.getValue()));
  return found;
}

List PassConverter::parts(const Val &subject) {
  Val found = changed(subject);
  return found ? found.asList() : List(1, subject);
}

List PassConverter::allParts(const Val &subjects) { return each(subjects.asList(), 0).asList(); }

Val PassConverter::each(const List &subjects, unsigned chain) {
  List found;
  for (const Val &subject : subjects)
    llvm::append_range(
        found, fn::as_list(changed(subject, chain) ? changed(subject, chain) : subject).asList());
  return found;
}

Val PassConverter::changed(const Val &subject, unsigned chain) {
  constexpr unsigned longestChain = 64, mostParts = 65536;
  const void *key =
      subject.type ? subject.type.getAsOpaquePointer() : subject.attribute.getAsOpaquePointer();
  if (pass.typeRules.empty() || !key || faulted())
    return {};
  if (auto found = known.find(key); found != known.end())
    return found->second;
  if (chain > longestChain)
    return invalid("the conversion of types does not end, at " + show(subject));
  Val made;
  for (const TypeRule &rule : pass.typeRules)
    if (made.is(Val::None) && trap([&] { made = rule.apply(subject); }))
      made = {};
  if (made.is(Val::None) || fn::as_list(made) == List(1, subject)) {
    // A struct of LLVM's may hold itself.
    known[key] = {};
    made = rebuilt(subject, chain);
    known.erase(key);
  }
  if (made.is(Val::None))
    return faulted() ? made : known[key] = made;
  Val found = each(fn::as_list(made).asList(), chain + 1);
  if (found.asList().size() > mostParts)
    invalid(show(subject) + " would be more than " + Twine(mostParts) + " values");
  if (made.is(Val::Items) || (made.type && isList(made)))
    lists.insert(subject.type);
  return faulted() ? Val() : known[key] = found;
}

/// With its parts converted; none where they stay as they are.
Val PassConverter::rebuilt(const Val &whole, unsigned chain) {
  List old = childrenOf(whole);
  if (llvm::none_of(old, [&](const Val &part) { return bool(changed(part, chain)); }))
    return {};
  if (llvm::isa_and_present<mlir::FunctionType>(whole.type))
    return fn::function_type(allParts(fn::inputs(whole)), allParts(fn::outputs(whole)));
  if (llvm::isa_and_present<mlir::TupleType>(whole.type))
    return fn::tuple_type(allParts(old));
  if (llvm::isa_and_present<mlir::ArrayAttr>(whole.attribute))
    return mlir::ArrayAttr::get(context(), as<llvm::SmallVector<mlir::Attribute>>(allParts(old)));

  auto one = [&](const Val &part) {
    List made = parts(part);
    return made.size() == 1
               ? made[0]
               : invalid(show(whole) + " holds one type where " + show(part) + " becomes (" +
                         showAll(made) + "); give the whole a `convert` rule");
  };
  Val found = whole;
  Fault fault = trap([&] {
    if (const ParametricInfo *info = definitionOf(whole)) {
      Fields parameters;
      for (auto [attr, value] : llvm::zip(info->parameters, info->read(whole)))
        if (mlir::Attribute stored = attr.store(value))
          parameters[attr.name] = one(unwrapped(stored));
      found = construct(info->name, parameters);
    } else if (auto memref = llvm::dyn_cast_if_present<mlir::BaseMemRefType>(whole.type)) {
      found =
          fn::with_space(fn::with_elem(whole, one(fn::elem(whole))), one(memref.getMemorySpace()));
    } else if (llvm::isa_and_present<mlir::ShapedType, mlir::ComplexType>(whole.type)) {
      found = fn::with_elem(whole, one(fn::elem(whole)));
      found = fn::encoding(whole) ? fn::with_encoding(found, one(fn::encoding(whole))) : found;
    } else {
      llvm::SmallVector<mlir::Attribute> attributes;
      llvm::SmallVector<mlir::Type> types;
      auto replace = [&](auto subject) -> Val {
        subject.walkImmediateSubElements(
            [&](mlir::Attribute part) { attributes.push_back(one(unwrapped(part)).asAttribute()); },
            [&](mlir::Type part) { types.push_back(one(part).asType()); });
        return faulted() ? nullptr : subject.replaceImmediateSubElements(attributes, types);
      };
      found = whole.type ? replace(whole.type) : replace(whole.attribute);
    }
  });
  if (fault.kind == Fault::Undefined)
    return invalid(show(whole) + " cannot be converted: " + fault.message);
  return fault ? raise(fault) : found;
}
} // namespace odsgen
