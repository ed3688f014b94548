#include "chart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace clave::cli {
namespace {

constexpr int chart_width = 860;
constexpr int bars_left = 150;
constexpr int bars_width = 500;
constexpr int bars_top = 84;
constexpr const char* own_colour = "#1f6fb2";
constexpr const char* peer_colour = "#b0752b";
constexpr const char* quiet_colour = "#5a6470";
constexpr const char* over_grid =
    "stroke='white' stroke-width='4' stroke-linejoin='round' paint-order='stroke'";

std::string svg_text(double x, double y, std::string_view text, std::string_view attributes = "") {
    std::string escaped;
    for (const char c : text) {
        const bool is_markup = c == '<' || c == '>' || c == '&';
        escaped += is_markup ? fmt::format("&#{};", int{c})
                             : std::string(1, static_cast<unsigned char>(c) < ' ' ? ' ' : c);
    }
    return fmt::format("<text x='{:.1f}' y='{:.1f}' {}>{}</text>\n", x, y, attributes, escaped);
}

}  // namespace

std::string three_digits(double value) {
    return fmt::format("{:.{}f}", value, value < 10 ? 2 : (value < 100 ? 1 : 0));
}

std::string chart_of(const std::string& title, const std::vector<Measurement>& rows,
                     const std::vector<Peer>& peers) {
    double widest = 1;
    std::string limits;
    for (const Measurement& row : rows) {
        widest = std::max(widest, row.share);
        if (row.limit.empty() && row.unit != "us")
            limits += fmt::format("{}{} {} {}", limits.empty() ? "" : "; ", row.name, three_digits(row.value),
                                  row.unit);
    }
    const auto x_of = [&](double share) {
        return bars_left + bars_width * std::clamp(share / widest, 0.0, 1.05);
    };
    const auto bar = [&](double y, int height, double share, const char* colour, const std::string& label) {
        return fmt::format("<rect x='{}' y='{}' width='{:.1f}' height='{}' fill='{}'/>\n", bars_left, y,
                           x_of(share) - bars_left, height, colour) +
               svg_text(x_of(share) + 6, y + height / 2.0 + 4, label,
                        fmt::format("fill='{}' font-size='11' {}", colour, over_grid));
    };

    std::string body;
    double y = bars_top;
    for (const Measurement& row : rows) {
        if (row.limit.empty()) continue;
        body += svg_text(bars_left - 8, y + 11, row.name, "text-anchor='end'");
        body += bar(y, 13, row.share, own_colour, fmt::format("{} {}", three_digits(row.value), row.unit));
        y += 15;
        for (const Peer& peer : peers) {
            if (peer.operation != row.name || peer.unit != row.unit) continue;
            body += bar(y + 2, 7, row.share * peer.value / row.value, peer_colour,
                        fmt::format("{} {}{}", three_digits(peer.value), peer.name,
                                    peer.size.empty() || peer.size == row.size ? "" : ", at " + peer.size));
            y += 12;
        }
        y += 7;
    }

    const std::string quiet = fmt::format("fill='{}'", quiet_colour);
    std::string grid;
    const double step = 0.25 * std::ceil(widest / 2);
    for (int line = 0; line * step <= widest; ++line) {
        const double share = line * step;
        grid += fmt::format("<path d='M{:.1f} {}V{}' stroke='{}'/>\n", x_of(share), bars_top - 6, y,
                            share == 1 ? quiet_colour : "#e1e4e8");
        grid += svg_text(x_of(share), bars_top - 11, fmt::format("{:.0f}%", 100 * share),
                         quiet + " text-anchor='middle' font-size='11'");
    }
    return fmt::format(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' viewBox='0 0 {0} {1}' "
        "font-family='sans-serif' "
        "font-size='12'>\n<rect width='100%' height='100%' fill='white'/>\n{2}{3}{4}{5}</svg>\n",
        chart_width, y + 8,
        svg_text(12, 24, fmt::format("Clave on {}, as a share of its limits", title),
                 "font-size='15' font-weight='bold'"),
        svg_text(12, 45, limits, quiet), grid, body);
}

}  // namespace clave::cli
