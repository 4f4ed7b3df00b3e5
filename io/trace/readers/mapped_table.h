#pragma once

#include "io/trace/readers/table_reader.h"

namespace headroom::io::trace {

// Maps each job field to a column and its unit.
class ColumnMapping {
 public:
  enum Field {
    kId,
    kOwner,
    kTask,
    kSubmit,
    kStart,
    kEnd,
    kRuntime,
    kCpus,
    kRequest,
    kPeak,
    kKilled,
    kFieldCount
  };
  struct Source {
    std::string column;
    double unit = kUnknown;  // In MiB or seconds.
  };

  // Each of `entries` is a comma-separated list of `FIELD=COLUMN[:UNIT]`.
  explicit ColumnMapping(const std::vector<std::string>& entries = {});

  // The built-in mapping that matches the header of `layout`, if any.
  static std::optional<ColumnMapping> find_builtin(const TableFormat& layout);

  bool empty() const { return sources_[kPeak].column.empty(); }
  bool matches_header(const TableFormat& layout) const {
    return !empty() && layout.has_column(sources_[kPeak].column);
  }
  const Source& operator[](Field field) const { return sources_[field]; }

 private:
  void add_entry(const std::string& entry);

  std::array<Source, kFieldCount> sources_;
};

// `kept` names columns that become job attributes.
void read_mapped_table(TableReader& rows, const ColumnMapping& mapping, const std::vector<std::string>& kept,
                       Trace& trace);

}  // namespace headroom::io::trace
