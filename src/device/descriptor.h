/* A matrix's four settings: a cusparseMatDescr_t, or a plain struct in a host-only build. Neither
 * needs a GPU. */
#ifndef CSPARSE_DEVICE_DESCRIPTOR_H
#define CSPARSE_DEVICE_DESCRIPTOR_H

#include "src/base/status.h"

#include <csparse/matrix.h>

BEGIN_C

typedef struct cusparseMatDescr descriptor;

csparse_status descriptor_create(descriptor **out);
void descriptor_destroy(descriptor *descr);
csparse_settings descriptor_get(descriptor *descr);

/* The settings must be valid. */
void descriptor_set(descriptor *descr, csparse_settings settings);

END_C

#endif
