# The library, shared and static. A source file's name says which build it belongs to:
#   *.cu, *_cuda.c   with the CUDA Toolkit only
#   *nocuda.c        without it only
#   *_avx2.c         in both, compiled for AVX2 on x86-64 and chosen at run time

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_search_module(CSPARSE_MSGPACK REQUIRED msgpack-c msgpack)
pkg_check_modules(CSPARSE_ZSTD REQUIRED libzstd>=1.4)
pkg_check_modules(CSPARSE_ZIP REQUIRED libzip>=1.7)
pkg_check_modules(CSPARSE_ZLIB REQUIRED zlib)
pkg_check_modules(CSPARSE_XXHASH REQUIRED libxxhash>=0.8) # its header alone is used

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c src/*.cu serialize/*.c serialize/*.cpp
     serialize/*.cu)
list(FILTER sources EXCLUDE REGEX "/(src/cli|src/python|src/fortran(/mpi)?|serialize/mpi)/[^/]*$")
set(plugin_folders "/serialize/formats/(plugin/inside|unpack|hdf5|binsparse|h5ad|tenx|mat)/[^/]*$")
list(FILTER sources EXCLUDE REGEX ${plugin_folders})

# These are files rather than targets, so that the installed package has nothing to look for.
set(dependencies ${CSPARSE_MSGPACK_LINK_LIBRARIES} ${CSPARSE_ZSTD_LINK_LIBRARIES}
                 ${CSPARSE_ZIP_LINK_LIBRARIES} ${CSPARSE_ZLIB_LINK_LIBRARIES}
                 ${CMAKE_THREAD_LIBS_INIT} ${CMAKE_DL_LIBS} m)
if(CSPARSE_HAS_CUDA)
  list(FILTER sources EXCLUDE REGEX "nocuda\\.c$")
  set(cuda_dependencies CUDA::cusparse CUDA::cudart)
else()
  list(FILTER sources EXCLUDE REGEX "(_cuda\\.c|\\.cu)$")
endif()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(avx2_sources ${sources})
  list(FILTER avx2_sources INCLUDE REGEX "_avx2\\.c$")
  set_source_files_properties(${avx2_sources} PROPERTIES
                              COMPILE_OPTIONS "-mavx2;-mbmi;-mbmi2;-mlzcnt;-mpopcnt")
endif()

# Tests of internal functions link these objects directly.
add_library(csparse_objects OBJECT ${sources})
target_include_directories(csparse_objects PUBLIC ${PROJECT_SOURCE_DIR} include)
target_include_directories(csparse_objects SYSTEM PUBLIC ${CSPARSE_MSGPACK_INCLUDE_DIRS}
                           ${CSPARSE_XXHASH_INCLUDE_DIRS} ${CSPARSE_ZSTD_INCLUDE_DIRS}
                           ${CSPARSE_ZIP_INCLUDE_DIRS} ${CSPARSE_ZLIB_INCLUDE_DIRS})
target_link_libraries(csparse_objects PUBLIC ${dependencies} ${cuda_dependencies})
set_target_properties(csparse_objects PROPERTIES C_VISIBILITY_PRESET hidden
                      CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden)

add_library(csparse SHARED $<TARGET_OBJECTS:csparse_objects>)
target_link_libraries(csparse PRIVATE ${dependencies} PUBLIC ${cuda_dependencies})
target_link_options(csparse PRIVATE LINKER:--gc-sections
                    LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map)
set_target_properties(csparse PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
                      LINKER_LANGUAGE CXX)

# The archive holds one object in which only csparse_ names are global, so that internal names
# cannot clash with a program's own. C++'s unique symbols can be made local only once they are weak.
# That takes GNU's tools, where CMake would pick LLVM's for clang. It also takes machine code,
# whatever link-time optimization a parent or a packager turns on.
foreach(tool ld.bfd objcopy)
  execute_process(COMMAND ${CMAKE_C_COMPILER} -print-prog-name=${tool} OUTPUT_VARIABLE gnu_${tool}
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()
set_target_properties(csparse_objects PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)
target_compile_options(csparse_objects PRIVATE $<$<COMPILE_LANGUAGE:C,CXX>:-fno-lto>)
set(prelinked ${PROJECT_BINARY_DIR}/csparse.o)
add_custom_command(OUTPUT ${prelinked}
  COMMAND ${gnu_ld.bfd} -r --force-group-allocation -o ${prelinked}
          $<TARGET_OBJECTS:csparse_objects>
  COMMAND ${gnu_objcopy} --wildcard --weaken-symbol=_Z* ${prelinked}
  COMMAND ${gnu_objcopy} --localize-hidden --wildcard --keep-global-symbol=csparse_* ${prelinked}
  DEPENDS csparse_objects $<TARGET_OBJECTS:csparse_objects> COMMAND_EXPAND_LISTS VERBATIM)
add_library(csparse_static STATIC ${prelinked})
target_link_libraries(csparse_static INTERFACE ${dependencies} ${cuda_dependencies} stdc++)
set_target_properties(csparse_static PROPERTIES OUTPUT_NAME csparse LINKER_LANGUAGE C)

foreach(target csparse csparse_static)
  target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  add_library(csparse::${target} ALIAS ${target})
endforeach()
