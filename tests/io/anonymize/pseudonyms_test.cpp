#include "io/anonymize/pseudonyms.h"

#include <algorithm>
#include <set>

#include "io/anonymize/patterns.h"
#include "io/text/text.h"
#include "tests/support/catch.h"

namespace headroom::test {
namespace {

TEST_CASE("pseudonyms keep punctuation and case") {
  io::Pseudonyms pseudonyms;
  CHECK(pseudonyms.replace_words("/home/ann.lee@10.0:ANN,Ann") == "/name1/name2.name3@04.05:NAME2,Name2");
}

TEST_CASE("every spelling of a word has its own pseudonym") {
  io::Pseudonyms pseudonyms;
  std::set<std::string> replacements;
  for (unsigned mask = 0; mask < 64; ++mask) {
    std::string word = "robert";
    for (size_t index = 0; index < word.size(); ++index)
      if ((mask >> index & 1U) != 0) word[index] = absl::ascii_toupper(word[index]);
    replacements.insert(pseudonyms.replace_words(word));
  }
  CHECK(replacements.size() == 64);
}

TEST_CASE("renumbered pseudonyms sort as their words do") {
  std::vector<std::string> names = {"g_cms_x", "g_cms2", "g_cms",   "g_cms.a", "g_cmsa",  "g_10",    "g_9",
                                    "g_9b",    "z",      "g_cms-b", "a",       "g_cms21", "g_cms2_y"};
  io::Pseudonyms pseudonyms;
  for (const std::string& name : names) pseudonyms.replace_words(name);
  pseudonyms.renumber_in_sort_order();
  std::ranges::sort(names);
  for (std::string& name : names) name = pseudonyms.replace_words(name);
  CHECK(std::ranges::is_sorted(names));
}

TEST_CASE("a selecting pattern tests only the characters that distinguish its subjects") {
  CHECK(io::build_selecting_pattern({{"a1", true}, {"a1.b", false}, {"a2x", true}, {"b", false}}) ==
        "^a(?:1$|2)");
  CHECK(io::build_selecting_pattern({{"a", false}}) == "^(?!)");
}

TEST_CASE("only the literal words of a pattern are replaced") {
  CHECK(io::replace_pattern_words(R"((?i)^ab\d{2,3}[a-z][Mm](c|[xyz]))", io::to_upper) ==
        R"((?i)^AB\d{2,3}[a-z][Mm](C|[XYZ]))");
}

}  // namespace
}  // namespace headroom::test
