// The kinds of attribute: how each is stored and read.

#include "Support.h"
#include "llvm/ADT/StringExtras.h"

namespace odsgen {
using llvm::APInt;
using mlir::ArrayAttr;
using mlir::FloatAttr;
using mlir::IntegerAttr;

Val closed(Formula formula) {
  Scope nothing;
  return formula(nothing);
}

Kind Kind::itemKind() const {
  Formula word = [](Scope &) { return fn::integer(64); };
  return form == Dims ? Kind{Number, "an attribute of type i64", word} : item[0];
}

std::string Kind::attributeName() const {
  return form == Dialect || form == Named ? "#" + closed(value).string : "";
}

static mlir::Type numberType(const Kind &kind) {
  return (kind.form == Kind::Bool ? fn::integer(1) : closed(kind.value)).asType();
}

mlir::Type Kind::denseType() const {
  if (form != Array && form != Several && form != Dims)
    return nullptr;
  Kind one = itemKind();
  if ((one.form != Number && one.form != Bool) || numberType(one).isIndex())
    return nullptr;
  unsigned width = numberType(one).getIntOrFloatBitWidth();
  return width == 1 || width % 8 == 0 ? numberType(one) : nullptr;
}

bool Kind::itemsShowType() const {
  Kind one = itemKind();
  return one.form == Number && (form == List || numberType(one).isIndex());
}

static unsigned bytesOf(mlir::Type type) {
  return llvm::divideCeil(type.getIntOrFloatBitWidth(), 8);
}

static std::vector<mlir::Attribute> itemsOf(mlir::Attribute attribute) {
  if (auto list = llvm::dyn_cast<ArrayAttr>(attribute))
    return list.getValue().vec();
  auto dense = llvm::cast<mlir::DenseArrayAttr>(attribute);
  mlir::Type type = dense.getElementType();
  std::vector<mlir::Attribute> found;
  for (int64_t at = 0, size = bytesOf(type); at < dense.size(); ++at) {
    APInt bits(8 * size, 0);
    const char *data = dense.getRawData().data() + at * size;
    llvm::LoadIntFromMemory(bits, reinterpret_cast<const uint8_t *>(data), size);
    bits = bits.trunc(type.getIntOrFloatBitWidth());
    if (auto real = llvm::dyn_cast<mlir::FloatType>(type))
      found.push_back(FloatAttr::get(type, llvm::APFloat(real.getFloatSemantics(), bits)));
    else
      found.push_back(IntegerAttr::get(type, bits));
  }
  return found;
}

static mlir::Attribute packed(mlir::Type type, ArrayRef<mlir::Attribute> items) {
  unsigned size = bytesOf(type);
  std::vector<char> data(size * items.size());
  for (auto [at, item] : llvm::enumerate(items)) {
    auto real = llvm::dyn_cast<FloatAttr>(item);
    APInt bits = real ? real.getValue().bitcastToAPInt() : llvm::cast<IntegerAttr>(item).getValue();
    llvm::StoreIntToMemory(bits.zext(8 * size), reinterpret_cast<uint8_t *>(&data[at * size]),
                           size);
  }
  return mlir::DenseArrayAttr::get(context(), type, items.size(), data);
}

bool Kind::holds(mlir::Attribute attribute) const {
  using llvm::isa;
  switch (form) {
  case Attribute:
    return true;
  case Number:
  case Bool:
    return isa<IntegerAttr, FloatAttr>(attribute) &&
           llvm::cast<mlir::TypedAttr>(attribute).getType() == numberType(*this);
  case Unit:
    return isa<mlir::UnitAttr>(attribute);
  case String:
  case SymbolName:
    return isa<mlir::StringAttr>(attribute);
  case Symbol:
    return isa<mlir::SymbolRefAttr>(attribute);
  case FlatSymbol:
    return isa<mlir::FlatSymbolRefAttr>(attribute);
  case Type:
    return isa<mlir::TypeAttr>(attribute) && (!value || fn::isa(read(attribute), closed(value)));
  case Enum:
    return readCase(*cases, attribute).has_value();
  case Dialect:
  case Named:
    return nameOf(attribute) == attributeName();
  case Dictionary:
    return isa<mlir::DictionaryAttr>(attribute);
  case Elements:
    return isa<mlir::ElementsAttr>(attribute);
  case AffineMap:
    return isa<mlir::AffineMapAttr>(attribute);
  case AffineSet:
    return isa<mlir::IntegerSetAttr>(attribute);
  case AnyInteger:
    return isa<IntegerAttr>(attribute);
  case AnyFloat:
    return isa<FloatAttr>(attribute);
  case Typed:
    if (auto text = llvm::dyn_cast<mlir::StringAttr>(attribute))
      return !isa<mlir::NoneType>(text.getType());
    return isa<mlir::TypedAttr>(attribute);
  case Interface:
    return bool(fn::is_instance(attribute, closed(value)));
  case Union:
    return llvm::any_of(item, [&](const Kind &choice) { return choice.holds(attribute); });
  default:
    if (auto dense = llvm::dyn_cast<mlir::DenseArrayAttr>(attribute))
      return dense.getElementType() == denseType();
    return isa<ArrayAttr>(attribute) && !denseType() &&
           llvm::all_of(itemsOf(attribute), [&](auto one) { return item[0].holds(one); });
  }
}

Val Kind::read(mlir::Attribute attribute) const {
  switch (form) {
  case Number: {
    Val number = numberOf(attribute, numberType(*this));
    return number.width == 1 ? fn::as_unsigned(number) : number.width ? number.integer : number;
  }
  case Bool:
    return llvm::cast<mlir::BoolAttr>(attribute).getValue();
  case Unit:
    return true;
  case String:
  case SymbolName:
    return llvm::cast<mlir::StringAttr>(attribute).getValue();
  case Symbol:
  case FlatSymbol: {
    auto symbol = llvm::cast<mlir::SymbolRefAttr>(attribute);
    std::string path = symbol.getRootReference().str();
    for (mlir::FlatSymbolRefAttr step : symbol.getNestedReferences())
      path += "::@" + step.getValue().str();
    return path;
  }
  case Type:
    return llvm::cast<mlir::TypeAttr>(attribute).getValue();
  case Enum:
    return Val::caseOf(*cases, readCase(*cases, attribute).value_or(0));
  case Array:
  case List:
  case Several:
  case Dims:
    return fn::each(Val::listOf(itemsOf(attribute)),
                    [&](const Val &one) { return itemKind().read(one.attribute); });
  default:
    return attribute;
  }
}

static bool fits(const Val &number, mlir::Type type) {
  if (!type.isIntOrIndex())
    return number.isNumber();
  Val width = type.isIndex() ? Val(64) : fn::bits(type);
  return number.isInteger() &&
         ((!type.isUnsignedInteger() && fn::as_signed(number, width) == number.integer) ||
          (!type.isSignedInteger() && fn::as_unsigned(number, width) == number.integer));
}

/// Null for a value that it cannot hold.
mlir::Attribute Kind::store(const Val &given) const {
  if (given.is(Val::Attribute) || given.is(Val::Type))
    return given.asAttribute();
  switch (form) {
  case Number:
  case Bool:
    return fits(given, numberType(*this)) ? constantOf(given, numberType(*this)) : nullptr;
  case Unit:
    return mlir::UnitAttr::get(context());
  case String:
  case SymbolName:
    return mlir::StringAttr::get(context(), given.asString());
  case Symbol:
  case FlatSymbol: {
    llvm::SmallVector<mlir::FlatSymbolRefAttr> path;
    for (StringRef step : llvm::split(given.asString(), "::@"))
      path.push_back(mlir::FlatSymbolRefAttr::get(context(), step));
    return mlir::SymbolRefAttr::get(path[0].getAttr(), ArrayRef(path).drop_front());
  }
  case Enum:
    return storeCase(*cases, given);
  case Array:
  case List:
  case Several:
  case Dims: {
    std::vector<mlir::Attribute> items;
    for (const Val &one : given.asList())
      if (!items.emplace_back(itemKind().store(one)) ||
          (denseType() && !itemKind().holds(items.back())))
        return nullptr;
    return denseType() ? packed(denseType(), items) : ArrayAttr::get(context(), items);
  }
  case Union: {
    // The first choice for values of its sort, or else any that takes it.
    mlir::Attribute found;
    for (const Kind &choice : item) {
      mlir::Attribute stored;
      if ((choice.form == Unit && !(given.is(Val::Bool) && given)) ||
          trap([&] { stored = choice.store(given); }) || !stored)
        continue;
      if (choice.read(stored).tag == given.tag)
        return stored;
      found = found ? found : stored;
    }
    return found;
  }
  default:
    return nullptr;
  }
}

Val isKind(const Val &attribute, const Kind &kind) {
  return (attribute.is(Val::Attribute) || attribute.is(Val::Type)) &&
         kind.holds(attribute.asAttribute());
}

Val asKind(const Val &attribute, const Kind &kind) {
  return isKind(attribute, kind) ? kind.read(attribute.asAttribute())
                                 : unknown(show(attribute) + " is not " + kind.text.str());
}
} // namespace odsgen
