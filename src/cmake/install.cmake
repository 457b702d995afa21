# What cmake --install puts where. The installed files find each other by relative paths, so the
# prefix may be chosen at install time, or moved afterwards.

include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/csparse)
set(pkgconfig_folder ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
file(RELATIVE_PATH pkgconfig_to_include ${pkgconfig_folder} ${CMAKE_INSTALL_FULL_INCLUDEDIR})

# The link path holds the CUDA Toolkit, which is often unknown to the dynamic loader.
set_target_properties(csparse PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

install(TARGETS csparse csparse_static EXPORT csparse-targets)
if(CSPARSE_HAS_FORMATS)
  install(TARGETS csparse_formats LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()
install(DIRECTORY include/csparse TYPE INCLUDE)

if(CSPARSE_COMMAND)
  file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(csparse_command PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  set_property(TARGET csparse_command APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
  install(TARGETS csparse_command)
  if(man_page)
    install(FILES ${man_page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  endif()
endif()

# Named csparse-config.cmake, it would also answer find_package(CSparse), which means SuiteSparse's.
install(EXPORT csparse-targets NAMESPACE csparse:: DESTINATION ${package_folder})
configure_file(${CMAKE_CURRENT_LIST_DIR}/csparseConfig.cmake.in csparseConfig.cmake @ONLY)
write_basic_package_version_file(csparseConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/csparseConfig.cmake
              ${PROJECT_BINARY_DIR}/csparseConfigVersion.cmake DESTINATION ${package_folder})

string(JOIN " " private_flags ${CSPARSE_MSGPACK_LDFLAGS} ${CSPARSE_ZSTD_LDFLAGS}
       ${CSPARSE_ZIP_LDFLAGS} ${CSPARSE_ZLIB_LDFLAGS})
if(CSPARSE_HAS_CUDA)
  list(JOIN CUDAToolkit_INCLUDE_DIRS " -isystem " cuda_includes)
  # As -I, the Toolkit's headers give deprecation warnings. /usr/include must not be named at all.
  if(NOT cuda_includes STREQUAL "/usr/include")
    set(cuda_compile_flags " -isystem ${cuda_includes}")
  endif()
  set(cuda_link_flags " -L${CUDAToolkit_LIBRARY_DIR} -lcusparse -lcudart")
endif()
configure_file(${CMAKE_CURRENT_LIST_DIR}/csparse.pc.in csparse.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/csparse.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(CSPARSE_HAS_MPI)
  set_target_properties(csparse_mpi PROPERTIES INSTALL_RPATH "$ORIGIN"
                        INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS csparse_mpi EXPORT csparse-mpi)
  install(EXPORT csparse-mpi NAMESPACE csparse:: DESTINATION ${package_folder})
  configure_file(${CMAKE_CURRENT_LIST_DIR}/csparse-mpi.pc.in csparse-mpi.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/csparse-mpi.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endif()

install_fortran()
