#include "tune_kernel/candidates.hpp"

#include "array/compare.hpp"
#include "core/fail.hpp"
#include "core/message.hpp"
#include "core/text.hpp"
#include "kernel/source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <numeric>
#include <set>

namespace clave {
namespace detail {
namespace {

constexpr double most_candidates = 4096;

void require_few_enough(const KernelTuneOptions& options) {
    double count = static_cast<double>(std::max<std::size_t>(options.locals.size(), 1));
    for (const auto& macro : options.macros) count *= static_cast<double>(macro.values.size());
    if (count > most_candidates) {
        fail(
            "tune: these values make {:.0f} combinations, and the limit is {:.0f}; tune a few names at a "
            "time",
            count, most_candidates);
    }
}

template <class T>
bool has_repeats(const std::vector<T>& values) {
    return std::set<T>(values.begin(), values.end()).size() != values.size();
}

void require_distinct_choices(const KernelTuneOptions& options) {
    if (options.macros.empty() && options.locals.empty()) fail("tune: give macros or group sizes to try");
    std::set<std::string_view> names;
    for (const auto& [name, values] : options.macros) {
        if (!is_identifier(name)) fail("tune: '{}' is not a name for a macro", excerpt(name));
        if (!names.insert(name).second)
            fail("tune: {} is tried twice; give all its values in one list", name);
        if (values.empty()) fail("tune: {} has no values to try", name);
        if (has_repeats(values)) fail("tune: {} has the same value twice", name);
    }
    for (const Define& define : options.build.defines) {
        if (names.contains(define.name)) fail("tune: {} is both defined and tried", define.name);
    }
    for (const auto& local : options.locals) static_cast<void>(Range(local).local(Range(local)));
    if (has_repeats(options.locals)) fail("tune: the same group size is tried twice");
}

void add_identifiers(std::string_view text, std::set<std::string>& names) {
    std::string code = without_comments(text);
    std::replace_if(
        code.begin(), code.end(), [](char c) { return !is_name_char(c); }, ' ');
    for (const std::string_view word : split(code, " ")) names.emplace(word);
}

/// A mistyped name would give many candidates that are all the same.
void require_mentioned(const Source& source, const KernelTuneOptions& options) {
    std::set<std::string> names;
    bool unseen_headers = false;
    const auto scan = [&](std::string_view text) {
        add_identifiers(text, names);
        while (!text.empty()) included_name(take_line(text), unseen_headers);
    };
    scan(source.text());
    scan(source.flags());
    for (const auto& [path, text] : source.headers()) scan(text);
    for (const auto& macro : options.macros) std::for_each(macro.values.begin(), macro.values.end(), scan);
    for (const auto& macro : options.macros) {
        if (unseen_headers || names.contains(macro.name)) continue;
        fail("tune: {} never mentions {}, so its value would change nothing; the nearest name there is {}",
             source.name(), macro.name, nearest_first(macro.name, {names.begin(), names.end()}).front());
    }
}

/// A step through `count` builds that meets each once. In a long search it strides, so that one which is cut
/// short has still seen many values of every macro.
std::size_t build_step(std::size_t count) {
    std::size_t step = count <= 32 ? 1 : count * 5 / 13;
    while (std::gcd(step, count) != 1) ++step;
    return step;
}

}  // namespace

std::vector<KernelCandidate> list_candidates(std::string_view text, const std::string& path,
                                             const KernelTuneOptions& options) {
    if (!(options.budget_seconds > 0))
        fail("tune: the budget is a number of seconds above 0, not {}", options.budget_seconds);
    require_valid_tolerance("tune", options.tolerance);
    require_few_enough(options);
    require_distinct_choices(options);
    require_mentioned(Source(text, path, options.build), options);

    std::size_t builds = 1;
    for (const auto& macro : options.macros) builds *= macro.values.size();
    const std::size_t step = build_step(builds);
    std::vector<KernelCandidate> candidates;
    for (std::size_t i = 0; i < builds; ++i) {
        KernelCandidate candidate;
        std::size_t period = builds;
        for (const auto& [name, values] : options.macros) {
            period /= values.size();
            candidate.defines.push_back({name, values[i * step / period % values.size()]});
        }
        if (options.locals.empty()) candidates.push_back(candidate);
        for (const auto& local : options.locals) candidates.emplace_back(candidate).local = local;
    }
    return candidates;
}

}  // namespace detail

std::int64_t KernelCandidate::value(std::string_view macro) const {
    for (const auto& [name, text] : defines) {
        if (name != macro) continue;
        std::int64_t number = 0;
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
        if (error != std::errc() || end != text.data() + text.size())
            detail::fail("{} is '{}', which is not a whole number", name, text);
        return number;
    }
    detail::fail("{} is not among the tried macros", macro);
}

std::string KernelCandidate::to_string() const {
    std::vector<std::string> words;
    words.reserve(defines.size() + 1);
    for (const Define& define : defines) words.push_back(define.name + '=' + define.value);
    if (!local.empty()) words.push_back(fmt::format("local={}", fmt::join(local, "x")));
    return fmt::format("{}", fmt::join(words, " "));
}

}  // namespace clave
