#include "server/cli/command_line.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <malloc.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <cstring>

#include "resolver/support/error.h"
#include "server/cli/context.h"
#include "server/cli/manual.h"
#include "server/lsp/server.h"
#include "server/record/arguments.h"
#include "server/record/indexer.h"
#include "server/text/plain_text.h"
#include "server/version.h"

namespace heatline::cli {
namespace {

/// An option that may be given several times, with one value each.
CLI::Option* addRepeatable(CLI::App& command, const char* name, std::vector<std::string>& values,
                           const char* kind, const char* help) {
  return command.add_option(name, values, help)->type_name(kind)->allow_extra_args(false);
}

void addSearchOptions(CLI::App& command, Options& options) {
  command.option_defaults()->group("Finding binaries and sources");
  addRepeatable(command, "--binary", options.binaries, "FILE",
                "An executable, library, vmlinux or module to use; repeatable");
  command.add_option("--sysroot", options.sysroot, "A root under which recorded paths are tried first")
      ->type_name("DIR");
  addRepeatable(command, "--debug-dir", options.debugDirs, "DIR", "A folder of debug files; repeatable");
  addRepeatable(command, "--source-map", options.sourceMap, "FROM=TO",
                "Where a recorded source folder is here; repeatable")
      ->check([](const std::string& pair) {
        return pair.find('=') == pair.npos || pair.ends_with('=') ? "needs the form FROM=TO" : "";
      });
  command.add_option("--kallsyms", options.kallsyms, "A copy of the recorded kernel's /proc/kallsyms")
      ->type_name("FILE");
  command.add_flag("--debuginfod", options.debuginfod,
                   "Download missing files from the servers in DEBUGINFOD_URLS");
  command.add_flag("--no-cache", options.noCache,
                   "Neither read nor store source texts and indexes in the cache");
  command.add_flag("-v,--verbose", options.verbosity,
                   "List the files tried; twice, also the address arithmetic");
  command
      .add_option("-j,--threads", options.threads,
                  "How many threads to use, from 1 to 64; by default one for each core, but no more than 8")
      ->group("Options")
      ->type_name("N")
      ->check(CLI::Range(1, 64).description(""));
}

void addSampleOptions(CLI::App& command, Options& options) {
  command.option_defaults()->group("Choosing samples");
  addRepeatable(command, "--event", options.events, "NAME",
                "The event; by default cycles or a clock, if there is one. More are shown beside the first");
  command.add_option("--pid", options.pid, "Only this process")->type_name("PID");
  command.add_option("--tid", options.tid, "Only this thread")->type_name("TID");
  command.add_option("--comm", options.command, "Only threads with this command name")->type_name("NAME");
  command.add_option("--from", options.from, "Only from this long after the first sample")
      ->type_name("SECONDS");
  command.add_option("--to", options.to, "Only until this long after the first sample")->type_name("SECONDS");
  command.add_option("--through", options.through, "Only stacks through this function")
      ->type_name("FUNCTION");
  addRepeatable(command, "--without", options.without, "TARGET",
                "No stacks through this FUNCTION or FILE:LINE; repeatable");
  command.add_option("--without-tid", options.withoutThreads, "Not this thread; repeatable")
      ->type_name("TID")
      ->allow_extra_args(false);
  command.add_flag("--as-recorded", options.asRecorded, "Restore no frames from call sites");
}

void addTableOptions(CLI::App& command, Options& options) {
  command
      .add_option("--color", options.color,
                  "Whether to use colours; by default on a terminal, unless NO_COLOR is set")
      ->type_name("auto|always|never")
      ->check(CLI::IsMember({"auto", "always", "never"}).description(""));
  command.add_option("--limit", options.limit, "Rows in a table; 0 gives all (default: 10)")
      ->type_name("N")
      ->check(CLI::Range(0, INT32_MAX).description(""));
}

void addOutputOptions(CLI::App& command, Options& options) {
  command.add_flag("--json", options.json, "Write JSON");
  command.add_flag("--show-stale", options.showStale,
                   "Show the counts of changed code at its recorded line numbers");
  addTableOptions(command, options);
}

CLI::App& addRecord(CLI::App& app, Options& options) {
  CLI::App& command = *app.add_subcommand("record", "Record a program with perf, and list its hottest lines");
  command
      .add_option(
          "COMMAND", options.program,
          "The program and its arguments, or one shell line. Options of perf record, such as -F 5000 or "
          "-e cycles, may stand before it")
      ->type_name("");
  command
      .add_option("-o,--output", options.output,
                  "Where to write (default: perf.data); the run before becomes FILE.old")
      ->type_name("FILE");
  command.add_option("-p,--pid", options.attachTo, "Record a running process, until Ctrl-C or COMMAND ends")
      ->type_name("PID")
      ->check([](const std::string& pids) {
        return pids.find_first_not_of("0123456789,") != pids.npos ? "needs a process id" : "";
      });
  command.add_flag("--waits", options.waits, "Also record where threads wait, and who wakes them");
  addRepeatable(command, "--probe", options.probes, "TARGET",
                "Count how often the lines of this FUNCTION or FILE:LINE run, and with which values; "
                "repeatable, and needs root")
      ->excludes("--waits");
  addRepeatable(command, "--binary", options.binaries, "FILE",
                "The file to probe, if it is not the command's first word")
      ->needs("--probe");
  command
      .add_flag(
          "--callgrind", options.callgrind,
          "Count how often all lines run with Valgrind, which needs no root and is about 50 times slower")
      ->excludes("--waits", "--probe", "--pid");
  command.add_flag("--no-cache", options.noCache, "Keep no copy of the sampled sources and binaries");
  command.add_flag("-v,--verbose", options.verbosity,
                   "Show perf's command and messages, and the files tried");
  addTableOptions(command, options);
  return command;
}

/// Returns the arguments for CLI11, which wants the last one first. It does not get perf's options or the
/// recorded command, since it would take them for heatline's own.
std::vector<std::string> ownArguments(std::vector<std::string> words, const CLI::App& app, Options& options) {
  if (!words.empty() && words.front() == "record") {
    const auto kindOf = [&](const std::string& name) {
      const CLI::Option* own = app.get_subcommand("record")->get_option_no_throw(name);
      return own == nullptr                       ? recording::OptionKind::Unknown
             : own->get_items_expected_max() == 0 ? recording::OptionKind::Flag
                                                  : recording::OptionKind::WithValue;
    };
    recording::Arguments split = recording::splitArguments(std::span(words).subspan(1), kindOf);
    options.perfOptions = std::move(split.perfOptions);
    options.program = std::move(split.command);
    words.resize(1);
    words.insert(words.end(), split.own.begin(), split.own.end());
  }
  // CLI11 splits "[...]" as a list, and a line of a kernel trace may look so. ADDRESS drops the line end
  // again.
  if (!words.empty() && words.front() == "resolve")
    for (std::string& word : words)
      if (word.starts_with('[') && word.ends_with(']')) word += '\n';
  std::ranges::reverse(words);
  return words;
}

const CLI::Validator percentage(
    [](std::string& word) {
      if (word.ends_with('%')) word.pop_back();
      return word.find_first_not_of("0123456789.") == word.npos ? "" : "needs a percentage, such as 5";
    },
    "");

void addBaselineOptions(CLI::App& command, Options& options) {
  addRepeatable(command, "--baseline", options.baselines, "FILE",
                "A profile to compare with; several are averaged, and so are several profiles");
  command.add_option("--compare-by", options.compareBy, "What changes are measured in (default: weight)")
      ->type_name("weight|share")
      ->check(CLI::IsMember({"weight", "share"}).description(""));
  command
      .add_option("--drift", options.drift,
                  "How far two runs may differ by themselves; by default it is measured")
      ->type_name("PERCENT")
      ->check(CLI::Range(0.0, 100.0).description(""))
      ->needs("--baseline");
}

using Subcommand = int (*)(Context&);

/// Describes all subcommands but serve, and returns what runs each.
std::map<const CLI::App*, Subcommand> addSubcommands(CLI::App& app, Options& options) {
  std::map<const CLI::App*, Subcommand> runs;
  const auto add = [&](const char* name, const char* help, Subcommand run,
                       const std::function<void(CLI::App&)>& addOwn) {
    CLI::App& command = *app.add_subcommand(name, help);
    runs[&command] = run;
    addOwn(command);
    if (run == report || run == timeline || run == exportProfile)
      command
          .add_option("PROFILE", options.operands,
                      "Several are summed; - is standard input (default: perf.data)")
          ->type_name("");
    addRepeatable(command, "--profile", options.profiles, "FILE",
                  "The profile; several are summed (default: perf.data)");
    if (run != exportProfile) addOutputOptions(command, options);
    addSampleOptions(command, options);
    addSearchOptions(command, options);
  };
  const auto addTarget = [&](CLI::App& command, const char* name, const char* help) {
    command.add_option(name, options.target, help)->required()->type_name("");
  };

  runs[&addRecord(app, options)] = record;
  add("report", "List the hottest lines and functions", report, [&](CLI::App& command) {
    command.add_flag("--loops", options.loops, "Also list the hottest loops, with their vector widths");
    addBaselineOptions(command, options);
    command
        .add_option("--fail-above", options.failAbove,
                    "End with status 3 if the cost rose by more than this, and by more than noise")
        ->type_name("PERCENT")
        ->transform(percentage)
        ->needs("--baseline");
    command.add_option("--format", options.format, "markdown is a short table for a pull request")
        ->type_name("text|markdown")
        ->check(CLI::IsMember({"text", "markdown"}).description(""));
  });
  add("annotate", "Print a source file or a function with its counts", annotate, [&](CLI::App& command) {
    addTarget(command, "TARGET", "FILE, FUNCTION or FILE:LINE; the end of a file's path is enough");
    command
        .add_option("-C,--context", options.context, "Print only this many lines around those with samples")
        ->type_name("N");
    addBaselineOptions(command, options);
  });
  add("callers", "List the callers and callees of a function or a line", callers, [&](CLI::App& command) {
    addTarget(command, "TARGET", "FUNCTION or FILE:LINE");
    command.add_option("--depth", options.depth, "How many levels to list (default: 1)")
        ->type_name("N")
        ->check(CLI::Range(1, 16).description(""));
    command.add_flag("--own-code", options.ownCode,
                     "List only callers in this folder, past any library frames");
  });
  add("timeline", "Draw each thread's running and waiting over time", timeline, [&](CLI::App& command) {
    command.add_option("--slices", options.slices, "How many columns to draw (default: 60)")
        ->type_name("N")
        ->check(CLI::Range(1, 2000).description(""));
  });
  add("asm", "Print the instructions and loops of a function, with their counts", assembly,
      [&](CLI::App& command) {
        addTarget(command, "TARGET",
                  "FUNCTION or FILE:LINE; each function that it was inlined into is printed");
        command
            .add_option("-C,--context", options.context,
                        "Print this many instructions around those with samples (default: 8)")
            ->type_name("N");
        command.add_flag("--all", options.all, "Print all instructions");
        command.add_option("--syntax", options.syntax, "How x86-64 is written (default: att)")
            ->type_name("att|intel")
            ->check(CLI::IsMember({"att", "intel"}).description(""));
      });
  add("remarks", "List the optimisations that the compiler missed on hot lines", remarks,
      [&](CLI::App& command) {
        command.add_flag("--all", options.all, "Also list the optimisations that it made");
      });
  add("resolve", "Turn addresses into functions and source lines", resolve, [&](CLI::App& command) {
    command
        .add_option("ADDRESS", options.addresses,
                    "A number, symbol+0x1a, libfoo.so+0x1234 or a line of a stack trace; "
                    "by default one on each line of standard input")
        ->type_name("")
        ->transform([](std::string word) {
          if (word.ends_with("]\n")) word.pop_back();
          return word;
        });
  });
  add("probes", "List the lines where a probe can be placed", probes, [&](CLI::App& command) {
    addTarget(command, "TARGET", "FUNCTION, FILE or FILE:LINE");
    command.add_flag("-V,--variables", options.variables, "List each site, with its variables");
    command.add_flag("--commands", options.commands, "Print the commands that place each line's probes");
    command.add_flag("--values", options.values, "Print commands that also fetch the variables");
  });
  add("export", "Write the profile with its lines resolved, as pprof, folded stacks or a page", exportProfile,
      [&](CLI::App& command) {
        command.add_option("-o,--output", options.output, "Where to write (default: standard output)")
            ->type_name("FILE");
        command.add_flag("--force", options.force, "Replace that file even if it is not an earlier export");
        command
            .add_option("--format", options.format,
                        "By default folded for standard output, .folded, .collapsed and .txt, html for "
                        ".html, and otherwise pprof")
            ->type_name("pprof|folded|html")
            ->check(CLI::IsMember({"pprof", "folded", "html"}).description(""));
        command.add_flag("--no-source", options.noSource, "Leave the text of the sources out of a page");
        addBaselineOptions(command, options);
      });
  CLI::App& cacheCommand = *app.add_subcommand("cache", "Show where the cache is and how large, or clear it");
  cacheCommand.add_flag("--clear", options.clear, "Remove all that it holds");
  addRepeatable(cacheCommand, "--index", options.toIndex, "BINARY",
                "Write its index now, if it is large enough to gain; repeatable");
  cacheCommand.add_flag("--idle", options.idle, "Index only while the processors have nothing else to do")
      ->needs("--index");
  addSearchOptions(cacheCommand, options);
  cacheCommand.remove_option(cacheCommand.get_option("--no-cache"));
  cacheCommand.add_flag("--json", options.json, "Write JSON");
  runs[&cacheCommand] = cache;
  return runs;
}

void addGenerateOption(CLI::App& app) {
  static const std::map<std::string, std::string (*)(const CLI::App&)> writers{
      {"man", manPage}, {"bash", bashCompletion}, {"zsh", zshCompletion}, {"fish", fishCompletion}};
  const auto generate = [&app](const std::string& kind) {
    fmt::print("{}", writers.at(kind)(app));
    throw CLI::Success();
  };
  app.add_option_function<std::string>("--generate", generate, "Print the man page or a shell's completions")
      ->type_name("man|bash|zsh|fish")
      ->check(CLI::IsMember(&writers).description(""));
}

void startIndexing(const std::vector<std::filesystem::path>& binaries, const SearchPaths& search) {
  if (!binaries.empty() && DiskCache().prepareForIndexes()) startIndexer(binaries, search);
}

int serveStandardStreams(std::optional<pid_t> editor) {
  // Whatever a library prints must not reach the client.
  const Descriptor output(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3));
  dup2(STDERR_FILENO, STDOUT_FILENO);
  std::signal(SIGPIPE, SIG_IGN);
  // Left alone, malloc keeps more after large loads: 38 MiB against 23 once a small profile replaces a JVM's.
  mallopt(M_MMAP_THRESHOLD, 1 << 20);
  mallopt(M_TRIM_THRESHOLD, 1 << 20);
  return lsp::serve(STDIN_FILENO, output.get(), editor, startIndexing);
}

[[noreturn]] void runAndExit(Subcommand run, const Options& options) {
  // A thread's heap starts with this size, and then grows by a system call for each page. Avoiding those
  // calls takes 5% off a report.
  mallopt(M_TOP_PAD, 64 << 20);
  Context context(options);
  const int status = run(context);
  if (std::fflush(stdout) != 0) throw Error("cannot write the output: {}", std::strerror(errno));
  // Indexing would disturb the next recording.
  if (run != record)
    startIndexing(context.workspace.takeUnindexed(), context.workspace.selection().pathConfig.search);
  std::_Exit(status);
}

}  // namespace

int runCommandLine(int count, char** arguments) try {
  Options options;
  CLI::App app("heatline puts a CPU profile onto the source code, in the terminal and in the editor.",
               "heatline");
  app.set_version_flag("--version", fmt::format("heatline {}", version), "Print the version and exit");
  addGenerateOption(app);
  app.get_formatter()->column_width(32);
  app.footer(
      "Build with -g, and start with `heatline record ./app`. Files from `perf record --call-graph dwarf` "
      "work too.");
  app.require_subcommand(0, 1);
  const std::map<const CLI::App*, Subcommand> runs = addSubcommands(app, options);
  CLI::App* const serve = app.add_subcommand("serve", "Be an editor's language server");
  serve->add_flag("--stdio")->description("Use standard input and output, as it always does");
  std::optional<pid_t> editor;
  serve->add_option("--clientProcessId", editor, "Exit when this process ends")->type_name("PID");
  try {
    app.parse(ownArguments({arguments + std::min(count, 1), arguments + count}, app, options));
    if (app.got_subcommand("record") && options.program.empty() && options.attachTo.empty() &&
        !recording::namesTarget(options.perfOptions))
      throw CLI::RequiredError("COMMAND or -p PID");
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    fmt::print(stderr, "heatline: {}\nSee `heatline {}--help`.\n", printable(error.what()),
               app.get_subcommands().empty() ? "" : app.get_subcommands().front()->get_name() + " ");
    return 2;
  }
  if (app.get_subcommands().empty()) {
    fmt::print(stderr, "{}", app.help());
    return 2;
  }
  const auto run = runs.find(app.get_subcommands().front());
  if (run == runs.end()) return serveStandardStreams(editor);
  runAndExit(run->second, options);
} catch (const std::exception& error) {
  fmt::print(stderr, "heatline: {}\n", printable(error.what()));
  return 1;
}

}  // namespace heatline::cli
