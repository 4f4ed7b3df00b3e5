#include "models/classad/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <pcre2.h>

#include "models/classad/evaluator.h"
#include "models/classad/functions.h"
#include "sim/input_error.h"

namespace headroom::classad {
namespace {

constexpr uint32_t kMaxGroupCount = 10, kMaxHeapKib = 64 << 10;
constexpr size_t kMaxCostBytes = Evaluator::kMaxReferences * Call::kBytesPerReference;

// PCRE2 resets its match limit at each start offset in the subject, so that limit does not bound a search.
struct SearchCost {
  size_t bytes = 0, position = 0;
};

int count_step(pcre2_callout_block* step, void* data) {
  SearchCost& cost = *static_cast<SearchCost*>(data);
  const size_t previous_position = std::exchange(cost.position, step->current_position);
  cost.bytes += 1 + std::max(previous_position, cost.position) - previous_position;
  return cost.bytes > kMaxCostBytes ? PCRE2_ERROR_MATCHLIMIT : 0;
}

PCRE2_SPTR bytes(const std::string& text) { return reinterpret_cast<PCRE2_SPTR>(text.data()); }

}  // namespace

Regex::Regex(const std::string& pattern, const std::string& options)
    : pattern_(pattern),
      options_(absl::AsciiStrToLower(options)),
      match_(pcre2_match_data_create(kMaxGroupCount, nullptr), pcre2_match_data_free),
      context_(pcre2_match_context_create(nullptr), pcre2_match_context_free) {
  pcre2_set_heap_limit(context_.get(), kMaxHeapKib);
  uint32_t flags = PCRE2_AUTO_CALLOUT;
  for (const char character : options_) {
    if (character == 'i') flags |= PCRE2_CASELESS;
    if (character == 'm') flags |= PCRE2_MULTILINE;
    if (character == 's') flags |= PCRE2_DOTALL;
    if (character == 'x') flags |= PCRE2_EXTENDED;
  }
  int error = 0;
  size_t offset = 0;
  code_.reset(pcre2_compile(bytes(pattern), pattern.size(), flags, &error, &offset, nullptr),
              pcre2_code_free);
}

bool Regex::search(Call& call, const std::string& subject, size_t start_offset) {
  std::fill_n(pcre2_get_ovector_pointer(match_.get()), 2 * kMaxGroupCount, PCRE2_UNSET);
  SearchCost cost{.position = start_offset};
  pcre2_set_callout(context_.get(), count_step, &cost);
  const int result =
      pcre2_match(code_.get(), bytes(subject), subject.size(), start_offset, 0, match_.get(), context_.get());
  if (result == PCRE2_ERROR_MATCHLIMIT || result == PCRE2_ERROR_HEAPLIMIT || result == PCRE2_ERROR_DEPTHLIMIT)
    throw sim::InputError(
        {},
        fmt::format("the pattern `{:.80}` exceeds the match step limit; avoid nested quantifiers", pattern_));
  call.charge_bytes(cost.bytes);
  return result >= 0;
}

std::string Regex::substitute(Call& call, const std::string& subject, const std::string& replacement) {
  const bool keeps_unmatched = options_.contains('f');
  const size_t* groups = pcre2_get_ovector_pointer(match_.get());
  std::string result;
  size_t copied = 0;
  for (size_t start_offset = 0; start_offset <= subject.size() && search(call, subject, start_offset);) {
    if (keeps_unmatched) result.append(subject, copied, groups[0] - copied);
    for (size_t i = 0; i < replacement.size(); ++i) {
      if (replacement[i] != '\\' || !absl::ascii_isdigit(replacement[i + 1])) {
        result += replacement[i];
      } else if (const size_t* group = groups + 2 * (replacement[++i] - '0'); group[0] != PCRE2_UNSET) {
        result.append(subject, group[0], group[1] - group[0]);
      }
      Call::check_length(result.size());
    }
    call.charge_bytes(replacement.size());
    copied = groups[1];
    start_offset = std::max(groups[1], groups[0] + 1);
    if (!options_.contains('g')) break;
  }
  if (keeps_unmatched) result.append(subject, copied);
  Call::check_length(result.size());
  call.charge_bytes(result.size());
  return result;
}

}  // namespace headroom::classad
