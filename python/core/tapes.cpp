// Tracing a call, and playing its tape.

#include "binding.hpp"

#include <clave/tape.hpp>

namespace clave::python {
namespace {

/// Views from Python. A result may be a view of any of them, and so keeps all their owners.
struct GivenViews {
    explicit GivenViews(const nb::list& given) {
        views.reserve(given.size());
        for (const nb::handle each : given) {
            auto& own = nb::cast<OwnedView&>(each, false);
            views.push_back(own.narrowed());
            if (own.owner) owners = owners ? nb::make_tuple(owners, own.owner) : own.owner;
        }
    }

    nb::list owned(std::vector<AnyView> results) const {
        nb::list all;
        for (AnyView& view : results) all.append(OwnedView{owners, std::move(view)});
        return all;
    }

    std::vector<AnyView> views;
    nb::object owners;
};

struct BoundTape {
    std::optional<nb::list> play(const nb::list& arrays, const nb::list& numbers, bool may_copy) const {
        const GivenViews given(arrays);
        std::vector<Number> values;
        values.reserve(numbers.size());
        for (const nb::handle each : numbers) values.push_back(number_of(each).value());
        std::optional<std::vector<AnyView>> results;
        {
            const Unlocked others_run;
            results = detail::play(*tape, given.views, values, may_copy);
        }
        return results ? std::optional(given.owned(std::move(*results))) : std::nullopt;
    }

    std::shared_ptr<const detail::Tape> tape;
};

struct BoundTracer {
    explicit BoundTracer(const nb::list& arrays) : given(arrays) {
        const Unlocked others_run;
        tracer = std::make_unique<detail::Tracer>(given.views);
    }

    std::pair<std::optional<BoundTape>, nb::list> finish() const {
        detail::Traced traced;
        {
            const Unlocked others_run;
            traced = tracer->finish();
        }
        return {traced.tape ? std::optional(BoundTape{traced.tape}) : std::nullopt,
                given.owned(std::move(traced.results))};
    }

    GivenViews given;
    std::unique_ptr<detail::Tracer> tracer;
};

}  // namespace

void bind_tapes(nb::module_& module) {
    const nb::class_<Number> variable(module, "Variable");
    nb::class_<BoundTape>(module, "Tape").def("play", &BoundTape::play);
    nb::class_<BoundTracer>(module, "Tracer")
        .def(nb::init<const nb::list&>())
        .def("take_stand_ins",
             [](BoundTracer& self) { return self.given.owned(std::move(self.given.views)); })
        .def("add_variable",
             [](BoundTracer& self, nb::handle value) {
                 return self.tracer->add_variable(number_of(value).value());
             })
        .def("take_results",
             [](BoundTracer& self, std::vector<AnyView> results) {
                 self.tracer->take_results(std::move(results));
             })
        .def("leaves_arrays", [](BoundTracer& self) { return self.tracer->leaves_arrays(); })
        .def("finish", &BoundTracer::finish)
        .def("close", [](BoundTracer& self) { self.tracer.reset(); });
    module.def("is_tracing", &detail::Tracer::is_open).def("set_variable_type", [](nb::handle type) {
        variable_type = type.inc_ref().ptr();
    });
    module.attr("MOST_TAPES") = detail::most_tapes;
}

}  // namespace clave::python
