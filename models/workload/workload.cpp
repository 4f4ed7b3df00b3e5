#include "models/workload/workload.h"

#include "sim/memory.h"

namespace headroom::workload {

std::shared_ptr<Catalog> Catalog::make_extension(const std::shared_ptr<const Catalog>& base) {
  auto copy = std::make_shared<Catalog>();
  copy->owners = base->owners;
  copy->curves = base->curves;
  copy->submissions = base->submissions;
  copy->columns = base->columns;
  copy->censoring = base->censoring;
  copy->recorded = base->recorded;
  copy->recorded_node_groups = base->recorded_node_groups;
  copy->base_ = base;
  copy->ids_ = base->ids_;
  copy->id_ends_ = base->id_ends_;
  return copy;
}

void Catalog::reserve_rows(size_t count) {
  constexpr size_t kTypicalIdLength = 8;
  ids_.reserve(count * kTypicalIdLength);
  id_ends_.reserve(count + 1);
}

void Catalog::add_row(std::string_view id) { sim::append_prefaulted(id_ends_) = ids_.append(id).size(); }

}  // namespace headroom::workload
