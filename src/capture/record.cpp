// Writes a launch as a capture.

#include <clave/io.hpp>
#include <clave/structs.hpp>

#include "array/storage.hpp"
#include "capture/bundle.hpp"
#include "capture/manifest.hpp"
#include "capture/selection.hpp"
#include "core/access.hpp"
#include "core/fail.hpp"
#include "core/file.hpp"
#include "core/text.hpp"
#include "kernel/check_mode.hpp"
#include "kernel/image.hpp"
#include "kernel/recorder.hpp"

#include <algorithm>
#include <filesystem>
#include <random>

namespace clave::detail {
namespace {

namespace fs = std::filesystem;

void make_capture_folder(const fs::path& path) {
    std::error_code error;
    fs::create_directories(path, error);
    if (error)
        fail<FileError>("CLAVE_CAPTURE: cannot make the folder '{}': {}", path.string(), error.message());
}

/// A hidden folder that gets its name only once it is whole, and is removed if it never is.
class DraftFolder {
public:
    explicit DraftFolder(const fs::path& parent) {
        std::random_device random;
        path_ = parent / fmt::format(".clave-{:08x}{:08x}.tmp", random(), random());
        make_capture_folder(path_);
    }
    DraftFolder(const DraftFolder&) = delete;
    DraftFolder& operator=(const DraftFolder&) = delete;
    ~DraftFolder() {
        std::error_code error;
        fs::remove_all(path_, error);
    }

    const fs::path& path() const { return path_; }

    /// False if the name is taken. No system renames onto a folder that holds files, so of two processes only
    /// one gets a name.
    bool publish(const fs::path& target) const {
        const auto is_taken = [&target] {
            std::error_code ignored;
            return fs::exists(fs::symlink_status(target, ignored));
        };
        if (is_taken()) return false;
        std::error_code error;
        fs::rename(path_, target, error);
        if (error && !is_taken())
            fail<FileError>("CLAVE_CAPTURE: cannot write '{}': {}", target.string(), error.message());
        return !error;
    }

private:
    fs::path path_;
};

/// With its bits in the place of each, since .npy has no such type.
DType without_bfloat16(DType dtype) {
    if (!dtype.has_fields()) return dtype == ScalarType::bfloat16 ? ScalarType::uint16 : dtype;
    std::vector<Field> fields(dtype.fields().begin(), dtype.fields().end());
    bool has_changed = false;
    for (Field& field : fields) {
        has_changed = has_changed || std::ranges::count(flat_fields(field.dtype), DType(ScalarType::bfloat16),
                                                        &Field::dtype) != 0;
        field.dtype = without_bfloat16(field.dtype);
    }
    return has_changed ? DType::structure(dtype.size(), {}, fields) : dtype;
}

/// The same bytes in a type that .npy has: a vector or an unknown struct becomes one more axis.
AnyView in_file_type(const AnyView& items) {
    const DType dtype = items.dtype();
    if (dtype == ScalarType::boolean) return items.as(ScalarType::uint8);  // loading would make each 0 or 1
    if (dtype.is_number() || dtype.has_fields()) return items.as(without_bfloat16(dtype));
    const Shape shape = items.shape().rank() == Shape::max_rank ? Shape(items.size()) : items.shape();
    std::vector<std::uint64_t> extents(shape.rank() + 1, 1);
    std::copy(shape.begin(), shape.end(), extents.begin());
    return items.reshape(Shape(extents)).as(dtype.lanes() > 1 ? dtype.scalar() : ScalarType::uint8);
}

AnyView contents_of(UserKernel& kernel, std::size_t index, const ArgData& arg) {
    if (arg.kind == ArgData::Kind::image) {
        const AnyView pixels = in_file_type(arg.image.to_array());
        return arg.image.dtype().lanes() == 3 ? pixels.slice(0, 3, 1, Axis{-1}) : pixels;
    }
    const Parameter& parameter = kernel.signature.parameters[index];
    AnyView items = arg.array;
    if (arg.kind == ArgData::Kind::number) {
        items = AnyArray::uninitialized(kernel.device, parameter.dtype, {});
        items.set(0, arg.number.as(parameter.dtype.scalar()).value().data());
    } else if (arg.kind == ArgData::Kind::value) {
        items = AnyArray::uninitialized(kernel.device, arg.value_type, {});
        items.copy_from(arg.value);
    }
    // Finding the fields takes a build, which needs the headers to be still there.
    if (parameter.has_dtype && items.dtype() == parameter.dtype && !items.dtype().has_fields() &&
        kernel.source->headers_are_unchanged())
        items = items.as(kernel.described_type(index));
    return in_file_type(items);
}

CapturedArgument describe_argument(const Parameter& parameter, std::size_t index, const ArgData& arg) {
    using Kind = CapturedArgument::Kind;
    CapturedArgument argument{parameter.name, parameter.type_name};
    if (parameter.kind == ParameterKind::local) {
        argument.kind = Kind::local;
        argument.count = arg.local_count;
    } else if (parameter.kind == ParameterKind::sampler) {
        argument.kind = Kind::sampler;
        argument.sampler = arg.sampler;
    } else if (parameter.kind == ParameterKind::image) {
        const ImageData& image = *Access::image(arg.image);
        argument.kind = Kind::image;
        argument.written = !parameter.is_const;
        if (image.seen_as == ScalarType::float32 && image.dtype.scalar() != ScalarType::float32)
            argument.pixels = Pixels::normalized;
    } else if (parameter.kind == ParameterKind::value) {
        argument.kind = Kind::value;
    } else if (arg.array.size() != 0) {
        argument.kind = Kind::array;
        argument.written = may_write(parameter, arg);
    }
    if (argument.kind == Kind::value || argument.kind == Kind::array || argument.kind == Kind::image)
        argument.file = numbered_file_name(index, parameter.name) + ".npy";
    return argument;
}

/// Gives one block to the arrays that overlap, directly or through others.
void find_blocks(std::span<const Arg> args, std::vector<CapturedArgument>& arguments) {
    const auto view = [&args](std::size_t i) -> const AnyView& { return Access::data(args[i]).array; };
    for (std::size_t first = 0; first < args.size(); ++first) {
        if (arguments[first].kind != CapturedArgument::Kind::array || arguments[first].block) continue;
        std::vector<std::size_t> members{first};
        for (std::size_t next = 0; next < members.size(); ++next) {
            for (std::size_t i = first + 1; i < args.size(); ++i) {
                if (arguments[i].kind != CapturedArgument::Kind::array || arguments[i].block ||
                    !may_overlap(view(members[next]), view(i)))
                    continue;
                arguments[i].block = arguments[first].block = first;
                members.push_back(i);
            }
        }
        if (members.size() == 1) continue;
        // The block starts with its first array, unless another would then start between two of its items.
        std::uint64_t start = UINT64_MAX;
        for (const std::size_t i : members) start = std::min(start, byte_range(view(i)).begin);
        const auto misfits = [&](std::size_t i) { return start % view(i).dtype().size() != 0; };
        if (std::any_of(members.begin(), members.end(), misfits)) start = 0;
        for (const std::size_t i : members) arguments[i].offset = byte_range(view(i)).begin - start;
    }
}

Manifest describe_launch(const UserKernel& kernel, std::span<const Arg> args) {
    Manifest manifest;
    manifest.kernel = kernel.signature.name;
    manifest.device = kernel.context.info().name;
    manifest.platform = kernel.context.info().platform;
    manifest.driver = kernel.context.info().driver_version;
    for (const std::string_view flag : split(kernel.source->flags(), " ")) manifest.flags.emplace_back(flag);
    const RangeData& range = kernel.last_resolved;
    for (int axis = 0; axis < range.global.rank; ++axis) {
        manifest.global.push_back(range.global.values[axis]);
        manifest.local.push_back(range.local.values[axis]);
        manifest.offset.push_back(range.offset.rank == 0 ? 0 : range.offset.values[axis]);
    }
    manifest.local_was_given = kernel.last_asked.local.rank != 0;
    for (std::size_t i = 0; i < args.size(); ++i)
        manifest.arguments.push_back(
            describe_argument(kernel.signature.parameters[i], i, Access::data(args[i])));
    find_blocks(args, manifest.arguments);
    return manifest;
}

void save_arguments(const fs::path& folder, UserKernel& kernel, std::span<const Arg> args,
                    const Manifest& manifest, bool only_written) {
    make_capture_folder(folder);
    for (std::size_t i = 0; i < args.size(); ++i) {
        const CapturedArgument& argument = manifest.arguments[i];
        if (argument.file.empty() || (only_written && !argument.written)) continue;
        save((folder / argument.file).string(), contents_of(kernel, i, Access::data(args[i])));
    }
}

class FolderRecorder : public Recorder {
public:
    FolderRecorder(CaptureSelection selection, std::vector<BundledFile> sources)
        : selection_(std::move(selection)), sources_(std::move(sources)) {}

    std::function<void()> record(UserKernel& kernel, std::span<const Arg> args) override {
        if (!selection_.takes_next_launch()) return nullptr;
        Manifest manifest = describe_launch(kernel, args);
        const DraftFolder draft(selection_.folder);
        make_capture_folder(draft.path() / source_folder);
        for (const BundledFile& file : sources_) {
            save_text((draft.path() / source_folder / file.name).string(), file.text);
            manifest.sources.push_back(file.name);
        }
        save_arguments(draft.path() / inputs_folder, kernel, args, manifest, false);
        save_text((draft.path() / manifest_file).string(), encode_manifest(manifest));
        fs::path capture;
        do {
            capture = selection_.folder / fmt::format("{:.100}-{:04}", manifest.kernel, ++last_number_);
        } while (!draft.publish(capture));

        return [&kernel, args, capture, manifest = std::move(manifest)] {
            kernel.device.finish();  // a launch that fails must leave no outputs, even if it writes none
            const DraftFolder outputs(capture);
            save_arguments(outputs.path(), kernel, args, manifest, true);
            outputs.publish(capture / outputs_folder);
        };
    }

private:
    CaptureSelection selection_;
    std::vector<BundledFile> sources_;
    std::uint64_t last_number_ = 0;
};

}  // namespace

// The headers are gathered at the build, since they may change or go before a launch.
std::unique_ptr<Recorder> make_recorder(const Device& device, const Source& source,
                                        const std::string& kernel) {
    std::optional<CaptureSelection> selection = capture_selection(kernel);
    if (!selection) return nullptr;
    return std::make_unique<FolderRecorder>(std::move(*selection), bundle_source(device, source));
}

}  // namespace clave::detail
