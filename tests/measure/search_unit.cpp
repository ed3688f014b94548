// The search's decisions, on workloads whose speed and rightness follow the tuning in a known way.

#include "measure/search.hpp"

#include "support/support.hpp"

#include <chrono>
#include <thread>

namespace clave::detail {
namespace {

constexpr std::uint64_t low_choice = 1;
constexpr std::uint64_t high_choice = 3;
const Choices knob_choices{2, {low_choice, 2, high_choice}};
const Tunable knob("scripted.knob", knob_choices, knob_choices);

Job scripted_job(const Device& device, std::uint64_t items);
const Family scripted({"scripted", {&knob}, {{"scripted", scripted_job}}});

struct Behaviour {
    int delay = 8;  ///< in quarters of a millisecond
    int result = 7;
    bool builds = true;
};
std::function<Behaviour(std::uint64_t choice, std::uint64_t items)> behaviour;

Job scripted_job(const Device& device, std::uint64_t items) {
    const View<int> output = Array<int>::uninitialized(device, 1).reshape(1);
    const auto run = [=] {
        const Tuning& tuning = context_of(device, "test").tuned(scripted, items).tuning;
        const Behaviour now = behaviour(tuning[knob], items);
        if (!now.builds) throw DeviceError("no build");
        std::this_thread::sleep_for(std::chrono::microseconds(250 * now.delay));
        if (now.result != 0) output.assign(now.result);
    };
    return {"", 1, output, run, [](const void* got) { return *static_cast<const int*>(got) == 7; }};
}

class TuningSearch : public testing::Test {
protected:
    TuningValues search(bool may_go_on = true, const TuningValues& earlier = {}) {
        return Search(test::dev(), scripted, 0, [=] { return may_go_on; }).run(earlier, result);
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
        EXPECT_FALSE(best.contains("scripted.knob") && best.at("scripted.knob") == low_choice);
        EXPECT_EQ(result.skipped, 1);
        EXPECT_TRUE(result.complete);
    }
}

TEST_F(TuningSearch, KeepsAWinnerOnlyIfItLosesAtNoSize) {
    behaviour = [](std::uint64_t choice, std::uint64_t items) {
        if (choice == low_choice) return Behaviour{items == 1 << 13 ? 0 : 160};
        return Behaviour{choice == high_choice ? 8 : 80};
    };
    EXPECT_EQ(search().at("scripted.knob"), high_choice);
    EXPECT_GT(result.gain, 1.5);
}

TEST_F(TuningSearch, OneCutShortKeepsAnEarlierWinnerUnlessItIsWrong) {
    const TuningValues earlier{{"scripted.knob", low_choice}};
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
    for (const Family* family : families()) {
        if (family == &scripted || family->name == "sort") continue;  // sorts work in place
        for (const Workload& load : family->workloads) {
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
}

}  // namespace
}  // namespace clave::detail
