#pragma once

// From graphs to a list of kernels. This is the one place that decides what is fused, what is stored, and
// what goes through a temporary. It needs no device, and changes no node.

#include "core/layout.hpp"
#include "schedule/body.hpp"

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace clave::detail {

/// Items in one of a schedule's buffers.
struct BufferView {
    int buffer = -1;
    DType dtype;
    Layout layout;
};

/// A value to compute.
struct Root {
    NodePtr node;
    /// Where it goes, in a layout to whose shape it broadcasts; without this, into a new buffer. Only the
    /// results of one call may have targets together.
    std::shared_ptr<GraphStorage> target{};
    Layout layout{};
    /// Whether the node is to keep the result even if it is cheap to compute again.
    bool is_kept = false;
};

struct ScheduledBuffer {
    /// Null for one that the schedule makes, with this type and shape.
    std::shared_ptr<GraphStorage> storage;
    DType dtype{};
    Shape shape{};
    ByteRange read{};  ///< of a storage
    bool is_result = false;
    bool is_temporary = false;  ///< it can go after the last kernel that uses it
};

struct ScheduledKernel {
    enum class Kind : std::uint8_t {
        map,       ///< one body
        reduce,    ///< a body for the cells, and an epilogue that writes
        rows,      ///< one body with reductions among its steps, for a skeleton that takes a row whole
        call,      ///< a body for each operand; then an epilogue that writes, if it has no `outputs`
        operands,  ///< one body, for the caller's own kernel
    };

    Kind kind = Kind::map;
    std::string_view name{};
    const Node* node = nullptr;  ///< of a call, or of the first reduction
    RecycledVector<Body> bodies{};
    AxisList reduced{};                 ///< of the first body's shape
    std::vector<BufferView> outputs{};  ///< of a call
    std::vector<int> last_uses{};       ///< the temporaries that can go after it
};

struct Schedule {
    /// A node that will be stored when the schedule has run, and is still wanted afterwards.
    struct Kept {
        const Node* node;
        BufferView place;
        bool moves = false;  ///< even if it is stored already
    };

    RecycledVector<ScheduledBuffer> buffers;
    RecycledVector<ScheduledKernel> kernels;
    RecycledVector<BufferView> results;  ///< of each root
    RecycledVector<Kept> kept;
    RecycledVector<NodePtr> nodes;  ///< all that it refers to
};

/// Has the roots end as one body, for a kernel that takes them as operands.
struct OperandKernel {
    std::string_view name;
    Shape shape;                   ///< not empty; each root broadcasts to it
    std::uint32_t argument_bytes;  ///< that the kernel takes besides

    friend bool operator==(const OperandKernel&, const OperandKernel&) = default;
};

struct ScheduleOptions {
    /// False stores every node, so that tests can show that fusing changes no bit.
    bool fuses = true;
    std::optional<OperandKernel> operands{};
    DeviceCosts costs{};

    friend bool operator==(const ScheduleOptions&, const ScheduleOptions&) = default;
};

/// Takes time in proportion to the graph. The roots are on one device, and the caller holds the graph's lock.
Schedule make_schedule(std::span<const Root> roots, const ScheduleOptions& options = {});

/// Each kernel, numbered from `first`, with what it reads and writes.
std::string describe(const Schedule& schedule, std::size_t first = 1);

/// `sin, multiply` for a body that writes its items, and `sum(sin, multiply)` for an operation's operands.
std::string title_of(const Body& body, std::string_view operation);
/// `min and max` for the reductions that an epilogue follows.
std::string reductions_title(const Body& epilogue);
/// Adds what follows an operation, as in `sum(sin), multiply`.
void add_functions_to_title(std::string& title, const Body& epilogue);

}  // namespace clave::detail
