#pragma once

// How a family gives an operation to every language.

#include "registry/arguments.hpp"

#include <functional>

namespace clave::detail {

using Results = std::vector<Value>;

/// What an operation means.
struct Definition {
    std::string_view name;
    /// As in Python: `values|a, axis=None, *, out=None`. After `|` comes an alias, and `&keys` is updated in
    /// place. A name that starts with `out` is an output. A default is None, a bool, an integer or a 'word'.
    std::string_view signature;
    std::string summary;
    Operation::Kind kind = Operation::Kind::other;
};

/// An operation, which registers itself as the library loads.
class Entry : public Operation {
public:
    /// `build` takes the `Arguments`, and gives a value or `Results`. It need not know where they go: the
    /// registry writes each to its target, unless it is a view of that already.
    template <class Build>
    Entry(Definition definition, Build build) : Entry(std::move(definition)) {
        build_ = [build = std::move(build)](Arguments& arguments) {
            if constexpr (std::is_same_v<decltype(build(arguments)), Results>) {
                return build(arguments);
            } else {
                Results results;
                results.emplace_back(build(arguments));
                return results;
            }
        };
    }

    Results run(Arguments& arguments) const { return build_(arguments); }
    const Value& fallback(std::size_t parameter) const { return fallbacks_[parameter]; }

private:
    explicit Entry(Definition definition);

    std::function<Results(Arguments&)> build_;
    std::vector<Value> fallbacks_;
};

/// Null if there is none.
const Operation* find_operation(std::string_view name);

}  // namespace clave::detail
