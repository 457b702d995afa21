# The oldest C library, C++ library and nvcc that will do, checked so that configuring names them.

include(CheckSourceCompiles)

function(require_feature name language code why)
  set(CMAKE_CXX_STANDARD 17)
  set(CMAKE_REQUIRED_QUIET ON)
  check_source_compiles(${language} "${code}" ${name})
  if(NOT ${name})
    unset(${name} CACHE)
    message(FATAL_ERROR "${why}")
  endif()
endfunction()

require_feature(CSPARSE_HAS_GLIBC C "
  #include <features.h>
  #if !__GLIBC_PREREQ(2, 28)
  #error
  #endif
  int main(void) { return 0; }"
  "libcsparse needs glibc 2.28 or later; ${CMAKE_C_COMPILER} has an older one, or another C \
library such as musl.")

require_feature(CSPARSE_HAS_CHARCONV CXX "
  #include <charconv>
  int main() {
      char text[32] = {};
      double x = 1;
      std::from_chars(text, std::to_chars(text, text + 32, x).ptr, x);
  }"
  "libcsparse needs the C++ library of GCC 11 or later, for from_chars and to_chars of \
floating-point numbers; that of ${CMAKE_CXX_COMPILER} (${CMAKE_CXX_COMPILER_ID} \
${CMAKE_CXX_COMPILER_VERSION}) is too old.")

# Sets ${out} to the CUDA compiler, and ${reason} to why it cannot be used, or to nothing. This comes
# before enable_language, which would stop on such a compiler.
function(find_usable_nvcc out reason)
  if(CMAKE_CUDA_COMPILER)
    set(nvcc ${CMAKE_CUDA_COMPILER})
  elseif(DEFINED ENV{CUDACXX})
    separate_arguments(nvcc UNIX_COMMAND "$ENV{CUDACXX}")
  else()
    find_program(CSPARSE_NVCC nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda
                 PATH_SUFFIXES bin)
    set(nvcc ${CSPARSE_NVCC})
  endif()
  set(${out} ${nvcc} PARENT_SCOPE)
  set(${reason} "" PARENT_SCOPE)
  if(NOT nvcc)
    set(${reason} "nvcc was not found" PARENT_SCOPE)
    return()
  endif()

  execute_process(COMMAND ${nvcc} --version OUTPUT_VARIABLE banner ERROR_QUIET)
  if(NOT banner MATCHES "release ([0-9]+\\.[0-9]+)")
    return() # another compiler, such as clang
  endif()
  if(CMAKE_MATCH_1 VERSION_LESS 12.0)
    set(${reason} "${nvcc} is of CUDA ${CMAKE_MATCH_1}, and 12.0 or later is needed" PARENT_SCOPE)
    return()
  endif()

  # Each nvcc refuses the host compilers that came after it.
  separate_arguments(flags UNIX_COMMAND "${CMAKE_CUDA_FLAGS} $ENV{CUDAFLAGS}")
  if(DEFINED ENV{CUDAHOSTCXX})
    list(APPEND flags -ccbin $ENV{CUDAHOSTCXX})
  elseif(CMAKE_CUDA_HOST_COMPILER)
    list(APPEND flags -ccbin ${CMAKE_CUDA_HOST_COMPILER})
  endif()
  execute_process(COMMAND ${nvcc} ${flags} -E -x cu /dev/null OUTPUT_QUIET ERROR_VARIABLE complaint)
  if(complaint MATCHES "unsupported (GNU|clang) version[^.\n]*")
    set(${reason} "${nvcc} refuses its host compiler (${CMAKE_MATCH_0}); name an older one in \
CMAKE_CUDA_HOST_COMPILER" PARENT_SCOPE)
  endif()
endfunction()
