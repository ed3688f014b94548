#include "kernel/type_probe.hpp"

#include "core/text.hpp"
#include "kernel/compile_source.hpp"
#include "kernel/declarations.hpp"
#include "kernel/preprocess.hpp"
#include "runtime/context.hpp"
#include "types/structs.hpp"
#include "types/types.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <vector>

namespace clave::detail {
namespace {

using Types = std::map<std::string, ResolvedType>;

ResolvedType builtin_type(DType dtype) {
    if (dtype.lanes() == 1 || dtype.lanes() == 3) return {dtype, std::nullopt};
    return {dtype, dtype.scalar()};
}

/// The type of a name that needs no question.
std::optional<ResolvedType> builtin_type(std::string name) {
    if (name.starts_with("atomic_")) name.erase(0, name.find('_') + 1);
    const bool is_half = name.starts_with("half");
    const std::optional<DType> dtype = opencl_type(is_half ? "ushort" + name.substr(4) : name);
    if (!dtype) return std::nullopt;
    ResolvedType type = builtin_type(*dtype);
    type.is_half = is_half;
    return type;
}

/// Questions to the device's compiler, asked together, whose answers are then taken in the same order.
class Probe {
public:
    Probe(const Device& device, const Source& source) : device_(device), source_(source) {
        for (const ScalarType scalar : lane_types()) {
            if (scalar == ScalarType::float64 && !device.info().has_double) continue;
            known_.push_back({opencl_name(scalar), scalar});
            for (const int lanes : {2, 3, 4, 8, 16}) {
                known_.push_back({opencl_name(scalar, lanes), DType::vector(scalar, lanes)});
            }
        }
        if (!device.info().has_extension("cl_khr_fp16")) return;
        for (const int lanes : {2, 3, 4, 8, 16})
            known_.push_back({fmt::format("half{}", lanes), DType::vector(ScalarType::uint16, lanes)});
    }

    void ask(std::string question) { questions_.push_back(std::move(question)); }
    /// A type's size, which known type it is, which it is an array of, and whether it is a plain 32-bit
    /// integer: those match an enum, and no two enums match.
    void ask_type(const std::string& type) {
        const std::string name = fmt::format("clave_type{}", questions_.size());
        typedefs_ += fmt::format("typedef __typeof__({}) {};\n", type, name);
        ask(fmt::format("sizeof({})", name));
        ask(fmt::format("CLAVE_WHICH({}, )", name));
        ask(fmt::format("CLAVE_WHICH({}, [])", name));
        ask(
            fmt::format("__builtin_types_compatible_p({0}, enum clave_unsigned) || "
                        "__builtin_types_compatible_p({0}, enum clave_signed)",
                        name));
    }

    bool run(bool cached) {
        std::string preamble =
            typedefs_ + "enum clave_unsigned { clave_one = 1 };\nenum clave_signed { clave_minus = -1 };\n";
        std::string which = "0";
        for (std::size_t i = 0; i < known_.size(); ++i) {
            if (known_[i].dtype.is_float())
                preamble += fmt::format("#undef {}\n", known_[i].name);  // #define float double
            which += fmt::format(" + {} * __builtin_types_compatible_p(clave_type, {} clave_suffix)", i + 1,
                                 known_[i].name);
        }
        preamble += fmt::format("#define CLAVE_WHICH(clave_type, clave_suffix) ({})\n", which);
        const std::optional<std::string> stored =
            source_.headers_are_unchanged() ? std::nullopt : inlined_text(source_);
        answers_ = ask_compiler(device_, source_, stored.value_or(source_.text()), preamble, questions_,
                                cached, !stored);
        return !answers_.values.empty();
    }
    const std::string& log() const { return answers_.log; }

    std::uint64_t take() { return answers_.values.at(next_++); }
    std::optional<ResolvedType> take_type() {
        const std::uint64_t size = take();
        const std::uint64_t itself = take();
        const std::uint64_t item = take();
        const bool is_plain = take() != 0;
        if (itself != 0 && known_.at(itself - 1).dtype.size() == size) {
            const auto& [name, dtype] = known_[itself - 1];
            if (dtype.is_integer() && size == 4 && !is_plain)
                return ResolvedType{dtype, integer_type(size, !dtype.is_signed())};
            return builtin_type(name).value_or(builtin_type(dtype));
        }
        if (size == 0) return std::nullopt;
        return ResolvedType{DType::structure(size),
                            item != 0 ? std::optional(known_.at(item - 1).dtype) : std::nullopt};
    }

private:
    struct Candidate {
        std::string name;
        DType dtype;
    };

    const Device& device_;
    const Source& source_;
    std::vector<Candidate> known_{
        {"signed char", ScalarType::int8}, {"bool", ScalarType::boolean}, {"half", ScalarType::uint16}};
    std::string typedefs_;
    std::vector<std::string> questions_;
    ProbeResult answers_;
    std::size_t next_ = 0;
};

void resolve(const Device& device, const Source& source, std::span<const std::string> names, Types& types) {
    if (names.empty()) return;
    Probe probe(device, source);
    for (const std::string& name : names) probe.ask_type(name);
    if (probe.run(false)) {  // the answers are cached with the program
        for (const std::string& name : names) {
            if (const auto type = probe.take_type()) types[name] = *type;
        }
    } else if (names.size() > 1) {
        // Some name has no size. Halving finds it without giving up on the others.
        resolve(device, source, names.first(names.size() / 2), types);
        resolve(device, source, names.subspan(names.size() / 2), types);
    }
}

/// Finds a struct's fields: the text gives their names, and the compiler everything else.
class FieldFinder {
public:
    FieldFinder(const Device& device, const Source& source)
        : device_(device), source_(source), declarations_(preprocessed_text(device, source)) {}

    /// `spelling` is how the compiler is told the type, and `declared` how the text does.
    DType describe(const std::string& spelling, const Declarations::Type& declared, DType bare, DType hint,
                   int depth = 0) {
        const auto known = found_.find(declared.name);
        if (known != found_.end() && known->second == bare) return known->second;
        Declarations::Members members = declarations_.members_of(declared);
        if (!members.complete) {
            members.list.clear();
            for (const Field& field : hint.fields()) {
                if (is_identifier(field.name)) members.list.push_back({field.name, {}, field.shape.rank()});
            }
        }
        std::erase_if(members.list,
                      [](const auto& member) { return member.name.starts_with(padding_prefix); });
        if (bare.size() > largest_described_struct || depth == deepest_struct) return bare;

        while (!members.list.empty()) {
            Probe probe(device_, source_);
            for (const Declarations::Declared& member : members.list) ask_about(probe, spelling, member);
            if (probe.run(true)) {
                std::vector<Field> fields;
                for (const Declarations::Declared& member : members.list) {
                    if (auto field = take_field(probe, spelling, member, hint, depth))
                        fields.push_back(*field);
                }
                const DType dtype =
                    overlap(fields) ? bare : DType::structure(bare.size(), short_name(declared), fields);
                if (members.complete && !declared.body) found_[declared.name] = dtype;
                return dtype;
            }
            // The text may have had a member on the other side of an #if.
            const auto is_absent = [&](const Declarations::Declared& member) {
                return probe.log().find(fmt::format("no member named '{}'", member.name)) !=
                       std::string::npos;
            };
            if (!members.complete || std::erase_if(members.list, is_absent) == 0) break;
        }
        return bare;
    }

private:
    /// The type of a member after so many subscripts.
    static std::string type_of(const std::string& spelling, const Declarations::Declared& member,
                               int subscripts) {
        std::string text = fmt::format("__typeof__((({}*)0)->{}", spelling, member.name);
        for (int i = 0; i < subscripts; ++i) text += "[0]";
        return text + ")";
    }

    static std::string short_name(const Declarations::Type& type) {
        return type.name.substr(type.name.rfind(' ') + 1);
    }

    /// As the members of a union do.
    static bool overlap(std::vector<Field>& fields) {
        std::stable_sort(fields.begin(), fields.end(),
                         [](const Field& a, const Field& b) { return a.offset < b.offset; });
        return std::adjacent_find(fields.begin(), fields.end(), [](const Field& a, const Field& b) {
                   return a.offset + a.shape.size() * a.dtype.size() > b.offset;
               }) != fields.end();
    }

    static void ask_about(Probe& probe, const std::string& spelling, const Declarations::Declared& member) {
        probe.ask(fmt::format("__builtin_offsetof({}, {})", spelling, member.name));
        for (int i = 0; i <= member.rank; ++i)
            probe.ask(fmt::format("sizeof({})", type_of(spelling, member, i)));
        probe.ask_type(type_of(spelling, member, member.rank));
    }

    std::optional<Field> take_field(Probe& probe, const std::string& spelling,
                                    const Declarations::Declared& member, DType hint, int depth) {
        const std::uint64_t offset = probe.take();
        std::vector<std::uint64_t> extents(static_cast<std::size_t>(member.rank) + 1);
        for (std::uint64_t& size : extents) size = probe.take();
        const std::optional<ResolvedType> type = probe.take_type();
        if (!type || extents.front() == 0) return std::nullopt;

        DType dtype = type->dtype;
        if (dtype.scalar() == ScalarType::structure && type->part) {
            extents.push_back((dtype = *type->part).size());  // a typedef of an array
        } else if (dtype.scalar() == ScalarType::structure) {
            const auto hints = hint.fields();
            const auto same = std::find_if(hints.begin(), hints.end(),
                                           [&](const Field& f) { return f.name == member.name; });
            dtype = describe(type_of(spelling, member, member.rank), member.type, dtype,
                             same != hints.end() ? same->dtype : DType(), depth + 1);
        }
        for (std::size_t i = 0; i + 1 < extents.size(); ++i) extents[i] /= extents[i + 1];
        extents.pop_back();
        return Field{std::string(member.name), dtype, offset, Shape(extents)};
    }

    const Device& device_;
    const Source& source_;
    Declarations declarations_;
    std::map<std::string, DType> found_;  ///< each takes a build
};

}  // namespace

Types resolve_types(const Device& device, const Source& source, const std::set<std::string>& names) {
    Types types;
    std::vector<std::string> unknown;
    for (const std::string& name : names) {
        if (const auto type = builtin_type(name)) {
            types[name] = *type;
        } else if (name != "void") {
            unknown.push_back(name);
        }
    }
    resolve(device, source, unknown, types);
    return types;
}

DType describe_struct(const Device& device, const Source& source, const std::string& spelling,
                      const std::string& name, DType bare, DType hint) {
    return FieldFinder(device, source).describe(spelling, {name}, bare, hint);
}

}  // namespace clave::detail
