#pragma once

#include <memory>
#include <optional>
#include <string>

struct pcre2_real_code_8;
struct pcre2_real_match_context_8;
struct pcre2_real_match_data_8;

namespace headroom::classad {

class Call;

// A PCRE2 pattern with HTCondor's option flags. The cost of matching is charged to `call`.
class Regex {
 public:
  Regex(const std::string& pattern, const std::string& options);

  bool is_valid() const { return code_ != nullptr; }
  bool search(Call& call, const std::string& subject, size_t start_offset = 0);

  // Expands \0 to \9 in `replacement`. Option `f` keeps the unmatched text; `g` replaces every match.
  std::string substitute(Call& call, const std::string& subject, const std::string& replacement);

 private:
  std::string pattern_, options_;
  std::shared_ptr<pcre2_real_code_8> code_;
  std::shared_ptr<pcre2_real_match_data_8> match_;
  std::shared_ptr<pcre2_real_match_context_8> context_;
};

}  // namespace headroom::classad
