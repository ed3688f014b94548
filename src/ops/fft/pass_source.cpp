// The source and the table of a pass. Lengths are constants in it, so that its loops unroll.

#include "core/embedded.hpp"
#include "ops/fft/butterflies.hpp"
#include "ops/fft/pass.hpp"
#include "ops/fft/roots.hpp"
#include "runtime/context.hpp"

#include <fmt/format.h>

#include <bit>
#include <set>

namespace clave::detail {
namespace {

int fine_bits(std::uint64_t period) { return static_cast<int>(std::bit_width(period) / 2); }

/// Where the first pass writes a line. Its number has a digit for each later pass, which it puts in reverse.
std::string reversed_digits(const Pass& pass) {
    Lines terms{"0"};
    for (std::size_t later = 1; later < pass.lengths.size(); ++later) {
        terms.push_back(fmt::format("(part) / (POSITION){} % {} * (POSITION){}",
                                    pass.whole() / pass.done(later + 1), pass.lengths[later],
                                    pass.done(later) / pass.lengths[0]));
    }
    return fmt::format("({})", fmt::join(terms, " + "));
}

}  // namespace

std::string PassKernel::geometry() const {
    const std::uint64_t done = pass_.done(pass_.index);
    const bool is_single = dtype_ == ScalarType::complex64;
    return fmt::format(
        "#define PART {}\n#define PARTS_IN_VECTOR {}\n#define LENGTH {}\n#define SIZE {}\n"
        "#define WHOLE (POSITION){}\n#define PARTS (POSITION){}\n#define IS_FIRST {:d}\n#define DONE "
        "(POSITION){}\n"
        "#define FIRST_LENGTH {}\n#define FIRST_KEPT {}\n#define REVERSED(part) {}\n#define SPECTRUM {}\n"
        "#define CHIRP_AT {}\n#define ROOTS_AT {}\n#define FINE_BITS {}\n"
        "#define LINES {}\n#define PITCH {}\n#define GROUP {}\n",
        is_single ? "float" : "double", context_.tuning().gpu_shape ? 2 : (is_single ? 16 : 8),
        pass_.length(), size_, pass_.whole(), parts(), pass_.index == 0, done, pass_.lengths[0],
        pass_.kept_of_first(), reversed_digits(pass_),
        static_cast<int>(pass_.is_last() ? pass_.spectrum : Spectrum::whole), twiddle_count(),
        twiddle_count() + (is_bluestein() ? pass_.length() + size_ : 0), fine_bits(done * pass_.length()),
        tile_lines_, pitch_, group_);
}

std::string PassKernel::gpu_steps() const {
    using fmt::format;
    // Where too few neighbours would read or write side by side, a stage of radix 1 does that for them.
    const auto needs_copy = [this](Neighbours side, const Stage& stage) {
        return side == Neighbours::items && size_ / stage.radix < 4;
    };
    std::vector<Stage> stages = stages_;
    if (needs_copy(reads_, stages.front())) stages.insert(stages.begin(), {1, 1});
    if (needs_copy(writes_, stages.back()) || (stages.size() == 1 && writes_ == Neighbours::items))
        stages.push_back({1, size_});
    const auto layout = [&](std::size_t i) {
        return format("{}, {:d}", stages[i].radix, (i == 0 ? reads_ : writes_) != Neighbours::items);
    };

    Lines steps{format("READ_LINES({})", layout(0))};
    for (std::size_t i = 0; i < stages.size(); ++i) {
        const auto [radix, span, twiddles_at] = stages[i];
        if (radix > 1) steps.push_back(format("BUTTERFLIES({}, {}, {})", layout(i), span, twiddles_at));
        if (i + 1 == stages.size()) break;
        if (radix * span == size_ && stages[i + 1].radix > 1) {
            steps.push_back(format("FILTER({})", layout(i)));
            continue;
        }
        // Neighbours write a radix apart at first, which would be in few banks.
        const bool is_padded = span == 1 && radix % 2 == 0 && radix >= 8 && radix < size_;
        if (i != 0) steps.emplace_back("barrier(CLK_LOCAL_MEM_FENCE);");
        steps.push_back(
            format("EXCHANGE({}, {}, {}, {})", layout(i), span, layout(i + 1), is_padded ? radix : size_));
    }
    steps.push_back(format("WRITE_LINES({})", layout(stages.size() - 1)));
    return format("#define HELD {}\n{}", held_items(stages), define("STEPS", steps));
}

// Stages take turns between two buffers. A transform's last can work in place, so it always ends in `own`.
std::string PassKernel::cpu_steps() const {
    Lines steps;
    std::string_view from = "own";
    for (const auto& [radix, span, twiddles_at] : stages_) {
        if (span == 1 && !steps.empty()) steps.emplace_back("FILTER");
        const std::string_view to = from == "own" && radix * span != size_ ? "spare" : "own";
        steps.push_back(fmt::format("STAGE({}, {}, {}, {}, {})", radix, span, twiddles_at, from, to));
        from = to;
    }
    return define("STEPS", steps);
}

std::string PassKernel::source() const {
    const bool gpu_shape = context_.tuning().gpu_shape;
    std::string text = geometry();
    text += embedded("ops/fft/pass.cl");
    std::set<std::uint64_t> radices;
    for (const Stage& stage : stages_) {
        if (radices.insert(stage.radix).second) text += butterfly_source(stage.radix, dtype_);
    }
    text += gpu_shape ? gpu_steps() : cpu_steps();
    return text += embedded(gpu_shape ? "ops/fft/pass_gpu.cl" : "ops/fft/pass_cpu.cl");
}

std::string PassKernel::table() const {
    Roots roots;
    for (const Stage& stage : stages_) add_twiddles(roots, stage.radix, stage.span);
    if (is_bluestein()) add_chirp(roots, pass_.length(), size_);
    if (const std::uint64_t period = pass_.done(pass_.index + 1); pass_.index != 0)
        add_two_levels(roots, period, fine_bits(period));
    return rounded_bytes(roots, dtype_);
}

}  // namespace clave::detail
