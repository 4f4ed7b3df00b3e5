#include <ostream>

#include "cli/command.h"
#include "cli/json_schema.h"

namespace headroom::cli {

void add_schema_command(CLI::App& program, const Console& console) {
  Command(program, "schema", "Print a JSON Schema of scenarios, for editors")
      .add_example("headroom schema > scenario.schema.json")
      .set_action([&console] { console.out << generate_json_schema(); });
}

}  // namespace headroom::cli
