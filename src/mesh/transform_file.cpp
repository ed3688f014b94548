#include <clave/io.hpp>

#include "core/fail.hpp"
#include "mesh/transform.hpp"

#include <algorithm>
#include <array>

namespace clave {
namespace {

struct Format {
    std::string_view extension;
    void (*apply)(const detail::MeshTransform&, detail::InputFile&, const std::string&);
};

constexpr std::array formats{Format{".npy", detail::transform_npy}, Format{".obj", detail::transform_obj},
                             Format{".ply", detail::transform_ply}, Format{".stl", detail::transform_stl}};

}  // namespace

void transform_file(const Device& device, const Mat4d& matrix, const std::string& input,
                    const std::string& output, Observer* observer) {
    detail::InputFile file(input);
    const std::string extension = detail::extension_of(input);
    const auto* const format = std::find_if(formats.begin(), formats.end(),
                                            [&](const Format& each) { return each.extension == extension; });
    if (format == formats.end()) {
        detail::fail<FileError>(
            "cannot transform '{}': Clave reads .ply, .stl and .obj meshes, and .npy arrays", input);
    }
    if (detail::extension_of(output) != extension) {
        detail::fail<FileError>(
            "cannot write '{}': the output has the input's format, so its name must end in {}", output,
            extension);
    }
    if (file.size() == 0) detail::fail<FileError>("'{}' is empty", input);
    const detail::MeshTransform transform(device, matrix, {observer, "transforming " + input, file.size()});
    format->apply(transform, file, output);
    transform.meter().report(file.size());
}

}  // namespace clave
