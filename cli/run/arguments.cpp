#include "run/arguments.hpp"

#include "items.hpp"
#include "values.hpp"

#include <clave/error.hpp>

#include <fmt/format.h>

#include <charconv>
#include <utility>

namespace clave::cli {
namespace {

Range counts_of(const char* option, const std::string& text) {
    std::vector<std::uint64_t> counts;
    for (const std::string& word : comma_separated(text)) {
        const auto [end, error] =
            std::from_chars(word.data(), word.data() + word.size(), counts.emplace_back());
        if (error != std::errc() || *end != '\0' || counts.size() > 3) {
            throw UsageError(fmt::format(
                "{} takes 1 to 3 whole numbers, x first, such as 1024 or 640,480, not '{}'", option, text));
        }
    }
    return Range(counts);
}

/// Whether one text gives the same argument to a parameter of two builds.
bool takes_the_same(const Kernel& a, const Kernel& b, std::size_t index) {
    if (a.parameters().size() != b.parameters().size()) return false;
    const Parameter& one = a.parameters()[index];
    const Parameter& other = b.parameters()[index];
    return one.name == other.name && one.type_name == other.type_name && one.dtype == other.dtype &&
           a.described_type(index).fields().data() == b.described_type(index).fields().data();
}

}  // namespace

Range range_of(const RunRequest& request) {
    const std::optional<std::string> inner = call_argument(request.global, "padded");
    Range range = counts_of("--global", inner.value_or(request.global));
    if (request.local) range = range.local(counts_of("--local", *request.local));
    if (request.offset) range = range.offset(counts_of("--offset", *request.offset));
    return inner ? padded(range) : range;
}

std::string take_kernel_name(std::span<const std::string>& words) {
    if (words.empty() || words.front().find('=') != std::string::npos) return {};
    return std::exchange(words, words.subspan(1)).front();
}

Arguments::Arguments(Device device, Kernel kernel, std::span<const std::string> words,
                     const Arguments* earlier)
    : device_(std::move(device)), kernel_(std::move(kernel)) {
    for (const std::string& word : words) {
        const auto [name, text] = name_and_value(word);
        if (!texts_.emplace(index_of(name), text).second)
            throw UsageError(fmt::format("'{}' is given a value twice", name));
    }
    std::string missing;
    for (std::size_t i = 0; i < kernel_.parameters().size(); ++i) {
        const Parameter& parameter = kernel_.parameters()[i];
        if (texts_.contains(i)) continue;
        missing +=
            fmt::format("\n  {} {}: {}", parameter.type_name, parameter.name, example_value(parameter));
    }
    if (!missing.empty())
        throw UsageError(fmt::format("{}: give NAME=VALUE for each of these:{}", kernel_.name(), missing));
    try {
        for (const auto& [index, text] : texts_) {
            if (earlier != nullptr && takes_the_same(kernel_, earlier->kernel_, index) &&
                earlier->texts_.at(index) == text) {
                arguments_.push_back(earlier->arguments_[index]);
            } else {
                arguments_.emplace_back(device_, kernel_, index, text);
            }
            args_.push_back(arguments_.back().arg());
        }
    } catch (const UsageError& error) {
        throw UsageError(fmt::format("{}: {}", kernel_.name(), error.what()));
    }
}

const Argument& Arguments::result(const char* option, const std::string& name) const {
    const std::size_t index = index_of(name);
    if (arguments_[index].has_items()) return arguments_[index];
    throw UsageError(fmt::format("{} takes an array or an image, and '{}' is '{}' and holds none", option,
                                 name, kernel_.parameters()[index].type_name));
}

AnyArray Arguments::expected(const std::string& name, const std::string& text) const {
    const DType item = result("--expect", name).dtype();
    std::vector<Binding> bindings;
    for (std::size_t i = 0; i < arguments_.size(); ++i) {
        const std::string& parameter = kernel_.parameters()[i].name;
        if (text.find(parameter) == std::string::npos) continue;
        if (arguments_[i].has_items()) bindings.push_back({parameter, arguments_[i].contents()});
        if (arguments_[i].number()) bindings.push_back({parameter, *arguments_[i].number()});
    }
    AnyArray value = read_array("--expect " + name, text, bindings, {device_, real_for(device_, item)});
    // As for an argument, these stand for a half's bits and for pairs.
    if (item == ScalarType::float16 && value.dtype() == ScalarType::uint16)
        value = value.view().as(item).clone();
    if (item.is_float() && value.dtype().is_complex() && value.shape().rank() != 0)
        value = value.view().reshape(value.size()).as(detail::part_type(value.dtype().scalar())).clone();
    const std::string label = "the expected " + name;
    // A comparison takes the numbers in order, so fields are matched by name first, and rows must be whole.
    if (!value.dtype().is_number()) return convert_items(value, item, label).items;
    if (value.shape().rank() != 0) static_cast<void>(Rows(value, item, label));
    return value;
}

std::size_t Arguments::index_of(const std::string& name) const {
    const auto& parameters = kernel_.parameters();
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        if (parameters[i].name == name) return i;
    }
    throw UsageError(fmt::format("there is no parameter '{}' in {}", name, signature_of(kernel_)));
}

}  // namespace clave::cli
