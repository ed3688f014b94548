#pragma once

// Element-wise work that a product's kernel does with its sums, in place of storing them.

#include "ops/linalg/scaling.hpp"
#include "schedule/body.hpp"

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace clave::detail {

/// Stands for the output of a product with an epilogue. It has a dense layout, and no storage.
AnyView positions_of(const Body& epilogue, DType dtype);

/// The end of one kernel of a product: scaling and a store, or else an epilogue.
class Ending {
public:
    /// Whether a kernel finds its outputs by their row-major positions, or by row and column.
    enum class Places : std::uint8_t { flat, rows };

    /// `a` is a factor.
    Ending(std::string_view operation, const AnyView& a, DType output, const Scaling& scaling, Places places);

    /// Compiles `source` after arithmetic.cl. It declares `COEFFICIENT(alpha), COEFFICIENT(beta)
    /// EPILOGUE_PARAMETERS`.
    KernelPtr kernel(std::string key, const char* name, const std::function<std::string()>& source,
                     const std::function<std::string()>& title, std::uint64_t most_registers = 0) const;
    /// Passes the output's buffer and offset.
    Launch& add_output(Launch& launch, const AnyView& output) const;
    /// Passes the coefficients, and the epilogue's arguments.
    void add_to(Launch& launch) const;
    /// Adds this part to a trace's account of the kernel.
    Work work(Work before, std::uint64_t output_bytes) const;

private:
    std::string_view operation_;
    Device device_;
    DType input_;
    DType output_;
    const Scaling& scaling_;
    std::optional<Body> epilogue_;
};

}  // namespace clave::detail
