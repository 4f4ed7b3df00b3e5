#pragma once

#include "models/workload/workload.h"

namespace headroom::analysis {

// A job's attributes as submitted, before the schedd's defaults and transforms.
class SubmittedAd final : public classad::Ad {
 public:
  SubmittedAd(const workload::Catalog& catalog, const workload::Job& job) : catalog_(catalog), job_(job) {}

  classad::Value find(classad::Name name) const override {
    using namespace classad::literals;
    using classad::Value;
    const Value submitted = catalog_.submissions[job_.submission].attributes.find(name);
    if (!submitted.is(classad::Type::kAbsent)) return submitted;
    for (const workload::Column& column : catalog_.columns)
      if (column.name == name) return column.cells[job_.row];
    switch (name) {
      case "Owner"_name: return Value::from_string(&catalog_.owners[job_.owner]);
      case "RequestCpus"_name: return Value::from_integer(job_.request_cpus);
      case "RequestMemory"_name:
        return job_.request_mib == workload::kNoRequest ? Value::make_absent()
                                                        : Value::from_integer(job_.request_mib);
      case "submit_s"_name: return Value::from_real(sim::to_seconds(job_.submit));
      default: return Value::make_absent();
    }
  }
  uint64_t get_identity() const override { return job_.row; }

 private:
  const workload::Catalog& catalog_;
  const workload::Job& job_;
};

}  // namespace headroom::analysis
