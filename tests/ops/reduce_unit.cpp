#include "core/layout.hpp"
#include "ops/reduce/plan.hpp"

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
        const Reducer sum{Reducer::Kind::plain, &find_function("add"), nullptr, ScalarType::float32, true};
        std::map<std::string, std::string> sources;
        for (const std::uint64_t rows : {1, 3, 64, 70000}) {
            for (const std::uint64_t columns : {1, 4, 31, 1024, 70001}) {
                for (const std::optional<int> axis : {std::optional<int>(), {0}, {1}}) {
                    for (const bool costly : {false, true}) {
                        Node node = *input_node({}, ScalarType::float32, dense_layout({rows, columns}),
                                                nullptr, nullptr);
                        node.costly = costly;
                        const NodePtr part = std::make_shared<Node>(node);
                        const ReducePlan plan = plan_reduction({&part, 1}, node.shape(), axis, sum, tuning);
                        const std::string source = reduction_source(plan, sum, true);
                        ASSERT_EQ(sources.emplace(reduction_key(plan, sum, true), source).first->second,
                                  source);
                    }
                }
            }
        }
    }
}

}  // namespace
}  // namespace clave::detail
