# The Python package. pip installs it through pyproject.toml. In any build folder, python/ holds a
# package that works in place, for the tests and the benchmarks.

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter)
# One module serves every later Python, and needs only the headers. CMake before 3.26 has no
# component for that.
execute_process(COMMAND ${Python_EXECUTABLE} -c "import sysconfig; print(sysconfig.get_path('include'))"
                OUTPUT_VARIABLE python_headers OUTPUT_STRIP_TRAILING_WHITESPACE
                COMMAND_ERROR_IS_FATAL ANY)
if(NOT EXISTS ${python_headers}/Python.h)
  message(FATAL_ERROR "The Python package needs ${python_headers}/Python.h, which is in python3-dev")
endif()

set(package ${PROJECT_BINARY_DIR}/python/csparse)
add_library(csparse_python MODULE src/python/native.c)
target_compile_definitions(csparse_python PRIVATE Py_LIMITED_API=0x030A0000)
target_include_directories(csparse_python SYSTEM PRIVATE ${python_headers})
target_link_libraries(csparse_python PRIVATE csparse)
set_target_properties(csparse_python PROPERTIES PREFIX "" OUTPUT_NAME _native SUFFIX .abi3.so
                      LIBRARY_OUTPUT_DIRECTORY ${package} BUILD_RPATH_USE_ORIGIN ON)

if(SKBUILD)
  # A wheel cannot hold symbolic links. Under a name of its own, the package's library cannot be
  # taken for another libcsparse that the process or LD_LIBRARY_PATH has.
  set_property(TARGET csparse PROPERTY VERSION)
  set_property(TARGET csparse PROPERTY SOVERSION)
  set_target_properties(csparse PROPERTIES OUTPUT_NAME csparse_python)
  set(libraries csparse csparse_python)
  if(CSPARSE_HAS_FORMATS)
    list(APPEND libraries csparse_formats)
  endif()
  set_target_properties(${libraries} PROPERTIES INSTALL_RPATH "$ORIGIN"
                        INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS ${libraries} LIBRARY DESTINATION csparse COMPONENT python)
else()
  file(GLOB modules CONFIGURE_DEPENDS src/python/csparse/*.py)
  file(GLOB stale ${package}/*.py)
  file(REMOVE ${package}/__init__.py ${stale}) # it needs at least one name
  file(MAKE_DIRECTORY ${package})
  foreach(module ${modules})
    get_filename_component(name ${module} NAME)
    file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC)
  endforeach()
endif()
