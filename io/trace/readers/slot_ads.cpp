// condor_status: one ad for each slot, which add up to nodes.
#include "io/file/limits.h"
#include "io/text/text.h"
#include "io/trace/readers/readers.h"

namespace headroom::io::trace {

void add_slot(const RawAd& ad, absl::flat_hash_set<std::string>& seen, Trace& trace) {
  const std::string name = ad.get_text("Name"_name);
  const std::string machine =
      ad.has_attribute("Machine"_name) ? ad.get_text("Machine"_name) : name.substr(name.rfind('@') + 1);
  const double cpus = value_or(ad.get_number("TotalCpus"_name), ad.get_number("Cpus"_name));
  const double memory = value_or(ad.get_number("TotalMemory"_name), ad.get_number("Memory"_name));
  if (machine.empty() || !has_value(cpus + memory))
    return trace.skip_record("a slot without Machine, TotalCpus or TotalMemory", ad.origin);
  for (const auto& [attribute, max_value] :
       {std::pair<classad::Name, double>("TotalCpus"_name, limits::kMaxCpuCount),
        {"Cpus"_name, limits::kMaxCpuCount},
        {"TotalSlots"_name, limits::kMaxCpuCount},
        {"TotalMemory"_name, limits::kMaxMemoryMib},
        {"Memory"_name, limits::kMaxMemoryMib},
        {"DetectedMemory"_name, limits::kMaxMemoryMib}})
    if (ad.get_number(attribute) < 0 || ad.get_number(attribute) > max_value)
      return trace.skip_record("a slot has an out-of-range value", ad.origin,
                               "its cores, slots or memory are out of range");
  if (!name.empty() && !seen.insert(name).second) return;

  NodeRecord& node = trace.nodes[machine];
  node.cpus = std::fmax(node.cpus, ad.get_number("TotalCpus"_name));
  node.advertised_mib = std::fmax(node.advertised_mib, ad.get_number("TotalMemory"_name));
  node.detected_mib = std::fmax(node.detected_mib, ad.get_number("DetectedMemory"_name));
  node.virtual_mib = std::fmax(node.virtual_mib, ad.get_number("TotalVirtualMemory"_name) / 1024);
  node.slots = std::fmax(node.slots, ad.get_number("TotalSlots"_name));
  // A partitionable slot advertises only its unallocated resources.
  node.summed_cpus += value_or(ad.get_number("Cpus"_name), 0);
  node.summed_mib += value_or(ad.get_number("Memory"_name), 0);
  ++node.summed_slots;
  const std::string type = to_lower(ad.get_text("SlotType"_name));
  node.partitionable |= type == "partitionable" || type == "dynamic" ||
                        ad.is_true("PartitionableSlot"_name) || ad.is_true("DynamicSlot"_name);
  node.has_static_slots |= type == "static";
  node.os_version = value_or(node.os_version, ad.get_number("OpSysMajorVer"_name));
  if (node.release.empty()) node.release = trace.intern_string(release_of(ad));
}

}  // namespace headroom::io::trace
