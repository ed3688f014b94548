#include <clave/histogram.hpp>
#include <clave/reduce.hpp>

#include "evaluate/evaluate.hpp"
#include "ops/checks.hpp"
#include "ops/histogram/count.hpp"
#include "ops/histogram/tuning.hpp"
#include "ops/invocation.hpp"
#include "ops/operands.hpp"
#include "registry/entry.hpp"
#include "types/types.hpp"

#include <vector>

namespace clave {
namespace detail {
namespace {

using Counts = Array<std::int64_t>;

/// How many bins `bincount` tries on a small input, rather than look for its largest item first.
constexpr std::uint64_t guessed_length = 1024;

void require_real(std::string_view operation, DType dtype) {
    if (dtype.is_complex())
        fail("{}: bins hold real numbers, not {}; take real, imag or abs first", operation, dtype);
}

/// Halves are counted as floats.
AnyExpr countable(const AnyExpr& items) {
    return items.dtype().is_half() ? items.cast(ScalarType::float32) : items;
}

Device checked_device(std::string_view operation, const AnyExpr& values) {
    require_numbers(operation, values);
    require_real(operation, values.dtype());
    return device_of(operation, values, "values");
}

/// Checks the operands, and gives how many bins the edges make.
std::uint64_t bins_between(const AnyExpr& values, const AnyExpr& edges) {
    const Device device = checked_device("histogram", values);
    if (node_of(edges, "histogram")->is_plain_number)
        fail("histogram: a number of bins needs a range too, as in histogram(values, bins, low, high)");
    require_numbers("histogram", edges);
    require_real("histogram", edges.dtype());
    require_same_device("histogram", device, edges.device());
    if (edges.shape().rank() != 1 || edges.shape().size() == 0)
        fail("histogram: the edges must be a vector of one item or more, but have shape {}", edges.shape());
    return edges.shape().size() - 1;
}

std::vector<Exact> download_exactly(const AnyView& numbers) {
    const DType dtype = numbers.dtype();
    std::vector<std::byte> bytes(numbers.size() * dtype.size());
    numbers.copy_to(bytes);
    std::vector<Exact> exact(numbers.size());
    for (std::size_t i = 0; i < exact.size(); ++i)
        exact[i] = to_exact(Number(dtype, &bytes[i * dtype.size()]));
    return exact;
}

/// The operands are the values, and the edges if the binning's are given.
Invocation count_call(std::string_view name, const Binning& binning, std::vector<AnyExpr> operands) {
    const auto run = [name, binning](auto given, auto results) {
        count_into(name, results[0], given[0], binning,
                   {given.size() > 1 ? view_of(given[1], name) : AnyView()});
    };
    return {{.name = name,
             .results = {{ScalarType::int64, binning.bins}},
             .run = run,
             .fuses = true,
             .splits = {{{Split::items, Split::whole}, Split::summed}}},
            std::move(operands)};
}

/// Checks the operands of `bincount`, and gives the items as integers.
AnyExpr checked_integers(const AnyExpr& values, Index min_length) {
    checked_device("bincount", values);
    if (values.dtype().is_float())
        fail("bincount: items must be integers, not {}; cast them, or use histogram", values.dtype());
    if (min_length.value() < 0)
        fail("bincount: min_length must not be negative, but is {}", min_length.value());
    checked_bins("bincount", min_length.value());
    return values.dtype() == ScalarType::boolean ? values.cast(ScalarType::uint8) : values;
}

/// One more than the largest item. Refuses a negative item, and one that is not below `end`.
std::uint64_t needed_length(const AnyExpr& values, std::int64_t end) {
    if (values.shape().size() == 0) return 0;
    // Seen as unsigned, a negative item is larger than all others, so one reduction finds both.
    const DType dtype = values.dtype();
    const Number most = reduction(values.cast(integer_type(dtype.size(), false)), Reduction::max).item();
    const Exact largest = to_exact(Number(dtype, most.data()));
    if (largest >= 0 && largest < end) return static_cast<std::uint64_t>(largest) + 1;

    const Offender bad = first_outside(values, 0, end).value();
    if (to_exact(bad.value) < 0)
        fail("bincount: item {} at position {} is negative", bad.value, bad.position);
    fail("bincount: item {} at position {} is out of range for {}length {}", bad.value, bad.position,
         end == UINT32_MAX ? "the greatest " : "", end);
}

/// Counts into a new array of so many bins, unless some item may lie outside them.
std::optional<Counts> try_length(const AnyExpr& values, std::uint64_t length) {
    if (length == 0) return std::nullopt;
    Counts counts = Counts::uninitialized(values.device(), length);
    const StatusFlags outside(context_of(values.device(), "bincount"));
    const PrivateWrite private_write;
    count_into("bincount", counts, values, unit_bins(values.dtype(), checked_bins("bincount", length)),
               {.outside = &outside});
    if (outside.raised().any()) return std::nullopt;
    return counts;
}

Invocation count_integers(const AnyExpr& integers, std::uint64_t length) {
    const std::uint32_t bins = checked_bins("bincount", length);
    return count_call("bincount", bins != 0 ? unit_bins(integers.dtype(), bins) : Binning(), {integers});
}

bool is_small(const AnyExpr& values) {
    return values.shape().size() <=
           context_of(values.device(), "bincount").tuning()[histogram_tuning::one_group_items];
}

Invocation histogram_call(const AnyExpr& values, Index bins, const Number& low, const Number& high) {
    checked_device("histogram", values);
    if (bins.value() < 1) fail("histogram: there must be at least one bin, not {}", bins.value());
    const auto bound = [](const Number& number) {
        require_real("histogram", number.dtype());
        return number.dtype().is_half() ? round_to(number, ScalarType::float32) : number;
    };
    const AnyExpr items = countable(values);
    const Binning even =
        even_bins(items.dtype(), checked_bins("histogram", bins.value()), bound(low), bound(high));
    if (!values.dtype().is_half()) return count_call("histogram", even, {items});

    // As in NumPy, the edges are rounded to the items' type.
    const double margin = low.to_double() == high.to_double() ? 0.5 : 0;
    const double first = low.to_double() - margin;
    const double last = high.to_double() + margin;
    std::vector<float> edges;
    for (std::uint32_t i = 0; i <= even.bins; ++i) {
        const double edge = i == even.bins ? last : first + i * ((last - first) / even.bins);
        edges.push_back(static_cast<float>(round_to(edge, values.dtype().scalar()).to_double()));
    }
    const AnyView stored = AnyArray::uninitialized(values.device(), ScalarType::float32, edges.size());
    stored.copy_from(std::as_bytes(std::span(edges)));
    return count_call("histogram", given_bins(items.dtype(), std::vector<Exact>(edges.begin(), edges.end())),
                      {items, stored});
}

/// Waits to check the edges.
Invocation histogram_call(const AnyExpr& values, const AnyExpr& edges) {
    if (bins_between(values, edges) == 0) return count_call("histogram", {}, {values});
    context_of(values.device(), "histogram").require_support("histogram", edges.dtype());
    // A user's kernel may have left any byte in a bool, which only an expression mends.
    const bool is_bool = edges.dtype() == ScalarType::boolean;
    const AnyView stored =
        view_of(is_bool ? edges.cast(ScalarType::uint8) : countable(meeting(edges, values)), "histogram");
    const AnyExpr items = countable(meeting(values, edges));
    return count_call("histogram", given_bins(items.dtype(), download_exactly(stored)), {items, stored});
}

/// Waits for the largest item.
Invocation bincount_call(const AnyExpr& values, Index min_length) {
    const AnyExpr integers = checked_integers(values, min_length);
    return count_integers(integers,
                          std::max<std::uint64_t>(min_length.value(), needed_length(integers, UINT32_MAX)));
}

/// `low, high`, or NumPy's `range=[low, high]`, or else the least and greatest item.
std::pair<Number, Number> range_in(const Arguments& given, const AnyExpr& values) {
    if (const auto* range = given["low"].get_if<List>()) {
        if (range->items.size() != 2 || given.has("high")) fail("histogram: a range is a list [low, high]");
        return {range->items[0], range->items[1]};
    }
    if (given.has("low") || given.has("high")) return {given.number("low"), given.number("high")};
    if (values.shape().size() == 0 || !values.dtype().is_number()) return {0, 1};
    return {reduction(values, Reduction::min).item(), reduction(values, Reduction::max).item()};
}

AnyExpr histogram_of(const Arguments& given) {
    const AnyExpr values = given.array("values");
    if (shape_of(given["bins"]).rank() == 0) {
        const std::int64_t bins = given.integer("bins");
        const auto [low, high] = range_in(given, values);
        return histogram_call(values, bins, low, high).lazy();
    }
    if (given.has("low") || given.has("high"))
        fail("histogram: it takes a number of bins with a range, or an array of edges alone");
    return histogram_call(values, given.array("bins")).lazy();
}

Value bincount_of(const Arguments& given) {
    const AnyExpr values = given.indices("values");
    const std::int64_t min_length = given.integer("min_length");
    if (const AnyView* target = given.target()) {
        bincount(values, min_length, {*target});
        return *target;
    }
    // Pieces must agree on the length, so they cannot guess at it as a whole array does.
    if (Preparer::current != nullptr) return bincount_call(values, min_length).lazy();
    return bincount(values, min_length);
}

const Entry histogram_entry(
    {"histogram", "values, bins=10, low|range=None, high=None, *, out=None",
     "Counts in so many bins from `low` to `high`, by default from the least item to the greatest, or "
     "between the edges that `bins` holds, as in NumPy."},
    histogram_of);

const Entry bincount_entry({"bincount", "values, min_length|minlength=0, *, out=None",
                            "How often 0, 1, 2 ... occur, up to the largest integer or to `min_length`."},
                           bincount_of);

}  // namespace
}  // namespace detail

using detail::Counts;
using detail::histogram_call;
using detail::Invocation;
using detail::take;

Array<std::int64_t> histogram(const AnyExpr& values, Index bins, Number low, Number high) {
    return Counts(histogram_call(values, bins, low, high).run());
}

void histogram(AnyExpr values, Index bins, Number low, Number high, const Out<AnyView>& result) {
    Invocation call = histogram_call(take(std::move(values)), bins, low, high);
    std::move(call).run_into(result.target);
}

Array<std::int64_t> histogram(const AnyExpr& values, const AnyExpr& edges) {
    return Counts(histogram_call(values, edges).run());
}

void histogram(AnyExpr values, AnyExpr edges, const Out<AnyView>& result) {
    Invocation call = histogram_call(take(std::move(values)), take(std::move(edges)));
    std::move(call).run_into(result.target);
}

Array<std::int64_t> bincount(const AnyExpr& values, Index min_length) {
    using namespace detail;
    const AnyExpr integers = checked_integers(values, min_length);
    const auto least = static_cast<std::uint64_t>(min_length.value());
    const std::uint64_t guess =
        std::max(least, integers.dtype().size() == 1 ? 256 : (is_small(integers) ? guessed_length : 0));
    std::optional<Counts> counts = try_length(integers, guess);
    if (!counts) return Counts(bincount_call(integers, min_length).run());
    if (guess == least) return std::move(*counts);
    std::vector<std::int64_t> host = counts->to_vector();
    while (host.size() > least && host.back() == 0) host.pop_back();
    return counts->slice(0, host.size()).clone();
}

void bincount(AnyExpr values, Index min_length, const Out<AnyView>& result) {
    using namespace detail;
    const AnyView& target = result.target;
    values = checked_integers(values, min_length);
    const std::uint64_t length = std::max<std::uint64_t>(target.size(), min_length.value());
    require_output("bincount", target, values.device(), ScalarType::int64, length);
    // A bad item must leave the target as it was. Counting into a new array spares a pass, where that takes
    // little memory.
    const std::uint64_t item_bytes = values.shape().size() * values.dtype().size();
    if (length <= std::max(guessed_length, item_bytes / 64 / sizeof(std::int64_t))) {
        if (const std::optional<Counts> counts = try_length(values, length)) {
            values = {};
            return target.assign(*counts);
        }
    }
    needed_length(values, checked_bins("bincount", length));
    Invocation call = count_integers(take(std::move(values)), length);
    std::move(call).run_into(target);
}

}  // namespace clave
