#include "sparse_problem.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace bench {
namespace {

/// `fill(row, columns)` writes as many columns as `length(row)` says.
SparsePattern make_pattern(std::int32_t rows, auto length, auto fill) {
    SparsePattern pattern{std::vector<std::int32_t>(static_cast<std::size_t>(rows) + 1)};
    std::int32_t* offsets = pattern.offsets.data();
#pragma omp parallel for
    for (std::int32_t row = 0; row < rows; ++row) offsets[row + 1] = length(row);
    std::partial_sum(offsets, offsets + rows + 1, offsets);
    pattern.storage = std::make_unique_for_overwrite<std::int32_t[]>(pattern.nonzeros());
    std::int32_t* columns = pattern.storage.get();
#pragma omp parallel for schedule(dynamic, 4096)
    for (std::int32_t row = 0; row < rows; ++row)
        fill(row, std::span(columns + offsets[row], columns + offsets[row + 1]));
    return pattern;
}

/// From 0 to below 1.
double uniform(std::uint64_t key) {
    for (int round = 0; round < 3; ++round) key = (key ^ key >> 31) * 0x9E3779B97F4A7C15;
    return static_cast<double>(key >> 11) * 0x1p-53;
}

}  // namespace

SparsePattern laplacian_pattern(std::size_t nonzeros) {
    std::size_t edge = 1;
    while (edge * edge * (7 * edge - 6) < nonzeros) ++edge;
    const auto n = static_cast<std::int32_t>(edge);
    const auto neighbours = [n](std::int32_t row, auto visit) {
        for (const std::int32_t stride : {n * n, n, 1}) {
            if (row / stride % n > 0) visit(row - stride);
        }
        visit(row);
        for (const std::int32_t stride : {1, n, n * n}) {
            if (row / stride % n < n - 1) visit(row + stride);
        }
    };
    const auto length = [&](std::int32_t row) {
        std::int32_t count = 0;
        neighbours(row, [&](std::int32_t) { ++count; });
        return count;
    };
    return make_pattern(n * n * n, length, [&](std::int32_t row, std::span<std::int32_t> columns) {
        auto next = columns.begin();
        neighbours(row, [&](std::int32_t column) { *next++ = column; });
    });
}

SparsePattern power_law_pattern(std::size_t nonzeros) {
    const auto n = static_cast<std::int32_t>(nonzeros / 16);
    // Multiplying by a prime above n permutes the vertices.
    const auto shuffled = [n](std::int64_t i, std::int64_t prime) {
        return static_cast<std::int32_t>(i * prime % n);
    };
    // The vertices below a rank have the fourth root of their share of the edges.
    const auto edges_below = [=](double rank) {
        return static_cast<std::int32_t>(static_cast<double>(nonzeros) * std::sqrt(std::sqrt(rank / n)));
    };
    const auto length = [=](std::int32_t row) {
        const std::int32_t rank = shuffled(row, 2654435761);
        return edges_below(rank + 1) - edges_below(rank);
    };
    return make_pattern(n, length, [=](std::int32_t row, std::span<std::int32_t> columns) {
        std::uint64_t key = static_cast<std::uint64_t>(row + 1) << 32;
        for (std::int32_t& column : columns) {
            const double u = uniform(key++);
            column = shuffled(static_cast<std::int64_t>(u * u * u * u * n), 2246822519);
        }
        std::sort(columns.begin(), columns.end());
        // A repeated edge moves to the next free column.
        std::int32_t bound = -1;
        for (std::int32_t& column : columns) column = bound = std::max(column, bound + 1);
        bound = n;
        for (std::size_t i = columns.size(); i-- > 0;) columns[i] = bound = std::min(columns[i], bound - 1);
    });
}

}  // namespace bench
