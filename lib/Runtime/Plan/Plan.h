//===- Plan.h - The loops of a launch, for any target -----------*- C++ -*-===//
//
// A plan is a nest of loops, its axes, and a stride along each axis for every
// operand. Axis 0 is the innermost. A row runs along axis 0, and a plane along
// axes 0 and 1.
//
//===----------------------------------------------------------------------===//

#ifndef CWISE_LIB_RUNTIME_PLAN_PLAN_H
#define CWISE_LIB_RUNTIME_PLAN_PLAN_H

#include "Runtime/Copy/StridedCopy.h"
#include "cwise/Abi/Kernel.h"

#include <algorithm>
#include <vector>

namespace cwrt {

struct Operand {
  Operand(char *data, const OperandHeader &header, const Reducer *reducer)
      : data(data), bytes(header.elementBytes), window(header.window),
        reducer(reducer), isIota(header.isIota) {}

  /// Whether it is neither dense nor broadcast along a row.
  bool hasStridedRows() const { return strides[0] != 0 && strides[0] != bytes; }

  char *data;
  /// The size of one element.
  int64_t bytes;
  ShuffleWindow window;
  /// Set for an output that is reduced.
  const Reducer *reducer;
  bool isIota;
  /// Once an iota has been made dense, its element k stands for `first + k *
  /// step`.
  int64_t first = 0, step = 1;
  /// Its `Buffer::allocated`, which tells what tensor it is a view of.
  const void *allocation = nullptr;
  /// Whether it has no elements.
  bool isEmpty = false;
  /// In bytes. A stride is 0 where an input is broadcast or an output reduced.
  PerAxis strides;
};

/// Says that along one of its own axes, an input is read at `offset + i *
/// step`, which may lie outside its `extent` elements.
struct Window {
  size_t input;
  /// The axis of the plan that i counts along, or -1 if i is always 0.
  int axis;
  /// The input's stride along its own axis, in bytes.
  int64_t stride;
  Boundary boundary;
  int64_t extent, offset, step;
};

/// In the plan of a scan or an argmax, the axis that its lines run along.
inline constexpr int kSweptAxis = 1;

struct Plan {
  /// Reads the arguments of `cwise_rt_launch`. `storage` is emptied and holds
  /// the operands, which spares an allocation.
  Plan(const Kernel &kernel, const int64_t *axes, const int64_t *words,
       std::vector<Operand> &&storage);

  std::span<Operand> inputs() {
    return std::span(operands).first(header.inputs);
  }
  std::span<const Operand> inputs() const {
    return std::span(operands).first(header.inputs);
  }
  std::span<Operand> outputs() {
    return std::span(operands).last(header.outputs);
  }
  std::span<const Operand> outputs() const {
    return std::span(operands).last(header.outputs);
  }
  std::span<const OperandHeader> getTerms() const {
    return {kernel->header->operands() + header.inputs + header.outputs,
            size_t(header.terms)};
  }
  std::span<const Kernel *const> getStages() const {
    return {kernel->stages, size_t(header.stages)};
  }
  std::span<const OperandHeader> getTemporaries() const {
    return {kernel->header->operands() + header.inputs + header.outputs,
            size_t(header.temporaries)};
  }
  /// Whether the rows of a row kernel run along `axis`.
  bool isRowAxis(int axis) const { return rowAxes >> axis & 1; }
  /// The extents of the innermost `axes`.
  Box getBox(int axes) const { return Box(extents.data(), axes); }

  /// The bytes of `operand` that the innermost `axes` touch.
  double countBytes(const Operand &operand, int axes) const;
  /// The size of the widest element of any operand.
  int64_t getWidestBytes() const;
  /// Whether `operand` is an output that several points are combined into. A
  /// reduced output does not accumulate if each reduced axis has extent 1.
  bool accumulates(const Operand &operand) const;
  bool accumulates() const;
  /// Whether an output is also an input, so that no point may be run twice.
  bool isInPlace() const;

  /// Whether each output is stored where its one input already is.
  bool copiesOntoItself() const;
  bool hasIota() const {
    return std::ranges::any_of(inputs(), &Operand::isIota);
  }
  /// Whether `axis` should be the inner of the two.
  bool belongsInside(int axis, int other) const;

  /// Drops unit axes, orders the rest by stride, and merges neighbours that
  /// every operand walks as one, unless only one is a row axis. The rank is
  /// then at least 1. A scatter keeps its order, and any other sweep keeps
  /// `kSweptAxis` apart, and runs forwards along it. A back end gets its plans
  /// in this form, unless they have no points or have windows.
  void simplify();
  void swapAxes(int axis, int other);
  /// Keeps `counts` points along each axis, from `starts` on. It does not move
  /// the windows.
  void restrictTo(const PerAxis &starts, const PerAxis &counts);
  /// The simplified plan for `slabs` slabs of the outermost axis.
  Plan sliceOutermost(int64_t first, int64_t slabs) const;
  /// Makes this a plan of `other`, whose operands have no memory yet, and
  /// strides of 0.
  void switchTo(const Kernel &other);
  /// Shrinks to 1 each axis along which `output` is reduced.
  void dropReducedAxes(const Operand &output);

  const Kernel *kernel;
  KernelHeader header;
  const int64_t *uniforms;
  int rank;
  /// The number of points.
  int64_t count = 1;
  /// Bit k is set if axis k is a row axis.
  uint64_t rowAxes = 0;
  std::vector<Operand> operands;
  std::vector<Window> windows;
  PerAxis extents;

private:
  void simplifyAxes();
  void simplifyAroundSweep();
  void moveAxis(int from, int to);
  void setRowAxis(int axis, bool isRow);
};

/// A plan with its own copy of the uniforms, so that it can outlive the stack
/// frame of the code that launched it.
struct OwningPlan : Plan {
  explicit OwningPlan(const Plan &plan)
      : Plan(plan), words(uniforms, uniforms + header.uniforms) {
    uniforms = words.data();
  }
  OwningPlan(OwningPlan &&) = default;

private:
  std::vector<int64_t> words;
};

} // namespace cwrt

#endif // CWISE_LIB_RUNTIME_PLAN_PLAN_H
