/* bench_compute_eigen DIRECTORY THREADS
 *
 * Eigen's side of bench_compute_host. It uses threads only in products with dense operands. */
extern "C" {
#include "bench/common/measure.h"
#include "bench/common/operands.h"
}

#include <Eigen/Sparse>

#include <vector>

namespace
{

using Csr = Eigen::SparseMatrix<double, Eigen::RowMajor>;
using Csc = Eigen::SparseMatrix<double, Eigen::ColMajor>;
using View = Eigen::Map<Csr>;
using ByRows = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/* The arrays stay in huge pages, like libcsparse's, until the program ends. */
View view_of(const raw_matrix &raw)
{
    return {raw.rows, raw.cols, raw.nnz, raw.offsets, raw.indices, raw.values};
}

template <typename Matrix>
csparse_arrays arrays_of(const Matrix &matrix)
{
    csparse_arrays arrays = {};
    arrays.rows = matrix.rows();
    arrays.cols = matrix.cols();
    arrays.offsets = matrix.outerIndexPtr();
    arrays.indices = matrix.innerIndexPtr();
    arrays.values = matrix.valuePtr();
    return arrays;
}

template <typename Block, typename Call>
void measure_dense(const char *name, int64_t y_rows, int64_t x_rows, int64_t cols, Call call)
{
    const csparse_order order = Block::IsRowMajor ? CSPARSE_ROW_MAJOR : CSPARSE_COLUMN_MAJOR;
    const csparse_dense x = operand_dense(x_rows, cols, order);
    const csparse_dense y = operand_dense(y_rows, cols, order);
    const Eigen::Map<Block> in(static_cast<double *>(x.data), x_rows, cols);
    Eigen::Map<Block> out(static_cast<double *>(y.data), y_rows, cols);
    call(out, in);
    report_dense_answer(name, y);
    for (int i = 0; i < REPEATS; i++) {
        const double start = now();
        call(out, in);
        report(name, now() - start);
    }
    free(x.data);
    free(y.data);
}

template <typename Result, typename Call>
void measure_sparse(const char *name, Call call)
{
    size_t bytes = 0;
    for (int i = -1; i < REPEATS; i++) {
        Result result;
        wake_free_memory(bytes);
        const double start = now();
        call(result);
        if (i >= 0) {
            report(name, now() - start);
            continue;
        }
        bytes = static_cast<size_t>(result.nonZeros()) * WAKE_BYTES_PER_ENTRY;
        report_sparse_answer(name, arrays_of(result),
                             Result::IsRowMajor ? CSPARSE_CSR : CSPARSE_CSC);
    }
}

void measure_triplets(const char *name, const char *file, const raw_matrix &raw)
{
    const csparse_triplets given = operand_triplets(file, raw.rows, raw.cols);
    std::vector<Eigen::Triplet<double>> triplets;
    triplets.reserve(static_cast<size_t>(raw.nnz));
    for (int64_t k = 0; k < raw.nnz; k++)
        triplets.emplace_back(static_cast<const int32_t *>(given.row_indices)[k],
                              static_cast<const int32_t *>(given.col_indices)[k],
                              static_cast<const double *>(given.values)[k]);
    free(const_cast<void *>(given.values));
    measure_sparse<Csr>(name, [&](Csr &C) {
        C.resize(raw.rows, raw.cols);
        C.setFromTriplets(triplets.begin(), triplets.end());
    });
}

void measure_selections(const View &A)
{
    using Permutation = Eigen::PermutationMatrix<Eigen::Dynamic>;
    const auto read = [](const char *name) {
        const csparse_dense list = operand_permutation(name);
        Permutation order(Eigen::Map<Eigen::VectorXi>(static_cast<int *>(list.data), list.rows));
        free(list.data);
        return order;
    };
    const Permutation rows = read("rows").inverse(), columns = read("columns");
    const Eigen::Index quarter = A.rows() / 4;
    measure_sparse<Csr>("range of rows",
                        [&](Csr &C) { C = A.middleRows(quarter, A.rows() - 2 * quarter); });
    measure_sparse<Csr>("permute rows", [&](Csr &C) { C = rows * A; });
    measure_sparse<Csr>("permute rows and columns", [&](Csr &C) { C = rows * A * columns; });
}

void measure_zero_rows()
{
    const raw_matrix raw = raw_read("A", 1);
    View A = view_of(raw);
    for (int i = -1; i < REPEATS; i++) {
        wake_free_memory(static_cast<size_t>(raw.nnz) * WAKE_BYTES_PER_ENTRY);
        const double start = now();
        for (int64_t row = 0; row < raw.rows; row += ZEROED_ROW_STEP)
            A.row(row) *= 0;
        if (i >= 0)
            report("zero rows", now() - start);
        else
            report_sparse_answer("zero rows", arrays_of(A), CSPARSE_CSR);
    }
    free(raw.block);
}

void measure_scale(const View &A)
{
    const auto factors = [](int64_t count) {
        void *data = operand_dense(count, 1, CSPARSE_COLUMN_MAJOR).data;
        return Eigen::Map<Eigen::VectorXd>(static_cast<double *>(data), count);
    };
    auto rows = factors(A.rows()), columns = factors(A.cols());
    measure_sparse<Csr>("scale", [&](Csr &C) { C = rows.asDiagonal() * A * columns.asDiagonal(); });
    free(rows.data());
    free(columns.data());
}

} // namespace

int main(int argc, char **argv)
{
    Eigen::setNbThreads(operands_enter(argc, argv));
    const raw_matrix raw = raw_read("A", 1);
    const View A = view_of(raw), alike = view_of(raw_read("A", 1));
    const View moved = view_of(raw_read("moved", 1)), lower = view_of(raw_read("lower", 1));
    const View left = view_of(raw_read("left", 1)), right = view_of(raw_read("right", 1));

    const auto multiply = [&](auto &y, const auto &x) { y.noalias() = A * x; };
    measure_dense<Eigen::VectorXd>("spmv", raw.rows, raw.cols, 1, multiply);
    measure_dense<Eigen::VectorXd>(
        "transposed spmv", raw.cols, raw.rows, 1,
        [&](auto &y, const auto &x) { y.noalias() = A.transpose() * x; });
    const Eigen::SparseMatrix<float, Eigen::RowMajor> narrow = A.cast<float>();
    measure_dense<Eigen::VectorXd>("f32 spmv", raw.rows, raw.cols, 1, [&](auto &y, const auto &x) {
        y.noalias() = narrow.cast<double>() * x;
    });
    measure_dense<ByRows>("spmm by rows", raw.rows, raw.cols, BLOCK_COLUMNS, multiply);
    measure_dense<Eigen::MatrixXd>("spmm by columns", raw.rows, raw.cols, BLOCK_COLUMNS, multiply);
    measure_dense<Eigen::VectorXd>(
        "solve", lower.rows(), lower.rows(), 1,
        [&](auto &y, const auto &x) { y = lower.triangularView<Eigen::Lower>().solve(x); });
    measure_dense<Eigen::VectorXd>(
        "transposed solve", lower.rows(), lower.rows(), 1, [&](auto &y, const auto &x) {
            y = lower.transpose().triangularView<Eigen::Upper>().solve(x);
        });
    measure_sparse<Csr>("add", [&](Csr &C) { C = A + moved; });
    measure_sparse<Csr>("add on one pattern", [&](Csr &C) { C = A + alike; });
    measure_sparse<Csr>("spgemm", [&](Csr &C) { C = left * right; });
    measure_sparse<Csc>("CSR to CSC", [&](Csc &C) { C = A; });
    measure_triplets("ordered triplets", "ordered", raw);
    measure_triplets("shuffled triplets", "shuffled", raw);
    measure_selections(A);
    measure_zero_rows();
    measure_scale(A);
    const View symmetric = view_of(raw_read("symmetric", 1));
    measure_dense<Eigen::VectorXd>("symmetry", 1, 1, 1, [&](auto &y, const auto &) {
        y[0] = symmetric.isApprox(symmetric.transpose(), 0);
    });
    return 0;
}
