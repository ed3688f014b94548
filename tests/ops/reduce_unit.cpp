#include "ops/reduce/plan.hpp"
#include "support/graphs.hpp"

#include <gtest/gtest.h>

#include <map>

namespace clave::detail {
namespace {

TEST(ReducePlan, OneKeyHasOneSource) {
    DeviceInfo info;
    info.max_work_item_sizes = {info.max_work_group_size = 1024};
    info.local_memory = 48 << 10;
    info.global_memory = info.max_allocation = 1 << 30;
    for (const char* shape_of_kernel : {"gpu_shape=1", "gpu_shape=0"}) {
        const Tuning tuning(info, shape_of_kernel);
        std::map<std::string, std::string> sources;
        for (const std::uint64_t rows : {1, 3, 64, 70000}) {
            for (const std::uint64_t columns : {1, 4, 31, 1024, 70001}) {
                for (const unsigned axes : {1, 2, 3}) {
                    for (const char* function : {"negative", "sin"}) {
                        const AnyExpr root =
                            test::sum_of(test::map(function, {test::dense({rows, columns})}), axes);
                        const ScheduledKernel kernel = test::schedule_of({root}).kernels[0];
                        const Reducers sum(kernel.bodies[1]);
                        const ReducePlan plan = plan_reduction(kernel.bodies[0], kernel.reduced, sum, tuning);
                        const std::string source = reduction_source(plan, sum, nullptr);
                        ASSERT_EQ(sources.emplace(reduction_key(plan, sum, nullptr), source).first->second,
                                  source);
                    }
                }
            }
        }
    }
}

}  // namespace
}  // namespace clave::detail
