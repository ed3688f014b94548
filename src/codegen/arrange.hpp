#pragma once

// Laying a body over a kernel's axes and lanes.

#include "schedule/body.hpp"

#include <cstdint>
#include <span>
#include <string>

namespace clave::detail {

/// Below this many items no special form is worth compiling.
inline constexpr std::uint64_t least_for_a_form = 1 << 14;

/// Puts axes as a stream lies in memory, the slowest first.
void sort_by_stream(AxisList& axes, const Stream& stream);

/// The stream that moves most memory, whose order a kernel follows; one that never moves if there is none.
Stream leading_stream(const Body& body);

/// Whether a stream's items are closer together along one axis than along another.
bool is_nearer(const Stream& stream, int axis, int other);

/// Replaces the shape's axes with these groups of them, merging within a group where it can. An empty group
/// becomes an axis of one item. Gives how many axes the first group has.
int arrange_axes(Body& body, std::span<const AxisList> groups);

/// Sets the vector axis, and each stream's walk along it.
void walk_along(Body& body, int axis);

/// Gives a period to each strided input of a CPU's kernel whose lanes are at most four items apart.
void find_short_strides(Body& body);

/// Whether every vector that a stream is asked for starts at a multiple of `lanes`, as a GPU's load needs.
bool is_aligned(const Body& body, const Stream& stream, int lanes);

/// How many lanes fit so many bytes of the widest stream; 1 if something in the body has no vector form.
int widest_lanes(const Body& body, std::uint64_t vector_bytes);

/// Whether sharing arguments is worth a kernel for each way that they can coincide.
bool has_many_arguments(const Body& body);
void share_arguments(Body& body);

/// Adds all that the body's source depends on, which is no length and no value.
void add_to_key(const Body& body, std::string& key);
void add_to_key(const Reducer& reducer, std::string& key);

/// Adds small numbers to a key, a byte each.
void add_bytes(std::string& key, auto... values) {
    const char bytes[] = {static_cast<char>(values)...};
    key.append(bytes, sizeof bytes);
}

}  // namespace clave::detail
