#include "io/condor/config_writer.h"

#include "io/condor/config.h"
#include "models/classad/evaluator.h"
#include "tests/support/catch.h"

namespace headroom::test {
namespace {

io::Config parse_written_config(const std::string& text) {
  io::Config config(*condor::find_release("25"), 1, sim::Mib{1024});
  config.read(io::SourceLines(text, {"written", 1}, false));
  return config;
}

TEST_CASE("A comment defines no knob and consumes no statement") {
  const std::string text = GENERATE(as<std::string>{}, "a\nSTART = false", "a\rSTART = false", "path\\",
                                    "path\\ \t", "@end\n@end", std::string(109, 'x') + "\\ START = false");
  io::ConfigWriter writer;
  writer.add_comment(text);
  writer.set_knob("AFTER", "1");
  CHECK(parse_written_config(writer.get_text()).get_assigned_names() == std::vector<std::string>{"AFTER"});
  CHECK_THAT(writer.get_text(), !Has("\\\n") && !Has("\r"));
}

TEST_CASE("A string literal keeps its value through macro expansion") {
  const std::string text = GENERATE(as<std::string>{}, "", "plain", "$(HOUR)", "$$(Memory)", "$ENV(HOME)",
                                    "a$", "say \"$INT(1)\"", "@end", "# no comment");
  io::ConfigWriter writer;
  writer.set_knob("VALUE", "(" + io::format_string_literal(text).value() + ")");
  classad::Evaluator evaluator;
  const std::string expanded = parse_written_config(writer.get_text()).find("VALUE").value().text;
  CHECK(evaluator.evaluate(evaluator.compile(expanded), {}).get_text() == text);
}

TEST_CASE("Text that HTCondor would misread is rejected") {
  for (const char* text : {"a\nb", "a\\", "\x1e", "a\tb"}) CHECK_FALSE(io::format_string_literal(text));
  io::ConfigWriter writer;
  CHECK_THROWS_AS(writer.set_knob("A", "1 \\"), std::invalid_argument);
  CHECK_THROWS_AS(writer.add_transform("A", "true\n@end", {}), std::invalid_argument);
}

TEST_CASE("A verbatim value may contain the closing tag") {
  io::ConfigWriter writer;
  writer.set_verbatim("BLOCK", "first\n@end\nSTART = false");
  const io::Config config = parse_written_config(writer.get_text());
  CHECK(config.get_assigned_names() == std::vector<std::string>{"BLOCK"});
  CHECK(config.get_unexpanded("BLOCK") == "first\n@end\nSTART = false");
}

TEST_CASE("A file that is commented out assigns nothing") {
  io::ConfigWriter writer;
  writer.set_knob("START", "true &&\nfalse");
  writer.add_transform("Cap", "true", std::vector<std::string>{"SET RequestMemory 1"});
  REQUIRE(parse_written_config(writer.get_text()).get_assigned_names().size() == 3);
  CHECK(parse_written_config(io::comment_out(writer.get_text(), "Reason\nSTART = 1"))
            .get_assigned_names()
            .empty());
}

}  // namespace
}  // namespace headroom::test
