#include "frontend/arrays/picking.hpp"

#include "frontend/arrays/store.hpp"
#include "frontend/arrays/sweep.hpp"

#include <algorithm>

namespace weir::frontend {
namespace {

bool is_array(const Index& index) {
  const auto* tensor = std::get_if<Tensor>(&index);
  return tensor != nullptr && tensor->rank() > 0;
}

/// How many axes of the indexed array it stands for.
std::size_t axes_taken(const Index& index) {
  if (const auto* tensor = std::get_if<Tensor>(&index)) {
    return tensor->type() == Type::Bool ? tensor->rank() : 1;
  }
  return std::holds_alternative<Slice>(index) ? 1 : 0;
}

/// A subscript, as one without arrays followed by one with nothing else.
struct Stages {
  std::vector<Index> basic;
  /// Each by its first axis in the result of `basic`.
  std::map<std::size_t, Tensor> arrays;
  /// Where the axes of the arrays go: in their place if they stand together, and else first.
  std::size_t first = 0;
};

Stages in_stages(const std::vector<Index>& indices, std::size_t rank) {
  std::size_t taken = 0;
  for (const Index& index : indices) {
    taken += axes_taken(index);
  }
  Stages stages;
  std::size_t axis = 0;
  std::size_t runs = 0;
  bool in_run = false;
  for (const Index& index : indices) {
    const bool picks = std::holds_alternative<Tensor>(index);
    if (picks && !in_run) {
      stages.first = ++runs == 1 ? axis : 0;
    }
    in_run = picks;
    if (is_array(index)) {
      stages.arrays.emplace(axis, std::get<Tensor>(index));
      stages.basic.insert(stages.basic.end(), axes_taken(index), Slice{});
      axis += axes_taken(index);
    } else {
      stages.basic.push_back(index);
      axis += std::holds_alternative<Ellipsis>(index) ? rank - std::min(rank, taken)
              : picks                                 ? 0
                                                      : 1;
    }
  }
  return stages;
}

/// For each axis that an array picks from, the indices along it, counted from 0 and checked.
std::map<std::size_t, Tensor> coordinates(Builder& builder, const Tensor& source,
                                          const Stages& stages, const std::string& name) {
  std::map<std::size_t, Tensor> all;
  for (const auto& [first, given] : stages.arrays) {
    const bool is_costly =
        is_large(given.element) || (given.type() != Type::Bool && !is_cheap(given.element));
    const Tensor array = is_costly ? materialise(builder, given, {"index"}) : given;
    if (array.type() != Type::Bool) {
      all.emplace(first, Tensor{index_along(builder, source, first, array, name),
                                Tensor::Kind::Computed, array.shape});
      continue;
    }
    std::size_t axis = first;
    for (const Tensor& indices : coordinates_of(builder, selection_of(builder, array))) {
      agree(builder, source.shape[axis], array.shape[axis - first], [&] {
        return fmt::format("a mask of shape {} does not fit {}, which has {} along that axis",
                           spell(builder, array.shape), name,
                           builder.names.spell(source.shape[axis]));
      });
      all.emplace(axis++, indices);
    }
  }
  return all;
}

} // namespace

bool has_array(const std::vector<Index>& indices) {
  return std::ranges::any_of(indices, is_array);
}

Tensor pick(Builder& builder, const Tensor& tensor, const std::vector<Index>& indices,
            const std::string& name) {
  const Stages stages = in_stages(indices, tensor.rank());
  const Tensor source = subscript(builder, tensor, stages.basic, name);
  const std::map<std::size_t, Tensor> picked = coordinates(builder, source, stages, name);
  std::vector<Tensor> arrays;
  arrays.reserve(picked.size());
  for (const auto& [axis, array] : picked) {
    arrays.push_back(array);
  }
  const Shape block = common_shape(builder, arrays);
  const std::size_t rank = source.rank() - picked.size() + block.size();
  check_rank(builder, rank);
  std::vector<Expr> in_block = positions(rank);
  in_block.erase(in_block.begin(), in_block.begin() + static_cast<std::ptrdiff_t>(stages.first));

  Shape shape;
  std::vector<Expr> at;
  for (std::size_t axis = 0; axis < source.rank(); ++axis) {
    if (axis == stages.first) {
      shape.insert(shape.end(), block.begin(), block.end());
    }
    if (const auto array = picked.find(axis); array != picked.end()) {
      at.push_back(Sweep{block, {broadcast_element(array->second)}}.at(0, in_block));
    } else {
      at.push_back(position(shape.size(), rank));
      shape.push_back(source.shape[axis]);
    }
  }
  return {element_at(source, at), source.is_view() ? Tensor::Kind::Picked : Tensor::Kind::Computed,
          std::move(shape)};
}

} // namespace weir::frontend
