//===- Kernels.cpp - What every back end does with kernels ----------------===//

#include "cwise/Kernel/Kernels.h"
#include "cwise/IR/Views.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::cwise;
using namespace mlir::cwise::cwl;

int64_t cwl::estimateCost(Operation *op) {
  if (isa<LibmOp, LoadOp, GcdOp, math::IPowIOp, arith::RemFOp>(op))
    return 32;
  if (isa<arith::DivFOp, arith::DivSIOp, arith::DivUIOp, arith::RemSIOp,
          arith::RemUIOp, math::SqrtOp>(op))
    return 8;
  return !isa<arith::ConstantOp, arith::BitcastOp, complex::CreateOp,
              complex::ImOp, complex::ReOp, UnrealizedConversionCastOp>(op) &&
         !op->hasTrait<OpTrait::IsTerminator>();
}

int64_t cwl::estimateCost(Region &body) {
  int64_t cost = 0;
  body.walk([&](Operation *op) { cost += estimateCost(op); });
  return cost;
}

Loops cwl::getLoops(ArrayRef<int64_t> list) {
  Loops loops = 0;
  for (int64_t loop : list)
    loops |= loop == kUnitAxis ? 0 : Loops(1) << loop;
  return loops;
}

Loops cwl::getLoops(AffineMap map) { return getLoops(getAxes(map)); }

/// On a public function, says that its callers pass contiguous tensors.
static constexpr StringLiteral kContiguousAttr = "cwise.contiguous";

/// Whether `buffer` is a whole argument, result or temporary, and not a view.
static bool isWhole(Value buffer) {
  while (auto cast = buffer.getDefiningOp<memref::CastOp>())
    buffer = cast.getSource();
  return isa_and_present<EnterOp, ResultOp, memref::AllocOp>(
      buffer.getDefiningOp());
}

static bool keepsOrderOfLoops(AffineMap map) {
  auto loops = getAxes(map);
  llvm::erase(loops, kUnitAxis);
  return llvm::is_sorted(loops);
}

LaunchTraits::LaunchTraits(LaunchOp launch)
    : rank(std::ssize(launch.getExtents())), sweep(launch.getSweepAttr()),
      sweptType(getElementTypeOrSelf(launch.getOutputs().front())),
      hasWindows(launch.getWindows()),
      rowLoops(getLoops(launch.getRowLoops().value_or(ArrayRef<int64_t>()))) {
  for (auto [loop, extent] : llvm::enumerate(launch.getExtents())) {
    lastExtent = getConstantIntValue(extent);
    unitLoops |= Loops(lastExtent == 1) << loop;
  }
  bool hasContiguousCallers =
      launch->getParentOfType<func::FuncOp>()->hasAttr(kContiguousAttr);
  for (auto [map, buffer] : llvm::zip_equal(
           launch.getMaps().getAsValueRange<AffineMapAttr>(),
           llvm::concat<Value>(launch.getInputs(), launch.getOutputs())))
    operands.push_back(
        {getLoops(map), launch.isIota(std::ssize(operands)),
         hasContiguousCallers && isWhole(buffer) && keepsOrderOfLoops(map)});
}

bool LaunchTraits::isOneRow() const {
  auto followsAllLoops = [&](const Operand &operand) {
    return operand.loops == 0 || (operand.isContiguous && isFull(operand));
  };
  return !hasWindows && !sweep && !rowLoops &&
         llvm::all_of(operands, followsAllLoops);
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

void cwl::replaceKernels(
    ModuleOp module,
    function_ref<void(KernelOp, const LaunchTraits &)> compile) {
  DenseMap<StringAttr, LaunchOp> launches;
  module.walk(
      [&](LaunchOp op) { launches[op.getKernelAttr().getAttr()] = op; });
  for (KernelOp kernel : llvm::to_vector(module.getOps<KernelOp>())) {
    if (LaunchOp launch = launches.lookup(kernel.getSymNameAttr())) {
      LaunchTraits traits(launch);
      SmallVector<Stage, 0> stages;
      if (traits.rowLoops)
        stages = splitIntoStages(kernel, traits);
      traits.stages = stages;
      for (Stage &stage : stages)
        compile(stage.kernel, stage.traits);
      compile(kernel, traits);
      for (Stage &stage : stages)
        stage.kernel.erase();
    }
    kernel.erase();
  }
}

/// Reducers stand at the top of the module, where they are quick to find.
static FlatSymbolRefAttr getOrCreateReducer(Block &module, Location loc,
                                            ReductionAttr reduction,
                                            Type element) {
  std::string name = llvm::formatv("cwise.{0}.{1}{2}", reduction.getName(),
                                   isa<ComplexType>(element) ? "complex." : "",
                                   getPartType(element));
  if (!SymbolTable::lookupSymbolIn(module.getParentOp(), name)) {
    auto builder = OpBuilder::atBlockBegin(&module);
    ReducerOp::create(builder, loc, name, reduction, element, nullptr, nullptr,
                      nullptr, nullptr);
  }
  return FlatSymbolRefAttr::get(loc.getContext(), name);
}

/// Returns the indices of the operands that pass `test`, or null if none does.
static DenseI64ArrayAttr
listOperands(Builder &builder, const LaunchTraits &traits,
             function_ref<bool(const LaunchTraits::Operand &)> test) {
  auto indices = llvm::filter_to_vector(
      llvm::seq(std::ssize(traits.operands)),
      [&](int64_t at) { return test(traits.operands[at]); });
  return indices.empty() ? nullptr : builder.getDenseI64ArrayAttr(indices);
}

static void describeRows(Builder &builder, const LaunchTraits &traits,
                         CodeOp::Properties &properties) {
  properties.per_row =
      listOperands(builder, traits, [&](const LaunchTraits::Operand &operand) {
        return traits.isPerRow(operand);
      });
  if (!traits.slots.empty())
    properties.slots = builder.getDenseI64ArrayAttr(traits.slots);
  if (traits.stages.empty())
    return;
  properties.row_loops = builder.getI64IntegerAttr(int64_t(traits.rowLoops));
  properties.temporaries = builder.getTypeArrayAttr(traits.temporaries);
  properties.stages = builder.getArrayAttr(
      llvm::map_to_vector(traits.stages, [](const Stage &stage) -> Attribute {
        return SymbolRefAttr::get(stage.kernel);
      }));
}

CodeOp cwl::createCode(OpBuilder &builder, KernelOp kernel,
                       const LaunchTraits &traits, int64_t lanes) {
  CodeOp::Properties properties;
  SmallVector<Type> outputs(kernel.getYielded().getTypes());
  if (traits.sweep) {
    properties.sweep = traits.sweep;
    properties.terms = builder.getTypeArrayAttr(outputs);
    outputs = {traits.sweptType};
  } else if (!traits.hasWindows && !kernel.reduces() && outputs.size() == 1 &&
             llvm::equal(kernel.getYielded(), kernel.getInputArguments())) {
    properties.copies = builder.getUnitAttr();
  }
  describeRows(builder, traits, properties);
  SmallVector<Attribute> reducers(outputs.size(), builder.getUnitAttr());
  for (auto [output, type] : llvm::enumerate(kernel.getYielded().getTypes()))
    if (ReductionAttr reduction = kernel.getReduction(output))
      reducers[output] = getOrCreateReducer(*builder.getBlock(),
                                            kernel.getLoc(), reduction, type);

  properties.sym_name = kernel.getSymNameAttr();
  properties.elements = TypeAttr::get(builder.getFunctionType(
      ValueRange(kernel.getInputArguments()).getTypes(), outputs));
  properties.reducers = builder.getArrayAttr(reducers);
  properties.rank = builder.getI64IntegerAttr(traits.rank);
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
  properties.iotas =
      listOperands(builder, traits, [](const LaunchTraits::Operand &operand) {
        return operand.isIota;
      });
  properties.cost = builder.getI64IntegerAttr(estimateCost(kernel.getBody()));
  properties.lanes = builder.getI64IntegerAttr(lanes);

  // Its location tells observers which lines of the program it computes.
  SetVector<Location> places;
  kernel.walk([&](Operation *op) { places.insert(op->getLoc()); });
  return CodeOp::create(builder, builder.getFusedLoc(places.getArrayRef()),
                        TypeRange(), ValueRange(), properties);
}
