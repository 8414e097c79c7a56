//===- Variant.cpp - A program, and the calls that it serves --------------===//

#include "Variant.h"
#include "Gil.h"
#include "Memory.h"

#include <algorithm>
#include <exception>
#include <numeric>

using namespace cwise;
using namespace cwise::python;

bool Variant::matches(Arguments arguments, bool admitsDevice,
                      Arena &arena) const {
  if (arguments.size() != types.size())
    return false;
  std::span seen = arena.take<int64_t>(extents.size());
  size_t slot = 0;
  for (size_t index = 0; index < types.size(); ++index) {
    const auto &[type, rank] = types[index];
    PyObject *argument = arguments[index];
    if (rank < 0) {
      if (!nb::handle(argument).type().is(type))
        return false;
      continue;
    }
    PyArrayObject *array = asArray(argument);
    if (!(PyArray_CheckExact(argument) ||
          (admitsDevice && PyArray_Check(argument))) ||
        PyArray_NDIM(array) != rank || !hasDtype(array, type) ||
        !isAligned(array) || (needsCOrder && !followsCOrder(array)) ||
        (needsContiguous && !PyArray_IS_C_CONTIGUOUS(array)))
      return false;
    for (int axis = 0; axis < rank; ++axis, ++slot) {
      auto [leader, low, high] = extents[slot];
      int64_t size = seen[slot] = PyArray_DIM(array, axis);
      if (size != seen[leader] || size < low || size > high)
        return false;
    }
  }
  return std::ranges::all_of(guards, &Guard::holds) &&
         (!needsQuietErrstate || isErrstateQuiet());
}

bool Variant::suits(Arguments arguments, bool admitsDevice,
                    Arena &arena) const {
  return matches(arguments, admitsDevice, arena) &&
         (!prologue || prologue->run(arguments, arena));
}

nb::object Variant::getDestination(size_t index, const CwiseTensor &result,
                                   std::span<const CwiseTensor> tensors,
                                   const Placement &placement,
                                   const Values &values) const {
  if (outputs[index] &&
      PyArray_FailUnlessWriteable(asArray(values[*outputs[index]]),
                                  "the array that is written to") < 0)
    nb::raise_python_error();
  if (placement.place) {
    nb::tuple arguments = nb::make_tuple(
        index, own(PyArray_IntTupleFromIntp(result.rank, result.shape)),
        getDtype(result.typeCode, result.typeBits));
    return own(callPython(PyObject_CallObject, placement.place.ptr(),
                          arguments.ptr()));
  }
  if (outputs[index])
    return nb::borrow(values[*outputs[index]]);
  return placement.maker ? placement.maker->allocate(index, result, tensors)
                         : allocate(result, tensors);
}

/// Work on so few elements takes about as long as handing the GIL over.
static bool isSmall(const CwiseTensor &tensor) {
  constexpr int64_t kMaxElements = 1024;
  return std::accumulate(tensor.shape, tensor.shape + tensor.rank, int64_t(1),
                         std::multiplies()) <= kMaxElements;
}

/// Runs with the GIL until `place` has made every result, which is before any
/// elements are computed unless a shape depends on them. If `isShort`, it
/// keeps the GIL unless a result is large, and tells whether it did.
template <typename Placer>
static bool runPlacing(CwiseEntry entry, const CwiseCall &request, bool isShort,
                       CwiseRecording **recording, Placer place) {
  struct State {
    Placer &place;
    int32_t missing;
    bool isShort;
    std::exception_ptr failure = nullptr;
    std::optional<Unlocked> unlocked = std::nullopt;
  } state{place, request.resultCount, isShort};
  if (state.missing == 0)
    state.unlocked.emplace();
  auto callback = [](void *context, int32_t index, CwiseTensor *result) -> int {
    auto &state = *static_cast<State *>(context);
    try {
      state.place(index, *result);
    } catch (...) {
      state.failure = std::current_exception();
      return 0;
    }
    state.isShort &= isSmall(*result);
    if (--state.missing == 0 && !state.isShort)
      state.unlocked.emplace();
    return 1;
  };
  CwiseStatus status =
      recording ? cwiseRecord(entry, &request, callback, &state, recording)
                : cwiseRunPlacing(entry, &request, callback, &state);
  state.unlocked.reset();
  if (state.failure)
    std::rethrow_exception(state.failure);
  check(status);
  return state.isShort;
}

void Variant::runEntry(const Placement &placement, Values &values,
                       Arena &arena) const {
  int32_t deviceId = placement.gpu.value_or(0);
  std::span tensors = arena.take<CwiseTensor>(inputs.size());
  for (size_t index = 0; index < inputs.size(); ++index)
    describe(values[inputs[index]], deviceId, arena, tensors[index]);
  std::span results = arena.take<CwiseTensor>(outputs.size());
  for (CwiseTensor &result : results) {
    result = {};
    result.deviceType = placement.gpu ? CWISE_CUDA : CWISE_HOST;
    result.deviceId = deviceId;
    result.shape = arena.take<int64_t>(CWISE_MAX_RANK).data();
  }
  CwiseCall request{tensors.data(), static_cast<int32_t>(tensors.size()),
                    results.data(), static_cast<int32_t>(results.size()),
                    // NOLINTNEXTLINE(performance-no-int-to-ptr)
                    reinterpret_cast<void *>(placement.stream)};
  // A replay takes arrays in host memory, and makes new ones.
  bool records =
      replays.isDue() && !placement.gpu &&
      std::ranges::none_of(outputs, [](auto at) { return at.has_value(); });
  CwiseRecording *recording = nullptr;
  bool heldGil = runPlacing(
      cwiseProgramGetEntry(program->handle.get()), request,
      mayKeepGil && std::ranges::all_of(tensors, isSmall),
      records ? &recording : nullptr, [&](int32_t index, CwiseTensor &result) {
        values.setResult(
            index, getDestination(index, result, tensors, placement, values));
        describe(values.getResult(index), deviceId, arena, result);
      });
  if (recording)
    replays.keep(recording, request, heldGil);
}

void Variant::run(Arguments arguments, const Placement &placement, Arena &arena,
                  std::optional<Values> &made) const {
  if (!matches(arguments, placement.gpu.has_value(), arena))
    return;
  nb::object more;
  if (prologue) {
    more = prologue->run(arguments, arena);
    if (!more)
      return;
  }
  Values &values =
      made.emplace(arguments, std::move(more), outputs.size(), arena);
  if (!program)
    return;
  if (placement.gpu ||
      !replays.run(inputs, outputs.size(), placement.maker, values, arena))
    runEntry(placement, values, arena);

  if (placement.place || placement.maker)
    return;
  // As from NumPy, a new result of rank 0 is a scalar.
  for (size_t index = 0; index < outputs.size(); ++index)
    if (nb::handle result = values.getResult(index);
        !outputs[index] && PyArray_NDIM(asArray(result)) == 0)
      values.setResult(index, own(PyArray_Return(asArray(result.inc_ref()))));
}

nb::object Variant::call(Arguments arguments, Arena &arena) const {
  std::optional<Values> values;
  run(arguments, {}, arena, values);
  return values ? packResult(*values) : nb::object();
}

nb::object Variant::packResult(const Values &values) const {
  if (pack.is_none())
    return nb::borrow(values.back());
  return own(
      callPython(PyObject_CallOneArg, pack.ptr(), values.toTuple().ptr()));
}

void Variant::traverse(Visitor &visit) const {
  for (const Guard &guard : guards)
    visit(guard.holder, guard.expected);
  if (prologue)
    visit(prologue->constants);
}
