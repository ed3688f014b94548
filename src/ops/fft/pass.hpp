#pragma once

// One kernel of a transform. It reads lines, transforms them on chip, and writes them.
//
// An axis that is too long for that takes several, by decimation in time. The first writes its lines in
// digit-reversed order, so that each later one turns its items by twiddles and writes them where it read
// them. Of real items the first keeps half of each line, and the last finds the rest by symmetry.

#include "ops/callbacks.hpp"
#include "ops/fft/factors.hpp"

namespace clave::detail {

class Context;

/// What the transform along an axis gives.
enum class Spectrum : std::uint8_t {
    whole,
    half,     ///< of real items, up to the middle
    hartley,  ///< of real items, each real part less its imaginary one
};

ChipLimits chip_limits(Context& context, DType dtype);

struct Pass {
    std::uint64_t length() const { return lengths[index]; }
    /// Of the transforms that the passes before this one have made, or before another.
    std::uint64_t done(std::size_t pass) const;
    std::uint64_t whole() const { return done(lengths.size()); }
    bool is_last() const { return index + 1 == lengths.size(); }
    /// Whether it writes each item where it read it.
    bool may_be_in_place() const {
        return (index != 0 || is_last()) && (spectrum == Spectrum::whole || !is_last());
    }
    /// How many of a first pass's results for each line are kept.
    std::uint64_t kept_of_first() const;
    /// Along the axis.
    std::uint64_t written_extent() const;

    int axis;
    Factors lengths;  ///< of all passes along that axis
    std::size_t index;
    Spectrum spectrum;
};

/// What each part of an item is multiplied by as it is read, and as it is written.
struct PartFactors {
    std::array<double, 2> before{1, 1};
    std::array<double, 2> after{1, 1};
};

class PassKernel {
public:
    /// `dtype` is the complex type that it reads.
    PassKernel(std::string_view operation, const Device& device, DType dtype, const Pass& pass, Callback load,
               Callback store);

    /// In a rehearsal it only starts the build.
    void build();
    void launch(const PartFactors& factors) const;

    /// What lies side by side in memory: a line's items, or lines that are neighbours along the axis or in
    /// the batch.
    enum class Neighbours : std::uint8_t { items, positions, batch };

    struct Stage {
        std::uint64_t radix;
        std::uint64_t span;  ///< of the transforms that it joins
        std::uint64_t twiddles_at = 0;
    };

private:
    Neighbours neighbours_in(Callback& callback, bool are_items) const;
    void plan_stages();
    void plan_gpu_tile();
    void plan_cpu_tile();
    std::string geometry() const;
    std::string gpu_steps() const;
    std::string cpu_steps() const;
    std::string source() const;
    std::string table() const;
    bool is_bluestein() const { return size_ != pass_.length(); }
    std::uint64_t parts() const;
    std::uint64_t twiddle_count() const;
    /// By a GPU's work-item, at most.
    std::uint64_t held_items(std::span<const Stage> stages) const;

    Context& context_;
    DType dtype_;
    Pass pass_;
    std::uint64_t size_;
    std::uint64_t inner_ = 1;  ///< items between neighbours along the axis, in row-major order
    std::uint64_t lines_ = 0;
    Neighbours reads_;
    Neighbours writes_;
    Callbacks callbacks_;
    std::vector<Stage> stages_;
    std::uint64_t tile_lines_ = 1;
    std::uint64_t group_ = 1;
    std::uint64_t pitch_ = 0;
    KernelPtr kernel_;
};

}  // namespace clave::detail
