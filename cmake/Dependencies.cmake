if(NOT CWISE_RUNTIME_ONLY)
  find_package(MLIR QUIET CONFIG HINTS /usr/lib/llvm-22/lib/cmake/mlir)
endif()
find_package(Threads REQUIRED)
find_library(SLEEF_LIBRARY sleef)

set(missing "")
if(NOT CWISE_RUNTIME_ONLY AND NOT MLIR_FOUND)
  list(APPEND missing libmlir-22-dev llvm-22-dev mlir-22-tools libzstd-dev zlib1g-dev)
endif()
if(NOT SLEEF_LIBRARY)
  list(APPEND missing libsleef-dev)
endif()
if(missing)
  list(JOIN missing " " missing)
  message(FATAL_ERROR "cwise cannot be built, since packages are missing. On Debian:\n"
    "  apt-get install ${missing}\n"
    "Elsewhere, install their equivalents and name their prefix in CMAKE_PREFIX_PATH.")
endif()
if(CWISE_RUNTIME_ONLY)
  return()
endif()

if(NOT LLVM_VERSION_MAJOR EQUAL 22)
  message(FATAL_ERROR "cwise needs MLIR 22, but ${MLIR_DIR} is ${LLVM_VERSION}")
endif()

list(APPEND CMAKE_MODULE_PATH ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
include(TableGen)
include(AddLLVM)
include(AddMLIR)

# A distribution's imported archives link the shared libLLVM, so the files are
# named directly. The linker takes only the members that are used.
file(GLOB archives ${LLVM_LIBRARY_DIR}/libMLIR*.a ${LLVM_LIBRARY_DIR}/libLLVM*.a)
list(JOIN archives , archives)
add_library(CwiseStaticMLIR INTERFACE)
target_link_libraries(CwiseStaticMLIR INTERFACE
  "$<LINK_GROUP:RESCAN,${archives}>" $<TARGET_NAME_IF_EXISTS:ZLIB::ZLIB>
  $<TARGET_NAME_IF_EXISTS:zstd::libzstd_shared>)
target_link_options(CwiseStaticMLIR INTERFACE -Wl,--gc-sections)

# The program or shared library at the end of the link chooses how MLIR is linked, by its property
# CWISE_STATIC_MLIR, so one set of objects serves both ways.
add_library(CwiseMLIR INTERFACE)
target_include_directories(CwiseMLIR SYSTEM INTERFACE ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS})
if(TARGET MLIR AND TARGET LLVM)
  set(is_static "$<BOOL:$<TARGET_PROPERTY:CWISE_STATIC_MLIR>>")
  target_link_libraries(CwiseMLIR INTERFACE
    "$<IF:${is_static},$<TARGET_NAME:CwiseStaticMLIR>,MLIR$<SEMICOLON>LLVM>")
else()
  target_link_libraries(CwiseMLIR INTERFACE CwiseStaticMLIR)
endif()
