#pragma once

#include <nlohmann/json.hpp>

#include <string>

#include "analysis/metrics/summary.h"

namespace headroom::analysis {

using Json = nlohmann::ordered_json;

// The text of a JSON result file. Invalid UTF-8 is replaced.
inline std::string serialize_json(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

inline Json build_metrics_json(const Summary& summary) {
  Json columns;
  for (const SummaryColumn& column : get_summary_columns())
    columns[std::string(column.name)] = summary.*column.value;
  return columns;
}

}  // namespace headroom::analysis
