#pragma once

#include <clave/eval.hpp>
#include <clave/scan.hpp>
#include <clave/sort.hpp>

#include "text/eval.hpp"

#include <functional>
#include <span>

namespace clave::detail {

/// Runs the operations of expression text that are not element-wise. This one has every array whole; those
/// that split arrays by rows derive from it.
class Executor {
public:
    using Unary = std::function<AnyExpr(const AnyExpr&)>;
    using Binary = std::function<AnyExpr(const AnyExpr&, const AnyExpr&)>;

    virtual ~Executor() = default;

    /// Whether operations take this value in pieces.
    virtual bool splits(const AnyExpr& /*value*/) const { return false; }
    /// The value in a form that any operation takes.
    virtual AnyExpr whole(const AnyExpr& value) { return value; }
    /// For work in which each row of the result follows from the same row of the value. It may run later.
    virtual AnyExpr by_rows(const AnyExpr& value, const Unary& work) { return work(value); }
    /// For work that counts items in any order, so that the results of pieces add up.
    virtual AnyExpr count(const AnyExpr& value, const Unary& work) { return work(value); }
    /// `multiply` is `@` of whole operands, and may run later.
    virtual AnyExpr product(const AnyExpr& left, const AnyExpr& right, const Binary& multiply) {
        return multiply(left, right);
    }
    /// Over all items, or along the first axis.
    virtual AnyView reduce(const AnyExpr& values, Reduction how, const ReduceOptions& options);
    virtual AnyExpr transpose(const AnyExpr& value);
    virtual AnyExpr scan(const AnyExpr& values, const ScanOptions& options, bool is_exclusive);
    /// Sorts copies of keys, or of keys and values, and gives the last.
    virtual AnyExpr sort(std::span<const AnyExpr> operands, Order order);
    virtual AnyExpr sparse_product(const AnySparseMatrix& matrix, const AnyExpr& vector);
};

/// `eval_lazily` through an executor, whose result this may leave split.
AnyExpr interpret(Executor& executor, std::string_view text, const std::vector<Binding>& bindings,
                  const std::vector<SparseBinding>& sparse, const EvalOptions& options);

}  // namespace clave::detail
