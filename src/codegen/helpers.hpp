#pragma once

#include "graph/functions.hpp"

#include <set>
#include <string>
#include <string_view>

namespace clave::detail {

struct UserFunction;

/// Whether a function of these items is that of floats, with its result rounded.
inline bool runs_as_float(const MapFunction& function, DType dtype) {
    return dtype.is_half() && function.for_halves.empty();
}

/// The helper files that a kernel needs, each once for a type and a width, and after those that it calls.
/// Each `add_` is for one lane and for `lanes`.
class Helpers {
public:
    /// The conversions of a half, or the arithmetic of a complex type. Other types need none.
    void add_type(DType dtype, int lanes);
    void add_types_of(const UserFunction& function, int lanes);
    void add_function(const MapFunction& function, DType dtype, int lanes);
    /// What `cast_code` calls.
    void add_cast(DType from, DType to, int lanes);

    /// A kernel may have the texts of several `Helpers`, since each file is guarded against repeats.
    const std::string& text() const { return text_; }

private:
    void add(std::string_view file, DType dtype, int lanes);

    std::set<std::string> guards_;
    std::string text_;
};

}  // namespace clave::detail
