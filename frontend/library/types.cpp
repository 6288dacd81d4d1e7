// Types, their limits, and what weir adds to annotations.
#include "frontend/arrays/arithmetic.hpp"
#include "frontend/arrays/promotion.hpp"
#include "frontend/library/library.hpp"
#include "ir/syntax/lexer.hpp"

#include <array>
#include <limits>

namespace weir::frontend {
namespace {

constexpr std::array<std::pair<const char*, Type>, 11> other_names{{
    {"bool_", Type::Bool},
    {"intc", Type::Int32},
    {"int_", Type::Int64},
    {"intp", Type::Int64},
    {"uintc", Type::UInt32},
    {"uint", Type::UInt64},
    {"uintp", Type::UInt64},
    {"single", Type::Float32},
    {"double", Type::Float64},
    {"csingle", Type::Complex64},
    {"cdouble", Type::Complex128},
}};

std::string limits_path(Type type) {
  return fmt::format("numpy.{}info({})", ir::is_integer(type) ? 'i' : 'f', ir::name(type));
}

template <class Real>
void add_float_limits(Library& library, Type type) {
  using Limits = std::numeric_limits<Real>;
  for (const auto& [name, value] : {std::pair{".eps", Limits::epsilon()},
                                    {".max", Limits::max()},
                                    {".min", Limits::lowest()},
                                    {".tiny", Limits::min()}}) {
    library.add(limits_path(type) + name, Tensor{ir::constant(value, type)});
  }
}

void add_integer_limits(Library& library, Type type) {
  library.add(limits_path(type) + ".max", python_integer(highest(type)));
  library.add(limits_path(type) + ".min", python_integer(lowest(type)));
}

Outcome limits_of(const Call& call) {
  return Member{limits_path(ir::real_type(call.type(0).value_or(Type::Float64)))};
}

Outcome result_type(const Call& call) {
  std::vector<Tensor> operands;
  for (const Value& item : as_items(call.arguments[0])) {
    const auto* type = item.as<DataType>();
    operands.push_back(type != nullptr ? Tensor{ir::constant(0, type->type)}
                                       : as_tensor(call.builder, item));
  }
  return DataType{common_type(operands)};
}

DataType array_type(const Call& call) {
  const auto* type = call.arguments[0].as<DataType>();
  if (type == nullptr || !type->shape) {
    call.builder.fail("a layout applies to an array type, such as `complex128[N, M]`");
  }
  return *type;
}

Library::Body with_layout(ir::ComplexLayout layout) {
  return [layout](const Call& call) {
    DataType type = array_type(call);
    if (!ir::is_complex(type.type)) {
      call.builder.fail("this layout needs a complex type, but this is {}", ir::name(type.type));
    }
    type.layout.complex = layout;
    return type;
  };
}

Outcome strided(const Call& call) {
  DataType type = array_type(call);
  type.layout.strided = true;
  return type;
}

Outcome symbol(const Call& call) {
  const auto* name = call.arguments[0].as<Text>();
  if (name == nullptr || !ir::syntax::is_identifier(name->text)) {
    call.builder.fail("a symbol needs a name, as in `N = weir.symbol(\"N\")`");
  }
  if (!ir::is_integer(call.type(1).value_or(Type::Int64))) {
    call.builder.fail("a symbol is a size, so it is an integer; pass other numbers as parameters");
  }
  return SizeName{name->text};
}

/// `complex(re, im)`.
Tensor from_parts(Builder& builder, const std::vector<Tensor>& parts) {
  const Type type = common_type(parts) == Type::Float32 ? Type::Float32 : Type::Float64;
  return elementwise(builder, parts, [&](const std::vector<Tensor>& elements) {
    return ir::apply(Op::Complex,
                     {convert(builder, elements[0], type), convert(builder, elements[1], type)});
  });
}

Tensor parse_float(const Builder& builder, const std::string& text) {
  const bool negative = text.starts_with('-');
  const std::string word = text.substr(negative || text.starts_with('+') ? 1 : 0);
  if (word != "inf" && word != "infinity" && word != "nan") {
    builder.fail("the only strings that convert to numbers are \"inf\", \"-inf\" and \"nan\"");
  }
  using Limits = std::numeric_limits<double>;
  const double value = word == "nan" ? Limits::quiet_NaN() : Limits::infinity();
  return weak(ir::constant(negative ? -value : value, Type::Float64));
}

} // namespace

Value call_type(Builder& builder, const DataType& type, const Arguments& arguments) {
  const std::size_t most = ir::is_complex(type.type) ? 2 : 1;
  if (type.shape || !arguments.keywords.empty() || arguments.values.size() > most) {
    builder.fail("a type converts one value, as in `{}(x)`", ir::name(type.type));
  }
  std::vector<Tensor> parts;
  for (const Value& value : arguments.values) {
    const auto* text = ir::is_float(type.type) ? value.as<Text>() : nullptr;
    parts.push_back(text != nullptr ? parse_float(builder, text->text) : as_tensor(builder, value));
  }
  Tensor source = parts.empty() ? weak(0) : parts.front();
  source = parts.size() == 2 ? from_parts(builder, parts) : source;
  if (type.weak && source.rank() > 0) {
    builder.fail("Python's own types convert only numbers; write `.astype({})`",
                 ir::name(type.type));
  }
  Tensor result = astype(builder, source, type.type);
  result.kind = type.weak ? Tensor::Kind::Weak : result.kind;
  return result;
}

void add_types(Library& library) {
  for (int code = 0; code <= static_cast<int>(Type::Complex128); ++code) {
    const auto type = static_cast<Type>(code);
    for (const char* module : {"numpy", "weir", "builtins"}) {
      library.add(fmt::format("{}.{}", module, ir::name(type)), DataType{type});
    }
    if (ir::is_integer(type)) {
      add_integer_limits(library, type);
    }
  }
  for (const auto& [name, type] : other_names) {
    library.add(fmt::format("numpy.{}", name), DataType{type});
  }
  library.alias("weir.bool_", "weir.bool");
  library.add("builtins.bool", DataType{Type::Bool, true});
  library.add("builtins.int", DataType{Type::Int64, true});
  library.add("builtins.float", DataType{Type::Float64, true});
  library.add("builtins.complex", DataType{Type::Complex128, true});

  add_float_limits<float>(library, Type::Float32);
  add_float_limits<double>(library, Type::Float64);
  library.add("numpy.dtype", "dtype",
              [](const Call& call) { return DataType{call.type(0).value_or(Type::Float64)}; });
  library.add("numpy.result_type", "operands...", result_type);
  library.alias("numpy.promote_types", "numpy.result_type");
  library.add("numpy.finfo", "dtype", limits_of);
  library.add("numpy.iinfo", "dtype", limits_of);

  library.add("weir.planar", "type", with_layout(ir::ComplexLayout::Planar));
  library.add("weir.split", "type", with_layout(ir::ComplexLayout::Split));
  library.add("weir.strided", "type", strided);
  library.add("weir.symbol", "name dtype? * positive? nonnegative? integer?", symbol);
}

} // namespace weir::frontend
