#include "tests/faults/inject.h"

void set_idle_lanes(int count)
{
    (void)count;
}
