#include "fft/distributed/operator.hpp"

#include "fft/refuse.hpp"
#include "ir/format/text.hpp"
#include "ir/traverse.hpp"
#include "ir/validate.hpp"
#include "transforms/dft/builder.hpp"

#include <cmath>
#include <ranges>

namespace weir::fft::distributed {

using ir::Expr;
namespace dft = transforms::dft;

namespace {

void check_signature(const ir::Program& formula, const Operands& operands, std::size_t leading) {
  if (formula.parameters.size() < leading) {
    refuse("{} has {} parameters, but needs one for each of {} variables{}", formula.name,
           formula.parameters.size(), operands.variables,
           operands.is_spectrum
               ? fmt::format(", and then for each of {} wavenumbers", leading - operands.variables)
               : "");
  }
  for (std::size_t i = 0; i < formula.parameters.size(); ++i) {
    const auto& [container, by_value] = formula.parameters[i];
    if (!by_value) {
      refuse("{} works on one element, so {} cannot be an array", formula.name, container.name);
    }
    const ir::Type given = i < operands.variables ? operands.type : ir::Type::Float64;
    if ((ir::is_complex(given) && !ir::is_complex(container.type)) ||
        (ir::is_float(given) && !ir::is_float(ir::real_type(container.type)))) {
      refuse("parameter {} of {} is {}, but gets {}", container.name, formula.name,
             ir::name(container.type), ir::name(given));
    }
  }
  const auto is_scalar = [](const ir::Container& result) { return result.shape.empty(); };
  if (formula.results.empty() || !std::ranges::all_of(formula.results, is_scalar) ||
      !formula.sizes.empty()) {
    refuse("{} must return a number for each variable that it makes", formula.name);
  }
  for (const ir::Container& result : formula.results) {
    if (ir::is_complex(result.type) && !ir::is_complex(operands.type)) {
      refuse("{} returns a complex number, but the data is {}", formula.name,
             ir::name(operands.type));
    }
  }
}

Expr wavenumber(const Axis& axis, const Expr& mode, ir::Type precision) {
  const Expr with_sign = axis.first_negative() == axis.modes
                             ? mode
                             : select(lt(mode, axis.first_negative()), mode, mode - axis.modes);
  // Only the latest CPUs convert vectors of 64-bit integers.
  const Expr narrow = axis.modes <= INT32_MAX ? cast(ir::Type::Int32, with_sign) : with_sign;
  const Expr wave = cast(precision, narrow) + ir::constant(axis.first_wave(), precision);
  return wave * ir::constant(axis.wave_unit(), precision);
}

/// Puts a formula in maps over part of a room.
///
///     def formula(room: T[slots, A, B], count, place, first, ..., scalars...):
///         for i, j in map[0:count, ...]:
///             at = place + i
///             room[0, at, ...], ... = formula(room[0, at, ...], ..., k(first + i), ...)
class Wrapper {
public:
  Wrapper(ir::Program formula, const Problem& problem, const Operands& operands)
      : program_(std::move(formula)), builder_(program_, "", {}), problem_(&problem),
        operands_(operands) {}

  ir::Program wrap(std::span<const std::size_t> axes, std::size_t leading) {
    const std::vector<ir::Parameter> own = std::exchange(program_.parameters, {});
    declare_room(axes);
    std::vector<Expr> values(leading);
    for (std::size_t variable = 0; variable < operands_.variables; ++variable) {
      values[variable] = element(variable);
    }
    std::vector<dft::Span> loops;
    for (const std::size_t axis : axes) {
      loops.push_back({indices_[loops.size()], integer("count")});
      const Expr mode = integer("first") + loops.back().index;
      if (operands_.is_spectrum) {
        values[operands_.variables + axis] =
            wavenumber(problem_->axes[axis], mode, ir::real_type(operands_.type));
      }
    }
    program_.parameters.insert(program_.parameters.end(), own.begin() + std::ssize(values),
                               own.end());
    ir::Block body = for_one_element(own, values);
    for (const dft::Span& loop : std::views::reverse(loops)) {
      body = builder_.map(loop, std::move(body), {});
    }
    program_.body = std::move(body);
    program_.results.clear();
    program_.requirements.clear();
    program_.returns_tuple = false;
    return program_;
  }

private:
  Expr integer(std::string_view hint) {
    const ir::Container made = builder_.container(hint, ir::Type::Int64);
    program_.parameters.push_back({made, true});
    return ir::symbol(made.name);
  }

  void declare_room(std::span<const std::size_t> axes) {
    room_ = builder_.container("room", operands_.type);
    for (std::size_t d = 0; d <= axes.size(); ++d) {
      room_.shape.push_back(ir::symbol(program_.sizes.emplace_back(builder_.fresh("extent"))));
    }
    program_.parameters.push_back({room_});
    for (std::size_t d = 0; d < axes.size(); ++d) {
      indices_.push_back(ir::symbol(builder_.fresh("i")));
      places_.push_back(integer("place") + indices_.back());
    }
  }

  Expr element(std::size_t variable) const {
    dft::Indices at = places_;
    at.insert(at.begin(), static_cast<std::int64_t>(variable));
    return dft::element(room_, at);
  }

  /// The leading parameters and the results become locals.
  ir::Block for_one_element(std::span<const ir::Parameter> own,
                            std::span<const Expr> values) const {
    ir::Block block{.locals = program_.results};
    ir::Tasklet load;
    ir::Substitution loaded;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const ir::Container& local = block.locals.emplace_back(own[i].container);
      loaded[local.name] = dft::element(local, {});
      load.writes.push_back({loaded[local.name], cast(local.type, values[i])});
    }
    block.nodes.push_back(builder_.node(load));
    ir::Block work = program_.body;
    ir::Tasklet store;
    for (const ir::Container& result : program_.results) {
      store.writes.push_back(
          {element(store.writes.size()), cast(operands_.type, dft::element(result, {}))});
    }
    work.nodes.push_back(builder_.node(store));
    append(block, substitute(behind_requirements(std::move(work)), loaded));
    return block;
  }

  /// What the formula asks of a call, it now asks of each element. Its indices count on that.
  ir::Block behind_requirements(ir::Block work) const {
    for (const auto& [condition, message, where] : std::views::reverse(program_.requirements)) {
      work = {{{ir::Check{condition, message}, where}, {ir::If{condition, work}, where}}};
    }
    return work;
  }

  ir::Program program_;
  dft::Builder builder_;
  const Problem* problem_;
  Operands operands_;
  ir::Container room_;
  dft::Indices indices_;
  dft::Indices places_;
};

} // namespace

Operator::Operator(const Formula& formula, const Problem& problem, const Operands& operands,
                   driver::Target target)
    : type_(operands.type),
      axes_(problem.input.order.end() - problem.rank, problem.input.order.end()) {
  std::vector<ir::Type> leading(operands.variables, type_);
  leading.insert(leading.end(), operands.is_spectrum ? problem.rank : 0, ir::real_type(type_));
  const ir::Program graph = formula(leading);
  check_signature(graph, operands, leading.size());
  name_ = graph.name;
  digest_ = std::hash<std::string>{}(to_string(graph));
  results_ = graph.results.size();
  for (const ir::Parameter& parameter : std::span(graph.parameters).subspan(leading.size())) {
    scalars_.push_back(parameter.container.name);
  }
  const ir::Program program = Wrapper(graph, problem, operands).wrap(axes_, leading.size());
  ir::validate(program);
  driver::Options options{.target = target, .schedule = driver::automatic_schedule()};
  options.machine.threading_cycles = INFINITY; // threads take whole tiles
  kernel_ = driver::compile(program, options);
}

void Operator::apply(const Room& room, const Box& box, const Index& place,
                     std::span<const double> scalars) const {
  Integers shape{room.slots};
  Integers integers;
  for (const std::size_t axis : axes_) {
    shape.push_back(room.shape[axis]);
    integers.push_back(place[axis]);
  }
  for (const std::size_t axis : axes_) {
    integers.insert(integers.end(), {box.shape()[axis], box.begin[axis]});
  }
  std::vector<driver::View> arguments{{.data = room.data,
                                       .type = type_,
                                       .shape = shape,
                                       .on_device = kernel_->device() != nullptr}};
  for (std::int64_t& integer : integers) {
    arguments.push_back({.data = &integer, .type = ir::Type::Int64});
  }
  for (const double& scalar : scalars) {
    arguments.push_back({.data = const_cast<double*>(&scalar), .weak = true});
  }
  kernel_->call(arguments);
}

} // namespace weir::fft::distributed
