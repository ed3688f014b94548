// Storage, growth, mappings, transfers and files.

#include "support/support.hpp"
#include "sweep.hpp"

#include <algorithm>

namespace clave::faults {
namespace {

const Options on_both{Devices::both};
/// A few thousand items go round the ring, or through a mapping where the memory is shared.
const Options in_chunks{
    Devices::both, "transfer.upload_from_bytes=0,transfer.download_from_bytes=0,transfer.chunk_bytes=4096"};

TEST(Faults, Growth) {
    const auto longer = [](int count) { return tabulate<int>(count, [](int i) { return i < 8 ? i : 0; }); };
    sweep(
        [&](Trial& t) {
            Array<int>& a = t.target(ramp<int>(8));
            t.attempt([&] { a.resize(500); }, [&] { return a.to_vector() == longer(500); });
        },
        on_both);
    sweep([&](Trial& t) {
        Array<int>& a = t.target(ramp<int>(8));
        const View<int> detached = a;
        t.attempt([&] { a.resize(9); }, [&] { return a.to_vector() == longer(9) && detached.at(7) == 7; });
    });
    // Large enough for huge pages, which a callback frees.
    sweep([](Trial& t) {
        Array<int>& a = t.target(ramp<int>(8));
        const auto call = [&] {
            a.reserve(1 << 19);
            a.shrink_to_fit();
        };
        t.attempt(call, [&] { return a.to_vector() == ramp<int>(8); });
    });
}

TEST(Faults, AppendedItemsOutlastAFailure) {
    sweep(
        [](Trial& t) {
            Array<int> a = upload(t.dev, ramp<int>(8));
            for (int i = 8; i < 100; ++i) a.push_back(i);
            std::vector<int> seen;
            t.attempt([&] { seen = a.to_vector(); }, [&] { return seen == ramp<int>(100); });
        },
        {.devices = Devices::both, .drops_commands = false});  // a copy that is lost takes the items with it
}

TEST(Faults, Mappings) {
    for (const int count : {8, 1 << 16}) {  // across a bus, a copy and a mapping of the driver's
        sweep(
            [count](Trial& t) {
                Array<int>& a = t.target(ramp<int>(count));
                const auto call = [&] {
                    for (int& item : a.map_write()) item += 10;
                };
                t.attempt(call, [&] { return a.to_vector() == ramp<int>(count, 10); });
            },
            {.devices = Devices::both});
    }
}

TEST(Faults, Uploads) {
    sweep(
        [](Trial& t) {
            Array<int>& a = t.target(ramp<int>(6000));
            const std::vector<int> items = ramp<int>(6000, 1);
            // One item comes first, since reading them all would wait for every chunk's event in passing.
            t.attempt([&] { a.copy_from(items); },
                      [&] { return a.at(2000) == 2001 && a.to_vector() == items; });
        },
        in_chunks);
}

TEST(Faults, Downloads) {
    sweep(
        [](Trial& t) {
            const Array<int>& a = t.input(ramp<int>(3000));
            std::vector<int> seen;
            t.attempt([&] { seen = a.to_vector(); }, [&] { return seen == ramp<int>(3000); });
        },
        in_chunks);
}

TEST(Faults, AsynchronousCopies) {
    sweep(
        [](Trial& t) {
            Array<int> a = Array<int>::uninitialized(t.dev, 8);
            HostArray<int> back;
            const auto call = [&] {
                HostArray<int> items(t.dev, 8);
                back = HostArray<int>(t.dev, 8);
                std::ranges::fill(items, 7);
                const Event start = a.copy_from_async(items);
                const Event end = a.copy_to_async(back);
                end.seconds_since(start);
                end.done();
            };
            t.attempt(call, [&] { return std::ranges::count(back, 7) == 8; });
        },
        on_both);
}

TEST(Faults, Files) {
    const test::TempFolder folder;
    for (const char* name : {"a.npy", "a.csv"}) {
        const std::string path = folder.path(name);
        sweep(
            [&](Trial& t) {
                const Array<std::int64_t>& a = t.input(ramp<std::int64_t>(8));
                AnyArray loaded;
                const auto call = [&] {
                    save(path, a);
                    loaded = load(t.dev, path);
                };
                t.attempt(call,
                          [&] { return View<std::int64_t>(loaded).to_vector() == ramp<std::int64_t>(8); });
            },
            on_both);
    }
}

void sweep_pipeline(int count, const Options& options) {
    sweep(
        [=](Trial& t) {
            const std::vector<float> x = ramp<float>(count);
            std::vector<float> y(count);
            const auto work = [](View<const float> from, View<float> to) { to.assign(from + from); };
            t.borrows_host_memory = true;
            t.attempt([&] { pipeline(t.dev, work, x, out(y)); },
                      [&] { return y == ramp<float>(count, 0, 2); });
        },
        options);
}

TEST(Faults, Pipelines) {
    sweep_pipeline(1024, {Devices::both, "pipeline.chunk_bytes=4096"});
    sweep_pipeline(512, {Devices::bus});
}

TEST(Faults, AChunkThatIsKeptNeverPointsAtFreedMemory) {
    sweep(
        [](Trial& t) {
            std::vector<View<const int>> kept;
            const auto call = [&] {
                std::vector<int> x = ramp<int>(8);
                try {
                    pipeline(
                        t.dev,
                        [&](View<const int> a, View<const int> b) {
                            kept.insert(kept.end(), {a, b});
                        },
                        x, ramp<int>(8));
                } catch (const Error&) {
                    x.assign(8, -1);
                    throw;
                }
            };
            const auto is_whole_or_refused = [](const View<const int>& view) {
                try {
                    return view.to_vector() == ramp<int>(8);
                } catch (const UsageError& error) {
                    return static_cast<bool>(test::contains(error.what(), {"pipeline that failed"}));
                }
            };
            t.attempt(call, [&] { return std::ranges::all_of(kept, is_whole_or_refused); });
        },
        on_both);
}

TEST(Faults, Profiles) {
    // A command has an event here only for its times, which nobody checks for a failure.
    sweep(
        [](Trial& t) {
            const Array<float>& a = t.input(ramp<float>(512));
            std::vector<float> seen;
            const auto call = [&] {
                const Profile profile;
                const Array<float> twice = a + a;
                profile.rows();
                seen = twice.to_vector();
            };
            t.attempt(call, [&] { return seen == ramp<float>(512, 0, 2); });
        },
        {.devices = Devices::both, .drops_commands = false});
}

}  // namespace
}  // namespace clave::faults
