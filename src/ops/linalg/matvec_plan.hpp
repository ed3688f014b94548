#pragma once

#include "tuning/tuning.hpp"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace clave::detail {

/// Where an operand's items lie. An axis that it lacks, or that has one item, has stride 0.
struct MatvecStrides {
    std::int64_t offset = 0;
    std::int64_t batch_bits = 0;  ///< see `Batch::stride_bits`
    std::int64_t row = 0;
    std::int64_t column = 0;
};

/// A batch of products, with at least one row.
struct MatvecProblem {
    std::uint64_t item_size = 0;
    std::uint64_t sum_size = 0;
    std::uint64_t batches = 1;
    std::uint64_t rows = 0;
    std::uint64_t columns = 0;
    MatvecStrides a;
    MatvecStrides x;
    bool has_epilogue = false;

    /// Whether the items of a column lie closer together than those of a row.
    bool lies_by_columns() const;
};

/// One launch. With several segments, it leaves a sum for each segment of each row.
struct MatvecPlan {
    std::string_view file;
    std::string definitions;
    std::uint64_t segment_length = 0;
    std::uint64_t segments = 1;
    std::uint64_t groups = 0;
    std::uint64_t group_size = 1;
    std::vector<std::uint64_t> arguments;  ///< the kernel's own, after those that all share
};

MatvecPlan plan_matvec(const MatvecProblem& problem, const Tuning& tuning);

/// The plan of the kernel that goes down columns, which alone can do without an x.
MatvecPlan plan_matvec_by_columns(const MatvecProblem& problem, const Tuning& tuning);

}  // namespace clave::detail
