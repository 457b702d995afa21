# Languages and flags. Sets CSPARSE_HAS_CUDA.

include(${CMAKE_CURRENT_LIST_DIR}/floors.cmake)

set(no_cuda_reason "CSPARSE_CUDA is ${CSPARSE_CUDA}")
if(CSPARSE_CUDA)
  find_usable_nvcc(nvcc no_cuda_reason)
endif()
if(NOT no_cuda_reason)
  if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
    set(CMAKE_CUDA_COMPILER ${nvcc})
  endif()
  # The cache is shared with a parent project, whose architectures are its own to choose.
  if(PROJECT_IS_TOP_LEVEL AND NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    set(default_architectures ON)
  endif()
  enable_language(CUDA)
  find_package(CUDAToolkit 12 QUIET)
  if(NOT TARGET CUDA::cusparse)
    set(no_cuda_reason "${CMAKE_CUDA_COMPILER} has no Toolkit 12 or later with cuSPARSE beside it")
  endif()
endif()
if(no_cuda_reason AND CSPARSE_CUDA AND NOT CSPARSE_CUDA STREQUAL "AUTO")
  message(FATAL_ERROR "CSPARSE_CUDA is ${CSPARSE_CUDA}, but ${no_cuda_reason}")
endif()

set(CSPARSE_HAS_CUDA OFF)
if(NOT no_cuda_reason)
  set(CSPARSE_HAS_CUDA ON)
  if(default_architectures)
    # nvcc knows its own GPUs, which an older CMake does not.
    set(CMAKE_CUDA_ARCHITECTURES OFF CACHE STRING "CUDA architectures; OFF for all" FORCE)
  endif()
  if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_CUDA_ARCHITECTURES)
    # all-major is machine code for each generation, and PTX for later ones. A Jetson cannot run its
    # generation's machine code, so the oldest PTX is added, which any driver can compile.
    execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-arch OUTPUT_VARIABLE known
                    COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCHALL "compute_[0-9]+" known "${known}")
    list(SORT known COMPARE NATURAL)
    list(GET known 0 oldest)
    set(every_gpu -arch=all-major -gencode=arch=${oldest},code=${oldest} --threads=0)
    add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:${every_gpu}>")
  endif()
  set(CMAKE_CUDA_STANDARD 17)
  set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
  message(STATUS "csparse: building with CUDA ${CUDAToolkit_VERSION}")
else()
  message(STATUS "csparse: building host-only, because ${no_cuda_reason}. Files are the same, "
                 "but there are no device matrices and no cuSPARSE descriptors.")
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

# The last undoes a parent project's -Ofast, under which NaN and subnormal numbers would be lost.
set(host_flags -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wvla -fno-strict-aliasing
               -fno-fast-math)
# nvcc gives device functions host stubs that call exit(); in their own sections the linker drops them.
set(cuda_flags --extended-lambda -Xcompiler=-Wall,-Wextra,-fno-strict-aliasing,-ffunction-sections)
if(CSPARSE_WERROR)
  list(APPEND host_flags -Werror)
  list(APPEND cuda_flags -Werror=all-warnings -Xcompiler=-Werror)
endif()
if(CSPARSE_SANITIZE)
  list(APPEND host_flags -fsanitize=${CSPARSE_SANITIZE} -fno-sanitize-recover=all
       -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${CSPARSE_SANITIZE})
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:${host_flags}>"
                    "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>"
                    "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_flags}>")
add_compile_definitions($<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE>)
