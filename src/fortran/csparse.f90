! All of libcsparse but its MPI calls. The headers in include/csparse document each call, and
! docs/fortran.md says what differs in Fortran. No other module that is used here is public.
module csparse
    use csparse_constants
    use csparse_structs
    use csparse_endpoints, only: csparse_endpoint, csparse_path, csparse_fd, csparse_callbacks, &
        csparse_buffer, csparse_new_buffer, csparse_fixed_buffer
    use csparse_listings, only: csparse_entry, csparse_contents
    use csparse_options, only: csparse_read_options, csparse_write_options, csparse_plan_options, &
        csparse_pair
    use csparse_strings, only: csparse_text
    use csparse_prototypes, only: csparse_dense_free, csparse_device_count, csparse_format_traits, &
        csparse_free, csparse_get_info, csparse_host_memory, csparse_last_errno, &
        csparse_mat_descr, csparse_pattern_digest, csparse_plan_bytes, csparse_reader_format, &
        csparse_set_settings, csparse_type_size, csparse_writer_commit, csparse_writer_commit_async

    use csparse_compute_calls
    use csparse_foreign_calls
    use csparse_io_calls
    use csparse_matrix_calls
    use csparse_message_calls
    use csparse_name_calls
    use csparse_reader_calls
    use csparse_structure_calls
    use csparse_writer_calls

    use csparse_bool_dense
    use csparse_c128_arithmetic
    use csparse_c128_compressed_32_32
    use csparse_c128_compressed_64_32
    use csparse_c128_compressed_64_64
    use csparse_c128_dense
    use csparse_c64_arithmetic
    use csparse_c64_compressed_32_32
    use csparse_c64_compressed_64_32
    use csparse_c64_compressed_64_64
    use csparse_c64_dense
    use csparse_f32_arithmetic
    use csparse_f32_compressed_32_32
    use csparse_f32_compressed_64_32
    use csparse_f32_compressed_64_64
    use csparse_f32_dense
    use csparse_f64_arithmetic
    use csparse_f64_compressed_32_32
    use csparse_f64_compressed_64_32
    use csparse_f64_compressed_64_64
    use csparse_f64_dense
    use csparse_i16_dense
    use csparse_i32_compressed_32_32
    use csparse_i32_compressed_64_32
    use csparse_i32_compressed_64_64
    use csparse_i32_dense
    use csparse_i32_lists
    use csparse_i64_compressed_32_32
    use csparse_i64_compressed_64_32
    use csparse_i64_compressed_64_64
    use csparse_i64_dense
    use csparse_i64_lists
    use csparse_i8_dense
    implicit none
end module
