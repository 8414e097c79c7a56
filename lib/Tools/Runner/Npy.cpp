//===- Npy.cpp - NumPy's file format, versions 1 to 3 ---------------------===//

#include "Array.h"
#include "mlir/AsmParser/AsmParser.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace mlir::cwise;
namespace fs = llvm::sys::fs;

static constexpr StringLiteral kMagic = "\x93NUMPY";
/// A header of rank 64 takes under 2 KB.
static constexpr uint32_t kMaxHeaderBytes = 1 << 20;

/// `ml_dtypes` saves f8E5M2 as `f1`, which NumPy cannot load. So we write both
/// 8-bit floats as raw bytes, and read raw bytes as either.
static StringRef getWrittenDescriptor(const cwrt::ElementType &element) {
  return element.code == CWISE_FLOAT8_E5M2 ? "V1" : element.npyDescriptor;
}

/// `descriptor` is a dtype without its byte order.
static Type findElementType(StringRef descriptor, Type wanted) {
  if (descriptor == getWrittenDescriptor(*getArrayElement(wanted)) &&
      isa<FloatType>(wanted))
    return wanted;
  for (const cwrt::ElementType &element : cwrt::kElementTypes)
    if (descriptor == StringRef(element.npyDescriptor))
      return parseType(element.name, wanted.getContext());
  return {};
}

namespace {
struct Header {
  RankedTensorType type;
  bool isFortran;
  bool isBigEndian;
};
} // namespace

/// The text of the value that Python's dictionary `header` has for `key`.
static std::optional<StringRef> findValue(StringRef header, StringRef key,
                                          StringRef pattern) {
  SmallVector<StringRef> groups;
  if (!llvm::Regex(
           ("['\"]" + key + "['\"][[:space:]]*:[[:space:]]*" + pattern).str())
           .match(header, &groups))
    return std::nullopt;
  return groups[1];
}

static Expected<Header> parseHeader(StringRef text, Type wanted) {
  if (findValue(text, "descr", "(\\[)"))
    return makeError(
        "it holds a structured dtype, which is no element type of cwise");
  std::optional<StringRef> dtype =
      findValue(text, "descr", "['\"]([^'\"]+)['\"]");
  std::optional<StringRef> order =
      findValue(text, "fortran_order", "(True|False)");
  std::optional<StringRef> extents = findValue(text, "shape", "\\(([^)]*)\\)");
  if (!dtype || !order || !extents)
    return makeError("its .npy header lacks descr, fortran_order or shape");

  StringRef descriptor = dtype->ltrim("<>|=");
  if (descriptor.starts_with("O"))
    return makeError("it holds pickled Python objects, not numbers");
  Type element = findElementType(descriptor, wanted);
  if (!element)
    return makeError("its dtype '{0}' is no element type of cwise", *dtype);

  SmallVector<int64_t> shape;
  for (StringRef rest = extents->trim(); !rest.empty();
       rest = rest.split(',').second.trim())
    // Python 2 wrote an L after long integers.
    if (rest.split(',').first.trim().rtrim('L').getAsInteger(
            10, shape.emplace_back()) ||
        shape.back() < 0)
      return makeError("its .npy header has the invalid shape ({0})", *extents);
  return Header{RankedTensorType::get(shape, element), *order == "True",
                dtype->starts_with(">")};
}

static Error readFully(fs::file_t file, MutableArrayRef<char> bytes,
                       StringRef part) {
  while (!bytes.empty()) {
    Expected<size_t> count = fs::readNativeFile(file, bytes);
    if (!count)
      return count.takeError();
    if (*count == 0)
      return makeError("it is cut short: {0} bytes of its {1} are missing",
                       bytes.size(), part);
    bytes = bytes.drop_front(*count);
  }
  return Error::success();
}

static Expected<Header> readHeader(fs::file_t file, Type wanted) {
  std::array<char, kMagic.size() + 2> start{};
  if (Error error = readFully(file, start, ".npy header"))
    return error;
  if (StringRef(start.data(), 2) == "PK")
    return makeError("it is a .npz archive; save one array with numpy.save");
  if (start[0] == '\x80')
    return makeError("it is a pickle; save the array with numpy.save");
  if (StringRef(start.data(), kMagic.size()) != kMagic)
    return makeError("it is not a .npy file");
  int version = static_cast<unsigned char>(start[kMagic.size()]);
  if (version < 1 || version > 3)
    return makeError(
        "its .npy format version is {0}, but only 1 to 3 are known", version);

  std::array<char, 4> length{};
  if (Error error = readFully(
          file, MutableArrayRef(length).take_front(version == 1 ? 2 : 4),
          ".npy header"))
    return error;
  uint32_t headerBytes = llvm::support::endian::read32le(length.data());
  if (headerBytes > kMaxHeaderBytes)
    return makeError("its .npy header claims {0} bytes, past the limit of {1}",
                     headerBytes, kMaxHeaderBytes);
  std::string text(headerBytes, ' ');
  if (Error error = readFully(file, {text.data(), text.size()}, ".npy header"))
    return error;
  return parseHeader(text, wanted);
}

Expected<Array> cwise::readNpy(StringRef path, Type wanted) {
  Expected<fs::file_t> file = fs::openNativeFileForRead(path);
  if (!file)
    return file.takeError();
  llvm::scope_exit close([&] { (void)fs::closeFile(*file); });
  Expected<Header> header = readHeader(*file, wanted);
  if (!header)
    return header.takeError();
  Expected<Array> array = Array::allocate(header->type, header->isFortran);
  if (!array)
    return array;
  MutableArrayRef<char> bytes = array->getBytes();
  if (Error error = readFully(*file, bytes, "data"))
    return error;
  int64_t partBytes = array->getElement().getPartBytes();
  if (header->isBigEndian)
    for (char *at = bytes.begin(); at != bytes.end(); at += partBytes)
      std::reverse(at, at + partBytes);
  return array;
}

void cwise::writeNpy(raw_ostream &stream, const Array &array) {
  constexpr size_t kAlignment = 64;
  constexpr size_t kPrefixBytes = kMagic.size() + 4;
  std::string extents;
  for (int64_t size : array.getType().getShape())
    extents += std::to_string(size) + ", ";
  std::string header =
      "{'descr': '" +
      std::string(array.getElement().getBytes() == 1 ? "|" : "<") +
      getWrittenDescriptor(array.getElement()).str() +
      "', 'fortran_order': False, 'shape': (" + extents + "), }";
  header.resize(llvm::alignTo(kPrefixBytes + header.size() + 1, kAlignment) -
                    kPrefixBytes,
                ' ');
  header.back() = '\n';

  stream << kMagic << '\1' << '\0';
  llvm::support::endian::write(stream, uint16_t(header.size()),
                               llvm::endianness::little);
  stream << header;
  stream.write(array.getBytes().data(), array.getBytes().size());
}
