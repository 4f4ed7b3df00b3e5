// Reads the input as a request file or job file, and then with `import`.
#include "io/scenario/workload_loader.h"
#include "io/trace/readers/format.h"
#include "io/workload/curve_file.h"
#include "io/workload/requests_file.h"
#include "tests/fuzz/scratch.h"

void headroom::fuzz::fuzz_input(std::string_view input) {
  const std::filesystem::path path = write_file("table", input);
  const io::trace::FormatKind kind = io::trace::detect_format(io::LineReader(path).peek_buffer(), {}).kind;
  if (kind == io::trace::FormatKind::kNone) io::read_requests(io::LineReader(path));
  if (kind == io::trace::FormatKind::kJobTable) {
    static const auto curves = write_file("shapes.csv", "curve,t_s,rss_mib\na,0,1\na,9,5\nb,0,0\n");
    io::read_workload({{path}, {curves}, {}}, classad::Dialect::kTightDefault,
                      std::make_shared<io::InputTracker>());
  }
  import_and_reload(input);
}
