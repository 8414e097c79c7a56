//===- Kernels.cpp - What every back end does with kernels ----------------===//

#include "cwise/Kernel/Kernels.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::cwise;
using namespace mlir::cwise::cwl;

int64_t cwl::estimateCost(Region &body) {
  int64_t cost = 0;
  body.walk([&](Operation *op) {
    if (isa<LibmOp, LoadOp, GcdOp, math::IPowIOp, arith::RemFOp>(op))
      cost += 32;
    else if (isa<arith::DivFOp, arith::DivSIOp, arith::DivUIOp, arith::RemSIOp,
                 arith::RemUIOp, math::SqrtOp>(op))
      cost += 8;
    else if (!isa<arith::ConstantOp, arith::BitcastOp,
                  UnrealizedConversionCastOp>(op) &&
             !op->hasTrait<OpTrait::IsTerminator>())
      cost += 1;
  });
  return cost;
}

int64_t cwl::countPointers(TypeRange uniforms, bool hasChecks) {
  return hasChecks + llvm::count_if(uniforms, llvm::IsaPred<ShapedType>);
}

int64_t cwl::countWords(TypeRange uniforms, bool hasChecks) {
  int64_t words = countPointers(uniforms, hasChecks);
  for (Type type : uniforms) {
    auto table = dyn_cast<ShapedType>(type);
    words += table ? table.getRank() : 1;
  }
  return words;
}

void cwl::replaceKernels(ModuleOp module,
                         function_ref<void(KernelOp, LaunchOp)> compile) {
  DenseMap<StringAttr, LaunchOp> launches;
  module.walk(
      [&](LaunchOp op) { launches[op.getKernelAttr().getAttr()] = op; });
  for (KernelOp kernel : llvm::to_vector(module.getOps<KernelOp>())) {
    if (LaunchOp launch = launches.lookup(kernel.getSymNameAttr()))
      compile(kernel, launch);
    kernel.erase();
  }
}

/// Reducers stand at the top of the module, where they are quick to find.
static FlatSymbolRefAttr getOrCreateReducer(Block &module, Location loc,
                                            ReductionAttr reduction,
                                            Type element) {
  std::string name =
      llvm::formatv("cwise.{0}.{1}", reduction.getName(), element);
  if (!SymbolTable::lookupSymbolIn(module.getParentOp(), name)) {
    auto builder = OpBuilder::atBlockBegin(&module);
    ReducerOp::create(builder, loc, name, reduction, element, nullptr, nullptr,
                      nullptr, nullptr);
  }
  return FlatSymbolRefAttr::get(loc.getContext(), name);
}

CodeOp cwl::createCode(OpBuilder &builder, KernelOp kernel, LaunchOp launch,
                       int64_t rank, int64_t lanes) {
  CodeOp::Properties properties;
  SmallVector<Type> outputs(kernel.getYielded().getTypes());
  if (launch && launch.getSweep()) {
    properties.sweep = launch.getSweepAttr();
    properties.terms = builder.getTypeArrayAttr(outputs);
    outputs = {getElementTypeOrSelf(launch.getOutputs().front())};
  } else if (launch && !launch.getWindows() && !kernel.reduces() &&
             outputs.size() == 1 &&
             llvm::equal(kernel.getYielded(), kernel.getInputArguments())) {
    properties.copies = builder.getUnitAttr();
  }
  SmallVector<Attribute> reducers(outputs.size(), builder.getUnitAttr());
  for (auto [output, type] : llvm::enumerate(kernel.getYielded().getTypes()))
    if (ReductionAttr reduction = kernel.getReduction(output))
      reducers[output] = getOrCreateReducer(*builder.getBlock(),
                                            kernel.getLoc(), reduction, type);

  properties.sym_name = kernel.getSymNameAttr();
  properties.elements = TypeAttr::get(builder.getFunctionType(
      ValueRange(kernel.getInputArguments()).getTypes(), outputs));
  properties.reducers = builder.getArrayAttr(reducers);
  properties.rank = builder.getI64IntegerAttr(rank);
  auto checks = llvm::map_to_vector(kernel.getChecks(), [&](CheckOp check) {
    return Attribute(builder.getStringAttr(check.getMessage() + "\n" +
                                           describe(check.getLoc())));
  });
  if (!checks.empty())
    properties.checks = builder.getArrayAttr(checks);
  SmallVector<Type> uniforms(
      ValueRange(kernel.getUniformArguments()).getTypes());
  properties.uniforms =
      builder.getI64IntegerAttr(countWords(uniforms, !checks.empty()));
  if (int64_t pointers = countPointers(uniforms, !checks.empty()))
    properties.pointers = builder.getI64IntegerAttr(pointers);
  properties.iotas = launch ? launch.getIotasAttr() : nullptr;
  properties.cost = builder.getI64IntegerAttr(estimateCost(kernel.getBody()));
  properties.lanes = builder.getI64IntegerAttr(lanes);

  // Its location tells observers which lines of the program it computes.
  SetVector<Location> places;
  kernel.walk([&](Operation *op) { places.insert(op->getLoc()); });
  return CodeOp::create(builder, builder.getFusedLoc(places.getArrayRef()),
                        TypeRange(), ValueRange(), properties);
}
