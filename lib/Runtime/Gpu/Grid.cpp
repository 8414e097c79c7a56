//===- Grid.cpp - One run of a GPU function, and its parameters -----------===//

#include "Grid.h"
#include "Runtime/Plan/Explanation.h"

#include <bit>
#include <utility>

using namespace cwrt;

/// This many blocks fill any GPU. The number is fixed, so that sums do not
/// depend on the card.
static constexpr int64_t kWantedBlocks = 1024;
/// A reduction is not split so finely that threads take fewer terms than this.
static constexpr int64_t kMinTrips = 8;
/// The most terms that a thread adds one after another, which bounds the
/// rounding error.
static constexpr int64_t kMaxSequentialTerms = 64;
/// The fewest rows that a block combines into each row of partial results.
/// Writing and reading those then adds little to the traffic.
static constexpr int64_t kMinRowsPerPartial = 32;
/// Memory is read in sectors of this size.
static constexpr int64_t kSectorBytes = 32;

/// The threads of a block that can be used along an index of `count`.
static int64_t countThreads(int64_t count) {
  return int64_t(
      std::bit_ceil(uint64_t(std::min<int64_t>(count, kBlockThreads))));
}

Grid::Grid(Plan planned, const std::vector<bool> &selected,
           std::optional<GpuVersion> forced)
    : plan(std::move(planned)), accesses(plan.operands.size(), Access::Plain) {
  for (size_t index = 0; index < selected.size(); ++index) {
    const Operand &output = plan.outputs()[index];
    Access &access = accesses[plan.header.inputs + index];
    if (!selected[index])
      access = Access::Skip;
    else if (plan.header.stages > 0 ? output.reducer != nullptr
                                    : plan.accumulates(output))
      access = Access::Accumulate;
  }
  version = forced ? *forced : chooseVersion(plan, accesses);
  splitAxes();
  if (plan.header.stages > 0)
    shapeRows();
  else if (plan.header.sweep != Sweep::None)
    shapeSweep();
  else if (plan.header.reductions > 0)
    shapeReduction();
  else if (version == GpuVersion::Tiled)
    shapeTiles();
  else
    shapeMap();
}

void Grid::splitAxes() {
  auto model = std::ranges::find(accesses, Access::Accumulate);
  auto isReduced = [&](int axis) {
    if (plan.header.stages > 0)
      return plan.isRowAxis(axis);
    if (plan.header.sweep != Sweep::None)
      return axis == kSweptAxis && plan.header.sweep != Sweep::Scatter;
    return model != accesses.end() &&
           plan.operands[model - accesses.begin()].strides[axis] == 0;
  };
  for (int axis = 0; axis < plan.rank; ++axis)
    (isReduced(axis) ? reducedAxes : keptAxes).push_back(axis);
  isAlongReduced = isReduced(0);
}

int64_t Grid::countPoints(const std::vector<int> &axes) const {
  int64_t count = 1;
  for (int axis : axes)
    count *= plan.extents[axis];
  return count;
}

void Grid::shapeMap() {
  blocks = ceilDiv(plan.count, kBlockThreads * getLanes() * getUnroll());
}

void Grid::shapeTiles() {
  blocks = plan.count / plan.extents[0] / plan.extents[1] *
           ceilDiv(plan.extents[0], kWarpThreads) *
           ceilDiv(plan.extents[1], kTileWarps * getUnroll());
}

void Grid::shapeSweep() {
  bool scatters = plan.header.sweep == Sweep::Scatter;
  int64_t lines = scatters ? 1 : countPoints(keptAxes);
  isAlongReduced = lines == 1 || plan.belongsInside(kSweptAxis, 0);
  // A warp along the dense axis keeps accesses coalesced. Further threads take
  // other lines while there are any.
  sharers =
      scatters ? kBlockThreads
               : std::min(countThreads(countPoints(reducedAxes)),
                          std::max<int64_t>(kBlockThreads / countThreads(lines),
                                            isAlongReduced ? kWarpThreads : 1));
  blocks = ceilDiv(lines, kBlockThreads / sharers);
}

void Grid::shapeReduction() {
  int64_t kept = countPoints(keptAxes), reduced = countPoints(reducedAxes);
  int64_t &inner = isAlongReduced ? reduced : kept;
  int64_t outer = isAlongReduced ? kept : reduced;
  inner /= getLanes();
  // A warp along the inner index keeps accesses coalesced. Past that, threads
  // go to the reduced index only while each still has several terms.
  int64_t fewestTrips = std::max(kMinTrips, 2 * getUnroll());
  int64_t least = std::max(
      std::min<int64_t>(countThreads(inner), kWarpThreads),
      std::min(countThreads(inner), kBlockThreads / countThreads(outer)));
  int64_t wanted = countThreads(ceilDiv(reduced, fewestTrips));
  int64_t innerThreads =
      std::clamp(isAlongReduced ? wanted : kBlockThreads / wanted, least,
                 countThreads(inner));
  sharers = isAlongReduced ? innerThreads : kBlockThreads / innerThreads;

  int64_t allTrips = ceilDiv(reduced, sharers);
  keptBlocks = ceilDiv(kept, kBlockThreads / sharers);
  trips = std::min(
      allTrips,
      roundUp(std::clamp(allTrips / ceilDiv(kWantedBlocks, keptBlocks),
                         fewestTrips, kMaxSequentialTerms * getUnroll()),
              getUnroll()));
  splits = ceilDiv(allTrips, trips);
  blocks = splits * keptBlocks;
}

void Grid::shapeRows() {
  int64_t vectors = plan.extents[0] / getLanes();
  // Few threads for each row leave little to combine among them.
  int64_t perSector = ceilDiv(kSectorBytes, getLanes() * plan.getWidestBytes());
  sharers = countThreads(
      std::max(ceilDiv(vectors, getUnroll()), std::min(vectors, perSector)));
  int64_t rowsAtOnce = kBlockThreads / sharers;
  int64_t allTrips = ceilDiv(countPoints(keptAxes), rowsAtOnce);
  if (plan.header.reductions > 0)
    trips =
        std::min(allTrips, std::clamp(allTrips / kWantedBlocks,
                                      ceilDiv(kMinRowsPerPartial, rowsAtOnce),
                                      kMaxSequentialTerms));
  splits = blocks = ceilDiv(allTrips, trips);
}

bool Grid::holdsRows() const {
  return plan.extents[0] <= kBlockThreads * getLanes() * getUnroll();
}

std::vector<bool> Grid::getAccumulating() const {
  std::vector<bool> accumulating;
  for (Access access : std::span(accesses).last(plan.header.outputs))
    accumulating.push_back(access == Access::Accumulate);
  return accumulating;
}

bool Grid::needsFinisher() const {
  // A row kernel reduces its outputs across rows alone.
  for (size_t index = 0; index < accesses.size(); ++index)
    if (accesses[index] == Access::Accumulate &&
        (splits > 1 ||
         (plan.header.stages > 0 && plan.operands[index].strides[0] == 0)))
      return true;
  return false;
}

/// The finisher's plan has the axes of the partial results and, outermost, the
/// splits.
Plan Grid::redirectToPartials(Queue &queue) {
  const std::vector<int> &axes =
      plan.header.stages > 0 ? reducedAxes : keptAxes;
  splitStride = countPoints(axes);

  Plan finish = plan;
  finish.rank = static_cast<int>(axes.size()) + 1;
  finish.switchTo(*plan.kernel->finisher);
  finish.count = splitStride * splits;
  for (size_t axis = 0; axis < axes.size(); ++axis)
    finish.extents[axis] = plan.extents[axes[axis]];
  finish.extents[axes.size()] = splits;

  for (int64_t index = 0; index < plan.header.outputs; ++index) {
    Operand &output = plan.outputs()[index];
    Operand &from = finish.inputs()[index];
    Operand &to = finish.outputs()[index];
    // The finisher also loads the inputs of outputs that this grid does not
    // reduce. With strides of 0, those read one valid element.
    from.data = to.data = output.data;
    if (accesses[plan.header.inputs + index] != Access::Accumulate)
      continue;
    partials.emplace_back(queue.allocate(finish.count * output.bytes),
                          ReturnToQueue{&queue});
    from.data = output.data = partials.back().get();
    setDenseStrides(finish.getBox(finish.rank), from.bytes,
                    from.strides.data());
    for (size_t axis = 0; axis < axes.size(); ++axis)
      to.strides[axis] =
          std::exchange(output.strides[axes[axis]], from.strides[axis]);
  }
  finish.simplify();
  return finish;
}

static GpuParameters<int64_t>::Divisor makeDivisor(int64_t divisor, int bits) {
  using Wide = unsigned __int128;
  int shift = std::bit_width(uint64_t(divisor - 1));
  Wide excess = (Wide(1) << shift) - divisor;
  return {divisor, int64_t((excess << bits) / divisor + 1), shift};
}

Grid::Parameters Grid::getParameters() const {
  Parameters parameters(plan.header, version);
  int bits = version == GpuVersion::Scalar64 ? 64 : 32;
  PerAxis extents = plan.extents;
  if (version == GpuVersion::Tiled) {
    parameters.tiledExtents = {extents[0], extents[1]};
    extents[0] = ceilDiv(extents[0], kWarpThreads);
    extents[1] = ceilDiv(extents[1], kTileWarps * getUnroll());
  }
  auto describeIndex = [&](const std::vector<int> &axes,
                           Parameters::FlatIndex &index) {
    index.count = countPoints(axes);
    for (size_t slot = 0; slot < index.extents.size(); ++slot)
      index.extents[slot] =
          makeDivisor(slot < axes.size() ? extents[axes[slot]] : 1, bits);
  };
  describeIndex(keptAxes, parameters.kept);
  describeIndex(reducedAxes, parameters.reduced);
  parameters.sharing = {isAlongReduced, std::countr_zero(uint64_t(sharers)),
                        trips, splitStride, makeDivisor(keptBlocks, bits)};

  for (size_t index = 0; index < plan.operands.size(); ++index) {
    const Operand &operand = plan.operands[index];
    Parameters::Operand &words = parameters.operands[index];
    words.pointer = reinterpret_cast<intptr_t>(operand.data);
    words.isIota = operand.isIota;
    if (operand.isIota)
      words.pointer = (words.pointer - kIotaAddress) / operand.bytes;
    words.access = static_cast<int64_t>(accesses[index]);
    auto inElements = [&](int axis) {
      return operand.strides[axis] / operand.bytes;
    };
    std::ranges::transform(keptAxes, words.keptStrides.begin(), inElements);
    std::ranges::transform(reducedAxes, words.reducedStrides.begin(),
                           inElements);
  }
  std::copy_n(plan.uniforms, plan.header.uniforms, parameters.uniforms.begin());
  return parameters;
}

GridLaunch Grid::describe() const {
  explain([&](std::ostream &stream) {
    stream << "  grid: " << blocks << " blocks of " << kBlockThreads
           << " threads, which take " << getName(version) << "\n";
  });
  GridLaunch grid{*plan.kernel, getFunction(plan, version), blocks, {}, {}};
  getParameters().forEach([&](int64_t word, Parameters::Kind kind) {
    bool isShort =
        kind == Parameters::Kind::Index && version != GpuVersion::Scalar64;
    grid.arguments.push_back({word, isShort ? sizeof(int32_t) : sizeof word,
                              kind == Parameters::Kind::Pointer});
  });
  return grid;
}
