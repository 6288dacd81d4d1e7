// Write-conflict resolution between threads: where they meet, and private copies to keep them
// apart.
#pragma once

#include "codegen/passes/support.hpp"

namespace weir::codegen {

/// Sets `Wcr::contended` on each update in which two iterations of a parallel loop may meet.
ir::Block mark_contention(const ir::Block& block, const ir::Context& context);
ir::Block without_contention(const ir::Block& block);

/// Copies of the elements that the updates of a container touch, one for each owner: a thread, a
/// piece of a loop, or a lane. They are merged in order, so a result does not vary from run to run.
class PrivateCopies {
public:
  enum class Arrangement : std::uint8_t {
    Apart,       // no two copies share a cache line
    Interleaved, // the copies of an element are adjacent, for one thread that uses them in turn
  };

  /// For each container of the nest with a wanted update, if it can have them. It must have one
  /// Wcr, and no other use.
  static std::vector<PrivateCopies> find(const ir::Block& nest, const ir::Context& context,
                                         const std::function<bool(const ir::Write&)>& is_wanted,
                                         Arrangement arrangement, Names& names);

  ir::Type type() const { return shared_.type; }
  /// In one copy, as a float64.
  ir::Expr elements() const;
  std::vector<ir::Container> containers(const ir::Expr& owners) const;

  ir::Block clear(const ir::Expr& owner) const;
  ir::Block redirect(const ir::Block& block, const ir::Expr& owner) const;
  ir::Block merge(const ir::Expr& owner) const;

private:
  /// Small copies lie this many rows apart, so that no two share a cache line.
  std::int64_t spacing() const;
  ir::Expr element(const std::string& container, ir::Type type, const ir::Expr& owner,
                   const std::vector<ir::Expr>& indices) const;
  ir::Expr copy(const ir::Expr& owner, const std::vector<ir::Expr>& indices) const;
  ir::Expr is_set(const ir::Expr& owner, const std::vector<ir::Expr>& indices) const;
  ir::Block for_each_element(ir::Node::Kind node) const;

  ir::Container shared_;
  ir::Wcr wcr_;
  Arrangement arrangement_ = Arrangement::Apart;
  std::string name_;
  /// Without an identity to start from, a second container says which elements hold a value.
  std::string flags_;
  /// For each dimension of the shared container: its one index, or that of a loop in `loops_`.
  std::vector<ir::Expr> indices_;
  std::vector<std::size_t> varying_;
  std::vector<ir::Loop> loops_;
};

} // namespace weir::codegen
