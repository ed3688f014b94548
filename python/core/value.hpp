#pragma once

#include "binding.hpp"

#include <functional>
#include <list>
#include <memory>
#include <variant>

namespace clave::python {

class Value;

/// What an array and its views share.
struct Items {
    std::uint64_t bytes = 0;
    std::uint64_t writes = 0;
    std::list<Value*> readers{};  ///< the pending values that will read these items
    int leases = 0;
    int write_mappings = 0;
    bool is_shared = false;  ///< with another library, for good, since that may keep the buffer
    nb::object owner{};      ///< what must outlive an adopted buffer
};

/// A running call's claim on the items that it reads through pending values. A write waits for it to end.
class Lease {
public:
    Lease() = default;
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease() {
        for (const auto& items : held_) --items->leases;
    }
    void add(const std::shared_ptr<Items>& items) { ++held_.emplace_back(items)->leases; }

private:
    std::vector<std::shared_ptr<Items>> held_;
};

using ValuePtr = std::shared_ptr<Value>;
/// A number is an expression with no device.
using ValueOrNumber = std::variant<ValuePtr, AnyExpr>;

/// What lies behind a Python array: items on the device, or an expression that has yet to run.
///
/// C++ refuses an expression whose input has been written. Here every write goes through `write` or `assign`,
/// which see to the pending readers first, so that results are as if each expression had run at once.
/// The GIL guards all of this state. It is released while the device works, so a value may change then.
class Value : public std::enable_shared_from_this<Value> {
public:
    using Builder = Operand::Builder;

    Value() = default;
    Value(const Value&) = delete;
    Value& operator=(const Value&) = delete;
    ~Value();

    /// Items that no other value holds.
    static ValuePtr own(const AnyView& view);
    /// The pending result of `build` over the operands.
    static ValuePtr derive(std::span<const ValueOrNumber> operands, const Builder& build);
    /// Another view of this value's items.
    ValuePtr alias(const AnyView& view) const;

    Device device() const { return pending_ ? pending_->device() : view_.device(); }
    DType dtype() const { return pending_ ? pending_->dtype() : view_.dtype(); }
    const Shape& shape() const { return pending_ ? pending_->shape() : view_.shape(); }
    bool is_pending() const { return pending_.has_value(); }
    AnyExpr expression() const { return pending_ ? *pending_ : AnyExpr(view_); }
    void add_inputs_to(Lease& lease) const;
    /// Grows with each write to the items.
    std::uint64_t writes() const { return items_ ? items_->writes : 0; }

    /// For an operation that runs now, and may fuse with it.
    AnyExpr read();
    /// The items, evaluated, to be read or viewed.
    const AnyView& view();
    /// The items, to be written now.
    const AnyView& write();
    /// A token for a mapping to hold. Like `share`, it lets the items be written unannounced.
    std::shared_ptr<Items> lend(bool for_writing);
    /// Gives the items over to another library too. `owner` is kept as long as they are.
    void share(const nb::object& owner);
    void assign(const Operand& source);

private:
    struct Input {
        std::shared_ptr<Items> items;
        std::list<Value*>::iterator place;
    };

    static void free_hoards();
    void count_use();
    bool hoards_memory() const;
    void evaluate();
    void hold(const AnyView& view);
    void start_reading(const std::shared_ptr<Items>& items);
    void stop_reading();

    std::optional<AnyExpr> pending_;
    std::vector<Input> inputs_;
    int terms_ = 1;  ///< in the pending expression, were it written out
    int uses_ = 0;

    AnyView view_;
    std::shared_ptr<Items> items_;
};

/// Python's hold on a value.
struct ValueHandle {
    ValuePtr value;
};

}  // namespace clave::python
