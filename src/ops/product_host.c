#include "src/ops/plan.h"

const plan_engine product_host_engine = {0};
