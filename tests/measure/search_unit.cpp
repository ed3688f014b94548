// The search's decisions, on workloads whose speed and rightness follow the tuning in a known way.

#include "measure/search.hpp"

#include "support/support.hpp"

#include <chrono>
#include <thread>

namespace clave::detail {
namespace {

constexpr std::uint64_t low_choice = 8192;  // of indexing.one_group_items, on a CPU
constexpr std::uint64_t high_choice = 262144;

struct Behaviour {
    int delay = 8;  ///< in quarters of a millisecond
    int result = 7;
    bool builds = true;
};
std::function<Behaviour(std::uint64_t choice, std::uint64_t items)> behaviour;

Job scripted_job(const Device& device, std::uint64_t items) {
    const View<int> output = Array<int>::uninitialized(device, 1).reshape(1);
    const auto run = [=] {
        const Tuning& tuning = context_of(device, "test").tuned(Family::indexing, items).tuning;
        const Behaviour now = behaviour(tuning.indexing.one_group_items, items);
        if (!now.builds) throw DeviceError("no build");
        std::this_thread::sleep_for(std::chrono::microseconds(250 * now.delay));
        if (now.result != 0) output.assign(now.result);
    };
    return {"", 1, output, run, [](const void* got) { return *static_cast<const int*>(got) == 7; }};
}

class TuningSearch : public testing::Test {
protected:
    void SetUp() override {
        if (context_of(test::dev(), "test").tuning().gpu_shape) GTEST_SKIP() << "the choices are a CPU's";
    }
    TuningValues search(bool may_go_on = true, const TuningValues& earlier = {}) {
        const Workload loads[] = {{"scripted", Family::indexing, scripted_job}};
        return Search(test::dev(), Family::indexing, 0, loads, [=] { return may_go_on; })
            .run(earlier, result);
    }
    TuneResult result;
};

TEST_F(TuningSearch, SkipsWhatIsWrongOrWritesNothingOrDoesNotBuild) {
    for (const Behaviour& bad : {Behaviour{0, 8}, Behaviour{0, 0}, Behaviour{0, 7, false}}) {
        behaviour = [&](std::uint64_t choice, std::uint64_t) {
            return choice == low_choice ? bad : Behaviour{};
        };
        result = {};
        const TuningValues best = search();
        EXPECT_FALSE(best.contains("indexing.one_group_items") &&
                     best.at("indexing.one_group_items") == low_choice);
        EXPECT_EQ(result.skipped, 1);
        EXPECT_TRUE(result.complete);
    }
}

TEST_F(TuningSearch, KeepsAWinnerOnlyIfItLosesAtNoSize) {
    behaviour = [](std::uint64_t choice, std::uint64_t items) {
        if (choice == low_choice) return Behaviour{items == 1 << 13 ? 0 : 160};
        return Behaviour{choice == high_choice ? 8 : 80};
    };
    EXPECT_EQ(search().at("indexing.one_group_items"), high_choice);
    EXPECT_GT(result.gain, 1.5);
}

TEST_F(TuningSearch, OneCutShortKeepsAnEarlierWinnerUnlessItIsWrong) {
    const TuningValues earlier{{"indexing.one_group_items", low_choice}};
    for (const int answer : {7, 8}) {
        behaviour = [&](std::uint64_t choice, std::uint64_t) {
            return choice == low_choice ? Behaviour{8, answer} : Behaviour{};
        };
        result = {};
        EXPECT_EQ(search(false, earlier), answer == 7 ? earlier : TuningValues());
    }
}

TEST_F(TuningSearch, StopsWhenToldAndRefusesWrongDefaults) {
    behaviour = [](std::uint64_t, std::uint64_t) { return Behaviour{}; };
    search(false);
    EXPECT_EQ(result.tried, 1);
    EXPECT_FALSE(result.complete);

    behaviour = [](std::uint64_t, std::uint64_t) { return Behaviour{0, 8}; };
    EXPECT_TRUE(test::refuses<DeviceError>([&] { search(); }, {"scripted", "wrong result"}));
}

// The search spoils an output before a candidate runs, and then compares all of it.
TEST(Workloads, EachWritesAllOfItsOutput) {
    for (const Workload& load : workloads()) {
        if (load.family == Family::sort) continue;  // in place
        const Job job = load.make(test::dev(), 4096);
        std::vector<std::byte> results[2];
        for (const int fill : {0, 1}) {
            job.output.assign(fill);
            job.run();
            results[fill].resize(job.output.size() * job.output.dtype().size());
            job.output.copy_to(results[fill]);
        }
        EXPECT_EQ(results[0], results[1]) << load.name;
    }
}

}  // namespace
}  // namespace clave::detail
