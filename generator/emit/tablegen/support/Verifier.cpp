// An op's verifier. It finds the faults that odsgen's does, in the same order and words.

#include "Registered.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/IR/TypeUtilities.h"

namespace odsgen {
using mlir::Operation;
namespace OpTrait = mlir::OpTrait;

/// In the manner of MLIR's own messages.
static void invalidOp(Operation *op, const Twine &message) {
  raise({Fault::Invalid, ("'" + op->getName().getStringRef() + "' op " + message).str(),
         /*isWhole=*/true});
}

static bool needsTerminator(mlir::Block &block) {
  Operation *parent = block.getParentOp();
  return parent &&
         (!block.getParent()->hasOneBlock() || !parent->mightHaveTrait<OpTrait::NoTerminator>());
}

static void verifyStructure(const OpInfo &info, Operation *op) {
  if (info.has("Terminator") && op->getBlock() && op->getNextNode())
    invalidOp(op, "must be the last operation in the parent block");
  Operation *parent = op->getParentOp();
  if (info.has("Symbol") && op->getAttrOfType<mlir::StringAttr>("sym_name") && parent &&
      !parent->mightHaveTrait<OpTrait::SymbolTable>())
    invalidOp(op, "symbol's parent must have the SymbolTable trait");
  if (info.has("SymbolTable") && (op->getNumRegions() != 1 || !op->getRegion(0).hasOneBlock()))
    invalidOp(op, "is a symbol table, so it must have exactly one block");
  for (mlir::Region &region : op->getRegions())
    for (mlir::Block &block : region)
      if (block.empty() && needsTerminator(block))
        invalidOp(op, "has an empty block: expect at least a terminator");
}

static void verifySuccessor(Scope &scope, const OpInfo::Successor &successor) {
  List passed;
  const Slot *nested = nullptr;
  for (const Slot &slot : scope.info->operands)
    if (llvm::is_contained(successor.operands, slot.name)) {
      llvm::append_range(passed, scope.types[slot.name].asList());
      nested = slot.sizes.empty() ? nested : &slot;
    }
  const List &blocks = scope.values[successor.slot.name].asList();
  ArrayRef<int32_t> sizes = nested ? innerSizes(scope, *nested) : ArrayRef<int32_t>();
  if (nested && sizes.size() != blocks.size())
    invalid("needs one size in `" + nested->sizes + "` for each of `" + successor.slot.name + "`");
  ArrayRef<Val> rest = passed;
  for (size_t at = 0; at < blocks.size() && !faulted(); ++at) {
    List given = nested ? rest.take_front(sizes[at]).vec() : passed;
    rest = rest.drop_front(nested ? sizes[at] : 0);
    Val wanted = fn::types_of(fn::arguments(blocks[at]));
    if (wanted != given)
      invalid("passes (" + Twine(showAll(given)) + ") to `" + successor.slot.name +
              "`, a block that takes (" + showAll(wanted.asList()) + ")");
  }
}

static void verifyRegion(Scope &scope, const OpInfo::Region &wanted, mlir::Region &region,
                         bool isLowered) {
  StringRef name = wanted.slot.name;
  if (region.empty()) {
    bool hasArguments = wanted.arguments && !wanted.arguments->empty();
    if (wanted.slot.arity != Arity::Optional && (hasArguments || !wanted.ends.empty()))
      invalid("needs a block in its region `" + name + "`");
    return;
  }
  if (wanted.arguments) {
    Val types = fn::types_of(fn::arguments(&region));
    Fields groups;
    if (Fault fault =
            trap([&] { groups = split(scope, "argument", *wanted.arguments, types.asList()); }))
      return invalidOp(scope.op, "the region `" + name + "` of " + fault.about(scope.info->name));
    for (const Slot &slot : *wanted.arguments)
      checkSlot(scope, slot, groups[slot.name].asList(), isLowered);
  }
  for (mlir::Block &block : region) {
    Operation *last = block.empty() ? nullptr : &block.back();
    if (!wanted.ends.empty() && (!last || (leavesRegion(last) && show(last) != wanted.ends)))
      invalid("needs its region `" + name + "` to end with " + wanted.ends +
              (last ? ", not " + show(last) : ""));
  }
}

//===-- Traits ------------------------------------------------------------===//

static bool hasLanes(const Val &type) {
  return llvm::isa<mlir::VectorType, mlir::TensorType>(type.type);
}

static void verifyElementwise(const Val &operands, const Val &results) {
  List shaped;
  llvm::copy_if((operands + results).asList(), std::back_inserter(shaped), hasLanes);
  if (!shaped.empty() &&
      (llvm::none_of(operands.asList(), hasLanes) || !llvm::all_of(results.asList(), hasLanes)))
    invalid("is elementwise, so its results must be vectors or tensors exactly when an operand is");
  for (const Val &other : shaped) {
    bool areTensors = llvm::all_of(List{shaped[0], other}, [](const Val &type) {
      return llvm::isa<mlir::TensorType>(type.type);
    });
    if (areTensors ? failed(mlir::verifyCompatibleShape(shaped[0].type, other.type))
                   : fn::mask(shaped[0]) != fn::mask(other))
      invalid("is elementwise, so it needs one shape, not " + showAll(shaped));
  }
}

static void verifyTrait(const OpInfo &info, StringRef trait, Operation *op) {
  Val operands = Val::listOf(op->getOperandTypes()), results = Val::listOf(op->getResultTypes());
  Operation *parent = op->getParentOp();
  if (trait == "Idempotent" || trait == "Involution") {
    if (Val types = operands + results; !llvm::all_equal(types.asList()))
      invalid("is " + trait + ", so it needs one type for its operands and its result, not " +
              showAll(types.asList()));
  } else if (trait == "Elementwise") {
    verifyElementwise(operands, results);
  } else if (trait == "SingleBlock" || trait == "GraphRegion") {
    for (mlir::Region &region : op->getRegions())
      if (!region.empty() && !region.hasOneBlock())
        invalid("needs regions of one block, not " + Twine(region.getBlocks().size()));
  } else if (trait == "HasParent") {
    if (parent && !llvm::is_contained(info.parents, parent->getName().getStringRef()))
      invalid("expects parent op " + showAll(Val::listOf(info.parents).asList(), " or ") +
              ", not " + show(parent));
  } else if (mlir::Attribute visibility = op->getAttr("sym_visibility");
             visibility && trait == "Symbol") {
    if (!llvm::is_contained({"\"public\"", "\"private\"", "\"nested\""}, show(visibility)))
      invalid("needs the visibility \"public\", \"private\" or \"nested\", not " +
              show(visibility));
  }
}

//===-- The whole ---------------------------------------------------------===//

static LogicalResult outcome(mlir::Location location, StringRef owner) {
  if (!faulted())
    return llvm::success();
  return mlir::emitError(location, Environment::current().fault.about(owner));
}

/// An op with none of its optional parts may leave out its segment sizes, which MLIR takes for 0.
static void completeSizes(const OpInfo &info, Operation *op, StringRef noun, ArrayRef<Slot> slots,
                          int64_t total) {
  std::string name = (noun + "SegmentSizes").str();
  if (!needsSizes(info, noun, slots))
    return;
  auto least =
      llvm::map_to_vector(slots, [](const Slot &s) -> int32_t { return s.arity == Arity::One; });
  auto given = op->getAttrOfType<mlir::DenseI32ArrayAttr>(name);
  if (total && llvm::count(least, 1) == total &&
      llvm::count(given.asArrayRef(), 0) == int64_t(slots.size()))
    op->setAttr(name, mlir::DenseI32ArrayAttr::get(context(), least));
}

static LogicalResult verifyAlone(const OpInfo &info, Operation *op) {
  Environment environment(op->getContext());
  verifyStructure(info, op);
  completeSizes(info, op, "operand", info.operands, op->getNumOperands());
  completeSizes(info, op, "result", info.results, op->getNumResults());
  Scope scope(info, op);
  for (const Attr &attr : info.attributes)
    attr.checkKind(scope.attributes.get(attr.key()));
  bool isLowered = checkTypes(scope);
  for (const Attr &attr : info.attributes)
    attr.checkRange(scope.attributes.get(attr.key()), scope);
  for (const OpInfo::Successor &successor : info.successors)
    verifySuccessor(scope, successor);
  for (const Slot &slot : info.operands)
    if (!slot.sizes.empty())
      (void)innerSizes(scope, slot);
  for (const OpInfo::Region &wanted : info.regions)
    for (const Val &region : scope.values[wanted.slot.name].asList())
      verifyRegion(scope, wanted, *region.asRegion(), isLowered);
  for (StringRef trait : info.traits)
    verifyTrait(info, trait, op);
  for (const Check &check : info.checks)
    check.run(scope);
  return outcome(op->getLoc(), info.name);
}

static LogicalResult checkSymbols(Operation *op, mlir::SymbolTableCollection &symbols) {
  Environment environment(op->getContext());
  environment.symbols = &symbols;
  Scope scope(*infoOf(op), op);
  for (const Check &check : scope.info->symbolChecks)
    check.run(scope);
  return outcome(op->getLoc(), scope.info->name);
}

/// MLIR's verifier gives up on `scope` at its first faulty op, but odsgen reports each one.
static LogicalResult reportOthers(Operation *first, Operation *scope) {
  mlir::SymbolTableCollection symbols;
  scope->walk<mlir::WalkOrder::PreOrder>([&](Operation *op) {
    if (op != first && infoOf(op) && succeeded(verifyAlone(*infoOf(op), op)))
      (void)checkSymbols(op, symbols);
  });
  return llvm::failure();
}

LogicalResult verify(const OpInfo &info, Operation *op) {
  LogicalResult result = verifyAlone(info, op);
  return succeeded(result) || Environment::exists() ? result : reportOthers(op, isolatedAround(op));
}

LogicalResult verifySymbolUses(Operation *op, mlir::SymbolTableCollection &symbols) {
  return succeeded(checkSymbols(op, symbols))
             ? llvm::success()
             : reportOthers(op, op->getParentWithTrait<OpTrait::SymbolTable>());
}

//===-- Attributes, before the op exists ----------------------------------===//

static const OpInfo &infoNamed(StringRef name) { return *Registry::of(context()).ops.lookup(name); }

static mlir::Location placeOf(Emitter emitError) {
  mlir::InFlightDiagnostic probe = emitError();
  mlir::Location location = probe.getUnderlyingDiagnostic()->getLocation();
  probe.abandon();
  return location;
}

static void checkKinds(const OpInfo &info, const mlir::NamedAttrList &attributes) {
  for (const Attr &attr : info.attributes)
    if (mlir::Attribute given = attributes.get(attr.key()))
      attr.checkKind(given);
}

LogicalResult verifyKinds(mlir::OperationName name, const mlir::NamedAttrList &attributes,
                          Emitter emitError) {
  Environment environment(name.getContext());
  checkKinds(infoNamed(name.getStringRef()), attributes);
  return faulted() ? outcome(placeOf(emitError), name.getStringRef()) : llvm::success();
}

mlir::Attribute verifiedProperties(StringRef name, ArrayRef<StringRef> declared,
                                   mlir::Attribute given, Emitter emitError) {
  auto dictionary = llvm::dyn_cast<mlir::DictionaryAttr>(given);
  if (!dictionary)
    return given;
  Environment environment(given.getContext());
  const OpInfo &info = infoNamed(name);
  mlir::NamedAttrList properties;
  for (mlir::NamedAttribute entry : dictionary) {
    const Attr *attr = info.attribute(entry.getName());
    StringRef key = attr ? attr->key() : entry.getName().strref();
    properties.set(key, entry.getValue());
    if (llvm::is_contained(declared, key))
      continue;
    List names;
    for (const Attr &other : info.attributes)
      names.push_back(other.name);
    invalid(attr ? "needs `" + key.str() + "` in `{...}`, for C++ cannot have such a property"
                 : "has no attribute `" + key.str() + "`" + didYouMean(key, names));
  }
  checkKinds(info, properties);
  // Sizes that ODS cannot store become some that it can, and that the verifier refuses.
  for (auto [key, count] : {std::pair("operandSegmentSizes", info.operands.size()),
                            std::pair("resultSegmentSizes", info.results.size())}) {
    auto sizes = llvm::dyn_cast_if_present<mlir::DenseI32ArrayAttr>(properties.get(key));
    if (properties.get(key) && (!sizes || size_t(sizes.size()) != count))
      properties.set(key, mlir::DenseI32ArrayAttr::get(context(), std::vector<int32_t>(count, -1)));
  }
  if (faulted() && failed(outcome(placeOf(emitError), name)))
    return nullptr;
  return properties.getDictionary(context());
}

static thread_local Parsing *innermostParsing = nullptr;

Parsing &Parsing::current() { return *innermostParsing; }

ParseResult parseOp(mlir::OpAsmParser &parser, mlir::OperationState &state, OpParser parse) {
  Parsing parsing{state};
  Parsing *outer = std::exchange(innermostParsing, &parsing);
  // ODS's parser checks the kinds in `attr-dict` itself, so its words are changed for ours.
  Fault fault;
  auto isAboutKinds = [&](mlir::Diagnostic &) {
    Environment environment(parser.getContext());
    fault = trap([&] { checkKinds(infoNamed(state.name.getStringRef()), state.attributes); });
    return bool(fault);
  };
  ParseResult result = llvm::failure();
  intercept(parser.getContext(), isAboutKinds, [&] { result = parse(parser, state); });
  innermostParsing = outer;
  if (fault)
    return parser.emitError(parser.getNameLoc(), fault.about(state.name.getStringRef()));
  return result;
}
} // namespace odsgen
