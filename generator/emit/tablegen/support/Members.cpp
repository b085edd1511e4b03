// What an expression can ask of a value, a region or an op.

#include "Support.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/SymbolTable.h"
#include "llvm/ADT/StringExtras.h"

namespace odsgen {
using mlir::Attribute;
using mlir::Operation;

Val numberOf(Attribute attribute, mlir::Type type) {
  if (auto dense = llvm::dyn_cast<mlir::DenseElementsAttr>(attribute)) {
    if (dense.empty() || !dense.isSplat())
      return unknown("not a splat");
    attribute = dense.getSplatValue<Attribute>();
  }
  if (auto real = llvm::dyn_cast<mlir::FloatAttr>(attribute))
    return real.getType().getIntOrFloatBitWidth() > 64 ? unknown("a double would lose bits")
                                                       : Val(real.getValueAsDouble());
  auto number = llvm::dyn_cast<mlir::IntegerAttr>(attribute);
  if (!number)
    return unknown("not one number");
  if (!type.isIntOrIndex())
    return number.getValue();
  return Val::bitsOf(number.getValue().sextOrTrunc(fn::bits(type).asInt()),
                     type.isUnsignedInteger());
}

Attribute constantOf(const Val &value, mlir::Type type) {
  if (value.is(Val::Attribute))
    return value.attribute;
  auto shaped = llvm::dyn_cast<mlir::ShapedType>(type);
  mlir::Type element = shaped ? shaped.getElementType() : type;
  std::vector<Attribute> lanes;
  Val numbers = fn::as_list(value);
  for (const Val &lane : numbers.asList())
    if (llvm::isa<mlir::FloatType>(element) && lane.isNumber())
      lanes.push_back(mlir::FloatAttr::get(element, lane.asFloat()));
    else if (element.isIntOrIndex() && lane.isInteger())
      lanes.push_back(mlir::IntegerAttr::get(
          element,
          lane.integer.sextOrTrunc(element.isIndex() ? 64 : element.getIntOrFloatBitWidth())));
  size_t most = !shaped ? 1 : shaped.hasStaticShape() ? shaped.getNumElements() : 0;
  if (!most || lanes.size() != numbers.asList().size() ||
      (lanes.size() != 1 && lanes.size() != most))
    return undefined(show(value) + " is not a value of " + show(type)).attribute;
  return shaped ? mlir::DenseElementsAttr::get(shaped, lanes) : lanes[0];
}

static Attribute foldedValue(mlir::Value value) {
  Environment &environment = Environment::current();
  if (environment.folded)
    for (auto [operand, known] :
         llvm::zip(environment.folded->getOperands(), environment.constants))
      if (operand == value && known)
        return known;
  Attribute found;
  return value && mlir::matchPattern(value, mlir::m_Constant(&found)) ? found : nullptr;
}

/// To upstream, poison is a constant.
static Attribute constantBehind(const Val &given) {
  Attribute found = foldedValue(given.value);
  return found && found.getDialect().getNamespace() != "ub" ? found : nullptr;
}

namespace fn {
Val types_of(In values) {
  return each(as_list(values), [](In value) { return member(value, "type"); });
}

Val has_one_use(In value) { return value.asValue() && value.value.hasOneUse(); }
/// The number of a `const`, which becomes an op only once another op uses it.
static Val unbuilt(In value) { return value.is(Val::Constant) ? value.items->front() : Val(); }

Val is_constant(In value) { return present(unbuilt(value)) || constantBehind(value); }

Val value_of(In value) {
  if (present(unbuilt(value)))
    return unbuilt(value);
  Attribute found = value.asValue() ? constantBehind(value) : nullptr;
  if (!found)
    return unknown("not a constant");
  if (llvm::isa<mlir::IntegerAttr, mlir::FloatAttr, mlir::DenseElementsAttr>(found))
    return numberOf(found, elem(value.type).asType());
  const OpInfo *info = infoOf(value.value.getDefiningOp());
  return info && info->has("ConstantLike") ? info->attributes[0].read(found) : Val(found);
}

Val attribute_number(In given) {
  if (!llvm::isa_and_present<mlir::IntegerAttr, mlir::FloatAttr, mlir::DenseElementsAttr>(
          given.attribute))
    return undefined(show(given) + " is not a number");
  return numberOf(given.attribute, elem(member(given, "type")).asType());
}

Val attribute_numbers(In given) {
  auto dense = llvm::dyn_cast_if_present<mlir::DenseElementsAttr>(given.attribute);
  if (!dense)
    return given ? undefined(show(given) + " is not dense elements") : Val(List());
  return each(Val::listOf(dense.getValues<Attribute>()), [](In item) {
    Val number = attribute_number(item);
    return number.isInteger() ? Val(number.integer) : number;
  });
}

Val constant(In value, In type) {
  Val found(List(1, value));
  found.tag = Val::Constant;
  found.type = type ? type.asType() : nullptr;
  return found;
}

Val poison(In type) { return constant({}, type); }

Val same(In left, In right) {
  if (!right.is(Val::Constant))
    return left.is(Val::Constant) ? same(right, left) : Val(left == right);
  Val found, wanted = right.items->front();
  Fault fault =
      trap([&] { found = left.is(Val::Constant) ? left.items->front() : value_of(left); });
  return !fault && isIdentical(found, wanted);
}

Val defining_op(In value) {
  Operation *op = value.value ? value.value.getDefiningOp() : nullptr;
  return op ? Val(op) : unknown("no op defines the value");
}

Val op_name(In op) { return op.asOp() ? show(op) : ""; }
Val defining_name(In value) {
  return value.value && !value.value.getDefiningOp() ? Val(std::string())
                                                     : op_name(defining_op(value));
}
Val operands(In op) {
  List found;
  for (mlir::OpOperand &use :
       op.asOp() ? op.asOp()->getOpOperands() : llvm::MutableArrayRef<mlir::OpOperand>())
    found.emplace_back(use.get()).use = &use;
  return Environment::current().search.swapped.contains(op.asOp()) ? backwards(found) : found;
}
Val results(In op) { return op.asOp() ? Val::listOf(op.asOp()->getResults()) : Val(); }
Val is_empty(In region) { return region.asRegion() && region.asRegion()->empty(); }

Val parent(In op) {
  Operation *found = op.asOp() ? op.asOp()->getParentOp() : nullptr;
  return found ? Val(found) : unknown("the op has no parent yet");
}

Val blocks(In region) {
  return region.asRegion() ? Val::listOf(llvm::make_pointer_range(*region.asRegion())) : Val();
}

Val arguments(In owner) {
  if (owner.is(Val::Region))
    return is_empty(owner) ? unknown("the region is empty") : arguments(&owner.asRegion()->front());
  return owner.asBlock() ? Val::listOf(owner.asBlock()->getArguments()) : Val();
}

Val yielded(In region) {
  if (!region.asRegion() || is_empty(region) || region.asRegion()->back().empty())
    return unknown("the region is empty");
  return operands(&region.asRegion()->back().back());
}

/// An attribute of an op that no .ods file here defines.
static Val plainly(Operation *op, StringRef name) {
  Attribute found = op->getAttr(name);
  if (!found)
    return unknown(Twine(show(op)) + " has no `" + name + "`");
  if (auto number = llvm::dyn_cast<mlir::IntegerAttr>(found))
    return llvm::isa<mlir::BoolAttr>(found) ? Val(!number.getValue().isZero()) : number.getValue();
  for (Kind::Form form : {Kind::Type, Kind::String, Kind::Symbol, Kind::Unit})
    if (Kind{form, ""}.holds(found))
      return Kind{form, ""}.read(found);
  return found;
}

Val member(In owner, In which) {
  using Readers = std::map<StringRef, Val (*)(In)>;
  static const std::map<Val::Tag, Readers> readers = {
      {Val::Type,
       {{"elem", elem},
        {"bits", bits},
        {"rank", rank},
        {"shape", shape},
        {"lanes", lanes},
        {"scalable", scalable},
        {"scalable_dims", scalable_dims},
        {"strides", strides},
        {"offset", offset},
        {"space", space},
        {"memory_space", memory_space},
        {"encoding", encoding},
        {"types", item_types},
        {"inputs", inputs},
        {"outputs", outputs}}},
      {Val::Value, {{"value", value_of}, {"op", defining_op}}},
      {Val::Region,
       {{"yielded", yielded},
        {"is_empty", is_empty},
        {"arguments", arguments},
        {"blocks", blocks}}},
      {Val::Block, {{"arguments", arguments}}},
      {Val::Op,
       {{"operands", operands}, {"results", results}, {"name", op_name}, {"parent", parent}}},
      {Val::Items, {{"type", types_of}}}};
  StringRef name = which.asString();
  if (owner.is(Val::Type) || owner.is(Val::Attribute))
    if (Fields parameters = parametersOf(owner); parameters.count(name))
      return parameters[name];
  if (name == "type" && (owner.is(Val::Value) || owner.is(Val::Constant)))
    return owner.type;
  if (auto typed = llvm::dyn_cast_if_present<mlir::TypedAttr>(owner.attribute);
      typed && name == "type")
    return typed.getType();
  if (readers.count(owner.tag) && readers.at(owner.tag).count(name))
    return readers.at(owner.tag).at(name)(owner);
  if (!owner.is(Val::Op))
    return undefined(Twine(show(owner)) + " has no `" + name + "`");
  const OpInfo *info = infoOf(owner.asOp());
  return info ? asking(owner.asOp(), [&] { return Scope(*info, owner.asOp())[name]; })
              : plainly(owner.asOp(), name);
}

static List symbolsIn(Operation *table) {
  List found;
  for (mlir::Region &region : table->getRegions())
    for (Operation &op : region.getOps())
      if (auto name = op.getAttrOfType<mlir::StringAttr>("sym_name"))
        found.push_back("@" + name.str());
  return found;
}

Val lookup(const List &given) {
  Operation *user = given[0].asOp();
  Operation *found = user ? user->getParentWithTrait<mlir::OpTrait::SymbolTable>() : nullptr;
  if (!found)
    return unknown("the op is in no symbol table yet");
  StringRef symbol = given[1].asString();
  mlir::SymbolTableCollection *symbols = Environment::current().symbols;
  for (StringRef name : llvm::split(symbol, "::@")) {
    Operation *table = std::exchange(found, nullptr);
    auto key = mlir::StringAttr::get(context(), name);
    if (table->hasTrait<mlir::OpTrait::SymbolTable>() && table->getNumRegions() == 1 &&
        table->getRegion(0).hasOneBlock())
      found = symbols ? symbols->lookupSymbolIn(table, key)
                      : mlir::SymbolTable::lookupSymbolIn(table, key);
    if (!found)
      return invalid("names @" + symbol + ", which is not defined" +
                     didYouMean(("@" + name).str(), symbolsIn(table)));
  }
  List kinds(given.begin() + 2, given.end());
  if (!kinds.empty() && !contains(kinds, op_name(found)))
    return invalid("needs @" + symbol + " to be a " + showAll(kinds, " or ") + ", not a " +
                   show(found));
  return found;
}

//===-- The target --------------------------------------------------------===//

static bool isMet(In needs) { return !needs.is(Val::Bool) || needs; }

Val all_of(const List &needs) { return llvm::all_of(needs, isMet); }
Val any_of(const List &needs) { return llvm::any_of(needs, isMet); }

Val is_met(In needs) {
  return Environment::current().converter ? Val(isMet(needs)) : unknown("there is no target here");
}

Val target_value(const List &steps) {
  if (Environment::current().converter && steps == List(1, "index_bits"))
    return int64_t(Environment::current().indexBits);
  return unknown("there is no target here");
}
} // namespace fn
} // namespace odsgen
