#include "src/ops/plan.h"

/* Never used: a host-only build has no device matrices. */
const plan_engine solve_device_engine = {0};
