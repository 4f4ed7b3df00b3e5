#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>
#include <string_view>

#include "sim/input_error.h"

namespace headroom::io {

// The `NAME = text` definitions of a configuration or submit file, with lazy textual expansion.
class Macros {
 public:
  // An identity function that marks where each macro was substituted.
  static constexpr std::string_view kMarker = "debug";

  struct Definition {
    std::string text;
    sim::SourceLocation origin;
    std::string marked_text;  // `text` with kMarker around each expanded self-reference.
  };

  // Self-references in `text` are expanded now; all others are deferred to expand().
  void set(std::string_view name, const std::string& text, const sim::SourceLocation& origin);

  // `DAEMON.NAME` takes precedence over `NAME` if `daemon` is not empty.
  const Definition* find(std::string_view name, std::string_view daemon = {}) const;

  std::string expand(std::string_view text, const sim::SourceLocation& origin,
                     std::string_view daemon = {}) const;

  std::string expand_marked(std::string_view name) const;

  // The bytes processed to expand `definition`, even if the expansion fails.
  size_t compute_expansion_cost(const Definition& definition) const;

  // By name, in upper case.
  const absl::flat_hash_map<std::string, Definition>& get_definitions() const { return definitions_; }

 private:
  std::string expand_self_references(const std::string& key, std::string text, bool marked,
                                     const sim::SourceLocation& origin);
  void add_cost(const std::string& key, size_t bytes, const sim::SourceLocation& origin);

  absl::flat_hash_map<std::string, Definition> definitions_;
  size_t cost_bytes_ = 0;
};

// The index of the `)` that closes the `(` at `open`, or npos.
size_t find_closing_parenthesis(std::string_view text, size_t open);

// Splits `text` at each `separator` outside quotes and brackets, and trims the parts.
std::vector<std::string> split_outside_brackets(std::string_view text, char separator);

}  // namespace headroom::io
