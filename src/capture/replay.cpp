// Runs a capture again, and compares its outputs.

#include <clave/capture.hpp>

#include "array/compare.hpp"
#include "capture/folder.hpp"
#include "core/fail.hpp"

#include <algorithm>
#include <map>

namespace clave {
namespace detail {
namespace {

std::uint64_t bytes_in(const AnyView& items) { return items.size() * items.dtype().size(); }

/// The same bytes as items of another type. A last axis that makes one item goes.
AnyView as_items(const AnyView& stored, DType item) {
    if (stored.dtype().size() == item.size()) return stored.as(item);
    const Shape& shape = stored.shape();
    AnyView flat = stored.reshape(stored.size()).as(item);
    if (shape.rank() == 0 || shape[shape.rank() - 1] * stored.dtype().size() != item.size()) return flat;
    return flat.reshape(Shape(std::span(shape.begin(), shape.end() - 1)));
}

class Replayer {
public:
    Replayer(Device device, const CaptureFolder& capture)
        : device_(std::move(device)),
          capture_(capture),
          arguments_(capture.manifest().arguments),
          kernel_(capture.build(device_).kernel(capture.manifest().kernel)),
          items_(arguments_.size()),
          images_(arguments_.size()) {
        if (arguments_.size() != kernel_.parameters().size()) {
            capture_.refuse(fmt::format("it has {} arguments, and on this device {} takes {}",
                                        arguments_.size(), kernel_.name(), kernel_.parameters().size()));
        }
        for (std::size_t i = 0; i < arguments_.size(); ++i) {
            if (!arguments_[i].file.empty()) items_[i] = read(inputs_folder, i);
        }
        join_blocks();
    }

    void launch() {
        std::vector<Arg> args;
        for (std::size_t i = 0; i < arguments_.size(); ++i) args.push_back(make_arg(i));
        kernel_.launch(range(), args);
        device_.finish();
    }

    std::string first_difference(const Tolerance& tolerance) const {
        for (std::size_t i = 0; i < arguments_.size(); ++i) {
            if (!arguments_[i].written) continue;
            AnyView expected = read(outputs_folder, i);
            AnyView result = images_[i] ? images_[i].to_array().view() : items_[i];
            if (expected.dtype() != result.dtype() || expected.shape() != result.shape())
                capture_.refuse(
                    fmt::format("the input and the output {} differ in type or shape", arguments_[i].file));
            // The device's own description knows the padding of vectors, which .npy does not.
            DType item = result.dtype();
            if (item.scalar() == ScalarType::structure && kernel_.described_type(i).has_fields())
                item = kernel_.described_type(i);
            std::string difference = describe_differences(
                kernel_.parameters()[i].name, as_items(result, item), as_items(expected, item), tolerance);
            if (!difference.empty()) return difference;
        }
        return {};
    }

private:
    /// A file's items as the parameter takes them. Any other type is left for the launch to refuse.
    AnyView read(const char* folder, std::size_t index) const {
        AnyView stored = capture_.load(device_, folder, arguments_[index]);
        const Parameter& parameter = kernel_.parameters()[index];
        const DType given = stored.dtype();
        if (!parameter.has_dtype || parameter.kind == ParameterKind::image || given.has_fields())
            return stored;
        const DType wanted = parameter.dtype;
        const DType lane = wanted.scalar();
        // An enum's sign differs between compilers.
        const bool fits = given == lane ||
                          (given.is_integer() && lane.is_integer() && given.size() == lane.size()) ||
                          (given == ScalarType::uint8 && !lane.is_float() && !lane.is_integer());
        return fits && bytes_in(stored) % wanted.size() == 0 ? as_items(stored, wanted) : stored;
    }

    /// Moves arrays that overlapped into the same memory again.
    void join_blocks() {
        std::map<std::uint64_t, std::uint64_t> sizes;
        for (std::size_t i = 0; i < arguments_.size(); ++i) {
            if (!arguments_[i].block) continue;
            std::uint64_t& size = sizes[*arguments_[i].block];
            size = std::max(size, arguments_[i].offset + bytes_in(items_[i]));
        }
        for (const auto& [number, size] : sizes) {
            const AnyView block = AnyArray::uninitialized(device_, ScalarType::uint8, size);
            for (std::size_t i = 0; i < arguments_.size(); ++i) {
                if (arguments_[i].block != number) continue;
                const AnyView own = items_[i];
                const AnyView part = block.slice(arguments_[i].offset, arguments_[i].offset + bytes_in(own));
                const AnyMapping bytes = own.map_read();
                part.copy_from({static_cast<const std::byte*>(bytes.data()), bytes.size_bytes()});
                items_[i] = part.as(own.dtype()).reshape(own.shape());
            }
        }
    }

    Arg make_arg(std::size_t index) {
        using Kind = CapturedArgument::Kind;
        const CapturedArgument& argument = arguments_[index];
        const AnyView& items = items_[index];
        switch (argument.kind) {
            case Kind::null: return nullptr;
            case Kind::local: return local(argument.count);
            case Kind::sampler: return argument.sampler;
            case Kind::array: return argument.written ? Arg(items) : read_only(items);
            case Kind::image:
                return images_[index] =
                           Image(kernel_.parameters()[index].image_dimensions, items, argument.pixels);
            case Kind::value: break;
        }
        if (items.size() != 1) {
            capture_.refuse(fmt::format("{} holds {} of shape {}, and not one '{}'", argument.file,
                                        items.dtype(), items.shape(), kernel_.parameters()[index].type_name));
        }
        return {items.dtype(), items.map_read().data()};
    }

    /// Results may depend on the group size, so even one that Clave chose is kept if the device can run it.
    Range range() const {
        const Manifest& manifest = capture_.manifest();
        const Range all = Range(manifest.global).offset(Range(manifest.offset));
        const Range group(manifest.local);
        bool fits = Shape(manifest.local).size() <=
                    std::min(kernel_.resources().largest_group, device_.info().max_work_group_size);
        for (std::size_t axis = 0; axis < manifest.local.size(); ++axis)
            fits = fits && manifest.local[axis] <= device_.info().max_work_item_sizes.at(axis);
        return fits || manifest.local_was_given ? all.local(group) : all;
    }

    Device device_;
    const CaptureFolder& capture_;
    const std::vector<CapturedArgument>& arguments_;
    Kernel kernel_;
    std::vector<AnyView> items_;
    std::vector<Image> images_;
};

}  // namespace
}  // namespace detail

Replay replay(const Device& device, const std::string& capture, const Tolerance& tolerance) {
    detail::require_valid_tolerance("replay", tolerance);
    const std::string& device_name = device.info().name;
    const detail::CaptureFolder folder(capture);
    const detail::Manifest& manifest = folder.manifest();
    const bool writes = std::any_of(manifest.arguments.begin(), manifest.arguments.end(),
                                    [](const auto& argument) { return argument.written; });
    Replay result{manifest.kernel,
                  fmt::format("{} (driver {})", manifest.device, manifest.driver),
                  writes && folder.has_outputs(),
                  false,
                  {}};
    if (!result.compared) {
        result.difference =
            writes ? "nothing was compared: the capture has no outputs, as when a launch never finishes"
                   : "nothing was compared: the launch writes no array or image";
    }
    try {
        detail::Replayer replayer(device, folder);
        replayer.launch();
        result.equal = result.compared && replayer.first_difference({.relative = 0}).empty();
        if (result.compared && !result.equal) result.difference = replayer.first_difference(tolerance);
    } catch (const CheckError&) {
        throw;
    } catch (const UsageError& error) {
        detail::fail<FileError>("cannot replay '{}' on {}: {}", capture, device_name, error.what());
    }
    return result;
}

}  // namespace clave
