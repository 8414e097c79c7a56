//===- GpuToNVVM.cpp - GPU kernels in the NVVM dialect --------------------===//
//
// Upstream's pass sends every math op to libdevice, whose `sqrt` is
// approximate. Here exact ops become LLVM's instructions, and only `cwl.libm`
// goes there.
//
//===----------------------------------------------------------------------===//

#include "cwise/Abi/GpuParameters.h"
#include "cwise/Emit/ArithEmitter.h"
#include "cwise/Emit/Utils.h"
#include "cwise/Target/Cuda/Passes.h"
#include "cwise/Target/Cuda/Toolkit.h"
#include "cwise/Target/Gpu/KernelsToLLVM.h"
#include "cwise/Target/Gpu/LaneCalls.h"
#include "cwise/Vectorize/SoftFloats.h"
#include "mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Transforms/DialectConversion.h"

#include <cmath>

namespace mlir::cwise {
#define GEN_PASS_DEF_GPUTONVVMPASS
#include "cwise/Target/Cuda/Passes.h.inc"
} // namespace mlir::cwise

using namespace mlir;
using namespace mlir::cwise;

/// Later GPUs take the PTX of the last. For them LLVM would pair f32 ops, and
/// ptxas fuses a paired product and sum into an FMA in spite of their `.rn`.
static constexpr int kArchitectures[] = {75, 80, 86, 87, 89, 90};
/// The first to take over 4 KB of parameters.
static constexpr int kPtxVersion = 81;

/// The newest architecture whose PTX runs on `arch`.
static FailureOr<int> chooseArchitecture(Location loc, StringRef arch) {
  int capability = 0;
  StringRef digits = arch;
  if (!digits.consume_front("sm_") ||
      digits.rtrim("af").getAsInteger(10, capability))
    return emitError(loc) << "unknown GPU architecture '" << arch
                          << "'; name one like sm_90";
  for (int known : llvm::reverse(kArchitectures))
    if (known <= capability)
      return known;
  return emitError(loc) << "GPU architecture " << arch
                        << " is too old; use sm_75 or later";
}

static FailureOr<std::string> requireLibdevice(Location loc) {
  std::string path = findLibdevice();
  if (path.empty())
    return emitError(loc)
           << "math functions on CUDA need libdevice.10.bc, but none was "
              "found; install the CUDA toolkit and set CUDA_HOME to it, or pip "
              "install nvidia-nvvm. CWISE_LIBDEVICE, if set, must name the "
              "file";
  return path;
}

/// libdevice's `hypot` takes an approximate root. In f32 that depends on
/// `__CUDA_PREC_SQRT`, which LLVM lets no module set, and in f64 it can round
/// the largest float up to infinity. This one has exact ops alone.
static void expandHypot(cwl::LibmOp op) {
  IRRewriter rewriter(op);
  ArithEmitter arith(rewriter, op.getLoc(), op.getType());
  Expr x = abs(arith.wrap(op.getOperand(0)));
  Expr y = abs(arith.wrap(op.getOperand(1)));
  // A power of two brings the larger square well into the range.
  double limit = x.getWidth() == 32 ? 0x1p50 : 0x1p450;
  double factor = x.getWidth() == 32 ? 0x1p100 : 0x1p600;
  Expr isHuge = (x > limit) | (y > limit);
  Expr isTiny = (x < 1 / limit) & (y < 1 / limit);
  auto scale = [&](Expr value, double ifTiny) {
    return value *
           select(isTiny, ifTiny, select(isHuge, 1 / ifTiny, x.like(1)));
  };
  Expr a = scale(x, factor);
  Expr b = scale(y, factor);
  Expr length = scale(sqrt(a * a + b * b), 1 / factor);
  Expr isInfinite = (x == HUGE_VAL) | (y == HUGE_VAL);
  rewriter.replaceOp(op, select(isInfinite, HUGE_VAL, length).getValue());
}

/// Rounds f32 lanes to the bits of an 8-bit float, two at a time. The
/// instruction saturates, so where a value overflows, one is added to what it
/// gives.
static Expr convertToBytes(ArithEmitter &arith, Expr x, FloatType to) {
  OpBuilder &builder = arith.builder;
  Location loc = arith.loc;
  int64_t lanes = cast<VectorType>(x.getValue().getType()).getNumElements();
  auto getLane = [&](int64_t lane) -> Value {
    return vector::ExtractOp::create(builder, loc, x.getValue(), lane % lanes);
  };
  Type byte = builder.getI8Type();
  SmallVector<Value> pairs;
  for (int64_t lane = 0; lane < lanes; lane += 2)
    pairs.push_back(NVVM::ConvertF32x2ToF8x2Op::create(
        builder, loc, VectorType::get(2, byte), getLane(lane + 1),
        getLane(lane), NVVM::FPRoundingMode::RN,
        NVVM::SaturationMode::SATFINITE,
        /*relu=*/false, to));
  Expr saturated =
      arith.wrap(slice(builder, concatenate(builder, pairs), 0, lanes));
  // These lie halfway from the largest number to the next, and a tie goes to
  // even.
  Expr overflows = lacksInfinity(to) ? abs(x) > 464 : abs(x) >= 61440;
  return saturated + overflows.to(byte);
}

/// The vectorizer has put the rounded floats straight into bytes.
static void expandRoundingToBytes(arith::BitcastOp op, int capability) {
  constexpr int kFirstWithConversion = 89;
  auto rounding = op.getIn().getDefiningOp<arith::TruncFOp>();
  auto to = dyn_cast<FloatType>(getElementTypeOrSelf(op.getIn()));
  if (!rounding || to.getWidth() != 8)
    return;
  IRRewriter rewriter(op);
  ArithEmitter arith(rewriter, op.getLoc(), op.getType());
  Expr x = arith.wrap(rounding.getIn());
  Expr bits = capability >= kFirstWithConversion ? convertToBytes(arith, x, to)
                                                 : roundToBits(x, to);
  rewriter.replaceOp(op, bits.getValue());
  rewriter.eraseOp(rounding);
}

static void callLibdevice(cwl::LibmOp op) {
  bool isF32 = getElementTypeOrSelf(op.getType()).isF32();
  callForEachLane(op, ("__nv_" + op.getFunction() + (isF32 ? "f" : "")).str());
}

/// How many blocks ptxas must fit on a multiprocessor, which limits the
/// registers of each thread.
static std::optional<int> chooseResidentBlocks(gpu::GPUFuncOp function,
                                               int capability) {
  constexpr int kRegisters = 64 << 10;
  if (auto own = cast_if_present<IntegerAttr>(
          function->removeAttr(cwl::kFewRegistersAttr))) {
    int blocks = kRegisters / (int(own.getInt()) * cwrt::kBlockThreads);
    // The oldest GPUs hold only four.
    return capability >= 80 ? blocks : std::min(blocks, 4);
  }
  // Left to itself, ptxas spills the registers of a reduction's loop or of a
  // math function, to fit one more block.
  if (function
          .walk([](Operation *op) {
            return WalkResult(failure(isa<gpu::ShuffleOp, func::CallOp>(op)));
          })
          .wasInterrupted())
    return 1;
  return std::nullopt;
}

static LogicalResult convert(gpu::GPUModuleOp module) {
  MLIRContext *context = module.getContext();
  LLVMTypeConverter converter(context);
  configureGpuToNVVMTypeConverter(converter);
  RewritePatternSet patterns(context);
  // At a lower benefit, so that its libdevice patterns never apply.
  populateGpuToNVVMConversionPatterns(converter, patterns, /*benefit=*/0);

  ConversionTarget target(*context);
  target.addLegalDialect<NVVM::NVVMDialect>();
  return convertKernelsToLLVM(module, converter, std::move(patterns), target);
}

namespace {
struct GpuToNVVM : cwise::impl::GpuToNVVMPassBase<GpuToNVVM> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<int> chosen = chooseArchitecture(getOperation().getLoc(), arch);
    if (failed(chosen))
      return signalPassFailure();
    for (auto module : getOperation().getOps<gpu::GPUModuleOp>())
      if (failed(lower(module, *chosen)))
        return signalPassFailure();
  }

  static LogicalResult lower(gpu::GPUModuleOp module, int capability) {
    Builder builder(module);
    expandDigammas(module);
    module.walk(
        [&](arith::BitcastOp op) { expandRoundingToBytes(op, capability); });
    SmallVector<cwl::LibmOp> calls;
    module.walk([&](cwl::LibmOp op) {
      if (op.getFunction() == "hypot")
        expandHypot(op);
      else
        calls.push_back(op);
    });
    ArrayAttr libraries;
    if (!calls.empty()) {
      FailureOr<std::string> libdevice =
          requireLibdevice(calls.front().getLoc());
      if (failed(libdevice))
        return failure();
      libraries = builder.getStrArrayAttr(StringRef(*libdevice));
    }
    llvm::for_each(calls, callLibdevice);

    for (auto function : module.getOps<gpu::GPUFuncOp>()) {
      function->removeAttr(cwl::kKernelFunctionAttr);
      if (std::optional<int> blocks =
              chooseResidentBlocks(function, capability))
        function->setAttr(NVVM::NVVMDialect::getMinctasmAttrName(),
                          builder.getI32IntegerAttr(*blocks));
    }
    module.setTargetsAttr(builder.getArrayAttr(NVVM::NVVMTargetAttr::get(
        module.getContext(), /*optLevel=*/2, "nvptx64-nvidia-cuda",
        "sm_" + std::to_string(capability),
        "+ptx" + std::to_string(kPtxVersion),
        /*targetFlags=*/nullptr, libraries)));
    return convert(module);
  }
};
} // namespace
