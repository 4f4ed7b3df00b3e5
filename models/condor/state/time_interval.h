#pragma once

#include "models/classad/value.h"
#include "sim/clock.h"

namespace headroom::condor {

// The time that an ad describes: exactly the current instant, or any instant of an interval in which only
// the clock and memory usage change.
struct TimeInterval {
  sim::Time from, to;
  bool is_exact;

  static TimeInterval at(sim::Time now) { return {now, now, true}; }
  static TimeInterval over(sim::Time from, sim::Time to) { return {from, to, false}; }

  classad::Value get_seconds_since(sim::Time start) const {
    return classad::Value::from_range(sim::to_whole_seconds(from - start), sim::to_whole_seconds(to - start));
  }
};

}  // namespace headroom::condor
