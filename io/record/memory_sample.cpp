#include "io/record/memory_sample.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "io/record/file_descriptor.h"

namespace headroom::io::record {
namespace {

// The kernel charges pages in batches for each CPU, so its counters differ by about this much.
constexpr int64_t kCounterNoiseKib = 1024;
constexpr int64_t kMaxCounterValue = int64_t{1} << 50;  // Keeps sums and products far from overflow.

std::optional<int64_t> parse_counter(std::string_view text) {
  int64_t value = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc()) return std::nullopt;
  return std::clamp<int64_t>(value, 0, kMaxCounterValue);
}

// Returns the value on the line of memory.stat that starts with `key`, which ends with a space.
std::optional<int64_t> find_counter(std::string_view text, std::string_view key) {
  for (size_t index = text.find(key); index != std::string_view::npos; index = text.find(key, index + 1))
    if (index == 0 || text[index - 1] == '\n') return parse_counter(text.substr(index + key.size()));
  return std::nullopt;
}

std::optional<int64_t> read_counter(int directory, const char* name) {
  std::array<char, 32> buffer{};
  return parse_counter(read_attribute_file(directory, name, buffer));
}

int64_t to_kib(std::optional<int64_t> bytes) { return bytes.value_or(0) / 1024; }

int64_t get_page_kib() { return getpagesize() / 1024; }

MemorySample read_v2_sample(int directory, std::string_view text) {
  MemorySample sample{.anon_kib = to_kib(find_counter(text, "anon ")),
                      .shmem_kib = to_kib(find_counter(text, "shmem ")),
                      .swap_kib = to_kib(read_counter(directory, "memory.swap.current")),
                      .cache_kib = to_kib(find_counter(text, "file ")),
                      .charged_kib = to_kib(read_counter(directory, "memory.current"))};
  // A page in the swap cache is in RAM too.
  if (sample.swap_kib > 0)
    sample.swap_kib -= std::min(sample.swap_kib, to_kib(find_counter(text, "swapcached ")));
  const int64_t pages_per_huge_page = getpagesize() / 8;
  const int64_t huge_page_count =
      std::min(find_counter(text, "thp_fault_alloc ").value_or(0), kMaxCounterValue / pages_per_huge_page);
  sample.faulted_kib =
      (find_counter(text, "pgfault ").value_or(0) + huge_page_count * pages_per_huge_page) * get_page_kib();
  return sample;
}

MemorySample read_v1_sample(int directory, std::string_view text) {
  // The `total_` counters include descendants.
  const auto find_total = [&](std::string_view key) {
    return find_counter(text, key).or_else([&] { return find_counter(text, key.substr(key.find('_') + 1)); });
  };
  MemorySample sample{.anon_kib = to_kib(find_total("total_rss ")),
                      .shmem_kib = to_kib(find_total("total_shmem ")),
                      .swap_kib = to_kib(find_total("total_swap ")),
                      .cache_kib = to_kib(find_total("total_cache ")),
                      .charged_kib = to_kib(read_counter(directory, "memory.usage_in_bytes"))};
  // Linux 3.10 has no shmem counter, but keeps those pages off the file LRU lists.
  if (const auto inactive_bytes = find_total("total_inactive_file ");
      inactive_bytes && !find_total("total_shmem ")) {
    const int64_t excess_kib = sample.cache_kib - to_kib(inactive_bytes) -
                               to_kib(find_total("total_active_file ")) -
                               to_kib(find_total("total_unevictable "));
    const int64_t anon_lru_kib =
        to_kib(find_total("total_active_anon ")) + to_kib(find_total("total_inactive_anon "));
    sample.shmem_kib = std::max<int64_t>(0, std::min(excess_kib, anon_lru_kib - sample.anon_kib));
  }
  sample.unfaulted_kib =
      (find_total("total_pgpgin ").value_or(0) - find_total("total_pgfault ").value_or(0)) * get_page_kib();
  return sample;
}

// Page cache and kernel memory.
int64_t get_overhead_kib(const MemorySample& sample) {
  return std::max(sample.cache_kib, sample.charged_kib - sample.anon_kib - sample.shmem_kib);
}

}  // namespace

std::optional<MemorySample> read_memory_sample(int directory) {
  // The peak is read first, so that it includes no cache that memory.stat lacks.
  const std::optional<int64_t> peak_bytes = read_counter(directory, "memory.peak").or_else([&] {
    return read_counter(directory, "memory.max_usage_in_bytes");
  });
  std::array<char, 8192> buffer{};
  const std::string_view text = read_attribute_file(directory, "memory.stat", buffer);
  const bool is_v2 = find_counter(text, "anon ").has_value();
  if (!is_v2 && !find_counter(text, "rss ") && !find_counter(text, "total_rss ")) return std::nullopt;
  MemorySample sample = is_v2 ? read_v2_sample(directory, text) : read_v1_sample(directory, text);
  sample.cache_kib -= std::min(sample.cache_kib, sample.shmem_kib);
  sample.peak_kib = to_kib(peak_bytes);
  return sample;
}

std::optional<int64_t> infer_spike_kib(const MemorySample& previous, const MemorySample& current) {
  if (current.peak_kib <= previous.peak_kib) return std::nullopt;
  // Files that were written and deleted between the samples raise the peak too, but need no page faults.
  const int64_t new_cache_kib = std::max<int64_t>(0, current.unfaulted_kib - previous.unfaulted_kib);
  int64_t spike_kib = current.peak_kib + std::min(previous.swap_kib, current.swap_kib) -
                      std::max(get_overhead_kib(previous) + new_cache_kib, get_overhead_kib(current));
  // Faults are no bound where they do not explain the present usage, as with other sizes of huge page.
  if (current.faulted_kib > 0 && current.faulted_kib >= current.anon_kib) {
    spike_kib = std::min(spike_kib, previous.get_usage_kib() + current.faulted_kib - previous.faulted_kib +
                                        std::max<int64_t>(0, current.shmem_kib - previous.shmem_kib));
  } else if (current.unfaulted_kib == 0 && current.cache_kib + kCounterNoiseKib < previous.cache_kib) {
    return std::nullopt;  // The cache may have grown before it was dropped.
  }
  const int64_t sampled_kib = std::max(previous.get_usage_kib(), current.get_usage_kib());
  if (spike_kib <= sampled_kib + std::max(kCounterNoiseKib, sampled_kib / 100)) return std::nullopt;
  return spike_kib;
}

}  // namespace headroom::io::record
