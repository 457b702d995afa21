#include "serialize/csp/records/shared_memory.h"

#include "src/matrix/region.h"

static const char *const places[] = {[CSPARSE_HOST] = "host", [CSPARSE_CUDA] = "cuda"};

void pack_shared_memory(packer *p, const shared_memory *shared)
{
    if (!shared->bytes)
        return;
    pack_text(p, "requires");
    pack_array(p, 1);
    pack_text(p, HAND_OVER_FEATURE);
    pack_text(p, "memory");
    pack_map(p, shared->memory == CSPARSE_CUDA ? 3 : 2);
    pack_text_field(p, "place", places[shared->memory]);
    pack_count_field(p, "bytes", shared->bytes);
    if (shared->memory == CSPARSE_CUDA) {
        pack_text(p, "uuid");
        pack_bytes(p, &shared->device, sizeof shared->device);
    }
}

csparse_status parse_shared_memory(shared_memory *out, const msgpack_object *record,
                                   const csparse_info *info)
{
    const msgpack_object *features, *map, *uuid;
    int place;
    TRY(field_find(&features, record, "requires"));
    if (!features || features->via.array.size == 0) /* parse_kind lets no other feature pass */
        return CSPARSE_OK;
    TRY(field_get(&map, record, "memory", MSGPACK_OBJECT_MAP));
    TRY(field_choice(&place, map, "place", NAME_LIST(places)));
    TRY(field_count(&out->bytes, map, "bytes"));
    out->memory = (csparse_memory)place;
    if (out->bytes < region_bytes(info) || out->bytes == INT64_MAX)
        return fail(CSPARSE_CORRUPT, "\"bytes\" is %" PRId64 ", but the arrays take %" PRId64,
                    out->bytes, region_bytes(info));
    if (out->memory == CSPARSE_HOST)
        return CSPARSE_OK;
    TRY(field_get(&uuid, map, "uuid", MSGPACK_OBJECT_BIN));
    if (uuid->via.bin.size != sizeof out->device)
        return fail(CSPARSE_CORRUPT, "\"uuid\" has %u bytes, expected %zu", uuid->via.bin.size,
                    sizeof out->device);
    memcpy(&out->device, uuid->via.bin.ptr, sizeof out->device);
    return CSPARSE_OK;
}
