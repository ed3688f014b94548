// A key spells out all that the scheduler reads of a graph. It leaves out the order in which the nodes were
// built, which only chooses among schedules that are all right.

#include "schedule/cache.hpp"

#include "core/access.hpp"
#include "schedule/rules.hpp"
#include "types/variables.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <utility>

namespace clave::detail {
namespace {

/// Numbers pairs of words in the order that they first come.
class Classes {
public:
    std::uint32_t number_of(std::uint64_t kind, std::uint64_t bits) {
        const std::pair value(kind, bits);
        // Most graphs have a few, which a search finds faster than a table.
        const auto found = std::ranges::find(few_, value);
        if (found != few_.end()) return static_cast<std::uint32_t>(found - few_.begin());
        if (few_.size() == most_few)
            return rest_.try_emplace(value, static_cast<std::uint32_t>(most_few + rest_.size()))
                .first->second;
        few_.push_back(value);
        return static_cast<std::uint32_t>(few_.size() - 1);
    }

private:
    static constexpr std::size_t most_few = 32;

    RecycledVector<std::pair<std::uint64_t, std::uint64_t>> few_;
    std::map<std::pair<std::uint64_t, std::uint64_t>, std::uint32_t> rest_;
};

/// One walk over a graph, which numbers its nodes and its storages.
class Structure {
public:
    explicit Structure(std::span<const Root> roots, const ScheduleOptions& options) : key_(8192, '\0') {
        nodes.reserve(64);
        references_.reserve(64);
        put(roots.size(), roots.empty() ? nullptr : Access::context(roots[0].node->device).get(),
            options.operands ? options.operands->name.data() : nullptr);
        for (const Root& root : roots) {
            put(reach(root.node), root.is_kept, root.target != nullptr);
            if (root.target) put_items(root.target, root.layout);
        }
        // NOLINTNEXTLINE(modernize-loop-convert): it grows meanwhile
        for (std::size_t i = 0; i < nodes.size(); ++i) put_node(i);
        for (std::size_t i = 0; i < nodes.size(); ++i) put(nodes[i].use_count() > references_[i]);
    }

    std::string_view key() const { return {key_.data(), used_}; }

    RecycledVector<NodePtr> nodes;
    RecycledVector<std::shared_ptr<GraphStorage>> storages;

private:
    template <class... T>
    void put(const T&... values) {
        static_assert((std::has_unique_object_representations_v<T> && ...));
        // NOLINTBEGIN(bugprone-sizeof-expression,bugprone-multi-level-implicit-pointer-conversion)
        constexpr std::size_t bytes = (sizeof(T) + ...);
        if (used_ + bytes > key_.size()) key_.resize(2 * key_.size());
        char* place = key_.data() + std::exchange(used_, used_ + bytes);
        ((std::memcpy(place, &values, sizeof(T)), place += sizeof(T)), ...);
        // NOLINTEND(bugprone-sizeof-expression,bugprone-multi-level-implicit-pointer-conversion)
    }

    void put_shape(const Shape& shape) {
        put(static_cast<std::uint8_t>(shape.rank()));
        for (const std::uint64_t extent : shape) put(extent);
    }

    void put_layout(const Layout& layout) {
        put_shape(layout.shape);
        put(layout.offset);
        for (int axis = 0; axis < layout.shape.rank(); ++axis) put(layout.strides[axis]);
    }

    void put_items(const std::shared_ptr<GraphStorage>& storage, const Layout& layout) {
        if (std::exchange(storage->mark.walk, walk_) != walk_) {
            storage->mark.index = static_cast<std::uint32_t>(storages.size());
            storages.push_back(storage);
        }
        put(storage->mark.index);
        put_layout(layout);
    }

    void add(const NodePtr& node) {
        node->mark = {walk_, static_cast<std::uint32_t>(nodes.size())};
        nodes.push_back(node);
        references_.push_back(1);
    }

    std::uint32_t reach(const NodePtr& node, int references = 1) {
        if (node->mark.walk != walk_) add(node);
        references_[node->mark.index] += references;
        return node->mark.index;
    }

    std::uint32_t number_of(const void* function) {
        return classes_.number_of(UINT64_MAX, reinterpret_cast<std::uintptr_t>(function));
    }

    void put_node(std::size_t index) {
        const Node& node = *nodes[index];
        const auto flags = static_cast<std::uint8_t>(node.operands.size() << 3 | (node.storage ? 4U : 0U) |
                                                     (node.has_run ? 2U : 0U) | (node.is_variable ? 1U : 0U));
        put(node.kind, flags, node.dtype);
        if (node.storage) return put_items(node.storage, node.layout);
        for (const Node::Link& link : node.operands) put(reach(link.node));
        // A map's shape follows from its operands'.
        if (node.kind == NodeKind::map) return put(static_cast<std::uint16_t>(node.map - functions_));
        if (node.kind == NodeKind::function) return put(number_of(node.attributes.get()));
        if (node.kind == NodeKind::cast) return;
        put_layout(node.layout);
        if (node.kind == NodeKind::constant) {
            const auto kind =
                2 * static_cast<std::uint64_t>(node.dtype.scalar()) + (node.is_variable ? 1 : 0);
            const NumberBits bits = identity_bits(node.value);
            put(classes_.number_of(kind, bits[0]));
            if (node.dtype.size() > sizeof bits[0]) put(classes_.number_of(kind, bits[1]));
        }
        if (node.kind == NodeKind::result) put(node.result_index);
        if (node.kind == NodeKind::lookup)
            put(node.about<Lookup>().axes.axes, node.about<Lookup>().is_checked);
        if (node.kind == NodeKind::reduce) put_reducer(node.about<Reducer>());
        if (node.kind == NodeKind::call) put_call(node);
    }

    // Kernels point to the names, so it is their addresses that must agree.
    void put_reducer(const Reducer& reducer) {
        put(reducer.name.data(), reducer.name.size(), reducer.axes.axes, reducer.axes.size, reducer.by_rows,
            reducer.kind, reducer.operation, number_of(reducer.function.get()), reducer.keeps_order);
        put_shape(reducer.shape);
    }

    void put_call(const Node& node) {
        const auto& call = node.about<Call>();
        put(call.name.data(), call.name.size(), call.fuses, call.writes_strided, call.writes_in_place,
            call.may_fail_late, static_cast<bool>(call.run_with_epilogue), call.results.size());
        for (const auto& [dtype, shape] : call.results) {
            put(dtype);
            put_shape(shape);
        }
        // A call runs once, so its other results come along.
        for (const NodePtr& result : node.users.nodes()) put(reach(result, 0));
        put(UINT32_MAX);
    }

    const std::uint64_t walk_ = Mark::new_walk();
    const MapFunction* const functions_ = map_functions().data();
    std::string key_;
    std::size_t used_ = 0;
    std::vector<std::int32_t> references_;  ///< for each node, its references from the graph and from `nodes`
    Classes classes_;
};

/// Visits each reference to a node, but for `Schedule::nodes`, in a fixed order. Null ones count too.
void for_each_node(Schedule& schedule, auto visit) {
    for (ScheduledKernel& kernel : schedule.kernels) {
        visit(kernel.node);
        for (Body& body : kernel.bodies) {
            for (Step& step : body.steps) visit(step.node);
        }
    }
    for (Schedule::Kept& kept : schedule.kept) visit(kept.node);
}

std::size_t footprint(const Schedule& schedule) {
    const auto bytes = [](const auto& items) { return std::span(items).size_bytes(); };
    std::size_t total =
        bytes(schedule.buffers) + bytes(schedule.kernels) + bytes(schedule.results) + bytes(schedule.kept);
    for (const ScheduledKernel& kernel : schedule.kernels) {
        total += bytes(kernel.bodies) + bytes(kernel.outputs);
        for (const Body& body : kernel.bodies) total += bytes(body.steps) + bytes(body.streams);
    }
    return total;
}

constexpr std::uint32_t no_place = UINT32_MAX;

}  // namespace

Schedule ScheduleCache::schedule(std::span<const Root> roots, const ScheduleOptions& options) {
    Schedule schedule;
    if (options.fuses && make_lone_kernel(roots, options, schedule)) return schedule;
    schedule = {};
    Structure graph(roots, options);
    const auto found = by_key_.find(graph.key());
    if (found != by_key_.end() && found->second->options == options) {
        entries_.splice(entries_.begin(), entries_, found->second);
        schedule = entries_.front().schedule;
        const std::uint32_t* place = entries_.front().places.data();
        for_each_node(schedule, [&](const Node*& node) {
            if (const std::uint32_t index = *place++; index != no_place) node = graph.nodes[index].get();
        });
        for (ScheduledBuffer& buffer : schedule.buffers) {
            if (const std::uint32_t index = *place++; index != no_place)
                buffer.storage = graph.storages[index];
        }
        schedule.nodes = std::move(graph.nodes);
        return schedule;
    }
    if (found != by_key_.end()) drop(found->second);

    // The scheduler would take the walk's references for holders.
    const std::vector<std::weak_ptr<const Node>> nodes(graph.nodes.begin(), graph.nodes.end());
    graph.nodes.clear();
    schedule = make_schedule(roots, options);
    ++misses_;
    const std::size_t bytes = sizeof(Entry) + graph.key().size() + footprint(schedule);
    if (bytes > most_bytes_ / 4) return schedule;

    const std::uint64_t walk = Mark::new_walk();
    for (std::uint32_t i = 0; i < nodes.size(); ++i) {
        if (const NodePtr node = nodes[i].lock()) node->mark = {walk, i};
    }
    for (std::uint32_t i = 0; i < graph.storages.size(); ++i) graph.storages[i]->mark = {walk, i};
    Entry entry{std::string(graph.key()), options, schedule, {}, bytes};
    entry.schedule.nodes = RecycledVector<NodePtr>();
    bool is_of_graph = true;
    const auto forget = [&](auto& reference) {
        is_of_graph = is_of_graph && (!reference || reference->mark.walk == walk);
        entry.places.push_back(reference ? reference->mark.index : no_place);
        reference = nullptr;
    };
    for_each_node(entry.schedule, forget);
    for (ScheduledBuffer& buffer : entry.schedule.buffers) forget(buffer.storage);
    if (is_of_graph) add(std::move(entry));
    return schedule;
}

void ScheduleCache::add(Entry entry) {
    entry.bytes += std::span(entry.places).size_bytes();
    std::list<Entry> fresh;
    fresh.push_back(std::move(entry));
    by_key_.emplace(fresh.front().key, fresh.begin());
    bytes_ += fresh.front().bytes;
    entries_.splice(entries_.begin(), fresh);
    while (entries_.size() > most_entries_ || bytes_ > most_bytes_) drop(std::prev(entries_.end()));
}

void ScheduleCache::drop(std::list<Entry>::iterator entry) {
    bytes_ -= entry->bytes;
    by_key_.erase(entry->key);
    entries_.erase(entry);
}

}  // namespace clave::detail
