cmake_minimum_required(VERSION 3.22)

file(STRINGS include/csparse/types.h version_line REGEX "define CSPARSE_VERSION ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(csparse VERSION ${version} LANGUAGES C CXX
        DESCRIPTION "CSR and CSC sparse matrices with fast, checked serialization")

set(CSPARSE_CUDA AUTO CACHE STRING "Use the CUDA Toolkit: AUTO, ON or OFF")
set(CSPARSE_MPI AUTO CACHE STRING "Build libcsparse_mpi: AUTO, ON or OFF")
set(CSPARSE_SANITIZE "" CACHE STRING "Sanitizers for host code, such as address,undefined")
option(CSPARSE_WERROR "Treat warnings as errors" OFF)
option(CSPARSE_TESTS "Build the tests" OFF)
option(CSPARSE_BENCH "Build the benchmarks" OFF)
option(CSPARSE_EXAMPLES "Build the examples" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(src/cmake/compilers.cmake)
include(src/cmake/library.cmake)
include(src/cmake/mpi.cmake)

file(GLOB command_sources CONFIGURE_DEPENDS src/cli/*.c)
if(command_sources)
  add_executable(csparse_command ${command_sources})
  pkg_check_modules(CSPARSE_PNG REQUIRED IMPORTED_TARGET libpng>=1.6.21)
  target_link_libraries(csparse_command PRIVATE csparse::csparse PkgConfig::CSPARSE_PNG
                        Threads::Threads m)
  set_target_properties(csparse_command PROPERTIES OUTPUT_NAME csparse)
  # The command writes its own man page, where the build can run it.
  if(NOT CSPARSE_SANITIZE AND (NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR))
    add_custom_command(TARGET csparse_command POST_BUILD BYPRODUCTS csparse.1 VERBATIM
                       COMMAND csparse_command --manual > csparse.1)
    install(FILES ${PROJECT_BINARY_DIR}/csparse.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  endif()
  include(src/cmake/install.cmake)
endif()

if(CSPARSE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(CSPARSE_BENCH)
  add_subdirectory(bench)
endif()
if(CSPARSE_EXAMPLES)
  add_subdirectory(docs/examples)
endif()
