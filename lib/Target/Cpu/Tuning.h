//===- Tuning.h - Every tuned number of the CPU's loops ---------*- C++ -*-===//
//
// The numbers were chosen as those of the runtime's schedule were, in
// lib/Runtime/Cpu/Schedule/Tuning.h, which also describes the processors.
//
//===----------------------------------------------------------------------===//

#ifndef CWISE_LIB_TARGET_CPU_TUNING_H
#define CWISE_LIB_TARGET_CPU_TUNING_H

#include <cstddef>
#include <cstdint>

namespace mlir::cwise::tuning {

/// Below this cost, memory and the loops set a kernel's pace, and its body is
/// short enough to compile in several versions. [Ice Lake]
inline constexpr int64_t kCheapCost = 32;
/// From this cost on, a body hides its own latencies, and needs only one
/// register of AVX-512 for each value. [Ice Lake]
inline constexpr int64_t kLongCost = 256;
/// The most registers in one vector. [Ice Lake]
inline constexpr int64_t kMaxRegisters = 4;
/// The most inputs of a kernel that can load them by shuffles. [Zen 3]
inline constexpr size_t kMaxShuffledInputs = 8;

/// The longest rows, in tail vectors, that gain from being packed several to a
/// vector. [Zen 3]
inline constexpr int64_t kMaxPackedTails = 5;
/// That limit for rows that are each reduced to one result. [Zen 3]
inline constexpr int64_t kMaxPackedTailsWithTotal = 16;
/// That limit for rows that are combined as layers. [Zen 3]
inline constexpr int64_t kMaxPackedTailsInLayers = 4;

/// How many lines a scan takes side by side, so that they hide each other's
/// latency. Not tuned.
inline constexpr int64_t kScannedLines = 4;

} // namespace mlir::cwise::tuning

#endif // CWISE_LIB_TARGET_CPU_TUNING_H
