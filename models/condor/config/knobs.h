#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/classad/parser.h"
#include "sim/clock.h"
#include "sim/input_error.h"

namespace headroom::condor {

struct Knob {
  std::string text;  // With macros expanded; never empty.
  sim::SourceLocation location;
  bool is_default = false;
};

// A machine's configuration, resolved for one daemon such as STARTD.
class Knobs {
 public:
  virtual std::optional<Knob> find(const std::string& name, const std::string& daemon) const = 0;

  // Returns the upper-case names of the explicitly assigned knobs.
  virtual std::vector<std::string> get_assigned_names() const = 0;

 protected:
  ~Knobs() = default;
};

// A non-fatal diagnostic about a configuration.
struct Warning {
  sim::SourceLocation location;
  std::string message;
  bool is_minor = false;  // Informational only.
};

// Converts the `text` of knob `name` to ClassAd source. condor_submit accepts a unit in the default request,
// as in `2G`.
std::string get_expression_source(std::string_view name, const std::string& text);

// Parses knob values. An invalid value throws InputError with the location of its assignment.
class KnobReader {
 public:
  KnobReader(const Knobs& knobs, std::string daemon, classad::Arena& storage, classad::Dialect syntax)
      : knobs_(knobs), daemon_(std::move(daemon)), arena_(storage), dialect_(syntax) {}

  std::optional<Knob> find(const std::string& name) const { return knobs_.find(name, daemon_); }
  bool is_overridden(const std::string& name) const;
  sim::SourceLocation get_location(const std::string& name) const;

  std::string get_text(const std::string& name) const;
  std::vector<std::string> get_list(const std::string& name) const;
  classad::Expr get_expression(const std::string& name) const;  // Null when unset.
  double get_number(const std::string& name, double min_value,
                    std::optional<double> default_value = {}) const;
  bool get_flag(const std::string& name, bool default_value = false) const;
  sim::Duration get_duration(const std::string& name, double min_value) const {
    return sim::from_seconds(std::min(get_number(name, min_value), 4e9));
  }

  classad::Expr parse_expression(const std::string& name, const std::string& source) const;
  [[noreturn]] void throw_error(const std::string& name, const std::string& message) const;

  classad::Arena& get_arena() const { return arena_; }
  classad::Dialect get_dialect() const { return dialect_; }

 private:
  const Knobs& knobs_;
  std::string daemon_;
  classad::Arena& arena_;
  classad::Dialect dialect_;
};

}  // namespace headroom::condor
