// Makes passes, and lists of them, known to upstream's pass manager.

#include "Passes.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/ADT/StringExtras.h"

namespace odsgen {
namespace {
/// For a list of passes, it only checks `lowers`.
class GeneratedPass : public mlir::PassWrapper<GeneratedPass, mlir::OperationPass<>> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(GeneratedPass)
  explicit GeneratedPass(const PassInfo &info) : info(info) {}

  StringRef getName() const override { return info.flag; }
  StringRef getArgument() const override { return info.flag; }
  StringRef getDescription() const override { return info.summary; }
  void getDependentDialects(mlir::DialectRegistry &registry) const override {
    info.addDialect(registry);
  }

  void runOnOperation() override {
    if ((info.function && failed(info.function(getOperation()))) ||
        failed(applyRules(info, getOperation())))
      signalPassFailure();
  }

private:
  const PassInfo &info;
};
} // namespace

using ErrorHandler = llvm::function_ref<LogicalResult(const Twine &)>;

static LogicalResult addStep(mlir::OpPassManager &manager, const PassInfo &list, StringRef flag,
                             ErrorHandler refuse) {
  if (const mlir::PassInfo *pass = mlir::PassInfo::lookup(flag))
    return pass->addToPipeline(manager, "", refuse);
  if (const mlir::PassPipelineInfo *pipeline = mlir::PassPipelineInfo::lookup(flag))
    return pipeline->addToPipeline(manager, "", refuse);
  const mlir::PassInfo *toLLVM = mlir::PassInfo::lookup("convert-to-llvm");
  if (StringRef name = flag;
      toLLVM && name.consume_front("convert-") && name.consume_back("-to-llvm"))
    return toLLVM->addToPipeline(
        manager, "filter-dialects=" + llvm::join(llvm::split(name, '-'), "_"), refuse);
  return refuse("the pass " + list.flag + " runs " + flag + ", which stock MLIR does not have");
}

void registerPass(const PassInfo &info) {
  if (!info.steps)
    return mlir::registerPass([&info] { return std::make_unique<GeneratedPass>(info); });
  auto build = [&info](mlir::OpPassManager &manager, StringRef options, ErrorHandler refuse) {
    if (!options.empty())
      return refuse("the pass " + info.flag + " takes no options");
    // Some of upstream's passes run only on functions.
    mlir::OpPassManager::Nesting nesting = manager.getNesting();
    manager.setNesting(mlir::OpPassManager::Nesting::Implicit);
    bool isBuilt = llvm::all_of(*info.steps, [&](StringRef flag) {
      return succeeded(addStep(manager, info, flag, refuse));
    });
    manager.setNesting(nesting);
    manager.addPass(std::make_unique<GeneratedPass>(info));
    return llvm::success(isBuilt);
  };
  mlir::registerPassPipeline(info.flag, info.summary, build, [](auto show) { show({}); });
}
} // namespace odsgen
