# Each C file of suites/ is the program bench_NAME in the build folder; NAME_cuda.c needs the CUDA
# Toolkit. They use the public API alone, and find the library beside them wherever the folder goes.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

file(GLOB common_sources CONFIGURE_DEPENDS common/*.c)
add_library(bench_common STATIC ${common_sources})
target_include_directories(bench_common PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(bench_common PUBLIC csparse::csparse Threads::Threads m)

file(GLOB programs CONFIGURE_DEPENDS workload.c suites/*.c)
if(NOT CSPARSE_HAS_CUDA)
  list(FILTER programs EXCLUDE REGEX "_cuda\\.c$")
endif()
if(NOT CSPARSE_HAS_MPI)
  list(FILTER programs EXCLUDE REGEX "/mpi\\.c$")
endif()

add_custom_target(benchmarks)
foreach(source ${programs})
  cmake_path(GET source STEM name)
  string(REGEX REPLACE "_cuda$" "" name ${name})
  add_executable(bench_${name} ${source})
  target_link_libraries(bench_${name} PRIVATE bench_common)
  add_dependencies(benchmarks bench_${name})
endforeach()
if(CSPARSE_HAS_MPI)
  target_link_libraries(bench_mpi PRIVATE csparse::mpi)
endif()
