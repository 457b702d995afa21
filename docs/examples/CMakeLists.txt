if(CSPARSE_HAS_CUDA)
  add_executable(csparse_demo demo.c show_descriptor_cuda.c)
else()
  add_executable(csparse_demo demo.c show_descriptor_nocuda.c)
endif()
target_link_libraries(csparse_demo PRIVATE csparse::csparse)
set_target_properties(csparse_demo PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                      BUILD_RPATH_USE_ORIGIN ON)

if(CSPARSE_HAS_CUDA)
  foreach(name conjugate_gradient own_cusparse)
    add_executable(csparse_${name} ${name}_cuda.c)
    target_link_libraries(csparse_${name} PRIVATE csparse::csparse)
    set_target_properties(csparse_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                          BUILD_RPATH_USE_ORIGIN ON)
  endforeach()
  target_link_libraries(csparse_conjugate_gradient PRIVATE CUDA::cublas m)
endif()

add_executable(csparse_hand_over hand_over.c)
target_link_libraries(csparse_hand_over PRIVATE csparse::csparse)
set_target_properties(csparse_hand_over PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                      BUILD_RPATH_USE_ORIGIN ON)

if(CSPARSE_HAS_MPI)
  add_executable(csparse_mpi_checkpoint mpi_checkpoint.c)
  target_link_libraries(csparse_mpi_checkpoint PRIVATE csparse::mpi)
  set_target_properties(csparse_mpi_checkpoint PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} BUILD_RPATH_USE_ORIGIN ON)
endif()
