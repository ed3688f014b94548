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

json encode(DType dtype) { return {item_type(dtype.scalar()).c_code, dtype.lanes(), dtype.size()}; }

ParameterKind decode_kind(const json& value) {
    if (value.get<std::uint64_t>() > static_cast<std::uint64_t>(ParameterKind::sampler))
        throw UsageError("no such kind");
    return value.get<ParameterKind>();
}

ScalarType decode_scalar(const json& code) {
    for (const ItemType& row : item_types) {
        if (code == row.c_code) return row.scalar;
    }
    throw UsageError("no such type");
}

DType decode_dtype(const json& value) {
    const ScalarType scalar = decode_scalar(value.at(0));
    if (scalar == ScalarType::structure) return DType::structure(value.at(2));
    return value.at(1) == 1 ? DType(scalar) : DType::vector(scalar, value.at(1));
}

json encode(const ImageUse& use) {
    json types = json::array();
    for (const ScalarType type : use.pixel_types) types.push_back(item_type(type).c_code);
    return {types, use.mixes_types, use.filters_integers, use.integer_samplers};
}

ImageUse decode_image(const json& value) {
    ImageUse use{{}, value.at(1), value.at(2), value.at(3)};
    for (const json& code : value.at(0)) use.pixel_types.insert(decode_scalar(code));
    return use;
}

json encode(const Signature& signature) {
    json parameters = json::array();
    for (std::size_t i = 0; i < signature.parameters.size(); ++i) {
        const auto& [name, type_name, kind, dtype, has_dtype, is_const, dimensions, is_half] =
            signature.parameters[i];
        const auto& [spelling, item, part, image] = signature.types[i];
        parameters.push_back({name, type_name, kind, encode(dtype), has_dtype, is_const, spelling,
                              part ? encode(*part) : json(), dimensions, is_half, item, encode(image)});
    }
    const auto& [local, own, largest, multiple, required] = signature.resources;
    return {signature.name, parameters, local, own, largest, multiple, required};
}

Signature decode_signature(const json& value) {
    Signature signature{
        value.at(0), {}, {}, {value.at(2), value.at(3), value.at(4), value.at(5), value.at(6)}};
    for (const json& item : value.at(1)) {
        signature.parameters.push_back({item.at(0), item.at(1), decode_kind(item.at(2)),
                                        decode_dtype(item.at(3)), item.at(4), item.at(5), item.at(8),
                                        item.at(9)});
        signature.types.push_back(
            {item.at(6), item.at(10),
             item.at(7).is_null() ? std::nullopt : std::optional(decode_dtype(item.at(7)))});
        signature.types.back().image = decode_image(item.at(11));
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
