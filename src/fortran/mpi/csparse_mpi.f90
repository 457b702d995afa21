! The module csparse, with the calls of <csparse/mpi.h>.
module csparse_mpi
    use csparse
    use csparse_mpi_calls
    use csparse_mpi_bool_dense
    use csparse_mpi_c128_dense
    use csparse_mpi_c64_dense
    use csparse_mpi_f32_dense
    use csparse_mpi_f64_dense
    use csparse_mpi_i16_dense
    use csparse_mpi_i32_dense
    use csparse_mpi_i64_dense
    use csparse_mpi_i8_dense
    implicit none
end module
