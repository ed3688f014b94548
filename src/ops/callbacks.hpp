#pragma once

// Element-wise work in place of a kernel's loads and stores, for kernels that go along some axes of a batch.

#include <clave/any_expr.hpp>

#include "codegen/body_code.hpp"
#include "runtime/launch.hpp"

#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace clave::detail {

/// A body that is laid over a batch and then some axes.
struct Callback {
    /// These three take the axes that a kernel names one by one. All others are the batch.
    static Callback reading(const AnyView& view, const AxisList& axes);
    static Callback writing(const AnyView& view, const AxisList& axes);
    static Callback writing(Body epilogue, const AxisList& axes);
    /// Leaves room for the arguments of `store`. Whatever cannot fuse is queued now.
    static Callback computing(std::string_view operation, const AnyExpr& value, const AxisList& axes,
                              const Callback& store);

    /// Whether neighbours in memory belong to neighbours in the batch.
    bool lies_across() const;
    /// So many neighbours in the batch, from a multiple of this, are evenly apart.
    std::uint64_t batch_run() const { return body.extents[batch_rank - 1]; }
    /// Has vectors run along the batch, or else along the last named axis.
    void walk(bool across) { walk_along(body, across ? batch_rank - 1 : body.rank - 1); }

    Body body;
    int batch_rank = 0;
    std::shared_ptr<const void> inputs{};
};

/// A kernel that starts with their source has these, where `lanes` is 1 or WIDTH, and a place is a row-major
/// position in the batch and then one along each axis:
///   PARAMETERS                  its first parameters, which leave it 192 bytes for its own
///   READ(lanes)(LOADS, place)
///   WRITE(lanes)(STORES, place, value)
/// Users' functions come first in that source, so a kernel's own file-scope names start with `clave_`.
class Callbacks {
public:
    /// Each has been given its walk. WIDTH is `lanes` if both have a form for such vectors, and else 1.
    Callbacks(std::string_view operation, Device device, Callback load, Callback store, int lanes);

    const Callback& load() const { return load_; }
    const Callback& store() const { return store_; }
    int width() const { return load_.body.lanes; }

    /// The kernel whose source is theirs and then `rest()`. `key` tells apart all that `rest` depends on.
    KernelPtr kernel(std::string key, const char* name, const std::function<std::string()>& rest,
                     Extras extras = {}, std::uint64_t most_registers = 0) const;
    void add_arguments(Launch& launch) const;
    Work work() const;

private:
    std::string source(const Extras& extras) const;

    std::string_view operation_;
    Device device_;
    Callback load_;
    Callback store_;
};

}  // namespace clave::detail
