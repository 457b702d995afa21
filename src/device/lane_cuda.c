#include "src/device/lane.h"

#include "src/device/check.h"

#include <pthread.h>

#define LANE_BYTES (LANE_SLOTS * SLOT_BYTES)

struct lane {
    int device;
    int slot;
    uint8_t *host; /* [LANE_BYTES]; ours and then pinned, so that it outlives cudaDeviceReset */
    bool pinned;
    void *device_memory; /* [LANE_BYTES] */
    cudaStream_t stream;
    cudaEvent_t passed[LANE_SLOTS];
    bool in_flight[LANE_SLOTS];
    lane *next;
};

static pthread_mutex_t idle_lock = PTHREAD_MUTEX_INITIALIZER;
static lane *idle;

static void lane_destroy(lane *old)
{
    for (int i = 0; i < LANE_SLOTS; i++)
        if (old->passed[i])
            (void)cudaEventDestroy(old->passed[i]);
    if (old->stream)
        (void)cudaStreamDestroy(old->stream);
    device_free(old->device_memory);
    if (old->pinned)
        (void)cudaHostUnregister(old->host);
    free(old->host);
    free(old);
}

static csparse_status lane_equip(lane *made)
{
    made->host = memory_zeroed(LANE_BYTES, 1);
    if (!made->host)
        return CSPARSE_OUT_OF_MEMORY;
    TRY(check_cuda(cudaHostRegister(made->host, LANE_BYTES, cudaHostRegisterDefault),
                   "pin a staging buffer"));
    made->pinned = true;
    TRY(device_allocate(&made->device_memory, LANE_BYTES));
    TRY(check_cuda(cudaStreamCreateWithFlags(&made->stream, cudaStreamNonBlocking),
                   "create a stream"));
    for (int i = 0; i < LANE_SLOTS; i++)
        TRY(check_cuda(cudaEventCreateWithFlags(&made->passed[i], cudaEventDisableTiming),
                       "create an event"));
    return CSPARSE_OK;
}

static csparse_status lane_create(lane **out, int device)
{
    lane *made = memory_zeroed(1, sizeof *made);
    if (!made)
        return CSPARSE_OUT_OF_MEMORY;
    made->device = device;
    const csparse_status status = lane_equip(made);
    if (status == CSPARSE_OK)
        *out = made;
    else
        lane_destroy(made);
    return status;
}

static lane *take_idle(int device)
{
    pthread_mutex_lock(&idle_lock);
    lane **link = &idle;
    while (*link && (*link)->device != device)
        link = &(*link)->next;
    lane *found = *link;
    if (found)
        *link = found->next;
    pthread_mutex_unlock(&idle_lock);
    return found;
}

static bool keep_idle(lane *spare)
{
    pthread_mutex_lock(&idle_lock);
    int kept = 0;
    for (const lane *other = idle; other; other = other->next)
        kept += other->device == spare->device;
    if (kept < MAX_LANES) {
        spare->next = idle;
        idle = spare;
    }
    pthread_mutex_unlock(&idle_lock);
    return kept < MAX_LANES;
}

csparse_status lane_acquire(lane **out, int device)
{
    int previous;
    *out = NULL;
    TRY(device_enter(device, &previous));
    /* After cudaDeviceReset a kept lane is no longer pinned, and its handles are gone. */
    while ((*out = take_idle(device)) && !device_is_pinned((*out)->host)) {
        free((*out)->host);
        free(*out);
    }
    const csparse_status status = *out ? CSPARSE_OK : lane_create(out, device);
    device_leave(previous);
    return status;
}

csparse_status lane_release(lane *held, csparse_status status)
{
    if (!held)
        return status;
    int previous;
    const bool entered = device_enter(held->device, &previous) == CSPARSE_OK;
    const cudaError_t result = cudaStreamSynchronize(held->stream);
    for (int i = 0; i < LANE_SLOTS; i++)
        held->in_flight[i] = false;
    if (result != cudaSuccess || !entered || !keep_idle(held))
        lane_destroy(held);
    device_leave(previous);
    return status != CSPARSE_OK ? status : check_cuda(result, "finish a staged copy");
}

void lane_free_idle(int device)
{
    for (lane *old; (old = take_idle(device));)
        lane_destroy(old);
}

csparse_status lane_next_slot(lane *held, void **slot)
{
    held->slot = (held->slot + 1) % LANE_SLOTS;
    *slot = held->host + (size_t)held->slot * SLOT_BYTES;
    if (!held->in_flight[held->slot])
        return CSPARSE_OK;
    held->in_flight[held->slot] = false;
    int previous;
    TRY(device_enter(held->device, &previous));
    const cudaError_t result = cudaEventSynchronize(held->passed[held->slot]);
    device_leave(previous);
    return check_cuda(result, "finish a staged copy");
}

static csparse_status copy_with_slot(lane *held, void *to, const void *from, size_t bytes)
{
    int previous;
    TRY(device_enter(held->device, &previous));
    uint8_t *slot = held->host + (size_t)held->slot * SLOT_BYTES;
    cudaError_t result =
        to ? cudaMemcpyAsync(to, slot, bytes, cudaMemcpyHostToDevice, held->stream)
           : cudaMemcpyAsync(slot, from, bytes, cudaMemcpyDeviceToHost, held->stream);
    if (result == cudaSuccess)
        result = cudaEventRecord(held->passed[held->slot], held->stream);
    held->in_flight[held->slot] = true;
    device_leave(previous);
    return check_cuda(result, to ? "copy to the device" : "copy from the device");
}

csparse_status lane_upload(lane *held, void *to, size_t bytes)
{
    return copy_with_slot(held, to, NULL, bytes);
}

csparse_status lane_request(lane *held, const void *from, size_t bytes)
{
    return copy_with_slot(held, NULL, from, bytes);
}

csparse_status lane_download(lane *held, const void *from, size_t bytes, const void **out)
{
    int previous;
    TRY(device_enter(held->device, &previous));
    csparse_status status = device_copy_async(held->host, from, bytes, held->stream);
    if (status == CSPARSE_OK)
        status = device_wait(held->stream);
    device_leave(previous);
    *out = held->host;
    return status;
}

void *lane_device_memory(const lane *held)
{
    return held->device_memory;
}

csparse_place lane_place(const lane *held)
{
    return csparse_cuda(held->device, held->stream);
}
