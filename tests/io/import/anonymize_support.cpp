#include "tests/io/import/anonymize_support.h"

#include "io/text/text.h"
#include "tests/support/catch.h"

namespace headroom::test {
namespace {

std::vector<std::string> get_unnamed_attempts(const Results& results) {
  std::vector<std::string> attempts;
  for (const Row& row : results.attempts) {
    std::string& attempt = attempts.emplace_back();
    for (const char* column :
         {"attempt", "slot_memory_mib", "start_s", "end_s", "outcome", "hold_code", "reported_mib"})
      attempt += row.get_text(column) + " ";
  }
  return attempts;
}

}  // namespace

AnonymizedSite::AnonymizedSite(const Sandbox& sandbox, std::vector<std::string> arguments) {
  const auto import_and_run = [&] {
    imported = import_into(sandbox, arguments);
    INFO(imported.err);
    REQUIRE(imported.status == 0);
    return sandbox.run_file(sandbox.get_path("site/scenario.yaml"));
  };
  original = import_and_run();
  arguments.emplace_back("--anonymize");
  anonymized = import_and_run();
  // The last line names the output directory, which is random.
  all_output = imported.out.substr(0, imported.out.rfind("Next:"));
  for (const auto& entry : std::filesystem::recursive_directory_iterator(sandbox.get_path("site"))) {
    const std::string name = entry.path().lexically_relative(sandbox.get_path("")).string();
    if (entry.is_regular_file()) all_output += name + "\n" + sandbox.read_file(name);
    if (name == "site/config/site.config") config = sandbox.read_file(name);
  }
}

void AnonymizedSite::check_equivalent_and_private() const {
  INFO(config);
  for (const std::string& line : io::split(io::to_lower(all_output), "\n"))
    if (line.contains("zq") || line.contains("192.0")) FAIL_CHECK("private text remains in: " << line);
  CHECK(anonymized.get_summary().cells == original.get_summary().cells);
  CHECK(get_unnamed_attempts(anonymized) == get_unnamed_attempts(original));
}

}  // namespace headroom::test
