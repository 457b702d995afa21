# The Fortran modules, if there is a compiler for them. Sets CSPARSE_HAS_FORTRAN.
#
# Their libraries are static. A module's derived types grow with C's options, and a program has
# their layout compiled in, so it must keep the wrappers that it was built with.

# Sets ${out} to the Fortran compiler, and ${reason} to why it cannot be used, or to nothing. This
# comes before enable_language, which would stop on such a compiler.
function(find_usable_gfortran out reason)
  if(CMAKE_Fortran_COMPILER)
    set(compiler ${CMAKE_Fortran_COMPILER})
  elseif(NOT "$ENV{FC}" STREQUAL "")
    separate_arguments(compiler UNIX_COMMAND "$ENV{FC}")
  elseif(NOT CMAKE_CROSSCOMPILING)
    find_program(CSPARSE_GFORTRAN gfortran)
    set(compiler ${CSPARSE_GFORTRAN})
  endif()
  set(${out} ${compiler} PARENT_SCOPE)
  set(${reason} "" PARENT_SCOPE)
  if(NOT compiler)
    set(${reason} "gfortran was not found" PARENT_SCOPE)
    return()
  endif()

  set(probe ${PROJECT_BINARY_DIR}/CMakeFiles/probe_gfortran)
  # The wrappers pass default integers as C's int, which -fdefault-integer-8 would break.
  file(WRITE ${probe}.F90 "#if !defined(__GFORTRAN__) || __GNUC__ < 11\n#error\n#endif\n"
                          "integer(merge(4, -1, kind(0) == 4)) :: i\nend\n")
  separate_arguments(flags UNIX_COMMAND
                     "${CMAKE_Fortran_FLAGS} $ENV{FFLAGS} ${CMAKE_EXE_LINKER_FLAGS}")
  execute_process(COMMAND ${compiler} ${flags} ${probe}.F90 -o ${probe} RESULT_VARIABLE failed
                  OUTPUT_QUIET ERROR_QUIET)
  if(failed)
    set(${reason} "${compiler} is not gfortran 11 or later, or its flags do not fit" PARENT_SCOPE)
  endif()
endfunction()

# libcsparse_NAME.a, of the sources that match the patterns, which is csparse::NAME.
function(add_fortran_library name)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  list(FILTER sources INCLUDE REGEX "\\.(c|f90|F90)$")
  add_library(csparse_${name} STATIC ${sources})
  add_library(csparse::${name} ALIAS csparse_${name})
  set(modules ${PROJECT_BINARY_DIR}/modules)
  set_target_properties(csparse_${name} PROPERTIES EXPORT_NAME ${name}
                        Fortran_MODULE_DIRECTORY ${modules} INTERPROCEDURAL_OPTIMIZATION OFF)
  target_include_directories(csparse_${name} INTERFACE $<BUILD_INTERFACE:${modules}>
                             $<INSTALL_INTERFACE:${fortran_module_folder}>)
  # Threads may call the wrappers, so no local variable may be static.
  set(flags -std=f2018 -frecursive -Wall -Wextra -pedantic)
  if(CSPARSE_WERROR)
    list(APPEND flags -Werror)
  endif()
  target_compile_options(csparse_${name} PRIVATE "$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:${flags}>")
endfunction()

# For install.cmake, which sets package_folder.
function(install_fortran)
  install(DIRECTORY src/fortran DESTINATION ${CMAKE_INSTALL_DATADIR}/csparse)
  if(NOT CSPARSE_HAS_FORTRAN)
    return()
  endif()
  install(TARGETS csparse_fortran EXPORT csparse-targets)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/modules/ DESTINATION ${fortran_module_folder}
          FILES_MATCHING PATTERN *.mod)
  set(packages csparse-fortran)
  if(CSPARSE_HAS_MPI)
    # CMake would take a file named csparse-mpi-*.cmake for a part of the export csparse-mpi.
    install(TARGETS csparse_mpi_fortran EXPORT csparse-fortran-mpi)
    install(EXPORT csparse-fortran-mpi NAMESPACE csparse:: DESTINATION ${package_folder})
    list(APPEND packages csparse-mpi-fortran)
  endif()
  foreach(package ${packages})
    configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${package}.pc.in ${package}.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/${package}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
  endforeach()
endfunction()

set(no_fortran_reason "")
if(NOT CSPARSE_FORTRAN)
  set(no_fortran_reason "CSPARSE_FORTRAN is ${CSPARSE_FORTRAN}")
elseif(CSPARSE_FORTRAN STREQUAL "AUTO" AND CSPARSE_SANITIZE)
  set(no_fortran_reason "CSPARSE_SANITIZE is set")
elseif(CSPARSE_FORTRAN STREQUAL "AUTO")
  find_usable_gfortran(gfortran no_fortran_reason)
  if(NOT no_fortran_reason AND NOT CMAKE_Fortran_COMPILER AND "$ENV{FC}" STREQUAL "")
    set(CMAKE_Fortran_COMPILER ${gfortran})
  endif()
endif()
if(no_fortran_reason)
  set(CSPARSE_HAS_FORTRAN OFF)
  message(STATUS "csparse: building without the Fortran modules, because ${no_fortran_reason}")
  return()
endif()

enable_language(Fortran)
set(CSPARSE_HAS_FORTRAN ON)
message(STATUS "csparse: building the Fortran modules with ${CMAKE_Fortran_COMPILER}")

# Not the folder of the headers: a program that has its own module csparse must not meet this one.
set(fortran_module_folder ${CMAKE_INSTALL_LIBDIR}/csparse/fortran)

add_fortran_library(fortran src/fortran/* src/fortran/arrays/* src/fortran/calls/*)
target_link_libraries(csparse_fortran PUBLIC csparse)
if(CSPARSE_HAS_MPI)
  add_fortran_library(mpi_fortran src/fortran/mpi/*)
  target_link_libraries(csparse_mpi_fortran PUBLIC csparse_fortran csparse_mpi)
endif()
