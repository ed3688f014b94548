#include "io/table/remarks.hpp"

#include "core/text.hpp"

#include <algorithm>

namespace clave::detail {

void Remarks::warn(Place place, std::string_view message) {
    for (Warning& warning : warnings_) {
        if (warning.message.data() != message.data()) continue;
        ++warning.count;
        return;
    }
    warnings_.push_back({message, place});
}

void Remarks::send(Observer* observer) const {
    if (observer == nullptr) return;
    for (const auto& [message, first, count] : warnings_) {
        observer->warn(fmt::format("{}: {}{}", where(first), message,
                                   count == 1 ? "" : fmt::format(" ({} in all)", count)));
    }
}

std::string listed(std::span<const std::string> names) {
    constexpr std::size_t most = 12;
    std::string text;
    for (const std::string& name : names.first(std::min(names.size(), most)))
        text += (text.empty() ? "" : ", ") + excerpt(name);
    return names.size() > most ? text + " ..." : text;
}

std::string Remarks::picking_advice(Place text) const {
    const std::size_t example = numeric_column + 1 == text.column ? numeric_column + 1 : numeric_column;
    if (example >= names.size()) return {};
    return fmt::format("; pick the columns of numbers, as in {}:{}, from {}",
                       file_ == "standard input" ? "-" : file_, excerpt(names[example]), listed(names));
}

std::string Remarks::where(Place place) const {
    std::string text = fmt::format("{}, line {}", file_, place.line);
    if (place.column == 0) return text;
    text += fmt::format(", column {}", place.column);
    const bool named = place.column <= names.size() && !names[place.column - 1].empty();
    return named ? fmt::format("{} ({})", text, excerpt(names[place.column - 1])) : text;
}

}  // namespace clave::detail
