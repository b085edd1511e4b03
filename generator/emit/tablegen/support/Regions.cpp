// Builds the regions and the successors of new ops, from a `do` or from an old region.

#include "Draft.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"

namespace odsgen {
using mlir::Block;
using mlir::Operation;

//===-- What a `do` is ----------------------------------------------------===//

namespace {
enum Parameter { Name, IsVariadic, Stated };
} // namespace

Val fn::lambda(const List &parameters, Function body) {
  Val found(parameters);
  found.tag = Val::Lambda;
  found.test = std::make_shared<Function>(std::move(body));
  return found;
}

Val fn::splice(const List &given) {
  Draft *draft = Environment::current().draft;
  return draft ? draft->splice(given[0], List(given.begin() + 1, given.end()))
               : unknown("no op can be made here");
}

/// One list for each parameter: as they come if they fit, or else cut anew.
static List grouped(const Val &lambda, const List &groups) {
  const List &parameters = *lambda.items;
  bool fit = groups.size() == parameters.size();
  for (auto [parameter, group] : llvm::zip(parameters, groups))
    fit = fit && (fn::at(parameter, IsVariadic) || group.asList().size() == 1);
  if (fit)
    return groups;
  Val all = fn::concatenated(groups), spare = fn::length(all) - int64_t(parameters.size());
  Val sizes = fn::each(parameters, [&](const Val &parameter) {
    return fn::at(parameter, IsVariadic) ? 1 + std::exchange(spare, 0) : Val(1);
  });
  return fn::chunks(all, sizes).asList();
}

static Val callLambda(const Val &lambda, const List &arguments) {
  List given(1, lambda), groups = grouped(lambda, fn::each(arguments, flatten).asList());
  for (auto [parameter, group] : llvm::zip(*lambda.items, groups))
    given.push_back(fn::at(parameter, IsVariadic) ? group : fn::at(group, 0));
  return call([&] { return (*lambda.test)(given); });
}

/// For each parameter. `declared` has the region's groups, with none for one that is open.
static List argumentTypes(const Val &lambda, List declared, bool isKnown) {
  List groups = isKnown ? grouped(lambda, declared) : declared;
  groups.resize(lambda.items->size());
  for (auto [parameter, group] : llvm::zip(*lambda.items, groups)) {
    Val stated = fn::at(parameter, Stated);
    if (group ? stated && group != flatten(stated) : !stated)
      invalid("`" + show(fn::at(parameter, Name)) + "` does not have the region's type");
    group = group ? group : flatten(stated);
  }
  return groups;
}

//===-- Blocks ------------------------------------------------------------===//

bool isTerminated(Block *block) {
  return !block->empty() && block->back().hasTrait<mlir::OpTrait::IsTerminator>();
}

/// New ops then go there.
Block *Draft::addBlock(const Val &types) {
  llvm::SmallVector<mlir::Location> places(types.asList().size(), location);
  return builder.createBlock(innermost->region.get(), {}, typesIn(types), places);
}

void Draft::leave(const List &values) {
  if (!isTerminated(builder.getInsertionBlock()))
    innermost->exits.push_back({builder.getInsertionBlock(), values});
}

/// Its first block goes on from the current one. Gives the terminators that leave the copy.
llvm::SmallVector<Operation *> Draft::copy(mlir::Region &region, const List &arguments) {
  Values values = fitAll(arguments, region.getArgumentTypes(), "the call of the region");
  if (faulted())
    return {};
  mlir::IRMapping mapping;
  mapping.map(region.getArguments(), values);
  region.cloneInto(innermost->region.get(), mapping);
  llvm::SmallVector<Operation *> exits;
  for (Block &old : region) {
    Block *block = mapping.lookup(&old);
    Operation *last = isTerminated(block) ? &block->back() : nullptr;
    if (last && leavesRegion(last))
      exits.push_back(last);
  }
  Block *entry = mapping.lookup(&region.front()), *here = builder.getInsertionBlock();
  here->getOperations().splice(here->end(), entry->getOperations());
  entry->erase();
  return exits;
}

List Draft::splice(const Val &body, const List &arguments) {
  if (body.is(Val::Lambda))
    return converted(callLambda(body, arguments));
  mlir::Region *region = body.asRegion();
  if (!region || region->empty())
    return {};
  llvm::SmallVector<Operation *> exits = copy(*region, arguments);
  if (region->hasOneBlock() && (!exits.empty() || !isTerminated(&region->front()))) {
    Val yielded = exits.empty() ? List() : Val::listOf(exits[0]->getOperands());
    for (Operation *exit : exits)
      exit->erase();
    return converted(yielded);
  }
  Block *tail = addBlock(exits.empty() ? List() : Val::listOf(exits[0]->getOperandTypes()));
  for (Operation *exit : exits) {
    Values values = exit->getOperands();
    builder.setInsertionPointToEnd(exit->getBlock());
    exit->erase();
    if (mlir::TypeRange(values) != mlir::TypeRange(tail->getArguments()))
      invalid("the region's terminators yield different types");
    create("cf.br", values, {}, {}, tail);
  }
  builder.setInsertionPointToEnd(tail);
  return converted(fn::arguments(tail));
}

void Draft::buildSuccessors(Scope &scope, Fields &given) {
  for (const OpInfo::Successor &successor : scope.info->successors) {
    List bodies = flatten(given[successor.slot.name]), types;
    if (llvm::none_of(bodies, [](const Val &body) { return body.is(Val::Lambda); }))
      continue;
    Val each;
    for (const Slot &slot : scope.info->operands)
      if (llvm::is_contained(successor.operands, slot.name)) {
        llvm::append_range(types, scope.types[slot.name].asList());
        each = slot.sizes.empty() ? each : fn::chunks(types, scope[slot.sizes]);
      }
    for (auto [at, body] : llvm::enumerate(bodies)) {
      if (!body.is(Val::Lambda) || faulted())
        continue;
      if (!blocks.count(body.test)) {
        mlir::OpBuilder::InsertionGuard guard(builder);
        Block *block = blocks[body.test] = addBlock(each ? fn::at(each, int64_t(at)) : types);
        leave(splice(body, fn::arguments(block).asList()));
      }
      body = Val(blocks[body.test]);
    }
    given[successor.slot.name] = bodies;
  }
}

//===-- Regions -----------------------------------------------------------===//

Draft::Outline Draft::buildRegion(Scope &scope, const OpInfo::Region &slot, const Val &body) {
  Outline built;
  if (faulted() || body.is(Val::None) || (!body.is(Val::Lambda) && fn::is_empty(body)) || faulted())
    return built;
  List groups;
  for (const Slot &argument : slot.arguments.value_or(std::vector<Slot>())) {
    Val wanted = expectedType(scope, argument);
    bool isOne = wanted.is(Val::Type) && argument.arity == Arity::One;
    groups.push_back(isOne ? fn::as_list(wanted) : wanted.is(Val::Items) ? wanted : Val());
  }
  bool isKnown =
      slot.arguments && llvm::all_of(groups, [](const Val &group) { return bool(group); });
  if (body.is(Val::Lambda))
    groups = argumentTypes(body, groups, isKnown);
  else if (!isKnown)
    groups = List(1, fn::types_of(fn::arguments(body)));

  mlir::OpBuilder::InsertionGuard guard(builder);
  Outline *outer = std::exchange(innermost, &built);
  Val all = fn::arguments(addBlock(fn::concatenated(groups)));
  List arguments = fn::chunks(all, fn::each(groups, fn::length)).asList();
  if (body.is(Val::Lambda)) {
    leave(splice(body, arguments));
  } else {
    // Without an `ends`, the region keeps its terminators.
    for (Operation *exit : copy(*body.asRegion(), arguments)) {
      if (slot.ends.empty())
        break;
      Val yielded = Val::listOf(exit->getOperands());
      builder.setInsertionPointToEnd(exit->getBlock());
      exit->erase();
      leave(converted(yielded));
    }
    if (!slot.ends.empty() && !body.asRegion()->back().mightHaveTerminator())
      leave({});
  }
  innermost = outer;
  return built;
}

/// Those that are handed on. A terminator may take operands of its own first.
static Val yieldedBy(Operation *end) {
  if (const OpInfo *info = infoOf(end)) {
    bool hasOwn = !info->operands.empty() && info->operands.back().arity != Arity::One;
    return fn::drop(fn::operands(end), int64_t(hasOwn ? info->operands.size() - 1 : 0));
  }
  auto branch = llvm::dyn_cast<mlir::RegionBranchTerminatorOpInterface>(end);
  return branch ? Val::listOf(branch.getSuccessorOperands({end, end->getResults()}))
                : fn::operands(end);
}

/// The one result whose type is open takes the types that are yielded, if it can.
static void inferResult(Scope &scope, const List &types) {
  std::vector<Slot> open = scope.info->results;
  llvm::erase_if(open, [&](const Slot &slot) { return scope.types.count(slot.name); });
  if (open.size() == 1 && (types.size() == 1 || open[0].arity == Arity::Variadic) &&
      !trap([&] { checkSlot(scope, open[0], types, /*isLowered=*/false); }))
    scope.types[open[0].name] = types;
}

void Draft::terminate(Scope &scope, StringRef ends, Exit exit) {
  // A constant that has no type gets the result's at its place, counted from the end.
  List types;
  bool isKnown = true;
  for (const Slot &slot : scope.info->results)
    if ((isKnown = isKnown && scope.types.count(slot.name)))
      llvm::append_range(types, scope.types[slot.name].asList());
  if (!isKnown && root)
    types = Val::listOf(root->getResultTypes()).asList();
  for (auto [value, type] : llvm::zip(llvm::reverse(exit.values), llvm::reverse(types)))
    if (!value.type)
      value = fn::constant(value.is(Val::Constant) ? value.items->front() : value, type);

  mlir::OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToEnd(exit.block);
  Operation *end = nullptr;
  if (Scope own; (own.info = Registry::of(context()).ops.lookup(ends))) {
    end = build(*own.info, split(own, "operand", own.info->operands, exit.values));
  } else {
    // What is left without a type is a condition.
    List values = converted(exit.values);
    Val wanted =
        fn::each(values, [](const Val &item) { return item.type ? item.type : fn::integer(1); });
    end = create(ends, Draft::fitAll(values, typesIn(wanted), "a terminator"), {});
  }
  if (end)
    inferResult(scope, fn::types_of(yieldedBy(end)).asList());
}

Draft::Regions Draft::buildRegions(Scope &scope, Fields &given) {
  Regions regions;
  std::vector<std::pair<StringRef, Exit>> untyped;
  for (const OpInfo::Region &slot : scope.info->regions) {
    List bodies = flatten(given[slot.slot.name]);
    bodies.resize(slot.slot.arity == Arity::Variadic ? bodies.size() : 1);
    for (const Val &body : bodies) {
      Outline built = buildRegion(scope, slot, body);
      regions.push_back(std::move(built.region));
      for (const Exit &exit : built.exits)
        if (slot.ends.empty() && !scope.info->has("NoTerminator"))
          invalid("the region `" + slot.slot.name + "` must end with a terminator");
        else if (slot.ends.empty())
          continue;
        else if (llvm::all_of(exit.values, [](const Val &value) { return bool(value.type); }))
          terminate(scope, slot.ends, exit);
        else
          untyped.emplace_back(slot.ends, exit);
    }
  }
  for (auto &[ends, exit] : untyped)
    terminate(scope, ends, exit);
  return regions;
}
} // namespace odsgen
