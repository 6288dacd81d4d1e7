#include "tests/random/scope.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

namespace weir::test {
namespace {

using ir::Type;

Type random_type(Random& random) {
  return random.chance(65)
             ? random.pick({Type::Float64, Type::Float32, Type::Complex128, Type::Complex64,
                            Type::Int32, Type::Int64})
             : static_cast<Type>(random.between(0, static_cast<int>(Type::Complex128)));
}

std::string plus(const std::string& text, int offset) {
  return offset == 0 ? text
                     : fmt::format("{} {} {}", text, offset < 0 ? '-' : '+', std::abs(offset));
}

std::string unless_zero(int number) {
  return number == 0 ? "" : std::to_string(number);
}

} // namespace

std::string to_string(const Extent& extent) {
  return extent.size.empty() ? std::to_string(extent.extra) : plus(extent.size, extent.extra);
}

Scope::Scope(Random& random)
    : random_(&random), quirkiness_(random.pick({0, 10, 25, 45})), main_type_(random_type(random)) {
}

Type Scope::any_type() {
  return quirk() ? random_type(*random_) : main_type_;
}

void Scope::open(const std::vector<Index>& indices, bool is_map) {
  marks_.push_back({indices_.size(), locals_.size(), maps_.size()});
  indices_.insert(indices_.end(), indices.begin(), indices.end());
  if (is_map) {
    maps_.push_back({indices});
  }
}

void Scope::close() {
  indices_.resize(marks_.back().indices);
  locals_.resize(marks_.back().locals);
  maps_.resize(marks_.back().maps);
  marks_.pop_back();
}

void Scope::declare(std::string name, Type type, std::vector<Extent> shape) {
  locals_.push_back({std::move(name), type, std::move(shape), Variable::Kind::Local, maps_.size()});
}

std::optional<Variable> Scope::unread_local() const {
  for (std::size_t at = locals_.size(); at-- > marks_.back().locals;) {
    if (!locals_[at].was_read) {
      return locals_[at];
    }
  }
  return std::nullopt;
}

Variable& Scope::new_parameter(Type type, std::vector<Extent> shape, Variable::Kind kind) {
  const std::string stem = shape.empty() ? "x" : "A";
  return parameters_.emplace_back(Variable{fresh_name(stem), type, std::move(shape), kind});
}

std::vector<Extent> Scope::shape_for(const Use& use, const Axes& axes) {
  std::vector<Extent> shape;
  const auto add = [&](const std::string& size) {
    shape.push_back({size, quirk() ? random_->between(1, 2) : 0});
  };
  for (const Index& index : quirk() ? random_->shuffled(indices_) : indices_) {
    if (use == storing || random_->chance(use == reading ? 80 : 50)) {
      add(index.size);
    }
  }
  for (const Axis& axis : axes) {
    if (!axis.size.empty()) {
      add(axis.size);
    }
  }
  if ((shape.empty() && use != reading) || (shape.size() < 3 && quirk() && quirk())) {
    shape.push_back({"", random_->between(1, 5)});
  }
  return shape;
}

/// The locals come first, and the newest of them foremost, since that gives steps something to
/// fuse.
std::vector<Variable*> Scope::variables_by_preference() {
  std::vector<Variable*> result;
  result.reserve(parameters_.size());
  for (Variable& parameter : parameters_) {
    result.push_back(&parameter);
  }
  result = random_->shuffled(result);
  for (Variable& local : locals_) {
    result.insert(result.begin(), &local);
  }
  return result;
}

Place Scope::place(const Use& use, const Axes& axes, std::optional<Type> type,
                   Variable::Kind kind) {
  const auto is_approximate = [](Variable::Kind of) { return of == Variable::Kind::Approximate; };
  const auto is_reached = [&](const Extent& extent) {
    return extent.size.empty() || std::ranges::count(indices_, extent.size, &Index::size) > 0 ||
           std::ranges::count(axes, extent.size, &Axis::size) > 0;
  };
  for (Variable* variable : variables_by_preference()) {
    const bool is_by_value = variable->shape.empty() && variable->kind != Variable::Kind::Local;
    const bool suits = type.value_or(variable->type) == variable->type &&
                       is_approximate(variable->kind) == is_approximate(kind) &&
                       (use == reading || !is_by_value) &&
                       (std::ranges::all_of(variable->shape, is_reached) || quirk());
    if (suits && random_->chance(use == reading && !variable->was_read ? 70 : 35)) {
      if (const std::optional<Place> found = access(*variable, use, axes)) {
        return *found;
      }
    }
  }
  const Type chosen = type ? *type : any_type();
  Variable& parameter = new_parameter(chosen, shape_for(use, axes), kind);
  while (true) { // only an unlucky choice of dimensions fails
    if (const std::optional<Place> found = access(parameter, use, axes)) {
      return *found;
    }
  }
}

Place Scope::new_element(const Use& use, Type type, const std::vector<Index>& at) {
  std::vector<Extent> shape;
  std::vector<std::string> subscripts;
  for (const Index& index : at) {
    shape.push_back({index.size});
    subscripts.push_back(index.name);
  }
  const Variable& parameter = new_parameter(type, shape, Variable::Kind::Parameter);
  for (Map& map : maps_) {
    map.claims[parameter.name] = {use};
  }
  return {fmt::format("{}[{}]", parameter.name, fmt::join(subscripts, ", ")), type};
}

std::optional<Place> Scope::place_in(const std::string& name, const Use& use, const Axes& axes) {
  return access(*std::ranges::find(locals_, name, &Variable::name), use, axes);
}

std::optional<Scope::Claim> Scope::claim(const Map& map, const Variable& variable, const Use& use,
                                         const Subscripts& settled) {
  if (const auto known = map.claims.find(variable.name); known != map.claims.end()) {
    const bool allows = known->second.owned || known->second.use == use;
    return allows ? std::optional(known->second) : std::nullopt;
  }
  std::optional<Claim> shared = use == storing ? std::nullopt : std::optional(Claim{use});
  if (use == reading || map.indices.empty() || (shared && random_->chance(50))) {
    return shared;
  }
  Subscripts owned;
  for (const Index& index : map.indices) {
    std::vector<std::size_t> free;
    for (std::size_t at = 0; at < variable.shape.size(); ++at) {
      if (variable.shape[at].size == index.size && !settled.contains(at) && !owned.contains(at)) {
        free.push_back(at);
      }
    }
    if (free.empty()) {
      return shared;
    }
    const std::size_t at = quirk() ? random_->pick(free) : free.front();
    owned[at] = distinct_subscript(variable.shape[at], index);
  }
  return Claim{use, owned};
}

bool Scope::place_slices(const Variable& variable, const Axes& axes, Subscripts& subscripts) {
  std::size_t at = 0;
  std::string pending;
  std::string* last = nullptr;
  for (const Axis& axis : axes) {
    if (axis.size.empty()) {
      pending += "None, ";
      continue;
    }
    while (at < variable.shape.size() &&
           (subscripts.contains(at) || variable.shape[at].size != axis.size)) {
      ++at;
    }
    if (at == variable.shape.size()) {
      return false;
    }
    last = &subscripts[at];
    *last = std::exchange(pending, "") + slice(variable.shape[at], axis);
  }
  if (last != nullptr && !pending.empty()) {
    *last += ", " + pending.substr(0, pending.size() - 2);
  }
  return true;
}

std::optional<Place> Scope::access(Variable& variable, const Use& use, const Axes& axes) {
  Subscripts subscripts;
  std::vector<Claim> claims;
  for (std::size_t level = variable.maps_around; level < maps_.size(); ++level) {
    const std::optional<Claim> made = claim(maps_[level], variable, use, subscripts);
    if (!made) {
      return std::nullopt;
    }
    claims.push_back(*made);
    subscripts.merge(made->owned.value_or(Subscripts{}));
  }
  if (!place_slices(variable, axes, subscripts)) {
    return std::nullopt;
  }
  for (std::size_t level = variable.maps_around; const Claim& made : claims) {
    maps_[level++].claims[variable.name] = made;
  }
  variable.was_read = variable.was_read || use == reading;

  std::vector<Index> unused = indices_;
  std::vector<std::string> parts;
  parts.reserve(variable.shape.size());
  for (std::size_t at = 0; at < variable.shape.size(); ++at) {
    parts.push_back(subscripts.contains(at) ? subscripts[at]
                                            : any_subscript(variable.shape[at], unused));
  }
  const std::string brackets = parts.empty() ? "" : fmt::format("[{}]", fmt::join(parts, ", "));
  return Place{variable.name + brackets, variable.type};
}

std::string Scope::slice(const Extent& extent, const Axis& axis) {
  const int slack = extent.extra + axis.trim;
  if (slack == 0 && quirk()) {
    return fmt::format("::-{}", axis.step);
  }
  const int start = random_->between(0, slack);
  return fmt::format("{}:{}{}", unless_zero(start), unless_zero(start - slack),
                     axis.step == 1 ? "" : fmt::format(":{}", axis.step));
}

/// In range, and different for each value of the index.
std::string Scope::distinct_subscript(const Extent& extent, const Index& index) {
  if (quirk() && random_->chance(50)) {
    return random_->pick({"-1 - " + index.name, index.name + " - 1",
                          fmt::format("{} - 1 - {}", extent.size, index.name)});
  }
  return plus(index.name, random_->between(-index.margin, extent.extra + index.end_margin));
}

std::string Scope::any_subscript(const Extent& extent, std::vector<Index>& unused) {
  const std::string length = to_string(extent);
  if (!in_subscript_ && quirk() && random_->chance(40)) {
    in_subscript_ = true;
    const Type type = random_->pick({Type::Int32, Type::Int64});
    const std::string gathered = place(reading, {}, type).text;
    in_subscript_ = false;
    // Without the remainder it may be out of range, which tests the run-time checks.
    return random_->chance(75) ? fmt::format("{} % ({})", gathered, length) : gathered;
  }
  if (quirk()) {
    unused = random_->shuffled(indices_);
  }
  const auto match = std::ranges::find(unused, extent.size, &Index::size);
  if (match != unused.end() && !(quirk() && random_->chance(30))) {
    const Index index = std::move(*match);
    unused.erase(match);
    return quirk() && random_->chance(20) ? index.name + " // 2"
                                          : distinct_subscript(extent, index);
  }
  if (indices_.empty() || random_->chance(40)) {
    return random_->pick({"0", "-1"});
  }
  const std::string name = random_->pick(indices_).name;
  return random_->pick(
      {fmt::format("({} + 1) % ({})", name, length), fmt::format("min({}, {} - 1)", name, length)});
}

} // namespace weir::test
