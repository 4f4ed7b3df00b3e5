// Ads as rows under attribute names: -af output, and CSV exports such as condor_adstash's.
#include "io/trace/readers/readers.h"

namespace headroom::io::trace {

void read_table_ads(TableReader& rows, Trace& trace, const AdSink& sink) {
  std::vector<std::string> names = rows.get_format().header;
  for (std::string& name : names) {
    if (name.starts_with("_source.")) name.erase(0, 8);
    if (name.size() > 5 && CsvReader::normalize_header(name.substr(name.size() - 5)) == "expr")
      name.resize(name.size() - 5);
    // A spreadsheet's `Request Memory` or `request_memory`.
    const bool raw = CsvReader::normalize_header(name).ends_with("raw");
    std::erase_if(name,
                  [](char character) { return character == ' ' || character == '_' || character == '-'; });
    if (raw) name.insert(name.size() - 3, "_");
  }
  const size_t id = rows.find_column({"ID", "JobId"});
  RawAd ad;
  rows.for_each_row(trace, [&] {
    ad.clear();
    ad.origin = rows.get_location();
    for (size_t column = 0; column < names.size(); ++column) {
      const std::string_view cell = rows.get_cell(column);
      // Only CSV files can contain locale-formatted numbers.
      const bool is_formatted = !rows.get_format().is_printed && column != id && !cell.empty() &&
                                cell[0] >= '0' && cell[0] <= '9' &&
                                cell.find_first_not_of("0123456789") != std::string_view::npos;
      if (const auto number = is_formatted ? rows.try_read_number(column) : std::nullopt) {
        ad.add_number(names[column], *number);
      } else {
        ad.add_source(names[column], cell);
      }
    }
    sink(ad);
  });
}

}  // namespace headroom::io::trace
