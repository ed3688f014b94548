#pragma once

// Fused operands for kernels that read items by their row-major position, such as scans and histograms.

#include <clave/any_expr.hpp>

#include "codegen/body_code.hpp"
#include "runtime/launch.hpp"

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace clave::detail {

/// Named graphs over one shape. A kernel that starts with its source has:
///   PARAMETERS, ARGUMENTS   its first parameters, `count` among them, and the same as arguments
///   clave_item              a struct with a member for each part, and the macro NAME_TYPE for each
///   READ_ITEM(index)        the clave_item at a position
///   WIDTH, clave_vector     how many items one read can give, and the struct of such vectors
///   READ_VECTOR(index)      WIDTH items from a multiple of WIDTH, all within `count`
///   UNPACK(items, vector)   its lanes, into an array of clave_item
/// Users' functions come first in that source, so a kernel's own file-scope names start with `clave_`.
class Sequence {
public:
    struct Part {
        std::string_view name;
        AnyExpr value;  ///< broadcasts to the shape
    };

    /// The shape is not empty. `most_lanes` is a power of two, up to 16.
    /// Whatever the kernel cannot fuse is queued now.
    Sequence(std::string_view operation, const Device& device, const Shape& shape, std::vector<Part> parts,
             int most_lanes);

    /// Graphs over a second shape, which a kernel reads in any order.
    struct Table {
        Shape shape;
        std::vector<Part> parts;
    };
    /// The same, and LOOK_UP(index) gives the struct of the table's parts at a position in its shape.
    Sequence(std::string_view operation, const Device& device, const Shape& shape, std::vector<Part> parts,
             int most_lanes, Table table);

    std::uint64_t count() const { return body_.count; }
    /// WIDTH, which is 1 where some part has no vector form or the items are not in one row.
    int lanes() const { return body_.lanes; }

    /// Has a GPU's vector reads ask its cache for the items this far ahead.
    void read_ahead(std::uint64_t items) { read_ahead_ = items; }

    /// Whether an input is this very output, which is the only overlap that the scheduler leaves to a call.
    bool reads(const AnyView& output) const;

    /// The kernel whose source is this sequence's and then `rest()`. `key` tells apart all that `rest` and
    /// `extras` depend on.
    KernelPtr kernel(std::string key, const char* name, const std::function<std::string()>& rest,
                     const Extras& extras = {}, std::uint64_t most_registers = 0) const;
    /// Queues the uploads that its arrays still wait for, which `add_arguments` would do otherwise.
    void send_inputs() const;
    /// Passes the arguments for PARAMETERS.
    void add_arguments(Launch& launch) const;
    /// For a trace of a kernel that reads the sequence once, looks up so many entries, and moves
    /// `other_bytes`.
    Work work(std::uint64_t other_bytes, std::uint64_t look_ups = 0) const;

private:
    Sequence(std::string_view operation, const Device& device, const Shape& shape, std::vector<Part> parts,
             int most_lanes, std::uint32_t other_argument_bytes);

    std::string reader(std::string_view kind, int lanes) const;
    std::string source(const Extras& extras) const;

    std::string_view operation_;
    Device device_;
    std::vector<Part> parts_;
    Body body_;
    std::shared_ptr<const void> inputs_;
    std::uint64_t read_ahead_ = 0;
    std::shared_ptr<const Sequence> table_;
};

}  // namespace clave::detail
