// Scripts that complete the command's words in a shell. They are written from the grammar, and so follow it.

#include "commands.hpp"

#include <fmt/format.h>
#include <CLI/App.hpp>

#include <algorithm>

namespace clave::cli {
namespace {

/// What may follow an option, or stand by itself.
struct Expected {
    enum Kind : std::uint8_t { nothing, text, file, folder, choice };
    Kind kind = nothing;
    std::string choices{};  ///< separated by spaces
};

struct OptionWords {
    std::vector<std::string> names;  ///< with their dashes
    std::string help;
    Expected value;
};

struct CommandWords {
    std::string name;
    std::string help;
    std::vector<OptionWords> options{};
    Expected positional{};
};

Expected expected_by(const CLI::Option& option) {
    if (option.get_items_expected_max() == 0) return {};
    const std::string form = option.get_type_name();
    if (const std::size_t open = form.find('{'); open != std::string::npos) {
        std::string choices = form.substr(open + 1, form.find('}') - open - 1);
        std::replace(choices.begin(), choices.end(), ',', ' ');
        return {Expected::choice, choices};
    }
    if (form == "DEVICE") return {Expected::choice, "gpu cpu"};
    if (form == "DIR") return {Expected::folder};
    const bool may_be_file = form.find("FILE") != std::string::npos || form.ends_with("VALUE");
    return {may_be_file || option.get_positional() ? Expected::file : Expected::text};
}

CommandWords words_of(const CLI::App& app) {
    CommandWords command{app.get_name(), app.get_description()};
    for (const CLI::Option* option : app.get_options()) {
        if (option->get_positional()) {
            command.positional = expected_by(*option);
            continue;
        }
        OptionWords words{{}, option->get_description(), expected_by(*option)};
        for (const std::string& name : option->get_snames()) words.names.push_back("-" + name);
        for (const std::string& name : option->get_lnames()) words.names.push_back("--" + name);
        command.options.push_back(words);
    }
    return command;
}

std::string with_backslashes(std::string_view text, std::string_view special) {
    std::string result;
    for (const char letter : text) {
        if (special.find(letter) != std::string_view::npos) result += '\\';
        result += letter;
    }
    return result;
}

/// In double quotes, whose escapes are the same in zsh and fish but for the backtick.
std::string in_quotes(std::string_view text) {
    std::string plain(text);
    std::replace(plain.begin(), plain.end(), '`', '\'');
    return '"' + with_backslashes(plain, "\"\\$") + '"';
}

std::string bash_action(const Expected& expected) {
    switch (expected.kind) {
        case Expected::choice: return fmt::format("words='{}'", expected.choices);
        case Expected::file: return "compopt -o default";
        case Expected::folder: return "compopt -o dirnames";
        default: return ":";
    }
}

std::string bash_case(const CommandWords& command, std::string_view pattern) {
    std::string text = fmt::format("    {})\n        case $previous,$current in\n", pattern);
    std::vector<std::string> names;
    for (const OptionWords& option : command.options) {
        names.insert(names.end(), option.names.begin(), option.names.end());
        if (option.value.kind == Expected::nothing) continue;
        text +=
            fmt::format("        {},*) {} ;;\n", fmt::join(option.names, ",* | "), bash_action(option.value));
    }
    return text + fmt::format("        *,-*) words='{}' ;;\n        *) {} ;;\n        esac ;;\n",
                              fmt::join(names, " "), bash_action(command.positional));
}

std::string bash_script(CommandWords top, const std::vector<CommandWords>& commands) {
    std::string cases;
    top.positional.kind = Expected::choice;
    for (const CommandWords& command : commands) {
        top.positional.choices += command.name + ' ';
        cases += bash_case(command, command.name);
    }
    return fmt::format(R"script(_clave() {{
    local current=$2 previous=$3 command='' words='' word
    # Bash takes the = of --option=value for a word.
    [[ $previous == = ]] && previous=${{COMP_WORDS[COMP_CWORD - 2]}}
    for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
        [[ -z $command && " {}" == *" $word "* ]] && command=$word
    done
    case $command in
{}{}    esac
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}}
complete -F _clave clave
)script",
                       top.positional.choices, cases, bash_case(top, "*"));
}

std::string zsh_action(const Expected& expected) {
    switch (expected.kind) {
        case Expected::choice: return fmt::format("({})", expected.choices);
        case Expected::file: return "_clave_file";
        case Expected::folder: return "_files -/";
        default: return " ";
    }
}

std::string zsh_arguments(const CommandWords& command) {
    std::string text;
    for (const OptionWords& option : command.options) {
        const bool is_flag = option.value.kind == Expected::nothing;
        for (const std::string& name : option.names) {
            const char* joint = is_flag ? "" : (name.starts_with("--") ? "=" : "+");
            text += " \\\n        " +
                    in_quotes(fmt::format("*{}{}[{}]{}", name, joint, with_backslashes(option.help, "[]:\\"),
                                          is_flag ? "" : ":value:" + zsh_action(option.value)));
        }
    }
    if (command.positional.kind == Expected::nothing) return text;
    return text + " \\\n        " + in_quotes("*:argument:" + zsh_action(command.positional));
}

std::string zsh_script(const CommandWords& top, const std::vector<CommandWords>& commands) {
    std::string described;
    std::string cases;
    for (const CommandWords& command : commands) {
        described += "        " + in_quotes(command.name + ':' + command.help) + '\n';
        cases += fmt::format("    arguments,{}) _arguments{} ;;\n", command.name, zsh_arguments(command));
    }
    return fmt::format(R"script(#compdef clave

_clave_file() {{
    compset -P 1 '*='
    _files
}}

_clave() {{
    local curcontext=$curcontext state state_descr line
    local -A opt_args
    local -a subcommands=(
{}    )
    _arguments -C{} \
        '1:command:->command' '*::argument:->arguments' && return
    case $state,$line[1] in
    command,*) _describe command subcommands ;;
{}    esac
}}

# This text is either loaded as the function itself, or sourced.
if [[ $funcstack[1] == _clave ]]; then _clave "$@"; else compdef _clave clave; fi
)script",
                       described, zsh_arguments(top), cases);
}

std::string fish_action(const Expected& expected) {
    switch (expected.kind) {
        case Expected::choice: return fmt::format("-f -a '{}'", expected.choices);
        case Expected::file: return "-F";
        case Expected::folder: return "-f -a '(__fish_complete_directories)'";
        default: return "-f";
    }
}

std::string fish_lines(const CommandWords& command, std::string_view condition) {
    const std::string start = fmt::format("complete -c clave -n '{}'", condition);
    std::string text = fmt::format("{} {}\n", start, fish_action(command.positional));
    for (const OptionWords& option : command.options) {
        text += start;
        for (const std::string& name : option.names)
            text += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
        if (option.value.kind != Expected::nothing) text += " -r " + fish_action(option.value);
        text += fmt::format(" -d {}\n", in_quotes(option.help));
    }
    return text;
}

std::string fish_script(const CommandWords& top, const std::vector<CommandWords>& commands) {
    const std::string within = "__fish_seen_subcommand_from ";
    std::string before = "not " + within;
    for (const CommandWords& command : commands) before += command.name + ' ';
    std::string text = fish_lines(top, before);
    for (const CommandWords& command : commands) {
        text += fmt::format("complete -c clave -n '{}' -a {} -d {}\n", before, command.name,
                            in_quotes(command.help));
        text += fish_lines(command, within + command.name);
    }
    return text;
}

}  // namespace

void print_completion(const CLI::App& app, const std::string& shell) {
    std::vector<CommandWords> commands;
    for (const CLI::App* each : app.get_subcommands({})) commands.push_back(words_of(*each));
    const CommandWords top = words_of(app);
    if (shell == "bash") fmt::print("{}", bash_script(top, commands));
    if (shell == "zsh") fmt::print("{}", zsh_script(top, commands));
    if (shell == "fish") fmt::print("{}", fish_script(top, commands));
}

}  // namespace clave::cli
