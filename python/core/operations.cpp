// The operations. Each runs without the GIL, and one with a `Target` writes there if it is given one.

#include "binding.hpp"

#include <clave/eval.hpp>
#include <clave/histogram.hpp>
#include <clave/indexing.hpp>
#include <clave/matmul.hpp>
#include <clave/select.hpp>
#include <clave/sort.hpp>

#include <nanobind/stl/variant.h>

#include <variant>

namespace clave::python {
namespace {

using Input = const AnyExpr&;
using Target = const std::optional<AnyView>&;
/// A `Reduction`, or a user's function.
using Combine = const std::variant<int, AnyFunction>&;
/// Whether to descend, or a user's comparison.
using Ordering = const std::variant<bool, AnyFunction>&;

AnyView result_view(AnyArray array) { return array.view(); }
AnyView result_view(Array<std::int64_t> array) { return std::move(array).release().view(); }

/// Calls an operation with `out(target)` or without, and gives the result either way.
AnyView into(Target target, auto operation) {
    if (!target) return result_view(operation());
    if constexpr (std::is_void_v<decltype(operation(Out<AnyView>()))>) {
        operation(Out<AnyView>{*target});
        return *target;
    } else {
        return target->slice(0, operation(Out<AnyView>{*target}));
    }
}

Combiner combiner_of(Combine combine) {
    const int* builtin = std::get_if<int>(&combine);
    return builtin != nullptr ? Combiner(static_cast<Reduction>(*builtin)) : std::get<AnyFunction>(combine);
}

auto in_order(Ordering ordering, auto operation) {
    if (const auto* less = std::get_if<AnyFunction>(&ordering)) return operation(*less);
    return operation(std::get<bool>(ordering) ? Order::descending : Order::ascending);
}

Precision precision_of(bool tf32) { return tf32 ? Precision::tf32 : Precision::full; }

AnyView run_reduce(Input values, Combine combine, std::optional<int> axis, Target target) {
    const ReduceOptions options{axis ? std::optional(Axis{*axis}) : std::nullopt};
    const Combiner how = combiner_of(combine);
    return into(target, [&](auto... to) {
        return how.function ? reduce(values, *how.function, options, to...)
                            : reduce(values, how.reduction, options, to...);
    });
}

Operand terms_of_dot(const Operand& a, const Operand& b, bool along_axis) {
    return {{a, b}, [along_axis](auto all) { return detail::dot_terms(all[0], all[1], along_axis); }};
}

AnyView run_scan(Input values, bool exclusive, const std::optional<std::remove_cvref_t<Combine>>& combine,
                 const std::optional<AnyExpr>& heads, const std::optional<AnyExpr>& start, Target target) {
    const ScanOptions options{combine ? combiner_of(*combine) : Combiner(), heads, start};
    return into(target, [&](auto... to) {
        return exclusive ? exclusive_scan(values, options, to...) : inclusive_scan(values, options, to...);
    });
}

AnyView run_compress(Input mask, Input values, Target target) {
    return into(target, [&](auto... to) { return compress(mask, values, to...); });
}

AnyView run_unique(Input values, bool consecutive, Target target) {
    return into(target, [&](auto... to) {
        return consecutive ? unique_consecutive(values, to...) : unique(values, to...);
    });
}

using ViewPair = std::pair<AnyView, AnyView>;

ViewPair run_reduce_by_key(Input keys, Input values, Combine combine,
                           const std::optional<ViewPair>& targets) {
    if (!targets) {
        Runs<AnyArray, AnyArray> runs = reduce_by_key(keys, values, combiner_of(combine));
        return {runs.keys.view(), runs.values.view()};
    }
    const auto& [run_keys, run_values] = *targets;
    const std::uint64_t count = reduce_by_key(keys, values, combiner_of(combine), {run_keys}, {run_values});
    return {run_keys.slice(0, count), run_values.slice(0, count)};
}

void run_sort(const AnyView& keys, Target values, Ordering ordering) {
    in_order(ordering, [&](const auto& how) { values ? sort_by_key(keys, *values, how) : sort(keys, how); });
}

AnyView run_argsort(Input keys, Ordering ordering, Target target) {
    return in_order(ordering, [&](const auto& how) {
        return into(target, [&](auto... to) { return argsort(keys, how, to...); });
    });
}

AnyView run_gather(Input values, Input indices, Target target) {
    return into(target, [&](auto... to) { return gather(values, indices, to...); });
}

AnyView run_searchsorted(Input sorted, Input values, bool right, Target target) {
    const Side side = right ? Side::right : Side::left;
    return into(target, [&](auto... to) { return searchsorted(sorted, values, side, to...); });
}

AnyView run_even_histogram(Input values, std::int64_t bins, nb::handle low, nb::handle high, Target target) {
    const Number first = number_of(low).value();
    const Number last = number_of(high).value();
    const Unlocked others_run;
    return into(target, [&](auto... to) { return histogram(values, bins, first, last, to...); });
}

AnyView run_histogram(Input values, Input edges, Target target) {
    return into(target, [&](auto... to) { return histogram(values, edges, to...); });
}

AnyView run_bincount(Input values, std::int64_t min_length, Target target) {
    return into(target, [&](auto... to) { return bincount(values, min_length, to...); });
}

template <class Matrix>
AnyView run_matvec(const Matrix& matrix, Input vector, Target target) {
    return into(target, [&](auto... to) { return matvec(matrix, vector, to...); });
}

template <class Matrix>
void run_gemv(Input alpha, const Matrix& a, Input x, Input beta, const AnyView& y) {
    gemv(alpha, a, x, beta, y);
}

AnyView run_matmul(Input a, Input b, bool tf32, Target target) {
    return into(target, [&](auto... to) { return matmul(a, b, precision_of(tf32), to...); });
}

void run_gemm(Input alpha, Input a, Input b, Input beta, const AnyView& c, bool tf32) {
    gemm(alpha, a, b, beta, c, precision_of(tf32));
}

AnySparseMatrix make_sparse(const Counts& shape, bool csr, Input rows, Input columns, Input values) {
    return (csr ? AnySparseMatrix::from_csr : AnySparseMatrix::from_triplets)(Shape(shape), rows, columns,
                                                                              values);
}

using Named = std::pair<std::string, std::variant<AnyExpr, AnySparseMatrix>>;

AnyView run_eval(std::string_view text, const std::vector<Named>& names, const Device& device, DType real,
                 std::uint64_t seed) {
    std::vector<Binding> dense;
    std::vector<SparseBinding> sparse;
    for (const auto& [name, value] : names) {
        if (const auto* matrix = std::get_if<AnySparseMatrix>(&value)) {
            sparse.push_back({name, *matrix});
        } else {
            dense.push_back({name, std::get<AnyExpr>(value)});
        }
    }
    return eval(text, dense, sparse, {.device = device, .real = real.scalar(), .seed = seed}).view();
}

void bind_sparse(nb::module_& module) {
    nb::class_<AnySparseMatrix>(module, "SparseMatrix")
        .def_static("make", make_sparse, unlocked)
        .def_prop_ro("device", &AnySparseMatrix::device)
        .def_prop_ro("dtype", &AnySparseMatrix::dtype)
        .def_prop_ro("shape", [](const AnySparseMatrix& matrix) { return counts_of(matrix.shape()); })
        .def_prop_ro("nonzeros", &AnySparseMatrix::nonzeros)
        .def("transpose", &AnySparseMatrix::transpose, unlocked)
        .def("matvec", run_matvec<AnySparseMatrix>, unlocked);
    module.def("sparse_gemv", run_gemv<AnySparseMatrix>, unlocked);
}

}  // namespace

void bind_operations(nb::module_& module) {
    bind_sparse(module);
    module.def("reduce", run_reduce, unlocked)
        .def("dot_terms", terms_of_dot)
        .def("scan", run_scan, unlocked)
        .def("compress", run_compress, unlocked)
        .def("unique", run_unique, unlocked)
        .def("reduce_by_key", run_reduce_by_key, unlocked)
        .def("sort", run_sort, unlocked)
        .def("argsort", run_argsort, unlocked)
        .def("gather", run_gather, unlocked)
        .def("scatter", scatter, unlocked)
        .def("scatter_add", scatter_add, unlocked)
        .def("searchsorted", run_searchsorted, unlocked)
        .def("even_histogram", run_even_histogram)
        .def("histogram", run_histogram, unlocked)
        .def("bincount", run_bincount, unlocked)
        .def("matvec", run_matvec<AnyExpr>, unlocked)
        .def("gemv", run_gemv<AnyExpr>, unlocked)
        .def("matmul", run_matmul, unlocked)
        .def("gemm", run_gemm, unlocked)
        .def("eval", run_eval, unlocked);
}

}  // namespace clave::python
