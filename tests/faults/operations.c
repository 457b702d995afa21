/* The scenarios that stay in memory. */
#include "tests/faults/scenarios.h"

#include "src/base/status.h"
#include "src/matrix/dlpack_abi.h"
#include "tests/support/reshape.h"

static const double two = 2, zero = 0;

static void count_release(void *count)
{
    ++*(int *)count;
}

static csparse_status borrow(trial *t)
{
    const csparse_arrays arrays = csparse_get_arrays(t->with->matrix);
    int releases = 0;
    const csparse_status status =
        made_matrix(t, FAULTY(csparse_csr_borrow(&t->made, &arrays, count_release, &releases)));
    expect(t, releases == (status == CSPARSE_OK), "the arrays were released wrongly");
    return status;
}

static csparse_status assemble(trial *t)
{
    csparse_triplets triplets = triplets_from(&t->with->r, t->with->place);
    const csparse_status status =
        FAULTY(csparse_from_triplets(&t->made, &triplets, CSPARSE_CSR, t->with->place));
    triplets_free(&triplets);
    return made_matrix(t, status);
}

csparse_status construct(trial *t)
{
    const fixture *f = t->with;
    const csparse_arrays arrays = reference_arrays(&f->r);
    csparse_matrix **out = &t->made;
    switch (t->variant) {
    case CREATE:
        return made_matrix(t, FAULTY(csparse_csr_create(out, &arrays, f->place)));
    case BORROW:
        return borrow(t);
    case COPY:
        return made_matrix(t, FAULTY(csparse_copy(out, f->matrix, f->place)));
    case COPY_TO_HOST:
        return made_matrix(t, FAULTY(csparse_copy(out, f->matrix, csparse_host(f->place.stream))));
    case COPY_SHAREABLE:
        return made_matrix(t, FAULTY(csparse_copy_shareable(out, f->matrix, f->place)));
    case FROM_TRIPLETS:
        return assemble(t);
    default:
        return made_matrix(
            t, FAULTY(csparse_from_dense(out, f->x, CSPARSE_CSR, CSPARSE_I32, 0, f->place.stream)));
    }
}

static csparse_dense some_lines(csparse_place place)
{
    static const int32_t lines[] = {7, 2, 11, 2};
    return csparse_vector(CSPARSE_I32, place_upload(place, lines, sizeof lines), COUNT_OF(lines),
                          place);
}

static csparse_status derived(csparse_matrix **out, int how, const csparse_matrix *A,
                              const csparse_dense *lines, void *stream)
{
    switch (how) {
    case CONVERT:
        return csparse_convert(out, A, CSPARSE_CSC, stream);
    case TRANSPOSE:
        return csparse_transpose(out, A, CSPARSE_OP_T, stream);
    case CANONICALIZE:
        return csparse_canonicalize(out, A, stream);
    case EXPAND:
        return csparse_expand(out, A, stream);
    case SLICE:
        return csparse_slice(out, A, 2, 20, 3, 17, stream);
    case TRIANGLE:
        return csparse_triangle(out, A, CSPARSE_UPPER, 1, stream);
    case CAST:
        return csparse_cast(out, A, CSPARSE_I64, CSPARSE_I64, CSPARSE_I16, stream);
    case SELECT:
        return csparse_select(out, A, lines, lines, stream);
    case STACK:
        return csparse_stack(out, (const csparse_matrix *[]){A, A, NULL, A}, 2, 2, stream);
    case ADD:
        return csparse_add(out, &two, A, &two, A, stream);
    default:
        return csparse_spgemm(out, A, A, stream);
    }
}

csparse_status derive(trial *t)
{
    const fixture *f = t->with;
    const csparse_dense lines = some_lines(f->place);
    const csparse_status status =
        FAULTY(derived(&t->made, t->variant, f->matrix, &lines, f->place.stream));
    place_free(f->place, lines.data);
    return made_matrix(t, status);
}

static csparse_dense first_column(csparse_dense block)
{
    block.cols = 1;
    return block;
}

/* So that no trial passes on the answer of the one before. */
static void reset_y(const fixture *f)
{
    place_write(f->place, f->y.data, f->x.data, (size_t)(f->x.rows * f->x.cols) * sizeof(double));
}

static csparse_status computed(int what, const fixture *f)
{
    const csparse_matrix *A = f->matrix;
    const csparse_dense x = first_column(f->x), y = first_column(f->y);
    void *stream = f->place.stream;
    switch (what) {
    case TO_DENSE:
        return csparse_to_dense(f->y, A, stream);
    case DIAGONAL:
        return csparse_get_diagonal(y, A, stream);
    case SPMV:
        return csparse_spmv(CSPARSE_OP_N, &two, A, x, &two, y, stream);
    case SPMV_TRANSPOSED:
        return csparse_spmv(CSPARSE_OP_T, &two, A, x, &two, y, stream);
    case SPMM:
        return csparse_spmm(CSPARSE_OP_N, &two, A, f->x, &two, f->y, stream);
    case SOLVE:
        return csparse_solve(CSPARSE_OP_N, &two, A, x, y, stream);
    case SOLVE_BLOCK:
        return csparse_solve(CSPARSE_OP_T, &two, A, f->x, f->y, stream);
    case SUM_ROWS:
        return csparse_reduce(y, A, CSPARSE_REDUCE_SUM, CSPARSE_EACH_ROW, stream);
    case MAX_OF_COLUMNS:
        return csparse_reduce(y, A, CSPARSE_REDUCE_MAX, CSPARSE_EACH_COLUMN, stream);
    default:
        return csparse_reduce(csparse_vector(y.type, y.data, 1, y.place), A, CSPARSE_REDUCE_NORM_1,
                              CSPARSE_WHOLE_MATRIX, stream);
    }
}

csparse_status compute(trial *t)
{
    reset_y(t->with);
    TRY(FAULTY(computed(t->variant, t->with)));
    note_dense(t, t->with->y);
    return CSPARSE_OK;
}

static csparse_status refresh_and_run(trial *t, csparse_plan *plan)
{
    const csparse_dense x = first_column(t->with->x), y = first_column(t->with->y);
    void *stream = t->with->place.stream;
    const csparse_status status = FAULTY(csparse_plan_refresh(plan, stream));
    if (status != CSPARSE_OK) {
        expect(t, csparse_plan_refresh(plan, stream) == CSPARSE_OK, "the plan does not recover");
        return status;
    }
    TRY(FAULTY(csparse_plan_run(plan, &two, x, &zero, y, stream)));
    note_dense(t, y);
    return CSPARSE_OK;
}

csparse_status use_plan(trial *t)
{
    const fixture *f = t->with;
    csparse_plan_options options = CSPARSE_PLAN_OPTIONS_INIT;
    options.stream = f->place.stream;
    options.reproducible = t->variant == REPRODUCIBLE_PRODUCT;
    csparse_plan *plan = unset;
    reset_y(f);
    csparse_status status =
        FAULTY((t->variant == SOLUTION ? csparse_plan_solve : csparse_plan_product)(
            &plan, t->variant == TRANSPOSED_PRODUCT ? CSPARSE_OP_T : CSPARSE_OP_N, f->matrix,
            first_column(f->x), first_column(f->y), &options));
    if (status != CSPARSE_OK) {
        expect(t, !plan, "the output is not NULL");
        return status;
    }
    status = refresh_and_run(t, plan);
    csparse_plan_destroy(plan);
    return status;
}

/* From positions on the host, of which the last is left out so that an entry has no triplet. */
static csparse_status assemble_again(csparse_matrix *A, const fixture *f)
{
    csparse_triplets positions = triplets_from(&f->r, csparse_host(NULL));
    positions.count--;
    csparse_assembly *assembly = unset;
    csparse_status status =
        FAULTY(csparse_assembly_create(&assembly, A, &positions, f->place.stream));
    assert_true(status == CSPARSE_OK || !assembly);
    const csparse_dense values = csparse_vector(
        CSPARSE_F64, (void *)csparse_get_arrays(f->matrix).values, positions.count, f->place);
    if (status == CSPARSE_OK)
        status = FAULTY(csparse_assembly_run(assembly, values, f->place.stream));
    csparse_assembly_destroy(assembly);
    triplets_free(&positions);
    return status;
}

csparse_status edit(trial *t)
{
    const fixture *f = t->with;
    const csparse_dense lines = some_lines(f->place), factors = first_column(f->x);
    csparse_matrix *A = t->made = matrix_from(&f->r, f->place);
    void *stream = f->place.stream;
    const csparse_status status = t->variant == ASSEMBLE_AGAIN ? assemble_again(A, f)
                                  : t->variant == SCALE
                                      ? FAULTY(csparse_scale(A, &factors, &factors, stream))
                                      : FAULTY(csparse_zero_rows_and_cols(A, lines, &zero, stream));
    if (status == CSPARSE_OUT_OF_MEMORY)
        assert_matches(A, &f->r);
    place_free(f->place, lines.data);
    (void)made_matrix(t, CSPARSE_OK);
    return status;
}

csparse_status test_symmetry(trial *t)
{
    const int all = CSPARSE_HAS_SYMMETRIC_PATTERN | CSPARSE_IS_SYMMETRIC | CSPARSE_IS_HERMITIAN;
    int flags = -1;
    const csparse_status status =
        FAULTY(csparse_symmetry(&flags, t->with->matrix, 0, t->with->place.stream));
    expect(t, flags == (status == CSPARSE_OK ? all : 0), "the answer is wrong");
    return status;
}

csparse_status compare(trial *t)
{
    const fixture *f = t->with;
    csparse_matrix *twin = matrix_from(&f->r, csparse_host(NULL));
    int equal = 0, canonical = 1;
    csparse_status status = FAULTY(csparse_equal(&equal, f->matrix, twin, f->place.stream));
    if (status == CSPARSE_OK)
        status = FAULTY(csparse_validate(&canonical, f->matrix, f->place.stream));
    expect(t, status != CSPARSE_OK || (equal && !canonical), "the answer is wrong");
    csparse_destroy(twin);
    return status;
}

/* The matrix goes first, so a tensor whose deleter is never called shows as a leak. */
csparse_status exchange_tensors(trial *t)
{
    const fixture *f = t->with;
    csparse_matrix *source = matrix_from(&f->r, f->place);
    dl_versioned *tensors[3] = {NULL};
    csparse_status status = CSPARSE_OK;
    for (csparse_array i = 0; i < COUNT_OF(tensors) && status == CSPARSE_OK; i++) {
        tensors[i] = unset;
        status = FAULTY(csparse_to_dlpack(&tensors[i], source, i, f->place.stream));
        assert_true(status == CSPARSE_OK || !tensors[i]);
    }
    csparse_destroy(source);
    if (status == CSPARSE_OK)
        status = made_matrix(
            t, FAULTY(csparse_from_dlpack(&t->made, CSPARSE_CSR, f->r.info.rows, f->r.info.cols, 0,
                                          tensors[0], tensors[1], tensors[2], f->place.stream)));
    for (size_t i = 0; i < COUNT_OF(tensors) && status != CSPARSE_OK; i++)
        if (tensors[i])
            tensors[i]->deleter(tensors[i]);
    return status;
}

/* Always on the host, as shared values on a device cannot change. */
csparse_status change_shared_values(trial *t)
{
    const fixture *f = t->with;
    assert_ok(csparse_copy_shareable(&t->made, f->matrix, csparse_host(f->place.stream)));
    void *zeros = test_new(reference_sizes(&f->r).values, 1);
    const csparse_status status =
        FAULTY(csparse_set_values_async(t->made, zeros, csparse_host(NULL)));
    if (status != CSPARSE_OK)
        assert_matches(t->made, &f->r);
    free(zeros);
    (void)made_matrix(t, CSPARSE_OK);
    return status;
}
