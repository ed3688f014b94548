#pragma once

#include <clave/tune.hpp>

#include <string>
#include <vector>

namespace clave::cli {

/// Another's speed at one of the measured operations.
struct Peer {
    std::string operation;
    std::string name;
    double value = 0;
    std::string unit;
    std::string size;  ///< empty if it is not known
};

/// An SVG image with a bar for each operation, as long as its share of its limit, and a thinner one for a
/// peer.
std::string chart_of(const std::string& title, const std::vector<Measurement>& rows,
                     const std::vector<Peer>& peers);

/// At least three digits, and no exponent.
std::string three_digits(double value);

}  // namespace clave::cli
