#include "src/device/driver.h"

#include "src/device/toolkit.h"

#include <pthread.h>

driver_calls driver;
static const char *missing;

static void fetch(void **call, const char *name)
{
    if (toolkit_entry_point(name, call) != cudaSuccess || !*call)
        missing = name;
}

static void fetch_all(void)
{
#define FETCH_CALL(name) fetch((void **)&driver.name, #name);
    EACH_DRIVER_CALL(FETCH_CALL)
}

csparse_status driver_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int count;
    TRY(csparse_device_count(&count));
    pthread_once(&once, fetch_all);
    return missing ? fail(CSPARSE_UNSUPPORTED, "the CUDA driver has no %s", missing) : CSPARSE_OK;
}

csparse_status check_driver(CUresult result, csparse_status blame, const char *doing)
{
    if (result == CUDA_SUCCESS)
        return CSPARSE_OK;
    const char *words = NULL;
    (void)driver.cuGetErrorString(result, &words);
    return fail(result == CUDA_ERROR_OUT_OF_MEMORY ? CSPARSE_OUT_OF_MEMORY : blame, "cannot %s: %s",
                doing, words ? words : "unknown error");
}
