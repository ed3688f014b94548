#pragma once

// One step of divide and conquer, which joins the solutions of two halves of a band. LAPACK deflates it and
// finds each root of its secular equation, and this turns those into the columns of a dense matrix. Its own
// drivers do the same, but on one thread, and with their products on the host.

#include "ops/solvers/lapack.hpp"
#include "ops/solvers/matrices.hpp"

#include <array>
#include <span>
#include <vector>

namespace clave::detail {

/// A stretch of a band that is solved: its values in ascending order, and the first and the last row of its
/// eigenvectors or right singular vectors. One of a bidiagonal band has one column more than it has rows,
/// unless it ends the band. Then `values` ends with the item of the diagonal that follows, and the vectors
/// with a null one.
struct Stretch {
    Stretch part(Interval some) const {
        const auto cut = [&](std::span<double> all) { return all.subspan(some.first, some.size()); };
        return {cut(values), cut(beside), cut(first_row), cut(last_row),
                ends_band && some.end == values.size()};
    }

    std::span<double> values;
    std::span<double> beside;  ///< the second band
    std::span<double> first_row;
    std::span<double> last_row;
    bool ends_band;
};

/// Its steps come in the order in which they are declared, and each may run on many threads.
class Merge {
public:
    struct Routines {
        Routines(std::string_view operation, bool bidiagonal);

        bool is_bidiagonal;
        Lapack<double> deflate;
        Lapack<double> find_root;
    };

    /// The first `middle` of `both` are one half.
    Merge(const Routines& routines, const Stretch& both, std::uint64_t middle);

    std::uint64_t size() const { return both_.values.size(); }
    /// False if an iteration did not converge. These two ignore places that deflation has settled.
    bool find_roots(Interval some);
    void refine_weights(Interval some);
    void sort_values();
    /// The column that takes the halves' vectors to one of the whole: of the eigenvectors or the right
    /// singular ones, and of the left ones.
    void make_column(std::uint64_t j, std::span<double> right, std::span<double> left) const;

private:
    struct Rotation {
        /// Undoes it.
        void turn(std::span<double> column) const;

        std::uint64_t first, second;
        double cosine, sine;
    };

    void deflate_tridiagonal(std::uint64_t middle);
    void deflate_bidiagonal(std::uint64_t middle);
    /// From some poles to a root, to full relative accuracy; for singular values, between their squares.
    void find_distances(std::uint64_t root, Interval poles, double* distances) const;
    void fill(std::uint64_t root, std::span<double> right, std::span<double> left) const;
    /// For up to two roots, LAPACK gives a tridiagonal problem's vectors in place of their distances.
    bool has_vectors() const { return !routines_.is_bidiagonal && roots_ <= 2; }

    /// A root is its nearest pole less an offset, which may be far below that pole's last bit.
    struct Root {
        double pole, offset;
    };

    const Routines& routines_;
    Stretch both_;
    int exponent_ = 0;  ///< of a factor that keeps squares in range
    std::uint64_t roots_ = 0;
    double rho_ = 0;
    std::vector<double> values_;  ///< the roots, and then those that were deflated
    std::vector<Root> found_;
    std::array<double, 4> few_vectors_{};
    std::vector<double> poles_;
    std::vector<double> weights_;
    std::vector<double> end_rows_;       ///< the first row of the first half, and the last of the second
    std::vector<std::uint64_t> places_;  ///< of each pole among the halves' vectors
    std::vector<Rotation> rotations_;    ///< the last first
    std::optional<Rotation> null_rotation_;
    std::vector<std::uint64_t> order_;
    std::uint64_t middle_;
};

/// That of the power of two just above all these items.
int largest_exponent(std::span<const double> items, std::span<const double> more);
/// Multiplies by a power of two.
void scale_by(std::span<double> items, int exponent);
/// The places of values in ascending order.
std::vector<std::uint64_t> ascending_order(std::span<const double> values);

}  // namespace clave::detail
