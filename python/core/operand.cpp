#include "operand.hpp"

#include "value.hpp"

#include <algorithm>

namespace clave::python {

Operand::Operand(const ValuePtr& value) : built_(value->read()) {
    if (!value->is_pending()) return;
    pending_ = {value};
    rebuild_ = [value] { return value->expression(); };
}

Operand::Operand(std::vector<Operand> parts, Builder build) {
    for (const Operand& part : parts)
        pending_.insert(pending_.end(), part.pending_.begin(), part.pending_.end());
    rebuild_ = [all = std::move(parts), join = std::move(build)] {
        std::vector<AnyExpr> expressions(all.size());
        std::ranges::transform(all, expressions.begin(), &Operand::current);
        return join(expressions);
    };
    built_ = rebuild_();
}

AnyExpr Operand::current() const {
    return std::ranges::all_of(pending_, &Value::is_pending) ? built_ : rebuild_();
}

std::shared_ptr<void> Operand::lease() const {
    if (pending_.empty()) return nullptr;
    auto lease = std::make_shared<Lease>();
    for (const ValuePtr& value : pending_) value->add_inputs_to(*lease);
    return lease;
}

}  // namespace clave::python
