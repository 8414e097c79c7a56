//===- Caller.cpp - Calls of a CPU kernel over a box of streams -----------===//

#include "Caller.h"
#include "Reducer.h"

#include <algorithm>
#include <atomic>

using namespace cwrt;

template <typename Visitor>
void Caller::forEachReduced(const Visitor &visit) {
  auto source = sources.begin();
  for (size_t index = plan.header.inputs; index < streams.size(); ++index)
    if (plan.operands[index].isReduced())
      visit(plan.operands[index], streams[index], *source++);
}

Caller::Caller(const Plan &plan, bool isUncached, std::span<const char> scratch)
    : plan(plan), isUncached(isUncached), scratch(scratch) {
  size_t reduced = std::ranges::count_if(plan.outputs(), &Operand::isReduced);
  std::span all = borrow<Stream>(plan.operands.size() + reduced);
  streams = all.first(plan.operands.size());
  sources = all.last(reduced);
}

Caller::~Caller() {
  // Nothing weaker orders the stores that bypassed the caches.
  if (isUncached)
    std::atomic_thread_fence(std::memory_order_seq_cst);
}

void Caller::advance(int64_t Stream::*stride, int64_t count) {
  for (Stream &stream : streams)
    stream.data += count * stream.*stride;
}

void Caller::startAfresh() { std::ranges::fill(sources, Stream{}); }

void Caller::call(int64_t layers, int64_t rows, int64_t length) {
  int64_t lanes = plan.header.lanes;
  int64_t uncached = 0;
  bool endsAligned = true;
  for (int output = 0; isUncached && output < plan.header.outputs; ++output) {
    const Stream &stream = streams[plan.header.inputs + output];
    const Operand &operand = plan.outputs()[output];
    auto address = reinterpret_cast<uintptr_t>(stream.data);
    bool isScratch =
        address - reinterpret_cast<uintptr_t>(scratch.data()) < scratch.size();
    uintptr_t alignment = std::min<int64_t>(lanes * operand.bytes, kLineBytes);
    if (!plan.accumulates(operand) && !isScratch &&
        (address | stream.rowStride | stream.layerStride) % alignment == 0) {
      uncached |= int64_t(1) << output;
      endsAligned &= length * operand.bytes % alignment == 0;
    }
  }
  if (endsAligned)
    return plan.call(streams.data(), layers, rows, length, uncached);
  // The last vector is not aligned, so it needs a call of its own. But that
  // would not know which lanes the first has counted.
  auto accumulates = [&](const Operand &x) { return plan.accumulates(x); };
  if (length < lanes || std::ranges::any_of(plan.outputs(), accumulates))
    return plan.call(streams.data(), layers, rows, length);

  plan.call(streams.data(), layers, rows, length / lanes * lanes, uncached);
  int64_t rest = std::max<int64_t>(length % lanes, plan.header.tailLanes);
  advance(&Stream::stride, length - rest);
  plan.call(streams.data(), layers, rows, rest);
  advance(&Stream::stride, rest - length);
}

void Caller::run(int64_t planes, int64_t rows, int64_t length) {
  if (sources.empty())
    return call(planes, rows, length);
  startAfresh();
  for (int64_t plane = 0; plane < planes; ++plane) {
    forEachReduced([&](const Operand &output, Stream &stream, Stream &source) {
      if (stream.stride == 0 || stream.rowStride != 0 || rows == 1)
        return;
      Reducer::get(output.type).resetPartials(stream.data, length);
      source = stream;
    });
    call(1, rows, length);
    advance(&Stream::layerStride, 1);
  }
  advance(&Stream::layerStride, -planes);
}

void Caller::runInLayers(int64_t planes, int64_t rows, int64_t length) {
  for (Stream &stream : streams)
    std::swap(stream.rowStride, stream.layerStride);
  startAfresh();
  call(rows, planes, length);
}

void Caller::runInGroups(int64_t rows, int64_t length) {
  // The first group takes the rows that are left over, too.
  int64_t groups = std::max<int64_t>(rows / kLayers - 1, 0);
  int64_t first = rows - groups * kLayers;
  runInLayers(1, first, length);
  if (groups == 0)
    return;
  advance(&Stream::layerStride, first);
  // Each layer is a run of rows, since memory is best read in order.
  for (Stream &stream : streams) {
    stream.rowStride = stream.layerStride;
    stream.layerStride *= groups;
  }
  forEachReduced(
      [](const Operand &, Stream &stream, Stream &source) { source = stream; });
  call(kLayers, groups, length);
}
