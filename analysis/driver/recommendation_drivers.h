#pragma once

#include "analysis/driver/recommendation_session.h"
#include "analysis/sizing/size.h"

// Each writes its command's result files, and returns the terminal document.
namespace headroom::analysis {

// `simulation_count` is the search's budget; 0 selects it from the size of the problem.
report::Document execute_recommend(const RecommendationSpec& spec, int simulation_count,
                                   ProgressListener& listener);

report::Document execute_capacity(const RecommendationSpec& spec, ProgressListener& listener);

report::Document execute_size(const RecommendationSpec& spec, const SizeOptions& options,
                              ProgressListener& listener);

}  // namespace headroom::analysis
