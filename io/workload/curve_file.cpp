#include "io/workload/curve_file.h"

#include <fmt/format.h>

#include <numeric>

#include "io/text/csv_reader.h"
#include "io/text/quantities.h"
#include "io/text/text.h"

namespace headroom::io {
namespace {

using workload::Curve;

constexpr std::string_view kColumns[] = {"curve",       "t_s",       "rss_mib",
                                         "virtual_mib", "cache_mib", "working_set_mib"};
constexpr size_t kRequiredColumns = 3;

std::array<size_t, std::size(kColumns)> find_columns(const CsvReader& table) {
  std::array<size_t, std::size(kColumns)> found{};
  for (size_t i = 0; i < found.size(); ++i) {
    found[i] = table.get_column_index(kColumns[i]);
    if (found[i] != CsvReader::kMissingColumn) continue;
    if (i < kRequiredColumns) table.throw_error(fmt::format("a curve file needs a column `{}`", kColumns[i]));
    for (const std::string& header : table.get_header())
      if (compute_edit_distance(header, kColumns[i]) <= 2)
        table.throw_error(fmt::format("unknown column `{}`; did you mean `{}`?", header, kColumns[i]));
  }
  return found;
}

// Stable sort: rows with equal times keep their file order.
void sort_by_time(Curve::Columns& columns) {
  if (std::ranges::is_sorted(columns.times)) return;
  std::vector<size_t> order(columns.times.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t row) { return columns.times[row]; });
  const auto reorder = [&](auto& values) {
    const auto before = values;
    for (size_t i = 0; i < values.size(); ++i) values[i] = before[order[i]];
  };
  reorder(columns.times);
  for (auto* values : {&columns.resident, &columns.virtual_size, &columns.cache, &columns.working_set})
    reorder(*values);
}

}  // namespace

uint32_t to_step_kib(double mib) {
  return static_cast<uint32_t>(
      sim::mib_to_kib(mib > 0 ? std::min(mib, sim::to_real_mib(workload::kMaxUsage)) : 0).count);
}

std::vector<NamedCurve> read_curve_file(LineReader lines) {
  CsvReader table(std::move(lines), kColumns);
  const auto [name_column, time_column, resident_column, virtual_column, cache_column, working_set_column] =
      find_columns(table);
  const auto kib = [&](size_t column) {
    return to_step_kib(table.read_number(column, sim::to_real_mib(workload::kMaxUsage)));
  };
  // An empty optional cell repeats the previous value. A column with no values stays empty.
  const auto add_optional = [&](size_t column, std::vector<uint32_t>& values, size_t steps) {
    if (!table.get_cell(column).empty()) return values.resize(steps, kib(column));
    if (!values.empty()) values.push_back(values.back());
  };

  CurveNames names;
  std::vector<NamedCurve> curves;
  std::string name;
  size_t current = 0;
  while (table.read_row()) {
    if (curves.empty() || table.get_cell(name_column) != name) {
      name = table.get_cell(name_column);
      if (name.empty()) table.throw_error("`curve` is empty; name the curve on every row");
      const auto [entry, is_new] = names.try_emplace(name, curves.size());
      if (is_new) curves.push_back({name, {}});
      current = entry->second;
    }
    Curve::Columns& columns = curves[current].columns;
    columns.times.push_back(sim::from_seconds(table.read_number(time_column, sim::to_seconds(kMaxDuration))));
    columns.resident.push_back(kib(resident_column));
    add_optional(virtual_column, columns.virtual_size, columns.times.size());
    add_optional(cache_column, columns.cache, columns.times.size());
    add_optional(working_set_column, columns.working_set, columns.times.size());
  }
  for (NamedCurve& curve : curves) sort_by_time(curve.columns);
  return curves;
}

void read_curves(LineReader lines, workload::Catalog& catalog, CurveNames& names) {
  const std::string path = lines.get_location().file;
  for (NamedCurve& curve : read_curve_file(std::move(lines))) {
    if (!names.try_emplace(curve.name, catalog.curves.size()).second)
      throw sim::InputError({path},
                            fmt::format("curve `{}` is also in an earlier file; rename one", curve.name));
    catalog.curves.emplace_back(std::move(curve.columns));
  }
}

}  // namespace headroom::io
