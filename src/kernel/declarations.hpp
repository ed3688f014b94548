#pragma once

#include "kernel/tokens.hpp"

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace clave::detail {

/// What no driver reports, read from a source's text: typedefs, and the names of a struct's members. The text
/// may still have macros and both sides of an `#if`, so the compiler must confirm each member.
class Declarations {
public:
    /// A type by its name, such as `Body` or `struct Body`, or by the text between its braces.
    struct Type {
        std::string name;
        std::optional<Tokens> body{};
        int rank = 0;  ///< of the array of these that a typedef names
    };
    struct Declared {
        std::string_view name;
        Type type;
        int rank = 0;  ///< of an array
    };
    struct Members {
        std::vector<Declared> list;
        bool complete = false;  ///< a definition was found, and all of it understood
    };

    /// `code` has no comments.
    explicit Declarations(std::string code);
    Declarations(const Declarations&) = delete;
    Declarations& operator=(const Declarations&) = delete;

    Members members_of(const Type& type) const;
    /// How many subscripts a typedef of an array takes. Of several definitions, the fewest.
    int array_rank(const Type& type) const;
    /// What a name stands for, if it is a typedef of one image type or of `sampler_t`; else the name itself.
    std::string opaque_type(const std::string& name) const;
    /// The code without directives and attributes.
    Tokens tokens() const { return tokens_; }

private:
    void add_tokens(std::string_view code);
    /// The type and every type that it may be a typedef of.
    std::vector<Type> meanings_of(const Type& type) const;

    std::string code_;
    std::vector<std::string_view> tokens_;
    std::set<std::string_view> statement_macros_;  ///< those that may declare a member
    std::multimap<std::string, Type> meanings_;    ///< of typedefs and tags
};

}  // namespace clave::detail
