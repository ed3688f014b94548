// The tapes of a function that is compiled in C++.

#include <clave/compile.hpp>

#include "core/access.hpp"
#include "core/fail.hpp"
#include "replay/tape.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>

namespace clave::detail {

struct Tapes::State {
    struct Entry {
        std::string key;
        std::shared_ptr<const Tape> tape;
        Leaves results;  ///< without the arrays
    };
    /// The one used last comes first. A list is replaced whole, so that a replay holds no lock.
    using List = std::vector<std::shared_ptr<const Entry>>;

    std::shared_ptr<const List> list() {
        const std::scoped_lock lock(mutex);
        return entries;
    }
    void put_first(const std::shared_ptr<const Entry>& entry) {
        List next{entry};
        const std::scoped_lock lock(mutex);
        for (const auto& other : *entries) {
            if (other != entry && next.size() < most_tapes) next.push_back(other);
        }
        entries = std::make_shared<const List>(std::move(next));
    }

    std::mutex mutex;
    std::shared_ptr<const List> entries = std::make_shared<const List>();
    std::atomic<bool> last_left_arrays{false};
};

Tapes::Tapes() : state_(std::make_shared<State>()) {}

std::optional<Leaves> Tapes::play(const Leaves& arguments) const {
    const auto entries = state_->list();
    for (const bool may_copy : {false, true}) {
        for (const auto& entry : *entries) {
            if (entry->key != arguments.constants) continue;
            auto arrays = detail::play(*entry->tape, arguments.arrays, arguments.variables, may_copy);
            if (!arrays) continue;
            if (entry != entries->front()) state_->put_first(entry);
            return Leaves{std::move(*arrays), entry->results.variables, entry->results.constants};
        }
    }
    return std::nullopt;
}

Leaves Tapes::trace(const Leaves& arguments, const std::function<Leaves(const Leaves&)>& function) const {
    Leaves stand_ins = arguments;
    Tracer tracer(stand_ins.arrays);
    for (Number& number : stand_ins.variables) number = tracer.add_variable(number);
    Leaves results = function(stand_ins);
    stand_ins.arrays.clear();
    for (Number& number : results.variables) number = Number(number.dtype(), number.data());
    tracer.take_results(std::exchange(results.arrays, {}));
    Traced traced = tracer.finish();
    // The first call may only fill a cache.
    if (state_->last_left_arrays.exchange(!traced.tape) && !traced.tape) {
        fail(
            "compile: the function stores or moves an array outside itself at each call, which cannot be "
            "replayed; take the array as an argument, or return it");
    }
    if (traced.tape)
        state_->put_first(
            std::make_shared<State::Entry>(State::Entry{arguments.constants, traced.tape, results}));
    results.arrays = std::move(traced.results);
    return results;
}

bool are_same(const Leaves& a, const Leaves& b) {
    const auto is_same_view = [](const AnyView& x, const AnyView& y) {
        return Access::storage(x) == Access::storage(y) &&
               Access::layout(x).offset == Access::layout(y).offset &&
               place_at(Access::storage(x) ? 0 : -1, x).fits(y);
    };
    const auto is_same_variable = [](const Number& x, const Number& y) {
        return x.is_variable() && Access::variable(x) == Access::variable(y);
    };
    return a.constants == b.constants && std::ranges::equal(a.arrays, b.arrays, is_same_view) &&
           std::ranges::equal(a.variables, b.variables, is_same_variable);
}

AnyArray array_over(const AnyView& view) {
    std::shared_ptr<Storage> storage = Access::storage(view);
    // A nested call may be given a captured array, which stays where it is.
    const Recording* recording = Recording::open();
    if (recording != nullptr && storage && !storage->was_made_in(*recording) && !StandIn::is_behind(storage))
        storage = StandIn::of(*storage);
    AnyArray array;
    Access::whole(array) = make_view(std::move(storage), view.dtype(), Access::layout(view));
    return array;
}

}  // namespace clave::detail
