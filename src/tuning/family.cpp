#include "tuning/family.hpp"

#include <algorithm>
#include <utility>

namespace clave::detail {
namespace {

std::vector<const Family*>& registered_families() {
    static std::vector<const Family*> all;
    return all;
}

}  // namespace

Family::Family(FamilyDefinition definition)
    : FamilyDefinition(std::move(definition)), index_(registered_families().size()) {
    registered_families().push_back(this);
}

TuningValues Family::shipped_values(const DeviceInfo& info, bool gpu_shape, std::size_t size_class) const {
    for (const ShippedRow& row : shipped) {
        if (row.device == info.name && row.gpu_shape == gpu_shape && row.size_class == size_class)
            return row.values;
    }
    return {};
}

std::vector<const Family*> families(int FamilyDefinition::*place) {
    std::vector<const Family*> all = registered_families();
    std::sort(all.begin(), all.end(), [place](const Family* a, const Family* b) {
        return std::pair(a->*place, a->name) < std::pair(b->*place, b->name);
    });
    return all;
}

}  // namespace clave::detail
