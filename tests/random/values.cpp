#include "tests/random/values.hpp"

#include "ir/op.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace weir::test {
namespace {

using ir::Type;

constexpr int most_dimensions = 3;

std::string conversion(Type type, const std::string& value) {
  return fmt::format("{}({})", name(type), value);
}

std::string converted(const Place& place, Type type) {
  if (is_complex(place.type) && !is_complex(type)) {
    return converted({fmt::format("({0}.real - {0}.imag)", place.text), real_type(place.type)},
                     type);
  }
  if (type == Type::Bool && place.type != type) {
    return fmt::format("({} > 0)", place.text);
  }
  return place.type == type ? place.text : conversion(type, place.text);
}

} // namespace

int Values::spare_dimensions(const Axes& axes) const {
  return most_dimensions - static_cast<int>(scope_->indices().size() + axes.size());
}

std::string Values::leaf(Type type, const Axes& axes) {
  Axes broadcast = axes;
  for (Axis& axis : broadcast) {
    axis = random_->chance(20) ? Axis{} : axis;
  }
  const std::optional<Type> wanted = scope_->quirk() ? std::nullopt : std::optional(type);
  return converted(scope_->place(reading, broadcast, wanted), type);
}

std::string Values::exact(Type type, const Axes& axes, int depth) {
  if (type == Type::Bool && depth > 0) {
    return truth(axes, depth - 1);
  }
  if (depth == 0 || random_->chance(20)) {
    return leaf(type, axes);
  }
  return scope_->quirk() || random_->chance(10) ? special(type, axes, depth - 1)
                                                : arithmetic(type, axes, depth - 1);
}

std::string Values::operand(Type type, const Axes& axes, int depth) {
  if (type == Type::Bool || random_->chance(75)) {
    const Type other = scope_->any_type();
    return exact(promote(other, type) == type ? other : type, axes, depth);
  }
  if (!scope_->indices().empty() && random_->chance(30)) {
    return random_->pick(scope_->indices()).name;
  }
  const std::string suffix = is_complex(type) ? "j" : ".0";
  return concat({std::to_string(random_->between(0, 3)),
                 !is_integer(type) && random_->chance(50) ? suffix : ""});
}

std::string Values::whole(Type type, const Axes& axes) {
  return concat({"(", scope_->place(reading, axes, type).text,
                 type == Type::Bool ? " ^ " : random_->pick({" + ", " - ", " * "}),
                 operand(type, axes, 1), ")"});
}

std::string Values::truth(const Axes& axes, int depth) {
  if (depth > 0 && random_->chance(30)) {
    const std::string symbol = axes.empty() ? random_->pick({" and ", " or ", " and not ", " ^ "})
                                            : random_->pick({" & ", " | ", " ^ "});
    return concat({"(", truth(axes, depth - 1), symbol, truth(axes, depth - 1), ")"});
  }
  const std::string symbol = random_->pick({" < ", " <= ", " > ", " >= ", " == ", " != "});
  if (!scope_->indices().empty() && random_->chance(35)) {
    const std::vector<Index> indices = scope_->indices();
    return concat(
        {"(", random_->pick(indices).name, random_->pick({"", "", " % 2", " + 2"}), symbol,
         random_->pick<std::string>({"1", scope_->any_size(), indices.front().name}), ")"});
  }
  const Type compared = real_type(scope_->any_type());
  return concat({"(", leaf(compared, axes), symbol, operand(compared, axes, 0), ")"});
}

std::string Values::arithmetic(Type type, const Axes& axes, int depth) {
  return concat({"(", exact(type, axes, depth), random_->pick({" + ", " + ", " - ", " * "}),
                 operand(type, axes, depth), ")"});
}

std::string Values::special(Type type, const Axes& axes, int depth) {
  if (axes.empty() && random_->chance(20)) {
    return concat({"(", exact(type, axes, depth), " if ", truth(axes, 0), " else ",
                   exact(type, axes, depth), ")"});
  }
  if (spare_dimensions(axes) > 0 && random_->chance(25)) {
    Axes wider = axes;
    const std::size_t axis = random_->below(axes.size() + 1);
    wider.insert(wider.begin() + static_cast<std::ptrdiff_t>(axis), {scope_->any_size()});
    return reduction(whole(type, wider), type, axis);
  }
  std::vector<std::string> forms{"(-{0})", "({0} ** 2)"};
  if (is_complex(type)) {
    forms.insert(forms.end(), {"np.conj({0})", "({0} * 1j)", "({0} * (1 - 2j))"});
  } else {
    forms.insert(forms.end(), {"np.minimum({0}, {1})", "np.maximum({0}, {1})", "abs({0})",
                               "({0} // 2)", "({0} % 3)"});
  }
  if (is_integer(type)) {
    forms.insert(forms.end(), {"({0} // {1})", "({0} % {1})", "({0} & {1})", "({0} | {1})",
                               "({0} ^ {1})", "(~{0})", "({0} << {1})", "({0} >> {1})"});
  }
  const std::string form = random_->pick(forms);
  const std::string first = exact(type, axes, depth);
  const bool is_binary = form.find("{1}") != std::string::npos;
  return fmt::format(fmt::runtime(form), first, is_binary ? operand(type, axes, depth) : "");
}

std::string Values::reduction(const std::string& source, Type type, std::size_t axis) {
  std::vector<std::string> functions{"sum", "sum", "sum"};
  if (!is_complex(type)) {
    functions.insert(functions.end(), {"min", "max"});
  }
  if (is_integer(type)) {
    functions.emplace_back("prod");
  }
  const std::string call =
      fmt::format("np.{}({}, axis={})", random_->pick(functions), source, axis);
  return is_float(real_type(type)) ? call : conversion(type, call); // NumPy widens integers
}

std::string Values::factor(Type type, const Axes& axes) {
  if (is_integer(type)) {
    return concat({"(", exact(type, axes, 1), " | 1)"});
  }
  return concat(
      {"(1 + ", conversion(type, truth(axes, 0)), is_complex(type) ? " * (-1 + 1j))" : " * -2)"});
}

/// Within (-1, 1), and if complex then off both axes, where functions have their branch cuts.
std::string Values::small(Type type, const Axes& axes) {
  if (is_complex(type)) {
    return concat(
        {"(", small(real_type(type), axes), " + ", small(real_type(type), axes), " * 1j)"});
  }
  return concat({"(", exact(type, axes, 1), " % 6 * 0.25 - 0.625)"});
}

std::string Values::approximate(Type type, const Axes& axes) {
  if (random_->chance(20)) {
    return concat({small(type, axes), " / ", small(type, axes)});
  }
  std::vector<ir::OpInfo> functions;
  std::ranges::copy_if(ir::operations(), std::back_inserter(functions), [&](const ir::OpInfo& row) {
    const bool numpy_has_it = row.op != ir::Op::Erf && row.op != ir::Op::Erfc;
    return (row.op >= ir::Op::Sqrt || row.op == ir::Op::Abs) && numpy_has_it &&
           accepts(row.op, type);
  });
  const ir::OpInfo function = random_->pick(functions);
  return concat({"np.", std::string(function.name), "(", small(type, axes),
                 function.arity == 2 ? ", " + small(type, axes) : "", ")"});
}

} // namespace weir::test
