#pragma once

// --separator, --decimal, --header, --comment and --encoding, for the files that a command reads.

#include <clave/io.hpp>

#include <string>
#include <vector>

namespace clave::cli {

struct TableOption {
    std::string option;  ///< without its dashes
    std::string word;    ///< VALUE for every file, or NAME=VALUE for one
};

/// Those of the command line, in its order.
std::vector<TableOption>& table_options();

/// Refuses an option for a name that none of these NAME=VALUE words gives, since it would do nothing.
void require_table_names(const std::vector<std::string>& words);

/// How to read the file that a name, or an option such as --matrix, is given.
LoadOptions load_options(const std::string& label, ScalarType real);

}  // namespace clave::cli
