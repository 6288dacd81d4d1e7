#include "viewer/picture.hpp"

#include "ir/format/view.hpp"
#include "viewer/draw.hpp"
#include "viewer/graphviz.hpp"
#include "viewer/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace weir::viewer {
namespace {

using Kind = Shape::Kind;

/// Graphviz reads HTML's entities even in a plain string.
std::string quoted(const Lines& lines) {
  Lines escaped;
  for (const std::string& line : lines) {
    std::string& text = escaped.emplace_back();
    for (const char character : printable(line)) {
      text += character == '"' || character == '\\' ? "\\" : "";
      text += character;
      text += character == '&' ? "amp;" : "";
    }
  }
  return fmt::format("\"{}\"", fmt::join(escaped, "\\n"));
}

// In the order of Shape::Kind and of Arrow::Kind. A scope's style is its cluster's.
constexpr std::array<std::string_view, shape_names.size()> shape_styles{
    R"(shape=ellipse penwidth=2)",
    R"(shape=ellipse)",
    R"(shape=ellipse style="filled,dashed")",
    R"(shape=octagon fillcolor="#fff6dc")",
    R"(shape=note fillcolor="#f1e8fb")",
    R"(shape=box penwidth=2 style="filled,rounded" color="#3b6fb6")",
    R"(style=filled color="#00000000" fillcolor="#2f9e6e14")",
    R"(style=filled color="#00000000" fillcolor="#2f9e6e14")",
    R"(style=filled color="#9dbbe0" fillcolor="#edf4fc")",
    R"(style="filled,rounded" color="#3b6fb6" fillcolor="#ffffff")",
    R"(shape=trapezium fillcolor="#d6f0e3")",
    R"(shape=invtrapezium fillcolor="#d6f0e3")",
};
constexpr std::array<std::string_view, arrow_names.size()> arrow_styles{
    "", R"(style=dashed color="#b4451f" fontcolor="#b4451f")", R"(style=dotted arrowhead=empty)",
    R"(color="#3b6fb6" penwidth=2)"};

/// Graphviz would fit a polygon around the label's ellipse, which doubles its size.
std::string size_of(Kind kind, const Label& label) {
  constexpr double column = 6.7 / 72; // inches, at 11 points
  constexpr double line = 12.5 / 72;
  const bool is_end = kind == Kind::Entry || kind == Kind::Exit;
  if (!is_end && kind != Kind::Tasklet) {
    return "";
  }
  const auto lines = static_cast<double>(label.lines.size());
  const double slack = (is_end ? 1.45 : 1.05) + (lines > 1 ? 0.2 : 0);
  return fmt::format(" fixedsize=shape width={:.2f} height={:.2f}",
                     (slack * column * static_cast<double>(label.columns())) + 0.4,
                     ((is_end ? 1 : 1.4) * line * lines) + 0.16);
}

class DotWriter {
public:
  std::string write(const ir::Program& program) {
    TrafficMemo memo;
    line(fmt::format("digraph {} {{", quoted({program.name})));
    ++depth_;
    line(R"(graph [fontname=monospace fontsize=11 fontcolor="#2b5592" labeljust=l compound=true)"
         R"( ranksep=0.22 nodesep=0.3 pad=0.1])");
    line(R"(node [fontname=monospace fontsize=11 style=filled fillcolor=white color="#39424e")"
         R"( height=0.3 width=0.55 margin="0.08,0.03"])");
    line(R"(edge [fontname=monospace fontsize=10 color="#39424e" arrowsize=0.7])");
    diagram(draw(program, memo), false);
    return text_ + "}\n";
  }

private:
  /// Where arrows meet a shape. Those to a frame aim at an invisible point, and stop at its border.
  struct Ends {
    std::string top;
    std::string bottom;
    std::string frame{};
  };

  void line(std::string_view code) { text_ += fmt::format("{:{}}{}\n", "", 2 * depth_, code); }

  std::string fresh(std::string_view stem) { return fmt::format("{}{}", stem, names_++); }

  std::vector<Ends> diagram(const Diagram& contents, bool is_consumed) {
    std::vector<Ends> ends;
    for (const Shape& shape : contents.shapes) {
      const bool is_scope = shape.has_ends() || !shape.inside.shapes.empty();
      ends.push_back(is_scope ? cluster(shape) : node(shape, is_consumed));
    }
    for (const Arrow& each : contents.arrows) {
      arrow(each, label_of(each, contents), ends[each.source], ends[each.target]);
    }
    return ends;
  }

  Ends node(const Shape& shape, bool is_consumed) {
    const bool is_end = shape.kind == Kind::Entry || shape.kind == Kind::Exit;
    const std::string name = fresh(ir::name_in(shape_names, shape.kind));
    const Label label = label_of(shape);
    line(fmt::format("{} [label={} {}{}{}]", name, quoted(label.lines),
                     ir::name_in(shape_styles, shape.kind), size_of(shape.kind, label),
                     is_end && is_consumed ? R"( style="filled,dashed")" : ""));
    return {name, name};
  }

  Ends cluster(const Shape& shape) {
    const std::string name = fresh("cluster");
    line(fmt::format("subgraph {} {{", name));
    ++depth_;
    line(fmt::format("graph [label={} {}]",
                     quoted(shape.has_ends() ? Lines{} : label_of(shape).lines),
                     ir::name_in(shape_styles, shape.kind)));
    const std::vector<Ends> inner = diagram(shape.inside, shape.kind == Kind::Consume);
    const Ends ends = shape.has_ends() ? Ends{inner.front().top, inner.back().bottom}
                                       : Ends{point(), point(), name};
    hold_between(ends, shape.inside, inner);
    --depth_;
    line("}");
    return ends;
  }

  std::string point() {
    std::string name = fresh("point");
    line(name + " [shape=point style=invis width=0 height=0]");
    return name;
  }

  /// Keeps all the shapes of a scope below its top and above its bottom.
  void hold_between(const Ends& outer, const Diagram& contents, const std::vector<Ends>& inner) {
    std::vector<bool> has_input(inner.size());
    std::vector<bool> has_output(inner.size());
    for (const Arrow& each : contents.arrows) {
      has_output[each.source] = has_input[each.target] = true;
    }
    const auto hold = [&](const std::string& upper, const std::string& lower) {
      if (upper != lower) {
        line(fmt::format("{} -> {} [style=invis]", upper, lower));
      }
    };
    for (std::size_t index = 0; index < inner.size(); ++index) {
      if (!has_input[index]) {
        hold(outer.top, inner[index].top);
      }
      if (!has_output[index]) {
        hold(inner[index].bottom, outer.bottom);
      }
    }
  }

  void arrow(const Arrow& each, const Label& label, const Ends& source, const Ends& target) {
    Lines attributes;
    if (!label.lines.empty()) {
      Lines padded; // or the text would touch the line
      for (const std::string& text : label.lines) {
        padded.push_back(" " + text + " ");
      }
      attributes.push_back("label=" + quoted(padded));
    }
    if (each.kind != Arrow::Kind::Memlet) {
      attributes.emplace_back(ir::name_in(arrow_styles, each.kind));
    }
    if (!source.frame.empty()) {
      attributes.push_back("ltail=" + source.frame);
    }
    if (!target.frame.empty()) {
      attributes.push_back("lhead=" + target.frame);
    }
    if (!source.frame.empty() || !target.frame.empty()) {
      attributes.emplace_back("minlen=2"); // the borders take up one row's length
    }
    line(fmt::format("{} -> {} [{}]", source.bottom, target.top, fmt::join(attributes, " ")));
  }

  std::string text_;
  int depth_ = 0;
  int names_ = 0;
};

} // namespace

std::string to_dot(const ir::Program& program) {
  return DotWriter().write(program);
}

std::string to_svg(const ir::Program& program) {
  return run_graphviz(to_dot(program), "svg");
}

} // namespace weir::viewer
