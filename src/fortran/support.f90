! All that the wrappers are written with.
module csparse_support
    use csparse_checks
    use csparse_constants
    use csparse_defaults
    use csparse_endpoints
    use csparse_options
    use csparse_prototypes
    use csparse_strings
    use csparse_views
    implicit none
end module
