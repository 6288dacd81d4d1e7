#include "viewer/page.hpp"

#include "driver/profile.hpp"
#include "ir/format/view.hpp"
#include "viewer/draw.hpp"
#include "viewer/graphviz.hpp"
#include "viewer/history.hpp"
#include "viewer/layout.hpp"
#include "viewer/page_template.hpp"
#include "viewer/text.hpp"

#include <nlohmann/json.hpp>

namespace weir::viewer {
namespace {

using Json = nlohmann::json;

/// Numbers values in the order in which they first come. A step leaves most of a program as it was,
/// so stages refer to their diagrams, layouts and lines of code by number.
template <class Value>
class Table {
public:
  std::size_t add(Value value) {
    const auto [place, is_new] = numbers_.try_emplace(value, values_.size());
    if (is_new) {
      values_.push_back(std::move(value));
    }
    return place->second;
  }

  const std::vector<Value>& values() const { return values_; }

private:
  std::map<Value, std::size_t> numbers_;
  std::vector<Value> values_;
};

Json layout_json(const Outline& outline, const Layout& layout) {
  Json shapes = Json::array();
  for (std::size_t index = 0; index < outline.shapes.size(); ++index) {
    const auto [width, height] = outline.shapes[index];
    const auto [row, x] = layout.shapes[index];
    shapes.push_back({{"row", row}, {"x", x}, {"width", width}, {"height", height}});
  }
  Json links = Json::array();
  for (std::size_t index = 0; index < outline.links.size(); ++index) {
    const auto [source, target, label] = outline.links[index];
    links.push_back({{"source", source},
                     {"target", target},
                     {"row", layout.links[index].label_row},
                     {"xs", layout.links[index].xs},
                     {"width", label.width},
                     {"height", label.height}});
  }
  return {{"shapes", std::move(shapes)}, {"links", std::move(links)}};
}

/// The page's data, which `page/model.js` reads.
class PageData {
public:
  void add(const Stage& stage) {
    Json object{{"step", stage.step},
                {"nextSteps", numbered(stage.next_steps)},
                {"hasAllNextSteps", stage.has_all_next_steps}};
    if (stage.diagram) {
      object["diagram"] = number_of(*stage.diagram);
    }
    if (const auto* code = std::get_if<codegen::Code>(&stage.code)) {
      object["code"] = numbered(split_lines(code->source));
      for (const ir::Location& origin : code->origins) {
        object["origins"].push_back(source_line(stage.program, origin));
      }
    } else if (const auto* refusal = std::get_if<std::string>(&stage.code)) {
      object["refusal"] = *refusal;
    }
    stages_.push_back(std::move(object));
  }

  Json finish() const {
    const std::vector<Outline>& outlines = outlines_.values();
    Json layouts = Json::array();
    for (const Layout& layout : lay_out(outlines)) {
      layouts.push_back(layout_json(outlines[layouts.size()], layout));
    }
    return {{"stages", stages_},
            {"diagrams", diagrams_.values()},
            {"parts", parts_.values()},
            {"layouts", std::move(layouts)},
            {"texts", texts_.values()}};
  }

private:
  std::vector<std::size_t> numbered(const Lines& lines) {
    std::vector<std::size_t> numbers;
    for (const std::string& line : lines) {
      numbers.push_back(texts_.add(line));
    }
    return numbers;
  }

  std::size_t number_of(const Shape& shape) {
    Json object{{"kind", ir::name_in(shape_names, shape.kind)},
                {"label", label_of(shape).lines},
                {"text", numbered(shape.label)},
                {"details", numbered(shape.details)},
                {"names", shape.names},
                {"lines", shape.source_lines}};
    if (!shape.inside.shapes.empty()) {
      object["inside"] = number_of(shape.inside);
    }
    return parts_.add(std::move(object));
  }

  std::size_t number_of(const Arrow& arrow, const Diagram& diagram) {
    const Label label = label_of(arrow, diagram);
    return parts_.add({{"kind", ir::name_in(arrow_names, arrow.kind)},
                       {"label", label.lines},
                       {"remarks", label.remarks},
                       {"text", numbered(details_of(arrow))},
                       {"names", arrow.container.empty() ? Lines{} : Lines{arrow.container}}});
  }

  std::size_t number_of(const Diagram& diagram) {
    Json object{{"layout", outlines_.add(outline_of(diagram))},
                {"shapes", Json::array()},
                {"arrows", Json::array()}};
    for (const Shape& shape : diagram.shapes) {
      object["shapes"].push_back(number_of(shape));
    }
    for (const Arrow& arrow : diagram.arrows) {
      object["arrows"].push_back(number_of(arrow, diagram));
    }
    return diagrams_.add(std::move(object));
  }

  Json stages_ = Json::array();
  Table<Json> diagrams_;
  Table<Json> parts_; // shapes and arrows
  Table<Outline> outlines_;
  Table<std::string> texts_;
};

/// With no `<`, no text can end the script element around it, or start a comment there.
std::string script_text(const Json& data) {
  std::string text;
  for (const char character : data.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    text += character == '<' ? "\\u003c" : std::string_view(&character, 1);
  }
  return text;
}

} // namespace

std::string to_html(const ir::Program& unscheduled, const driver::Options& options,
                    const driver::Profile* profile) {
  find_graphviz(); // before the long work
  PageData stages;
  for (const Stage& stage : history(unscheduled, options)) {
    stages.add(stage);
  }
  Json data = stages.finish();
  data["name"] = unscheduled.name;
  data["target"] = driver::info_of(options.target).name;
  if (const auto& source = unscheduled.source) {
    data["source"] = {{"name", source->name}, {"lines", split_lines(source->text)}};
  }
  if (profile != nullptr) {
    data["profile"] = Json::parse(to_json(*profile));
  }
  for (const transforms::Step& step : transforms::steps()) {
    data["summaries"][std::string(step.name)] = step.summary;
  }
  return std::string(page_before_data) + script_text(data) + std::string(page_after_data);
}

} // namespace weir::viewer
