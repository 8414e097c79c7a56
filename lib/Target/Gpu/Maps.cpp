//===- Maps.cpp - Kernels that only store, on a GPU -----------------------===//

#include "BlockEmitter.h"
#include "Versions.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace mlir::cwise;
using cwrt::Access;
using cwrt::kBlockThreads;
using cwrt::kTileWarps;
using cwrt::kWarpThreads;
using cwrt::kWideBytes;
using Values = BlockEmitter::Values;

namespace {
class MapEmitter {
public:
  explicit MapEmitter(BlockEmitter &block)
      : block(block), emit(block.emit), memory(block.memory),
        stride(double(kBlockThreads * emit.lanes)),
        blockStart(block.block * (stride * double(block.options.unroll))),
        end(block.parameters.kept.count & double(-emit.lanes)) {}

  void emitVectors() {
    Expr first = blockStart + block.thread * double(emit.lanes);
    emit.flow.when(first < end, [&] {
      SmallVector<Expr> isInside, indices;
      // Past the end a thread repeats its own first vector, which no other
      // thread can overwrite.
      for (int64_t step : llvm::seq(block.options.unroll)) {
        Expr index = first + stride * double(step);
        isInside.push_back(index < end);
        indices.push_back(select(isInside.back(), index, first));
      }
      bool gathers = block.options.version == cwrt::GpuVersion::Gathering;
      auto places = llvm::map_to_vector(indices, [&](Expr index) {
        return gathers ? Place(block.types.size(), index)
                       : memory.locate(index);
      });
      SmallVector<Values> loaded =
          gathers ? gather(indices) : memory.loadAll(block.inputCount, places);
      SmallVector<Values> results;
      for (const Values &inputs : loaded)
        results.push_back(block.compute(block.kernel, emit.lanes, inputs));
      for (auto [step, values] : llvm::enumerate(results))
        for (auto [output, value] : llvm::enumerate(values))
          store(block.inputCount + output, int64_t(step), isInside[step],
                places[step], value);
    });
  }

  /// The first threads of the grid take the points after the last vector.
  void emitTail() {
    Expr index = end + block.thread;
    emit.flow.when(
        (block.block == 0) & (index < block.parameters.kept.count), [&] {
          Place place = block.pointMemory.locate(index);
          Values inputs =
              block.pointMemory.loadAll(block.inputCount, place).front();
          for (auto [output, value] :
               llvm::enumerate(block.compute(block.kernel, 1, inputs)))
            block.pointMemory.store(block.inputCount + output,
                                    place[block.inputCount + output], value);
        });
  }

private:
  /// The runtime chooses this version only for a plan of two axes.
  SmallVector<Values> gather(ArrayRef<Expr> indices) {
    SmallVector<Values> loaded;
    for (Expr index : indices) {
      auto places =
          llvm::map_to_vector(llvm::seq(emit.lanes), [&](int64_t lane) {
            SmallVector<Expr> coordinates(block.traits.rank, index.like(0));
            std::tie(coordinates[1], coordinates[0]) = emit.divide(
                index + double(lane), block.parameters.kept.extents.front());
            return memory.locate(coordinates);
          });
      loaded.push_back(
          llvm::map_to_vector(llvm::seq(block.inputCount), [&](size_t input) {
            return block.traits.isFull(block.traits.operands[input])
                       ? memory.load(input, index)
                       : memory.gather(input, [&](int64_t lane) {
                           return places[lane][input];
                         });
          }));
    }
    return loaded;
  }

  /// If one thread holds under 16 bytes of a dense output, and the block is
  /// wholly in bounds, its threads collect their lanes in shared memory, and
  /// some of them store 16 bytes each.
  void store(size_t operand, int64_t step, Expr isInside, const Place &place,
             Value value) {
    auto direct = [&] {
      emit.flow.when(isInside,
                     [&] { memory.store(operand, place[operand], value); });
    };
    int64_t wideLanes = kWideBytes / getStorageBytes(block.types[operand]);
    if (emit.lanes == 1 || emit.lanes == wideLanes ||
        block.options.usesOnlyPlainBarriers)
      return direct();
    Expr start = blockStart + stride * double(step);
    auto pooled = [&] {
      Value stored = toStorage(emit.builder, emit.loc, value);
      Value shared =
          block.share(stored, block.borrowShared(getElementTypeOrSelf(stored),
                                                 kBlockThreads * emit.lanes));
      Expr first = block.thread * double(wideLanes);
      emit.flow.when(first < stride, [&] {
        LLVM::StoreOp::create(
            emit.builder, emit.loc, block.readShared(shared, first, wideLanes),
            memory.getAddress(operand, start + first), kWideBytes);
      });
      block.waitForAll();
    };
    emit.flow.when(memory.hasAccess(operand, Access::Dense) &
                       (start + stride <= end),
                   pooled, direct);
  }

  BlockEmitter &block;
  ThreadEmitter &emit;
  ThreadMemory &memory;
  /// The points from one of a thread's vectors to its next.
  double stride;
  Expr blockStart;
  /// Where the last whole vector ends.
  Expr end;
};
} // namespace

void cwise::emitMap(BlockEmitter &block) {
  MapEmitter map(block);
  map.emitVectors();
  if (block.emit.lanes > 1)
    map.emitTail();
}

namespace {
/// A warp runs along axis 0 of a tile, except when it loads a transposed input.
class TileEmitter {
public:
  explicit TileEmitter(BlockEmitter &block)
      : block(block), emit(block.emit), steps(block.options.unroll),
        lane(block.thread & (kWarpThreads - 1)),
        warp(block.thread >> llvm::Log2_32(kWarpThreads)) {
    SmallVector<Expr> corner =
        emit.getCoordinates(block.block, block.parameters.kept);
    corner[0] = corner[0] * kWarpThreads;
    corner[1] = corner[1] * double(kTileWarps * steps);
    origin = block.memory.locate(corner);
    for (size_t axis : llvm::seq(last.size()))
      last[axis] = block.parameters.tiledExtents[axis] - 1 - corner[axis];
  }

  void emitTile() {
    SmallVector<Values> inputs;
    for (size_t input : llvm::seq(block.inputCount))
      inputs.push_back(llvm::map_to_vector(llvm::seq(steps), [&](int64_t step) {
        return block.memory.load(input,
                                 getOffset(input, getLoadedPoint(input, step)));
      }));
    for (auto [input, values] : llvm::enumerate(inputs))
      if (mayBeTransposed(block.traits.operands[input]))
        values = block.options.usesOnlyPlainBarriers
                     ? exchange(input, values)
                     : emit.flow.chooseAll(
                           isTransposed(input),
                           [&] { return exchange(input, values); },
                           [&] { return values; });
    for (int64_t step : llvm::seq(steps)) {
      Values results =
          block.compute(block.kernel, 1,
                        llvm::map_to_vector(inputs, [&](const Values &values) {
                          return values[step];
                        }));
      Point point = getOwnPoint(step);
      emit.flow.when((point[0] <= last[0]) & (point[1] <= last[1]), [&] {
        for (auto [output, value] : llvm::enumerate(results))
          block.memory.store(block.inputCount + output,
                             getOffset(block.inputCount + output, point),
                             value);
      });
    }
  }

private:
  /// Coordinates in the tile.
  using Point = std::array<Expr, 2>;

  Expr isTransposed(size_t input) const {
    return block.memory.hasAccess(input, Access::Transposed);
  }

  Point getOwnPoint(int64_t step) const {
    return {lane, warp + double(kTileWarps * step)};
  }

  Point getLoadedPoint(size_t input, int64_t step) const {
    constexpr int64_t kStepsAcross = kWarpThreads / kTileWarps;
    int64_t square = step / kStepsAcross;
    Point own = getOwnPoint(step);
    return {select(isTransposed(input),
                   warp + double(kTileWarps * (step % kStepsAcross)), own[0]),
            select(isTransposed(input), lane + double(kWarpThreads * square),
                   own[1])};
  }

  /// A point past the end stands for the last one.
  Expr getOffset(size_t operand, const Point &point) const {
    ArrayRef<Expr> strides = block.parameters.operands[operand].keptStrides;
    return origin[operand] + min(point[0], last[0]) * strides[0] +
           min(point[1], last[1]) * strides[1];
  }

  /// Hands each loaded element to the thread whose own point it belongs to.
  Values exchange(size_t input, ValueRange loaded) {
    // With one element of padding, a column lies in different banks.
    constexpr int64_t kPitch = kWarpThreads + 1;
    Type type = block.types[input];
    // Inputs share no memory, since PoCL may repeat a load after a barrier.
    Value shared =
        block.allocateShared(getStorageType(type), kPitch * kTileWarps * steps);
    auto locate = [](const Point &point) {
      return point[1] * kPitch + point[0];
    };
    for (auto [step, value] : llvm::enumerate(loaded))
      block.writeShared(shared, locate(getLoadedPoint(input, int64_t(step))),
                        toStorage(emit.builder, emit.loc, value));
    block.waitForAll();
    return llvm::map_to_vector(llvm::seq(steps), [&](int64_t step) {
      return fromStorage(emit.builder, emit.loc,
                         block.readShared(shared, locate(getOwnPoint(step)), 1),
                         type);
    });
  }

  BlockEmitter &block;
  ThreadEmitter &emit;
  int64_t steps;
  Expr lane, warp;
  Place origin;
  /// The last point of the tile that is in bounds.
  Point last;
};
} // namespace

void cwise::emitTiledMap(BlockEmitter &block) { TileEmitter(block).emitTile(); }
