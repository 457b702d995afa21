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
