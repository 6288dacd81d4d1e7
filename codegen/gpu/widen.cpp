#include "codegen/gpu/widen.hpp"

#include "codegen/gpu/intrinsics.hpp"
#include "codegen/gpu/placement.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace weir::codegen::gpu {

using namespace ir;

namespace {

/// The power of two, up to the most elements of an access, that is likely to divide an expression.
class Alignments {
public:
  static constexpr std::int64_t round = Gpu::vector_bytes;

  void note(const Node& node) {
    if (const auto* loop = node.as<Loop>()) {
      symbols_[loop->index] = std::gcd(of(loop->begin), loop->step);
    } else if (const auto* let = node.as<Let>()) {
      symbols_[let->name] = of(let->value);
    }
  }

  std::int64_t of(const Expr& expr) const {
    switch (expr.op()) {
    case Op::Constant:
      return std::gcd(expr.value().integer() % round, round);
    case Op::Symbol:
      return symbols_.contains(expr.name()) ? symbols_.at(expr.name()) : round;
    case Op::Mul:
      return std::min(of(expr[0]) * of(expr[1]), round);
    case Op::Neg:
      return of(expr[0]);
    case Op::Add:
    case Op::Sub:
    case Op::Min:
    case Op::Max:
      return std::min(of(expr[0]), of(expr[1]));
    default:
      return 1;
    }
  }

private:
  std::map<std::string, std::int64_t> symbols_;
};

/// Accesses to one array at one base, between which nothing else can touch their elements.
struct Group {
  struct Use {
    bool is_read_first;
    bool is_written;
    /// The memlets that name the element, after the positions of their tasklets.
    std::vector<std::pair<std::size_t, Expr>> memlets{};
  };

  Expr base;
  std::size_t first;
  std::size_t last;
  std::map<std::int64_t, Use> uses{};
};

class Run {
public:
  Run(std::vector<Node> tasklets, const std::set<std::string>& own)
      : nodes_(std::move(tasklets)), own_(&own), before_(nodes_.size()), after_(nodes_.size()),
        redirected_(nodes_.size()) {
    for_each_write({nodes_}, [&](const Write& write) {
      for_each(write.target, [&](const Expr& part) {
        const bool is_target = part == write.target || write.target.op() == Op::Complex;
        if (part.op() == Op::Memlet && is_target) {
          (write.wcr ? updated_ : written_).insert(part.name());
        }
      });
    });
    for (std::size_t position = 0; position < nodes_.size(); ++position) {
      gather(position);
    }
  }

  Block widened(const Alignments& alignments, Names& names) {
    for (const Group& group : groups_) {
      cut(group, alignments.of(group.base[0]), names);
    }
    Block result{.locals = parts_};
    for (std::size_t position = 0; position < nodes_.size(); ++position) {
      append(result, before_[position]);
      result.nodes.push_back(redirected(position));
      append(result, after_[position]);
    }
    return result;
  }

private:
  Node redirected(std::size_t position) const {
    const std::map<Expr, Expr>& parts = redirected_[position];
    const auto redirect = [&](const Expr& part) {
      const auto found = part.op() == Op::Memlet ? parts.find(part) : parts.end();
      return found == parts.end() ? part : found->second;
    };
    return parts.empty() ? nodes_[position]
                         : map_expressions(nodes_[position], [&](const Expr& expr) {
                             return rewrite(expr, redirect);
                           });
  }

  /// The node's accesses to global arrays, its reads first, and whether each is a write.
  std::vector<std::pair<Expr, bool>> accesses_of(const Node& node) const {
    std::vector<std::pair<Expr, bool>> found;
    const auto read = [&](const Expr& part) { found.emplace_back(part, false); };
    for (const Write& write : node.as<Tasklet>()->writes) {
      for_each(write.value, read);
      std::ranges::for_each(write.target.operands(), [&](const Expr& e) { for_each(e, read); });
    }
    for (const Write& write : node.as<Tasklet>()->writes) {
      found.emplace_back(write.target, true);
    }
    std::erase_if(found, [&](const auto& access) {
      const Expr& part = access.first;
      return !is_element(part) || own_->contains(part.name()) || updated_.contains(part.name());
    });
    return found;
  }

  void gather(std::size_t position) {
    const auto accesses = accesses_of(nodes_[position]);
    std::map<std::string, std::set<Expr>> bases;
    for (const auto& [memlet, is_write] : accesses) {
      bases[memlet.name()].insert(field_of(memlet).base);
    }
    for (const auto& [memlet, is_write] : accesses) {
      const Field field = field_of(memlet);
      const bool is_changed = written_.contains(memlet.name());
      if (is_changed) {
        // Another base may reach the same elements, and so ends a group.
        const bool is_alone = bases.at(memlet.name()).size() == 1;
        std::erase_if(open_, [&](const auto& entry) {
          return entry.first.name() == field.base.name() &&
                 (entry.first != field.base || !is_alone);
        });
        if (!is_alone) {
          continue;
        }
      }
      if (!field.base[0].is_pure()) {
        continue;
      }
      if (open_.try_emplace(field.base, groups_.size()).second) {
        groups_.push_back({field.base, is_changed ? position : 0, position});
      }
      Group& group = groups_[open_.at(field.base)];
      group.last = position;
      Group::Use& use =
          group.uses.try_emplace(field.offset, Group::Use{!is_write, false}).first->second;
      use.is_written |= is_write;
      use.memlets.emplace_back(position, memlet);
    }
  }

  /// Into the widest aligned pieces whose elements are all written, or all only read.
  void cut(const Group& group, std::int64_t alignment, Names& names) {
    const std::int64_t widest =
        std::min<std::int64_t>(alignment, Gpu::vector_bytes / bytes(group.base.type()));
    for (auto use = group.uses.begin(); use != group.uses.end();) {
      const std::int64_t first = use->first;
      std::int64_t count = 0;
      for (auto next = use;
           next != group.uses.end() && next->first == first + count &&
           next->second.is_written == use->second.is_written && count < std::gcd(widest, first);
           ++next) {
        ++count;
      }
      count = static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(count));
      const auto end = std::next(use, count);
      if (count > 1) {
        const bool loads =
            std::any_of(use, end, [](const auto& u) { return u.second.is_read_first; });
        join(group, first, count, {loads, use->second.is_written}, names);
      }
      use = end;
    }
  }

  void join(const Group& group, std::int64_t first, std::int64_t count, const Group::Use& use,
            Names& names) {
    const Expr& base = group.base;
    parts_.push_back({.name = names.fresh(base.name() + "_part"),
                      .type = base.type(),
                      .shape = {count},
                      .storage = Storage::Register});
    const auto in_part = [&](std::int64_t i) {
      return memlet(parts_.back().name, base.type(), {i});
    };
    for (std::int64_t i = 0; i < count; ++i) {
      for (const auto& [position, element] : group.uses.at(first + i).memlets) {
        redirected_[position].emplace(element, in_part(i));
      }
    }
    const Expr start = base.with_operands({simplify(base[0] + first)});
    if (use.is_read_first) {
      const Block copy = block_of(assignment(in_part(0), start), {});
      before_[group.first].nodes.push_back(intrinsic(Intrinsic::WideLoad, 0, copy, {}));
    }
    if (use.is_written) {
      const Block copy = block_of(assignment(start, in_part(0)), {});
      after_[group.last].nodes.push_back(intrinsic(Intrinsic::WideStore, 0, copy, {}));
    }
  }

  std::vector<Node> nodes_;
  const std::set<std::string>* own_;
  std::set<std::string> written_;
  std::set<std::string> updated_;
  std::vector<Group> groups_;
  std::map<Expr, std::size_t> open_;
  std::vector<Container> parts_;
  std::vector<Block> before_;
  std::vector<Block> after_;
  /// For each tasklet, the elements of parts that stand in for its memlets.
  std::vector<std::map<Expr, Expr>> redirected_;
};

class Widener {
public:
  explicit Widener(Names& names) : names_(&names) {}

  Block widen(const Block& block, bool is_in_kernel) {
    Block result{.locals = block.locals};
    for (const Container& local : is_in_kernel ? std::span(block.locals) : std::span<Container>()) {
      own_.insert(local.name);
    }
    const auto ends_run = [&](const Node& n) {
      return !is_in_kernel || n.as<Tasklet>() == nullptr;
    };
    for (auto node = block.nodes.begin(); node != block.nodes.end();) {
      if (const auto end = std::find_if(node, block.nodes.end(), ends_run); end != node) {
        append(result, Run({node, end}, own_).widened(alignments_, *names_));
        node = end;
        continue;
      }
      if (is_thread_nest(*node) && node->as<Loop>()->end == 1) { // one thread fills no bus
        result.nodes.push_back(*node++);
        continue;
      }
      alignments_.note(*node);
      result.nodes.push_back(map_blocks(*node, [&](const Block& inner, std::size_t) {
        return widen(inner, is_in_kernel || is_kernel(*node));
      }));
      ++node;
    }
    return result;
  }

private:
  Names* names_;
  Alignments alignments_;
  /// The arrays that kernels declare. The compiler knows how those are aligned.
  std::set<std::string> own_;
};

} // namespace

Block widen_accesses(const Block& block, Names& names) {
  return Widener(names).widen(block, false);
}

} // namespace weir::codegen::gpu
