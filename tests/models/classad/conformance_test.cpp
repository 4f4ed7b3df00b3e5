#include <nlohmann/json.hpp>

#include "io/file/line_reader.h"
#include "tests/support/catch.h"
#include "tests/support/sandbox.h"

namespace headroom::test {

TEST_CASE("eval matches the results of HTCondor's ClassAd library") {
  io::LineReader lines(get_source_path("tests/cases/classad.jsonl.gz"));
  for (std::string_view line; lines.read_line(line);) {
    const auto expected = nlohmann::json::parse(line);
    std::vector<std::string> arguments = {"eval", "--json"};
    for (const std::string side : {"my", "target"})
      for (const auto& attribute : expected[side].items())
        arguments.insert(arguments.end(),
                         {"--" + side, attribute.key() + "=" + attribute.value().get<std::string>()});
    arguments.insert(arguments.end(), {"--", expected["expr"]});
    const Output output = run_headroom(arguments);
    INFO(line << output.err);
    CHECK(nlohmann::json::parse(output.out, nullptr, false) ==
          nlohmann::json{{"type", expected["type"]}, {"value", expected["value"]}});
  }
  CHECK(lines.get_line_number() == 1500);
}

TEST_CASE("eval rejects expressions that HTCondor cannot parse") {
  for (const std::string& source : std::vector<std::string>{"010", "0x10", "5.", "2GB", "1 +", "a = 1",
                                                            "\"open", std::string(5000, '(') + "1"}) {
    INFO(source.substr(0, 20));
    CHECK(run_headroom({"eval", source}).status == 2);
  }
}

}  // namespace headroom::test
