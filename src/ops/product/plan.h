/* Plans. plan.c checks the arguments and enters the matrix's device; an engine does the work. */
#ifndef CSPARSE_OPS_PRODUCT_PLAN_H
#define CSPARSE_OPS_PRODUCT_PLAN_H

#include "src/matrix/dense.h"

#include <csparse/compute.h>

BEGIN_C

/* An engine is not called at all when y has no elements. */
typedef struct plan_engine {
    /* Sets state, method and bytes. `release` is called even if this fails. */
    csparse_status (*prepare)(csparse_plan *plan, void *stream);
    csparse_status (*refresh)(csparse_plan *plan, void *stream);
    csparse_status (*run)(csparse_plan *plan, const void *alpha, csparse_dense x, const void *beta,
                          csparse_dense y, void *stream);
    void (*release)(csparse_plan *plan);
} plan_engine;

struct csparse_plan {
    const plan_engine *engine;
    const csparse_matrix *matrix;
    csparse_info info;
    csparse_op op;      /* never CSPARSE_OP_H for a real type */
    csparse_dense x, y; /* with no data; a product computes in their type, whatever the matrix's */
    csparse_plan_options options;
    bool solves;
    bool once;  /* made for one run, so preparing must be cheap */
    bool stale; /* a refresh failed */
    void *state;
    int64_t bytes;
    char method[96];
};

extern const plan_engine product_host_engine, product_device_engine;
extern const plan_engine solve_host_engine, solve_device_engine;

END_C

#endif
