#include "codegen/passes/addressing.hpp"

#include <fmt/format.h>

namespace weir::codegen {

using namespace ir;

namespace {

/// A row of up to this many vectors is one block, which keeps its offsets free of divisions.
constexpr std::int64_t vectors_in_one_block = 8;

} // namespace

Addressing::Addressing(const Container& container, bool is_local, const Machine& machine,
                       Names& names)
    : container_(container), lanes_(machine.vector_bytes / bytes(real_type(container.type))),
      is_scalar_(is_local && container.shape.empty()) {
  Container array = container;
  array.type = real_type(container.type);
  array.layout = {};
  array.shape.clear();
  if (!is_scalar_) {
    array.shape.emplace_back(1);
    for (const Digit& digit : digits(container.shape, 0)) {
      array.shape.push_back(digit.extent);
    }
  }
  const ComplexLayout layout = container.layout.complex;
  if (is_complex(container.type) && (is_scalar_ || layout == ComplexLayout::Split)) {
    arrays_ = {array, array};
    arrays_[0].name = names.fresh(container.name + "_re");
    arrays_[1].name = names.fresh(container.name + "_im");
  } else {
    arrays_ = {array};
  }

  const bool is_planar = is_complex(container.type) && layout == ComplexLayout::Planar;
  const std::size_t rank = container.shape.size() + (is_planar ? 1 : 0);
  for (const Container& passed : arrays_) {
    strides_.emplace_back();
    for (std::size_t axis = 0; container.layout.strided && axis < rank; ++axis) {
      strides_.back().push_back(names.fresh(fmt::format("{}_stride{}", passed.name, axis)));
    }
  }
}

std::vector<Addressing::Digit> Addressing::digits(const std::vector<Expr>& indices,
                                                  int part) const {
  const Layout& layout = container_.layout;
  std::vector<Digit> digits;
  for (std::size_t position = 0; position < indices.size(); ++position) {
    const std::size_t axis = layout.order.empty() ? position : layout.order[position];
    digits.push_back({indices[axis], container_.shape[axis]});
  }
  if (!digits.empty()) {
    digits.back().extent = digits.back().extent + layout.pad;
  }
  if (!is_complex(container_.type) || layout.complex == ComplexLayout::Split) {
    return digits;
  }

  const Digit which{part, 2};
  if (layout.complex == ComplexLayout::Planar || digits.empty()) {
    digits.insert(digits.begin(), which);
  } else if (layout.complex == ComplexLayout::Interleaved) {
    digits.push_back(which);
  } else if (const auto length = digits.back().extent.as_integer();
             length && *length <= vectors_in_one_block * lanes_) {
    digits.insert(digits.end() - 1, which);
  } else {
    const Digit row = digits.back();
    digits.back() = {floor_div(row.index, lanes_), ceil_div(row.extent, lanes_)};
    digits.push_back(which);
    digits.push_back({mod(row.index, lanes_), lanes_});
  }
  return digits;
}

Expr Addressing::element(const std::vector<Expr>& indices, int part) const {
  const std::size_t which = arrays_.size() == 2 ? part : 0;
  const Container& array = arrays_[which];
  if (is_scalar_) {
    return memlet(array.name, array.type, {});
  }
  // Callers count strides in the elements that they pass, which may be whole complex numbers.
  const std::vector<std::string>& strides = strides_[which];
  const std::vector<Digit> all = digits(indices, part);
  Expr offset = 0;
  for (std::size_t position = 0; position < all.size(); ++position) {
    offset = position < strides.size() ? offset + all[position].index * symbol(strides[position])
                                       : offset * all[position].extent + all[position].index;
  }
  return memlet(array.name, array.type, {simplify(offset)});
}

} // namespace weir::codegen
