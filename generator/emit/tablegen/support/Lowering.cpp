// The conversion to the llvm dialect.

#include "Draft.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/LLVMIR/LLVMTypes.h"
#include "mlir/Transforms/DialectConversion.h"

namespace odsgen {
using mlir::Operation;
using mlir::Value;
using mlir::VectorType;

Val immediate(Scope &scope, StringRef name) {
  const Attr &attr = *scope.info->attribute(name);
  mlir::Attribute stored = attr.orDefault(scope.attributes.get(attr.key()));
  if (auto typed = llvm::dyn_cast_if_present<mlir::TypedAttr>(stored))
    return fn::constant(stored, typed.getType());
  Val value = scope[name];
  return value.is(Val::Case) ? fn::constant(fn::ordinal(value), fn::integer(32)) : value;
}

static Value resultOf(Operation *op) { return op ? op->getResult(0) : nullptr; }

static Value argumentOf(Draft &draft, const Val &item) {
  if (item.is(Val::Bool))
    return draft.constant(item, fn::integer(1).asType(), "llvm");
  if (!item.is(Val::Constant))
    return item.asValue() ? draft.lowered(item).value : nullptr;
  mlir::Type type = fn::lowered(item.type).asType();
  const Val &value = item.items->front();
  if (value.is(Val::None))
    return resultOf(draft.create("llvm.mlir.poison", {}, type));
  return draft.constant(fn::lowered(value), type, "llvm");
}

/// Several results come back in one struct.
static Val callIntrinsic(Draft &draft, StringRef name, const Val &arguments, Operation *op) {
  llvm::SmallVector<Value> operands;
  for (const Val &item : flatten(arguments))
    operands.push_back(argumentOf(draft, item));
  llvm::SmallVector<mlir::Type> types = typesIn(fn::lowered(Val::listOf(op->getResultTypes())));
  llvm::SmallVector<mlir::Type> returned = types;
  if (types.size() > 1)
    returned = {mlir::LLVM::LLVMStructType::getLiteral(context(), types)};

  mlir::OpBuilder &builder = draft.builder;
  mlir::NamedAttrList attributes;
  attributes.set("intrin", builder.getStringAttr(name));
  attributes.set("operandSegmentSizes",
                 builder.getDenseI32ArrayAttr({int32_t(operands.size()), 0}));
  attributes.set("op_bundle_sizes", builder.getDenseI32ArrayAttr({}));
  Operation *call = draft.create("llvm.call_intrinsic", operands, returned, attributes);
  if (!call || types.size() < 2)
    return call;
  List results;
  for (auto [at, type] : llvm::enumerate(types)) {
    mlir::NamedAttrList position;
    position.set("position", builder.getDenseI64ArrayAttr(at));
    results.push_back(draft.create("llvm.extractvalue", call->getResults(), type, position));
  }
  return results;
}

/// The same operands and attributes on another op.
static Val wrap(Draft &draft, const Rule &rule, const OpInfo &info, Operation *op) {
  Scope scope(info, op);
  if (rule.guard && !rule.guard(scope))
    return {};
  const OpInfo &other = rule.wrapped();
  Fields parts;
  for (const Attr &attr : info.attributes)
    parts[attr.name] = scope[attr.name];
  for (auto [mine, theirs] : llvm::zip(info.operands, other.operands))
    parts[theirs.name] = scope.values[mine.name];
  for (auto [mine, theirs] : llvm::zip(info.results, other.results))
    parts[theirs.name] = scope.types[mine.name];
  draft.stage = Draft::Retype;
  return faulted() ? nullptr : draft.build(other, parts);
}

/// The op once for each row of its n-D vectors. Upstream lowers what takes them apart.
static Val unroll(Draft &draft, Operation *op, VectorType whole) {
  if (llvm::is_contained(whole.getScalableDims().drop_back(), true))
    return invalid("cannot be unrolled along a scalable dimension");
  List results;
  for (mlir::Type type : op->getResultTypes()) {
    if (!llvm::isa<VectorType>(type))
      return invalid("cannot be unrolled into " + show(type));
    results.push_back(resultOf(draft.create("ub.poison", {}, type)));
  }
  ArrayRef<int64_t> leading = whole.getShape().drop_back();
  llvm::SmallVector<int64_t> place(leading.size());
  for (int64_t row = 0; row < whole.getNumElements() / whole.getShape().back() && !faulted();
       ++row) {
    for (int64_t at = leading.size() - 1, rest = row; at >= 0; rest /= leading[at--])
      place[at] = rest % leading[at];
    mlir::NamedAttrList position;
    position.set("static_position", draft.builder.getDenseI64ArrayAttr(place));
    llvm::SmallVector<Value> operands = op->getOperands();
    for (Value &operand : operands)
      if (llvm::isa<VectorType>(operand.getType()))
        operand = resultOf(
            draft.create("vector.extract", operand, rowType(operand.getType()).asType(), position));
    if (faulted())
      break;
    Operation *copy = draft.builder.clone(*op);
    copy->setOperands(operands);
    for (auto [piece, result] : llvm::zip(copy->getResults(), results)) {
      piece.setType(rowType(piece.getType()).asType());
      result =
          resultOf(draft.create("vector.insert", {piece, result.value}, result.type, position));
    }
  }
  return results;
}

static VectorType vectorToUnroll(const OpInfo &info, Operation *op) {
  Val types = Val::listOf(op->getResultTypes()) + Val::listOf(op->getOperandTypes());
  for (const Val &type : types.asList())
    if (auto lanes = llvm::dyn_cast<VectorType>(type.type); lanes && lanes.getRank() > 1)
      return info.has("Elementwise") || info.has("Unrollable") ? lanes : nullptr;
  return nullptr;
}

static void convertWith(const mlir::LLVMTypeConverter &converter) {
  Environment::current().indexBits = converter.getIndexTypeBitwidth();
  Environment::current().converter = [&converter](const Val &type) {
    mlir::Type found = converter.convertType(type.asType());
    return found ? Val(found) : undefined(show(type) + " has no LLVM type");
  };
}

namespace {
class Lowering : public mlir::ConversionPattern {
public:
  /// Its benefit lets a user's rule beat upstream's.
  Lowering(mlir::LLVMTypeConverter &converter, const OpInfo &root, std::vector<Rule> rules)
      : ConversionPattern(converter, root.name, /*benefit=*/2, &converter.getContext()), root(root),
        rules(std::move(rules)) {
    llvm::append_range(this->rules, root.lowerings);
    setHasBoundedRewriteRecursion();
  }

  LogicalResult matchAndRewrite(Operation *op, ArrayRef<Value>,
                                mlir::ConversionPatternRewriter &rewriter) const override {
    Environment environment(op);
    convertWith(*getTypeConverter<mlir::LLVMTypeConverter>());
    Draft draft(op, Draft::Lower);
    for (const Rule &rule : rules) {
      draft.stage = rule.pattern ? Draft::Convert : Draft::Lower;
      if (draft.attempt(rule, &root, [&] { return replace(draft, rule, op); })) {
        draft.commit(rewriter, [&](Value value) { return rewriter.getRemappedValue(value); });
        return llvm::success();
      }
    }
    return rewriter.notifyMatchFailure(op,
                                       draft.refusal.empty() ? "no rule applies" : draft.refusal);
  }

private:
  Val replace(Draft &draft, const Rule &rule, Operation *op) const {
    if (VectorType whole = vectorToUnroll(root, op))
      return unroll(draft, op, whole);
    if (rule.wrapped)
      return wrap(draft, rule, root, op);
    Val found = applyRule(rule, &root, op);
    if (rule.intrinsic.empty() || found.is(Val::None))
      return found;
    return callIntrinsic(draft, rule.intrinsic, found, op);
  }

  const OpInfo &root;
  std::vector<Rule> rules;
};
} // namespace

void addLowering(mlir::RewritePatternSet &patterns, mlir::ConversionTarget &target,
                 mlir::LLVMTypeConverter &converter, const OpInfo &root, std::vector<Rule> rules) {
  // What says how it lowers must lower, or the pass fails.
  if (Registry::of(patterns.getContext()).ops.count(root.name))
    target.addIllegalOp(mlir::OperationName(root.name, patterns.getContext()));
  patterns.add<Lowering>(converter, root, std::move(rules));
}

void addTypeRule(mlir::LLVMTypeConverter &converter, const TypeRule &rule) {
  auto apply = [rule, &converter](auto subject) {
    Environment environment(subject.getContext());
    convertWith(converter);
    Val found = rule.apply(subject);
    if (environment.fault.kind == Fault::Missing)
      mlir::emitError(mlir::UnknownLoc::get(context()), environment.fault.about(show(subject)));
    return faulted() ? Val() : found;
  };
  converter.addConversion([=, &converter](mlir::Type type) -> std::optional<mlir::Type> {
    mlir::Type found = apply(type).type;
    return !found ? std::nullopt
                  : std::optional(found == type ? type : converter.convertType(found));
  });
  using Outcome = mlir::TypeConverter::AttributeConversionResult;
  converter.addTypeAttributeConversion([=](mlir::BaseMemRefType, mlir::Attribute space) {
    mlir::Attribute found = apply(space).attribute;
    return found ? Outcome::result(found) : Outcome::na();
  });
}

void addControlFlowLowering(mlir::RewritePatternSet &patterns) {
  mlir::populateSCFToControlFlowConversionPatterns(patterns);
}
} // namespace odsgen
