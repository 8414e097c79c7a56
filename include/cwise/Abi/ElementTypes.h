//===- ElementTypes.h - The one table of element types ----------*- C++ -*-===//
//
// The verifiers, the calling convention, the runtime's messages, `.npy` files
// and the Python extension all look types up in this table, by their DLPack
// code.
//
//===----------------------------------------------------------------------===//

#ifndef CWISE_ABI_ELEMENTTYPES_H
#define CWISE_ABI_ELEMENTTYPES_H

#include "cwise-c/Runtime.h"

#include <string_view>

namespace cwrt {

struct ElementType {
  int64_t getBytes() const { return bits / 8; }
  /// A complex number has two parts, and any other element one.
  int64_t countParts() const { return code == CWISE_COMPLEX ? 2 : 1; }
  int64_t getPartBytes() const { return getBytes() / countParts(); }

  /// As MLIR spells it.
  std::string_view name;
  /// DLPack's type code.
  uint8_t code;
  /// The width in memory, where a bool takes a byte.
  uint8_t bits;
  /// The dtype in a `.npy` file, without its byte order.
  std::string_view npyDescriptor;
  /// The Python module that defines the scalar type, and its name there.
  const char *pythonModule, *pythonName;
};

inline constexpr ElementType kElementTypes[] = {
    {"f32", CWISE_FLOAT, 32, "f4", "numpy", "float32"},
    {"f64", CWISE_FLOAT, 64, "f8", "numpy", "float64"},
    {"f16", CWISE_FLOAT, 16, "f2", "numpy", "float16"},
    {"bf16", CWISE_BFLOAT, 16, "V2", "ml_dtypes", "bfloat16"},
    {"f8E4M3FN", CWISE_FLOAT8_E4M3FN, 8, "V1", "ml_dtypes", "float8_e4m3fn"},
    {"f8E5M2", CWISE_FLOAT8_E5M2, 8, "f1", "ml_dtypes", "float8_e5m2"},
    {"complex<f32>", CWISE_COMPLEX, 64, "c8", "numpy", "complex64"},
    {"complex<f64>", CWISE_COMPLEX, 128, "c16", "numpy", "complex128"},
    {"i1", CWISE_BOOL, 8, "b1", "numpy", "bool_"},
    {"i8", CWISE_INT, 8, "i1", "numpy", "int8"},
    {"i16", CWISE_INT, 16, "i2", "numpy", "int16"},
    {"i32", CWISE_INT, 32, "i4", "numpy", "int32"},
    {"i64", CWISE_INT, 64, "i8", "numpy", "int64"},
    {"ui8", CWISE_UINT, 8, "u1", "numpy", "uint8"},
    {"ui16", CWISE_UINT, 16, "u2", "numpy", "uint16"},
    {"ui32", CWISE_UINT, 32, "u4", "numpy", "uint32"},
    {"ui64", CWISE_UINT, 64, "u8", "numpy", "uint64"}};

inline constexpr int64_t kMaxElementBytes = 16;

/// Returns null if cwise has no such type.
inline const ElementType *findElementType(int64_t code, int64_t bits) {
  for (const ElementType &type : kElementTypes)
    if (type.code == code && type.bits == bits)
      return &type;
  return nullptr;
}

} // namespace cwrt

#endif // CWISE_ABI_ELEMENTTYPES_H
