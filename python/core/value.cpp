#include "value.hpp"

#include <clave/error.hpp>

#include <algorithm>
#include <chrono>
#include <thread>

namespace clave::python {
namespace {

/// Keeps a chain such as `x = x + 1` within one kernel, and so bounds what it holds and what a use
/// recomputes.
constexpr int most_terms = 56;

/// Two lets `d * d` fuse. At the next use, storing the value is likely to be cheaper than computing it again.
constexpr int most_fused_uses = 2;

std::uint64_t bytes_of(const Shape& shape, DType dtype) { return shape.size() * dtype.size(); }

/// Whether anything holds the items, besides their pending readers and so many others.
bool is_held(const std::shared_ptr<Items>& items, std::size_t others) {
    return static_cast<std::size_t>(items.use_count()) > items->readers.size() + others;
}

constexpr std::uint64_t negligible_bytes = 1 << 20;

/// Large items that only pending values still hold. It is never destroyed, since arrays may outlive it.
auto& orphans = *new std::vector<std::weak_ptr<Items>>();

}  // namespace

Value::~Value() {
    stop_reading();
    if (items_ && !items_->readers.empty() && items_->bytes > negligible_bytes && !is_held(items_, 1))
        orphans.emplace_back(items_);
}

// A destructor cannot run a kernel, so this waits until more memory is taken.
void Value::free_hoards() {
    while (!orphans.empty()) {
        std::vector<ValuePtr> readers;
        if (const std::shared_ptr<Items> items = orphans.back().lock()) {
            for (Value* reader : items->readers) readers.push_back(reader->shared_from_this());
        }
        orphans.pop_back();
        for (const ValuePtr& reader : readers) {
            if (reader->hoards_memory()) reader->evaluate();
        }
    }
}

void Value::add_inputs_to(Lease& lease) const {
    for (const Input& input : inputs_) lease.add(input.items);
}

ValuePtr Value::own(const AnyView& view) {
    free_hoards();
    auto value = std::make_shared<Value>();
    value->hold(view);
    return value;
}

ValuePtr Value::alias(const AnyView& view) const {
    auto value = std::make_shared<Value>();
    value->view_ = view;
    value->items_ = items_;
    return value;
}

ValuePtr Value::derive(std::span<const ValueOrNumber> operands, const Builder& build) {
    const auto terms_of = [](const ValueOrNumber& operand) {
        return std::holds_alternative<AnyExpr>(operand) ? 1 : std::get<ValuePtr>(operand)->terms_;
    };
    for (const ValueOrNumber& operand : operands) {
        if (const auto* value = std::get_if<ValuePtr>(&operand)) (*value)->count_use();
    }
    auto result = std::make_shared<Value>();
    for (;;) {
        result->terms_ = 1;
        for (const ValueOrNumber& operand : operands) result->terms_ += terms_of(operand);
        const auto largest = std::max_element(operands.begin(), operands.end(),
                                              [&](auto& a, auto& b) { return terms_of(a) < terms_of(b); });
        if (result->terms_ <= most_terms || terms_of(*largest) == 1) break;
        std::get<ValuePtr>(*largest)->evaluate();
    }

    std::vector<AnyExpr> expressions;
    expressions.reserve(operands.size());
    for (const ValueOrNumber& operand : operands) {
        const auto* value = std::get_if<ValuePtr>(&operand);
        expressions.push_back(value != nullptr ? (*value)->expression() : std::get<AnyExpr>(operand));
        if (value == nullptr) continue;
        if ((*value)->items_) result->start_reading((*value)->items_);
        for (const Input& input : (*value)->inputs_) result->start_reading(input.items);
    }
    result->pending_ = build(expressions);
    const auto is_lent = [](const Input& input) {
        return input.items->is_shared || input.items->write_mappings != 0;
    };
    if (std::any_of(result->inputs_.begin(), result->inputs_.end(), is_lent)) result->evaluate();
    return result;
}

AnyExpr Value::read() {
    count_use();
    return expression();
}

const AnyView& Value::view() {
    if (pending_) free_hoards();
    evaluate();
    return view_;
}

const AnyView& Value::write() {
    evaluate();
    while (!items_->readers.empty()) items_->readers.front()->shared_from_this()->evaluate();
    // No call writes while it has a lease, so this wait ends.
    while (items_->leases != 0) {
        const Unlocked others_run;
        std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
    ++items_->writes;
    return view_;
}

std::shared_ptr<Items> Value::lend(bool for_writing) {
    static_cast<void>(for_writing ? write() : view());
    const int writers = for_writing ? 1 : 0;
    items_->write_mappings += writers;
    return {items_.get(), [items = items_, writers](Items* /*same*/) { items->write_mappings -= writers; }};
}

void Value::share(const nb::object& owner) {
    items_->is_shared = true;
    if (owner) items_->owner = owner;
}

void Value::assign(const Operand& source) {
    // Where nothing else sees the old items, pending readers can keep them, and need not run. That also fuses
    // `x[...] = sin(x)`, whose value is itself such a reader.
    const bool moves = pending_ || (!items_->readers.empty() && !is_held(items_, 1));
    const AnyView target = moves ? AnyArray::uninitialized(device(), dtype(), shape()).view() : write();
    {
        const AnyExpr value = source.current();
        const std::shared_ptr<void> lease = source.lease();
        const Unlocked others_run;
        target.assign(value);
    }
    if (moves) hold(target);
}

void Value::count_use() {
    if (pending_ && (++uses_ > most_fused_uses || hoards_memory())) evaluate();
}

/// Whether it keeps more of arrays that are otherwise gone than it is worth, as `total = total + fresh`
/// would.
bool Value::hoards_memory() const {
    std::uint64_t kept = 0;
    for (const Input& input : inputs_) kept += is_held(input.items, 0) ? 0 : input.items->bytes;
    return kept > negligible_bytes && kept / 2 > bytes_of(shape(), dtype());
}

void Value::evaluate() {
    if (!pending_) return;
    const AnyExpr value = *pending_;
    AnyView result;
    try {
        const Unlocked others_run;
        result = AnyArray(value).view();
    } catch (const UsageError&) {
        if (pending_) throw;  // or else another thread evaluated it, and then wrote an input
    }
    if (pending_) hold(result);
}

void Value::hold(const AnyView& view) {
    view_ = view;
    items_ =
        std::make_shared<Items>(Items{.bytes = bytes_of(view.shape(), view.dtype()), .writes = writes() + 1});
    pending_.reset();
    terms_ = 1;
    stop_reading();
}

void Value::start_reading(const std::shared_ptr<Items>& items) {
    const auto is_same = [&](const Input& input) { return input.items == items; };
    if (std::any_of(inputs_.begin(), inputs_.end(), is_same)) return;
    inputs_.push_back({items, items->readers.insert(items->readers.end(), this)});
}

void Value::stop_reading() {
    for (const Input& input : inputs_) input.items->readers.erase(input.place);
    inputs_.clear();
}

}  // namespace clave::python
