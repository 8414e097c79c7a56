//===- Bufferization.cpp - The cwl ops on tensors become ops on buffers ---===//

#include "cwise/Kernel/Ops.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/DstBufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace mlir::bufferization;
using namespace mlir::cwise::cwl;

namespace {
struct LaunchModel
    : DstBufferizableOpInterfaceExternalModel<LaunchModel, LaunchOp> {
  /// Outputs are overwritten whole, reduced ones too, except by a scatter.
  bool bufferizesToMemoryRead(Operation *op, OpOperand &operand,
                              const AnalysisState &) const {
    auto launch = cast<LaunchOp>(op);
    return !launch.isDpsInit(&operand) || launch.scatters();
  }

  bool bufferizesToElementwiseAccess(Operation *op, const AnalysisState &,
                                     ArrayRef<OpOperand *> operands) const {
    auto launch = cast<LaunchOp>(op);
    return llvm::all_of(operands, [&](OpOperand *operand) {
      return launch.isElementwise(*operand) &&
             operand->get() == operands[0]->get() &&
             launch.getMap(*operand) == launch.getMap(*operands[0]);
    });
  }

  LogicalResult bufferize(Operation *op, RewriterBase &rewriter,
                          const BufferizationOptions &options,
                          BufferizationState &state) const {
    SmallVector<Value> operands(op->getOperands());
    for (Value &operand : operands) {
      if (!isa<TensorType>(operand.getType()))
        continue;
      FailureOr<Value> buffer = getBuffer(rewriter, operand, options, state);
      if (failed(buffer))
        return failure();
      operand = *buffer;
    }
    auto launch =
        LaunchOp::create(rewriter, op->getLoc(), TypeRange(), operands,
                         cast<LaunchOp>(op).getProperties());
    replaceOpWithBufferizedValues(rewriter, op, launch.getOutputs());
    return success();
  }
};

struct IotaModel : BufferizableOpInterface::ExternalModel<IotaModel, IotaOp> {
  bool isWritable(Operation *, Value, const AnalysisState &) const {
    return false;
  }

  FailureOr<BufferLikeType> getBufferType(Operation *, Value value,
                                          const BufferizationOptions &,
                                          const BufferizationState &,
                                          SmallVector<Value> &) const {
    return cast<BufferLikeType>(getMemRefTypeWithStaticIdentityLayout(
        cast<TensorType>(value.getType())));
  }

  LogicalResult bufferize(Operation *op, RewriterBase &rewriter,
                          const BufferizationOptions &,
                          BufferizationState &) const {
    auto iota = cast<IotaOp>(op);
    replaceOpWithNewBufferizedOp<IotaOp>(
        rewriter, op,
        getMemRefTypeWithStaticIdentityLayout(cast<TensorType>(iota.getType())),
        iota.getSize());
    return success();
  }
};

/// For an op that reads its tensor, and never writes to it.
template <typename Model, typename Op>
struct ReadOnlyModel : BufferizableOpInterface::ExternalModel<Model, Op> {
  bool bufferizesToMemoryRead(Operation *, OpOperand &,
                              const AnalysisState &) const {
    return true;
  }
  bool bufferizesToMemoryWrite(Operation *, OpOperand &,
                               const AnalysisState &) const {
    return false;
  }
};

struct DownloadModel : ReadOnlyModel<DownloadModel, DownloadOp> {
  AliasingValueList getAliasingValues(Operation *, OpOperand &,
                                      const AnalysisState &) const {
    return {};
  }

  LogicalResult bufferize(Operation *op, RewriterBase &rewriter,
                          const BufferizationOptions &options,
                          BufferizationState &state) const {
    auto download = cast<DownloadOp>(op);
    FailureOr<Value> source =
        getBuffer(rewriter, download.getSource(), options, state);
    if (failed(source))
      return failure();
    replaceOpWithNewBufferizedOp<DownloadOp>(rewriter, op, *source,
                                             download.getIndices());
    return success();
  }
};

/// The sizes and strides of a buffer once it is collapsed.
struct CollapsedLayout {
  CollapsedLayout(ImplicitLocOpBuilder &builder, CollapseOp op,
                  memref::ExtractStridedMetadataOp source)
      : isPossible(arith::ConstantIntOp::create(builder, 1, 1)) {
    Value one = arith::ConstantIndexOp::create(builder, 1);
    auto equal = [&](Value x, Value y) {
      return arith::CmpIOp::create(builder, arith::CmpIPredicate::eq, x, y);
    };
    for (auto group : op.getReassociation().getAsRange<ArrayAttr>()) {
      Value count = one, stride = one;
      for (Attribute member : llvm::reverse(group)) {
        int64_t axis = cast<IntegerAttr>(member).getInt();
        Value ownSize = source.getSizes()[axis];
        Value ownStride = source.getStrides()[axis];
        // The stride of an axis with one element means nothing.
        stride = arith::SelectOp::create(builder, equal(count, one), ownStride,
                                         stride);
        Value continues =
            equal(ownStride, arith::MulIOp::create(builder, stride, count));
        isPossible = arith::AndIOp::create(
            builder, isPossible,
            arith::OrIOp::create(builder, continues, equal(ownSize, one)));
        count = arith::MulIOp::create(builder, count, ownSize);
      }
      int64_t known = op.getType().getDimSize(sizes.size());
      sizes.push_back(ShapedType::isStatic(known) ? builder.getIndexAttr(known)
                                                  : OpFoldResult(count));
      strides.push_back(stride);
    }
  }

  /// Whether no element needs to move.
  Value isPossible;
  SmallVector<OpFoldResult> sizes, strides;
};

struct CollapseModel : ReadOnlyModel<CollapseModel, CollapseOp> {
  AliasingValueList getAliasingValues(Operation *op, OpOperand &,
                                      const AnalysisState &) const {
    return {
        {op->getOpResult(0), BufferRelation::Unknown, /*isDefinite=*/false}};
  }

  FailureOr<BufferLikeType> getBufferType(Operation *, Value value,
                                          const BufferizationOptions &,
                                          const BufferizationState &,
                                          SmallVector<Value> &) const {
    return cast<BufferLikeType>(
        getMemRefTypeWithFullyDynamicLayout(cast<TensorType>(value.getType())));
  }

  /// A copy is allocated in either case, so that freeing it needs no branch. It
  /// has no elements if it is not needed.
  LogicalResult bufferize(Operation *op, RewriterBase &rewriter,
                          const BufferizationOptions &options,
                          BufferizationState &state) const {
    auto collapse = cast<CollapseOp>(op);
    FailureOr<Value> source =
        getBuffer(rewriter, collapse.getSource(), options, state);
    if (failed(source))
      return failure();
    ImplicitLocOpBuilder builder(op->getLoc(), rewriter);
    auto type = cast<MemRefType>(
        getMemRefTypeWithFullyDynamicLayout(collapse.getType()));
    auto own = memref::ExtractStridedMetadataOp::create(builder, *source);
    CollapsedLayout layout(builder, collapse, own);

    SmallVector<Value> sizes(own.getSizes());
    sizes.front() = arith::SelectOp::create(
        builder, layout.isPossible, arith::ConstantIndexOp::create(builder, 0),
        sizes.front());
    Value copy = memref::AllocOp::create(
        builder,
        MemRefType::get(
            SmallVector<int64_t>(sizes.size(), ShapedType::kDynamic),
            type.getElementType()),
        sizes);
    auto branch =
        scf::IfOp::create(builder, layout.isPossible, /*withElseRegion=*/true);
    OpBuilder otherwise = branch.getElseBodyBuilder();
    memref::CopyOp::create(otherwise, op->getLoc(), *source, copy);

    auto view = [&](memref::ExtractStridedMetadataOp buffer,
                    const CollapsedLayout &collapsed) -> Value {
      return memref::ReinterpretCastOp::create(
          builder, type, buffer.getBaseBuffer(), buffer.getOffset(),
          layout.sizes, collapsed.strides);
    };
    auto dense = memref::ExtractStridedMetadataOp::create(builder, copy);
    Value ofCopy = view(dense, CollapsedLayout(builder, collapse, dense));
    Value ofSource = view(own, layout);
    replaceOpWithNewBufferizedOp<arith::SelectOp>(
        rewriter, op, layout.isPossible, ofSource, ofCopy);
    return success();
  }
};
} // namespace

void cwise::cwl::registerBufferization(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, KernelDialect *) {
    CollapseOp::attachInterface<CollapseModel>(*context);
    DownloadOp::attachInterface<DownloadModel>(*context);
    IotaOp::attachInterface<IotaModel>(*context);
    LaunchOp::attachInterface<LaunchModel>(*context);
  });
}
