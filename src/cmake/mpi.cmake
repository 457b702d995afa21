# libcsparse_mpi, if MPI is found. Sets CSPARSE_HAS_MPI.

set(CSPARSE_HAS_MPI OFF)
if(CSPARSE_MPI STREQUAL "AUTO")
  find_package(MPI QUIET COMPONENTS C)
elseif(CSPARSE_MPI)
  find_package(MPI REQUIRED COMPONENTS C)
endif()
if(NOT CSPARSE_MPI OR NOT MPI_C_FOUND)
  message(STATUS "csparse: building without MPI, so there is no libcsparse_mpi")
  return()
endif()

set(CSPARSE_HAS_MPI ON)
message(STATUS "csparse: building libcsparse_mpi with MPI ${MPI_C_VERSION}")
add_library(csparse_mpi SHARED serialize/mpi/mpi.c)
add_library(csparse::mpi ALIAS csparse_mpi)
target_include_directories(csparse_mpi PRIVATE ${PROJECT_SOURCE_DIR})
# The installed package adds MPI in the languages of its user.
target_link_libraries(csparse_mpi PUBLIC csparse $<BUILD_INTERFACE:MPI::MPI_C>)
target_link_options(csparse_mpi PRIVATE
                    LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map)
set_target_properties(csparse_mpi PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0 EXPORT_NAME mpi
                      C_VISIBILITY_PRESET hidden BUILD_RPATH_USE_ORIGIN ON)
