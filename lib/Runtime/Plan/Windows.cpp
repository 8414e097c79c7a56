//===- Windows.cpp - A plan with windows, as plans without ----------------===//

#include "Windows.h"

#include <bit>

using namespace cwrt;

namespace {
/// How a window goes on from some point, until it next crosses an end.
struct Piece {
  /// The input's element at that point, or -1 for zeros.
  int64_t index;
  /// What each further point adds to that.
  int64_t step;
  int64_t length;
};
} // namespace

static Piece findPiece(const Window &window, int64_t point) {
  auto [input, axis, stride, boundary, extent, offset, step] = window;
  int64_t position = offset + point * step;
  auto inside = [&](int64_t index, int64_t slope) -> Piece {
    int64_t room = slope > 0 ? extent - 1 - index : index;
    return {index, slope, slope == 0 ? INT64_MAX : room / std::abs(slope) + 1};
  };
  if (extent == 1 && boundary != Boundary::Zero)
    return inside(0, 0);
  if (position >= 0 && position < extent)
    return inside(position, step);

  if (boundary == Boundary::Edge || boundary == Boundary::Zero) {
    bool isBefore = position < 0;
    int64_t distance = isBefore ? -position : position - (extent - 1);
    bool approaches = isBefore ? step > 0 : step < 0;
    return {boundary == Boundary::Zero ? -1
            : isBefore                 ? 0
                                       : extent - 1,
            0, approaches ? ceilDiv(distance, std::abs(step)) : INT64_MAX};
  }
  int64_t period = boundary == Boundary::Wrap        ? extent
                   : boundary == Boundary::Symmetric ? 2 * extent
                                                     : 2 * extent - 2;
  int64_t phase = (position % period + period) % period;
  if (phase < extent)
    return inside(phase, step);
  return inside(period - phase - (boundary == Boundary::Symmetric), -step);
}

static Plan makeBox(const Plan &plan, const PerAxis &starts,
                    const PerAxis &extents, char *zeros) {
  Plan box = plan;
  box.windows.clear();
  for (const Window &window : plan.windows)
    if (window.axis >= 0)
      box.operands[window.input].strides[window.axis] = 0;
  box.restrictTo(starts, extents);

  std::vector<Operand *> outside;
  for (const Window &window : plan.windows) {
    Piece piece = findPiece(window, window.axis < 0 ? 0 : starts[window.axis]);
    Operand &input = box.operands[window.input];
    if (piece.index < 0)
      outside.push_back(&input);
    else
      input.data += piece.index * window.stride;
    if (window.axis >= 0)
      input.strides[window.axis] = piece.step * window.stride;
  }
  for (Operand *input : outside) {
    input->data = input->isIota ? std::bit_cast<char *>(kIotaAddress) : zeros;
    std::fill_n(input->strides.begin(), plan.rank, 0);
  }
  box.simplify();
  return box;
}

void cwrt::forEachBox(const Plan &plan, char *zeros,
                      const std::function<void(const Plan &)> &visit) {
  PerAxis starts{}, extents;
  for (int carry = 0; carry < plan.rank || plan.rank == 0;) {
    for (int axis = 0; axis < plan.rank; ++axis)
      extents[axis] = plan.extents[axis] - starts[axis];
    for (const Window &window : plan.windows)
      if (window.axis >= 0)
        extents[window.axis] =
            std::min(extents[window.axis],
                     findPiece(window, starts[window.axis]).length);
    visit(makeBox(plan, starts, extents, zeros));
    if (plan.rank == 0)
      return;

    for (carry = 0; carry < plan.rank; starts[carry++] = 0) {
      starts[carry] += extents[carry];
      if (starts[carry] < plan.extents[carry])
        break;
    }
  }
}
