#include "kernel/type_probe.hpp"

#include <clave/array.hpp>

#include "array/storage.hpp"
#include "core/types.hpp"
#include "runtime/compiler.hpp"

#include <fmt/core.h>

#include <span>
#include <vector>

namespace clave::detail {
namespace {

using Types = std::map<std::string, ResolvedType>;

struct Candidate {
    std::string name;
    DType dtype;
};

ResolvedType builtin_type(DType dtype) {
    if (dtype.lanes() == 1 || dtype.lanes() == 3) return {dtype, std::nullopt};
    return {dtype, dtype.scalar()};
}

std::vector<Candidate> candidates(bool with_double) {
    std::vector<Candidate> list{{"signed char", ScalarType::int8}, {"bool", ScalarType::boolean}};
    const auto last = static_cast<int>(with_double ? ScalarType::float64 : ScalarType::float32);
    for (int i = static_cast<int>(ScalarType::int8); i <= last; ++i) {
        const auto scalar = static_cast<ScalarType>(i);
        list.push_back({opencl_name(scalar), scalar});
        for (const int lanes : {2, 3, 4, 8, 16}) {
            list.push_back({opencl_name(scalar, lanes), DType::vector(scalar, lanes)});
        }
    }
    return list;
}

/// A kernel that stores each type's size, which candidate it is, and which it is an array of, counting
/// from 1.
std::string probe_source(std::span<const std::string> names, const std::vector<Candidate>& known) {
    std::string text;
    std::string which = "0";
    for (std::size_t i = 0; i < known.size(); ++i) {
        if (known[i].dtype.is_float())
            text += fmt::format("#undef {}\n", known[i].name);  // #define float double
        which += fmt::format(" + {} * __builtin_types_compatible_p(clave_type, {} clave_suffix)", i + 1,
                             known[i].name);
    }
    text += fmt::format("#define CLAVE_WHICH(clave_type, clave_suffix) ({})\n", which);
    text += "__kernel void clave_probe(__global unsigned long* clave_facts) {\n";
    for (const std::string& name : names) {
        text += fmt::format(
            "*clave_facts++ = sizeof({0});\n*clave_facts++ = CLAVE_WHICH({0}, );\n"
            "*clave_facts++ = CLAVE_WHICH({0}, []);\n",
            name);
    }
    return text + "}\n";
}

void probe(const Device& device, const Source& source, std::span<const std::string> names, Types& types) {
    if (names.empty()) return;
    Context& context = context_of(device, "build");
    const std::vector<Candidate> known = candidates(context.info().has_double);
    const Compiled compiled =
        compile(context, no_warnings + source.text() + probe_source(names, known), source.options());
    if (!compiled.program) {
        // Some name has no size. Halving finds it without giving up on the others.
        if (names.size() == 1) return;
        probe(device, source, names.first(names.size() / 2), types);
        return probe(device, source, names.subspan(names.size() / 2), types);
    }

    auto answers = Array<std::uint64_t>::uninitialized(device, 3 * names.size());
    NativeKernel kernel(context, compiled.program.get(), "clave_probe");
    Launch(kernel).arg(storage_of(answers, "build").buffer("build", Use::write)).run(1, 1);
    const std::vector<std::uint64_t> facts = answers.to_vector();
    for (std::size_t i = 0; i < names.size(); ++i) {
        const std::uint64_t size = facts[3 * i];
        const std::uint64_t itself = facts[3 * i + 1];
        const std::uint64_t item = facts[3 * i + 2];
        if (itself != 0 && known.at(itself - 1).dtype.size() == size) {
            types[names[i]] = builtin_type(known.at(itself - 1).dtype);
        } else if (size != 0) {
            types[names[i]] = {DType::structure(size), std::nullopt};
            if (item != 0) types[names[i]].part = known.at(item - 1).dtype;
        }
    }
}

}  // namespace

Types resolve_types(const Device& device, const Source& source, const std::set<std::string>& names) {
    Types types;
    std::vector<std::string> unknown;
    for (const std::string& name : names) {
        // A half has no host type, so its bits stand for it.
        if (const auto dtype = opencl_type(name == "half" ? "ushort" : name)) {
            types[name] = builtin_type(*dtype);
        } else if (name != "void") {
            unknown.push_back(name);
        }
    }
    probe(device, source, unknown, types);
    return types;
}

}  // namespace clave::detail
