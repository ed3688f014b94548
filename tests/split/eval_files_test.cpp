#include "support/support.hpp"

#include <algorithm>
#include <filesystem>
#include <random>

namespace clave::test {
namespace {

struct ProgressLog : Observer {
    void progress(std::string_view name, std::uint64_t done, std::uint64_t total) override {
        task = name;
        if (done == total) passes.push_back(total);
        shares.push_back(static_cast<double>(done) / static_cast<double>(total));
        if (shares.size() == 3 && interrupt) interrupt();
    }

    std::string task;
    std::vector<double> shares;
    std::vector<std::uint64_t> passes;  ///< the bytes of each
    std::function<void()> interrupt;
};

TEST(EvalFiles, MixesFilesWithArraysAndReportsProgress) {
    const TempFolder folder;
    const auto values = random_values<std::uint32_t>(300007, 1);
    const auto weights = random_values<std::uint32_t>(values.size(), 2);
    save(folder.path("x.npy"), upload(dev(), values));
    std::uint64_t expected = 0;
    for (std::size_t i = 0; i < values.size(); ++i) expected += values[i] ^ weights[i];

    ProgressLog log;
    const FileEvalOptions options{
        .bindings = {{"w", upload(dev(), weights)}}, .memory = 1 << 18, .observer = &log};
    EXPECT_EQ(Array<std::uint64_t>(eval_files("sum(x ^ w)", {{"x", folder.path("x.npy")}}, options)).item(),
              expected);
    EXPECT_TRUE(contains(log.task, {"reading", "x.npy"}));
    ASSERT_GT(log.shares.size(), 4U);
    EXPECT_TRUE(std::is_sorted(log.shares.begin(), log.shares.end()));
    EXPECT_EQ(log.shares.back(), 1);
}

TEST(EvalFiles, ReadsNoMoreThanItMust) {
    const TempFolder folder;
    constexpr std::uint64_t rows = 30011;
    constexpr std::uint64_t all = rows * 3 * sizeof(int);
    save(folder.path("x.npy"), iota<int>(dev(), {rows, 3}));
    const std::pair<std::string, std::vector<std::uint64_t>> cases[] = {
        {"x[:100]", {1200}},
        {"(x * 2)[-1, 1]", {12}},
        {"sum(x[:, 1] + max(x, axis=1))", {all}},
        {"x.T @ (x @ [1, 2, 3])", {all}},
        {"var(x)", {all, all}},
        {"bincount(x[:, 0] % 5)", {all, all}},
        {"histogram(x, 4)", {all, all, all}},
    };
    for (const auto& [text, passes] : cases) {
        ProgressLog log;
        eval_files(text, {{"x", folder.path("x.npy")}}, {.memory = 1 << 18, .observer = &log});
        EXPECT_EQ(log.passes, passes) << text;
    }
}

TEST(EvalFiles, WhatWasNeededWholeIsLetGo) {
    const TempFolder folder;
    save(folder.path("x.npy"), iota<int>(dev(), 10000));
    const std::vector<FileBinding> files{{"x", folder.path("x.npy")}, {"y", folder.path("x.npy")}};
    const Array<std::int64_t> total(eval_files("sum(x[::-1]) + sum(y[::-1])", files, {.memory = 200000}));
    EXPECT_EQ(total.item(), 9999 * 10000);
}

TEST(EvalFiles, RandomReindexingPicksTheItemsThatEvalDoes) {
    const TempFolder folder;
    const Array<int> x = iota<int>(dev(), {37, 4, 6});
    save(folder.path("x.npy"), x);
    const std::string steps[] = {".T",       "[::-1]",      "[1:]", "[:, ::-1]",       "[..., 1:]",
                                 "[:, ::2]", "[..., ::-2]", "[:2]", ".swapaxes(0, 1)", ".swapaxes(1, 2)"};
    std::mt19937 random(1);
    for (int trial = 0; trial < 40; ++trial) {
        std::string text = "x";
        for (int i = 0; i < 3; ++i)
            text.insert(0, "(").append(steps[random() % std::size(steps)]).append(" + 1)");
        const Array<int> got(eval_files(text, {{"x", folder.path("x.npy")}}, {.memory = 1 << 15}));
        const Array<int> expected(eval(text, {{"x", x}}));
        EXPECT_EQ(got.shape(), expected.shape()) << text;
        EXPECT_TRUE(got.to_vector() == expected.to_vector()) << text;
    }
}

TEST(EvalFiles, ALongChainOfReductionsRunsInOnePass) {
    const TempFolder folder;
    save(folder.path("x.npy"), iota<std::int64_t>(dev(), {5, 1}));
    std::string text = "x";
    for (int i = 0; i < 5000; ++i) text += ".sum(1)[:, None]";
    ProgressLog log;
    const Array<std::int64_t> result(eval_files(text, {{"x", folder.path("x.npy")}}, {.observer = &log}));
    EXPECT_EQ(result.to_vector(), (std::vector<std::int64_t>{0, 1, 2, 3, 4}));
    EXPECT_EQ(log.passes.size(), 1U);
}

TEST(EvalFiles, AFailureMidwayLeavesNoOutput) {
    const TempFolder folder;
    const std::string input = folder.path("x.npy");
    save(input, iota<float>(dev(), 1 << 20));
    ProgressLog log;
    log.interrupt = [&] { std::filesystem::resize_file(input, 1000); };
    const auto copy = [&] {
        eval_files_to(folder.path("y.npy"), "x", {{"x", input}}, {.memory = 1 << 18, .observer = &log});
    };
    EXPECT_TRUE(refuses<FileError>(copy, {"x.npy"}));
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path("")), {}), 1);
    EXPECT_TRUE(refuses([&] { eval_files("x", {{"x", folder.write("x.csv", "1")}}); }, {"only a .npy file"}));
}

}  // namespace
}  // namespace clave::test
