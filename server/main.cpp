#include <malloc.h>

#include "server/cli/command_line.h"

int main(int count, char** arguments) {
  // A load grows its tables by many small steps, each of which would be a system call.
  mallopt(M_TOP_PAD, 8 << 20);
  return heatline::cli::runCommandLine(count, arguments);
}
