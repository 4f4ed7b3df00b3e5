#include "io/text/csv_reader.h"

#include <fmt/format.h>

#include "tests/support/catch.h"
#include "tests/support/sandbox.h"
#include "tests/support/test_rng.h"

namespace headroom::test {
namespace {

constexpr std::string_view kHeaderColumns[] = {"a"};

std::string make_random_text(TestRng& rng, std::string_view characters, int max_length) {
  std::string text(rng.draw_between(1, max_length), ' ');
  for (char& character : text) character = characters[rng.draw_below(static_cast<int>(characters.size()))];
  return text;
}

std::string quote_cell(const std::string& cell) {
  std::string text = "\"";
  for (const char character : cell) text.append(character == '"' ? 2 : 1, character);
  return text + '"';
}

}  // namespace

TEST_CASE("a table returns its cells for any length and quoting") {
  TestRng rng;
  for (const char separator : {',', ';', '\t', '|'}) {
    std::vector<std::array<std::string, 3>> rows(1500);
    std::string text = fmt::format("a{0}b{0}c\n", separator);
    for (auto& row : rows) {
      for (std::string& cell : row) {
        const bool needs_quotes = rng.draw_one_in(10);
        cell = "x" +
               make_random_text(rng, needs_quotes ? "x\" ,;|\t\n" : "xy0!#\xC3\xA9",
                                rng.draw_choice<int>({3, 70})) +
               "z";
        text += needs_quotes || rng.draw_one_in(5) ? quote_cell(cell)
                : rng.draw_one_in(10)              ? " " + cell + " "
                                                   : cell;
        text += &cell == &row.back() ? '\n' : separator;
      }
    }
    const Sandbox sandbox;
    io::CsvReader table(io::LineReader(sandbox.write_file("table.csv", text)), kHeaderColumns);
    decltype(rows) found;
    while (table.read_row())
      found.push_back(
          {std::string(table.get_cell(0)), std::string(table.get_cell(1)), std::string(table.get_cell(2))});
    CHECK((found == rows));
  }
}

TEST_CASE("try_read_row returns the error of a malformed row and continues after it") {
  const Sandbox sandbox;
  io::CsvReader table(
      io::LineReader(sandbox.write_file("table.csv", "a,b\n1\n5\" disk,\"x\n\"\"y\"\n3,\"open\n4,4\n")),
      kHeaderColumns);
  CHECK(table.try_read_row().error().location.line == 2);
  REQUIRE(table.try_read_row().value());
  CHECK(table.get_cell(0) == "5\" disk");
  CHECK(table.get_cell(1) == "x\n\"y");
  CHECK(table.try_read_row().error().location.line == 5);
  CHECK_FALSE(table.try_read_row().value());
}

TEST_CASE("digits are read as stoll reads them, and nothing else is parsed as digits") {
  TestRng rng;
  int mismatches = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    // `/` and `:` lie on either side of the digits, and the others differ from one by a bit.
    const std::string cell = make_random_text(rng, rng.draw_one_in(2) ? "0123456789" : "0189/:\xB5\x15u", 17),
                      padded = cell + std::string(io::LineReader::kPaddingBytes, '7');
    const bool is_plain = cell.size() <= 15 && cell.find_first_not_of("0123456789") == std::string::npos;
    const auto found = io::padded::parse_digits(std::string_view(padded).substr(0, cell.size()));
    if (found != (is_plain ? std::stoll(cell) : io::padded::kNotDigits)) ++mismatches;
  }
  CHECK(mismatches == 0);
}

TEST_CASE("owners whose names differ only in their last character or their length stay distinct") {
  std::string jobs = "owner,runtime_s,peak_memory_mib\n";
  std::vector<std::string> owners;
  for (size_t length = 0; length < 20; ++length)
    for (const char* last : {"a", "b"}) owners.push_back(std::string(length, 'a') + last);
  for (const std::string& owner : owners) jobs += owner + ",60,100\n";
  const Results results = run_scenario("pool: [{cpus: 64, memory: 64GiB}]\n", jobs);
  for (size_t row = 0; row < owners.size(); ++row)
    CHECK(results.get_attempts(std::to_string(row + 1)).at(0).get_text("owner") == owners[row]);
}

}  // namespace headroom::test
