// Building and launching the user's kernels.

#include <clave/program.hpp>

#include "c_api/arguments.hpp"
#include "c_api/convert.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace clave::c_api {
namespace {

/// Splits at blanks outside quotes. A backslash is an ordinary character, for the sake of Windows paths.
std::vector<std::string> option_words(std::string_view text) {
    std::vector<std::string> words;
    bool is_quoted = false;
    bool in_word = false;
    for (const char c : text) {
        const bool parts = !is_quoted && std::string_view(" \t\r\n").find(c) != std::string_view::npos;
        if (!std::exchange(in_word, !parts) && !parts) words.emplace_back();
        if (c == '"') {
            is_quoted = !is_quoted;
        } else if (!parts) {
            words.back() += c;
        }
    }
    if (is_quoted) fail("a quote in the options is never closed");
    return words;
}

BuildOptions to_build_options(const char* text) {
    const std::vector<std::string> words = option_words(optional_text(text));
    BuildOptions options;
    for (auto word = words.begin(); word != words.end(); ++word) {
        const std::string flag = word->substr(0, 2);
        if (flag != "-D" && flag != "-I") {
            options.flags.push_back(*word);
            continue;
        }
        if (*word == flag && word + 1 == words.end()) fail("{} ends the options, and needs a value", flag);
        const std::string value = *word == flag ? *++word : word->substr(2);
        if (flag == "-I") {
            options.include_folders.push_back(value);
        } else if (const std::size_t equals = value.find('='); equals != std::string::npos) {
            options.defines.push_back({value.substr(0, equals), value.substr(equals + 1)});
        } else {
            options.defines.push_back({value});
        }
    }
    return options;
}

/// Puts named arguments in their parameters' places. The launch itself counts those that have no names.
void order_by_signature(const Kernel& kernel, std::vector<Argument>& arguments) {
    if (arguments.empty() || arguments.back().name.empty()) return;
    const std::vector<Parameter>& parameters = kernel.parameters();
    for (const Argument& argument : arguments) {
        if (argument.name.empty()) continue;
        const auto place =
            std::ranges::find(parameters, argument.name, &Parameter::name) - parameters.begin();
        if (place == std::ssize(parameters)) {
            std::vector<std::string_view> names(parameters.size());
            std::ranges::transform(parameters, names.begin(), &Parameter::name);
            fail("{}: it has no parameter '{}'; it takes ({})", kernel.name(), argument.name,
                 fmt::join(names, ", "));
        }
        if (place < std::ssize(arguments) && arguments[place].name.empty())
            fail("{}: '{}' is given both by position and by name", kernel.name(), argument.name);
    }
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        if (i < arguments.size() && arguments[i].name.empty()) continue;
        const auto found = std::ranges::find(arguments, parameters[i].name, &Argument::name);
        if (found == arguments.end()) {
            fail("{}: argument {} '{}' ('{}') is missing; each launch empties the list", kernel.name(), i + 1,
                 parameters[i].name, parameters[i].type_name);
        }
        std::iter_swap(arguments.begin() + static_cast<std::ptrdiff_t>(i), found);
    }
}

Range to_range(std::int32_t rank, const std::int64_t* counts, std::string_view parameter) {
    if (rank < 1 || rank > 3) fail("the rank of a launch is 1 to 3, not {}", rank);
    const Shape shape = to_shape(rank, counts, parameter);
    return Range(std::span(shape.begin(), shape.end()));
}

void launch_with(clave_program program, const char* name, clave_args args, std::int32_t rank,
                 const std::int64_t* counts, const std::int64_t* group, bool pad) {
    std::vector<Argument> arguments = take_arguments(args);
    const Kernel kernel = held<Program>(program, "program")->kernel(required_text(name, "kernel"));
    Range range = to_range(rank, counts, "range");
    if (group != nullptr) range = range.local(to_range(rank, group, "group"));

    order_by_signature(kernel, arguments);
    std::vector<Arg> values;
    values.reserve(arguments.size());
    for (Argument& argument : arguments) {
        const auto* number = argument.value.get_if<Number>();
        if (number == nullptr && !argument.value.is<Value::None>())
            fail("{}: a kernel cannot take a sparse matrix, a word, a list or a slice", kernel.name());
        values.push_back(argument.array      ? Arg(argument.array->view())
                         : number != nullptr ? Arg(*number)
                                             : std::move(argument.for_kernel).value_or(Arg()));
    }
    kernel.launch(pad ? padded(range) : range, values);
}

}  // namespace
}  // namespace clave::c_api

using namespace clave;
using namespace clave::c_api;

int32_t CLAVE_CALL clave_build(clave_device device, const char* source, const char* options,
                               clave_program* result) {
    return produce(__func__, result, [&] {
        return hold<Program>(
            device_of(device).build(required_text(source, "source"), to_build_options(options)));
    });
}

int32_t CLAVE_CALL clave_build_file(clave_device device, const char* path, const char* options,
                                    clave_program* result) {
    return produce(__func__, result, [&] {
        return hold<Program>(
            device_of(device).build_file(required_text(path, "path"), to_build_options(options)));
    });
}

int32_t CLAVE_CALL clave_program_log(clave_program program, char* buffer, int32_t capacity, int32_t* length) {
    return guarded(__func__, [&] {
        const TextResult result(buffer, capacity, length);
        result.set(held<Program>(program, "program")->log());
    });
}

int32_t CLAVE_CALL clave_program_release(clave_program program) {
    return release<Program>(__func__, program, "program");
}

int32_t CLAVE_CALL clave_launch(clave_program program, const char* kernel, clave_args args, int32_t rank,
                                const int64_t* range, const int64_t* group) {
    return guarded(__func__, [&] { launch_with(program, kernel, args, rank, range, group, false); });
}

int32_t CLAVE_CALL clave_launch_padded(clave_program program, const char* kernel, clave_args args,
                                       int32_t rank, const int64_t* range, const int64_t* group) {
    return guarded(__func__, [&] { launch_with(program, kernel, args, rank, range, group, true); });
}
