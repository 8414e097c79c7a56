find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

# build/python holds the package: the extension, its stub, and links to the sources.
set(package ${CMAKE_CURRENT_BINARY_DIR}/cwise)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS
  RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/cwise cwise/*.py cwise/py.typed)
foreach(source ${sources})
  cmake_path(GET source PARENT_PATH folder)
  file(MAKE_DIRECTORY ${package}/${folder})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/cwise/${source} ${package}/${source} SYMBOLIC)
endforeach()

# With this beside it, PyTorch finds the back end as it does in an installed wheel.
file(READ ${PROJECT_SOURCE_DIR}/pyproject.toml project_file)
string(REGEX MATCH "entry-points.([a-z_]+)]\n(cwise = )\"([^\"]+)\"" _ "${project_file}")
set(metadata ${CMAKE_CURRENT_BINARY_DIR}/cwise-${PROJECT_VERSION}.dist-info)
file(WRITE ${metadata}/entry_points.txt "[${CMAKE_MATCH_1}]\n${CMAKE_MATCH_2}${CMAKE_MATCH_3}\n")
file(WRITE ${metadata}/METADATA "Metadata-Version: 2.1\nName: cwise\nVersion: ${PROJECT_VERSION}\n")

nanobind_add_module(CwisePython NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN cwise
  extension/Arrays.cpp
  extension/Dispatcher.cpp
  extension/Guards.cpp
  extension/Hooks.cpp
  extension/Memory.cpp
  extension/Module.cpp
  extension/Prologue.cpp
  extension/Replays.cpp
  extension/Tensors.cpp
  extension/Values.cpp
  extension/Variant.cpp)
# Without NDEBUG, nanobind checks for the GIL at each change of a reference count.
target_compile_options(CwisePython PRIVATE -O2 -DNDEBUG)
cwise_tune_for_short_calls(CwisePython
  extension/Arrays.cpp extension/Dispatcher.cpp extension/Hooks.cpp extension/Replays.cpp
  extension/Tensors.cpp extension/Values.cpp extension/Variant.cpp)
target_link_libraries(CwisePython PRIVATE CwiseShared Python::NumPy ${CMAKE_DL_LIBS})
set_target_properties(CwisePython PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})

nanobind_add_stub(CwisePythonStub MODULE _core INCLUDE_PRIVATE
  OUTPUT ${package}/_core.pyi PYTHON_PATH ${package} DEPENDS CwisePython)

add_custom_target(cwise-wheel DEPENDS CwisePythonStub)
if(CWISE_PREBUILT)
  include(${CWISE_PREBUILT}/python/wheel/Parts.cmake)
  add_library(CwiseShared INTERFACE)
  target_include_directories(CwiseShared INTERFACE ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(CwiseShared INTERFACE ${wheel_library} ${wheel_runtime})
else()
  add_subdirectory(wheel)
  include(${CMAKE_CURRENT_BINARY_DIR}/wheel/Parts.cmake)
  add_dependencies(cwise-wheel cwise-wheel-libraries)
endif()
include(wheel/Install.cmake)
