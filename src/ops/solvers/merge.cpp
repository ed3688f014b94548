#include "ops/solvers/merge.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace clave::detail {
namespace {

/// Each half's order for LAPACK, which counts from 1.
LapackIntegers sorted_halves(const Lapack<double>& routine, std::uint64_t count, std::uint64_t middle) {
    LapackIntegers order = routine.integers(count);
    for (std::uint64_t i = 0; i < count; ++i) order.set(i, (i < middle ? i : i - middle) + 1);
    return order;
}

double sum_of_squares(std::span<const double> items) {
    return std::transform_reduce(items.begin(), items.end(), items.begin(), 0.0);
}

}  // namespace

Merge::Routines::Routines(std::string_view operation, bool bidiagonal)
    : is_bidiagonal(bidiagonal),
      deflate(operation, bidiagonal ? "lasd7" : "laed8"),
      find_root(operation, bidiagonal ? "lasd4" : "laed4") {}

void Merge::Rotation::turn(std::span<double> column) const {
    const double own = column[first];
    column[first] = cosine * own - sine * column[second];
    column[second] = sine * own + cosine * column[second];
}

Merge::Merge(const Routines& routines, const Stretch& both, std::uint64_t middle)
    : routines_(routines),
      both_(both),
      values_(both.values.begin(), both.values.end() - (routines.is_bidiagonal && !both.ends_band ? 1 : 0)),
      found_(size()),
      poles_(size()),
      weights_(size()),
      end_rows_(both.last_row.begin(), both.last_row.end()),
      places_(values_.size()),
      middle_(middle) {
    std::copy_n(both.first_row.begin(), middle, end_rows_.begin());
    exponent_ = largest_exponent(values_, both.beside.subspan(middle - 1, 1));
    scale_by(values_, -exponent_);
    rho_ = std::ldexp(both.beside[middle - 1], -exponent_);
    routines.is_bidiagonal ? deflate_bidiagonal(middle) : deflate_tridiagonal(middle);
    std::ranges::reverse(rotations_);
}

void Merge::deflate_tridiagonal(std::uint64_t middle) {
    const Lapack<double>& deflate = routines_.deflate;
    const std::uint64_t n = size();
    std::vector<double> z(both_.first_row.begin(), both_.first_row.end());
    std::copy_n(both_.last_row.begin(), middle, z.begin());
    std::vector<double> angles(2 * n);
    LapackIntegers places = deflate.integers(n);
    LapackIntegers pairs = deflate.integers(2 * n);
    std::uint64_t turns = 0;
    // ICOMPQ K N QSIZ D Q LDQ INDXQ RHO CUTPNT Z DLAMBDA Q2 LDQ2 W PERM GIVPTR GIVCOL GIVNUM INDXP INDX
    deflate(0, &roots_, n, n, values_.data(), nullptr, n, sorted_halves(deflate, n, middle).data(), &rho_,
            middle, z.data(), poles_.data(), nullptr, n, weights_.data(), places.data(), &turns, pairs.data(),
            angles.data(), deflate.integers(n).data(), deflate.integers(n).data());
    for (std::uint64_t i = 0; i < n; ++i) places_[i] = places[i] - 1;
    for (std::uint64_t i = 0; i < 2 * turns; i += 2)
        rotations_.push_back({pairs[i] - 1, pairs[i + 1] - 1, angles[i], angles[i + 1]});
}

void Merge::deflate_bidiagonal(std::uint64_t middle) {
    const Lapack<double>& deflate = routines_.deflate;
    const std::uint64_t m = size();
    const std::uint64_t n = values_.size();
    std::vector<double> first_row(both_.first_row.begin(), both_.first_row.end());
    std::vector<double> last_row(both_.last_row.begin(), both_.last_row.end());
    std::vector<double> spare(3 * m);
    std::vector<double> angles(2 * n);
    LapackIntegers places = deflate.integers(n);
    LapackIntegers pairs = deflate.integers(2 * n);
    std::uint64_t turns = 0;
    double alpha = values_[middle - 1];
    Rotation last{m - 1, middle - 1, 1, 0};
    // ICOMPQ NL NR SQRE K D Z ZW VF VFW VL VLW ALPHA BETA DSIGMA IDX IDXP IDXQ PERM GIVPTR GIVCOL LDGCOL
    // GIVNUM LDGNUM C S
    deflate(1, middle - 1, n - middle, m - n, &roots_, values_.data(), weights_.data(), spare.data(),
            first_row.data(), &spare[m], last_row.data(), &spare[2 * m], &alpha, &rho_, poles_.data(),
            deflate.integers(n).data(), deflate.integers(n).data(), sorted_halves(deflate, n, middle).data(),
            places.data(), &turns, pairs.data(), n, angles.data(), n, &last.cosine, &last.sine);
    for (std::uint64_t i = 0; i < n; ++i) places_[i] = i == 0 ? middle - 1 : places[i] - 1;
    for (std::uint64_t i = 0; i < turns; ++i)
        rotations_.push_back({pairs[n + i] - 1, pairs[i] - 1, angles[n + i], angles[i]});
    if (m > n) null_rotation_ = last;
    if (roots_ == 1) return;
    rho_ = sum_of_squares({weights_.data(), roots_});
    for (double& weight : weights_) weight /= std::sqrt(rho_);
}

bool Merge::find_roots(Interval some) {
    const Lapack<double>& find = routines_.find_root;
    std::vector<double> distances(2 * roots_);
    for (std::uint64_t j = some.first; j < std::min(some.end, roots_); ++j) {
        double* const to = has_vectors() ? &few_vectors_.at(2 * j) : distances.data();
        if (!routines_.is_bidiagonal) {
            if (!find(roots_, j + 1, poles_.data(), weights_.data(), to, &rho_, &values_[j])) return false;
        } else if (roots_ == 1) {
            values_[0] = std::abs(weights_[0]);
        } else if (!find(roots_, j + 1, poles_.data(), weights_.data(), to, &rho_, &values_[j],
                         to + roots_)) {
            return false;
        }
        const std::uint64_t nearest = j + 1 < roots_ && std::abs(to[j + 1]) < std::abs(to[j]) ? j + 1 : j;
        found_[j] = {poles_[nearest], to[nearest]};
    }
    return true;
}

void Merge::find_distances(std::uint64_t root, Interval poles, double* distances) const {
    const double nearest = found_[root].pole;
    const double offset = found_[root].offset;
    const double value = values_[root];
    const bool squares = routines_.is_bidiagonal;
    std::transform(poles_.data() + poles.first, poles_.data() + poles.end, distances,
                   [=](double pole) { return (pole - nearest + offset) * (squares ? pole + value : 1); });
}

// Gu and Eisenstat's weights, for which the roots as they were found are exact. Only with those are the
// vectors orthogonal.
void Merge::refine_weights(Interval some) {
    const std::uint64_t end = std::min(some.end, roots_);
    if (has_vectors() || roots_ == 1 || some.first >= end) return;
    std::vector<double> products(end - some.first, 1);
    std::vector<double> distances(products.size());
    const double* const poles = &poles_[some.first];
    for (std::uint64_t j = 0; j < roots_; ++j) {
        find_distances(j, {some.first, end}, distances.data());
        const double pole = poles_[j];
        const bool squares = routines_.is_bidiagonal;
        for (std::uint64_t i = 0; i < products.size(); ++i) {
            // Deflation has left no two poles alike.
            const double gap = (poles[i] - pole) * (squares ? poles[i] + pole : 1);
            products[i] *= distances[i] / (gap + (gap == 0 ? 1 : 0));
        }
    }
    for (std::uint64_t i = some.first; i < end; ++i)
        weights_[i] = std::copysign(std::sqrt(std::abs(products[i - some.first])), weights_[i]);
}

void Merge::sort_values() {
    order_ = ascending_order(values_);
    for (std::uint64_t j = 0; j < order_.size(); ++j)
        both_.values[j] = std::ldexp(values_[order_[j]], exponent_);
}

void Merge::fill(std::uint64_t root, std::span<double> right, std::span<double> left) const {
    std::vector<double> items(roots_, 1);
    if (has_vectors()) {
        std::copy_n(&few_vectors_.at(2 * root), roots_, items.begin());
    } else if (roots_ > 1) {
        find_distances(root, {0, roots_}, items.data());
        for (std::uint64_t i = 0; i < roots_; ++i) items[i] = weights_[i] / items[i];
    }
    const auto scatter = [&](std::span<double> column) {
        const double factor = 1 / std::sqrt(sum_of_squares(items));
        for (std::uint64_t i = 0; i < roots_; ++i) column[places_[i]] = items[i] * factor;
    };
    scatter(right);
    if (left.empty()) return;
    for (std::uint64_t i = 0; i < roots_; ++i) items[i] *= poles_[i];
    items[0] = roots_ == 1 ? std::copysign(1, weights_[0]) : -1;
    scatter(left);
}

void Merge::make_column(std::uint64_t j, std::span<double> right, std::span<double> left) const {
    const bool is_null = j == order_.size();
    const bool is_root = !is_null && order_[j] < roots_;
    for (const std::span<double> column : {right, left}) {
        std::ranges::fill(column, 0);
        if (!is_root && !column.empty()) column[is_null ? j : places_[order_[j]]] = 1;
    }
    if (is_root) fill(order_[j], right, left);
    for (const Rotation& rotation : rotations_) {
        rotation.turn(right);
        if (!left.empty()) rotation.turn(left);
    }
    if (null_rotation_) null_rotation_->turn(right);
    const auto dot = [&](std::uint64_t first, std::uint64_t end) {
        return std::transform_reduce(right.data() + first, right.data() + end, &end_rows_[first], 0.0);
    };
    both_.first_row[j] = dot(0, middle_);
    both_.last_row[j] = dot(middle_, size());
}

int largest_exponent(std::span<const double> items, std::span<const double> more) {
    double largest = 0;
    for (const std::span<const double> some : {items, more}) {
        for (const double item : some) largest = std::max(largest, std::abs(item));
    }
    int exponent = 0;
    std::frexp(largest, &exponent);
    return exponent;
}

void scale_by(std::span<double> items, int exponent) {
    for (double& item : items) item = std::ldexp(item, exponent);
}

std::vector<std::uint64_t> ascending_order(std::span<const double> values) {
    std::vector<std::uint64_t> order(values.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::uint64_t i) { return std::pair(values[i], i); });
    return order;
}

}  // namespace clave::detail
