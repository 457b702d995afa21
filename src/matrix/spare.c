#include "src/matrix/spare.h"

#include "src/base/memory.h"
#include "src/matrix/dense.h"

/* With no lock, which a fork could leave held. */
void spare_give(spare **list, spare *unused)
{
    unused->next = __atomic_load_n(list, __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(list, &unused->next, unused, true, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED))
        continue;
}

void spares_free(spare *list)
{
    for (spare *next; list; list = next) {
        next = list->next;
        buffer_free(list->data, list->place);
        free(list);
    }
}

static csparse_status spare_new(spare **out, int64_t bytes, csparse_place place)
{
    spare *made = memory_new(1, sizeof *made);
    if (!made)
        return CSPARSE_OUT_OF_MEMORY;
    *made = (spare){.bytes = bytes, .place = place};
    const csparse_status status = buffer_allocate(&made->data, bytes, 1, place);
    if (status == CSPARSE_OK)
        *out = made;
    else
        free(made);
    return status;
}

csparse_status spare_take(spare **out, spare **list, int64_t bytes, csparse_place place)
{
    spare *all = __atomic_exchange_n(list, NULL, __ATOMIC_ACQUIRE), *best = NULL, *unfit = NULL;
    for (spare *each = all; each; each = each->next) {
        if (!same_place(each->place, place))
            continue;
        if (each->bytes < bytes)
            unfit = each;
        else if (!best || each->bytes < best->bytes)
            best = each;
    }
    for (spare *next; all; all = next) {
        next = all->next;
        all->next = NULL;
        if (all != (best ? best : unfit))
            spare_give(list, all);
    }
    if ((*out = best))
        return CSPARSE_OK;
    spares_free(unfit);
    return spare_new(out, bytes, place);
}
