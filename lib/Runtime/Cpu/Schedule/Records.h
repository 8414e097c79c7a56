//===- Records.h - Operands that alternate in memory ------------*- C++ -*-===//

#ifndef CWISE_LIB_RUNTIME_CPU_SCHEDULE_RECORDS_H
#define CWISE_LIB_RUNTIME_CPU_SCHEDULE_RECORDS_H

#include "Runtime/Plan/Plan.h"

namespace cwrt {

/// Inputs, or outputs, that together fill their rows, such as the channels of
/// an image or the parts of a stack along the last axis. It lists these fields
/// in the order of memory. A transposition copies all of them in vectors, where
/// each alone would take a load and a store for every element.
using Record = std::vector<size_t>;

/// Those of the inputs come first.
std::vector<Record> findRecords(const Plan &plan);

} // namespace cwrt

#endif // CWISE_LIB_RUNTIME_CPU_SCHEDULE_RECORDS_H
