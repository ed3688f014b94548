// Thousands of random graphs, whose schedules are run on the host.

#include "schedule/cache.hpp"
#include "support/eager.hpp"
#include "support/graphs.hpp"

#include <gtest/gtest.h>

#include <map>
#include <set>

namespace clave::detail {
namespace {

using test::Eager;
using test::Word;
using test::Words64;

struct HostStorage : GraphStorage {
    Words64 items;
};

/// Runs a schedule as a device might: each kernel's items in some order, with no memory of a freed temporary.
class Interpreter {
public:
    explicit Interpreter(const Schedule& schedule) : schedule_(schedule), made_(schedule.buffers.size()) {
        for (std::size_t i = 0; i < made_.size(); ++i)
            made_[i].resize(schedule.buffers[i].shape.size(), 0xBAD);
        for (const ScheduledKernel& kernel : schedule.kernels) {
            run(kernel);
            for (const int buffer : kernel.last_uses) made_[buffer].clear();
        }
    }

    Words64 items(const BufferView& place) {
        Words64 all;
        for (Word i = 0; i < place.layout.shape.size(); ++i)
            all.push_back(memory(place.buffer).at(locate(place.layout, i)));
        return all;
    }

private:
    Words64& memory(int buffer) {
        const auto& storage = schedule_.buffers.at(buffer).storage;
        return storage ? static_cast<HostStorage&>(*storage).items : made_[buffer];
    }

    /// What a step needs besides its operands.
    struct Place {
        Word position;
        std::span<const Word> reduced{};  ///< of an epilogue
        const AxisList* row = nullptr;
        Word turn = 0;  ///< of an inner loop
    };
    using Known = std::map<std::tuple<StepId, Word, Word>, Word>;

    static Word address(const Body& body, std::size_t index, const Place& place) {
        const Stream& stream = body.streams.at(index);
        return locate(stream.layout(body.shape), place.position) + place.turn * stream.inner_stride;
    }

    /// The positions that differ from one only along some axes.
    static Words64 row_of(const Shape& shape, const AxisList& axes, Word position) {
        Words64 row{position};
        for (const int axis : axes) {
            const Word stride = dense_layout(shape).strides[axis];
            for (const Word each : std::exchange(row, {})) {
                for (Word i = 0; i < shape[axis]; ++i)
                    row.push_back(each + (i - each / stride % shape[axis]) * stride);
            }
        }
        return row;
    }

    Word value(const Body& body, StepId id, Place place, Known& known) {
        const Step& step = body.steps.at(id);
        const Words64 row = step.is_row_reduction() && step.arity != 0
                                ? row_of(body.shape, *place.row, place.position)
                                : Words64();
        if (!row.empty()) place.position = row[0];
        const std::tuple key{id, place.position, place.turn};
        if (known.contains(key)) return known[key];
        const auto operand = [&](int i) { return value(body, step.operands.at(i), place, known); };
        Word result = 0;
        if (step.reads()) result = address(body, step.operands[0], place);
        if (step.kind == NodeKind::input) result = memory(body.streams[step.operands[0]].buffer).at(result);
        if (step.kind == NodeKind::constant) result = static_cast<Word>(step.node->value.to_double());
        if (step.kind == NodeKind::cast) result = operand(0);
        if (step.kind == NodeKind::map) {
            const std::string_view name = step.map()->name;
            result = name == "add"
                         ? operand(0) + operand(1)
                         : (name == "multiply" ? operand(0) * operand(1) : operand(0) % (operand(1) | 1));
        }
        if (step.kind == NodeKind::reduce && step.arity == 0)
            result =
                place
                    .reduced[std::ranges::count_if(std::span(body.steps).first(id), &Step::is_row_reduction)];
        for (; step.is_inner_reduction() && place.turn < step.inner_length; ++place.turn)
            result += operand(0);
        for (const Word position : row) {
            place.position = position;
            result += operand(0);
        }
        return known[key] = result;
    }

    /// Gives the results, and writes them if the body has outputs.
    Words64 run(const Body& body, const Place& place, Known& known) {
        Words64 results;
        for (const StepId id : body.results) results.push_back(value(body, id, place, known));
        for (std::size_t i = 0; body.writes() && i < results.size(); ++i)
            memory(body.streams[i].buffer).at(address(body, i, place)) = results[i];
        return results;
    }
    Words64 run(const Body& body, const Place& place) {
        Known known;
        return run(body, place, known);
    }

    static void check_size(const ScheduledKernel& kernel) {
        const bool shares = kernel.kind != ScheduledKernel::Kind::call;
        std::size_t arguments = 0;
        for (const Body& body : kernel.bodies) {
            EXPECT_LE(body.work(), most_kernel_work);
            const std::size_t rank = std::max<std::size_t>(moving_axes(body.shape).size, 1);
            std::set<std::pair<Stream::Role, int>> buffers;
            for (const Stream& stream : body.streams) {
                buffers.emplace(stream.role, stream.buffer);
                arguments += shares ? 1 + most_axes - std::ranges::count(stream.strides, 0) +
                                          (stream.inner_stride != 0 ? 1 : 0)
                                    : 2 + rank;
            }
            arguments += rank + (shares ? buffers.size() : 0) +
                         std::ranges::count(body.steps, NodeKind::constant, &Step::kind);
        }
        EXPECT_LE(8 * arguments, 1024U);
    }

    void run(const ScheduledKernel& kernel) {
        check_size(kernel);
        const Body& first = kernel.bodies[0];
        const Word count = first.shape.size();
        if (kernel.kind == ScheduledKernel::Kind::map) {
            for (Word i = 0; i < count; ++i) run(first, {i % 2 == 0 ? i / 2 : count - 1 - i / 2});
        } else if (kernel.kind == ScheduledKernel::Kind::rows) {
            for (Word i = count; i-- > 0;) {
                const Words64 row = row_of(first.shape, kernel.reduced, i);
                Known known;
                for (const Word position : row[0] == i ? row : Words64())
                    run(first, {position, {}, &kernel.reduced}, known);
            }
        } else if (kernel.kind == ScheduledKernel::Kind::call && kernel.outputs.empty()) {
            for (Word i = 0, total = 0; i < count; ++i) {
                total += run(first, {i})[0];
                run(kernel.bodies[1], {i, {&total, 1}});
            }
        } else if (kernel.kind == ScheduledKernel::Kind::call) {
            Word total = 0;
            for (Word i = 0; i < count; ++i) {
                const Word item = run(first, {i})[0];
                memory(kernel.outputs[0].buffer).at(locate(kernel.outputs[0].layout, i)) = total += item;
                if (kernel.outputs.size() == 1) continue;
                memory(kernel.outputs[1].buffer).at(locate(kernel.outputs[1].layout, i)) = item;
            }
        } else {
            std::vector<Words64> cells(first.results.size());
            for (Word i = 0; i < count; ++i) {
                const Words64 parts = run(first, {i});
                for (std::size_t k = 0; k < parts.size(); ++k) cells[k].push_back(parts[k]);
            }
            unsigned axes = 0;
            for (const int axis : kernel.reduced) axes |= 1U << axis;
            std::vector<Words64> sums(kernel.bodies[1].shape.size());
            for (const Words64& part : cells) {
                const Words64 own =
                    Eager::of({first.shape.begin(), first.shape.end()}, part).sum(axes).items();
                ASSERT_EQ(own.size(), sums.size());
                for (Word i = 0; i < sums.size(); ++i) sums[i].push_back(own[i]);
            }
            for (Word i = 0; i < sums.size(); ++i) run(kernel.bodies[1], {i, sums[i]});
        }
    }

    const Schedule& schedule_;
    std::vector<Words64> made_;
};

class RandomGraph {
public:
    explicit RandomGraph(std::uint64_t seed) : dice_(seed) {
        for (int i = 0; i < 3; ++i) add_input();
        // Some are long, and some of those all element-wise.
        const Word kinds = std::array{20, 20, 20, 11, 9}[dice_.below(5)];
        for (Word steps = dice_.below(dice_.below(8) == 0 ? 1500 : 30); steps > 0; --steps)
            step(dice_.below(kinds));
    }

    /// Each `choice` takes other roots, targets and held values from the same graph.
    void check(const ScheduleOptions& options, ScheduleCache& cache, std::uint64_t choice) {
        while (choice-- > 0) dice_.below(2);
        std::vector<Root> roots;
        std::vector<Eager> expected;
        std::shared_ptr<HostStorage> target;
        Eager overwritten;
        for (Word i = dice_.below(3) == 0 ? dice_.below(12) : 0; roots.empty() || i-- > 0;) {
            const auto& [value, model] = recent();
            roots.push_back({node_of(value, "test")});
            expected.push_back(model);
        }
        for (int tries = 0; roots.size() == 1 && !target && tries < 8; ++tries) {
            const auto& [storage, model] = dice_.one_of(inputs_);
            overwritten = model.copy();
            const auto [view, part] = dice_.view(test::input(dense_layout(model.shape())), overwritten, true);
            if (test::meeting(part.extents, expected[0].extents) != part.extents) continue;
            part.assign(expected[0]);
            expected[0] = part;
            roots[0].target = target = storage;
            roots[0].layout = node_of(view, "test")->layout;
        }
        std::vector<std::pair<NodePtr, Eager>> held;
        for (const auto& [value, model] : values_) {
            if (dice_.below(6) == 0) held.emplace_back(node_of(value, "test"), model);
        }
        values_.clear();

        const auto summary = [](const Schedule& of) { return std::pair(describe(of), of.kept.size()); };
        const auto fresh = summary(make_schedule(roots, options));
        const Schedule schedule = cache.schedule(roots, options);
        ASSERT_EQ(summary(schedule), fresh);
        Interpreter interpreter(schedule);
        for (std::size_t i = 0; i < roots.size(); ++i)
            ASSERT_EQ(interpreter.items(schedule.results[i]), expected[i].items()) << describe(schedule);
        ASSERT_TRUE(!target || target->items == overwritten.items()) << describe(schedule);
        for (const Schedule::Kept& kept : schedule.kept) {
            ASSERT_EQ(kept.place.layout.shape, kept.node->shape());
            for (const auto& [node, model] : held) {
                ASSERT_TRUE(node.get() != kept.node || interpreter.items(kept.place) == model.items())
                    << describe(schedule);
            }
        }
    }

private:
    const std::pair<AnyExpr, Eager>& recent() {
        return values_[values_.size() - 1 -
                       dice_.below(std::min<Word>(values_.size(), dice_.below(8) == 0 ? 200 : 4))];
    }

    void add_input() {
        const Eager model = dice_.array();
        const auto storage = std::make_shared<HostStorage>();
        storage->items = model.items();
        inputs_.emplace_back(storage, model);
        values_.emplace_back(test::input(dense_layout(model.shape()), ScalarType::uint64, storage), model);
    }

    void step(Word kind) {
        const auto [a, model] = recent();
        if (kind < 8) {
            auto [b, other] = recent();
            if (kind == 0) std::tie(b, other) = std::pair(AnyExpr(3), Eager::of({}, {3}));
            const auto both = test::meeting(model.extents, other.extents);
            if (!both || Shape(*both).size() > 250) return;
            const std::array<std::function<Word(Word, Word)>, 3> functions{
                std::plus(), std::multiplies(), [](Word x, Word y) { return x % (y | 1); }};
            const Word which = std::array{0, 0, 0, 1, 2}[dice_.below(5)];
            values_.emplace_back(test::map(std::array{"add", "multiply", "remainder"}[which], {a, b}),
                                 model.map(other, *both, functions.at(which)));
        } else if (kind == 8) {
            add_input();
        } else if (kind == 9) {
            Words64 positions(model.places.size());
            std::iota(positions.begin(), positions.end(), 0);
            values_.emplace_back(make_expr(iota_node({}, ScalarType::uint64, a.shape())),
                                 Eager::of(model.extents, positions));
        } else if (kind < 16) {
            values_.push_back(dice_.view(a, model, true));
        } else if (kind < 19) {
            const auto axes = static_cast<unsigned>(dice_.below(1U << model.extents.size()));
            const AnyExpr sums = test::sum_of(a, axes);
            const Eager kept = model.sum(axes);
            const Shape shape = dice_.below(2) == 0 ? kept.shape() : sums.shape();
            values_.emplace_back(sums.reshape(shape), kept.reshape({shape.begin(), shape.end()}));
            if (shape == kept.shape() && dice_.below(2) == 0)
                values_.emplace_back(test::map("add", {a, sums.reshape(shape)}),
                                     model.map(kept, model.extents, std::plus()));
            if (dice_.below(4) == 0) {
                const Eager again = values_.back().second.sum(axes);
                values_.emplace_back(test::sum_of(values_.back().first, axes).reshape(again.shape()), again);
            }
        } else if (dice_.below(2) == 0) {
            Call call{"product", {{a.dtype(), a.shape()}}, {}};
            call.run_with_epilogue = [](auto, const Body&) {};
            values_.emplace_back(call_results(call, {&a, 1})[0], model.running_sum().reshape(model.extents));
        } else {
            const Call call{"scan",
                            {{a.dtype(), a.shape().size()}, {a.dtype(), a.shape()}},
                            {},
                            dice_.below(2) == 0,
                            dice_.below(2) == 0,
                            dice_.below(2) == 0};
            const std::vector<AnyExpr> results = call_results(call, {&a, 1});
            if (dice_.below(2) == 0) values_.emplace_back(results[1], model);
            values_.emplace_back(results[0], model.running_sum());
        }
    }

    test::Dice dice_;
    std::vector<std::pair<std::shared_ptr<HostStorage>, Eager>> inputs_;
    std::vector<std::pair<AnyExpr, Eager>> values_;
};

TEST(Schedule, RandomGraphsHaveTheirEagerValues) {
    ScheduleCache cache;
    for (std::uint64_t seed = 0; seed < 3000 && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        // These arrays are tiny, and so are some of the devices.
        const DeviceCosts costs =
            seed % 2 == 0 ? DeviceCosts()
                          : DeviceCosts{seed % 512, seed % 128, seed % 32, seed % 7, 40, seed % 9};
        RandomGraph(seed).check({seed % 8 != 0, {}, costs}, cache, 0);
    }
}

TEST(Schedule, CachedSchedulesServeOtherNodesAndStorages) {
    ScheduleCache cache;
    for (std::uint64_t seed = 0; seed < 150 && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        for (std::uint64_t choice = 0; choice < 3; ++choice) RandomGraph(seed).check({}, cache, choice);
        const std::uint64_t misses = cache.misses();
        for (std::uint64_t choice = 0; choice < 3; ++choice) RandomGraph(seed).check({}, cache, choice);
        ASSERT_EQ(cache.misses(), misses);
    }
    EXPECT_GT(cache.misses(), 150U);
}

}  // namespace
}  // namespace clave::detail
