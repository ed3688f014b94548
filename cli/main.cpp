// The command line's grammar and exit codes.

#include "commands.hpp"
#include "table_options.hpp"
#include "terminal.hpp"

#include <clave/error.hpp>

#include <fmt/core.h>
#include <CLI/CLI.hpp>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <span>
#include <system_error>

namespace clave::cli {
namespace {

CLI::Option* add_memory(CLI::App& command, std::uint64_t& target) {
    std::map<std::string, double> units{{"b", 1}};
    double bytes = 1;
    for (const std::string prefix : {"k", "m", "g", "t"})
        units[prefix] = units[prefix + "b"] = units[prefix + "ib"] = bytes *= 1024;
    const auto record = [&target](double size) {
        if (!(size >= 1 && size < 0x1p63)) throw CLI::ValidationError("--memory", "give a size such as 256M");
        target = static_cast<std::uint64_t>(size);
    };
    return command
        .add_option_function<double>("--memory", record,
                                     "Take .npy files in chunks, within a budget such as 256M")
        ->transform(CLI::AsNumberWithUnit(units).description(""))
        ->type_name("SIZE");
}

void add_table_options(CLI::App& command) {
    const auto add = [&command](const std::string& option, const std::string& form, const char* help) {
        const auto record = [option](const std::string& word) { table_options().push_back({option, word}); };
        command.add_option_function<std::string>("--" + option, record, help)
            ->type_name("[NAME=]" + form)
            ->trigger_on_parse();
    };
    add("separator", "SIGN", "What parts a table's cells: a sign, tab, space, or none for one column");
    add("decimal", "SIGN", "A table's decimal mark, a point or a comma");
    add("header", "LINES", "How many lines stand above a table's data");
    add("comment", "TEXT", "What starts a table's row to skip, or none");
    add("encoding", "ENCODING", "A table's encoding, such as cp1252");
}

CLI::App* add_eval(CLI::App& app, EvalRequest& request) {
    CLI::App* command = app.add_subcommand("eval", "Evaluate an expression over arrays");
    command->footer(
        "EXPR has Python's syntax. A VALUE is an expression or a file: .npy, .npz:NAME, .mtx,\n"
        "or a table (.csv, .tsv, .txt, .dat, .xyz, or - for standard input), whose columns\n"
        "data.csv:a,b picks. A name may end in .gz too.\n"
        "  clave eval 'A @ x' A=a.npy x=x.npy -o y.npy\n"
        "  clave eval 'sin(k * x)' k=0.5 'x=[0,3,6,9]'\n"
        "  clave eval 'float16(abs(z * 2j))' z=z.npy");
    command
        ->add_option("-o,--output", request.output,
                     "Write a file, in the format of its name, instead of printing")
        ->type_name("FILE")
        ->check([](const std::string& path) { return path.empty() ? "the file name is empty" : ""; });
    command
        ->add_option_function<std::string>(
            "--type",
            [&](const std::string& type) {
                request.real = type == "f32" ? ScalarType::float32 : ScalarType::float64;
            },
            "The type of fractions, and of integers where a float is needed (default f64)")
        ->check(CLI::IsMember({"f32", "f64"}));
    command
        ->add_option_function<std::string>(
            "EXPR",
            [&](const std::string& text) {
                request.expression = text.substr(text.starts_with(" -") ? 1 : 0);
            },
            "The expression")
        ->required()
        ->type_name("");
    command->add_flag("--explain", request.explain,
                      "Print the generated kernels and their schedule to standard error");
    CLI::Option* memory = add_memory(*command, request.memory);
    command->add_flag("--mpi", request.on_ranks, "Split the arrays over the ranks that mpirun starts")
        ->excludes(memory);
    command->add_option("BINDINGS", request.bindings, "What each name stands for")->type_name("NAME=VALUE");
    add_table_options(*command);
    return command;
}

/// The arguments as CLI11 takes them, last first. An expression such as `-height` would pass for the option
/// -h, so a space goes before it.
std::vector<std::string> arguments_of(int argc, char** argv) {
    std::vector<std::string> words;
    std::string command;
    for (const std::string word : std::span(argv + 1, argv + argc)) {
        const bool is_file = !words.empty() && (words.back() == "-o" || words.back() == "--output");
        const bool is_option = word.starts_with("--") || word == "-h" || word == "-o";
        words.push_back(command == "eval" && word.starts_with('-') && !is_option && !is_file ? " " + word
                                                                                             : word);
        const bool is_selector = words.size() > 1 && words[words.size() - 2] == "--device";
        if (command.empty() && !word.starts_with('-') && !is_selector) command = word;
    }
    std::reverse(words.begin(), words.end());
    return words;
}

CLI::App* add_transform(CLI::App& app, TransformRequest& request) {
    CLI::App* command = app.add_subcommand(
        "transform", "Move the vertices of a .obj, .ply or .stl mesh or an (n, 3) .npy array");
    command->footer("The steps apply in the order given, and may repeat.");
    command->add_option("IN", request.input, "The file to read")->required()->type_name("FILE");
    command->add_option("-o,--output", request.output, "The file to write, which may be IN")
        ->required()
        ->type_name("FILE");
    const auto add_step = [&](const char* option, const char* form, const char* help) {
        const auto record = [&request, option](const std::string& value) {
            request.steps.push_back({option, value});
        };
        command->add_option_function<std::string>(option, record, help)->type_name(form)->trigger_on_parse();
    };
    add_step("--matrix", "VALUE", "A 4x4, 3x4 or 3x3 matrix, rows first, as a file or an expression");
    add_step("--scale", "S|X,Y,Z", "Scale about the origin");
    add_step("--rotate", "AXIS,DEGREES", "Turn about x, y or z, by the right-hand rule");
    add_step("--translate", "X,Y,Z", "Shift");
    add_table_options(*command);
    return command;
}

/// An option that may repeat, and takes one word each time.
void add_repeating(CLI::App& command, const char* names, std::vector<std::string>& words, const char* form,
                   const char* help) {
    const auto record = [&words](const std::string& word) { words.push_back(word); };
    command.add_option_function<std::string>(names, record, help)->type_name(form)->trigger_on_parse();
}

void add_source_options(CLI::App& command, SourceRequest& request) {
    command.add_option("FILE", request.file, "OpenCL C source")->required()->type_name("FILE.cl");
    add_repeating(command, "-I", request.include_folders, "DIR", "A folder to search for headers");
    add_repeating(command, "-D", request.defines, "NAME[=VALUE]", "A macro to define");
    add_repeating(command, "--flag", request.flags, "FLAG",
                  "A compiler flag, as in --flag=-cl-fast-relaxed-math");
}

void add_tolerances(CLI::App& command, std::optional<double>& relative, double& absolute) {
    const auto add = [&command](const char* name, auto& target, const char* help) {
        const auto record = [name, &target](double value) {
            if (!(value >= 0)) throw CLI::ValidationError(name, "give a number from 0 up");
            target = value;
        };
        command.add_option_function<double>(name, record, help)->type_name("X");
    };
    add("--rtol", relative, "The relative tolerance (default 1e-5 for floats, 0 for integers)");
    add("--atol", absolute, "The absolute tolerance (default 0)");
}

void add_seconds(CLI::App& command, const char* name, double& target, const char* help) {
    const auto record = [name, &target](double seconds) {
        if (!(seconds > 0)) throw CLI::ValidationError(name, "give a number of seconds above 0");
        target = seconds;
    };
    command.add_option_function<double>(name, record, help)->type_name("SECONDS");
}

/// What `run` and `tune` share.
void add_launch_options(CLI::App& command, RunRequest& request) {
    add_source_options(command, request.source);
    command
        .add_option("ARGUMENTS", request.words, "The kernel's name, if the file has several; then NAME=VALUE")
        ->type_name("");
    command
        .add_option("--global", request.global,
                    "The work-items, x first; padded(N) rounds up to whole groups")
        ->required()
        ->type_name("N[,N[,N]]");
    command.add_option("--local", request.local, "The size of a group")->type_name("N[,N[,N]]");
    command.add_option("--offset", request.offset, "The first global id")->type_name("N[,N[,N]]");
    add_repeating(command, "--expect", request.expects, "NAME=VALUE",
                  "Compare an array; VALUE may use the arguments' names");
    add_tolerances(command, request.rtol, request.atol);
    add_table_options(command);
}

CLI::App* add_run(CLI::App& app, RunRequest& request) {
    CLI::App* command = app.add_subcommand("run", "Launch a kernel from a .cl file");
    command->footer(
        "NAME is a parameter of the kernel. A VALUE is a file or an expression, local(N), or "
        "sampler(...).\n"
        "  clave run add.cl --global 512 a=a.npy 'b=random(512)' 'c=zeros(512)' n=512 --expect 'c=a+b'");
    add_launch_options(*command, request);
    add_repeating(*command, "--print", request.prints, "NAME", "Print an array after the launch");
    add_repeating(*command, "--save", request.saves, "NAME=FILE", "Write an array to a file");
    command->add_flag("--check", request.check, "Catch writes outside the arrays");
    command->add_flag("--time", request.time, "Print the kernel's median time on the device");
    return command;
}

CLI::App* add_bench(CLI::App& app, BenchRequest& request) {
    CLI::App* command =
        app.add_subcommand("bench", "Measure the device's limits, and each operation as a share of them");
    command->add_flag("--json", request.as_json, "Print the measurements as JSON");
    const auto is_svg = [](const std::string& path) {
        return CLI::detail::to_lower(path).ends_with(".svg") ? "" : "the name must end in .svg";
    };
    CLI::Option* plot = command->add_option("--plot", request.plot, "Also draw a chart")
                            ->type_name("FILE.svg")
                            ->check(is_svg);
    command->add_option("--beside", request.beside, "Draw the speeds from an earlier --json in the chart too")
        ->type_name("FILE.json")
        ->needs(plot);
    command->add_option("--items", request.items, "The size of each operation (default: far past the caches)")
        ->type_name("N")
        ->check(CLI::PositiveNumber.description(""));
    return command;
}

CLI::App* add_tune(CLI::App& app, TuneRequest& request, bool& as_json) {
    CLI::App* command =
        app.add_subcommand("tune", "Fit the built-in kernels to the device, or a kernel of your own");
    command->footer(
        "Without a file, the winners are stored and used from then on. With one, the arguments are those\n"
        "of run, and sizes and values may use the tried macros, and a tried group's local (its\n"
        "work-items), local_x, local_y and local_z. Ctrl-C keeps what was found.\n"
        "  clave tune sum.cl --try PER=1,4,16 --try local=64,256 --global 65536/PER a=a.npy \\\n"
        "      'total=[0]' 'room=local(local)' --expect 'total=sum(a)'");
    add_launch_options(*command, request.run);
    add_repeating(*command, "--try", request.tries, "NAME=A,B,C",
                  "A macro's values, or group sizes, as in local=64,128 or local=16x16,32x8");
    CLI::Option* file = command->get_option("FILE");
    for (CLI::Option* option : command->get_options()) {
        if (option != file && option != command->get_help_ptr()) option->required(false)->needs(file);
    }
    file->required(false)->needs("--global");
    command->add_option("--only", request.only, "Tune just these built-in operations, as in scan,sort")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->type_name("NAMES")
        ->excludes(file);
    add_seconds(*command, "--budget", request.budget, "Start nothing new after this long (default 120)");
    command->add_flag("--json", as_json, "Print the results as JSON");
    return command;
}

CLI::App* add_replay(CLI::App& app, ReplayRequest& request) {
    CLI::App* command =
        app.add_subcommand("replay", "Run captured launches again, and compare their outputs");
    command->footer("CLAVE_CAPTURE=FOLDER makes any program capture the launches of its own kernels.");
    command->add_option("FOLDER", request.folder, "A capture, or a folder of them")
        ->required()
        ->type_name("");
    add_tolerances(*command, request.rtol, request.atol);
    command->add_flag("--check", request.check, "Catch writes outside the arrays");
    return command;
}

CLI::App* add_doctor(CLI::App& app, double& timeout) {
    CLI::App* command = app.add_subcommand("doctor", "Explain why a device is missing, and test each device");
    add_seconds(*command, "--timeout", timeout, "How long a driver may take over a step (default 30)");
    return command;
}

ExitCode run(int argc, char** argv) {
    CLI::App app("Checked, fast computing on OpenCL devices", "clave");
    app.set_version_flag("--version", fmt::format("clave {}", version()));
    app.require_subcommand(0, 1);

    bool as_json = false;
    double timeout = 30;
    bool clear = false;
    SourceRequest build_request;
    RunRequest run_request;
    TuneRequest tune_request;
    ReplayRequest replay_request;
    EvalRequest eval_request;
    TransformRequest transform_request;
    CLI::App* devices = app.add_subcommand("devices", "List the OpenCL devices");
    devices->add_flag("--json", as_json, "Print everything known of each device as JSON");
    CLI::App* doctor = add_doctor(app, timeout);
    CLI::App* demo = app.add_subcommand("demo", "Run, check and time the five jobs");
    CLI::App* eval = add_eval(app, eval_request);
    CLI::App* transform = add_transform(app, transform_request);
    CLI::App* build = app.add_subcommand("build", "Compile a .cl file and list its kernels");
    add_source_options(*build, build_request);
    build->add_flag("--json", as_json, "Print the kernels as JSON");
    CLI::App* launch = add_run(app, run_request);
    CLI::App* tune = add_tune(app, tune_request, as_json);
    CLI::App* replay = add_replay(app, replay_request);
    CLI::App* cache = app.add_subcommand("cache", "Show the cache of compiled programs");
    cache->add_flag("--clear", clear, "Remove every entry first");
    BenchRequest bench_request;
    CLI::App* bench = add_bench(app, bench_request);
    std::string shell;
    app.add_subcommand("completion", "Print a script that completes these words in a shell")
        ->add_option("SHELL", shell, "The shell")
        ->required()
        ->check(CLI::IsMember({"bash", "zsh", "fish"}));
    std::string selector;
    for (CLI::App* command :
         {&app, devices, doctor, demo, eval, transform, build, launch, tune, replay, cache, bench}) {
        command->add_option("--device", selector, "gpu, cpu, an id such as 1:0, or part of a name")
            ->type_name("DEVICE");
    }

    try {
        app.parse(arguments_of(argc, argv));
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? success : bad_input;
    }
    if (app.get_subcommands().empty()) {
        fmt::print(stderr, "{}", app.help());
        return bad_input;
    }

    require_table_names(eval->parsed() ? eval_request.bindings
                                       : (tune->parsed() ? tune_request.run : run_request).words);
    const auto device = [&] { return selector.empty() ? Device::best() : Device::open(selector); };
    if (devices->parsed()) list_devices(selector, as_json);
    if (eval->parsed())
        eval_request.on_ranks ? run_eval_on_ranks(selector, eval_request, argv)
                              : run_eval(device(), eval_request);
    if (transform->parsed()) run_transform(device(), transform_request);
    if (build->parsed()) run_build(device(), build_request, as_json);
    if (cache->parsed()) run_cache(clear);
    if (bench->parsed()) run_bench(device(), bench_request);
    if (run_request.check || replay_request.check) setenv("CLAVE_CHECK", "1", 1);
    ExitCode code = success;
    if (tune->parsed()) {
        const std::atomic<bool>& stop = catch_interrupt();
        if (tune->count("FILE") == 0) {
            run_tune_device(device(), tune_request, stop, as_json);
        } else {
            code = run_tune_kernel(device(), tune_request, stop, as_json);
        }
    }
    if (replay->parsed()) code = run_replay(device(), replay_request);
    if (!shell.empty()) print_completion(app, shell);
    const bool right =
        (!demo->parsed() || run_demo(device())) && (!launch->parsed() || run_kernel(device(), run_request));
    const bool healthy = !doctor->parsed() || run_doctor(selector, timeout);
    if (std::fflush(stdout) != 0)
        throw std::system_error(errno, std::generic_category(), "cannot write the results");
    if (!healthy) return device_failed;
    return right ? code : check_failed;
}

ExitCode report(const char* message, ExitCode code) noexcept {
    show_error(message);
    return code;
}

}  // namespace
}  // namespace clave::cli

int main(int argc, char** argv) {
    using namespace clave::cli;
    // A closed pipe ends the command quietly, also under a parent that ignores the signal.
    static_cast<void>(std::signal(SIGPIPE, SIG_DFL));
    try {
        return run(argc, argv);
    } catch (const clave::CheckError& error) {
        return report(error.what(), check_failed);
    } catch (const clave::DeviceError& error) {
        return report(error.what(), device_failed);
    } catch (const clave::OutOfMemory& error) {
        return report(error.what(), device_failed);
    } catch (const std::bad_alloc&) {
        return report("the host is out of memory", device_failed);
    } catch (const std::exception& error) {
        return report(error.what(), bad_input);
    }
}
