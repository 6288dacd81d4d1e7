#include "frontend/graph/stand_ins.hpp"

#include "frontend/graph/builder.hpp"
#include "ir/traverse.hpp"

namespace weir::frontend {
namespace {

using Pair = std::pair<std::string, std::string>;

/// What may be so at one point of the program.
struct State {
  /// The containers that NumPy would have share elements, both ways round, with the reason.
  std::map<Pair, const std::string*> shared;
  /// The containers that have missed a write, with the error for reading them.
  std::map<std::string, ir::InputError> stale;

  std::size_t size() const { return shared.size() + stale.size(); }

  void join(const State& other) {
    shared.insert(other.shared.begin(), other.shared.end());
    stale.insert(other.stale.begin(), other.stale.end());
  }

  void forget(const std::string& container) {
    stale.erase(container);
    std::erase_if(shared, [&](const auto& entry) {
      return entry.first.first == container || entry.first.second == container;
    });
  }

  void read(const std::set<std::string>& containers) const {
    for (const std::string& container : containers) {
      if (const auto found = stale.find(container); found != stale.end()) {
        throw ir::InputError(found->second);
      }
    }
  }

  void write(const std::string& container, const ir::Location& where) {
    for (const auto& [pair, reason] : shared) {
      if (pair.first == container) {
        stale.try_emplace(pair.second, where, *reason);
      }
    }
  }

  void copy(const std::vector<StandIn>& copies) {
    for (const StandIn& made : copies) {
      read(made.sources);
    }
    // For each container as it was, those that hold its elements now.
    std::multimap<std::string, std::string> heirs;
    auto before = shared;
    std::set<std::string> replaced;
    for (const StandIn& made : copies) {
      forget(made.copy);
      replaced.insert(made.copy);
      for (const std::string& source : made.sources) {
        heirs.emplace(source, made.copy);
        before.try_emplace({source, source}, &made.reason);
      }
    }
    const auto holders = [&](const std::string& container) {
      std::vector<std::string> all(replaced.contains(container) ? 0 : 1, container);
      for (auto [heir, end] = heirs.equal_range(container); heir != end; ++heir) {
        all.push_back(heir->second);
      }
      return all;
    };
    for (const auto& [pair, reason] : before) {
      for (const std::string& a : holders(pair.first)) {
        for (const std::string& b : holders(pair.second)) {
          if (a != b) {
            shared.try_emplace({a, b}, reason);
          }
        }
      }
    }
  }
};

class Checker {
public:
  explicit Checker(const StandIns& stand_ins) : stand_ins_(stand_ins) {}

  void run(const Draft& draft, State& state) {
    for (const Item& item : draft) {
      if (const auto* container = std::get_if<ir::Container>(&item.content)) {
        state.forget(container->name);
      } else if (const auto* gap = std::get_if<Gap>(&item.content)) {
        const auto found = stand_ins_.find(*gap);
        found != stand_ins_.end() ? state.copy(found->second) : run(**gap, state);
      } else {
        run(item, std::get<ir::Node>(item.content), state);
      }
    }
  }

private:
  void run(const Item& item, const ir::Node& node, State& state) {
    const auto* loop = node.as<ir::Loop>();
    // The iterations of a map do not read what each other write.
    if (!ir::repeats_on_data(node) && (loop == nullptr || loop->is_map)) {
      run_own(node, state);
      run_blocks(item, state);
      return;
    }
    State& settled = settled_[&item];
    state.join(settled);
    std::size_t known = 0;
    do {
      known = state.size();
      run_own(node, state);
      run_blocks(item, state);
    } while (state.size() != known);
    settled = state;
  }

  void run_own(const ir::Node& node, State& state) {
    for (const Expr& expr : ir::expressions(node)) {
      state.read(containers_of(expr));
    }
    for (const Expr& target : ir::targets(node)) {
      state.write(target.name(), node.location());
    }
    if (const auto* exit = node.as<ir::Exit>()) {
      exits_[exit->label].join(std::exchange(state, {}));
    }
  }

  void run_blocks(const Item& item, State& state) {
    if (item.blocks.empty()) {
      return;
    }
    const bool may_skip =
        item.as<ir::Loop>() != nullptr || ir::repeats_on_data(std::get<ir::Node>(item.content));
    const State before = may_skip ? state : std::exchange(state, {});
    for (const Draft& block : item.blocks) {
      State inside = before;
      run(block, inside);
      state.join(inside);
    }
    if (const auto* region = item.as<ir::Region>()) {
      state.join(std::exchange(exits_[region->label], {}));
    }
  }

  const StandIns& stand_ins_;
  std::map<std::string, State> exits_;
  /// Each loop resumes from its last result, or its passes would multiply with those around it.
  std::map<const Item*, State> settled_;
};

} // namespace

std::optional<ir::InputError> find_missed_write(const Draft& draft, const StandIns& stand_ins,
                                                const std::set<std::string>& external) {
  try {
    State state;
    Checker(stand_ins).run(draft, state);
    state.read(external);
  } catch (const ir::InputError& error) {
    return error;
  }
  return std::nullopt;
}

} // namespace weir::frontend
