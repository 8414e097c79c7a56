//===- Replays.cpp - Calls whose layouts have been seen before ------------===//

#include "Replays.h"
#include "Gil.h"

#include <algorithm>
#include <optional>

using namespace cwise;
using namespace cwise::python;

Replays::Layout::Layout(const CwiseTensor &tensor)
    : dtype(getDtype(tensor.typeCode, tensor.typeBits)),
      shape(tensor.shape, tensor.shape + tensor.rank), strides(tensor.rank),
      elementStrides(tensor.strides, tensor.strides + tensor.rank),
      bytes(tensor.typeBits / 8), typeCode(tensor.typeCode),
      typeBits(tensor.typeBits) {
  for (int axis = tensor.rank - 1; axis >= 0; bytes *= shape[axis--]) {
    strides[axis] = tensor.strides[axis] * (tensor.typeBits / 8);
    isInCOrder &= strides[axis] == bytes;
  }
}

bool Replays::Layout::locate(nb::handle object, Arena &arena,
                             void *&data) const {
  if (shape.empty() && !PyArray_Check(object.ptr())) {
    CwiseTensor number;
    describe(object, /*deviceId=*/0, arena, number);
    data = number.data;
    return number.typeCode == typeCode && number.typeBits == typeBits;
  }
  PyArrayObject *array = asArray(object);
  if (!PyArray_CheckExact(array) || !hasDtype(array, dtype) ||
      PyArray_NDIM(array) != std::ssize(shape) || !isAligned(array))
    return false;
  for (int axis = 0; axis < PyArray_NDIM(array); ++axis)
    if (PyArray_DIM(array, axis) != shape[axis] ||
        PyArray_STRIDE(array, axis) != strides[axis])
      return false;
  data = PyArray_DATA(array);
  return true;
}

nb::object Replays::Layout::allocate(const ResultMaker *maker) {
  if (maker)
    return maker->make({nullptr, CWISE_HOST, /*deviceId=*/0,
                        int32_t(shape.size()), typeCode, typeBits,
                        /*typeLanes=*/1, shape.data(), elementStrides.data(),
                        /*byteOffset=*/0});
  return makeArray(&PyArray_Type, dtype, shape,
                   isInCOrder ? nullptr : strides.data());
}

bool Replays::run(std::span<const size_t> inputs, size_t resultCount,
                  const ResultMaker *maker, Values &values, Arena &arena) {
  std::span data = arena.take<void *>(inputs.size() + resultCount);
  auto suits = [&](const std::unique_ptr<Replay> &replay) {
    for (size_t index = 0; replay && index < inputs.size(); ++index)
      if (!replay->arguments[index].locate(values[inputs[index]], arena,
                                           data[index]))
        return false;
    return replay && cwiseCanReplay(replay->recording.get(), data.data());
  };
  auto *slot = std::ranges::find_if(slots, suits);
  if (slot == slots.end())
    return false;
  // Out of its slot, no other thread can run or replace it.
  std::unique_ptr<Replay> replay = std::move(*slot);

  for (size_t index = 0; index < resultCount; ++index) {
    values.setResult(index, replay->results[index].allocate(maker));
    data[inputs.size() + index] =
        PyArray_DATA(asArray(values.getResult(index)));
  }
  std::optional<Unlocked> unlocked;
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
