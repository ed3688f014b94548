#pragma once

#include "schedule/body.hpp"

namespace clave::detail {

/// How a body with reductions along its rows divides into loops over a row. Each loop ends with some of the
/// reductions, and what does not vary along the row is computed between loops.
struct Phases {
    /// `along` has the axes of a row.
    Phases(const Body& body, const AxisList& along);

    struct Value {
        bool varies = false;
        int ready = 0;  ///< after so many loops. A row's reduction ends the one before
        /// The loops that need it, if it varies.
        int first = INT32_MAX;
        int last = -1;
    };

    /// Whether a value must be kept from one loop for a later one. An input that all rows share is read
    /// again.
    bool is_carried(StepId step) const { return values[step].first < values[step].last && !is_shared_[step]; }

    std::vector<Value> values;  ///< of each step
    /// For each output the loop that writes it, or -1 for one with an item a row.
    std::vector<int> written_in;
    int loops = 0;
    /// An output is also an input. Then the last loop does all the writing.
    bool is_in_place = false;
    /// The most that an item carries from a loop to the next.
    std::uint64_t carried_bytes = 0;

private:
    std::vector<bool> is_shared_;
};

}  // namespace clave::detail
