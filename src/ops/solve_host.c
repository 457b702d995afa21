#include "src/ops/plan.h"

const plan_engine solve_host_engine = {0}, solve_device_engine = {0};
