#include "support/support.hpp"

#include <map>

namespace clave::test {
namespace {

using Status = KernelCandidate::Status;

/// It works in place, so a candidate that did not get the first inputs would be wrong.
constexpr const char* stepper = R"(
    kernel void advance(global int* a) { a[get_global_id(0)] += get_local_size(0) == BAD ? 2 : 1; })";

class TuneKernel : public testing::Test {
protected:
    using Results = std::map<std::string, KernelCandidate>;

    Results tune(const KernelTuneOptions& options, const char* source = stepper) {
        ranking = tune_kernel(
            dev(), source, "",
            [this](const Kernel&, const KernelCandidate&) {
                return KernelCall{64, {a}, expected};
            },
            options);
        EXPECT_EQ(a.to_vector(), iota<int>(dev(), 64).to_vector());
        Results results;
        for (const KernelCandidate& candidate : ranking) results[candidate.to_string()] = candidate;
        return results;
    }

    Array<int> a = iota<int>(dev(), 64);
    std::vector<KernelCall::Expected> expected;
    std::vector<KernelCandidate> ranking;
    BuildOptions bad_at_4{.defines = {{"BAD", "4"}}};
};

struct Listener : Observer {
    void warn(std::string_view message) override { warnings += message; }
    void progress(std::string_view /*task*/, std::uint64_t done, std::uint64_t total) override {
        finished = done == total;
        on_progress(done);
    }
    std::function<void(std::uint64_t)> on_progress = [](std::uint64_t) {};
    std::string warnings;
    bool finished = false;
};

TEST_F(TuneKernel, TheFirstCandidateCanBeOutvoted) {
    Listener listener;
    Results results = tune({.locals = {{4}, {1}, {16}, {5}}, .build = bad_at_4, .observer = &listener});
    EXPECT_EQ(results["local=4"].status, Status::wrong);
    EXPECT_TRUE(contains(results["local=4"].reason, {"disagrees with local=1", "a[0] is 2, expected 1"}));
    EXPECT_EQ(results["local=5"].status, Status::failed);
    EXPECT_TRUE(contains(results["local=5"].reason, {"does not divide"}));
    EXPECT_EQ(ranking.at(1).status, Status::ok);
    EXPECT_LE(ranking.at(0).seconds, ranking.at(1).seconds);
    EXPECT_GE(ranking.at(0).runs, 3U);
    EXPECT_TRUE(contains(listener.warnings, {"2 of 3"}));
    EXPECT_TRUE(listener.finished);
}

TEST_F(TuneKernel, OnlyAnExpectedValueBreaksATie) {
    const KernelTuneOptions options{.locals = {{4}, {1}}, .build = bad_at_4};
    for (const auto& [name, candidate] : tune(options)) EXPECT_EQ(candidate.status, Status::wrong) << name;
    expected = {{"a", (a + 2).eval()}};
    Results results = tune(options);
    EXPECT_EQ(results["local=4"].status, Status::ok);
    EXPECT_TRUE(contains(results["local=1"].reason, {"a[0] is 1, expected 2"}));

    expected[0].parameter = "b";
    EXPECT_TRUE(contains(tune(options)["local=4"].reason, {"no array or image 'b'"}));
}

TEST_F(TuneKernel, SkipsWhatDoesNotBuildOrWritesOutside) {
    Results results = tune({.macros = {{"AT", {"oops", "1", "0"}}}},
                           "kernel void k(global int* a) { a[get_global_id(0) + AT] = 1; }");
    EXPECT_TRUE(contains(results["AT=oops"].reason, {"does not compile", "oops"}));
    EXPECT_TRUE(contains(results["AT=1"].reason, {"past the end"}));
    EXPECT_EQ(ranking.at(0).status, Status::ok);
    EXPECT_EQ(ranking.at(0).value("AT"), 0);
    EXPECT_TRUE(refuses([&] { results["AT=oops"].value("AT"); }, {"not a whole number"}));
    EXPECT_TRUE(refuses([&] { ranking.at(0).value("B"); }, {"B is not among"}));
}

TEST_F(TuneKernel, EndsEarlyAndKeepsWhatItFound) {
    std::atomic<bool> stop = false;
    Listener listener;
    listener.on_progress = [&stop](std::uint64_t done) { stop = done >= 2; };
    KernelTuneOptions options{.locals = {{1}, {16}, {4}}, .build = bad_at_4, .budget_seconds = 1e-9};
    Results results = tune(options);
    EXPECT_EQ(results["local=1"].status, Status::ok);
    EXPECT_EQ(results["local=16"].reason, "the budget ran out");

    options.budget_seconds = 1e9;
    options.observer = &listener;
    options.stop = &stop;
    results = tune(options);
    EXPECT_EQ(results["local=16"].status, Status::ok);
    EXPECT_EQ(results["local=4"].status, Status::untried);

    stop = false;
    listener.on_progress = [](std::uint64_t done) {
        if (done == 1) throw UsageError("enough");
    };
    EXPECT_TRUE(refuses([&] { tune(options); }, {"enough"}));
    EXPECT_EQ(a.at(63), 63);
}

TEST_F(TuneKernel, ALongSearchListsEachCombinationOnce) {
    const std::atomic<bool> stop = true;
    const std::vector<std::string> values{"1", "2", "3", "4", "5", "6"};
    const Results results =
        tune({.macros = {{"A", values}, {"B", values}, {"C", values}}, .locals = {{1}, {2}}, .stop = &stop},
             "A B C");
    EXPECT_EQ(results.size(), 432U);
    EXPECT_EQ(ranking.size(), 432U);
}

TEST_F(TuneKernel, RefusesWhatCannotBeMeant) {
    const auto refused = [this](const KernelTuneOptions& options, Words words) {
        return refuses([&] { tune(options, "// NOTE\nkernel void k(global int* a) { a[0] = TILE_X; }"); },
                       words);
    };
    EXPECT_TRUE(refused({}, {"give macros or group sizes"}));
    EXPECT_TRUE(refused({.macros = {{"TILE", {"1"}}}}, {"never mentions TILE,", "TILE_X"}));
    EXPECT_TRUE(refused({.macros = {{"NOTE", {"1"}}}}, {"never mentions NOTE"}));
    EXPECT_TRUE(refused({.macros = {{"TILE_X", {}}}}, {"no values"}));
    EXPECT_TRUE(refused({.macros = {{"TILE_X", {"1", "1"}}}}, {"same value twice"}));
    EXPECT_TRUE(refused({.macros = {{"TILE_X", {"1"}}, {"TILE_X", {"2"}}}}, {"tried twice"}));
    EXPECT_TRUE(refused({.macros = {{"BAD", {"1"}}}, .build = bad_at_4}, {"both defined and tried"}));
    EXPECT_TRUE(refused({.locals = {{0}}}, {"cannot be 0"}));
    EXPECT_TRUE(refused({.locals = {{1}}, .budget_seconds = 0}, {"above 0"}));
    EXPECT_TRUE(
        refused({.macros = std::vector<KernelTuneOptions::Macro>(70, {"A", {"1", "2"}})}, {"limit is 4096"}));
}

}  // namespace
}  // namespace clave::test
