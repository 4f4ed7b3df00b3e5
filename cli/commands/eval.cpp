#include <nlohmann/json.hpp>

#include <cmath>
#include <ostream>

#include "cli/command.h"
#include "io/text/text.h"
#include "models/classad/evaluator.h"
#include "models/classad/parser.h"
#include "models/classad/printer.h"
#include "sim/input_error.h"

namespace headroom::cli {
namespace {

using classad::Type;
using classad::Value;

struct EvalOptions {
  std::string expression;
  std::vector<std::string> my, target;
  bool json = false;
};

class EvalSession {
 public:
  explicit EvalSession(const EvalOptions& options) {
    read_ad(options.my, "--my", my_);
    read_ad(options.target, "--target", target_);
    result = evaluator_.evaluate(compile(options.expression, {}), context_);
  }

  // Evaluates list elements recursively. A self-referential list becomes an error value at the nesting limit.
  nlohmann::json to_json(Value value, int depth = 0) {
    if (depth > classad::kMaxNesting || ++value_count_ > classad::Evaluator::kMaxReferences)
      value = Value::make_error();
    nlohmann::json json;
    switch (value.get_type()) {
      case Type::kBoolean: json = value.is_true(); break;
      case Type::kInteger: json = value.get_integer(); break;
      case Type::kString: json = value.get_text(); break;
      case Type::kRecord: json = classad::to_source(value); break;
      case Type::kReal:
        json = value.get_number();
        if (!std::isfinite(value.get_number()))
          json = std::isnan(value.get_number()) ? "NaN" : value.get_number() > 0 ? "INF" : "-INF";
        break;
      case Type::kList:
        json = nlohmann::json::array();
        for (const classad::Expr item : value.get_node()->children)
          json.push_back(to_json(evaluator_.evaluate(item, context_, value.is_in_target()), depth + 1));
        break;
      default: break;
    }
    return {{"type", classad::get_type_name(value.get_type())}, {"value", std::move(json)}};
  }

  Value result;

 private:
  classad::Expr compile(std::string_view source, const sim::SourceLocation& origin) {
    try {
      return classad::parse_leniently(source, evaluator_.get_arena());
    } catch (const classad::SyntaxError& error) {
      throw sim::InputError(origin, error.what());
    }
  }

  void read_ad(const std::vector<std::string>& assignments, const std::string& option,
               classad::Attributes& ad) {
    for (const std::string_view assignment : assignments) {
      const size_t equals = assignment.find('=');
      const std::string name(io::trim(assignment.substr(0, equals)));
      if (equals == std::string_view::npos || name.empty())
        throw sim::InputError({option}, "`" + std::string(assignment) +
                                            "` is not of the form NAME=EXPR, such as RequestMemory=2000");
      ad.set(classad::hash_name(name),
             classad::to_attribute_value(compile(assignment.substr(equals + 1), {option + " " + name})));
    }
  }

  classad::Evaluator evaluator_;
  classad::Attributes my_, target_;
  classad::Context context_{my_, target_, Value::from_integer(std::time(nullptr))};
  int value_count_ = 0;
};

}  // namespace

void add_eval_command(CLI::App& program, const Console& console) {
  const auto options = std::make_shared<EvalOptions>();
  Command(program, "eval", "Evaluate a ClassAd expression")
      .add_option("EXPR", options->expression, "The expression; put -- before one that starts with -")
      .add_option("--my", options->my, "NAME=EXPR: an attribute of the ad that holds the expression")
      .add_option("--target", options->target, "NAME=EXPR: an attribute of the other ad")
      .add_flag("--json", options->json, "Print the type and value as JSON")
      .add_example("headroom eval 'quantize(RequestMemory, {128})' --my RequestMemory=2000")
      .set_action([options, &console] {
        EvalSession session(*options);
        console.out << (options->json ? session.to_json(session.result)
                                            .dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)
                                      : classad::to_source(session.result))
                    << '\n';
      });
}

}  // namespace headroom::cli
