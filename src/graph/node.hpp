#pragma once

#include <clave/any_view.hpp>
#include <clave/number.hpp>

#include "graph/functions.hpp"

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace clave::detail {

inline constexpr std::size_t most_operands = 8;

enum class NodeKind : std::uint8_t {
    input,     ///< items in a storage
    position,  ///< each item's own place in its layout: the source of `iota`
    constant,
    cast,
    call,
    function,  ///< a user's
    deferred,  ///< rows that are at hand only a piece at a time; see evaluate/rows.hpp
};

struct Deferred;
struct Node;
struct UserFunction;
using NodePtr = std::shared_ptr<const Node>;

/// One value of an expression. Nodes never change, so graphs share them.
struct Node {
    NodeKind kind = NodeKind::constant;
    DType dtype;
    Layout layout;  ///< the shape of any node; the strides of an input or a position
    Device device;
    std::array<NodePtr, most_operands> operands;
    const MapFunction* operation = nullptr;
    std::shared_ptr<const UserFunction> function;

    Number value;
    bool is_plain_number = false;  ///< it has no device
    Strength strength = Strength::strong;

    std::shared_ptr<Storage> storage;
    std::shared_ptr<const std::atomic<bool>> stale;  ///< set once the input's items are written

    /// For an input that holds an evaluated part of a large graph, the same of that part's inputs.
    std::vector<std::shared_ptr<const std::atomic<bool>>> sources_stale;

    std::shared_ptr<const Deferred> deferred;
    bool has_deferred = false;  ///< it or a node below it is deferred, so that it cannot run as it is

    bool costly = false;  ///< it or a node below it takes more than a few instructions

    /// Upper bounds on what is reachable from here.
    std::uint32_t nodes = 1;
    std::uint32_t leaves = 1;

    const Shape& shape() const { return layout.shape; }
    bool is_single_constant() const { return kind == NodeKind::constant && shape().rank() == 0; }
    /// The type that a call works in.
    DType operand_type() const { return operands[operation->arity - 1]->dtype; }
};

NodePtr input_node(const Device& device, DType dtype, const Layout& layout, std::shared_ptr<Storage> storage,
                   std::shared_ptr<const std::atomic<bool>> stale);
NodePtr number_node(const Number& value, Strength strength = Strength::weak);
NodePtr with_strength(const NodePtr& node, Strength strength);
NodePtr full_node(const Device& device, const Shape& shape, const Number& value);
/// Each item's row-major position, by default in the narrower of int32 and int64 that holds it.
NodePtr position_node(const Device& device, const Shape& shape, std::optional<DType> dtype = {});
NodePtr iota_node(const Device& device, DType dtype, const Shape& shape);

/// A plain number is rounded to a float type, and must keep its value in any other.
NodePtr cast_node(const NodePtr& node, DType dtype, std::string_view operation);

/// Whether it can go into items of this type without a cast.
bool widens(const Node& node, DType dtype);

/// `real`, or the `float32` that stands in for it on a device without doubles.
ScalarType real_on(const Device& device, ScalarType real = ScalarType::float64);

/// The type that an operation converts these operands to. Refuses vectors and structs.
OperandType common_type(std::string_view operation, TypeRule rule, std::span<const NodePtr> operands,
                        Promotion promotion);

/// Promotes and broadcasts the operands, which must be on one device.
NodePtr call_node(const MapFunction& operation, std::span<const NodePtr> operands, Promotion promotion = {});
inline NodePtr call_by_name(std::string_view name, std::initializer_list<NodePtr> operands,
                            Promotion promotion = {}) {
    return call_node(internal_function(name), {operands.begin(), operands.size()}, promotion);
}
NodePtr function_node(const std::shared_ptr<const UserFunction>& function, std::span<const NodePtr> operands);

/// Whether one kernel can take the graph over a shape of this rank: compilers slow down on long kernels, and
/// OpenCL promises only 1024 bytes of arguments.
bool fits_one_kernel(const Node& node, int rank, std::uint32_t other_bytes = 0);

}  // namespace clave::detail
