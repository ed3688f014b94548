#pragma once

#include <clave/export.hpp>

namespace clave::detail {

/// Reaches the private members of the public handles. Templates keep this header below all of them.
struct Access {
    static auto& context(auto& device) { return device.context_; }
    static auto& storage(auto& view) { return view.storage_; }
    static auto& whole(auto& array) { return array.whole_; }
    static auto& layout(auto& view) { return view.layout_; }
    static auto& dtype(auto& view) { return view.dtype_; }
    static auto& node(auto& expr) { return expr.node_; }
    static auto& data(auto& range_or_arg) { return range_or_arg.data_; }
    static auto& function(auto& handle) { return handle.function_; }
    static auto& image(auto& handle) { return handle.image_; }
    static auto fields_id(const auto& dtype) { return dtype.fields_id_; }
    static void set_fields_id(auto& dtype, auto id) { dtype.fields_id_ = id; }
    template <class Type>
    static constexpr auto first_unnamed_id = Type::first_unnamed_id;
    static auto& variable(auto& number) { return number.variable_; }
    static auto& program(auto& handle) { return handle.program_; }
};

}  // namespace clave::detail
