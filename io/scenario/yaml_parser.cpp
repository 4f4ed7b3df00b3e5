// Builds a YamlNode tree from parser events, so that a size limit aborts the parse early.
#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <map>
#include <optional>
#include <set>
#include <sstream>

#include "io/file/limits.h"
#include "io/file/line_reader.h"
#include "io/scenario/yaml_node.h"

namespace headroom::io {
namespace {

using Kind = YamlNode::Kind;
using YAML::anchor_t;
using YAML::Mark;

class YamlTreeBuilder final : public YAML::EventHandler {
 public:
  YamlTreeBuilder(const std::string& yaml, sim::SourceLocation origin, std::filesystem::path directory)
      : yaml_(yaml), origin_(std::move(origin)), directory_(std::move(directory)) {}

  YamlNode build_tree() {
    if (yaml_.size() > limits::kMaxScenarioBytes)
      throw sim::InputError({origin_.file},
                            fmt::format("a scenario may be at most {} MiB; put jobs and configuration in "
                                        "files of their own",
                                        limits::kMaxScenarioBytes >> 20));
    // The parser buffers a whole flow collection before it emits any event, so bound its size first.
    const auto starts_value = [](char character) {
      return character == '[' || character == '{' || character == ',';
    };
    if (static_cast<size_t>(std::ranges::count_if(yaml_, starts_value)) > limits::kMaxScenarioValueCount)
      throw_size_error(origin_);
    root_ = make_node(Kind::kNull, Mark::null_mark());
    std::istringstream stream(yaml_);
    try {
      for (YAML::Parser parser(stream); parser.HandleNextDocument(*this);) anchors_.clear();
    } catch (const YAML::Exception& error) {
      const char* hint = yaml_.contains("\n\t")     ? "; indent with spaces, not tabs"
                         : yaml_.contains("\u00a0") ? "; replace its no-break spaces by plain ones"
                         : yaml_.starts_with("```") ? "; remove the lines of backquotes"
                                                    : "";
      throw sim::InputError(to_location(error.mark),
                            fmt::format("this is not valid YAML: {}{}", error.msg, hint));
    }
    root_.origin = origin_;
    return std::move(root_);
  }

 private:
  struct OpenCollection {
    YamlNode setting;
    anchor_t anchor;
    std::optional<YamlNode> key{};  // The key that is waiting for its value.
    std::set<std::string> keys{};
    std::vector<YamlNode> merged{};
  };

  void OnDocumentStart(const Mark& mark) override {
    // At a stray comma the parser emits empty documents indefinitely.
    if (mark.pos == std::exchange(document_start_, mark.pos))
      throw YAML::ParserException(mark, "no value can start here");
  }
  void OnDocumentEnd() override {}
  void OnNull(const Mark& mark, anchor_t anchor) override { add_node(make_node(Kind::kNull, mark), anchor); }
  void OnScalar(const Mark& mark, const std::string&, anchor_t anchor, const std::string& text) override {
    YamlNode setting = make_node(Kind::kScalar, mark, text);
    // The text of a block starts on the line after its `|`.
    const auto position = static_cast<size_t>(mark.pos);
    if (origin_.line > 0 && position < yaml_.size() && yaml_[position] == '|')
      setting.origin.line = to_location(mark).line + 1;
    add_node(std::move(setting), anchor);
  }
  void OnAlias(const Mark& mark, anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end())
      throw sim::InputError(to_location(mark), "the alias is recursive: it is inside its own anchor");
    count_nodes(found->second, stack_.size(), to_location(mark));
    YamlNode copy = found->second;
    if (!copy.scalar.contains('\n')) copy.origin = get_value_location(mark);
    add_node(std::move(copy), YAML::NullAnchor);
  }
  void OnSequenceStart(const Mark& mark, const std::string&, anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    stack_.push_back({make_node(Kind::kList, mark), anchor});
  }
  void OnMapStart(const Mark& mark, const std::string&, anchor_t anchor, YAML::EmitterStyle::value) override {
    stack_.push_back({make_node(Kind::kMap, mark), anchor});
  }
  void OnSequenceEnd() override { close_collection(); }
  void OnMapEnd() override { close_collection(); }

  sim::SourceLocation to_location(const Mark& mark) const {
    return {origin_.file, origin_.line > 0 && !mark.is_null() ? mark.line + 1 : origin_.line};
  }
  sim::SourceLocation get_value_location(const Mark& mark) const {
    return !stack_.empty() && stack_.back().key ? stack_.back().key->origin : to_location(mark);
  }

  YamlNode make_node(Kind kind, const Mark& mark, const std::string& text = "") {
    YamlNode setting{kind, {}, text, {}, get_value_location(mark), directory_};
    count_nodes(setting, stack_.size(), setting.origin);
    return setting;
  }

  void close_collection() {
    OpenCollection collection = std::move(stack_.back());
    stack_.pop_back();
    for (const YamlNode& merge : collection.merged)
      for (const YamlNode& source : merge.get_items())
        for (const YamlNode& entry : source.get_entries())
          if (collection.keys.insert(entry.key).second) collection.setting.children.push_back(entry);
    add_node(std::move(collection.setting), collection.anchor);
  }

  void add_node(YamlNode value, anchor_t anchor) {
    if (anchor != YAML::NullAnchor) {
      count_nodes(value, 0, value.origin);
      anchors_[anchor] = value;
    }
    if (stack_.empty()) return add_document(std::move(value));
    OpenCollection& parent = stack_.back();
    if (parent.setting.kind == Kind::kList) return parent.setting.children.push_back(std::move(value));
    if (!parent.key) return void(parent.key = std::move(value));
    value.key = std::exchange(parent.key, std::nullopt)->scalar;
    if (value.kind == Kind::kList) {
      add_size(0, value.children.size() * value.key.size(), value.origin);
      for (YamlNode& item : value.children) item.key = value.key;
    }
    if (parent.keys.size() == limits::kMaxMapKeyCount)
      throw sim::InputError(value.origin, fmt::format("a map has more than {} keys; remove unused keys",
                                                      limits::kMaxMapKeyCount));
    if (!parent.keys.insert(value.key).second) value.throw_error("is given twice; keep one");
    (value.key == "<<" ? parent.merged : parent.setting.children).push_back(std::move(value));
  }

  void add_document(YamlNode document) {
    if (document.kind == Kind::kNull) return;
    if (root_.kind != Kind::kNull)
      throw sim::InputError(document.origin,
                            "a scenario is one YAML document; remove the `---` before this line");
    root_ = std::move(document);
  }

  void count_nodes(const YamlNode& setting, size_t depth, const sim::SourceLocation& origin) {
    if (depth > limits::kMaxScenarioDepth)
      throw sim::InputError(origin, fmt::format("the scenario nests more than {} deep; check its brackets "
                                                "and indents",
                                                limits::kMaxScenarioDepth));
    add_size(1, setting.key.size() + setting.scalar.size(), origin);
    for (const YamlNode& child : setting.children) count_nodes(child, depth + 1, origin);
  }

  void add_size(size_t values, size_t bytes, const sim::SourceLocation& origin) {
    if ((value_count_ += values) > limits::kMaxScenarioValueCount ||
        (bytes_ += bytes) > limits::kMaxTextBytes)
      throw_size_error(origin);
  }

  [[noreturn]] static void throw_size_error(const sim::SourceLocation& origin) {
    throw sim::InputError(origin,
                          fmt::format("with its aliases expanded, the scenario has more than {} keys "
                                      "and values or {} MiB; use fewer aliases, and ranges for long lists",
                                      limits::kMaxScenarioValueCount, limits::kMaxTextBytes >> 20));
  }

  const std::string& yaml_;
  sim::SourceLocation origin_;
  std::filesystem::path directory_;
  YamlNode root_;
  std::vector<OpenCollection> stack_;
  std::map<anchor_t, YamlNode> anchors_;
  int document_start_ = -1;
  size_t value_count_ = 0, bytes_ = 0;
};

}  // namespace

YamlNode YamlNode::load_file(const std::filesystem::path& path, InputTracker& inputs) {
  return YamlTreeBuilder(read_text(inputs.open_file(path)), {path.string(), 1}, path.parent_path())
      .build_tree();
}

YamlNode YamlNode::parse_text(const std::string& yaml, const sim::SourceLocation& origin) {
  return YamlTreeBuilder(yaml, origin, {}).build_tree();
}

}  // namespace headroom::io
