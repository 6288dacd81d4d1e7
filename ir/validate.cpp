#include "ir/validate.hpp"

#include "ir/dft.hpp"
#include "ir/expr_text.hpp"
#include "ir/gpu_rules.hpp"
#include "ir/shared_memory.hpp"
#include "ir/syntax/lexer.hpp"
#include "ir/traverse.hpp"
#include "ir/unrolled.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <unordered_map>
#include <unordered_set>

namespace weir::ir {
namespace {

template <class... Arguments>
void demand(bool holds, const Location& where, fmt::format_string<Arguments...> message,
            Arguments&&... arguments) {
  if (!holds) {
    throw InputError(where, fmt::format(message, std::forward<Arguments>(arguments)...));
  }
}

// Containers.

enum class Role : std::uint8_t { Symbol, Parameter, Result, Constant, Local, Label, Stream, Items };

bool is_permutation_of_axes(const std::vector<int>& order, std::size_t rank) {
  std::vector<int> axes(rank);
  std::iota(axes.begin(), axes.end(), 0);
  return order.size() == rank && std::ranges::is_permutation(order, axes);
}

void check_layout(const Container& container, Role role) {
  const Layout& layout = container.layout;
  const std::string& name = container.name;
  const Location& where = container.location;
  demand(layout.complex == ComplexLayout::Interleaved || is_complex(container.type), where,
         "{} is not complex, so it has no complex layout", name);
  demand(layout.order.empty() || is_permutation_of_axes(layout.order, container.shape.size()),
         where, "the order of {} is not a permutation of its dimensions", name);
  demand(layout.pad >= 0, where, "the padding of {} is negative", name);
  demand(!layout.strided || role == Role::Parameter, where,
         "{} is not an array parameter, so it cannot be strided", name);
  if (role != Role::Local && role != Role::Constant) {
    demand(layout.order.empty() && layout.pad == 0 && layout.complex != ComplexLayout::Blocked &&
               (role == Role::Parameter || layout == Layout{}),
           where, "the caller provides {}, so it cannot have this layout", name);
  }
}

void check_storage(const Container& container, Role role) {
  if (container.storage == Storage::Automatic) {
    return;
  }
  if (container.storage == Storage::Stream) {
    demand(role == Role::Stream, container.location,
           "a stream cannot leave its kernel; drain it into an array");
    demand(container.shape.empty() && container.layout == Layout{}, container.location,
           "{} is a stream, so it has no shape and no layout", container.name);
    return;
  }
  demand(role == Role::Local || role == Role::Constant, container.location,
         "the caller provides {}, so it has no storage", container.name);
  const auto is_fixed = [](const Expr& extent) { return extent.as_integer().value_or(-1) >= 0; };
  demand(container.storage == Storage::Heap || std::ranges::all_of(container.shape, is_fixed),
         container.location, "{} needs a constant shape to be {}", container.name,
         is_shared(container.storage) ? "in shared memory" : "on the stack or in registers");
  demand(role == Role::Local || !is_shared(container.storage), container.location,
         "{} is a constant, so it cannot be in shared memory", container.name);
}

// The forms of nodes.

void check_schedule(const Loop& loop, const Location& where) {
  const auto [placement, width, unroll, threads] = loop.schedule;
  demand(loop.is_map || (!is_concurrent(placement) && width == 1), where,
         "{} is not a map, so it cannot be parallel or vectorised", loop.index);
  demand(width == LoopSchedule::native_width || (width <= limits::lanes && width > 0 &&
                                                 std::has_single_bit(static_cast<unsigned>(width))),
         where, "the vector width of {} must be a power of two up to {}", loop.index,
         limits::lanes);
  demand(unroll >= 0, where, "the unrolling of {} is negative", loop.index);
  demand(threads == 0 || (threads > 0 && placement == Placement::Thread), where,
         "{} can have a number of threads only if it is positive and its placement is thread",
         loop.index);
}

void check_wcr(const Write& write, const Wcr& wcr, const Location& where) {
  const Type type = write.target.type();
  bool fits = wcr.function.type() == type && wcr.function.is_pure();
  for_each(wcr.function, [&](const Expr& part) {
    fits = fits && (part.op() != Op::Symbol ||
                    (part.type() == type && (part.name() == "a" || part.name() == "b")));
  });
  demand(fits, where, "the WCR of {} must give a {} from a and b alone", write.target.name(),
         name(type));
}

/// The one write of a perfect nest of maps, or of a lone tasklet.
const Write* write_of_nest(const Node& node) {
  if (const auto* loop = node.as<Loop>()) {
    const bool is_perfect = loop->body.nodes.size() == 1 && loop->body.locals.empty();
    return loop->is_map && is_perfect ? write_of_nest(loop->body.nodes.front()) : nullptr;
  }
  return sole_write(node);
}

void check_form(const Library& library, const Location& where) {
  if (library.kind == Library::Kind::Dft) {
    demand(as_dft(library).has_value(), where,
           "a Dft is a nest of maps that zeroes its target, then one that adds the terms of the "
           "transforms of another container");
    return;
  }
  const std::vector<Node>& nodes = library.definition.nodes;
  const Write* first = nodes.empty() ? nullptr : write_of_nest(nodes.front());
  const bool stores = library.definition.locals.empty() && first != nullptr && !first->wcr;
  if (library.kind == Library::Kind::Copy) {
    demand(stores && nodes.size() == 1, where, "a Copy is one nest of maps around one store");
    return;
  }
  const Write* second = nodes.size() == 2 ? write_of_nest(nodes.back()) : nullptr;
  demand(stores && second != nullptr && second->wcr &&
             second->target.name() == first->target.name(),
         where, "a Reduce is a nest of maps that stores a container, then one that updates it");
}

// Names and types, through the whole program.

class Validator {
public:
  void check(const Program& program) {
    demand(syntax::is_identifier(program.name), {}, "the program's name {} is not an identifier",
           string_literal(program.name));
    demand(program.returns_tuple || program.results.size() <= 1, {},
           "a program with several results returns a tuple");
    for (const std::string& size : program.sizes) {
      declare(size, {Role::Symbol}, {});
    }
    // The setup comes first, since it sees nothing of the signature but the sizes.
    for (const Container& table : program.constants) {
      declare(table, Role::Constant);
    }
    block(program.setup);
    in_body_ = true;
    signature(program);
    block(program.body);
  }

private:
  struct Meaning {
    Role role;
    Type type = Type::Int64;
    std::size_t rank = 0;
    std::size_t maps = 0; // around its declaration
  };

  void signature(const Program& program) {
    for (const auto& [container, by_value] : program.parameters) {
      if (by_value) {
        demand(container.shape.empty(), container.location,
               "{} is passed by value, so it has no shape", container.name);
        declare(container, Role::Symbol);
      }
    }
    for (const auto& [container, by_value] : program.parameters) {
      if (!by_value) {
        declare(container, Role::Parameter);
      }
    }
    for (const Parameter& parameter : program.parameters) {
      check_halves(parameter.container);
    }
    for (const Container& result : program.results) {
      declare(result, Role::Result);
    }
    for (const Requirement& requirement : program.requirements) {
      pure(requirement.condition, Type::Bool, "a requirement", requirement.location);
    }
  }

  /// A caller passes the halves of a split parameter under names of their own.
  void check_halves(const Container& parameter) const {
    if (parameter.layout.complex != ComplexLayout::Split) {
      return;
    }
    for (const std::string& half : {parameter.name + "_re", parameter.name + "_im"}) {
      const auto other = scope_.find(half);
      demand(other == scope_.end() || other->second.role == Role::Constant, parameter.location,
             "{0} is passed as {0}_re and {0}_im, so no other parameter or size can be named {1}",
             parameter.name, half);
    }
  }

  void declare(const std::string& name, const Meaning& meaning, const Location& where) {
    demand(syntax::is_identifier(name), where, "{} is not an identifier", string_literal(name));
    demand(declared_.insert(name).second, where, "{} is declared twice", name);
    scope_.emplace(name, meaning);
  }

  void declare(const Container& container, Role role) {
    demand(container.shape.size() <= limits::rank, container.location,
           "the rank of {} exceeds the limit of {}", container.name, limits::rank);
    for (const Expr& extent : container.shape) {
      pure(extent, Type::Int64, "a shape", container.location);
    }
    declare(container.name, {role, container.type, container.shape.size(), maps_},
            container.location);
    check_storage(container, role);
    check_layout(container, role);
  }

  const Meaning& meaning_of(const std::string& name, const Location& where) const {
    const auto found = scope_.find(name);
    demand(found != scope_.end(), where, "{} is not in scope{}", name,
           in_body_ ? "" : ": the setup sees only sizes and constants");
    return found->second;
  }

  // Expressions.

  void check_use(const Expr& use, const Location& where) const {
    const Meaning& meaning = meaning_of(use.name(), where);
    const bool is_symbol = use.op() == Op::Symbol;
    demand(meaning.role != Role::Label && is_symbol == (meaning.role == Role::Symbol), where,
           "{} is not a {}", use.name(), is_symbol ? "symbol" : "container");
    demand(use.type() == meaning.type, where, "{} has type {}, not {}", use.name(),
           name(meaning.type), name(use.type()));
    demand(use.operands().size() == meaning.rank, where, "{} has rank {}, not {}", use.name(),
           meaning.rank, use.operands().size());
  }

  void subexpressions(const Expr& expr, const Location& where) const {
    if (expr.op() == Op::Symbol || expr.op() == Op::Memlet) {
      check_use(expr, where);
      demand(meaning_of(expr.name(), where).role != Role::Stream, where,
             "{0} is a stream, which has no value; write `{0}.push(v)`, `n = {0}.drain(out)` or "
             "`for v in weir.consume({0})`",
             expr.name());
    }
    for (const Expr& operand : expr.operands()) {
      subexpressions(operand, where);
    }
  }

  static void check_depth(std::size_t depth, const Location& where) {
    if (depth > graph_nesting) {
      throw InputError(where, too_deep_message());
    }
  }

  void typed(const Expr& expr, Type type, std::string_view what, const Location& where) {
    check_depth(expr.depth(), where);
    operations_ += expr.operations();
    demand(operations_ <= limits::operations, where,
           "the program exceeds the limit of {} operations", limits::operations);
    subexpressions(expr, where);
    demand(expr.type() == type, where, "{} must have type {}, not {}", what, name(type),
           name(expr.type()));
  }

  void pure(const Expr& expr, Type type, std::string_view what, const Location& where) {
    typed(expr, type, what, where);
    demand(expr.is_pure(), where, "{} may use only symbols and constants", what);
  }

  // Nodes.

  void block(const Block& contents) {
    for (const Container& local : contents.locals) {
      declare(local, local.storage == Storage::Stream ? Role::Stream : Role::Local);
    }
    for (const Node& node : contents.nodes) {
      check_depth(++depth_, node.location());
      std::visit([&](const auto& kind) { check(kind, node.location()); }, node.kind());
      --depth_;
    }
    for (const Container& local : contents.locals) {
      scope_.erase(local.name);
    }
  }

  void block_with(const std::string& name, const Meaning& meaning, const Block& body,
                  const Location& where) {
    declare(name, meaning, where);
    block(body);
    scope_.erase(name);
  }

  void check_target(const Expr& target, const Location& where) {
    demand(target.op() == Op::Memlet, where, "a write's target must be an element of a container");
    typed(target, target.type(), "a target", where);
    const Role role = meaning_of(target.name(), where).role;
    demand(!in_body_ || role != Role::Constant, where,
           "{} is a constant, which only the setup may write", target.name());
    demand(role != Role::Items, where, "{} comes from a stream, and cannot be written",
           target.name());
  }

  const Meaning& check_stream(const Expr& stream, const Location& where) const {
    demand(stream.op() == Op::Memlet && meaning_of(stream.name(), where).role == Role::Stream,
           where, "{} is not a stream", to_string(stream));
    check_use(stream, where);
    return meaning_of(stream.name(), where);
  }

  void check(const Tasklet& tasklet, const Location& where) {
    demand(!tasklet.writes.empty(), where, "a tasklet writes nothing");
    for (const Write& write : tasklet.writes) {
      const Expr& target = write.target;
      check_target(target, where);
      typed(write.value, target.type(), "the value written to " + target.name(), where);
      if (write.wcr) {
        check_depth(write.wcr->function.depth(), where);
        demand(write.wcr->function.size() <= limits::operations, where,
               "the WCR of {} exceeds the limit of {} operations", target.name(),
               limits::operations);
        check_wcr(write, *write.wcr, where);
      }
    }
  }

  void check(const Loop& loop, const Location& where) {
    pure(loop.begin, Type::Int64, "a loop's bound", where);
    pure(loop.end, Type::Int64, "a loop's bound", where);
    demand(loop.step > 0, where, "the step of {} must be positive", loop.index);
    check_schedule(loop, where);
    maps_ += loop.is_map ? 1 : 0;
    block_with(loop.index, {Role::Symbol}, loop.body, where);
    maps_ -= loop.is_map ? 1 : 0;
  }

  void check(const If& branch, const Location& where) {
    typed(branch.condition, Type::Bool, "a condition", where);
    block(branch.then);
    block(branch.otherwise);
  }

  void check(const While& loop, const Location& where) {
    typed(loop.condition, Type::Bool, "a condition", where);
    block(loop.body);
  }

  void check(const Let& let, const Location& where) {
    typed(let.value, Type::Int64, "the value of " + let.name, where);
    block_with(let.name, {Role::Symbol}, let.body, where);
  }

  void check(const Region& region, const Location& where) {
    block_with(region.label, {.role = Role::Label, .maps = maps_}, region.body, where);
  }

  void check(const Exit& exit, const Location& where) const {
    const Meaning& meaning = meaning_of(exit.label, where);
    demand(meaning.role == Role::Label, where, "{} is not a label", exit.label);
    demand(meaning.maps == maps_, where, "the exit to {} leaves a map", exit.label);
  }

  void check(const Check& assertion, const Location& where) {
    typed(assertion.condition, Type::Bool, "a condition", where);
    if (assertion.misfit) {
      typed(assertion.misfit->value, Type::Int64, "a check's value", where);
      typed(assertion.misfit->size, Type::Int64, "a check's size", where);
    }
  }

  void check(const Library& library, const Location& where) {
    block(library.definition);
    check_form(library, where);
  }

  void check(const Push& push, const Location& where) {
    check_stream(push.stream, where);
    typed(push.value, push.stream.type(), "the value pushed to " + push.stream.name(), where);
  }

  void check(const Consume& consume, const Location& where) {
    const bool is_shared = check_stream(consume.stream, where).maps != maps_;
    const std::string& stream = consume.stream.name();
    demand(consumed_.insert(stream).second, where,
           "{} is being consumed, so this can only push to it", stream);
    demand(!is_shared, where,
           "the iterations of a map share {}, so they can only push to it; empty it after the map",
           stream);
    declare(consume.count, {Role::Symbol}, where);
    block_with(consume.items, {Role::Items, consume.stream.type(), 1}, consume.body, where);
    scope_.erase(consume.count);
    consumed_.erase(stream);
  }

  void check(const Atomic& atomic, const Location& where) {
    const Type type = atomic.place.type();
    check_target(atomic.place, where);
    check_target(atomic.old, where);
    const bool swaps = atomic.operation == Atomic::Operation::CompareAndSwap;
    demand(!is_complex(type) && (swaps || type != Type::Bool), where,
           "this atomic operation does not take the type {}", name(type));
    demand(swaps == atomic.expected.has_value(), where,
           "a compare-and-swap expects a value, and no other atomic operation does");
    std::vector<Expr> inputs{atomic.place, atomic.value};
    if (atomic.expected) {
      inputs.push_back(*atomic.expected);
    }
    const Meaning& old = meaning_of(atomic.old.name(), where);
    bool is_apart =
        old.role == Role::Local && old.rank == 0 && old.maps == maps_ && old.type == type;
    for (const Expr& input : inputs) {
      typed(input, type, "an operand of an atomic operation", where);
      is_apart = is_apart && !mentions(input, atomic.old.name());
    }
    demand(is_apart, where, "the old value needs a private scalar of type {} that no operand reads",
           name(type));
  }

  std::unordered_set<std::string> declared_;
  std::unordered_map<std::string, Meaning> scope_;
  /// The streams of the Consume nodes around this point.
  std::unordered_set<std::string> consumed_;
  std::size_t operations_ = 0;
  std::size_t depth_ = 0;
  std::size_t maps_ = 0;
  bool in_body_ = false;
};

} // namespace

std::string too_deep_message() {
  return fmt::format("nesting exceeds the limit of {} ({} levels in a graph)", limits::nesting,
                     graph_nesting);
}

std::size_t operations_in(const Program& program) {
  return program.setup.census().operations + program.body.census().operations;
}

void validate(const Program& program) {
  Validator().check(program);
  for (const Block* block : {&program.setup, &program.body}) {
    check_gpu_rules(*block);
    for (const Node& node : block->nodes) {
      demand(!exceeds_limit_when_unrolled(node), node.location(),
             "the nest exceeds the limit of {} operations after unrolling", limits::operations);
    }
  }
}

} // namespace weir::ir
