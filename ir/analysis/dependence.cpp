#include "ir/analysis/dependence.hpp"

#include "ir/analysis/facts.hpp"
#include "ir/analysis/site.hpp"
#include "ir/analysis/witness.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace weir::ir {
namespace {

using Answer = Dependence::Answer;

bool order_matters(const Access& a, const Access& b) {
  if (a.kind != b.kind) {
    return true;
  }
  switch (a.kind) {
  case Access::Kind::Read:
  case Access::Kind::Push:
    return false;
  case Access::Kind::Exchange:
    return true;
  case Access::Kind::Update:
    return a.write->wcr != b.write->wcr;
  case Access::Kind::Store:
    break;
  }
  return a.write->value.op() != Op::Constant || a.write->value != b.write->value;
}

using Groups = std::map<std::string_view, std::vector<Site>>;

Groups by_container(const Context& shared, std::span<const Access> accesses) {
  Groups groups;
  for (Site& site : faultless_sites(shared, accesses)) {
    groups[site.access->container()].push_back(std::move(site));
  }
  return groups;
}

/// The accesses to those containers that `others` use, and that either list writes.
std::vector<Access> contested(std::span<const Access> accesses, std::span<const Access> others) {
  std::map<std::string_view, bool> is_written;
  for (const Access& other : others) {
    is_written[other.container()] |= other.kind != Access::Kind::Read;
  }
  std::vector<Access> kept;
  std::ranges::copy_if(accesses, std::back_inserter(kept), [&](const Access& access) {
    const auto found = is_written.find(access.container());
    return found != is_written.end() && (found->second || access.kind != Access::Kind::Read);
  });
  return kept;
}

Dependence overlap(const Context& shared, const Site& first, const Site& second,
                   const Expr& relation) {
  const Meeting meeting{shared, first, second, relation};
  affine::Model model(shared.program());
  affine::Formula formula = to_formula(model, meeting);
  formula &= assume_relevant(model, shared);
  return solve(model, formula).possible() ? explain(meeting) : Dependence{};
}

/// Keeps the first of the worst answers.
class Worst {
public:
  Worst(const Context& shared, const Expr& relation) : shared_(&shared), relation_(&relation) {}

  void consider(const Site& a, std::span<const Site> others) {
    for (const Site& b : others) {
      if (worst_.answer != Answer::Yes && order_matters(*a.access, *b.access) &&
          !evidently_apart(a, b)) {
        Dependence found = overlap(*shared_, a, b, *relation_);
        if (found.answer == Answer::Yes || !worst_.possible()) {
          worst_ = std::move(found);
        }
      }
    }
  }

  const Dependence& result() const { return worst_; }

private:
  const Context* shared_;
  const Expr* relation_;
  Dependence worst_;
};

/// Whether all have, in some dimension, one index that differs from each iteration to the next.
bool keep_to_own_slice(std::span<const Site> group, const Expr& index) {
  const Site& model = group.front();
  const std::vector<std::string> inner = symbols_of(model.facts);
  for (std::size_t d = 0; d < model.indices.size(); ++d) {
    const Expr& subscript = model.indices[d];
    const auto varies_otherwise = [&](const std::string& name) {
      return name != index.name() && mentions(subscript, name);
    };
    const auto agrees = [&](const Site& other) { return other.indices[d] == subscript; };
    if (subscript.is_pure() && std::ranges::all_of(group, agrees) &&
        std::ranges::none_of(inner, varies_otherwise)) {
      const auto stride = stride_of(subscript, index.name());
      if (stride && (stride->as_integer() == 1 || stride->as_integer() == -1)) {
        return true;
      }
    }
  }
  return false;
}

} // namespace

Expr primed(std::string_view index) {
  return symbol(fmt::format("{}'", index));
}

Dependence overlap(const Context& shared, const Access& first, const Access& second,
                   const Expr& relation) {
  if (first.container() != second.container()) {
    return {};
  }
  return overlap(shared, faultless_site(shared, first), faultless_site(shared, second), relation);
}

Dependence dependence(const Context& shared, std::span<const Access> first,
                      std::span<const Access> second, const Expr& relation) {
  const std::vector<Access> earlier = contested(first, second);
  const std::vector<Access> later = contested(second, first);
  Groups rivals = by_container(shared, later);
  Worst worst(shared, relation);
  for (const auto& [container, group] : by_container(shared, earlier)) {
    for (const Site& site : group) {
      worst.consider(site, rivals[container]);
    }
  }
  return worst.result();
}

Dependence carried_dependence(const Context& context, const Node& loop) {
  return carried_dependence(context, loop, accesses(context, std::span(&loop, 1)));
}

Dependence carried_dependence(const Context& context, const Node& loop,
                              std::span<const Access> all) {
  ensure(loop.as<Loop>() != nullptr, "only a loop carries a dependence");
  const Expr index = symbol(loop.as<Loop>()->index);
  const std::vector<Access> written = contested(all, all);
  const Expr relation = either(lt(index, primed(index.name())), lt(primed(index.name()), index));
  Worst worst(context, relation);
  for (const auto& [container, group] : by_container(context, written)) {
    if (!keep_to_own_slice(group, index)) {
      for (std::size_t i = 0; i < group.size(); ++i) {
        worst.consider(group[i], std::span(group).subspan(i));
      }
    }
  }
  return worst.result();
}

} // namespace weir::ir
