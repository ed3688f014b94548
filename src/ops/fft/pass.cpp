// The plan and the launch of a pass.

#include "ops/fft/pass.hpp"

#include "core/math.hpp"
#include "ops/fft/tuning.hpp"
#include "runtime/build_ahead.hpp"
#include "runtime/context.hpp"
#include "runtime/settings.hpp"

#include <fmt/format.h>

#include <bit>
#include <numeric>

namespace clave::detail {
namespace {

/// A CPU's vector, and the least that is worth reading in a row on a GPU.
constexpr std::uint64_t line_bytes = 64;
/// What a GPU's work-item can hold in registers.
constexpr std::uint64_t most_held_bytes = 256;

std::uint64_t items_after(const Shape& shape, int axis) {
    return std::accumulate(shape.begin() + axis + 1, shape.end(), std::uint64_t{1}, std::multiplies());
}

std::uint64_t most_gpu_tile_bytes(Context& context) {
    const Tuning& tuning = context.tuning();
    // An eighth more is padding.
    return std::min({tuning[fft_tuning::tile_bytes], context.most_local_bytes() / 8 * 7,
                     tuning[fft_tuning::largest_group] * most_held_bytes});
}

}  // namespace

ChipLimits chip_limits(Context& context, DType dtype) {
    const Tuning& tuning = context.tuning();
    if (tuning.gpu_shape) {
        const std::uint64_t bytes = most_gpu_tile_bytes(context);
        return {bytes / dtype.size(), bytes / line_bytes};
    }
    const std::uint64_t vectors =
        std::min(tuning[fft_tuning::tile_bytes],
                 settings::declared_local_bytes(tuning, context.info()) / 2 - line_bytes) /
        line_bytes;
    return {vectors, vectors};
}

std::uint64_t Pass::done(std::size_t pass) const {
    const auto earlier = std::span(lengths).first(pass);
    return std::accumulate(earlier.begin(), earlier.end(), std::uint64_t{1}, std::multiplies());
}

std::uint64_t Pass::kept_of_first() const {
    const bool keeps_all =
        spectrum == Spectrum::whole || (spectrum == Spectrum::hartley && lengths.size() == 1);
    return keeps_all ? lengths[0] : lengths[0] / 2 + 1;
}

std::uint64_t Pass::written_extent() const {
    if (!is_last()) return whole() / lengths[0] * kept_of_first();
    return spectrum == Spectrum::half ? whole() / 2 + 1 : whole();
}

PassKernel::PassKernel(std::string_view operation, const Device& device, DType dtype, const Pass& pass,
                       Callback load, Callback store)
    : context_(context_of(device, operation)),
      dtype_(dtype),
      pass_(pass),
      size_(size_on_chip(pass.length())),
      inner_(items_after(load.body.shape, pass.axis)),
      lines_(load.body.count / pass.length()),
      reads_(neighbours_in(load, false)),
      writes_(neighbours_in(store, pass.index == 0)),
      callbacks_(operation, device, std::move(load), std::move(store),
                 context_.tuning().gpu_shape ? 1 : static_cast<int>(line_bytes / dtype.size())) {
    plan_stages();
    context_.tuning().gpu_shape ? plan_gpu_tile() : plan_cpu_tile();
}

PassKernel::Neighbours PassKernel::neighbours_in(Callback& callback, bool are_items) const {
    const bool is_alone = pass_.lengths.size() == 1;
    const bool is_across = is_alone ? callback.lies_across() : inner_ > 1;
    callback.walk(is_across);
    if (is_across) return Neighbours::batch;
    return is_alone || are_items ? Neighbours::items : Neighbours::positions;
}

std::uint64_t PassKernel::parts() const {
    return (pass_.index == 0 ? pass_.whole() : pass_.whole() / pass_.lengths[0] * pass_.kept_of_first()) /
           pass_.length();
}

std::uint64_t PassKernel::twiddle_count() const {
    return stages_.back().twiddles_at + (stages_.back().radix - 1) * stages_.back().span;
}

std::uint64_t PassKernel::held_items(std::span<const Stage> stages) const {
    std::uint64_t most = 0;
    for (const Stage& stage : stages)
        most = std::max(most, divide_up(tile_lines_ * size_ / stage.radix, group_) * stage.radix);
    return most;
}

// Bluestein's second transform takes the radices in reverse, so that it starts with the items that a
// work-item has from the first.
void PassKernel::plan_stages() {
    Factors radices = radices_of(size_, context_.tuning()[fft_tuning::radix]);
    for (int turn = 0; turn < (is_bluestein() ? 2 : 1); ++turn, std::ranges::reverse(radices)) {
        std::uint64_t span = 1;
        for (const std::uint64_t radix : radices) {
            stages_.push_back({radix, span, stages_.empty() ? 0 : twiddle_count()});
            span *= radix;
        }
    }
}

void PassKernel::plan_gpu_tile() {
    const Tuning& tuning = context_.tuning();
    const std::uint64_t team = size_ / stages_[0].radix;
    const std::uint64_t bytes = size_ * dtype_.size();
    const std::uint64_t most_bytes = most_gpu_tile_bytes(context_);
    const bool has_columns = reads_ != Neighbours::items || writes_ != Neighbours::items;
    tile_lines_ = std::bit_ceil(divide_up(tuning[fft_tuning::group_size], team));
    if (has_columns) {
        // A tile that fills a compute unit alone leaves it idle while it loads.
        const std::uint64_t wide =
            std::min(tuning[fft_tuning::column_bytes] / dtype_.size(), most_bytes / 2 / bytes);
        tile_lines_ = std::max({tile_lines_, std::bit_floor(wide), line_bytes / dtype_.size()});
    }
    const std::uint64_t padded = size_ + size_ / 8;
    for (;; tile_lines_ /= 2) {
        // The same items of neighbouring lines lie in different banks.
        const std::uint64_t banks = 128 / dtype_.size();
        pitch_ =
            has_columns && tile_lines_ < banks ? round_up(padded, banks) + banks / tile_lines_ : padded | 1;
        if (tile_lines_ == 1 || (tile_lines_ * bytes <= most_bytes &&
                                 tile_lines_ * pitch_ * dtype_.size() <= context_.most_local_bytes()))
            break;
    }
    const std::uint64_t butterflies = tile_lines_ * team;
    const std::uint64_t largest = tuning[fft_tuning::largest_group];
    group_ = std::min(round_up(divide_up(butterflies, divide_up(butterflies, largest)), 32), largest);
}

void PassKernel::plan_cpu_tile() {
    const Tuning& tuning = context_.tuning();
    constexpr std::uint64_t least_vectors = 256;  // which hide the cost of a group
    const bool has_columns = reads_ != Neighbours::items || writes_ != Neighbours::items;
    const std::uint64_t wanted =
        std::max(has_columns ? tuning[fft_tuning::column_bytes] / line_bytes : 1, least_vectors / size_);
    pitch_ = size_ + 1;
    const std::uint64_t room = std::min(settings::declared_local_bytes(tuning, context_.info()),
                                        3 * tuning[fft_tuning::tile_bytes]) /
                               (pitch_ * line_bytes);
    tile_lines_ = std::max<std::uint64_t>(std::min(wanted, room - 1), 1) * (line_bytes / dtype_.size());
}

void PassKernel::build() {
    const bool is_narrow = std::max(callbacks_.load().body.count, callbacks_.store().body.count) <
                           context_.tuning()[settings::wide_positions_from] / 4;
    const std::string macros =
        fmt::format("#define POSITION {}\n#define HAS_INNER {:d}\n#define READS {}\n#define WRITES {}\n",
                    is_narrow ? "uint" : "ulong", inner_ > 1 && pass_.lengths.size() > 1,
                    static_cast<int>(reads_), static_cast<int>(writes_));
    const std::string key =
        fmt::format("{}{} {} {} {}", macros, dtype_.size(), static_cast<int>(pass_.spectrum), pass_.index,
                    fmt::join(pass_.lengths, " "));
    const std::uint64_t registers =
        context_.tuning()[fft_tuning::registers] * divide_up(held_items(stages_) * dtype_.size(), 128);
    kernel_ = callbacks_.kernel(
        key, "clave_fft", [&] { return macros + source(); }, {},
        std::min<std::uint64_t>({registers, 65536 / round_up(group_, 128) / 8 * 8, 255}));
    if (BuildAhead::rehearsing() == nullptr) kernel_->keep_table([this] { return table(); });
}

void PassKernel::launch(const PartFactors& factors) const {
    Launch call(kernel_);
    call.describe([&] { return callbacks_.work(); });
    callbacks_.add_arguments(call);
    call.arg(lines_).arg(inner_).arg(callbacks_.load().batch_run()).arg(callbacks_.store().batch_run());
    for (const auto& [real, imaginary] : {factors.before, factors.after}) {
        if (dtype_ == ScalarType::complex64) {
            call.arg(std::array{static_cast<float>(real), static_cast<float>(imaginary)});
        } else {
            call.arg(std::array{real, imaginary});
        }
    }
    call.run(divide_up(lines_, tile_lines_), group_);
}

}  // namespace clave::detail
