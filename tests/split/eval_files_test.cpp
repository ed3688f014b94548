#include "support/support.hpp"

#include <algorithm>
#include <filesystem>

namespace clave::test {
namespace {

struct ProgressLog : Observer {
    void progress(std::string_view name, std::uint64_t done, std::uint64_t total) override {
        task = name;
        shares.push_back(static_cast<double>(done) / static_cast<double>(total));
        if (shares.size() == 3 && interrupt) interrupt();
    }

    std::string task;
    std::vector<double> shares;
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
