/* Reductions on the device.
 *
 * The work lies along a path, on which each line takes one step for each entry and then LINE_STEPS
 * for itself. Each warp has an equal span of the path, so neither long lines nor empty ones upset
 * the balance. A line that crosses the end of a span leaves partials, which a second kernel joins.
 * The spans depend on the matrix alone and nothing is atomic, so results repeat bit for bit. */
#include "src/device/launch.cuh"
#include "src/ops/reduce/reduce_fold.h"

namespace
{

constexpr int WARP = 32;
constexpr int TEAM = 4;         /* the threads that share a short line */
constexpr int SHORT_LINE = 128; /* the whole warp takes a longer one */
constexpr int LOADS = 8;        /* that a thread has under way at once */
constexpr int SPAN_THREADS = 128;
constexpr int64_t LINE_STEPS = 16;
constexpr int64_t SHORTEST_SPAN = 1024;
constexpr int64_t MAX_SPANS = 24 << 10;

struct scratch {
    partial head[MAX_SPANS];      /* of the line that began before the span */
    partial tail[MAX_SPANS];      /* of the line that begins in it and ends later */
    int64_t tail_line[MAX_SPANS]; /* -1 if there is none */
    double result[2];             /* on its way to the host */
};
static_assert(sizeof(scratch) <= LANE_SLOTS * SLOT_BYTES, "a lane lends the scratch memory");

struct spans {
    int64_t count, steps;
    scratch *left;
};

__device__ int64_t warp_number()
{
    return ((int64_t)blockIdx.x * blockDim.x + threadIdx.x) / WARP;
}

/* Joins the partials of each WIDTH threads, in all of them. A shuffle is never optimized
 * away, so only the fields that the fold uses are sent. */
template <int WIDTH>
__device__ __forceinline__ partial join_threads(fold how, csparse_type type, partial mine)
{
#pragma unroll
    for (int distance = WIDTH / 2; distance > 0; distance /= 2) {
        const auto fetch = [=](auto field) { return __shfl_xor_sync(~0U, field, distance); };
        partial other = {};
        if (how != FOLD_NONZEROS)
            other.re = fetch(mine.re);
        if (how == FOLD_SQUARES ||
            (is_complex(type) && (how == FOLD_SUM || how == FOLD_PRODUCT || how == FOLD_LEAST)))
            other.im = fetch(mine.im);
        if (how == FOLD_SQUARES)
            other.tiny = fetch(mine.tiny);
        if (how == FOLD_PRODUCT || how == FOLD_LEAST || how == FOLD_NONZEROS)
            other.tally = fetch(mine.tally);
        mine = fold_join(how, type, mine, other);
    }
    return mine;
}

/* The partial of `count` entries from `first`, in each of the WIDTH threads that share them. */
template <fold HOW, csparse_type TYPE, int WIDTH>
__device__ __forceinline__ partial fold_together(const reduce_job &job, int64_t first, int count)
{
    partial mine = fold_start(HOW, first + threadIdx.x % WIDTH);
#pragma unroll 1
    for (int at = (int)threadIdx.x % WIDTH; at < count; at += LOADS * WIDTH) {
        const int64_t entry = first + at;
        partial values[LOADS] = {};
#pragma unroll
        for (int i = 0; i < LOADS; i++)
            if (at + i * WIDTH < count)
                values[i] = value_at(job.matrix.values, TYPE, entry + i * WIDTH);
#pragma unroll
        for (int i = 0; i < LOADS; i++)
            if (at + i * WIDTH < count)
                mine = fold_take(HOW, TYPE, &job, mine, values[i], entry + i * WIDTH);
    }
    return join_threads<WIDTH>(HOW, TYPE, mine);
}

/* The line that a step of the path belongs to. The warp cuts the range in 32 at each turn. */
__device__ int64_t line_of_step(const reduce_job &job, int64_t step)
{
    int64_t low = 0, high = job.lines;
    while (high - low > 1) {
        const int64_t stride = divide_up(high - low, WARP);
        const int64_t line = low + threadIdx.x % WARP * stride;
        const bool begun = line < high && job_start(&job, line) + line * LINE_STEPS <= step;
        low += (__popc(__ballot_sync(~0U, begun)) - 1) * stride;
        high = min_i64(high, low + stride);
    }
    return low;
}

template <fold HOW, csparse_type TYPE>
__global__ void __launch_bounds__(SPAN_THREADS) fold_spans(const reduce_job job, const spans cut)
{
    const int64_t span = warp_number(), low = span * cut.steps, high = low + cut.steps;
    const int thread = (int)threadIdx.x % WARP;
    if (span >= cut.count)
        return;
    if (thread == 0)
        cut.left->tail_line[span] = -1;
    __syncwarp();

    /* Each thread owns a line. In each turn the teams fold adjacent lines, one for a member. */
    const int member = thread % TEAM;
    for (int64_t line = line_of_step(job, low) + member * (WARP / TEAM) + thread / TEAM;;
         line += WARP) {
        const int64_t start = job_start(&job, min_i64(line, job.lines));
        const int64_t end = job_start(&job, min_i64(line + 1, job.lines));
        /* The span's two ends, as entries of this line. */
        const int64_t from = low - line * LINE_STEPS, to = high - line * LINE_STEPS;
        const bool inside = line < job.lines && start < to;
        const int64_t first = max_i64(start, from);
        const int count = inside ? (int)max_i64(min_i64(end, to) - first, 0) : 0;

        partial mine = fold_start(HOW, first);
#pragma unroll 1
        for (int turn = 0; turn < TEAM; turn++) {
            const int taken = __shfl_sync(~0U, count > SHORT_LINE ? 0 : count, turn, TEAM);
            if (!__any_sync(~0U, taken > 0))
                continue;
            const partial shared =
                fold_together<HOW, TYPE, TEAM>(job, __shfl_sync(~0U, first, turn, TEAM), taken);
            if (member == turn)
                mine = shared;
        }
        for (unsigned longer = __ballot_sync(~0U, count > SHORT_LINE); longer != 0;
             longer &= longer - 1) {
            const int owner = __ffs((int)longer) - 1;
            const partial shared = fold_together<HOW, TYPE, WARP>(
                job, __shfl_sync(~0U, first, owner), __shfl_sync(~0U, count, owner));
            if (thread == owner)
                mine = shared;
        }

        if (inside) {
            if (start < from) {
                cut.left->head[span] = mine;
            } else if (end > to) {
                cut.left->tail[span] = mine;
                cut.left->tail_line[span] = line;
            } else {
                fold_finish(HOW, TYPE, &job, line, start, end - start, mine);
            }
        }
        if (!__all_sync(~0U, inside))
            return;
    }
}

/* A warp for each span finishes the line that crosses its end. */
template <fold HOW>
__global__ void join_spans(const reduce_job job, const spans cut)
{
    const int64_t span = warp_number();
    const int64_t line = span < cut.count ? cut.left->tail_line[span] : -1;
    if (line < 0)
        return;
    const csparse_type type = job.matrix.value_type;
    const int thread = (int)threadIdx.x % WARP;
    const int64_t start = job_start(&job, line), end = job_start(&job, line + 1);
    const int64_t last = (end - 1 + line * LINE_STEPS) / cut.steps;
    partial mine = thread == 0 ? cut.left->tail[span] : fold_start(HOW, end);
#pragma unroll 8
    for (int64_t later = span + 1 + thread; later <= last; later += WARP)
        mine = fold_join(HOW, type, mine, cut.left->head[later]);
    mine = join_threads<WARP>(HOW, type, mine);
    if (thread == 0)
        fold_finish(HOW, type, &job, line, start, end - start, mine);
}

template <fold HOW>
csparse_status enqueue_fold(const reduce_job &job, scratch *left, void *stream)
{
    /* No device holds enough entries for a span's to overflow an int. */
    const int64_t path = job.matrix.nnz + job.lines * LINE_STEPS;
    const int64_t steps = max_i64(SHORTEST_SPAN, WARP * divide_up(path, MAX_SPANS * WARP));
    const spans cut = {divide_up(path, steps), steps, left};
    const int64_t blocks = divide_up(cut.count * WARP, SPAN_THREADS);
    const csparse_type type = job.matrix.value_type;
    const auto kernel = type == CSPARSE_F64   ? fold_spans<HOW, CSPARSE_F64>
                        : type == CSPARSE_F32 ? fold_spans<HOW, CSPARSE_F32>
                        : type == CSPARSE_C64 ? fold_spans<HOW, CSPARSE_C64>
                                              : fold_spans<HOW, CSPARSE_C128>;
    TRY(launch_blocks(kernel, blocks, SPAN_THREADS, 0, stream, job, cut));
    return launch_blocks(join_spans<HOW>, blocks, SPAN_THREADS, 0, stream, job, cut);
}

csparse_status enqueue(const reduce_job &job, scratch *left, void *stream)
{
    switch (fold_of(job.reduction)) {
#define FOLD_CASE(how)                                                                             \
    case how:                                                                                      \
        return enqueue_fold<how>(job, left, stream);
        EACH_FOLD(FOLD_CASE)
#undef FOLD_CASE
    default:
        return for_each(job.lines, stream, [=] __device__(int64_t line) {
            /* Not through fold_finish, on which nvcc 12.4 to 12.6 hang here. */
            ((int64_t *)job.out.data)[line * row_step(job.out)] =
                job_start(&job, line + 1) - job_start(&job, line);
        });
    }
}

csparse_status run_with(reduce_job job, scratch *left, void *stream)
{
    const csparse_dense out = job.out;
    if (!on_device(out.place))
        job.out.data = left->result;
    const csparse_status status = enqueue(job, left, stream);
    if (status != CSPARSE_OK) {
        (void)cudaStreamSynchronize((cudaStream_t)stream); /* a kernel may still use the scratch */
        return status;
    }
    if (!on_device(out.place))
        TRY(device_copy_async(out.data, job.out.data, type_size(out.type), stream));
    return device_wait(stream);
}

} // namespace

csparse_status reduce_device(const reduce_job *job, void *stream)
{
    int previous;
    TRY(device_enter(job->matrix.place.device, &previous));
    lane *held = nullptr;
    csparse_status status = lane_acquire(&held, job->matrix.place.device);
    if (status == CSPARSE_OK)
        status = run_with(*job, (scratch *)lane_device_memory(held), stream);
    status = lane_release(held, status);
    device_leave(previous);
    return status;
}
