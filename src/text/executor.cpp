#include "text/executor.hpp"

#include "evaluate/evaluate.hpp"
#include "runtime/cl.hpp"

namespace clave::detail {

AnyView Executor::reduce(const AnyExpr& values, Reduction how, const ReduceOptions& options) {
    return clave::reduce(whole(values), how, options);
}

AnyExpr Executor::transpose(const AnyExpr& value) { return view_of(whole(value), "transpose").transpose(); }

AnyExpr Executor::scan(const AnyExpr& values, const ScanOptions& options, bool is_exclusive) {
    ScanOptions settled = options;
    if (options.heads) settled.heads = whole(*options.heads);
    return is_exclusive ? exclusive_scan(whole(values), settled) : inclusive_scan(whole(values), settled);
}

AnyExpr Executor::sort(std::span<const AnyExpr> operands, Order order) {
    const std::string_view name = operands.size() == 1 ? "sort" : "sort_by_key";
    std::vector<AnyView> copies;
    for (const AnyExpr& operand : operands)
        copies.emplace_back(evaluate(node_of(whole(operand), name), name));
    const PrivateWrite private_write;
    copies.size() == 1 ? clave::sort(copies[0], order) : sort_by_key(copies[0], copies[1], order);
    return copies.back();
}

AnyExpr Executor::sparse_product(const AnySparseMatrix& matrix, const AnyExpr& vector) {
    return matvec(matrix, whole(vector));
}

}  // namespace clave::detail
