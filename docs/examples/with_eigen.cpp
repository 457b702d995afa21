/* Hands a matrix to Eigen, and takes one of Eigen's in, both without a copy:
 *
 *     csparse_with_eigen MATRIX OUT.csp
 *
 * It solves A x = 1 for a real, square A. OUT gets x and the symmetric part S = (A + A') / 2. */
#include <csparse/csparse.h>

#include <Eigen/SparseCore>
#include <Eigen/SparseLU>

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <stdexcept>

namespace
{

using Sparse = Eigen::SparseMatrix<double>; // CSC, with int offsets and indices from 0
using Owned = std::unique_ptr<csparse_matrix, decltype(&csparse_destroy)>;

void stop_if(bool failed, const char *why)
{
    if (failed)
        throw std::runtime_error(why);
}

void check(csparse_status status)
{
    stop_if(status != CSPARSE_OK, csparse_last_error());
}

// Eigen takes a general matrix whose indices ascend and do not repeat, and checks neither.
Owned load(const char *path)
{
    csparse_read_options options = CSPARSE_READ_OPTIONS_INIT;
    options.layout = CSPARSE_CSC;
    options.base = CSPARSE_BASE_ZERO;
    options.offset_type = options.index_type = CSPARSE_I32;
    options.value_type = CSPARSE_F64;
    csparse_matrix *next;
    check(csparse_load(&next, path, &options));
    Owned A(next, csparse_destroy);

    if (csparse_get_info(A.get()).settings.kind != CSPARSE_GENERAL) {
        check(csparse_expand(&next, A.get(), nullptr));
        A.reset(next);
    }
    int canonical;
    check(csparse_validate(&canonical, A.get(), nullptr));
    if (!canonical) {
        check(csparse_canonicalize(&next, A.get(), nullptr));
        A.reset(next);
    }
    return A;
}

// A view of A's arrays, which lasts as long as A.
Eigen::Map<const Sparse> to_eigen(const csparse_matrix *A)
{
    const csparse_arrays arrays = csparse_get_arrays(A);
    // Expanding a triangle widens the offsets if it has to.
    stop_if(arrays.offset_type != CSPARSE_I32 || arrays.rows > INT_MAX || arrays.cols > INT_MAX,
            "the matrix is too large for int indices");
    return {arrays.rows,
            arrays.cols,
            arrays.nnz,
            static_cast<const int *>(arrays.offsets),
            static_cast<const int *>(arrays.indices),
            static_cast<const double *>(arrays.values)};
}

// The result borrows the arrays of `theirs`, which must outlive it and keep its pattern.
Owned from_eigen(Sparse &theirs)
{
    theirs.makeCompressed(); // insert() leaves gaps between the columns
    csparse_arrays arrays{};
    arrays.rows = theirs.rows();
    arrays.cols = theirs.cols();
    arrays.nnz = theirs.nonZeros();
    arrays.offsets = theirs.outerIndexPtr();
    arrays.indices = theirs.innerIndexPtr();
    arrays.values = theirs.valuePtr();
    arrays.offset_type = arrays.index_type = CSPARSE_I32;
    arrays.value_type = CSPARSE_F64;
    csparse_matrix *ours;
    check(csparse_csc_borrow(&ours, &arrays, nullptr, nullptr));
    return {ours, csparse_destroy};
}

Eigen::VectorXd solve(const Eigen::Map<const Sparse> &A, const Eigen::VectorXd &b)
{
    stop_if(A.rows() != A.cols(), "the matrix is not square");
    stop_if(A.rows() == 0, "the matrix has no rows");
    // The SparseLU of Eigen 3.4 never returns if there are far fewer entries than columns.
    stop_if(A.nonZeros() < A.cols(), "the matrix is singular");
    const Eigen::SparseLU<Sparse> lu(A);
    stop_if(lu.info() != Eigen::Success, "the matrix is singular, or its factors do not fit");
    Eigen::VectorXd x = lu.solve(b);
    // Rounding can hide a zero pivot.
    stop_if(!((b - A * x).norm() <= 1e-6 * b.norm()),
            "the residual is large: the matrix is singular, ill-conditioned or not finite");
    return x;
}

} // namespace

int main(int argc, char **argv)
{
    try {
        stop_if(argc != 3, "usage: csparse_with_eigen MATRIX OUT.csp");
        const Owned loaded = load(argv[1]);
        const Eigen::Map<const Sparse> A = to_eigen(loaded.get());
        Eigen::VectorXd x = solve(A, Eigen::VectorXd::Ones(A.rows()));

        Sparse S = 0.5 * (A + Sparse(A.transpose()));
        const Owned taken = from_eigen(S);
        const csparse_item items[] = {
            {"S", taken.get(), {}},
            {"x", nullptr, csparse_host_vector(CSPARSE_F64, x.data(), x.size())}};
        check(csparse_save_items(items, 2, csparse_path(argv[2]), nullptr));
        return EXIT_SUCCESS;
    } catch (const std::exception &error) {
        std::fprintf(stderr, "%s\n", error.what());
        return EXIT_FAILURE;
    }
}
