/* The two ways in which kernels make a matrix. Both take numbered candidates from a function
 * source(k) that gives a `candidate`, find which of them goes where, and then gather those. Types
 * are known only at run time, so that one sort and one scan serve every matrix. */
#ifndef CSPARSE_OPS_STRUCTURE_GATHER_DEVICE_CUH
#define CSPARSE_OPS_STRUCTURE_GATHER_DEVICE_CUH

#include "src/base/scalar.h"
#include "src/device/array.cuh"
#include "src/matrix/each_entry.cuh"
#include "src/matrix/retype.h"
#include "src/matrix/validate.h"
#include "src/ops/common/entries.h"
#include "src/ops/common/owned_matrix.cuh"
#include "src/ops/structure/key_sort.cuh"

/* Makes a device current until the end of a scope. */
struct device_visit {
    int previous = -1;

    csparse_status enter(csparse_place place)
    {
        return device_enter(place.device, &previous);
    }

    ~device_visit()
    {
        device_leave(previous);
    }
};

/* A matrix that is destroyed unless it is handed out. */
struct matrix_draft : owned_matrix {
    csparse_status allocate(csparse_info info, int64_t nnz, csparse_place place)
    {
        info.nnz = nnz;
        info_widen(&info);
        TRY(validate_info(&info, CSPARSE_OUT_OF_MEMORY)); /* a size that overflows */
        return matrix_allocate(&matrix, &info, place);
    }

    csparse_status finish(csparse_matrix **out, void *stream)
    {
        TRY(device_wait(stream));
        *out = std::exchange(matrix, nullptr);
        return CSPARSE_OK;
    }
};

struct candidate {
    bool kept;
    int64_t line, index; /* in the result, counted from 0 */
    const void *values;  /* its value is values[position] */
    int64_t position;
    bool conjugated = false;
};

/* Entry k of a matrix, as it is. */
static __device__ __forceinline__ candidate stored_entry(const csparse_matrix &m, int64_t k)
{
    return {true, line_of_entry(m.offsets, m.offset_type, matrix_lines(&m), m.base, k),
            index_at(m.indices, m.index_type, k) - m.base, m.values, k};
}

/* to[i] = from[k], by components, since a complex array is aligned to no more. */
static __device__ __forceinline__ void move_value(void *to, int64_t i, const void *from, int64_t k,
                                                  csparse_type type)
{
    const size_t size = type_size(component_type(type));
    const int parts = class_of(type) == CLASS_COMPLEX ? 2 : size != 0;
    for (int c = 0; c < parts; c++)
        unsigned_set(to, size, i * parts + c, unsigned_at(from, size, k * parts + c));
}

static __device__ __forceinline__ void put_entry(const csparse_matrix &m, int64_t k,
                                                 candidate entry)
{
    index_set(m.indices, m.index_type, k, entry.index + m.base);
    move_value(m.values, k, entry.values, entry.position, m.value_type);
    if (entry.conjugated)
        value_conjugate(m.values, k, type_size(m.value_type));
}

template <typename Source>
struct chosen_candidates {
    Source source;
    const int64_t *numbers;

    __device__ candidate operator()(int64_t k) const
    {
        return source(numbers[k]);
    }
};

enum class within_line {
    as_given,
    by_index /* and as given among equal indices */
};

/* A matrix like `info`, widened as needed, from `count` candidates in any order. */
template <typename Source>
csparse_status gather_sorted(csparse_matrix **out, const csparse_info &info, csparse_place place,
                             within_line wanted, int64_t count, Source source)
{
    void *stream = place.stream;
    const int64_t lines = info_lines(&info);
    const bool by_index = wanted == within_line::by_index;
    device_array<int64_t> keys, order, total;
    TRY(keys.allocate(count));
    TRY(order.allocate(count));
    TRY(total.allocate(1));
    if (by_index) {
        TRY(for_each(count, stream, [=, key = keys.data, item = order.data] __device__(int64_t k) {
            key[k] = source(k).index;
            item[k] = k;
        }));
        TRY(sort_by_key(keys, order, info_across(&info), stream));
    }
    /* What is not kept goes to a line past the last. */
    TRY(for_each(count, stream, [=, key = keys.data, item = order.data] __device__(int64_t k) {
        item[k] = by_index ? item[k] : k;
        const candidate entry = source(item[k]);
        key[k] = entry.kept ? entry.line : lines;
    }));
    TRY(sort_by_key(keys, order, lines, stream));

    const int64_t *sorted = keys.data, *items = order.data;
    int64_t nnz, *found = total.data;
    TRY(for_each(1, stream,
                 [=] __device__(int64_t) { *found = keys_up_to(sorted, count, lines - 1); }));
    TRY(device_read(&nnz, found, stream));
    matrix_draft draft;
    TRY(draft.allocate(info, nnz, place));
    const csparse_matrix m = *draft.matrix;
    TRY(for_each(lines + 1, stream, [=] __device__(int64_t line) {
        index_set(m.offsets, m.offset_type, line, keys_up_to(sorted, count, line - 1) + m.base);
    }));
    TRY(for_each(nnz, stream, [=] __device__(int64_t k) { put_entry(m, k, source(items[k])); }));
    return draft.finish(out, stream);
}

/* The same, with lines as given, in memory that follows the kept candidates alone. */
template <typename Source>
csparse_status gather_few(csparse_matrix **out, const csparse_info &info, csparse_place place,
                          int64_t count, Source source)
{
    void *stream = place.stream;
    device_array<unsigned long long> tallies;
    device_array<int64_t> numbers, unused;
    TRY(tallies.allocate_zeroed(2, stream));
    unsigned long long kept, *tally = tallies.data;
    TRY(for_each(count, stream, [=] __device__(int64_t k) {
        if (source(k).kept)
            atomicAdd(&tally[0], 1ULL);
    }));
    TRY(device_read(&kept, tally, stream));
    TRY(numbers.allocate((int64_t)kept));
    TRY(unused.allocate_zeroed((int64_t)kept, stream));
    TRY(for_each(count, stream, [=, number = numbers.data] __device__(int64_t k) {
        if (source(k).kept)
            number[atomicAdd(&tally[1], 1ULL)] = k;
    }));
    TRY(sort_by_key(numbers, unused, count, stream));
    unused.release();
    return gather_sorted(out, info, place, within_line::as_given, (int64_t)kept,
                         chosen_candidates<Source>{source, numbers.data});
}

/* The same from candidates that are in order already: first_of(line) is the first of each line,
 * and `count` for the line past the last. */
template <typename Source, typename FirstOf>
csparse_status gather_in_order(csparse_matrix **out, const csparse_info &info, csparse_place place,
                               int64_t count, Source source, FirstOf first_of)
{
    void *stream = place.stream;
    device_array<int64_t> sums;
    TRY(sums.allocate(count + 1));
    int64_t nnz, *places = sums.data;
    TRY(for_each(count + 1, stream,
                 [=] __device__(int64_t k) { places[k] = k < count && source(k).kept; }));
    TRY(sum_those_before(sums, stream));
    TRY(device_read(&nnz, places + count, stream));
    matrix_draft draft;
    TRY(draft.allocate(info, nnz, place));
    const csparse_matrix m = *draft.matrix;
    TRY(for_each(info_lines(&info) + 1, stream, [=] __device__(int64_t line) {
        index_set(m.offsets, m.offset_type, line, places[first_of(line)] + m.base);
    }));
    TRY(for_each(count, stream, [=] __device__(int64_t k) {
        if (places[k + 1] != places[k])
            put_entry(m, places[k], source(k));
    }));
    return draft.finish(out, stream);
}

#endif
