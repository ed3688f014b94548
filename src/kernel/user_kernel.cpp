#include "kernel/user_kernel.hpp"

#include "kernel/type_probe.hpp"
#include "types/structs.hpp"

namespace clave::detail {

DType UserKernel::described_type(std::size_t index, DType hint) {
    const DType dtype = signature.parameters[index].dtype;
    if (dtype.scalar() != ScalarType::structure || dtype.size() > largest_described_struct) return dtype;
    const ParameterType& type = signature.types[index];
    const auto describe = [&](DType names) {
        DType item = type.part.value_or(dtype);
        if (item.scalar() == ScalarType::structure)
            item = describe_struct(device, *source, type.item, innermost_type(type.name), item, names);
        if (!type.part) return item;
        const Field array{"items", item, 0, dtype.size() / item.size()};
        return DType::structure(dtype.size(), "", {&array, 1});
    };
    // What a hint finds is not kept, since it may be only some of the fields.
    const std::scoped_lock lock(mutex_);
    if (!described_[index]) described_[index] = describe({});
    const DType item = type.part ? described_[index]->fields()[0].dtype : *described_[index];
    return item.has_fields() || !hint.has_fields() ? *described_[index] : describe(hint);
}

}  // namespace clave::detail
