/* The public call that maps a file. The load pipeline checks every array, and fills those that
 * cannot be mapped. It reads with pread, so a file that shrinks meanwhile gives an error. */
#include "serialize/load.h"
#include "src/base/arithmetic.h"
#include "src/matrix/retype.h"

#include <csparse/parts.h>

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    DEFAULT_MAX_MAP_COUNT = 65530
};

typedef struct held_array {
    void *data;
    uint8_t *region; /* the pages around a mapped array; NULL for a copy */
    size_t region_bytes;
} held_array;

static void release_array(held_array *held)
{
    if (held->region)
        munmap(held->region, held->region_bytes);
    else
        free(held->data);
    *held = (held_array){0};
}

static void release_arrays(void *arrays)
{
    for (array_id array = 0; array < ARRAY_COUNT; array++)
        release_array((held_array *)arrays + array);
    free(arrays);
}

/* A process at its limit of mappings can neither allocate nor start a thread, so each of the three
 * arrays gets a quarter. */
static int64_t most_mappings(void)
{
    char text[32] = "";
    FILE *file = fopen("/proc/sys/vm/max_map_count", "re");
    const int64_t limit = file && fgets(text, sizeof text, file) ? strtoll(text, NULL, 10) : 0;
    if (file)
        (void)fclose(file);
    return (limit > 0 ? limit : DEFAULT_MAX_MAP_COUNT) / 4;
}

static bool is_raw(const segment *s)
{
    for (int i = 0; i < s->chunk_count; i++)
        if (s->chunks[i].codec != CODEC_RAW)
            return false;
    return true;
}

/* Maps the segment that the source stands at, if it can go right after those before it. The first
 * reserves the addresses of all. */
static bool map_segment(held_array *held, const source *in, const csparse_info *info,
                        const segment *s)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), lead = (size_t)in->position % page;
    const size_t size = type_size(array_type(info, s->array));
    if (!is_raw(s) || size == 0 || lead % size != 0)
        return false;
    if (s->first == 0) {
        const size_t bytes = lead + (size_t)array_bytes(info, s->array);
        uint8_t *region =
            mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (region == MAP_FAILED)
            return false;
        *held = (held_array){region + lead, region, bytes};
    }
    uint8_t *at = (uint8_t *)held->data + (size_t)s->first * size;
    if (s->first > 0 && (lead != 0 || (uintptr_t)at % page != 0))
        return false;
    const int access = s->array == ARRAY_VALUES ? PROT_READ | PROT_WRITE : PROT_READ;
    return mmap(at - lead, lead + s->bytes, access, MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE,
                in->channel.fd, in->position - (int64_t)lead) != MAP_FAILED;
}

/* Leaves *held empty if the array cannot be mapped. */
static csparse_status map_array(held_array *held, listed_entry *entry, array_id array)
{
    const int64_t segments = listed_segment_count(entry, array);
    if (segments > 1 && segments > most_mappings())
        return CSPARSE_OK;
    for (int64_t i = 0; i < segments; i++) {
        segment s;
        TRY(listed_segment(&s, entry, array, i));
        if (!map_segment(held, entry->walk->in, listed_info(entry), &s)) {
            release_array(held);
            break;
        }
    }
    return CSPARSE_OK;
}

static csparse_status hold_arrays(held_array *held, destination *to, listed_entry *entry,
                                  const csparse_read_options *options)
{
    int64_t copied = 0;
    for (array_id array = 0; array < ARRAY_COUNT; array++) {
        if (!retype_changes(&to->wanted, &to->stored, array))
            TRY(map_array(&held[array], entry, array));
        const csparse_type type = array_type(&to->wanted, array);
        if (held[array].region || type == CSPARSE_PATTERN)
            continue;
        copied += array_bytes(&to->wanted, array);
        TRY(check_max_bytes(copied, options));
        TRY(buffer_allocate(&held[array].data, array_length(&to->wanted, array), type_size(type),
                            to->place));
        to->arrays[array] = held[array].data;
    }
    return listed_read(entry, to, options->threads);
}

static csparse_status map_entry(csparse_matrix **out, listed_entry *entry,
                                const csparse_read_options *options)
{
    destination to = {.stored = *listed_info(entry), .wanted = *listed_info(entry)};
    csparse_read_options unlimited = *options;
    unlimited.max_bytes = INT64_MAX;
    TRY(info_as_requested(&to.wanted, &unlimited));
    held_array *held = memory_zeroed(ARRAY_COUNT, sizeof *held);
    if (!held)
        return CSPARSE_OUT_OF_MEMORY;
    csparse_status status = hold_arrays(held, &to, entry, options);
    if (status == CSPARSE_OK)
        status = matrix_borrow(out, &to.wanted, to.place, held[ARRAY_OFFSETS].data,
                               held[ARRAY_INDICES].data, held[ARRAY_VALUES].data);
    if (status != CSPARSE_OK) {
        release_arrays(held);
        return status;
    }
    (*out)->release = release_arrays;
    (*out)->release_context = held;
    return CSPARSE_OK;
}

static csparse_status map_file(csparse_matrix **out, cursor *c, const char *path,
                               const csparse_read_options *given)
{
    const csparse_read_options *options = &c->options;
    TRY(cursor_open(c, csparse_path(path), given));
    if (!cursor_can_jump(c) || on_device(options->place))
        return load_message(out, c);
    TRY(cursor_select(c, CSPARSE_ENTRY_MATRIX, BY_DIRECTORY));
    if (options->layout && options->layout != c->walk.entry.info.layout) {
        walker_rewind(&c->walk);
        return load_message(out, c);
    }
    listed_entry entry;
    csparse_status status = listed_open(&entry, &c->walk, &c->directory);
    if (status == CSPARSE_OK)
        status = map_entry(out, &entry, options);
    listed_close(&entry);
    return status;
}

csparse_status csparse_map(csparse_matrix **out, const char *path,
                           const csparse_read_options *options)
{
    REQUIRE(out);
    cursor c;
    csparse_matrix *made = NULL;
    const csparse_status status = cursor_close(&c, map_file(&made, &c, path, options));
    return matrix_publish(out, made, status);
}
