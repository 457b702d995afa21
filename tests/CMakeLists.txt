pkg_check_modules(CRITERION REQUIRED IMPORTED_TARGET criterion)

# One Criterion program holds every test. It links the library's objects, so that tests can reach
# internal functions too. Files named *_cuda.c or *.cu need the CUDA Toolkit, and *_nocuda.c its
# absence.
file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *.c *.cu)
list(FILTER test_sources EXCLUDE REGEX "/tests/programs/")
if(CSPARSE_HAS_CUDA)
  list(FILTER test_sources EXCLUDE REGEX "_nocuda\\.c$")
else()
  list(FILTER test_sources EXCLUDE REGEX "(_cuda\\.c|\\.cu)$")
endif()

add_executable(csparse_tests ${test_sources})
target_link_libraries(csparse_tests PRIVATE csparse_objects PkgConfig::CRITERION)
set_target_properties(csparse_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_test(NAME criterion COMMAND csparse_tests)
