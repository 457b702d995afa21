# libcsparse_formats, if its libraries are found. libcsparse loads it on first need, from its own
# directory. Sets CSPARSE_HAS_FORMATS.

set(CSPARSE_HAS_FORMATS OFF)
# On Debian, installing PETSc switches hdf5.pc to the parallel HDF5, which needs MPI and is not the
# one that matio links.
set(hdf5_module hdf5)
if(CSPARSE_FORMATS)
  pkg_check_modules(CSPARSE_SERIAL_HDF5 QUIET hdf5-serial)
  if(CSPARSE_SERIAL_HDF5_FOUND)
    set(hdf5_module hdf5-serial)
  endif()
endif()
set(format_libraries matio>=1.5.21 ${hdf5_module}>=1.10.5 libarchive>=3.3.3 jansson>=2.10
                     zlib>=1.2.9)
if(CSPARSE_FORMATS STREQUAL "AUTO")
  pkg_check_modules(CSPARSE_FORMAT_LIBS QUIET IMPORTED_TARGET ${format_libraries})
elseif(CSPARSE_FORMATS)
  pkg_check_modules(CSPARSE_FORMAT_LIBS REQUIRED IMPORTED_TARGET ${format_libraries})
endif()
if(NOT CSPARSE_FORMATS OR NOT CSPARSE_FORMAT_LIBS_FOUND)
  list(JOIN format_libraries ", " format_libraries)
  message(STATUS "csparse: building without MATLAB, HDF5 and archives, which need "
                 "CSPARSE_FORMATS and ${format_libraries}")
  return()
endif()

set(CSPARSE_HAS_FORMATS ON)
message(STATUS "csparse: building libcsparse_formats, for MATLAB, HDF5 and archives")
file(GLOB_RECURSE format_sources CONFIGURE_DEPENDS serialize/formats/*.c)
list(FILTER format_sources INCLUDE REGEX ${plugin_folders})
add_library(csparse_formats MODULE ${format_sources})
target_include_directories(csparse_formats PRIVATE ${PROJECT_SOURCE_DIR} include)
target_link_libraries(csparse_formats PRIVATE PkgConfig::CSPARSE_FORMAT_LIBS Threads::Threads m
                      ${CMAKE_DL_LIBS})
if(CSPARSE_SANITIZE)
  target_compile_definitions(csparse_formats PRIVATE CSPARSE_SANITIZED)
else()
  target_link_options(csparse_formats PRIVATE LINKER:--no-undefined)
endif()
set_target_properties(csparse_formats PROPERTIES C_VISIBILITY_PRESET hidden
                      INSTALL_RPATH_USE_LINK_PATH ON)
add_dependencies(csparse csparse_formats)
add_dependencies(csparse_static csparse_formats)
