#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace headroom::sim {

// A position in user input. Line 0 refers to the entire file or option.
struct SourceLocation {
  std::string file;
  int64_t line = 0;

  std::string to_string() const { return line > 0 ? file + ":" + std::to_string(line) : file; }
};

// An error in user input. The message states how to fix it.
class InputError : public std::runtime_error {
 public:
  InputError(const SourceLocation& source, const std::string& message)
      : std::runtime_error(source.file.empty() ? message : source.to_string() + ": " + message),
        location(source),
        cause(message) {}

  SourceLocation location;
  std::string cause;
};

}  // namespace headroom::sim
