// The functions on affine maps and integer sets. An expression is a map of one result.

#include "Support.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/IR/IntegerSet.h"

namespace odsgen {
/// Of a set, the map to what it compares with 0.
static mlir::AffineMap asAffineMap(const Val &from) {
  mlir::Attribute attribute = from.asAttribute();
  if (auto map = llvm::dyn_cast_if_present<mlir::AffineMapAttr>(attribute))
    return map.getValue();
  if (auto found = llvm::dyn_cast_if_present<mlir::IntegerSetAttr>(attribute)) {
    mlir::IntegerSet set = found.getValue();
    return mlir::AffineMap::get(set.getNumDims(), set.getNumSymbols(), set.getConstraints(),
                                context());
  }
  undefined(show(from) + " is not an affine map");
  return mlir::AffineMap::get(context());
}

static mlir::AffineExpr asAffineExpr(const Val &from) {
  mlir::AffineMap map = asAffineMap(from);
  if (map.getNumResults() == 1)
    return map.getResult(0);
  undefined(show(from) + " does not have one result");
  return mlir::getAffineConstantExpr(0, context());
}

static Val mapValue(unsigned dims, unsigned symbols, ArrayRef<mlir::AffineExpr> results) {
  return mlir::Attribute(
      mlir::AffineMapAttr::get(mlir::AffineMap::get(dims, symbols, results, context())));
}

static Val eachAsMap(mlir::AffineMap map, ArrayRef<mlir::AffineExpr> parts) {
  List found;
  for (mlir::AffineExpr part : parts)
    found.push_back(mapValue(map.getNumDims(), map.getNumSymbols(), part));
  return found;
}

static llvm::SmallVector<mlir::AffineExpr> substituted(const Val &from,
                                                       ArrayRef<mlir::AffineExpr> inputs) {
  mlir::AffineMap map = asAffineMap(from);
  if (inputs.size() != map.getNumInputs()) {
    undefined(show(from) + " cannot take " + Twine(inputs.size()) + " inputs");
    return {};
  }
  return llvm::map_to_vector(map.getResults(), [&](mlir::AffineExpr part) {
    return part.replaceDimsAndSymbols(inputs.take_front(map.getNumDims()),
                                      inputs.drop_front(map.getNumDims()));
  });
}

namespace fn {
Val affine_map(In text) {
  if (mlir::AffineMap map = mlir::parseAffineMap(text.asString(), context()))
    return mlir::Attribute(mlir::AffineMapAttr::get(map));
  return undefined("`" + text.asString() + "` is not an affine map");
}

Val projection(In dims, In positions) {
  llvm::SmallVector<mlir::AffineExpr> results;
  for (In at : positions.asList()) {
    if (at < 0 || at >= dims)
      return undefined(show(positions) + " are not all among " + show(dims) + " dimensions");
    results.push_back(mlir::getAffineDimExpr(at.asInt(), context()));
  }
  return mapValue(dims.asInt(), 0, results);
}

Val map_of(In dims, In maps) {
  llvm::SmallVector<mlir::AffineExpr> results;
  unsigned symbols = 0;
  for (In each : maps.asList()) {
    mlir::AffineMap map = asAffineMap(each);
    if (map.getNumDims() > dims.asInt())
      return undefined("a map has more than " + show(dims) + " dimensions");
    symbols = std::max(symbols, map.getNumSymbols());
    llvm::append_range(results, map.getResults());
  }
  return mapValue(dims.asInt(), symbols, results);
}

Val num_dims(In map) { return int64_t(asAffineMap(map).getNumDims()); }
Val num_symbols(In map) { return int64_t(asAffineMap(map).getNumSymbols()); }
Val expressions(In map) { return eachAsMap(asAffineMap(map), asAffineMap(map).getResults()); }

Val equalities(In set) {
  if (auto found = llvm::dyn_cast_if_present<mlir::IntegerSetAttr>(set.asAttribute()))
    return Val::listOf(found.getValue().getEqFlags());
  return undefined(show(set) + " is not an integer set");
}

Val positions(In map) {
  List found;
  for (mlir::AffineExpr part : asAffineMap(map).getResults()) {
    auto dim = llvm::dyn_cast<mlir::AffineDimExpr>(part);
    found.push_back(dim ? int64_t(dim.getPosition()) : -1);
  }
  return found;
}

Val used_dims(In from) {
  mlir::AffineMap map = asAffineMap(from);
  List found;
  for (int64_t at = 0; at < map.getNumDims(); ++at)
    if (map.isFunctionOfDim(at))
      found.push_back(at);
  return found;
}

Val operator_of(In expression) {
  // In the order of `AffineExprKind`.
  const char *names[] = {"+", "*", "mod", "floordiv", "ceildiv", "constant", "dim", "symbol"};
  return names[static_cast<int>(asAffineExpr(expression).getKind())];
}

Val sides(In expression) {
  auto binary = llvm::dyn_cast<mlir::AffineBinaryOpExpr>(asAffineExpr(expression));
  return binary ? eachAsMap(asAffineMap(expression), {binary.getLHS(), binary.getRHS()}) : List();
}

Val evaluate(In map, In numbers) {
  auto inputs = mlir::getAffineConstantExprs(as<llvm::SmallVector<int64_t>>(numbers), context());
  List found;
  for (mlir::AffineExpr part : substituted(map, inputs)) {
    auto number = llvm::dyn_cast<mlir::AffineConstantExpr>(part);
    found.push_back(number ? Val(number.getValue()) : undefined("it has no value"));
  }
  return found;
}

Val compose(In outer, In inner) {
  mlir::AffineMap map = asAffineMap(inner);
  return mapValue(map.getNumDims(), map.getNumSymbols(), substituted(outer, map.getResults()));
}

Val concatenation(In lists) { return concatenated(lists.asList()); }
} // namespace fn
} // namespace odsgen
