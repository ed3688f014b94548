#pragma once

#include <clave/device.hpp>

#include <span>

namespace clave::cli {

struct SelfTest {
    const char* name;
    void (*run)(const Device&);  ///< throws unless the device agrees with the host
};

/// A new kernel, without which no other can pass, and then one operation of each main kind.
std::span<const SelfTest> self_tests();

/// Whether the driver ends a long loop in a kernel before its time. Built-in kernels keep theirs short there.
bool cuts_loops_short(const Device& device);

}  // namespace clave::cli
