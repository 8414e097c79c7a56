//===- npy.cpp - Any bytes as a .npy file ---------------------------------===//
//
// The reader must refuse them, or give an array that survives being saved.
//
//===----------------------------------------------------------------------===//

#include "../../lib/Tools/Runner/Array.h"

#include <sys/mman.h>
#include <unistd.h>

using namespace mlir;
using namespace mlir::cwise;

static Expected<Array> read(StringRef bytes, MLIRContext &context) {
  int file = memfd_create("npy", 0);
  llvm::raw_fd_ostream stream(file, /*shouldClose=*/true, /*unbuffered=*/true);
  stream << bytes;
  return readNpy("/proc/self/fd/" + std::to_string(file),
                 Float32Type::get(&context));
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  Expected<Array> array = read({data, size}, context);
  if (llvm::errorToBool(array.takeError()))
    return 0;
  print(llvm::nulls(), *array);
  // Results are only ever saved in C order.
  if (array->isFortran())
    return 0;
  std::string saved;
  llvm::raw_string_ostream stream(saved);
  writeNpy(stream, *array);
  Expected<Array> again = read(saved, context);
  if (Error error = again ? compare(*again, *array) : again.takeError())
    llvm::report_fatal_error(std::move(error));
  return 0;
}
