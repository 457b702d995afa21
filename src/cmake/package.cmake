# What cpack makes: one archive, and on Debian and Ubuntu one .deb, of all that is installed.

set(CPACK_PACKAGE_NAME libcsparse)
set(CPACK_PACKAGE_CONTACT "The libcsparse developers" CACHE STRING "The maintainer of the .deb")
set(CPACK_PACKAGE_VENDOR ${CPACK_PACKAGE_CONTACT})
set(CPACK_PACKAGE_DESCRIPTION
    "The libraries, their headers and the csparse command. This is not SuiteSparse's CSparse.")
set(CPACK_STRIP_FILES ON)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "/[.]git(/|$)" "^${PROJECT_SOURCE_DIR}/build")

set(CPACK_GENERATOR TGZ)
find_program(CSPARSE_DPKG_QUERY dpkg-query)
mark_as_advanced(CSPARSE_DPKG_QUERY)
if(CSPARSE_DPKG_QUERY)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
# For linking with libcsparse.a.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "g++, libmsgpack-c-dev | libmsgpack-dev, libzip-dev, libzstd-dev, zlib1g-dev")

if(CSPARSE_HAS_CUDA)
  set(CPACK_PACKAGE_NAME libcsparse-cuda${CUDAToolkit_VERSION_MAJOR})
  set(CPACK_DEBIAN_PACKAGE_PROVIDES "libcsparse (= ${PROJECT_VERSION})")
  set(CPACK_DEBIAN_PACKAGE_CONFLICTS libcsparse)
  set(CPACK_DEBIAN_PACKAGE_REPLACES libcsparse)
endif()

# dpkg-shlibdeps passes over a package with no shlibs file, so the Toolkit's are named here. One
# that came without a package cannot be depended on.
if(CSPARSE_HAS_CUDA AND CSPARSE_DPKG_QUERY)
  file(REAL_PATH ${CUDA_cudart_LIBRARY} cudart)
  file(REAL_PATH ${CUDA_cusparse_LIBRARY} cusparse)
  execute_process(COMMAND ${CSPARSE_DPKG_QUERY} --search ${cudart} ${cusparse}
                  OUTPUT_VARIABLE owners ERROR_QUIET)
  string(REGEX REPLACE ":[^\n]*\n" ";" owners "${owners}")
  string(JOIN ", " CPACK_DEBIAN_PACKAGE_DEPENDS ${owners})
endif()

set(CPACK_PACKAGE_FILE_NAME ${CPACK_PACKAGE_NAME}-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
include(CPack)
