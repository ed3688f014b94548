#pragma once

// What every factorisation works with: its workspace, its kernels, and the product.

#include "ops/linalg/batch.hpp"
#include "ops/operands.hpp"
#include "ops/solvers/matrices.hpp"
#include "ops/solvers/tuning.hpp"

#include <array>
#include <string>
#include <string_view>

namespace clave::detail {

/// One call of a dense operation, in one type on one device.
class Solver {
public:
    Solver(std::string_view name, const Device& device, DType dtype);

    std::string_view name() const { return name_; }
    const Device& device() const { return device_; }
    DType dtype() const { return dtype_; }
    DType real() const { return part_type(dtype_.scalar()); }
    bool gpu_shape() const { return tuned_.tuning.gpu_shape; }
    std::uint64_t operator[](const Tunable& parameter) const { return tuned_.tuning[parameter]; }
    /// Of a vector, in items.
    std::uint64_t width() const { return (gpu_shape() ? 16 : 64) / dtype_.size(); }
    /// The side of the largest triangle that one launch takes.
    std::uint64_t leaf() const;
    /// The size of a group that works down columns of so many rows.
    std::uint64_t group_for(std::uint64_t rows, const Tunable& most = solver_tuning::group_size) const;

    /// A result of this type, or of another.
    AnyArray array(const Shape& shape) const { return array(shape, dtype_); }
    AnyArray array(const Shape& shape, DType dtype) const {
        return AnyArray::uninitialized(device_, dtype, shape);
    }
    /// Matrices of zeros along one leading axis, stored by columns. A column starts on a vector's boundary,
    /// and has at least one more zero after its last row. So kernels need only whole vectors.
    AnyView workspace(std::uint64_t count, std::uint64_t rows, std::uint64_t columns) const;
    /// The same, with these items.
    AnyView workspace(const AnyExpr& matrices) const;
    /// Assigns items that kernels will overwrite. A pending array may take the target as its own place, and
    /// so is moved out.
    void fill(const AnyView& target, const AnyExpr& items) const;
    /// How many vectors of a workspace's column hold so many rows.
    std::uint64_t vectors_in(std::uint64_t rows) const;
    /// The view itself if it is real, and else a copy.
    AnyView conjugated(const AnyView& matrices) const;

    /// `c = a b`, and `c -= a b`. They may be blocks of one workspace.
    void multiply(const AnyView& a, const AnyView& b, const AnyView& c,
                  std::uint64_t least_segments = 1) const;
    void subtract_product(const AnyView& a, const AnyView& b, const AnyView& c) const;

    /// A kernel in the last of `files`, which come after matrices.cl.
    KernelPtr kernel(const char* name, std::uint64_t group, std::initializer_list<std::string_view> files,
                     const std::string& defines = {}) const;
    /// Passes MATRICES with one leading axis.
    void add(Launch& launch, const AnyView& matrices, Use use) const;
    /// Passes three MATRICES whose leading axes broadcast, of which it writes the last, and then
    /// BATCH_PARAMETERS.
    void add(Launch& launch, const Batch& batch, const std::array<AnyView, 3>& matrices) const;
    /// Passes these ints, and runs. A trace counts a read and a write of the `updated` items.
    void run(Launch& launch, std::initializer_list<std::uint64_t> ints, std::uint64_t groups,
             std::uint64_t group, std::string_view step, const AnyView& updated) const;

private:
    void add(Launch& launch, const AnyView& matrices, std::int64_t distance, Use use) const;

    std::string_view name_;
    Device device_;
    DType dtype_;
    Context& context_;
    Tuned& tuned_;
    PrivateWrite private_write_;
};

Batch batch_over(const std::array<AnyView, 3>& matrices);

/// Runs work that waits for the device, in a way that a compiled function can repeat. It may write the views
/// that are writable.
void with_host(std::vector<AnyView> views, const std::function<void(std::span<const AnyView>)>& work);

/// "the matrix", or with a batch "matrix (2, 0) of the batch".
std::string matrix_name(const Shape& batch, std::uint64_t member);

}  // namespace clave::detail
