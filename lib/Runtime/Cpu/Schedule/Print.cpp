//===- Print.cpp - A schedule as text -------------------------------------===//

#include "Runtime/Plan/Explanation.h"
#include "Schedule.h"

#include <cmath>

using namespace cwrt;
using namespace cwrt::traversal;

namespace {
struct Printer {
  void operator()(NoPoints) { stream << "  no points\n"; }

  void operator()(DirectCall call) {
    stream << "  direct call";
    if (call.paddedTail > 0)
      stream << ", padded tail of " << call.paddedTail;
    stream << "\n";
  }

  void operator()(const TiledLaunch &launch) {
    // Extents are shown along the plan's own axes, as in the heading.
    auto printExtents = [&](auto getExtent) {
      PerAxis extents{};
      for (int axis = 0; axis < plan.rank; ++axis)
        extents[axis] = getExtent(axis);
      std::swap(extents[launch.swap.inner], extents[launch.swap.outer]);
      for (int axis = 0; axis < plan.rank; ++axis)
        extents[axis] = std::min(extents[axis], plan.extents[axis]);
      printBox(stream, Box(extents.data(), plan.rank));
    };
    stream << "  traversal: ";
    std::visit(*this, launch.tiling.traversal);
    if (plan.accumulates())
      stream << (launch.tiling.getDestination() == Destination::Totals
                     ? ", into totals"
                     : ", into the output");
    stream << "\n  tile: ";
    printExtents([&](int axis) {
      return std::min(launch.tiling.getExtent(axis),
                      launch.tasks.extents[axis]);
    });
    stream << "\n  tasks: " << launch.tasks.count << " of ";
    printExtents([&](int axis) { return launch.tasks.extents[axis]; });
    printShare(launch.nonTemporalShare);
    if (launch.leadingInput)
      stream << ", prefetching input " << *launch.leadingInput;
    stream << "\n";
  }

  void operator()(const SweptLaunch &launch) {
    stream << "  sweep: "
           << (plan.header.sweep == Sweep::Scatter ? "in order"
               : launch.isAlongLines               ? "along lines"
                                                   : "across lines");
    if (launch.parts > 1)
      stream << ", in " << launch.parts << " parts";
    if (launch.searchedLength > 0)
      stream << ", searched in pieces of " << launch.searchedLength;
    stream << "\n  tile: ";
    printBox(stream, Box(launch.tile.data(), plan.rank));
    stream << "\n";
  }

  void operator()(const RowTiles &launch) {
    stream << "  row kernel: " << plan.header.stages << " stages on each tile";
    if (launch.pieceLength < plan.extents[0])
      stream << ", in pieces of " << launch.pieceLength;
    stream << "\n  tile: " << launch.rowsPerTile << "x" << plan.extents[0]
           << "\n  tasks: " << ceilDiv(launch.tiles, launch.tilesPerTask)
           << " of " << launch.tilesPerTask << " tiles";
    printShare(launch.nonTemporalShare);
    if (!launch.prefetches.empty())
      stream << ", prefetching " << launch.prefetches.size() << " operands";
    stream << "\n";
  }

  void operator()(const StagedLaunch &launch) {
    stream << "  row kernel: " << plan.header.stages << " stages as launches";
    if (launch.bands > 1)
      stream << ", in " << launch.bands << " bands of " << launch.slabs;
    stream << "\n";
  }

  void operator()(const BoxedLaunch &launch) {
    stream << "  boxes as launches";
    if (launch.tasks.count > 1) {
      stream << ", in " << launch.tasks.count << " tasks of ";
      printBox(stream, Box(launch.tasks.extents.data(), plan.rank));
    }
    stream << "\n";
  }

  void printShare(double nonTemporal) {
    if (nonTemporal > 0)
      stream << ", " << std::lround(100 * nonTemporal) << "% non-temporal";
  }

  void operator()(const Flat &flat) {
    stream << "flat";
    for (const Record &record : flat.records)
      stream << ", a record of " << record.size() << " fields";
  }
  void operator()(Rows) { stream << "rows"; }
  void operator()(TransposedRows) { stream << "transposed rows"; }
  void operator()(ReduceAlongRows along) {
    stream << "reduce along rows";
    if (along.pieceLength > 0)
      stream << ", in pieces of " << along.pieceLength;
  }
  void operator()(ReduceAcrossRows across) {
    stream << "reduce across rows" << describeLayers(across.joinsLayers);
  }
  void operator()(LanePerResult results) {
    stream << "lane per result" << describeLayers(results.joinsLayers);
  }
  void operator()(const Periods &periods) {
    stream << "periods of ";
    printBox(stream, periods.period.getBox());
    for (size_t operand = 0; operand < plan.operands.size(); ++operand)
      if (periods.period.getShuffleTable(operand))
        stream << ", input " << operand << " shuffled";
    stream << describeLayers(periods.joinsLayers);
  }

  static const char *describeLayers(bool joinsLayers) {
    return joinsLayers ? ", in layers" : "";
  }

  std::ostream &stream;
  const Plan &plan;
};
} // namespace

void cwrt::printSchedule(std::ostream &stream, const Plan &plan,
                         const Schedule &schedule) {
  printHeading(stream, plan);
  std::visit(Printer{stream, plan}, schedule);
}
