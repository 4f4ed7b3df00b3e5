#pragma once

#include "tests/support/sandbox.h"

namespace headroom::test {

struct ImportResult : Output {
  Rows jobs;
  std::string scenario;

  Row get_job(const std::string& id) const { return filter_rows(jobs, "job_id", id).at(0); }
  double sum_column(const std::string& column) const;
};

// Runs `headroom import ARGUMENTS -o site` in `sandbox`.
ImportResult import_into(const Sandbox& sandbox, std::vector<std::string> arguments);

// Writes each of `texts` to a file, and imports the files.
ImportResult import_texts(const std::vector<std::string>& texts, std::vector<std::string> options = {});

// Returns the long-form ad of a job that ran once for 100 s. `extra_attributes` overrides the defaults.
std::string make_job_ad(int cluster, const std::string& extra_attributes = "");

}  // namespace headroom::test
