/* Working out what the values of a file's objects are. docs/binary-formats.md gives the rules. */
#ifndef CSPARSE_FORMATS_PETSC_SCALAR_H
#define CSPARSE_FORMATS_PETSC_SCALAR_H

#include "serialize/formats/petsc/object.h"

/* What is known of the build of PETSc that wrote the file. */
typedef struct petsc_build {
    csparse_type given;       /* the option petsc_scalar, which holds for values of its size */
    csparse_type eight_bytes; /* F64 or C64, if the file's first objects show it */
    bool is_quadruple;        /* they show that sixteen bytes are __float128 */
    int64_t last_size;        /* of the latest values; 0 before any */
    csparse_type last_type;   /* of the latest that had one */
} petsc_build;

typedef enum petsc_doubt {
    DOUBT_NONE,
    DOUBT_TYPE, /* between f64 and c64 */
    DOUBT_SIZE
} petsc_doubt;

/* Looks through the file's first objects. `given` must fit one of the file's. */
csparse_status petsc_survey(petsc_build *out, const source *in, csparse_type given);

/* petsc_measure_object, for each object in the file's order. */
csparse_status petsc_measure_next(petsc_object *o, const petsc_build *build);

/* Sets the value type of each matrix and vector that is measured, in that order too. */
csparse_status petsc_find_scalar(petsc_object *o, petsc_doubt *doubt, petsc_build *build);

/* Tells the caller of a doubt, if there is one. `name` may be NULL. */
void petsc_warn(const csparse_read_options *options, const char *name, csparse_type type,
                petsc_doubt doubt);

#endif
