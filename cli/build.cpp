#include "commands.hpp"

#include <clave/structs.hpp>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <array>

namespace clave::cli {
namespace {

using Json = nlohmann::ordered_json;

Json fields_of(DType dtype) {
    Json list = Json::array();
    for (const Field& field : dtype.fields()) {
        list.push_back({{"name", field.name},
                        {"dtype", field.dtype.name()},
                        {"shape", std::vector(field.shape.begin(), field.shape.end())},
                        {"offset", field.offset},
                        {"fields", fields_of(field.dtype)}});
    }
    return list;
}

Json to_json(const Kernel& kernel) {
    constexpr std::array kinds{"value", "global", "constant",
                               "local", "image",  "sampler"};  // as ParameterKind
    Json parameters = Json::array();
    for (const Parameter& parameter : kernel.parameters()) {
        parameters.push_back({{"name", parameter.name},
                              {"type", parameter.type_name},
                              {"kind", kinds.at(static_cast<std::size_t>(parameter.kind))},
                              {"const", parameter.is_const},
                              {"dtype", parameter.has_dtype ? Json(parameter.dtype.name()) : Json()},
                              {"size", parameter.has_dtype ? Json(parameter.dtype.size()) : Json()},
                              {"fields", fields_of(kernel.described_type(parameters.size()))}});
    }
    const KernelResources& resources = kernel.resources();
    return {{"name", kernel.name()},
            {"parameters", parameters},
            {"local_bytes", resources.local_bytes},
            {"private_bytes", resources.private_bytes},
            {"largest_group", resources.largest_group},
            {"preferred_group_multiple", resources.preferred_group_multiple},
            {"required_group", resources.required_group.empty() ? Json() : Json(resources.required_group)}};
}

void print_summary(const Kernel& kernel) {
    fmt::print("{}\n", signature_of(kernel));
    for (std::size_t i = 0; i < kernel.parameters().size(); ++i) {
        const DType dtype = kernel.described_type(i);
        if (dtype.scalar() != ScalarType::structure) continue;
        std::string text = dtype.name();
        for (const Field& field : dtype.fields()) {
            text += fmt::format("{} {} {}", &field == dtype.fields().data() ? ":" : ",", field.dtype.name(),
                                field.name);
            for (const std::uint64_t extent : field.shape) text += fmt::format("[{}]", extent);
            text += fmt::format(" at {}", field.offset);
        }
        fmt::print("    {:<8}  {}\n", kernel.parameters()[i].name, text);
    }
    const KernelResources& resources = kernel.resources();
    fmt::print("    memory    {} bytes local, {} bytes private\n", resources.local_bytes,
               resources.private_bytes);
    if (resources.required_group.empty()) {
        fmt::print("    groups    up to {} work-items, best in multiples of {}\n", resources.largest_group,
                   resources.preferred_group_multiple);
    } else {
        fmt::print("    groups    of {}, as it requires\n", fmt::join(resources.required_group, " x "));
    }
}

}  // namespace

std::string signature_of(const Kernel& kernel) {
    std::vector<std::string> parameters;
    for (const Parameter& parameter : kernel.parameters()) {
        const bool written_image = parameter.kind == ParameterKind::image && !parameter.is_const;
        parameters.push_back(
            fmt::format("{}{} {}", written_image ? "write_only " : "", parameter.type_name, parameter.name));
    }
    return fmt::format("{}({})", kernel.name(), fmt::join(parameters, ", "));
}

BuildOptions build_options(const SourceRequest& request) {
    BuildOptions options{.include_folders = request.include_folders, .flags = request.flags};
    for (const std::string& word : request.defines) {
        const std::size_t equals = word.find('=');
        options.defines.push_back(
            {word.substr(0, equals), equals == std::string::npos ? "1" : word.substr(equals + 1)});
    }
    return options;
}

Program build_program(const Device& device, const SourceRequest& request) {
    Program program = device.build_file(request.file, build_options(request));
    if (!program.log().empty()) fmt::print(stderr, "{}\n", program.log());
    return program;
}

void run_build(const Device& device, const SourceRequest& request, bool as_json) {
    const Program program = build_program(device, request);
    if (program.kernel_names().empty())
        fmt::print(stderr, "clave: warning: {} has no kernels\n", request.file);
    Json kernels = Json::array();
    for (const std::string& name : program.kernel_names()) {
        as_json ? kernels.push_back(to_json(program.kernel(name))) : print_summary(program.kernel(name));
    }
    if (!as_json) return;
    const Json report{
        {"file", request.file}, {"device", device.info().name}, {"log", program.log()}, {"kernels", kernels}};
    fmt::print("{}\n", report.dump(2, ' ', false, Json::error_handler_t::replace));
}

}  // namespace clave::cli
