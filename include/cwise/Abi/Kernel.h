//===- Kernel.h - How the compiler describes a kernel -----------*- C++ -*-===//
//
// The compiler emits these structs as constants, from `cwl.code` and
// `cwl.reducer`. Every field is 8 bytes wide, so that none needs padding.
//
//===----------------------------------------------------------------------===//

#ifndef CWISE_ABI_KERNEL_H
#define CWISE_ABI_KERNEL_H

#include <array>
#include <cstdint>

namespace cwrt {

/// A CPU kernel can load a register's worth of an input and rearrange it by a
/// table that the runtime builds. The bytes of one such load are a window.
/// The table has an entry for each window of a row: an `int32_t` offset from
/// the start of the row, and then one byte for each unit of the result, which
/// picks a unit of the window.
struct ShuffleWindow {
  int64_t countUnits() const { return bytes / unitBytes; }
  int64_t countEntryBytes() const {
    return int64_t(sizeof(int32_t)) + countUnits();
  }
  bool operator==(const ShuffleWindow &) const = default;

  /// 0 if the kernel cannot shuffle this operand.
  int64_t bytes;
  /// The size of the pieces that the shuffle instruction moves.
  int64_t unitBytes;
};

/// An iota is an input of i64 that has no memory. Its element k is said to be
/// at `kIotaAddress + 8 * k`, so that strides apply to it as to any other
/// input.
inline constexpr int64_t kIotaAddress = int64_t(1) << 62;

struct OperandHeader {
  int64_t elementBytes;
  ShuffleWindow window;
  int64_t isIota = 0;
  /// Whether it has one element for each row. Outside row kernels and stages
  /// only a GPU kernel says so, and a row runs along the last loop.
  int64_t isPerRow = 0;
  /// For an operand of a stage, its index among the row kernel's inputs,
  /// outputs and temporaries.
  int64_t slot = 0;
  /// Whether `GpuVersion::Gathering` loads it lane by lane.
  int64_t isGathered = 0;
};

/// The functions that a GPU kernel may have, each for some layouts.
enum class GpuVersion : uint8_t {
  /// Each thread takes vectors of neighbouring points, 16 bytes at a time.
  Wide,
  /// Likewise, where vectors cross the ends of short rows. An input that some
  /// loop does not index is loaded lane by lane, and the others are dense.
  Gathering,
  /// A block takes a tile, and transposes some inputs in shared memory.
  Tiled,
  /// Each thread takes single points. This serves any strides.
  Scalar,
  /// Likewise, with indices and offsets of 64 bits instead of 32.
  Scalar64,
};
inline constexpr size_t kGpuVersions = size_t(GpuVersion::Scalar64) + 1;

/// What lies past the ends of an axis: NumPy's modes of `pad`, or zeros.
enum class Boundary : uint8_t { Edge, Reflect, Symmetric, Wrap, Zero };

/// A sweep takes the terms that a kernel computes in order, and makes one
/// output of them. The points along its loop are a line.
// NOLINTNEXTLINE(performance-enum-size)
enum class Sweep : int64_t {
  None,
  /// Each term is combined with all before it in its line.
  Scan,
  /// Each term is combined with all after it.
  ReverseScan,
  /// The terms are signed integers, and each line gives the position of its
  /// first greatest one.
  Argmax,
  /// Each point has two terms: a position in the output, which is dense, and a
  /// value to store or combine there. A negative position is skipped. All
  /// points form one line.
  Scatter,
};

/// A check that fails writes a `CwiseStatus` and the fields of its message to
/// words of its own, which are 0 before the launch.
inline constexpr unsigned kMaxCheckFields = 7;
inline constexpr unsigned kCheckWords = 1 + kMaxCheckFields;

/// One `OperandHeader` follows for each input, each output, and each term of a
/// sweep or temporary of a row kernel.
struct KernelHeader {
  int64_t rank;
  int64_t inputs;
  int64_t outputs;
  /// The number of outputs that are reduced.
  int64_t reductions;
  /// The number of words that are the same at every point. The `pointers` come
  /// first: to the words of the checks, if there are any, and to each table.
  /// Then each uniform has a word if it is a scalar, and its strides if it is a
  /// table.
  int64_t uniforms;
  /// The work for one point, in simple instructions.
  int64_t cost;
  /// The elements in one vector.
  int64_t lanes;
  /// The elements in the narrower vectors with which a CPU kernel ends a row.
  int64_t tailLanes;
  /// How many short rows a CPU kernel can take in one vector.
  int64_t rowsPerIteration;
  /// Whether a CPU kernel that reduces can take several layers in one call.
  int64_t joinsLayers;
  /// Whether a GPU kernel's parameters exceed the device's limit on argument
  /// bytes. Its only argument then points to them, 8 bytes each, in device
  /// memory.
  int64_t hasParametersInMemory;
  /// How many of the `uniforms` are pointers.
  int64_t pointers = 0;
  int64_t checks = 0;
  /// Whether the kernel stores its one input unchanged.
  int64_t copies = 0;
  Sweep sweep = Sweep::None;
  /// The loop that is swept, counted from the outermost.
  int64_t sweptLoop = 0;
  /// The number of terms that each point gives to the sweep.
  int64_t terms = 0;
  /// In a row kernel, bit k is set if the rows run along loop k.
  int64_t rowLoops = 0;
  /// The number of a row kernel's stages, and of the values that they hand on.
  int64_t stages = 0, temporaries = 0;

  const OperandHeader *operands() const {
    return reinterpret_cast<const OperandHeader *>(this + 1);
  }
};

/// The constants of one reduction on one element type, as bits. A partial
/// result has the element type, which is never a narrow float. A total is what
/// many partial results are combined into, and may be wider so that it rounds
/// less.
struct ReducerHeader {
  /// Whether the result depends on the order of the terms.
  int64_t dependsOnOrder;
  int64_t totalBytes;
  /// The result over no elements.
  int64_t emptyResult[2];
  /// The partial result and the total that no term has been added to.
  int64_t initialPartial[2];
  int64_t initialTotal[2];
};

/// Does one part of a reduction on `rows` x `length` items. Each row is
/// dense, the strides between rows are in bytes, and neither count is 0.
using ReducerFunction = void (*)(char *to, const char *from, int64_t length,
                                 int64_t rows, int64_t toStride,
                                 int64_t fromStride);

/// One reduction on one element type. The functions are null on a GPU, where
/// `Kernel::finisher` does their work.
struct Reducer {
  const ReducerHeader *header;
  /// Combines partial results into partial results.
  ReducerFunction combine;
  /// Combines partial results into totals.
  ReducerFunction accumulate;
  /// Combines totals into totals.
  ReducerFunction merge;
  /// Turns totals into elements, and allows `to == from`. It is null if a total
  /// is an element already.
  ReducerFunction finish;
};

/// The device code of all kernels of a program.
struct Image {
  /// A zero byte follows it, which `size` does not count.
  const char *code;
  const int64_t *size;
  /// Null until the runtime has loaded the code, and then its own record of it.
  void *loaded;
};

/// A program with an image has, for each public function, a second function
/// whose name ends in this suffix. It must be called before the program is
/// unmapped. A shared library calls it by itself.
inline constexpr char kUnloadSuffix[] = ".unload";

struct GpuFunctionHeader {
  /// How many vectors or points a thread loads before it waits for any.
  int64_t unroll;
  /// Whether threads meet at barriers or shuffles.
  int64_t synchronizesThreads;
};

struct GpuFunction {
  /// A function in the host's code, or the name of one in the kernel's image.
  /// It is null if the kernel lacks this version.
  const void *entry;
  const GpuFunctionHeader *header;
};

struct Kernel {
  const KernelHeader *header;
  /// One for each output, and null for an output that is not reduced.
  const Reducer *const *reducers;
  /// A `CpuFunction`. It is null on a GPU, and for a row kernel.
  const void *entry;
  /// The GPU kernel that combines the partial results of several blocks.
  const Kernel *finisher;
  Image *image;
  /// The source lines that it computes, as `CwiseLaunchObserver` takes them.
  const char *lines;
  /// For each check, a line in which each `{}` stands for the next of its
  /// fields, and then its place in the source.
  const char *const *checks = nullptr;
  /// On a CPU, `entry` only stores a sweep's terms. This `ScanFunction` or
  /// `ScatterFunction` then takes them.
  const void *sweepEntry = nullptr;
  /// A row kernel both reduces rows and uses the results. Its stages are
  /// ordinary kernels that do the same when they run in this order. They all
  /// take its uniforms.
  const Kernel *const *stages = nullptr;
  std::array<GpuFunction, kGpuVersions> gpuFunctions{};
};

} // namespace cwrt

#endif // CWISE_ABI_KERNEL_H
