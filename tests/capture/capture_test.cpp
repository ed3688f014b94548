#include "support/support.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

namespace clave::test {
namespace {

namespace fs = std::filesystem;

struct Mote {
    float3 position;
    std::int16_t charge;
};
CLAVE_STRUCT(Mote, position, charge);

/// Sets variables for as long as it lives.
class Capturing {
public:
    explicit Capturing(const std::string& folder, const char* kernels = "", const char* count = "",
                       const char* skip = "") {
        const char* const values[] = {folder.c_str(), kernels, count, skip};
        for (int i = 0; i < 4; ++i) setenv(variables[i], values[i], 1);
    }
    Capturing(const Capturing&) = delete;
    Capturing& operator=(const Capturing&) = delete;
    ~Capturing() {
        for (const char* variable : variables) unsetenv(variable);
    }

private:
    static constexpr const char* variables[] = {"CLAVE_CAPTURE", "CLAVE_CAPTURE_KERNEL",
                                                "CLAVE_CAPTURE_COUNT", "CLAVE_CAPTURE_SKIP"};
};

template <class T>
std::vector<T> stored(const std::string& path) {
    return Array<T>(load(dev(), path)).to_vector();
}

testing::AssertionResult replays(const std::string& capture) {
    const Replay result = replay(dev(), capture);
    if (result.compared && result.difference.empty()) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "compared: " << result.compared << "; " << result.difference;
}

constexpr const char* counters = R"(
    kernel void count_up(global int* a) { a[get_global_id(0)] += 1; }
    kernel void count_down(global int* a) { a[get_global_id(0)] -= 1; })";

TEST(Capture, TakesTheChosenLaunches) {
    const TempFolder folder;
    Array<int> a = zeros<int>(dev(), 1);
    const Program plain = dev().build(counters);
    const Capturing capturing(folder.path("out"), "other,c*_up", "2", "3");
    const Program program = dev().build(counters);
    EXPECT_TRUE(refuses([&] { program.kernel("count_up")(1, 2.5); }, {"argument 1"}));
    program.kernel("count_up")(0, a);
    for (int i = 0; i < 7; ++i) program.kernel("count_up")(1, a);
    dev().build(counters).kernel("count_up")(1, a);
    for (int i = 0; i < 7; ++i) program.kernel("count_down")(1, a);
    plain.kernel("count_up")(1, a);
    EXPECT_EQ(a.item(), 2);

    const std::vector<std::string> captures = find_captures(folder.path("out"));
    ASSERT_EQ(captures, (std::vector{folder.path("out/count_up-0001"), folder.path("out/count_up-0002")}));
    EXPECT_EQ(stored<int>(captures[0] + "/inputs/0-a.npy"), std::vector{3});
    EXPECT_EQ(stored<int>(captures[1] + "/outputs/0-a.npy"), std::vector{5});
    EXPECT_EQ(find_captures(captures[1]), std::vector{captures[1]});
}

TEST(Capture, RefusesBadSettingsBeforeTheLaunch) {
    const TempFolder folder;
    {
        const Capturing capturing(folder.path("out"), "", "-1");
        EXPECT_TRUE(refuses([] { dev().build(counters); }, {"CLAVE_CAPTURE_COUNT", "'-1'"}));
    }
    const Capturing capturing(folder.write("file", ""));
    Array<int> a = zeros<int>(dev(), 1);
    EXPECT_TRUE(
        refuses<FileError>([&] { dev().build(counters).kernel("count_up")(1, a); }, {"CLAVE_CAPTURE"}));
    EXPECT_EQ(a.item(), 0);
}

TEST(Capture, ThreadsEachGetTheirOwn) {
    const TempFolder folder;
    const Capturing capturing(folder.path("out"), "", "100");
    const Program programs[] = {dev().build(counters), dev().build(counters)};
    on_threads(4, [&](int thread) {
        Array<int> a = upload<int>(dev(), {5 * thread});
        for (int i = 0; i < 5; ++i) programs[thread % 2].kernel("count_up")(1, a);
    });
    std::vector<int> inputs;
    for (const std::string& capture : find_captures(folder.path("out"))) {
        inputs.push_back(stored<int>(capture + "/inputs/0-a.npy").at(0));
        EXPECT_EQ(stored<int>(capture + "/outputs/0-a.npy"), std::vector{inputs.back() + 1});
    }
    std::sort(inputs.begin(), inputs.end());
    EXPECT_EQ(inputs, iota<int>(dev(), 20).to_vector());
}

TEST(Capture, KeepsOverlapsStructsAndRawBytes) {
    struct Bits {
        std::uint32_t word;
    };
    const TempFolder folder;
    const Capturing capturing(folder.path("out"), "", "2");
    const Kernel kernel = dev()
                              .build(R"(
        typedef union { uint word; float real; } Bits;
        kernel void mix_up(global int* to, global const int* from, global Mote* motes, Mote one,
                           global Bits* bits, global void* raw, global float* kept, global int* none) {
            to[0] = 7;
            to[1] = from[0] + SHIFT;
            motes[1] = one;
            bits[0].word += kept[0] + !none;
            *(global uchar*)raw = 200;
        })",
                                     {.defines = {{"SHIFT", "1 + 1"}}, .structs = {dtype_of<Mote>()}})
                              .kernel("mix_up");
    Array<int> numbers = iota<int>(dev(), 1024);
    Array<Mote> motes = zeros<Mote>(dev(), 2);
    Array<Bits> bits = upload<Bits>(dev(), {Bits{4}});
    Array<bool> raw = zeros<bool>(dev(), 4);
    const Array<float> kept = upload<float>(dev(), {3});
    const auto launch = [&](const View<int>& to, const View<int>& from) {
        kernel(1, to, from, motes, Mote{{1, 2, 3}, -4}, bits, raw, read_only(kept), Array<int>(dev()));
    };
    launch(numbers.slice(3, 9), numbers.slice(3, 9));
    EXPECT_TRUE(replays(folder.path("out/mix_up-0001")));
    EXPECT_EQ(stored<int>(folder.path("out/mix_up-0001/outputs/0-to.npy")), (std::vector{7, 9, 5, 6, 7, 8}));
    EXPECT_FALSE(fs::exists(folder.path("out/mix_up-0001/outputs/6-kept.npy")));

    launch(numbers.slice(0, 1024), numbers.slice(0, 2));
    const std::string second = folder.path("out/mix_up-0002");
    // `to` comes before `motes`, so it agreed if this is the first difference.
    motes.set(1, Mote{{1, 2.5, 3}, -4});
    save(second + "/outputs/2-motes.npy", motes);
    EXPECT_TRUE(contains(replay(dev(), second).difference, {"motes[1].position.y is 2, expected 2.5"}));
}

TEST(Capture, BuildsWithItsOriginalsGone) {
    const TempFolder folder;
    folder.write("old/src/same.h", "#pragma once\nconstant int near = 1;\n");
    folder.write("old/lib/deep/same.h",
                 "#include \"../../up.h\" /* a comment\nthat goes on */\n#define FAR 20\n");
    folder.write("old/up.h", "#include \"src/same.h\"\r\n#define UP 300");
    folder.write("old/lib/picked.h", "#define PICKED 4000\n#include_next <picked.h>\n");
    folder.write("old/more/picked.h", "#define NEXT 50000\n");
    const std::string absolute = folder.write("old/else where.h", "#define ABSOLUTE 600000\n");
    const std::string path = folder.write("old/src/main.cl", "#include \"" + absolute + R"("
        #include "same.h"
        # /* spread out */ include \
            <deep/same.h>
        #include HEADER
        /*
        #include "absent.h" */
        #if !__has_include("same.h") || __has_include(<absent.h>)
        #include <absent.h>
        #endif
        kernel void sum_up(global int* a) {
            a[0] = near + FAR + UP + PICKED + NEXT + ABSOLUTE;
            a[1] = __LINE__;
        })");
    Kernel kernel;
    {
        const Capturing capturing(folder.path("out"));
        kernel = dev()
                     .build_file(path, {.defines = {{"HEADER", "<picked.h>"}},
                                        .include_folders = {folder.path("old/lib"), folder.path("old/more")},
                                        .flags = {"-cl-mad-enable"}})
                     .kernel("sum_up");
    }
    fs::remove_all(folder.path("old"));
    Array<int> a = zeros<int>(dev(), 2);
    kernel(1, a);
    EXPECT_EQ(a.at(0), 654321);
    fs::rename(folder.path("out/sum_up-0001"), folder.path("sent"));
    EXPECT_TRUE(replays(folder.path("sent")));
}

TEST(Compare, CountsVectorsAndStructsAsTheirNumbers) {
    Array<float> padded = upload<float>(dev(), {1, 2, 3, 99, 4, 5, 6, 99});
    const AnyView points = AnyView(padded).as(dtype_of<float3>());
    EXPECT_EQ(describe_differences("p", points, upload<int>(dev(), {1, 2, 3, 4, 5, 6})), "");
    EXPECT_TRUE(contains(describe_differences("p", points, upload<float>(dev(), {1, 2.5, 3, 4, 5, 9})),
                         {"2 of 6", "first: p[0].y is 2, expected 2.5", "worst: p[1].z is 6, expected 9"}));
    EXPECT_TRUE(contains(describe_differences("p", points, padded), {"shape (2,)", "(8,)"}));
    EXPECT_TRUE(
        contains(describe_differences("p", padded.reshape({2, 4}), padded.reshape({4, 2})), {"(4, 2)"}));
    const AnyView turned = padded.reshape({2, 4}).transpose();
    EXPECT_EQ(describe_differences("p", turned, upload<float>(dev(), {1, 4, 2, 5, 3, 6, 99, 99})), "");
    EXPECT_TRUE(refuses([&] { describe_differences("p", points, points, {.absolute = -1}); }, {"from 0 up"}));
}

}  // namespace
}  // namespace clave::test
