#include "driver/signature.hpp"

#include "ir/simplify.hpp"
#include "ir/traverse.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace weir::driver {
namespace {

void add_slots(std::vector<Slot>& slots, const std::string& name, const ir::Container& container,
               Slot::Kind kind, bool written) {
  const auto add = [&](const std::string& suffix, Slot::Part part) -> Slot& {
    const ir::Type type = part == Slot::Part::Whole ? container.type : real_type(container.type);
    slots.push_back({name + suffix, type, container.shape, kind, part, container, written});
    return slots.back();
  };
  if (container.layout.complex == ir::ComplexLayout::Planar) {
    std::vector<ir::Expr>& shape = add("", Slot::Part::Planes).shape;
    shape.insert(shape.begin(), 2);
  } else if (container.layout.complex == ir::ComplexLayout::Split) {
    add("_re", Slot::Part::Real);
    add("_im", Slot::Part::Imaginary);
  } else {
    add("", Slot::Part::Whole);
  }
}

bool any_shape_mentions(const std::vector<Slot>& slots, std::string_view name) {
  return std::ranges::any_of(slots, [&](const Slot& slot) {
    return std::ranges::any_of(slot.shape,
                               [&](const ir::Expr& extent) { return mentions(extent, name); });
  });
}

void add_sizes(Signature& signature, const std::set<std::string>& passed) {
  std::set<std::string> given;
  for (const Slot& slot : signature.arguments) {
    for (const ir::Expr& extent : slot.shape) {
      if (const auto dimension = as_size_dimension(signature, extent)) {
        given.insert(dimension->size);
      }
    }
  }
  for (const std::string& size : signature.sizes) {
    if (!given.contains(size) || passed.contains(size)) {
      signature.arguments.push_back({.name = size, .kind = Slot::Kind::Size, .shapes_call = true});
    }
  }
}

} // namespace

Signature signature_of(const ir::Program& program, const std::set<std::string>& passed_sizes) {
  Signature signature{.name = program.name, .sizes = program.sizes};
  const std::set<std::string> written = ir::written_containers(program.body);
  for (const auto& [container, by_value] : program.parameters) {
    add_slots(signature.arguments, container.name, container,
              by_value ? Slot::Kind::Scalar : Slot::Kind::Array, written.contains(container.name));
  }
  for (std::size_t i = 0; i < program.results.size(); ++i) {
    add_slots(signature.results, program.returns_tuple ? fmt::format("return_{}", i) : "return",
              program.results[i], Slot::Kind::Array, true);
  }
  for (Slot& slot : signature.arguments) {
    slot.shapes_call = any_shape_mentions(signature.arguments, slot.name) ||
                       any_shape_mentions(signature.results, slot.name);
  }
  add_sizes(signature, passed_sizes);
  return signature;
}

std::optional<SizeDimension> as_size_dimension(const Signature& signature, const ir::Expr& extent) {
  const ir::Linear form = ir::linear(extent);
  if (form.terms.size() != 1) {
    return std::nullopt;
  }
  const auto& [term, factor] = *form.terms.begin();
  if (term.op() != ir::Op::Symbol || std::ranges::count(signature.sizes, term.name()) == 0) {
    return std::nullopt;
  }
  return SizeDimension{term.name(), factor, form.offset};
}

std::string describe(const Slot& slot) {
  std::vector<std::string> extents(slot.shape.size());
  std::ranges::transform(slot.shape, extents.begin(),
                         [](const ir::Expr& extent) { return to_string(extent); });
  return extents.empty() ? std::string(ir::name(slot.type))
                         : fmt::format("{}[{}]", ir::name(slot.type), fmt::join(extents, ", "));
}

PartView::PartView(const Slot& slot, ir::Array& whole)
    : data_(whole.data.data()), type_(whole.type), shape_(whole.shape) {
  if (slot.part == Slot::Part::Whole) {
    return;
  }
  type_ = real_type(whole.type);
  strides_ = strides_of(view_of(whole));
  for (std::int64_t& stride : strides_) {
    stride *= 2;
  }
  if (slot.part == Slot::Part::Planes) {
    shape_.insert(shape_.begin(), 2);
    strides_.insert(strides_.begin(), 1);
  } else if (slot.part == Slot::Part::Imaginary && !whole.data.empty()) {
    data_ += ir::bytes(type_);
  }
}

void store_part(const Slot& slot, const View& part, ir::Environment& environment) {
  ir::Array& whole = environment.arrays[slot.container.name];
  if (slot.part != Slot::Part::Imaginary) {
    const Extents shape = part.shape.last(slot.container.shape.size());
    whole = ir::Array::zeros(slot.container.type, {shape.begin(), shape.end()}, slot.name);
  }
  copy(part, PartView(slot, whole).view());
}

} // namespace weir::driver
