#include "ops/solvers/solver.hpp"

#include "core/embedded.hpp"
#include "core/math.hpp"
#include "ops/linalg/arithmetic.hpp"
#include "ops/linalg/products.hpp"
#include "ops/linalg/tuning.hpp"
#include "runtime/settings.hpp"

#include <fmt/format.h>

namespace clave::detail {

// The product's family decides the shape, since these loops are as long as its own.
Solver::Solver(std::string_view name, const Device& device, DType dtype)
    : name_(name),
      device_(device),
      dtype_(dtype),
      context_(context_of(device, name)),
      tuned_(context_.tuned(matmul_tuning::family, 0)) {
    context_.require_support(name, dtype);
}

std::uint64_t Solver::leaf() const {
    std::uint64_t side = (*this)[solver_tuning::leaf] / (gpu_shape() && dtype_.size() > 4 ? 2 : 1);
    while (side * (side + 1) * dtype_.size() > (*this)[settings::local_bytes]) side /= 2;
    return side;
}

std::uint64_t Solver::group_for(std::uint64_t rows, const Tunable& most) const {
    if (!gpu_shape()) return 1;
    return rows <= 128 ? std::min<std::uint64_t>(64, (*this)[most]) : (*this)[most];
}

std::uint64_t Solver::vectors_in(std::uint64_t rows) const { return divide_up(rows, width()); }

AnyView Solver::workspace(std::uint64_t count, std::uint64_t rows, std::uint64_t columns) const {
    // Long columns start on a cache line, and an odd number of lines apart, so that a row's items do not
    // compete for one set of the cache.
    const std::uint64_t line = (gpu_shape() ? 128 : 64) / dtype_.size();
    const std::uint64_t length =
        rows < 256 ? round_up(rows + 1, width()) : (divide_up(rows + 1, line) | 1) * line;
    const AnyView whole = AnyArray(AnyExpr::zeros(device_, dtype_, {count, columns, length}));
    return block_of(transposes_of(whole), {0, rows}, {});
}

AnyView Solver::workspace(const AnyExpr& matrices) const {
    const Shape batch = batch_of(matrices.shape());
    AnyView columns = workspace(batch.size(), rows_of(matrices), columns_of(matrices));
    fill(with_batch(columns, batch), matrices);
    return columns;
}

void Solver::fill(const AnyView& target, const AnyExpr& items) const {
    target.assign(items);
    begin_write(target, name_);
}

AnyView Solver::conjugated(const AnyView& matrices) const {
    if (!dtype_.is_complex()) return matrices;
    return transposes_of(AnyView(AnyArray(adjoints_of(matrices))));
}

void Solver::multiply(const AnyView& a, const AnyView& b, const AnyView& c,
                      std::uint64_t least_segments) const {
    if (c.size() != 0) launch_matmul(name_, a, b, c, Scaling::none(dtype_), Precision::full, least_segments);
}

void Solver::subtract_product(const AnyView& a, const AnyView& b, const AnyView& c) const {
    if (c.size() != 0 && a.size() != 0) launch_matmul(name_, a, b, c, {{-1, dtype_}, {1, dtype_}});
}

KernelPtr Solver::kernel(const char* name, std::uint64_t group, std::initializer_list<std::string_view> files,
                         const std::string& defines) const {
    const std::string head =
        fmt::format("// {} of {} in {}\n#define GROUP {}\n{}", name, dtype_, files.end()[-1], group, defines);
    const TuningScope scope(tuned_);
    return context_.builtin(head, name, [&] {
        std::vector<std::uint64_t> lane_rows(width() * (dtype_.is_complex() ? 2 : 1));
        for (std::size_t i = 0; i < lane_rows.size(); ++i) lane_rows[i] = i * width() / lane_rows.size();
        std::string source = fmt::format("{}#define WIDTH {}\n#define LANE_ROWS {}\n{}{}", head, width(),
                                         fmt::join(lane_rows, ", "), arithmetic_source(dtype_, dtype_),
                                         embedded("ops/solvers/matrices.cl"));
        for (const std::string_view file : files) source += embedded(file);
        return source;
    });
}

void Solver::add(Launch& launch, const AnyView& matrices, std::int64_t distance, Use use) const {
    const Layout& layout = Access::layout(matrices);
    const int rank = layout.shape.rank();
    add_array(launch, matrices, use, name_).arg(distance);
    launch.arg(layout.strides[rank - 2]).arg(layout.strides[rank - 1]);
}

void Solver::add(Launch& launch, const AnyView& matrices, Use use) const {
    add(launch, matrices, Access::layout(matrices).strides[0], use);
}

void Solver::add(Launch& launch, const Batch& batch, const std::array<AnyView, 3>& matrices) const {
    for (const Batch::Operand each : {Batch::left, Batch::right, Batch::output})
        add(launch, matrices.at(each), batch.stride(each), each == Batch::output ? Use::write : Use::read);
    batch.add_to(launch);
}

void Solver::run(Launch& launch, std::initializer_list<std::uint64_t> ints, std::uint64_t groups,
                 std::uint64_t group, std::string_view step, const AnyView& updated) const {
    for (const std::uint64_t each : ints) launch.arg(static_cast<std::int32_t>(each));
    launch.describe([&] { return Work{step_title(name_, step), 2 * bytes_of(updated)}; });
    launch.run(groups, group);
}

Batch batch_over(const std::array<AnyView, 3>& matrices) {
    return Batch({leading_axes(matrices[0], 2), leading_axes(matrices[1], 2), leading_axes(matrices[2], 2)});
}

void with_host(std::vector<AnyView> views, const std::function<void(std::span<const AnyView>)>& work) {
    Recording* recording = Recording::current();
    if (recording == nullptr) return work(views);
    recording->repeat(std::move(views), {}, [work](std::span<const AnyView> bound, auto) { work(bound); });
}

std::string matrix_name(const Shape& batch, std::uint64_t member) {
    if (batch.rank() == 0) return "the matrix";
    if (batch.rank() == 1) return fmt::format("matrix {} of the batch", member);
    std::vector<std::uint64_t> place(batch.rank());
    for (int axis = batch.rank(); axis-- > 0; member /= batch[axis]) place[axis] = member % batch[axis];
    return fmt::format("matrix ({}) of the batch", fmt::join(place, ", "));
}

}  // namespace clave::detail
