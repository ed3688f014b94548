#include "kernel/signature.hpp"

#include "core/text.hpp"
#include "kernel/type_probe.hpp"

#include <fmt/core.h>

#include <array>

namespace clave::detail {
namespace {

/// The pointee or value type, without the address space that drivers put before a pointer to an array.
std::string bare_type(std::string_view name) {
    if (name.ends_with('*')) name.remove_suffix(1);
    for (const std::string_view space : {"__global ", "__constant ", "__local ", "__private ", "const "}) {
        if (name.starts_with(space)) name.remove_prefix(space.size());
    }
    return std::string(trim(name));
}

/// `float` for `float[4][4]`.
std::string innermost_type(std::string_view type) {
    return std::string(trim(type.substr(0, type.find('['))));
}

/// Fills in everything but the dtype, and gives the name from which that follows.
std::string read_parameter(cl_kernel kernel, cl_uint index, Parameter& parameter) {
    const auto number = [&](cl_uint key) { return query<cl_uint>(clGetKernelArgInfo, kernel, index, key); };
    const std::string reported = query_text(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_NAME);
    std::string type = bare_type(reported);
    parameter.name = query_text(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_NAME);
    parameter.type_name = type;

    const cl_uint space = number(CL_KERNEL_ARG_ADDRESS_QUALIFIER);
    if (number(CL_KERNEL_ARG_ACCESS_QUALIFIER) != CL_KERNEL_ARG_ACCESS_NONE && !reported.ends_with('*') &&
        (space != CL_KERNEL_ARG_ADDRESS_PRIVATE || type.starts_with("image"))) {
        parameter.kind = ParameterKind::image;
    } else if (type == "sampler_t") {
        parameter.kind = ParameterKind::sampler;
    } else if (space == CL_KERNEL_ARG_ADDRESS_CONSTANT) {
        parameter.kind = ParameterKind::constant;
        parameter.is_const = true;
        parameter.type_name = fmt::format("constant {}*", type);
    } else if (space != CL_KERNEL_ARG_ADDRESS_PRIVATE) {
        const bool local = space == CL_KERNEL_ARG_ADDRESS_LOCAL;
        const auto qualifiers =
            query<cl_ulong>(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER);
        parameter.kind = local ? ParameterKind::local : ParameterKind::global;
        parameter.is_const = (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0;
        parameter.type_name =
            fmt::format("{} {}{}*", local ? "local" : "global", parameter.is_const ? "const " : "", type);
    }
    const bool opaque = parameter.kind == ParameterKind::image || parameter.kind == ParameterKind::sampler;
    return opaque ? "void" : type;
}

void read_limits(cl_kernel kernel, cl_device_id device, Signature& signature) {
    const auto required = query<std::array<std::size_t, 3>>(clGetKernelWorkGroupInfo, kernel, device,
                                                            CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
    if (required[0] != 0) signature.required_group = {{required[0], required[1], required[2]}, 3};
    signature.largest_group =
        query<std::size_t>(clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_WORK_GROUP_SIZE);
    signature.local_bytes =
        query<cl_ulong>(clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_LOCAL_MEM_SIZE);
}

}  // namespace

std::vector<Signature> read_signatures(const Device& device, const Source& source,
                                       std::span<const cl_kernel> kernels) {
    std::vector<Signature> signatures(kernels.size());
    std::vector<std::string> types;  // of every parameter in turn
    std::set<std::string> names;
    for (std::size_t k = 0; k < kernels.size(); ++k) {
        read_limits(kernels[k], context_of(device, "build").device(), signatures[k]);
        auto& parameters = signatures[k].parameters;
        parameters.resize(query<cl_uint>(clGetKernelInfo, kernels[k], CL_KERNEL_NUM_ARGS));
        for (cl_uint i = 0; i < parameters.size(); ++i) {
            types.push_back(read_parameter(kernels[k], i, parameters[i]));
            names.insert({types.back(), innermost_type(types.back())});
        }
    }

    const auto resolved = resolve_types(device, source, names);
    auto type = types.begin();
    for (Signature& signature : signatures) {
        for (Parameter& parameter : signature.parameters) {
            const auto found = resolved.find(*type);
            const auto innermost = resolved.find(innermost_type(*type++));
            std::optional<DType>& part = signature.parts.emplace_back();
            parameter.has_dtype = found != resolved.end() && innermost != resolved.end();
            if (!parameter.has_dtype) continue;
            parameter.dtype = found->second.dtype;
            part = innermost == found ? found->second.part : innermost->second.dtype;
        }
    }
    return signatures;
}

}  // namespace clave::detail
