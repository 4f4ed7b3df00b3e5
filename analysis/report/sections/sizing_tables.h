#pragma once

#include <string>
#include <vector>

#include "analysis/report/context/anonymizer.h"
#include "analysis/report/document/document.h"
#include "analysis/sizing/results.h"

// The parts of a sizing that both the terminal and the report show.
namespace headroom::analysis::report {

// The `max_row_count` rules whose jobs need the most memory.
Table make_rules_table(const Sizing& sizing, const ReportAnonymizer& anonymizer, size_t max_row_count);

Table make_classes_table(const Sizing& sizing);

// Whether an attribute predicts the class.
std::string describe_predictability(const Sizing& sizing, const ReportAnonymizer& anonymizer);

// Which jobs were learnt from, and which were scored.
std::string describe_scoring(const Sizing& sizing);

// The notes of `sizing`, and the attributes that it ignored.
std::vector<std::string> list_sizing_notes(const Sizing& sizing, const ReportAnonymizer& anonymizer);

}  // namespace headroom::analysis::report
