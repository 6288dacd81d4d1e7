// All that edits are drawn from: a draft, and where its work lies before each step.
#pragma once

#include "driver/tune/draft.hpp"
#include "driver/tune/edits/dice.hpp"
#include "driver/tune/survey.hpp"

namespace weir::driver::tuning {

/// It refers to what it is made of.
class Scene {
public:
  Scene(const Draft& draft, const ir::Machine& machine, const ir::Substitution& sizes);

  const Draft& draft() const { return *draft_; }
  const ir::Machine& machine() const { return *machine_; }
  const ir::Substitution& sizes() const { return *sizes_; }
  /// The position after the last step.
  std::size_t end() const { return draft_->steps().size(); }
  const Survey& survey(std::size_t position) const { return surveys_[position]; }

  /// From 0 to 1: how much it matters what becomes of a loop or a container there.
  double heat(std::string_view name, std::size_t position) const;
  /// The least of all that the call names.
  double heat(const transforms::Call& call, std::size_t position) const;

private:
  const Draft* draft_;
  const ir::Machine* machine_;
  const ir::Substitution* sizes_;
  std::vector<Survey> surveys_;
};

/// The names or the numbers among a call's arguments, in place.
template <class Item, class SomeCall>
std::vector<Item*> items_in(SomeCall& call) {
  std::vector<Item*> items;
  const auto add = [&](auto& holder) {
    if (Item* item = std::get_if<std::remove_const_t<Item>>(&holder)) {
      items.push_back(item);
    }
  };
  const auto add_all = [&](auto& value) {
    add(value);
    if (auto* tuple = std::get_if<std::vector<transforms::Atom>>(&value)) {
      std::ranges::for_each(*tuple, add);
    }
  };
  std::ranges::for_each(call.arguments, add_all);
  for (auto& [keyword, value] : call.keywords) {
    add_all(value);
  }
  return items;
}

} // namespace weir::driver::tuning
