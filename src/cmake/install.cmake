# What cmake --install puts where. The installed files find each other by relative paths, so the
# prefix may be chosen at install time, or moved afterwards.

include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/csparse)
set(pkgconfig_folder ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH pkgconfig_to_include ${pkgconfig_folder} ${CMAKE_INSTALL_FULL_INCLUDEDIR})

# The link path holds the CUDA Toolkit, which is often unknown to the dynamic loader.
set_target_properties(csparse csparse_command PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
set_property(TARGET csparse_command APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${bin_to_lib}")

install(TARGETS csparse EXPORT csparse-shared)
install(TARGETS csparse_static EXPORT csparse-static)
install(TARGETS csparse_command)
install(DIRECTORY include/csparse TYPE INCLUDE)

foreach(kind shared static)
  install(EXPORT csparse-${kind} NAMESPACE csparse:: DESTINATION ${package_folder})
endforeach()
configure_file(${CMAKE_CURRENT_LIST_DIR}/csparse-config.cmake.in csparse-config.cmake @ONLY)
write_basic_package_version_file(csparse-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/csparse-config.cmake
              ${PROJECT_BINARY_DIR}/csparse-config-version.cmake DESTINATION ${package_folder})

list(JOIN CSPARSE_MSGPACK_LDFLAGS " " msgpack_flags)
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
