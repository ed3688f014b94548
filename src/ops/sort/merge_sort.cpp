// The stable sort with the user's comparison: short runs are sorted, then merged in pairs, back and forth
// between the user's arrays and one spare copy.

#include "codegen/tuning.hpp"
#include "core/embedded.hpp"
#include "core/math.hpp"
#include "graph/user_function.hpp"
#include "ops/operands.hpp"
#include "ops/reduce/tuning.hpp"
#include "ops/sequence.hpp"
#include "ops/sort/sort.hpp"
#include "runtime/settings.hpp"
#include "types/types.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

namespace clave::detail {
namespace {

/// Keys, and their values if they have any.
struct Items {
    AnyView keys;
    AnyView values{};

    bool has_values() const { return values.size() != 0; }
    std::uint64_t value_size() const { return has_values() ? values.dtype().size() : 0; }

    Items spare() const {
        const auto like = [](const AnyView& view) -> AnyView {
            return AnyArray::uninitialized(view.device(), view.dtype(), view.size());
        };
        return {like(keys), has_values() ? like(values) : AnyView()};
    }
};

std::string word_name(std::uint64_t bytes) {
    return bytes == 16 ? "uint4" : opencl_name(integer_type(bytes, false));
}

/// How many times runs of one length merge before they are one.
int merge_levels(std::uint64_t runs) { return static_cast<int>(std::bit_width(runs - 1)); }

class MergeSort {
public:
    MergeSort(std::string_view operation, Items items, const UserFunction& less)
        : operation_(operation),
          items_(std::move(items)),
          less_(less),
          context_(storage_of(items_.keys, operation).context()),
          count_(items_.keys.size()),
          key_size_(items_.keys.dtype().size()),
          sequence_(operation, items_.keys.device(), count_, {{"key", items_.keys}}, 1) {}

    void run() const { context_.tuning().gpu_shape ? run_on_gpu() : run_on_cpu(); }

private:
    void run_on_cpu() const {
        // A piece and its copy fit a core's own cache. Shorter ones give each core several, but cost
        // launches.
        const std::uint64_t item_words = divide_up(key_size_ + items_.value_size(), 4);
        const std::uint64_t longest = std::bit_floor(
            std::max<std::uint64_t>(context_.tuning()[elementwise_tuning::per_group] / item_words, 16));
        const std::uint64_t share = divide_up(count_, 4 * std::uint64_t{context_.info().compute_units});
        const std::uint64_t piece =
            std::min(std::clamp(std::bit_ceil(share), std::max<std::uint64_t>(longest / 16, 2), longest),
                     std::bit_ceil(count_));

        const KernelPtr merge = kernel("clave_merge_sort", {}, {"ops/sort/merge_cpu.cl"});
        Items from = items_;
        Items to = items_.spare();
        const std::uint32_t pairs_in_place = merge_levels(count_) % 2;
        const auto pass = [&](std::uint64_t width) {
            Launch launch(merge);
            launch.describe([&] { return moving(width == 1 ? "tiles" : "merge"); });
            add_items(launch, from, to).arg(piece).arg(width).arg(pairs_in_place);
            launch.run(divide_up(count_, piece), 1);
        };
        pass(1);
        if ((merge_levels(piece) + pairs_in_place) % 2 != 0) std::swap(from, to);
        for (std::uint64_t width = piece; width < count_; width *= 2) {
            pass(width);
            std::swap(from, to);
        }
    }

    void run_on_gpu() const {
        const Tuning& tuning = context_.tuning();
        const std::uint64_t group = tuning[reduce_tuning::group_size];
        // A work-item's keys fit 16 registers. An odd number of them spreads neighbours over the banks.
        const std::uint64_t per_item = (std::clamp<std::uint64_t>(64 / key_size_, 1, 16) - 1) | 1;
        // In local memory a key has two 16-bit places, and its work-item a third.
        const std::uint64_t merger_bytes = per_item * (key_size_ + 4) + 2;
        const std::uint64_t mergers =
            std::clamp<std::uint64_t>(tuning[settings::local_bytes] / merger_bytes, 1, group);
        const std::uint64_t tile = std::bit_floor(mergers) * per_item;
        const std::uint64_t tiles = divide_up(count_, tile);

        const DType dtype = items_.keys.dtype();
        const auto step = [&](const char* name, std::string_view macro) -> KernelPtr {
            const std::string word =
                dtype.is_number() ? "KEY_TYPE" : word_name(std::gcd(key_size_, std::uint64_t{16}));
            return kernel(name,
                          fmt::format("#define {}\n#define GROUP {}\n#define TILE {}\n#define PER_ITEM {}\n"
                                      "#define WORD_TYPE {}\n",
                                      macro, group, tile, per_item, word),
                          {"ops/sort/merge_tile_gpu.cl", "ops/sort/merge_gpu.cl"});
        };
        const KernelPtr sort_tiles = step("clave_sort_tiles", "SORT_TILES");
        if (tiles == 1) {
            Launch launch(sort_tiles);
            launch.describe([this] { return moving("tiles"); });
            return add_items(launch, items_, items_).arg(cl_mem{}).run(1, group);
        }
        const KernelPtr find_splits = step("clave_find_splits", "FIND_SPLITS");
        const KernelPtr merge_tiles = step("clave_merge_tiles", "MERGE_TILES");
        const Buffer splits = context_.pool().allocate((1 + tiles) * sizeof(std::uint64_t));
        Items from = items_;
        Items to = items_.spare();
        // The tiles go to the side from which the last pass ends in the user's arrays.
        if (merge_levels(tiles) % 2 != 0) std::swap(from, to);
        {
            Launch launch(sort_tiles);
            launch.describe([this] { return moving("tiles"); });
            add_items(launch, items_, from).arg(splits.get()).run(tiles, group);
        }
        for (std::uint64_t run_tiles = 1; run_tiles < tiles; run_tiles *= 2) {
            const auto pass = [&](const KernelPtr& each, std::uint64_t groups) {
                Launch launch(each);
                launch.describe([&] {
                    return each == merge_tiles ? moving("merge")
                                               : Work{step_title(operation_, "find splits")};
                });
                add_items(launch, from, to).arg(splits.get()).arg(run_tiles).run(groups, group);
            };
            pass(find_splits, divide_up(tiles, group));
            pass(merge_tiles, tiles);
            std::swap(from, to);
        }
    }

    /// For a trace of a kernel that moves every item.
    Work moving(std::string_view step) const {
        return {step_title(operation_, step), 2 * count_ * (key_size_ + items_.value_size())};
    }

    /// `macros` follow from the key's type and the device, so they need not tell kernels apart.
    KernelPtr kernel(const char* name, const std::string& macros,
                     std::initializer_list<std::string_view> files) const {
        const auto source = [&] {
            std::string text =
                fmt::format("{}#define LESS(a, b) ({}(a, b) != 0)\n", macros, wrapper_name(less_, 1));
            if (items_.has_values())
                text += fmt::format("#define VALUE_TYPE {}\n", word_name(items_.value_size()));
            text += embedded("ops/sort/merge_common.cl");
            for (const std::string_view file : files) text += embedded(file);
            return text;
        };
        return sequence_.kernel(std::to_string(items_.value_size()), name, source, {.function = &less_});
    }

    /// Passes the arguments for SORT_PARAMETERS.
    Launch& add_items(Launch& launch, const Items& from, const Items& to) const {
        launch.arg(count_);
        for (const Items* side : {&from, &to}) add_array(launch, side->keys, Use::write, operation_);
        if (!items_.has_values()) return launch;
        for (const Items* side : {&from, &to}) add_array(launch, side->values, Use::write, operation_);
        return launch;
    }

    std::string_view operation_;
    Items items_;
    const UserFunction& less_;
    Context& context_;
    std::uint64_t count_;
    std::uint64_t key_size_;
    Sequence sequence_;  ///< declares the key's type and the comparison
};

}  // namespace

void merge_sort(std::string_view operation, const AnyView& keys, const AnyView* values,
                const UserFunction& less) {
    MergeSort(operation, {keys, values != nullptr ? *values : AnyView()}, less).run();
}

}  // namespace clave::detail
