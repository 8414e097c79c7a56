//===- KernelCaller.cpp - Calling a kernel over planes of rows ------------===//

#include "KernelCaller.h"
#include "RowEnds.h"
#include "Runtime/Cpu/Schedule/Tuning.h"
#include "Runtime/Support/ThreadScratch.h"

#include <algorithm>
#include <atomic>

using namespace cwrt;
using tuning::kLayers;

template <typename Visitor>
void KernelCaller::forEachReduced(const Visitor &visit) {
  auto initialValue = initialValues.begin();
  for (size_t index = plan.header.inputs; index < pointers.size(); ++index)
    if (plan.operands[index].reducer)
      visit(plan.operands[index], pointers[index], *initialValue++);
}

KernelCaller::KernelCaller(const Plan &plan, bool isNonTemporal,
                           std::optional<size_t> leadingInput,
                           std::span<const char> scratch)
    : plan(plan), isNonTemporal(isNonTemporal), leadingInput(leadingInput),
      scratch(scratch) {
  size_t reduced = plan.header.reductions;
  std::span all =
      getThreadScratch<StridedPointer>(plan.operands.size() + reduced);
  pointers = all.first(plan.operands.size());
  initialValues = all.last(reduced);
}

KernelCaller::~KernelCaller() {
  // No weaker fence orders non-temporal stores.
  if (isNonTemporal)
    std::atomic_thread_fence(std::memory_order_seq_cst);
}

void KernelCaller::advance(int64_t StridedPointer::*stride, int64_t count) {
  for (StridedPointer &pointer : pointers)
    pointer.data += count * pointer.*stride;
}

void KernelCaller::clearInitialValues() {
  std::ranges::fill(initialValues, StridedPointer{});
}

/// The bytes that the non-temporal vectors of an output must be aligned to.
uintptr_t KernelCaller::getAlignment(int output) const {
  return std::min<int64_t>(plan.header.lanes * plan.outputs()[output].bytes,
                           kCacheLineBytes);
}

/// Whether each row of an output starts as far past an aligned address as the
/// same row of `model`. An empty `model` stands for aligned rows.
bool KernelCaller::isAlignedLike(int output,
                                 const StridedPointer &model) const {
  const StridedPointer &own = pointers[plan.header.inputs + output];
  return ((own.data - model.data) | (own.rowStride - model.rowStride) |
          (own.layerStride - model.layerStride)) %
             getAlignment(output) ==
         0;
}

int64_t KernelCaller::findNonTemporalOutputs(int64_t length,
                                             bool isSkewed) const {
  const StridedPointer &first = pointers[plan.header.inputs];
  int64_t bytes = plan.outputs().front().bytes;
  auto address = [](const void *data) {
    return reinterpret_cast<uintptr_t>(data);
  };
  if (length < plan.header.lanes)
    return 0;
  // A shuffle table is made for vectors that start with the row.
  if (isSkewed &&
      (length * bytes < tuning::kMinSkewedRowBytes ||
       length < 2 * plan.header.lanes ||
       (address(first.data) | first.rowStride | first.layerStride) % bytes !=
           0 ||
       std::ranges::any_of(pointers, &StridedPointer::shuffleTable)))
    return 0;
  int64_t bits = 0;
  for (int output = 0; output < plan.header.outputs; ++output) {
    const Operand &operand = plan.outputs()[output];
    bool isScratch = address(pointers[plan.header.inputs + output].data) -
                         address(scratch.data()) <
                     scratch.size();
    bool isAligned =
        isSkewed ? operand.bytes == bytes && isAlignedLike(output, first)
                 : isAlignedLike(output, {});
    // A kernel that reduces stores the end of a row as it does the rest.
    bool endsAligned = initialValues.empty() ||
                       length * operand.bytes % getAlignment(output) == 0;
    if (!plan.accumulates(operand) && !isScratch && isAligned && endsAligned)
      bits |= int64_t(1) << output;
  }
  return bits;
}

void KernelCaller::call(int64_t layers, int64_t rows, int64_t length) {
  bool isSkewed =
      isNonTemporal && initialValues.empty() && !isAlignedLike(0, {});
  int64_t nonTemporal =
      isNonTemporal ? findNonTemporalOutputs(length, isSkewed) : 0;
  auto callLayers = [&](int64_t count, char *ends) {
    if (leadingInput) {
      ahead.streams.front() = pointers[*leadingInput];
      ahead.streams.front().data += tuning::kPrefetchedBytes;
    }
    callKernel(*plan.kernel, plan.uniforms, pointers.data(), count, rows,
               length, ahead, nonTemporal, ends);
  };
  if (nonTemporal == 0 || !initialValues.empty() ||
      (!isSkewed && length % plan.header.lanes == 0))
    return callLayers(layers, nullptr);

  std::span outputs = pointers.last(plan.header.outputs);
  std::span ends = getThreadScratch<RowEnds>(rows * outputs.size());
  for (int64_t layer = 0; layer < layers; ++layer) {
    callLayers(1, reinterpret_cast<char *>(ends.data()));
    for (size_t output = 0; output < outputs.size(); ++output)
      if (nonTemporal >> output & 1)
        storeRowEnds(ends.subspan(output * rows, rows), outputs[output], length,
                     plan.header.lanes);
    advance(&StridedPointer::layerStride, 1);
  }
  advance(&StridedPointer::layerStride, -layers);
}

void KernelCaller::run(int64_t planes, int64_t rows, int64_t length) {
  if (initialValues.empty())
    return call(planes, rows, length);
  clearInitialValues();
  for (int64_t plane = 0; plane < planes; ++plane) {
    forEachReduced([&](const Operand &output, StridedPointer &pointer,
                       StridedPointer &initialValue) {
      if (pointer.stride == 0 || pointer.rowStride != 0 || rows == 1)
        return;
      // Each row is combined with what the rows before it have left there.
      fill(pointer.data, length, output.reducer->header->initialPartial,
           output.bytes);
      initialValue = pointer;
    });
    call(1, rows, length);
    advance(&StridedPointer::layerStride, 1);
  }
  advance(&StridedPointer::layerStride, -planes);
}

void KernelCaller::runRowsAsLayers(int64_t planes, int64_t rows,
                                   int64_t length) {
  for (StridedPointer &pointer : pointers)
    std::swap(pointer.rowStride, pointer.layerStride);
  clearInitialValues();
  call(rows, planes, length);
}

void KernelCaller::runRowsInFewLayers(int64_t rows, int64_t length) {
  // The first call takes the rows that are left over, too.
  int64_t layerRows = std::max<int64_t>(rows / kLayers - 1, 0);
  int64_t first = rows - layerRows * kLayers;
  runRowsAsLayers(1, first, length);
  if (layerRows == 0)
    return;
  advance(&StridedPointer::layerStride, first);
  // Each layer is a run of consecutive rows, since memory is best read in
  // order.
  for (StridedPointer &pointer : pointers) {
    pointer.rowStride = pointer.layerStride;
    pointer.layerStride *= layerRows;
  }
  forEachReduced([](const Operand &, StridedPointer &pointer,
                    StridedPointer &initialValue) { initialValue = pointer; });
  call(kLayers, layerRows, length);
}
