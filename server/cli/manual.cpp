#include "server/cli/manual.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "server/version.h"

namespace heatline::cli {
namespace manual {
namespace {

using Command = const CLI::App*;
using Option = const CLI::Option*;

std::vector<Command> commandsOf(const CLI::App& app) { return app.get_subcommands({}); }

std::vector<Option> namedOptionsOf(Command command) {
  return command->get_options([](Option option) { return !option->get_positional(); });
}

std::vector<Option> operandsOf(Command command) { return command->get_options(&CLI::Option::get_positional); }

std::vector<std::string> spellingsOf(Option option) {
  std::vector<std::string> spellings;
  for (const std::string& name : option->get_snames()) spellings.push_back("-" + name);
  for (const std::string& name : option->get_lnames()) spellings.push_back("--" + name);
  return spellings;
}

/// Returns the placeholder for the option's value, such as FILE or auto|always|never. A flag has none.
std::string valueOf(Option option) {
  return option->get_items_expected_max() > 0 ? option->get_type_name() : "";
}

/// Returns the option's allowed values, separated by spaces.
std::string choicesOf(Option option) {
  std::string choices = valueOf(option);
  if (choices.find('|') == choices.npos) return "";
  std::ranges::replace(choices, '|', ' ');
  return choices;
}

std::string escaped(std::string_view text, const std::map<char, std::string_view>& escapes) {
  std::string result;
  for (const char& letter : text) {
    const auto escape = escapes.find(letter);
    result += escape != escapes.end() ? escape->second : std::string_view(&letter, 1);
  }
  return result;
}

std::string roff(std::string_view text) {
  return escaped(text, {{'\\', "\\e"}, {'-', "\\-"}, {'`', "\\(ga"}});
}

std::string roffEntry(Option option) {
  const std::string term =
      option->get_positional()
          ? fmt::format("\\fI{}\\fR", option->get_name())
          : fmt::format("\\fB{}\\fR \\fI{}\\fR", fmt::join(spellingsOf(option), ", "), valueOf(option));
  return fmt::format(".TP\n{}\n{}.\n", escaped(term, {{'-', "\\-"}}), roff(option->get_description()));
}

std::string roffSynopsis(Command command) {
  std::string synopsis = fmt::format("\\fBheatline {}\\fR [\\fIOPTIONS\\fR]", command->get_name());
  for (const Option operand : operandsOf(command))
    synopsis += fmt::format(fmt::runtime(operand->get_required() ? " \\fI{}\\fR" : " [\\fI{}\\fR...]"),
                            operand->get_name());
  return synopsis;
}

std::string bashCase(Command command) {
  std::vector<std::string> words;
  std::string values;
  for (const Option option : namedOptionsOf(command)) {
    words.push_back(spellingsOf(option).back());
    const std::string value = valueOf(option);
    if (value.empty()) continue;
    const std::string reply = value == "FILE"  ? "compopt -o default"
                              : value == "DIR" ? "compopt -o dirnames"
                                               : fmt::format("words='{}'", choicesOf(option));
    values += fmt::format("    {}) {} ;;\n", fmt::join(spellingsOf(option), "|"), reply);
  }
  std::vector<std::string> commands;
  for (const Command inner : commandsOf(*command)) commands.push_back(inner->get_name());
  const std::string otherwise = operandsOf(command).empty()
                                    ? fmt::format("words='{}'", fmt::join(commands, " "))
                                    : "compopt -o default";
  return fmt::format(
      "    case $3 in\n{}    *) if [[ $2 == -* ]]; then words='{}'; else {}; fi ;;\n    esac ;;\n", values,
      fmt::join(words, " "), otherwise);
}

/// Escapes text for a single-quoted argument of zsh's _arguments or _describe.
std::string zshText(std::string_view text) {
  return escaped(text, {{'\'', "'\\''"}, {'[', "\\["}, {']', "\\]"}, {':', "\\:"}});
}

std::string zshArguments(Command command) {
  std::string call = "_arguments -s";
  for (const Option option : namedOptionsOf(command)) {
    const std::string value = valueOf(option), choices = choicesOf(option);
    const std::string action = value == "FILE"   ? "_files"
                               : value == "DIR"  ? "_files -/"
                               : choices.empty() ? " "
                                                 : fmt::format("({})", choices);
    for (const std::string& spelling : spellingsOf(option))
      call += fmt::format(" \\\n    '*{}[{}]{}'", spelling, zshText(option->get_description()),
                          value.empty() ? "" : fmt::format(":{}:{}", value, action));
  }
  for (const Option operand : operandsOf(command))
    call += fmt::format(" \\\n    '{}:{}:_files'", operand->get_required() ? "1" : "*", operand->get_name());
  return call;
}

std::string fishText(std::string_view text) { return escaped(text, {{'\'', "\\'"}, {'\\', "\\\\"}}); }

std::string fishOptions(Command command, std::string_view condition) {
  std::string lines;
  for (const Option option : namedOptionsOf(command)) {
    lines += fmt::format("complete -c heatline -n '{}'", condition);
    for (const std::string& name : option->get_snames()) lines += " -s " + name;
    for (const std::string& name : option->get_lnames()) lines += " -l " + name;
    if (const std::string value = valueOf(option); value == "FILE")
      lines += " -r -F";
    else if (!value.empty())
      lines +=
          fmt::format(" -x -a '{}'", value == "DIR" ? "(__fish_complete_directories)" : choicesOf(option));
    lines += fmt::format(" -d '{}'\n", fishText(option->get_description()));
  }
  return lines;
}

}  // namespace
}  // namespace manual

std::string manPage(const CLI::App& app) {
  using namespace manual;
  std::string page = fmt::format(
      ".TH HEATLINE 1 \"\" \"heatline {}\"\n.SH NAME\nheatline \\- put a CPU profile onto the source code\n"
      ".SH SYNOPSIS\n.nf\n",
      version);
  for (const Command command : commandsOf(app)) page += roffSynopsis(command) + "\n";
  page += fmt::format(".fi\n.SH DESCRIPTION\n{}\n{}\n.SH OPTIONS\n", roff(app.get_description()),
                      roff(app.get_footer()));
  for (const Option option : namedOptionsOf(&app)) page += roffEntry(option);

  // A named group is the same in every command that has it, and is described once.
  std::map<std::string, std::string> groups;
  page += ".SH COMMANDS\n";
  for (const Command command : commandsOf(app)) {
    std::map<std::string, std::string> entries;
    for (const Option option : command->get_options())
      if (option != command->get_help_ptr()) entries[option->get_group()] += roffEntry(option);
    page += fmt::format(".SS {}\n{}.\n{}", command->get_name(), roff(command->get_description()),
                        entries["Options"]);
    entries.erase("Options");
    std::vector<std::string> names;
    names.reserve(entries.size());
    for (const auto& [name, text] : entries) names.push_back(name);
    if (!names.empty()) page += fmt::format(".PP\nSee also \\fB{}\\fR.\n", fmt::join(names, "\\fR and \\fB"));
    groups.merge(entries);
  }
  page += ".SH COMMON OPTIONS\n";
  for (const auto& [name, text] : groups) page += fmt::format(".SS {}\n{}", name, text);
  return page + ".SH SEE ALSO\n.BR perf\\-record (1)\n";
}

std::string bashCompletion(const CLI::App& app) {
  using namespace manual;
  std::string cases;
  for (const Command command : commandsOf(app))
    cases += fmt::format("  {})\n{}", command->get_name(), bashCase(command));
  return fmt::format(R"sh(_heatline() {{
  local command= words=
  ((COMP_CWORD < 2)) || command=${{COMP_WORDS[1]}}
  case $command in
{}  *)
{}  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -F _heatline heatline
)sh",
                     cases, bashCase(&app));
}

std::string zshCompletion(const CLI::App& app) {
  using namespace manual;
  std::string commands, cases;
  for (const Command command : commandsOf(app)) {
    commands += fmt::format("  '{}:{}'\n", command->get_name(), zshText(command->get_description()));
    cases += fmt::format("  {}) {} ;;\n", command->get_name(), zshArguments(command));
  }
  return fmt::format(R"sh(#compdef heatline
local context state state_descr line
local -A opt_args
local -a subcommands=(
{})
{} \
    '1:command:{{_describe command subcommands}}' '*:: :->arguments' && return
[[ $state == arguments ]] && case $words[1] in
{}esac
)sh",
                     commands, zshArguments(&app), cases);
}

std::string fishCompletion(const CLI::App& app) {
  using namespace manual;
  std::string script = fishOptions(&app, "__fish_use_subcommand");
  for (const Command command : commandsOf(app)) {
    script += fmt::format("complete -c heatline -n __fish_use_subcommand -f -a {} -d '{}'\n",
                          command->get_name(), fishText(command->get_description()));
    script += fishOptions(command, "__fish_seen_subcommand_from " + command->get_name());
  }
  return script;
}

}  // namespace heatline::cli
