// Compression and its kin: their checks, and how a result gets just the room that it needs.

#include <clave/indexing.hpp>
#include <clave/select.hpp>

#include "evaluate/evaluate.hpp"
#include "ops/checks.hpp"
#include "ops/operands.hpp"
#include "ops/scan/single_pass.hpp"
#include "ops/sort/sort.hpp"
#include "registry/entry.hpp"
#include "tuning/mesa.hpp"
#include "types/types.hpp"

#include <functional>
#include <vector>

namespace clave {
namespace detail {
namespace {

/// Up to this size, room for every item costs less than a launch that counts.
constexpr std::uint64_t uncounted_bytes = 256 << 10;

using Views = std::vector<AnyView>;

/// A checked operation with one or two results of one unknown length.
struct Selection {
    std::string_view name;
    Device device;
    std::uint64_t most = 0;
    std::vector<DType> dtypes;
    // These are not set where there are no items.
    std::function<std::uint64_t()> count{};
    /// Fills contiguous targets that have enough room, and gives the length.
    std::function<std::uint64_t(const Views&)> write{};
};

std::vector<AnyArray> into_new(const Selection& selection) {
    const bool is_small =
        selection.most * std::max(selection.dtypes.front().size(), selection.dtypes.back().size()) <=
        uncounted_bytes;
    std::uint64_t length = is_small ? selection.most : selection.count();
    std::vector<AnyArray> results;
    results.reserve(selection.dtypes.size());
    for (const DType dtype : selection.dtypes)
        results.push_back(AnyArray::uninitialized(selection.device, dtype, length));
    if (length != 0) length = selection.write(Views(results.begin(), results.end()));
    for (AnyArray& result : results) result.resize(length);
    return results;
}

std::uint64_t into(const Views& targets, const std::function<Selection()>& select) {
    for (const AnyView& target : targets) {
        if (target.is_writable() && target.device()) begin_write(target, "selecting");
    }
    const Selection selection = select();
    std::uint64_t room = UINT64_MAX;
    for (std::size_t i = 0; i < targets.size(); ++i) {
        require_fit(selection.name, targets[i], selection.device, selection.dtypes[i]);
        if (targets[i].shape().rank() != 1)
            fail("{}: the output has shape {}, and must have rank 1", selection.name, targets[i].shape());
        room = std::min(room, targets[i].size());
    }
    if (targets.size() > 1 && share_items(targets[0], targets[1]))
        fail("{}: the two outputs overlap", selection.name);
    if (selection.most == 0) return 0;
    std::uint64_t length = room < selection.most ? selection.count() : selection.most;
    if (length > room)
        fail("{}: the result has {} items, but the output only {}", selection.name, length, room);
    if (length == 0) return 0;

    if (std::ranges::all_of(targets, &AnyView::is_contiguous)) return selection.write(targets);
    // Only the start of a target may be written, so a schedule cannot be given it before the length is known.
    const std::vector<AnyArray> dense = into_new(selection);
    const StepwiseWrite stepwise;
    for (std::size_t i = 0; i < targets.size(); ++i) targets[i].slice(0, dense[i].size()).assign(dense[i]);
    return dense[0].size();
}

AnyExpr positions_of(const AnyExpr& values) {
    return make_expr(position_node(values.device(), values.shape()));
}

std::uint64_t count_marks(const SinglePass& pass, const Device& device) {
    return pass.compress(AnyArray(device, DType()));
}

Selection marked(std::string_view name, const AnyExpr& values, const Marks& marks) {
    Selection selection{name, values.device(), values.shape().size(), {values.dtype()}};
    if (selection.most == 0) return selection;
    const std::uint64_t bytes = values.dtype().size();
    const bool by_position =
        bytes > largest_compressed_item || spoils_in_local_memory(selection.device.info(), bytes);
    const SinglePass pass(name, by_position ? positions_of(values) : values, marks);
    selection.count = [pass, device = selection.device] { return count_marks(pass, device); };
    selection.write = [pass](const Views& targets) { return pass.compress(targets[0]); };
    if (!by_position) return selection;
    selection.write = [=](const Views& targets) {
        const AnyArray positions = std::move(into_new(marked(name, positions_of(values), marks))[0]);
        gather(values.reshape(values.shape().size()), positions, out(targets[0].slice(0, positions.size())));
        return positions.size();
    };
    return selection;
}

void require_pair(std::string_view name, std::string_view what, const AnyExpr& first, const AnyExpr& values) {
    require_array(name, first);
    require_array(name, values);
    require_same_device(name, first.device(), values.device());
    if (first.shape() != values.shape())
        fail("{}: the {} shape {}, but the values have {}", name, what, first.shape(), values.shape());
}

Marks changes_of(std::string_view name, const AnyExpr& keys) {
    require_array(name, keys);
    if (keys.dtype().size() > largest_scanned_item)
        fail("{}: a key has at most {} bytes, not {}", name, largest_scanned_item, keys.dtype().size());
    return {Marks::Kind::keys, keys};
}

Selection compression(const AnyExpr& mask, const AnyExpr& values) {
    require_pair("compress", "mask has", mask, values);
    if (!mask.dtype().is_number())
        fail("compress: the mask comes first and is of numbers, not of {}", mask.dtype());
    return marked("compress", values, {Marks::Kind::flags, mask});
}

Selection first_of_runs(const AnyExpr& values, std::string_view name = "unique_consecutive") {
    return marked(name, values, changes_of(name, values));
}

AnyExpr sorted_numbers(const AnyExpr& values) {
    require_array("unique", values);
    if (!values.dtype().is_number()) {
        fail("unique: items of {} have no order; sort them with a comparison, then use unique_consecutive",
             values.dtype());
    }
    return sort_call({values.reshape(values.shape().size())}, Order::ascending).run();
}

Selection reduced_runs(const AnyExpr& keys, const AnyExpr& given, const Combiner& combine) {
    constexpr std::string_view name = "reduce_by_key";
    require_pair(name, "keys have", keys, given);
    const Marks marks = changes_of(name, keys);
    auto [combination, values] = check_combiner(name, combine, given);
    const DType dtype =
        combine.function ? values.dtype() : reduced_type(combine.reduction, values.dtype(), {});
    if (!combine.function) values = values.cast(computed_type(dtype));
    Selection selection{name, keys.device(), keys.shape().size(), {keys.dtype(), dtype}};
    if (selection.most == 0) return selection;
    const SinglePass pass(name, values, marks, combination, {});
    selection.count = [=] { return count_marks(SinglePass(name, positions_of(keys), marks), keys.device()); };
    selection.write = [pass](const Views& targets) { return pass.reduce_runs(targets[0], targets[1]); };
    return selection;
}

/// What `select` makes, or the part of the output that it fills.
AnyView selected(const Arguments& given, auto select) {
    const AnyView* target = given.target();
    return target != nullptr ? target->slice(0, select(Out<AnyView>{*target})) : AnyView(select());
}

Results runs_of(const Arguments& given) {
    const AnyExpr keys = given.array("keys");
    const AnyExpr values = given.array("values");
    if (!given.has("out_keys") && !given.has("out_values")) {
        Runs<AnyArray, AnyArray> runs = reduce_by_key(keys, values, given.combiner("combine"));
        return {runs.keys, runs.values};
    }
    if (given.target(0) == nullptr || given.target(1) == nullptr)
        fail("reduce_by_key: give outputs for both the keys and the values, or for neither");
    const std::uint64_t count =
        reduce_by_key(keys, values, given.combiner("combine"), {*given.target(0)}, {*given.target(1)});
    return {given.target(0)->slice(0, count), given.target(1)->slice(0, count)};
}

const Entry compress_entry(
    {"compress", "mask, values, *, out=None",
     "The values where the mask, of the same shape, is not zero. With `out`, a view of the part filled."},
    [](Arguments& given) {
        return selected(
            given, [&](auto... to) { return compress(given.array("mask"), given.array("values"), to...); });
    });

const Entry unique_entry(
    {"unique", "values, *, out=None",
     "Each different number once, in ascending order. With `out`, a view of the part filled."},
    [](Arguments& given) {
        return selected(given, [&](auto... to) { return unique(given.array("values"), to...); });
    });

const Entry unique_consecutive_entry(
    {"unique_consecutive", "values, *, out=None",
     "The first item of each run of equal neighbours. With `out`, a view of the part filled."},
    [](Arguments& given) {
        return selected(given, [&](auto... to) { return unique_consecutive(given.array("values"), to...); });
    });

const Entry reduce_by_key_entry(
    {"reduce_by_key", "keys, values, combine|op=None, *, out_keys=None, out_values=None",
     "Each run of equal keys: its key, and its values combined, by default by `sum`. With outputs, views of "
     "the parts filled."},
    runs_of);

}  // namespace
}  // namespace detail

using detail::into;
using detail::into_new;

AnyArray compress(const AnyExpr& mask, const AnyExpr& values) {
    return std::move(into_new(detail::compression(mask, values))[0]);
}

std::uint64_t compress(const AnyExpr& mask, const AnyExpr& values, const Out<AnyView>& result) {
    return into({result.target}, [&] { return detail::compression(mask, values); });
}

AnyArray unique(const AnyExpr& values) {
    return std::move(into_new(detail::first_of_runs(detail::sorted_numbers(values), "unique"))[0]);
}

std::uint64_t unique(AnyExpr values, const Out<AnyView>& result) {
    values = detail::sorted_numbers(values);
    return into({result.target}, [&] { return detail::first_of_runs(values, "unique"); });
}

AnyArray unique_consecutive(const AnyExpr& values) {
    return std::move(into_new(detail::first_of_runs(values))[0]);
}

std::uint64_t unique_consecutive(const AnyExpr& values, const Out<AnyView>& result) {
    return into({result.target}, [&] { return detail::first_of_runs(values); });
}

Runs<AnyArray, AnyArray> reduce_by_key(const AnyExpr& keys, const AnyExpr& values, const Combiner& combine) {
    std::vector<AnyArray> results = into_new(detail::reduced_runs(keys, values, combine));
    return {std::move(results[0]), std::move(results[1])};
}

std::uint64_t reduce_by_key(const AnyExpr& keys, const AnyExpr& values, const Combiner& combine,
                            const Out<AnyView>& run_keys, const Out<AnyView>& run_values) {
    return into({run_keys.target, run_values.target},
                [&] { return detail::reduced_runs(keys, values, combine); });
}

}  // namespace clave
