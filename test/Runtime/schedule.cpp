//===- schedule.cpp - The schedules of plans that are made up -------------===//

// RUN: ./test-schedule | FileCheck %s

// No kernel is compiled or run, so the results do not depend on this machine.

#include "Runtime/Cpu/Schedule/Schedule.h"
#include "cwise/Abi/Calls.h"

#include <algorithm>
#include <deque>
#include <iostream>

using namespace cwrt;

namespace {

using Words = std::vector<int64_t>;

/// A tensor of f32 in a launch, as its stride along each loop, outermost first.
struct Tensor {
  Words strides;
  /// In elements from the start of memory. By default tensors lie far apart.
  std::optional<int64_t> offset = std::nullopt;
};

/// The header of a cheap kernel for AVX2, and of its operands.
struct Headers {
  KernelHeader kernel;
  std::array<OperandHeader, 4> operands;
};

constexpr ReducerHeader kSumHeader{1, 8, {}, {}, {}};
constexpr Reducer kSum{&kSumHeader, nullptr, nullptr, nullptr, nullptr};
constexpr std::array<const Reducer *, 2> kReducers{nullptr, &kSum};

/// An output with a stride of 0 is summed.
Plan makePlan(const Words &extents, std::vector<Tensor> tensors,
              const Tensor &output) {
  static std::deque<Headers> headers;
  static std::deque<Kernel> kernels;
  static int64_t nextOffset = 0;
  int64_t rank = std::ssize(extents);
  bool sums = std::ranges::count(output.strides, 0) > 0;
  Headers &header = headers.emplace_back();
  header.kernel = {.rank = rank,
                   .inputs = std::ssize(tensors),
                   .outputs = 1,
                   .reductions = sums,
                   .uniforms = 0,
                   .cost = 1,
                   .lanes = 32,
                   .tailLanes = 8,
                   .rowsPerIteration = 4,
                   .joinsLayers = sums,
                   .hasParametersInMemory = false};
  header.operands.fill({4, {}});
  for (size_t input = 0; input < tensors.size() && !sums; ++input)
    header.operands[input].window = {32, 4};
  kernels.push_back(
      {&header.kernel, &kReducers[sums], nullptr, nullptr, nullptr, ""});

  tensors.push_back(output);
  Words axes;
  Words words = extents;
  for (const Tensor &tensor : tensors) {
    axes.push_back(rank);
    for (int64_t axis = 0; axis < rank; ++axis)
      axes.push_back(axis);
    // The two pointers of a `Buffer`, and its offset. No element is ever read.
    words.insert(words.end(),
                 {0, 4096, tensor.offset.value_or(nextOffset += 1 << 28)});
    words.insert(words.end(), extents.begin(), extents.end());
    words.insert(words.end(), tensor.strides.begin(), tensor.strides.end());
  }
  // No windows.
  axes.push_back(0);
  Plan plan(kernels.back(), axes.data(), words.data(), {});
  if (plan.count > 0)
    plan.simplify();
  return plan;
}

void show(const char *name, const Plan &plan, Machine machine = {32 << 20}) {
  std::cout << name << ": ";
  printSchedule(std::cout, plan, chooseSchedule(plan, machine));
}

void showMaps() {
  // CHECK-LABEL: empty:
  // CHECK-NEXT: no points
  show("empty", makePlan({0}, {{{1}}}, {{1}}));

  // CHECK-LABEL: short: launch over 1000
  // CHECK-NEXT: direct call{{$}}
  show("short", makePlan({10, 100}, {{{100, 1}}}, {{100, 1}}));

  // An overlapping last vector would update some elements twice.
  // CHECK-LABEL: short and in place:
  // CHECK-NEXT: direct call, padded tail of 3
  show("short and in place", makePlan({43}, {{{1}, 0}}, {{1}, 0}));

  // CHECK-LABEL: row bias:
  // CHECK-NEXT: traversal: rows{{$}}
  // CHECK-NEXT: tile: 44x1000
  // CHECK-NEXT: tasks: 23 of 44x1000{{$}}
  show("row bias",
       makePlan({1000, 1000}, {{{1000, 1}}, {{0, 1}}}, {{1000, 1}}));

  // CHECK-LABEL: gain of each channel:
  // CHECK-NEXT: traversal: periods of 96x3{{$}}
  show("gain of each channel",
       makePlan({100000, 3}, {{{3, 1}}, {{0, 1}}}, {{3, 1}}));

  // CHECK-LABEL: gain of each pixel:
  // CHECK-NEXT: traversal: periods of 96x3, input 1 shuffled{{$}}
  show("gain of each pixel",
       makePlan({100000, 3}, {{{3, 1}}, {{1, 0}}}, {{3, 1}}));

  // CHECK-LABEL: transposed:
  // CHECK-NEXT: traversal: transposed rows
  // CHECK-NEXT: tile: 32x1000
  show("transposed",
       makePlan({1000, 1000}, {{{1000, 1}}, {{1, 1000}}}, {{1000, 1}}));

  // CHECK-LABEL: strided:
  // CHECK-NEXT: traversal: flat
  // CHECK-NEXT: tile: 2048
  show("strided", makePlan({100000}, {{{5}}}, {{1}}));

  // CHECK-LABEL: both fields:
  // CHECK-NEXT: traversal: flat, a record of 2 fields{{$}}
  show("both fields", makePlan({100000}, {{{2}, 1}, {{2}, 0}}, {{1}}));

  // CHECK-LABEL: two fields of three:
  // CHECK-NEXT: traversal: flat{{$}}
  show("two fields of three", makePlan({100000}, {{{3}, 0}, {{3}, 1}}, {{1}}));
}

void showRoll(const char *name, int64_t rows, int64_t length) {
  // The gap keeps the axes from merging.
  Plan plan = makePlan({rows, length}, {{{length + 1, 1}}}, {{length, 1}});
  plan.windows.push_back({0, 0, 4, Boundary::Wrap, length, length / 2, 1});
  show(name, plan);
}

void showWindows() {
  // CHECK-LABEL: roll of short rows:
  // CHECK-NEXT: boxes as launches, in 32 tasks of 2048x128
  showRoll("roll of short rows", 65536, 128);

  // CHECK-LABEL: roll of long rows:
  // CHECK-NEXT: boxes as launches{{$}}
  showRoll("roll of long rows", 2048, 4096);

  // CHECK-LABEL: roll within the cache:
  // CHECK-NEXT: boxes as launches{{$}}
  showRoll("roll within the cache", 1000, 128);
}

void showCacheSizes() {
  Plan copy = makePlan({3 << 20}, {{{1}}}, {{1}, 4});
  // CHECK-LABEL: fits the cache:
  // CHECK-NEXT: traversal: rows{{$}}
  // CHECK-NOT: non-temporal
  show("fits the cache", copy, {32 << 20});
  // CHECK-LABEL: overfills the cache:
  // CHECK-NEXT: traversal: rows
  // CHECK: tasks: {{.*}}, 50% non-temporal
  show("overfills the cache", copy, {16 << 20});
  // CHECK-LABEL: overfills the cache in place:
  // CHECK-NOT: non-temporal
  show("overfills the cache in place",
       makePlan({3 << 20}, {{{1}, 0}}, {{1}, 0}), {1 << 20});
  // CHECK-LABEL: a large stencil:
  // CHECK: tasks: {{.*}} non-temporal, prefetching input 1
  Tensor middle{{4096, 1}, 4096}, below{{4096, 1}, 8192}, above{{4096, 1}, 0};
  show("a large stencil",
       makePlan({4094, 4094}, {middle, below, above}, {{4094, 1}}), {32 << 20});
  // CHECK-LABEL: a stencil across large planes:
  // CHECK: tasks: 32 of 32x64x254, {{.*}} prefetching input 1
  Words cube{65536, 256, 1};
  Tensor result{{254L * 254, 254, 1}};
  show("a stencil across large planes",
       makePlan({254, 254, 254}, {{cube, 0}, {cube, 2 << 16}}, result));
  // CHECK-LABEL: a stencil within large planes:
  // CHECK: tasks: 254 of 1x254x254,
  show("a stencil within large planes",
       makePlan({254, 254, 254}, {{cube, 0}, {cube, 512}}, result));
}

void showReductions() {
  // CHECK-LABEL: row sums:
  // CHECK-NEXT: traversal: reduce along rows, into the output
  show("row sums", makePlan({1000, 1000}, {{{1000, 1}}}, {{1, 0}}));

  // CHECK-LABEL: whole sum:
  // CHECK-NEXT: traversal: reduce along rows, in pieces of 2048, into totals
  // CHECK: tasks: 8 of 131072
  show("whole sum", makePlan({1000000}, {{{1}}}, {{0}}));

  // CHECK-LABEL: column sums:
  // CHECK-NEXT: traversal: reduce across rows, in layers, into totals
  show("column sums", makePlan({1000, 1000}, {{{1000, 1}}}, {{0, 1}}));

  // CHECK-LABEL: sums of cropped planes:
  // CHECK-NEXT: traversal: reduce across rows, in layers, into totals
  // CHECK-NEXT: tile: 100x1x64
  show("sums of cropped planes",
       makePlan({100, 50, 64}, {{{6400, 128, 1}}}, {{0, 64, 1}}));

  // CHECK-LABEL: sums of three rows:
  // CHECK-NEXT: traversal: reduce across rows, in layers, into the output
  show("sums of three rows", makePlan({3, 100000}, {{{100000, 1}}}, {{0, 1}}));

  // CHECK-LABEL: sum of each pixel:
  // CHECK-NEXT: traversal: lane per result, in layers, into the output
  show("sum of each pixel", makePlan({100000, 3}, {{{3, 1}}}, {{1, 0}}));

  // CHECK-LABEL: sum of each channel:
  // CHECK-NEXT: traversal: periods of 96x3, in layers, into totals
  show("sum of each channel", makePlan({100000, 3}, {{{3, 1}}}, {{0, 1}}));
}

} // namespace

int main() {
  showMaps();
  showWindows();
  showCacheSizes();
  showReductions();
}
