#include "codegen/gpu/jam.hpp"

#include "codegen/gpu/placement.hpp"

#include <algorithm>
#include <utility>

namespace weir::codegen::gpu {

using namespace ir;

namespace {

Container for_each_lane(Container local, const Loop& lanes) {
  local.shape.push_back(lanes.end);
  local.layout = {};
  return local;
}

} // namespace

Block jammed(const Loop& lanes, const Block& body, const Location& where) {
  const auto is_common = [&](const Node& node) {
    const auto is_alike = [&](const Expr& e) { return e.is_pure() && !mentions(e, lanes.index); };
    return (node.as<Loop>() != nullptr || node.as<If>() != nullptr) && !escapes({{node}}) &&
           std::ranges::all_of(expressions(node), is_alike);
  };
  const auto stays_private = [&](const Container& local) {
    return fits_in(for_each_lane(local, lanes), private_bytes_unasked);
  };
  if (body.nodes.empty()) {
    return body;
  }
  if (std::ranges::none_of(body.nodes, is_common) ||
      !std::ranges::all_of(body.locals, stays_private)) {
    return nest({lanes}, body, where);
  }

  Block result;
  Block statements{body.nodes};
  for (const Container& local : body.locals) {
    result.locals.push_back(for_each_lane(local, lanes));
    statements = rewrite_memlets(statements, local.name, [&](const Expr& element) {
      std::vector<Expr> indices = element.operands();
      indices.push_back(symbol(lanes.index));
      return memlet(local.name, element.type(), std::move(indices), element.location());
    });
  }
  for (auto node = statements.nodes.begin(); node != statements.nodes.end();) {
    if (const auto end = std::find_if(node, statements.nodes.end(), is_common); end != node) {
      append(result, nest({lanes}, {{std::exchange(node, end), end}}, where));
    } else {
      result.nodes.push_back(map_blocks(
          *node++, [&](const Block& inner, std::size_t) { return jammed(lanes, inner, where); }));
    }
  }
  return result;
}

} // namespace weir::codegen::gpu
