// Each expression and node becomes a closure over the cells that its names stand for, so that
// names are looked up once. All arithmetic is `evaluate` of scalar.hpp.
#include "ir/interpreter.hpp"

#include "ir/misfit.hpp"
#include "ir/reference_dft.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <limits>
#include <ranges>

namespace weir::ir {
namespace {

using Value = std::function<Scalar()>;
using Offset = std::function<std::int64_t()>;
/// The label of the Region that is being left; null if control goes on to the next node.
using Leaving = const std::string*;
using Action = std::function<Leaving()>;

/// What a fresh local holds, so that reading it before writing it spoils the result.
Scalar poison(Type type) {
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  constexpr std::int64_t pattern = 0x5A5A'5A5A'5A5A'5A5A;
  return is_float(real_type(type)) ? Scalar::of_complex({nan, nan}, type)
                                   : Scalar::of_integer(pattern, type);
}

std::vector<std::int64_t> extents(const std::vector<Value>& shape) {
  std::vector<std::int64_t> result;
  result.reserve(shape.size());
  for (const Value& extent : shape) {
    result.push_back(std::max<std::int64_t>(extent().integer(), 0));
  }
  return result;
}

Array allocate(const Container& container, std::vector<std::int64_t> shape) {
  try {
    return Array::zeros(container.type, std::move(shape), container.name);
  } catch (const InputError& error) {
    throw InputError(container.location, error.message());
  }
}

std::uint64_t iterations(std::int64_t begin, std::int64_t end, std::uint64_t step) {
  const std::uint64_t span = static_cast<std::uint64_t>(end) - static_cast<std::uint64_t>(begin);
  return end <= begin ? 0 : (span - 1) / step + 1;
}

class Interpreter {
public:
  Interpreter(const Environment& environment, MapOrder order)
      : symbols_(environment.symbols), order_(order) {}

  void run(const Program& program, Environment& environment) {
    bind_arguments(program, environment);
    for (const Requirement& requirement : program.requirements) {
      require(requirement);
    }
    for (const Container& result : program.results) {
      Array& array = environment.arrays[result.name];
      array = allocate(result, extents(values(result.shape)));
      arrays_[result.name] = &array;
    }
    for (const Container& table : program.constants) {
      declare(table)();
    }
    sequence(program.setup)();
    sequence(program.body)();
  }

  Value value(const Expr& expr) {
    switch (expr.op()) {
    case Op::Constant:
      return [number = expr.value()] { return number; };
    case Op::Symbol:
      ensure(symbols_.contains(expr.name()), "the symbol " + expr.name() + " has no value");
      return [&cell = symbols_[expr.name()]] { return cell; };
    case Op::Memlet:
      return [&array = array_of(expr), at = offset(expr)] { return array.get(at()); };
    case Op::Checked:
      return checked_index(expr);
    case Op::Cast:
      return [operand = value(expr[0]), type = expr.type()] { return convert(operand(), type); };
    case Op::And:
      return [a = value(expr[0]), b = value(expr[1])] {
        return Scalar::of_bool(a().truth() && b().truth());
      };
    case Op::Or:
      return [a = value(expr[0]), b = value(expr[1])] {
        return Scalar::of_bool(a().truth() || b().truth());
      };
    case Op::Select:
      return [condition = value(expr[0]), a = value(expr[1]), b = value(expr[2])] {
        return condition().truth() ? a() : b();
      };
    default:
      return operation(expr);
    }
  }

private:
  void bind_arguments(const Program& program, Environment& environment) {
    const auto bind_symbol = [&](const std::string& symbol_name, Type type) {
      const auto found = symbols_.find(symbol_name);
      if (found == symbols_.end()) {
        throw InputError(fmt::format("no value is given for {}", symbol_name));
      }
      found->second = convert(found->second, type);
    };
    for (const std::string& size : program.sizes) {
      bind_symbol(size, Type::Int64);
    }
    for (const auto& [container, by_value] : program.parameters) {
      if (by_value) {
        bind_symbol(container.name, container.type);
      }
    }
    for (const auto& [container, by_value] : program.parameters) {
      if (!by_value) {
        bind_array(container, environment);
      }
    }
  }

  void bind_array(const Container& parameter, Environment& environment) {
    const auto found = environment.arrays.find(parameter.name);
    const std::vector<std::int64_t> shape = extents(values(parameter.shape));
    if (found == environment.arrays.end() || found->second.type != parameter.type ||
        found->second.shape != shape) {
      throw InputError(fmt::format("{} needs an array of {}[{}]", parameter.name,
                                   name(parameter.type), fmt::join(shape, ", ")));
    }
    arrays_[parameter.name] = &found->second;
  }

  void require(const Requirement& requirement) {
    if (value(requirement.condition)().truth()) {
      return;
    }
    std::vector<std::string> given;
    for (const auto& [symbol_name, number] : symbols_) {
      if (mentions(requirement.condition, symbol_name)) {
        given.push_back(fmt::format("{} = {}", symbol_name, to_string(constant(number))));
      }
    }
    throw InputError(requirement.location,
                     given.empty()
                         ? requirement.message
                         : fmt::format("{} ({})", requirement.message, fmt::join(given, ", ")));
  }

  // Expressions.

  std::vector<Value> values(const std::vector<Expr>& exprs) {
    std::vector<Value> result;
    result.reserve(exprs.size());
    for (const Expr& expr : exprs) {
      result.push_back(value(expr));
    }
    return result;
  }

  Value operation(const Expr& expr) {
    if (expr.operands().size() == 1) {
      return [op = expr.op(), a = value(expr[0])] { return evaluate(op, std::array{a()}); };
    }
    return [op = expr.op(), a = value(expr[0]), b = value(expr[1])] {
      return evaluate(op, std::array{a(), b()});
    };
  }

  Value checked_index(const Expr& expr) {
    return [expr, index = value(expr[0]), extent = value(expr[1]), this] {
      const Scalar position = index();
      if (position.integer() < 0 || position.integer() >= extent().integer()) {
        throw InputError(expr.location(), "index out of range for " + expr.name() +
                                              describe({as_written(expr[0], expr[1]), expr[1]}));
      }
      return position;
    };
  }

  std::string describe(const Misfit& misfit) {
    return misfit_text(std::to_string(value(misfit.value)().integer()),
                       std::to_string(value(maximum(misfit.size, 0))().integer()));
  }

  Array& array_of(const Expr& element) {
    const auto found = arrays_.find(element.name());
    ensure(found != arrays_.end(), "the container " + element.name() + " is not in scope");
    return *found->second;
  }

  Offset offset(const Expr& element) {
    return [element, &array = array_of(element), indices = values(element.operands())] {
      std::int64_t result = 0;
      for (std::size_t axis = 0; axis < indices.size(); ++axis) {
        const std::int64_t index = indices[axis]().integer();
        const std::int64_t extent = array.shape.at(axis);
        if (index < 0 || index >= extent) {
          throw InternalError(fmt::format("stray access {}: index {} on axis {} of extent {}",
                                          to_string(element), index, axis, extent));
        }
        result = result * extent + index;
      }
      return result;
    };
  }

  // Nodes.

  /// Brings a local into scope, and gives what starts each of its lives.
  std::function<void()> declare(const Container& local) {
    if (local.storage == Storage::Stream) {
      return [&held = streams_[local.name]] { held.clear(); };
    }
    Array& array = locals_[local.name];
    arrays_[local.name] = &array;
    return [&local, &array, shape = values(local.shape), fill = poison(local.type)] {
      std::vector<std::int64_t> wanted = extents(shape);
      if (array.data.empty() || array.type != local.type || array.shape != wanted) {
        array = allocate(local, std::move(wanted));
      }
      for (std::int64_t at = 0, size = array.size(); at < size; ++at) {
        array.set(at, fill);
      }
    };
  }

  Action sequence(const Block& block) {
    std::vector<std::function<void()>> starts;
    starts.reserve(block.locals.size());
    for (const Container& local : block.locals) {
      starts.push_back(declare(local));
    }
    std::vector<Action> actions;
    actions.reserve(block.nodes.size());
    for (const Node& node : block.nodes) {
      actions.push_back(
          std::visit([&](const auto& kind) { return action(kind, node.location()); }, node.kind()));
    }
    return [starts = std::move(starts), actions = std::move(actions)]() -> Leaving {
      for (const auto& start : starts) {
        start();
      }
      for (const Action& next : actions) {
        if (const Leaving leaving = next()) {
          return leaving;
        }
      }
      return nullptr;
    };
  }

  /// Stores a number at an offset, or combines it with what is there.
  std::function<void(std::int64_t, const Scalar&)> store(const Write& write) {
    Array& array = array_of(write.target);
    if (!write.wcr) {
      return [&array](std::int64_t at, const Scalar& number) { array.set(at, number); };
    }
    // No program can declare these names.
    Scalar& old = symbols_["(old)"];
    Scalar& update = symbols_["(update)"];
    const Type type = write.target.type();
    return [&array, &old, &update,
            combined = value(write.wcr->combine(symbol("(old)", type), symbol("(update)", type)))](
               std::int64_t at, const Scalar& number) {
      old = array.get(at);
      update = number;
      array.set(at, combined());
    };
  }

  Action action(const Tasklet& tasklet, const Location& /*where*/) {
    struct Output {
      Offset offset;
      Value value;
      std::function<void(std::int64_t, const Scalar&)> store;
      std::int64_t at = 0;
      Scalar number{};
    };
    std::vector<Output> outputs;
    outputs.reserve(tasklet.writes.size());
    for (const Write& write : tasklet.writes) {
      outputs.push_back({offset(write.target), value(write.value), store(write)});
    }
    return [outputs = std::move(outputs)]() mutable -> Leaving {
      for (Output& output : outputs) {
        output.number = output.value();
        output.at = output.offset();
      }
      for (const Output& output : outputs) {
        output.store(output.at, output.number);
      }
      return nullptr;
    };
  }

  Action action(const Loop& loop, const Location& /*where*/) {
    Scalar& index = symbols_[loop.index];
    return [&index, begin = value(loop.begin), end = value(loop.end), body = sequence(loop.body),
            step = static_cast<std::uint64_t>(loop.step),
            backward = loop.is_map && order_ == MapOrder::Backward]() -> Leaving {
      const std::int64_t first = begin().integer();
      const std::uint64_t count = iterations(first, end().integer(), step);
      for (std::uint64_t done = 0; done < count; ++done) {
        const std::uint64_t distance = (backward ? count - 1 - done : done) * step;
        index = Scalar::of_integer(
            static_cast<std::int64_t>(static_cast<std::uint64_t>(first) + distance));
        if (const Leaving leaving = body()) {
          return leaving;
        }
      }
      return nullptr;
    };
  }

  Action action(const If& branch, const Location& /*where*/) {
    return [condition = value(branch.condition), then = sequence(branch.then),
            otherwise = sequence(branch.otherwise)] {
      return condition().truth() ? then() : otherwise();
    };
  }

  Action action(const While& loop, const Location& /*where*/) {
    return [condition = value(loop.condition), body = sequence(loop.body)] {
      Leaving leaving = nullptr;
      while (leaving == nullptr && condition().truth()) {
        leaving = body();
      }
      return leaving;
    };
  }

  Action action(const Let& let, const Location& /*where*/) {
    Scalar& cell = symbols_[let.name];
    return [&cell, number = value(let.value), body = sequence(let.body)] {
      cell = number();
      return body();
    };
  }

  Action action(const Region& region, const Location& /*where*/) {
    return [&region, body = sequence(region.body)] {
      const Leaving leaving = body();
      return leaving != nullptr && *leaving == region.label ? nullptr : leaving;
    };
  }

  static Action action(const Exit& exit, const Location& /*where*/) {
    return [&exit] { return &exit.label; };
  }

  Action action(const Check& check, const Location& where) {
    return [&check, &where, condition = value(check.condition), this]() -> Leaving {
      if (!condition().truth()) {
        throw InputError(where, check.message + (check.misfit ? describe(*check.misfit) : ""));
      }
      return nullptr;
    };
  }

  Action action(const Push& push, const Location& /*where*/) {
    return [&held = streams_[push.stream.name()], number = value(push.value)] {
      held.push_back(number());
      return Leaving{};
    };
  }

  /// With the maps running backwards it also rotates the values, so that their order differs
  /// whether a map or a loop has pushed them.
  Action action(const Consume& consume, const Location& /*where*/) {
    Scalar& count = symbols_[consume.count];
    Array& items = locals_[consume.items];
    arrays_[consume.items] = &items;
    return [&consume, &count, &items, &held = streams_[consume.stream.name()],
            body = sequence(consume.body), shift = order_ == MapOrder::Backward ? 1 : 0] {
      Leaving leaving = nullptr;
      for (bool is_first = true;
           leaving == nullptr && (consume.until_empty ? !held.empty() : is_first);
           is_first = false) {
        count = Scalar::of_integer(std::ssize(held));
        items = allocate(consume.items_container(), {std::ssize(held)});
        for (std::int64_t at = 0; at < std::ssize(held); ++at) {
          items.set(at, held[(at + shift) % held.size()]);
        }
        held.clear();
        leaving = body();
      }
      return leaving;
    };
  }

  Action action(const Atomic& atomic, const Location& /*where*/) {
    return [&array = array_of(atomic.place), &old = array_of(atomic.old), at = offset(atomic.place),
            result = value(atomic.result(atomic.old)), operand = value(atomic.value),
            expected = value(atomic.expected.value_or(0))] {
      operand(); // each may fault, even where the result does not need it
      expected();
      const std::int64_t place = at();
      old.set(0, array.get(place));
      array.set(place, result());
      return Leaving{};
    };
  }

  Action action(const Library& library, const Location& /*where*/) {
    const std::optional<Dft> dft = as_dft(library);
    if (!dft) {
      return sequence(library.definition);
    }
    const Action sums = sequence(library.definition); // also brings the indices into scope
    Action lines = transform_line(*dft);
    for (const auto& [index, extent] : std::views::reverse(dft->batch)) {
      lines = [&cell = symbols_[index], end = value(extent), body = std::move(lines)] {
        for (std::int64_t at = 0, count = end().integer(); at < count; ++at) {
          cell = Scalar::of_integer(at);
          body();
        }
        return Leaving{};
      };
    }
    return [length = value(dft->length), lines, sums] {
      return length().integer() > 0 ? lines() : sums();
    };
  }

  /// With the maps running backwards it rounds as it goes, which shows how much rounding matters.
  Action transform_line(const Dft& dft) {
    const auto precision =
        order_ == MapOrder::Backward ? std::optional(real_type(dft.target.type())) : std::nullopt;
    return [&j = symbols_[dft.source_index], &k = symbols_[dft.target_index],
            &array = array_of(dft.target), at = offset(dft.target), element = value(dft.source),
            count = value(input_length(dft.kind, dft.length)), length = value(dft.length),
            kind = dft.kind, precision] {
      Line line(count().integer());
      for (std::int64_t position = 0; position < std::ssize(line); ++position) {
        j = Scalar::of_integer(position);
        line[position] = element().complex();
      }
      line = reference_dft(kind, length().integer(), line, precision);
      for (std::int64_t position = 0; position < std::ssize(line); ++position) {
        k = Scalar::of_integer(position);
        array.set(at(), Scalar::of_complex(line[position]));
      }
      return Leaving{};
    };
  }

  // A map never moves its values, so closures may refer to them.
  std::map<std::string, Scalar, std::less<>> symbols_;
  std::map<std::string, Array> locals_;
  std::map<std::string, Array*> arrays_;
  std::map<std::string, std::vector<Scalar>> streams_;
  MapOrder order_;
};

} // namespace

void interpret(const Program& program, Environment& environment, MapOrder order) {
  Interpreter(environment, order).run(program, environment);
}

Scalar evaluate(const Expr& expr, const Environment& environment) {
  return Interpreter(environment, MapOrder::Forward).value(expr)();
}

} // namespace weir::ir
