# csparse_NAME, at the top of the build folder.
function(add_example name library)
  add_executable(csparse_${name} ${ARGN})
  target_link_libraries(csparse_${name} PRIVATE ${library})
  set_target_properties(csparse_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                        BUILD_RPATH_USE_ORIGIN ON)
endfunction()

add_example(hand_over csparse::csparse hand_over.c)
add_example(solver_service csparse::csparse solver_service.c)
target_link_libraries(csparse_solver_service PRIVATE m)
add_example(solver_client csparse::csparse solver_client.c)

if(CSPARSE_HAS_CUDA)
  add_example(demo csparse::csparse demo.c show_descriptor_cuda.c)
  add_example(own_cusparse csparse::csparse own_cusparse_cuda.c)
  add_example(conjugate_gradient csparse::csparse conjugate_gradient_cuda.c)
  target_link_libraries(csparse_conjugate_gradient PRIVATE CUDA::cublas m)
else()
  add_example(demo csparse::csparse demo.c show_descriptor_nocuda.c)
endif()

if(CSPARSE_HAS_MPI)
  add_example(mpi_checkpoint csparse::mpi mpi_checkpoint.c)
endif()

# The hand-overs to other libraries, each where its library is found.
pkg_check_modules(EXAMPLE_PETSC QUIET IMPORTED_TARGET PETSc>=3.18)
if(CSPARSE_HAS_MPI AND EXAMPLE_PETSC_FOUND)
  add_example(with_petsc csparse::mpi with_petsc.c)
  target_link_libraries(csparse_with_petsc PRIVATE PkgConfig::EXAMPLE_PETSC)
endif()

# SuiteSparse 5 has no file for pkg-config or CMake.
find_path(CHOLMOD_INCLUDE_DIR cholmod.h PATH_SUFFIXES suitesparse)
find_library(CHOLMOD_LIBRARY cholmod)
if(CHOLMOD_INCLUDE_DIR AND CHOLMOD_LIBRARY)
  add_example(with_cholmod csparse::csparse with_cholmod.c)
  target_include_directories(csparse_with_cholmod SYSTEM PRIVATE ${CHOLMOD_INCLUDE_DIR})
  target_link_libraries(csparse_with_cholmod PRIVATE ${CHOLMOD_LIBRARY})
endif()

find_package(Eigen3 QUIET NO_MODULE)
if(TARGET Eigen3::Eigen)
  add_example(with_eigen csparse::csparse with_eigen.cpp)
  target_link_libraries(csparse_with_eigen PRIVATE Eigen3::Eigen)
endif()
