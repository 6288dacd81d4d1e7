// Nests a draft into a block. A name is declared as soon as a part holds all its mentions.
#include "frontend/graph/draft.hpp"
#include "ir/traverse.hpp"
#include "ir/validate.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace weir::frontend {
namespace {

using Mentions = std::unordered_map<std::string, std::size_t>;

/// Finished nodes, and how often they mention each name that is still to be declared.
struct Part {
  std::vector<ir::Node> nodes{};
  Mentions mentions{};
  std::size_t depth = 0;

  void add(Part more) {
    std::ranges::move(more.nodes, std::back_inserter(nodes));
    for (const auto& [name, count] : more.mentions) {
      mentions[name] += count;
    }
    depth = std::max(depth, more.depth);
  }
};

class Scoper {
public:
  Scoper(const Draft& root, const std::set<std::string>& external) {
    find_declarations(root, external);
    count_all(root);
  }

  ir::Block run(const Draft& root) {
    Part whole = sequence(root);
    return close(whole, &root);
  }

private:
  struct Declaration {
    const ir::Container* container = nullptr; // null for a Let
    const Draft* home = nullptr;
    std::size_t order = 0;
  };

  void find_declarations(const Draft& draft, const std::set<std::string>& external) {
    for (const Item& item : draft) {
      const auto* container = std::get_if<ir::Container>(&item.content);
      if (container != nullptr && !external.contains(container->name)) {
        declarations_.emplace(container->name,
                              Declaration{container, &draft, declarations_.size()});
      } else if (const auto* let = item.as<ir::Let>()) {
        declarations_.emplace(let->name, Declaration{});
      }
      for (const Draft& block : item.blocks) {
        find_declarations(block, external);
      }
    }
  }

  /// To mention a container is to mention the Lets in its shape, which must outlast it.
  void mention(const std::string& name, Mentions& mentions) const {
    const auto found = declarations_.find(name);
    if (found == declarations_.end()) {
      return;
    }
    ++mentions[name];
    if (const ir::Container* container = found->second.container) {
      for (const ir::Expr& extent : container->shape) {
        count(extent, mentions);
      }
    }
  }

  void count(const ir::Expr& expr, Mentions& mentions) const {
    ir::for_each(expr, [&](const ir::Expr& part) {
      if (part.op() == ir::Op::Symbol || part.op() == ir::Op::Memlet) {
        mention(part.name(), mentions);
      }
    });
  }

  void count(const Item& item, Mentions& mentions) const {
    if (const auto* container = std::get_if<ir::Container>(&item.content)) {
      mention(container->name, mentions);
      return;
    }
    for (const ir::Expr& expr : ir::expressions(std::get<ir::Node>(item.content))) {
      count(expr, mentions);
    }
  }

  void count_all(const Draft& draft) {
    for (const Item& item : draft) {
      count(item, totals_);
      for (const Draft& block : item.blocks) {
        count_all(block);
      }
    }
  }

  /// Takes the part's nodes, and declares the containers that nothing else mentions.
  ir::Block close(Part& part, const Draft* draft) {
    ir::Block block{std::exchange(part.nodes, {})};
    std::erase_if(part.mentions, [&](const auto& entry) {
      const Declaration& declaration = declarations_.at(entry.first);
      if (declaration.container == nullptr || entry.second < totals_[entry.first]) {
        return false;
      }
      if (entry.second > 1) {
        block.locals.push_back(placed(declaration, draft));
      }
      return true;
    });
    std::ranges::sort(block.locals, {}, [&](const ir::Container& local) {
      return declarations_.at(local.name).order;
    });
    return block;
  }

  /// Outside the block that made it, nothing says that a container's extents are not negative.
  static ir::Container placed(const Declaration& declaration, const Draft* draft) {
    ir::Container container = *declaration.container;
    for (ir::Expr& extent : container.shape) {
      extent = draft == declaration.home ? extent : ir::maximum(extent, 0);
    }
    return container;
  }

  Part nest(const Item& item, std::vector<Part> bodies, const Draft& draft) {
    Part result;
    count(item, result.mentions);
    if (const auto* node = std::get_if<ir::Node>(&item.content)) {
      result.nodes.push_back(ir::map_blocks(*node, [&](const ir::Block&, std::size_t which) {
        return close(bodies.at(which), item.blocks.empty() ? &draft : &item.blocks.at(which));
      }));
      for (Part& body : bodies) {
        result.add(std::move(body));
      }
      if (++result.depth > ir::graph_nesting) {
        throw ir::InputError(node->location(), ir::too_deep_message());
      }
    }
    return result;
  }

  /// Takes from `following`, whose last part comes first, as much as mentions the name.
  Part scope_of(const std::string& name, std::vector<Part>& following) {
    Part body;
    for (; body.mentions[name] < totals_[name]; following.pop_back()) {
      ir::ensure(!following.empty(), "a Let outlasts its uses");
      body.add(std::move(following.back()));
    }
    body.mentions.erase(name);
    return body;
  }

  /// A Let that nothing uses, and that has no index to check.
  bool is_idle(const Item& item) {
    const auto* let = item.as<ir::Let>();
    return let != nullptr && totals_[let->name] == 0 && let->value.operands().empty();
  }

  Part sequence(const Draft& draft) {
    std::vector<Part> following;
    for (auto item = draft.rbegin(); item != draft.rend(); ++item) {
      std::vector<Part> bodies;
      if (const auto* let = item->as<ir::Let>()) {
        bodies.push_back(scope_of(let->name, following));
      }
      for (const Draft& block : item->blocks) {
        bodies.push_back(sequence(block));
      }
      following.push_back(nest(*item, std::move(bodies), draft));
      if (is_idle(*item)) {
        following.back().nodes.clear();
      }
    }
    Part whole;
    for (; !following.empty(); following.pop_back()) {
      whole.add(std::move(following.back()));
    }
    return whole;
  }

  std::unordered_map<std::string, Declaration> declarations_;
  Mentions totals_;
};

} // namespace

ir::Block finish(const Draft& tidied, const std::set<std::string>& external) {
  return Scoper(tidied, external).run(tidied);
}

} // namespace weir::frontend
