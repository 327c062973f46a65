#include "server/cli/command_line.h"

int main(int count, char** arguments) { return heatline::cli::runCommandLine(count, arguments); }
