#include "viewer/declutter.hpp"

#include <algorithm>
#include <numeric>

namespace weir::viewer {
namespace {

using Kind = Shape::Kind;
using Indices = std::vector<std::size_t>;

/// Keeps the shapes listed, in that order, and the arrows between them.
void keep(Diagram& diagram, const Indices& kept) {
  std::vector<std::optional<std::size_t>> moved(diagram.shapes.size());
  Diagram result;
  for (const std::size_t index : kept) {
    moved[index] = result.shapes.size();
    result.shapes.push_back(std::move(diagram.shapes[index]));
  }
  for (Arrow& arrow : diagram.arrows) {
    if (moved[arrow.source] && moved[arrow.target]) {
      arrow.source = *moved[arrow.source];
      arrow.target = *moved[arrow.target];
      result.arrows.push_back(std::move(arrow));
    }
  }
  diagram = std::move(result);
}

/// Keeps the shapes that have a place, in the order of their places.
void arrange(Diagram& diagram, const std::vector<std::optional<std::size_t>>& places) {
  Indices kept;
  for (std::size_t index = 0; index < places.size(); ++index) {
    if (places[index]) {
      kept.push_back(index);
    }
  }
  std::ranges::sort(kept, {}, [&](std::size_t index) { return std::pair{*places[index], index}; });
  keep(diagram, kept);
}

template <class Items>
void append(Items& items, const Items& more) {
  items.insert(items.end(), more.begin(), more.end());
}

/// Moves the statements of each long run of tasklets into its last. Gives, for each shape, the one
/// that now stands for it.
Indices gather_runs(std::vector<Shape>& shapes) {
  constexpr std::size_t longest_run = 12;
  Indices holder(shapes.size());
  std::iota(holder.begin(), holder.end(), 0);
  Indices run;
  for (std::size_t index = 0; index <= shapes.size(); ++index) {
    if (index < shapes.size() && shapes[index].kind == Kind::Tasklet) {
      run.push_back(index);
    } else if (index == shapes.size() || !shapes[index].is_access()) {
      if (run.size() > longest_run) {
        Shape whole{Kind::Tasklet, {}};
        for (const std::size_t member : run) {
          append(whole.label, shapes[member].label);
          append(whole.details, shapes[member].details);
          append(whole.names, shapes[member].names);
          whole.source_lines.merge(shapes[member].source_lines);
          holder[member] = run.back();
        }
        shapes[run.back()] = std::move(whole);
      }
      run.clear();
    }
  }
  return holder;
}

/// The access nodes that only pass values within a run go. Those that it leaves for others follow
/// it, one for each container.
void fold_runs(Diagram& diagram) {
  const Indices holder = gather_runs(diagram.shapes);
  const std::size_t count = holder.size();
  std::vector<std::optional<std::size_t>> writer(count);
  for (Arrow& arrow : diagram.arrows) {
    arrow.source = holder[arrow.source];
    arrow.target = holder[arrow.target];
    if (diagram.shapes[arrow.target].is_access()) {
      writer[arrow.target] = arrow.source;
    }
  }
  Indices last_written(count);
  std::map<std::pair<std::size_t, std::string>, std::size_t> outputs;
  for (std::size_t index = count; index-- > 0;) {
    last_written[index] =
        writer[index]
            ? outputs.try_emplace({*writer[index], diagram.shapes[index].names.front()}, index)
                  .first->second
            : index;
  }
  std::vector<bool> is_read_within(count);
  std::vector<bool> is_read_after(count);
  std::erase_if(diagram.arrows, [&](const Arrow& arrow) {
    const bool is_within = writer[arrow.source] == arrow.target;
    (is_within ? is_read_within : is_read_after)[last_written[arrow.source]] = true;
    return is_within;
  });
  for (Arrow& arrow : diagram.arrows) {
    arrow.source = last_written[arrow.source];
    arrow.target = last_written[arrow.target];
  }
  std::vector<std::optional<std::size_t>> places(count);
  for (std::size_t index = 0; index < count; ++index) {
    const bool is_private = is_read_within[index] && !is_read_after[index] &&
                            diagram.shapes[index].kind == Kind::Temporary;
    if (holder[index] == index && last_written[index] == index && !is_private) {
      places[index] = writer[index] ? (2 * *writer[index]) + 1 : 2 * index;
    }
  }
  arrange(diagram, places);
}

void merge_parallel_arrows(Diagram& diagram) {
  const auto known_volume = [](const Arrow& arrow) {
    return arrow.volume.exact && arrow.volume.value ? arrow.volume.value->as_integer()
                                                    : std::nullopt;
  };
  std::map<std::tuple<std::size_t, std::size_t, std::string, std::string>, std::size_t> first;
  std::vector<Arrow> merged;
  for (Arrow& arrow : diagram.arrows) {
    const std::size_t index =
        first.try_emplace({arrow.source, arrow.target, arrow.container, arrow.wcr}, merged.size())
            .first->second;
    if (index == merged.size() || !known_volume(arrow) || !known_volume(merged[index])) {
      merged.push_back(std::move(arrow));
      continue;
    }
    Arrow& both = merged[index];
    both.volume.value = *known_volume(both) + *known_volume(arrow);
    for (std::string& subset : arrow.subsets) {
      if (std::ranges::count(both.subsets, subset) == 0) {
        both.subsets.push_back(std::move(subset));
      }
    }
  }
  diagram.arrows = std::move(merged);
}

std::vector<Indices> predecessors(const Diagram& diagram) {
  std::vector<Indices> before(diagram.shapes.size());
  for (const Arrow& arrow : diagram.arrows) {
    before[arrow.target].push_back(arrow.source);
  }
  return before;
}

/// Whether arrows lead from `source` to `target`, given each shape's predecessors.
bool leads(const std::vector<Indices>& before, std::size_t source, std::size_t target) {
  std::set<std::size_t> waiting{target};
  while (!waiting.empty() && *waiting.rbegin() > source) {
    const std::size_t latest = waiting.extract(std::prev(waiting.end())).value();
    waiting.insert(before[latest].begin(), before[latest].end());
  }
  return waiting.contains(source);
}

/// Whatever writes a container comes after all that used it before.
void add_order(Diagram& diagram) {
  const std::size_t count = diagram.shapes.size();
  std::vector<Indices> before = predecessors(diagram);
  std::vector<std::vector<Arrow>> reads(count);
  std::vector<std::vector<Arrow>> writes(count);
  for (const Arrow& arrow : diagram.arrows) {
    if (arrow.kind != Arrow::Kind::Order) {
      const Shape& source = diagram.shapes[arrow.source];
      const bool is_read = source.is_access() || source.kind == Kind::Entry;
      (is_read ? reads[arrow.target] : writes[arrow.source]).push_back(arrow);
    }
  }
  std::map<std::string, Indices> users; // the last access node written, and the readers since
  for (std::size_t index = 0; index < count; ++index) {
    for (const Arrow& read : reads[index]) {
      users[read.container].push_back(index);
    }
    for (const Arrow& write : writes[index]) {
      Indices& earlier = users[write.container];
      for (; !earlier.empty(); earlier.pop_back()) {
        if (earlier.back() < index && !leads(before, earlier.back(), index)) {
          before[index].push_back(earlier.back());
          diagram.arrows.push_back({Arrow::Kind::Order, earlier.back(), index});
        }
      }
      earlier.push_back(write.target);
    }
  }
}

/// How many shapes lie on the longest path to each.
Indices depths(const Diagram& diagram) {
  const std::vector<Indices> before = predecessors(diagram);
  Indices depth(before.size());
  for (std::size_t index = 0; index < before.size(); ++index) {
    for (const std::size_t source : before[index]) {
      depth[index] = std::max(depth[index], depth[source] + 1);
    }
  }
  return depth;
}

/// Graphviz places an invisible node wherever an arrow passes a row, so an array that each of
/// hundreds of statements reads would take it minutes.
void cut_long_arrows(Diagram& diagram) {
  constexpr std::size_t tangle = 400; // rows passed by all the arrows together
  constexpr std::size_t longest = 3;
  const Indices depth = depths(diagram);
  const auto rows_passed = [&](const Arrow& arrow) {
    return depth[arrow.target] - depth[arrow.source] - 1;
  };
  if (std::transform_reduce(diagram.arrows.begin(), diagram.arrows.end(), std::size_t{0},
                            std::plus{}, rows_passed) <= tangle) {
    return;
  }
  std::vector<std::optional<std::size_t>> places(depth.size());
  std::vector<Arrow> arrows;
  for (Arrow& arrow : diagram.arrows) {
    const Shape& source = diagram.shapes[arrow.source];
    if (rows_passed(arrow) > longest && diagram.shapes[arrow.target].kind == Kind::Exit &&
        source.is_access()) {
      continue;
    }
    places[arrow.target] = (2 * arrow.target) + 1;
    if (rows_passed(arrow) > longest && arrow.kind == Arrow::Kind::Order) {
      continue;
    }
    if (rows_passed(arrow) > longest && (source.is_access() || source.kind == Kind::Entry)) {
      Shape copy = source.is_access()
                       ? source
                       : Shape{Kind::Temporary, {arrow.container}, {}, {arrow.container}};
      arrow.source = diagram.shapes.size();
      diagram.shapes.push_back(std::move(copy));
      places.emplace_back(2 * arrow.target);
    } else {
      places[arrow.source] = (2 * arrow.source) + 1;
    }
    arrows.push_back(std::move(arrow));
  }
  for (std::size_t index = 0; index < depth.size(); ++index) {
    if (!diagram.shapes[index].is_access()) {
      places[index] = (2 * index) + 1;
    }
  }
  diagram.arrows = std::move(arrows);
  arrange(diagram, places);
}

} // namespace

void declutter(Diagram& diagram) {
  fold_runs(diagram);
  merge_parallel_arrows(diagram);
  add_order(diagram);
  cut_long_arrows(diagram);
}

} // namespace weir::viewer
