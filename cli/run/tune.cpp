// clave tune FILE.cl: the words of `clave run`, read again for each candidate.

#include "commands.hpp"
#include "run/arguments.hpp"
#include "run/ranking.hpp"
#include "terminal.hpp"
#include "values.hpp"

#include <clave/error.hpp>
#include <clave/tune_kernel.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <stdexcept>

namespace clave::cli {
namespace {

std::vector<std::uint64_t> group_of(std::string_view text) {
    std::vector<std::uint64_t> sides;
    const char* const end = text.data() + text.size();
    for (const char* next = text.data();; ++next) {
        const auto result = std::from_chars(next, end, sides.emplace_back());
        next = result.ptr;
        if (result.ec != std::errc() || sides.back() == 0 || sides.size() > 3 ||
            (next != end && *next != 'x'))
            throw UsageError(
                fmt::format("--try local takes group sizes such as 64 or 16x16, not '{}'", text));
        if (next == end) return sides;
    }
}

KernelTuneOptions tune_options(const TuneRequest& request) {
    KernelTuneOptions options{.build = build_options(request.run.source),
                              .tolerance = tolerance_of(request.run),
                              .budget_seconds = request.budget,
                              .observer = &terminal()};
    if (request.tries.empty())
        throw UsageError("say what to try, as in --try TILE=8,16,32 or --try local=64,128,256");
    for (const std::string& word : request.tries) {
        const auto [name, list] = name_and_value(word);
        const std::vector<std::string> values = comma_separated(list);
        if (std::count(values.begin(), values.end(), "") != 0)
            throw UsageError(fmt::format("--try {} has an empty value", word));
        if (name != "local") {
            options.macros.push_back({name, values});
            continue;
        }
        if (request.run.local) throw UsageError("give --local or --try local, not both");
        for (const std::string& value : values) options.locals.push_back(group_of(value));
    }
    return options;
}

/// Puts a candidate's values in place of its names. A function keeps its name, as in `local(local)`.
std::string substitute(const std::string& text, const KernelCandidate& candidate) {
    if (names_a_file(text)) return text;
    const auto is_word_char = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    std::map<std::string, std::string> values;
    for (const auto& [name, value] : candidate.defines)
        values[name] = std::all_of(value.begin(), value.end(), is_word_char) ? value : '(' + value + ')';
    if (!candidate.local.empty()) values["local"] = std::to_string(Shape(candidate.local).size());
    for (std::size_t axis = 0; axis < candidate.local.size(); ++axis)
        values[std::string("local_") + "xyz"[axis]] = std::to_string(candidate.local[axis]);

    std::string result;
    for (auto next = text.begin(); next != text.end();) {
        const auto end = std::max(next + 1, std::find_if_not(next, text.end(), is_word_char));
        const std::string word(std::exchange(next, end), end);
        const auto after = std::find_if(end, text.end(), [](char c) { return c != ' '; });
        const auto value = values.find(word);
        result += value == values.end() || (after != text.end() && *after == '(') ? word : value->second;
    }
    return result;
}

/// Works out sizes such as `1024/TILE,64`.
std::string sizes_for(const Device& device, const char* option, const std::string& text,
                      const KernelCandidate& candidate) {
    if (const auto inner = call_argument(text, "padded"))
        return "padded(" + sizes_for(device, option, *inner, candidate) + ")";
    std::string filled = substitute(text, candidate);
    if (filled.find_first_not_of("0123456789, ") == std::string::npos) return filled;
    const AnyArray sizes = read_array(option, '[' + filled + ']', {}, {device});
    const AnyMapping numbers = sizes.view().map_read();
    std::vector<std::string> counts;
    for (std::uint64_t i = 0; i < sizes.size(); ++i) {
        const Number size = number_at(numbers, sizes.dtype(), i);
        const std::optional<Number> whole = size.as(ScalarType::uint64);
        if (!whole)
            throw UsageError(
                fmt::format("{} {} gives {}, which is no count", option, text, size.to_string()));
        counts.push_back(whole->to_string());
    }
    return fmt::format("{}", fmt::join(counts, ","));
}

/// Makes each candidate's call. Files and arrays are read once, unless their text or type changes.
class CallMaker {
public:
    CallMaker(Device device, const RunRequest& request, std::span<const std::string> words,
              std::size_t patience)
        : device_(std::move(device)), request_(request), words_(words), patience_(patience) {}

    KernelCall make(const Kernel& kernel, const KernelCandidate& candidate) {
        std::vector<std::string> words;
        for (const std::string& word : words_) {
            const auto [name, text] = name_and_value(word);
            words.push_back(name + '=' + substitute(text, candidate));
        }
        KernelCall call{range(candidate), {}};
        try {
            arguments_ = Arguments(device_, kernel, words, arguments_ ? &*arguments_ : nullptr);
            for (const std::string& word : request_.expects) {
                const auto [name, text] = name_and_value(word);
                call.expected.push_back({name, arguments_->expected(name, substitute(text, candidate))});
            }
        } catch (const UsageError& error) {
            give_up_if_hopeless(error);
            throw;
        } catch (const FileError& error) {
            throw std::invalid_argument(error.what());  // no candidate changes a file's name
        }
        has_made_one_ = true;
        call.args = arguments_->args();
        return call;
    }

private:
    Range range(const KernelCandidate& candidate) const {
        RunRequest sized = request_;
        sized.global = sizes_for(device_, "--global", sized.global, candidate);
        if (sized.local) sized.local = sizes_for(device_, "--local", *sized.local, candidate);
        if (sized.offset) sized.offset = sizes_for(device_, "--offset", *sized.offset, candidate);
        return range_of(sized);
    }

    /// A mistake in the words would repeat for every candidate, after a build each. One error may be a tried
    /// type's or size's, but hardly the same one from the first three builds. It is thrown as no
    /// `clave::Error`, which would only skip a candidate.
    void give_up_if_hopeless(const UsageError& error) {
        repeats_ = std::exchange(last_error_, error.what()) == error.what() ? repeats_ + 1 : 1;
        if (!has_made_one_ && repeats_ >= patience_) throw std::invalid_argument(error.what());
    }

    Device device_;
    const RunRequest& request_;
    std::span<const std::string> words_;
    std::size_t patience_;
    std::optional<Arguments> arguments_;
    bool has_made_one_ = false;
    std::string last_error_;
    std::size_t repeats_ = 0;
};

}  // namespace

ExitCode run_tune_kernel(const Device& device, const TuneRequest& request, const std::atomic<bool>& stop,
                         bool as_json) {
    KernelTuneOptions options = tune_options(request);
    options.stop = &stop;
    std::span<const std::string> words = request.run.words;
    const std::string name = take_kernel_name(words);
    for (const std::string& word : words) name_and_value(word);
    for (const std::string& word : request.run.expects) name_and_value(word);

    explain_crashes();
    CallMaker maker(device, request.run, words, 3 * std::max<std::size_t>(options.locals.size(), 1));
    const std::vector<KernelCandidate> candidates = tune_kernel_file(
        device, request.run.source.file, name,
        [&maker](const Kernel& kernel, const KernelCandidate& candidate) {
            return maker.make(kernel, candidate);
        },
        options);
    as_json ? print_ranking_as_json(device, candidates) : print_ranking(candidates);

    const KernelCandidate& best = candidates.front();
    if (best.status == KernelCandidate::Status::ok) return success;
    if (best.status != KernelCandidate::Status::failed) {
        fmt::print(stderr, "clave: no candidate was found to be right\n");
        return check_failed;
    }
    fmt::print(stderr, "clave: no candidate ran; with {}: {}\n", best.to_string(), best.reason);
    return bad_input;
}

}  // namespace clave::cli
