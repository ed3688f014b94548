#include "kernel/signature.hpp"

#include "core/text.hpp"
#include "kernel/compile_source.hpp"
#include "kernel/declarations.hpp"
#include "kernel/preprocess.hpp"
#include "kernel/type_probe.hpp"
#include "types/types.hpp"

#include <fmt/format.h>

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

/// Reads the source's text only if some parameter needs it.
class LazyDeclarations {
public:
    LazyDeclarations(const Device& device, const Source& source) : device_(device), source_(source) {}

    const Declarations* operator->() { return all_ ? &*all_ : &all_.emplace(whole_text(source_)); }

    ImageUse image_use(std::string_view kernel, std::size_t parameter) {
        if (!tracer_) tracer_.emplace(live_.emplace(preprocessed_text(device_, source_)).tokens());
        return tracer_->trace(kernel, parameter);
    }

private:
    const Device& device_;
    const Source& source_;
    std::optional<Declarations> all_;
    std::optional<Declarations> live_;
    std::optional<ImageTracer> tracer_;
};

/// Adds a parameter, but for the dtype of a value or a pointee.
void read_parameter(cl_kernel kernel, cl_uint index, Signature& signature, LazyDeclarations& declarations) {
    const auto number = [&](cl_uint key) { return query<cl_uint>(clGetKernelArgInfo, kernel, index, key); };
    const std::string reported = query_text(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_NAME);
    Parameter& parameter = signature.parameters.emplace_back();
    std::string& type = signature.types.emplace_back().name = bare_type(reported);
    parameter.name = query_text(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_NAME);
    // PoCL renames built-in functions with macros, which also catch a parameter called `step` or `length`.
    if (constexpr std::string_view prefix = "_cl_"; parameter.name.starts_with(prefix))
        parameter.name.erase(0, prefix.size());
    parameter.type_name = type;
    parameter.has_dtype = false;

    const cl_uint space = number(CL_KERNEL_ARG_ADDRESS_QUALIFIER);
    const cl_uint access = number(CL_KERNEL_ARG_ACCESS_QUALIFIER);
    if (access != CL_KERNEL_ARG_ACCESS_NONE && !reported.ends_with('*') &&
        (space != CL_KERNEL_ARG_ADDRESS_PRIVATE || type.starts_with("image"))) {
        parameter.kind = ParameterKind::image;
        parameter.is_const = access == CL_KERNEL_ARG_ACCESS_READ_ONLY;
        const std::string kind = declarations->opaque_type(type);
        if (kind == "image1d_t" || kind == "image2d_t" || kind == "image3d_t")
            parameter.image_dimensions = kind[5] - '0';
        const ImageUse& use = signature.types.back().image = declarations.image_use(signature.name, index);
        parameter.has_dtype = use.pixel_types.size() == 1 || use.ignores_pixels;
        if (parameter.has_dtype)
            parameter.dtype = use.ignores_pixels ? ScalarType::float32 : *use.pixel_types.begin();
    } else if (space == CL_KERNEL_ARG_ADDRESS_PRIVATE) {
        if (!opencl_type(type) && declarations->opaque_type(type) == "sampler_t")
            parameter.kind = ParameterKind::sampler;
    } else if (space == CL_KERNEL_ARG_ADDRESS_CONSTANT) {
        parameter.kind = ParameterKind::constant;
        parameter.is_const = true;
        parameter.type_name = fmt::format("constant {}*", type);
    } else {
        const bool local = space == CL_KERNEL_ARG_ADDRESS_LOCAL;
        const auto qualifiers =
            query<cl_ulong>(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER);
        parameter.kind = local ? ParameterKind::local : ParameterKind::global;
        parameter.is_const = (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0;
        parameter.type_name =
            fmt::format("{} {}{}*", local ? "local" : "global", parameter.is_const ? "const " : "", type);
    }
}

KernelResources read_resources(cl_kernel kernel, cl_device_id device) {
    const auto size = [&](cl_uint key) {
        return query<std::size_t>(clGetKernelWorkGroupInfo, kernel, device, key);
    };
    const auto bytes = [&](cl_uint key) {
        return query<cl_ulong>(clGetKernelWorkGroupInfo, kernel, device, key);
    };
    KernelResources resources{bytes(CL_KERNEL_LOCAL_MEM_SIZE),
                              bytes(CL_KERNEL_PRIVATE_MEM_SIZE),
                              size(CL_KERNEL_WORK_GROUP_SIZE),
                              size(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE),
                              {}};
    const auto required = query<std::array<std::size_t, 3>>(clGetKernelWorkGroupInfo, kernel, device,
                                                            CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
    if (required[0] != 0) resources.required_group.assign(required.begin(), required.end());
    return resources;
}

void for_each_typed_parameter(std::vector<Signature>& signatures, auto action) {
    for (Signature& signature : signatures) {
        for (std::size_t i = 0; i < signature.parameters.size(); ++i) {
            const ParameterKind kind = signature.parameters[i].kind;
            if (kind != ParameterKind::image && kind != ParameterKind::sampler)
                action(signature.parameters[i], signature.types[i]);
        }
    }
}

}  // namespace

std::string innermost_type(std::string_view type) {
    return std::string(trim(type.substr(0, type.find('['))));
}

std::vector<Signature> read_signatures(const Device& device, const Source& source,
                                       const CompiledSource& compiled) {
    Context& context = context_of(device, "build");
    std::vector<Signature> signatures;
    LazyDeclarations declarations(device, source);
    for (const std::string& name : kernel_names_of(compiled.program.get())) {
        const NativeKernel kernel(context, compiled.program.get(), name);
        std::optional<NativeKernel> twin;
        cl_kernel described =
            (compiled.twin ? twin.emplace(context, compiled.twin.get(), name) : kernel).handle();
        Signature signature{kernel.name(), {}, {}, read_resources(kernel.handle(), context.device())};
        const auto count = query<cl_uint>(clGetKernelInfo, kernel.handle(), CL_KERNEL_NUM_ARGS);
        for (cl_uint i = 0; i < count; ++i) read_parameter(described, i, signature, declarations);
        signatures.push_back(std::move(signature));
    }

    std::set<std::string> names;
    for_each_typed_parameter(signatures, [&](const Parameter& /*parameter*/, ParameterType& type) {
        type.item = innermost_type(type.name);
        if (const int rank = opencl_type(type.item) ? 0 : declarations->array_rank({type.item}); rank > 0) {
            type.item = fmt::format("__typeof__((*({}*)0){})", type.item,
                                    fmt::join(std::vector<std::string>(rank, "[0]"), ""));
        }
        names.insert({type.name, type.item});
    });
    const auto resolved = resolve_types(device, source, names);
    for_each_typed_parameter(signatures, [&](Parameter& parameter, ParameterType& type) {
        const auto found = resolved.find(type.name);
        const auto innermost = resolved.find(type.item);
        parameter.has_dtype = found != resolved.end() && innermost != resolved.end();
        if (!parameter.has_dtype) return;
        parameter.dtype = found->second.dtype;
        parameter.is_half = innermost->second.is_half;
        type.part = innermost == found ? found->second.part : innermost->second.dtype;
    });
    return signatures;
}

}  // namespace clave::detail
