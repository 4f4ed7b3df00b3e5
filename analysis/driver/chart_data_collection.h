#pragma once

#include "analysis/report/report.h"

// Gathers the data for a report's charts, so that the report itself simulates nothing.
namespace headroom::analysis {

// Observes replication 1 of the points that are likely to be charted. In a long sweep it is cheaper to
// simulate the few charted points again.
RunObserverFactory make_chart_data_observer_factory(const Experiment& experiment,
                                                    report::ChartDataMap& chart_data);

// Simulates replication 1 of each scenario, and stores the result under the same key.
void simulate_chart_data(Experiment& experiment,
                         const std::vector<std::pair<size_t, io::Scenario>>& scenarios, int thread_count,
                         report::ChartDataMap& chart_data);

// Clusters the memory peaks of a fixed-size sample of the jobs of `scenario`.
std::vector<PeakClass> estimate_peak_classes(Experiment& experiment, const io::Scenario& scenario);

}  // namespace headroom::analysis
