// What `clave::call` promises C++. tests/python/test_py_registry.py compares it with the other languages.

#include "support/support.hpp"

#include <clave/call.hpp>

namespace clave::test {
namespace {

using Ints = std::vector<int>;

Ints ints_of(const Value& value) { return Array<int>(AnyArray(value.expr())).to_vector(); }

TEST(Call, AnOperationListsItsParameters) {
    const Operation& sum = Operation::named("sum");
    ASSERT_EQ(sum.parameters.size(), 4U);
    EXPECT_EQ(sum.parameters[0].name, "values");
    EXPECT_EQ(sum.parameters[0].alias, "a");
    EXPECT_EQ(sum.parameters[2].fallback, "False");
    EXPECT_TRUE(sum.parameters[2].is_keyword_only && sum.parameters[3].is_output);
    for (const Operation* each : Operation::all()) EXPECT_FALSE(each->summary.empty()) << each->name;
}

TEST(Call, ASubscriptOfAnExpressionComputesOnlyItsRows) {
    const Array<float> x = Array<float>::uninitialized(dev(), {1000, 7});
    const AnyExpr rows = call("subscript", {sin(x), Slice{.stop = 2}})[0].expr();
    const std::string schedule = explain(std::vector{rows});
    EXPECT_TRUE(contains(schedule, {"kernel 1: sin", "(2, 7)"}));
    EXPECT_FALSE(contains(schedule, {"1000"}));
}

TEST(Call, AViewOfAPendingArrayAliasesIt) {
    AnyArray base = AnyArray::pending(iota<int>(dev(), {2, 3}));
    const Value column = call("subscript", {base, Ellipsis(), 1})[0];
    EXPECT_TRUE(base.view().is_pending());
    call("assign", {column, List{Shape(2), {-1, -2}}});
    EXPECT_EQ(ints_of(base), (Ints{0, -1, 2, 3, -2, 5}));
}

TEST(Call, InPlaceIsAnOption) {
    Array<int> keys = upload<int>(dev(), {3, 1, 2});
    EXPECT_EQ(ints_of(call("sort", {keys}, {}, {.in_place = false})[0]), (Ints{1, 2, 3}));
    EXPECT_EQ(keys.to_vector(), (Ints{3, 1, 2}));
    call("sort", {keys});
    EXPECT_EQ(keys.to_vector(), (Ints{1, 2, 3}));
    EXPECT_TRUE(refuses([&] { call("sort", {keys + 1}); }, {"'keys' is written"}));
    EXPECT_TRUE(refuses([&] { call("sort", {std::as_const(keys)}); }, {"sort", "cannot be written"}));
}

TEST(Call, OptionsChooseTypesAndSeeds) {
    const CallOptions narrow{.device = dev(), .source_type = ScalarType::float32};
    EXPECT_EQ(call("ones", {2, 3}, {}, narrow)[0].expr().dtype(), ScalarType::float32);
    EXPECT_TRUE(refuses([&] { call("random", {2}, {}, narrow); }, {"a seed"}));
    EXPECT_TRUE(
        refuses([] { call("ones", {2}, {}, {.source_type = ScalarType::int8}); }, {"int8", "no float"}));
}

TEST(Call, ABadSubscriptHasItsOwnError) {
    const Array<int> x = upload<int>(dev(), {1, 2, 3});
    const auto at = [&x](const Value& index) { return [&x, index] { call("subscript", {x, index}); }; };
    EXPECT_TRUE(refuses<SubscriptError>(at(-4), {"index -4", "(3,)"}));
    EXPECT_TRUE(refuses<SubscriptError>(at(DType()), {"a type"}));
    EXPECT_TRUE(refuses<SubscriptError>(at(List{Shape(1), {3}}), {"3"}));
    EXPECT_TRUE(refuses<SubscriptError>(at(List{Shape(1), {true}}), {"a mask", "(1,)"}));
}

}  // namespace
}  // namespace clave::test
