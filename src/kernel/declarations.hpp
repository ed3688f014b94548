#pragma once

#include <clave/dtype.hpp>

#include "kernel/source.hpp"

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace clave::detail {

/// What no driver reports, read from a source's text: the names of a struct's members, and how a kernel uses
/// an image. Macros are not expanded and both sides of a header's `#if` are read, so the compiler must
/// confirm each member.
class Declarations {
public:
    using Tokens = std::span<const std::string_view>;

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

    /// `main` is the main source without comments.
    Declarations(const Source& source, std::string main);
    Declarations(const Declarations&) = delete;
    Declarations& operator=(const Declarations&) = delete;

    Members members_of(const Type& type) const;
    /// How many subscripts a typedef of an array takes. Of several definitions, the fewest.
    int array_rank(const Type& type) const;
    /// What a name stands for, if it is a typedef of one image type or of `sampler_t`; else the name itself.
    std::string opaque_type(const std::string& name) const;
    /// float32, int32 or uint32, if the text shows that the kernel reads or writes the image in that one way.
    std::optional<ScalarType> pixel_type(std::string_view kernel, std::string_view image) const;

private:
    void add_tokens(std::string_view code);
    /// The type and every type that it may be a typedef of.
    std::vector<Type> meanings_of(const Type& type) const;

    std::vector<std::string> texts_;
    std::vector<std::string_view> tokens_;
    std::set<std::string_view> statement_macros_;  ///< those that may declare a member
    std::multimap<std::string, Type> meanings_;    ///< of typedefs and tags
};

}  // namespace clave::detail
