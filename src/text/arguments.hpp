#pragma once

#include "core/fail.hpp"
#include "core/message.hpp"
#include "core/text.hpp"
#include "text/value.hpp"

#include <map>

namespace clave::detail {

/// A call's arguments, which the function takes one by one, each by position or by keyword.
class TextArguments {
public:
    TextArguments(std::string_view function, std::span<const Value> values,
                  std::span<const std::string_view> keywords)
        : function_(function), positional_(values.first(values.size() - keywords.size())) {
        for (std::size_t i = 0; i < keywords.size(); ++i) {
            if (!named_.emplace(keywords[i], &values[positional_.size() + i]).second)
                fail("{}: '{}' is given twice", function, keywords[i]);
        }
    }

    /// Null if it is absent or None.
    const Value* keyword(std::string_view name) {
        const auto entry = named_.extract(name);
        return entry && !std::holds_alternative<None>(*entry.mapped()) ? entry.mapped() : nullptr;
    }
    const Value* optional(std::string_view name) {
        if (positional_.empty()) return keyword(name);
        const Value& value = std::exchange(positional_, positional_.subspan(1)).front();
        return std::holds_alternative<None>(value) ? nullptr : &value;
    }
    const Value& required(std::string_view name) {
        const Value* value = optional(name);
        if (value == nullptr) fail("{}: the argument '{}' is missing", function_, name);
        return *value;
    }
    std::span<const Value> rest() { return std::exchange(positional_, {}); }
    /// The rest as one value: extents may be given one by one or in a list.
    Value rest_as_list() {
        const std::span<const Value> values = rest();
        return values.size() == 1 && std::holds_alternative<List>(values[0]) ? values[0] : make_list(values);
    }

    /// Refuses what was not taken.
    void finish() const {
        if (!positional_.empty())
            fail("{}: it got {} more arguments than it takes", function_, positional_.size());
        if (!named_.empty()) fail("{}: it takes no '{}' here", function_, excerpt(named_.begin()->first));
    }

private:
    std::string_view function_;
    std::span<const Value> positional_;
    std::map<std::string_view, const Value*> named_;
};

}  // namespace clave::detail
