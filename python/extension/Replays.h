//===- Replays.h - Calls whose layouts have been seen before ----*- C++ -*-===//

#ifndef CWISE_PYTHON_REPLAYS_H
#define CWISE_PYTHON_REPLAYS_H

#include "Values.h"

#include <memory>

namespace cwise::python {

/// The recordings of a few small calls of one program. The GIL guards them.
class Replays {
public:
  /// Sets the results, if the values at `inputs` have the layouts and scalars
  /// of a recorded call, and tells whether they have.
  bool run(std::span<const size_t> inputs, size_t resultCount,
           const ResultMaker *maker, Values &values, Arena &arena);
  /// Recording takes time too, so only some of the other calls are due for it.
  bool isDue() { return misses++ % kPeriod == 0; }
  /// Takes over the recording of a call, in place of the oldest.
  void keep(CwiseRecording *recording, const CwiseCall &call, bool holdsGil);

private:
  static constexpr size_t kPeriod = 32;
  static constexpr size_t kSlots = 4;

  /// All of an array but its place in memory.
  struct Layout {
    explicit Layout(const CwiseTensor &tensor);
    /// Sets `data` if an array or number has this layout, and tells whether.
    bool locate(nb::handle object, Arena &arena, void *&data) const;
    nb::object allocate(const ResultMaker *maker);

    nb::object dtype;
    std::vector<npy_intp> shape, strides, elementStrides;
    int64_t bytes;
    uint8_t typeCode, typeBits;
    bool isInCOrder = true;
  };
  struct Replay {
    std::unique_ptr<CwiseRecording, void (*)(CwiseRecording *)> recording;
    std::vector<Layout> arguments, results;
    bool holdsGil;
  };

  std::array<std::unique_ptr<Replay>, kSlots> slots;
  size_t kept = 0;
  size_t misses = 0;
};

} // namespace cwise::python

#endif // CWISE_PYTHON_REPLAYS_H
