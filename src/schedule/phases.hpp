#pragma once

#include "schedule/body.hpp"

namespace clave::detail {

/// Up to so many loops, computing a row again for each is as good as keeping it.
inline constexpr int most_loops_without_carrying = 3;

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
    /// The room that an item needs from loop to loop, where a value can follow another of its type.
    std::uint64_t carried_bytes = 0;
    /// Of the largest cell that the reductions at the end of one loop share. Each part counts as a float at
    /// least.
    std::uint64_t cell_bytes = 0;

private:
    void measure(const Body& body);

    std::vector<bool> is_shared_;
};

}  // namespace clave::detail
