// A change to this form needs a new name for the entry in program.cpp.

#include "kernel/signature.hpp"

#include <clave/error.hpp>

#include <nlohmann/json.hpp>

#include <algorithm>

namespace clave::detail {
namespace {

using nlohmann::json;

// None is ever stored, and to read a large one as an integer is undefined.
bool has_float(const json& value) {
    return value.is_structured() ? std::any_of(value.begin(), value.end(), has_float)
                                 : value.is_number_float();
}

json encode(DType dtype) { return {dtype.scalar(), dtype.lanes(), dtype.size()}; }

template <class Enum>
Enum decode_enum(const json& value, Enum last) {
    if (value.get<std::uint64_t>() > static_cast<std::uint64_t>(last)) throw UsageError("no such enumerator");
    return value.get<Enum>();
}

DType decode_dtype(const json& value) {
    const ScalarType scalar = decode_enum(value.at(0), ScalarType::structure);
    if (scalar == ScalarType::structure) return DType::structure(value.at(2));
    return value.at(1) == 1 ? DType(scalar) : DType::vector(scalar, value.at(1));
}

json encode(const Signature& signature) {
    json parameters = json::array();
    for (std::size_t i = 0; i < signature.parameters.size(); ++i) {
        const auto& [name, type_name, kind, dtype, has_dtype, is_const, dimensions, is_half] =
            signature.parameters[i];
        const auto& [spelling, item, part, image] = signature.types[i];
        parameters.push_back({name, type_name, kind, encode(dtype), has_dtype, is_const, spelling,
                              part ? encode(*part) : json(), dimensions, is_half, item, image.pixel_types,
                              image.filters_integers, image.integer_samplers, image.mixes_types});
    }
    const auto& [local, own, largest, multiple, required] = signature.resources;
    return {signature.name, parameters, local, own, largest, multiple, required};
}

Signature decode_signature(const json& value) {
    Signature signature{
        value.at(0), {}, {}, {value.at(2), value.at(3), value.at(4), value.at(5), value.at(6)}};
    for (const json& item : value.at(1)) {
        signature.parameters.push_back(
            {item.at(0), item.at(1), decode_enum(item.at(2), ParameterKind::sampler),
             decode_dtype(item.at(3)), item.at(4), item.at(5), item.at(8), item.at(9)});
        signature.types.push_back(
            {item.at(6), item.at(10),
             item.at(7).is_null() ? std::nullopt : std::optional(decode_dtype(item.at(7)))});
        ImageUse& image = signature.types.back().image = {{}, item.at(14), item.at(12), item.at(13)};
        for (const json& type : item.at(11))
            image.pixel_types.insert(decode_enum(type, ScalarType::structure));
        if (!image.integer_samplers.empty() && *image.integer_samplers.rbegin() >= value.at(1).size())
            throw UsageError("no such parameter");
    }
    return signature;
}

}  // namespace

// CBOR, because a log quotes source, which need not be the UTF-8 that JSON's text demands.
std::string encode_facts(const ProgramFacts& facts) {
    json signatures = json::array();
    for (const Signature& signature : facts.signatures) signatures.push_back(encode(signature));
    std::string bytes;
    json::to_cbor(json::array({json::binary({facts.log.begin(), facts.log.end()}), signatures}), bytes);
    return bytes;
}

std::optional<ProgramFacts> decode_facts(std::string_view bytes) {
    try {
        const json value = json::from_cbor(bytes);
        if (has_float(value)) return std::nullopt;
        const json::binary_t& log = value.at(0).get_binary();
        ProgramFacts facts{{log.begin(), log.end()}, {}};
        for (const json& signature : value.at(1)) facts.signatures.push_back(decode_signature(signature));
        return facts;
    } catch (const json::exception&) {
        return std::nullopt;
    } catch (const UsageError&) {
        return std::nullopt;
    }
}

}  // namespace clave::detail
