#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <csignal>
#include <iostream>

#include "cli/command.h"

namespace {

// Otherwise a result file could reuse a closed standard descriptor and receive console output.
void reserve_standard_descriptors() {
  for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; ++descriptor)
    if (fcntl(descriptor, F_GETFD) == -1) open("/dev/null", O_RDONLY);
}

// A reader such as `head` may close the pipe early, which is not an error.
bool is_stdout_pipe_closed() {
  pollfd output{STDOUT_FILENO, 0, 0};
  return poll(&output, 1, 0) == 1 && (output.revents & (POLLERR | POLLHUP)) != 0;
}

}  // namespace

int main(int argument_count, char** arguments) {
  reserve_standard_descriptors();
  // A closed pipe must not stop a run before its files are written. Unlike SIG_IGN, a handler is not
  // inherited.
  std::signal(SIGPIPE, [](int) {});
  const int status = headroom::cli::run_program({arguments + 1, arguments + argument_count},
                                                {std::cout, std::cerr, isatty(STDERR_FILENO) == 1});
  if (std::cout.flush() || is_stdout_pipe_closed()) return status;
  std::cerr << "error: cannot write to standard output\n";
  return status == 0 ? 1 : status;
}
