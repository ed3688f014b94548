#include "kernel/signature.hpp"

#include <gtest/gtest.h>

namespace clave::detail {
namespace {

TEST(ProgramFacts, AnyChangedByteGivesSoundFactsOrNone) {
    const Signature signature{"k",
                              {{.name = "a",
                                .type_name = "",
                                .kind = ParameterKind::global,
                                .dtype = DType::vector(ScalarType::int8, 4)}},
                              {{}},
                              {}};
    const std::string whole = encode_facts({"log", {signature}});
    ASSERT_TRUE(decode_facts(whole).has_value());
    for (std::size_t at = 0; at < whole.size(); ++at) {
        for (int byte = 0; byte < 24; ++byte) {
            std::string changed = whole;
            changed[at] = static_cast<char>(byte);
            for (const Signature& each : decode_facts(changed).value_or(ProgramFacts()).signatures) {
                for (const Parameter& parameter : each.parameters) {
                    EXPECT_LE(parameter.kind, ParameterKind::sampler);
                    EXPECT_LT(static_cast<std::size_t>(parameter.dtype.scalar()), std::size(item_types));
                }
            }
        }
    }
}

TEST(ProgramFacts, AFloatForAnIntegerGivesNone) {
    std::string bytes = encode_facts({"", {{"k", {}, {}, {23, 0, 0, 0, {}}}}});
    ASSERT_TRUE(decode_facts(bytes).has_value());
    bytes.replace(bytes.find(char{23}), 1, "\xfa\x7f\x01\x01\x01");  // 1.7e38, in CBOR
    EXPECT_FALSE(decode_facts(bytes).has_value());
}

}  // namespace
}  // namespace clave::detail
