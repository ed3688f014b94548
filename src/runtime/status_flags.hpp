#pragma once

#include "runtime/detour.hpp"
#include "runtime/launch.hpp"

#include <bitset>
#include <cstdint>
#include <functional>

namespace clave::detail {

/// Words that kernels set to a ticket, and that later kernels and the host read: the first for a bad item,
/// and others for what else they find. Each ticket is new, so the words need no clearing.
class StatusFlags {
public:
    using Raised = std::bitset<Ring::flag_words>;

    explicit StatusFlags(Context& context);

    /// Passes the words and the ticket.
    void add_arguments(Launch& launch) const;
    /// Waits for the device.
    Raised raised() const;
    /// The same after `launches`, which is quicker, since they take a `Detour`. They must keep its rules.
    Raised raised_by(const std::function<void()>& launches) const;

private:
    Context& context_;
    Rings::Lease ring_;
    cl_mem words_;
    std::uint64_t ticket_;
};

}  // namespace clave::detail
