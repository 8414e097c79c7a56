//===- Replays.cpp - Calls whose layouts have been seen before ------------===//

#include "Replays.h"

#include <algorithm>
#include <optional>

using namespace cwise;
using namespace cwise::python;

Replays::Layout::Layout(const CwiseTensor &tensor)
    : dtype(getDtype(tensor.typeCode, tensor.typeBits)),
      shape(tensor.shape, tensor.shape + tensor.rank), strides(tensor.rank),
      bytes(tensor.typeBits / 8) {
  for (int axis = tensor.rank - 1; axis >= 0; bytes *= shape[axis--]) {
    strides[axis] = tensor.strides[axis] * (tensor.typeBits / 8);
    isInCOrder &= strides[axis] == bytes;
  }
}

bool Replays::Layout::describes(nb::handle object) const {
  PyArrayObject *array = asArray(object);
  if (!PyArray_CheckExact(array) || !hasDtype(array, dtype) ||
      PyArray_NDIM(array) != std::ssize(shape) || !PyArray_ISALIGNED(array))
    return false;
  for (int axis = 0; axis < PyArray_NDIM(array); ++axis)
    if (PyArray_DIM(array, axis) != shape[axis] ||
        PyArray_STRIDE(array, axis) != strides[axis])
      return false;
  return true;
}

nb::object Replays::Layout::allocate() const {
  return own(PyArray_NewFromDescr(
      &PyArray_Type, reinterpret_cast<PyArray_Descr *>(dtype.inc_ref().ptr()),
      int(shape.size()), shape.data(), isInCOrder ? nullptr : strides.data(),
      nullptr, 0, nullptr));
}

bool Replays::run(std::span<const size_t> inputs, Values &values,
                  Arena &arena) {
  auto *slot = std::ranges::find_if(slots, [&](const auto &replay) {
    return replay && std::ranges::equal(replay->arguments, inputs,
                                        [&](const Layout &layout, size_t at) {
                                          return layout.describes(values[at]);
                                        });
  });
  if (slot == slots.end())
    return false;
  // Out of its slot, no other thread can run or replace it.
  std::unique_ptr<Replay> replay = std::move(*slot);

  std::span data = arena.take<void *>(inputs.size() + replay->results.size());
  for (size_t index = 0; index < inputs.size(); ++index)
    data[index] = PyArray_DATA(asArray(values[inputs[index]]));
  for (size_t index = 0; index < replay->results.size(); ++index) {
    values.setResult(index, replay->results[index].allocate());
    data[inputs.size() + index] =
        PyArray_DATA(asArray(values.getResult(index)));
  }
  std::optional<nb::gil_scoped_release> unlocked;
  if (!replay->holdsGil)
    unlocked.emplace();
  CwiseStatus status = cwiseReplay(replay->recording.get(), data.data());
  unlocked.reset();
  check(status);
  *slot = std::move(replay);
  return true;
}

void Replays::keep(CwiseRecording *recording, const CwiseCall &call,
                   bool holdsGil) {
  Replay replay{{recording, cwiseRecordingDestroy}, {}, {}, holdsGil};
  for (const CwiseTensor &tensor :
       std::span(call.arguments, call.argumentCount))
    replay.arguments.emplace_back(tensor);
  for (const CwiseTensor &tensor : std::span(call.results, call.resultCount))
    if (replay.results.emplace_back(tensor).bytes >= kPooledBytes)
      return;
  slots[kept++ % kSlots] = std::make_unique<Replay>(std::move(replay));
}
