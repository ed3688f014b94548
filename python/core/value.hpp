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
    std::list<Value*> readers{};  ///< the pending values that will read these items
    int write_mappings = 0;
    bool is_shared = false;  ///< with another library, for good, since that may keep the buffer
    nb::object owner{};      ///< what must outlive an adopted buffer
};

using ValuePtr = std::shared_ptr<Value>;
using ValueOrNumber = std::variant<ValuePtr, Number>;

/// What lies behind a Python array: items on the device, or an expression that has yet to run.
///
/// C++ refuses an expression whose input has been written. Here every write goes through `write` or `assign`,
/// which see to the pending readers first, so that results are as if each expression had run at once.
/// The GIL guards all of this state. It is released while the device works, so a value may change then.
class Value : public std::enable_shared_from_this<Value> {
public:
    using Builder = std::function<AnyExpr(std::span<const AnyExpr>)>;

    Value() = default;
    Value(const Value&) = delete;
    Value& operator=(const Value&) = delete;
    ~Value() { stop_reading(); }

    /// Items that no other value holds.
    static ValuePtr own(const AnyView& view);
    /// The pending result of `build` over the operands.
    static ValuePtr derive(std::span<const ValueOrNumber> operands, const Builder& build);
    /// Another view of this value's items.
    ValuePtr alias(const AnyView& view) const;

    Device device() const { return pending_ ? pending_->device() : view_.device(); }
    DType dtype() const { return pending_ ? pending_->dtype() : view_.dtype(); }
    const Shape& shape() const { return pending_ ? pending_->shape() : view_.shape(); }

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
    void assign(const AnyExpr& value);

private:
    struct Input {
        std::shared_ptr<Items> items;
        std::list<Value*>::iterator place;
    };

    AnyExpr expression() const { return pending_ ? *pending_ : AnyExpr(view_); }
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
