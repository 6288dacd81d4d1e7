#include "tests/random/kernels.hpp"

#include "tests/random/values.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>

namespace weir::test {
namespace {

using ir::Type;
using Strings = std::vector<std::string>;

std::string subscript(const std::string& name, const std::vector<Index>& indices) {
  Strings names;
  for (const Index& index : indices) {
    names.push_back(index.name);
  }
  return fmt::format("{}[{}]", name, fmt::join(names, ", "));
}

Strings texts_of(const std::vector<Extent>& shape) {
  Strings texts;
  for (const Extent& extent : shape) {
    texts.push_back(to_string(extent));
  }
  return texts;
}

template <class Sized>
std::vector<Extent> shape_of(const std::vector<Sized>& dimensions) {
  std::vector<Extent> shape;
  shape.reserve(dimensions.size());
  for (const Sized& each : dimensions) {
    shape.push_back({each.size});
  }
  return shape;
}

/// The head of a loop, with one range for each index.
struct Nest {
  std::vector<Index> indices{};
  std::vector<Strings> ranges{};
};

class Generator {
public:
  explicit Generator(std::uint64_t seed) : random_(seed) {}

  RandomKernel kernel() {
    statements(random_.between(1, 3));
    if (random_.chance(10)) {
      transform();
    }
    if (random_.chance(15)) {
      const Type type = scope_.any_type();
      line("return " + (random_.chance(50) ? values_.exact(type) : values_.whole(type, axes(1))));
    }
    RandomKernel result;
    for (const char* size : {"N", "M", "K"}) {
      result.source += random_.chance(15)
                           ? fmt::format("{} = {}\n", size, random_.pick({3, 4, 5, 8, 9, 16}))
                           : fmt::format("{0} = weir.symbol(\"{0}\")\n", size);
    }
    Strings parameters;
    for (const Variable& parameter : scope_.parameters()) {
      parameters.push_back(fmt::format("{}: {}", parameter.name, annotation(parameter)));
      if (parameter.kind == Variable::Kind::Approximate) {
        result.approximate.insert(parameter.name);
      }
    }
    result.source += fmt::format("def kernel({}):\n{}", fmt::join(parameters, ", "), body_);
    return result;
  }

private:
  std::string annotation(const Variable& parameter) {
    std::string text(name(parameter.type));
    if (parameter.shape.empty()) {
      return text;
    }
    text += fmt::format("[{}]", fmt::join(texts_of(parameter.shape), ", "));
    if (is_complex(parameter.type) && random_.chance(40)) {
      return fmt::format("weir.{}({})", random_.pick({"planar", "split"}), text);
    }
    return scope_.quirk() && random_.chance(40) ? fmt::format("weir.strided({})", text) : text;
  }

  void line(const std::string& code) { body_ += fmt::format("{:{}}{}\n", "", 4 * depth_, code); }

  void suite(const std::string& header, const std::function<void()>& contents,
             const std::vector<Index>& indices = {}, bool is_map = false) {
    line(header);
    ++depth_;
    scope_.open(indices, is_map);
    contents();
    scope_.close();
    --depth_;
  }

  void statements(int count) {
    for (int done = 0; done < count; ++done) {
      statement();
    }
    while (const std::optional<Variable> local = scope_.unread_local()) {
      consume(*local);
    }
  }

  void few_statements() { statements(random_.pick({1, 1, 1, 2, 2, 3})); }

  void statement() {
    using Form = void (Generator::*)();
    std::vector<Form> forms;
    const auto offer = [&](Form form, int weight) { forms.insert(forms.end(), weight, form); };
    const bool is_outside = scope_.indices().empty();
    offer(&Generator::element_write, is_outside ? 1 : 14);
    offer(&Generator::scalar, is_outside ? 1 : 3);
    offer(&Generator::push, streams_.empty() ? 0 : 8);
    offer(&Generator::atomic, scope_.quirk() ? 2 : 0);
    if (depth_ < 5 && --budget_ > 0) {
      offer(&Generator::stream, scope_.quirk() ? 4 : 0);
      offer(&Generator::branch, scope_.quirk() ? 6 : 1);
      offer(&Generator::while_loop, scope_.quirk() ? 1 : 0);
      if (values_.spare_dimensions({}) > 0) {
        offer(&Generator::map, is_outside ? 8 : 3);
        offer(&Generator::range_loop, 3);
        offer(&Generator::slice_write, is_outside ? 4 : 2);
        offer(&Generator::temporary, is_outside ? 6 : 2);
      }
      if (values_.spare_dimensions({}) > 1) {
        offer(&Generator::custom_reduction, scope_.quirk() ? 2 : 0);
      }
      offer(&Generator::contraction, is_outside ? 2 : 0);
    }
    (this->*random_.pick(forms))();
  }

  // Writes.

  Axes axes(int most, bool may_cut = false) {
    Axes result(random_.between(1, std::min(most, values_.spare_dimensions({}))));
    for (Axis& axis : result) {
      axis.size = scope_.any_size();
      axis.trim = may_cut && scope_.quirk() ? random_.between(1, 2) : 0;
      axis.step = may_cut && scope_.quirk() ? random_.between(1, 3) : 1;
    }
    return result;
  }

  Use any_use(Type type, bool is_element) {
    Strings uses{storing, storing, storing};
    if (type != Type::Bool) {
      uses.insert(uses.end(), {"+", "+", "+", "*"});
    }
    if (!is_float(real_type(type))) {
      uses.emplace_back(random_.pick({"&", "|", "^"}));
    }
    if (is_element && !is_complex(type)) {
      uses.emplace_back(random_.pick({"min", "max", "min", "max", "= 1"}));
    }
    return random_.pick(uses);
  }

  void write(const Place& target, const Use& use, const std::string& value) {
    if (use == "min" || use == "max") {
      line(fmt::format("{0} = {1}({0}, {2})", target.text, use, value));
    } else if (use == "+") {
      line(fmt::format(fmt::runtime(random_.pick({"{0} += {1}", "{0} += {1}", "{0} -= {1}"})),
                       target.text, value));
    } else {
      line(fmt::format("{} {}= {}", target.text, use == storing ? "" : use, value));
    }
  }

  void any_write(const Axes& shape) {
    const Type type = scope_.any_type();
    if (is_float(real_type(type)) && random_.chance(12)) {
      const Use use = random_.pick<Use>({storing, "+"});
      const Place target = scope_.place(use, shape, type, Variable::Kind::Approximate);
      write(target, use, values_.approximate(type, shape));
      return;
    }
    const Use use = any_use(type, shape.empty());
    const Place target = scope_.place(use, shape, type);
    if (use == "= 1") {
      line(fmt::format("{} = {}(1)", target.text, name(type)));
    } else {
      write(target, use, use == "*" ? values_.factor(type, shape) : values_.exact(type, shape));
    }
  }

  void element_write() { any_write({}); }
  void slice_write() { any_write(axes(3, true)); }

  void custom_reduction() {
    const Type type = number_type();
    const Axes source{{scope_.any_size()}, {scope_.any_size()}};
    const std::size_t axis = random_.below(2);
    const Place target = scope_.place(storing, {source[1 - axis]}, type);
    const std::string input =
        random_.chance(50) ? values_.whole(type, source) : scope_.place(reading, source, type).text;
    const bool wraps = is_integer(type);
    line(fmt::format("weir.reduce(lambda a, b: a + b + {}, {}, {}, axis={}, identity={})",
                     wraps ? "a * b" : "1", input, target.text, axis, wraps ? 0 : -1));
  }

  /// A transform or a convolution of a fixed length, which pads or cuts its input. Its operands
  /// are kept small and its result is shifted from zero, or rounding would be all there is to see.
  void transform() {
    const Type real = random_.pick({Type::Float32, Type::Float64});
    const bool is_real = random_.chance(40);
    const int length = random_.pick({1, 2, 3, 4, 6, 8, 15, 16});
    const auto call = [&](const char* direction, const std::string& input) {
      return fmt::format("np.fft.{}{}fft({}, {})", direction, is_real ? "r" : "", input, length);
    };
    const auto line_of_batch = [&](const Axes& batch) {
      Axes shape = batch;
      shape.push_back({scope_.any_size()});
      const std::string input = values_.whole(is_real ? real : complex_type(real), shape);
      std::string value = call("", fmt::format("np.where(abs({0}) < 15.5, {0}, 1)", input));
      if (random_.chance(50)) {
        value = call("i", concat({value, " * (", values_.exact(real), " % 5 - 2)"}));
      }
      const Place target =
          scope_.place(storing, batch, complex_type(real), Variable::Kind::Approximate);
      write(target, storing,
            fmt::format("{}[..., {}] + 0.375", value, random_.between(0, length / 2)));
    };
    if (random_.chance(30)) {
      loop(any_nest(1), random_.chance(70), [&] { line_of_batch({}); });
    } else {
      line_of_batch(axes(1, true));
    }
  }

  Type number_type() {
    const Type type = scope_.any_type();
    return type == Type::Bool ? Type::Int32 : type;
  }

  // Locals.

  void scalar() {
    const Type type = scope_.any_type();
    const std::string local = scope_.fresh_name("s");
    line(fmt::format("{} = {}", local, values_.exact(type)));
    scope_.declare(local, type, {});
  }

  void temporary() {
    const Type type = scope_.any_type();
    const std::string local = scope_.fresh_name("T");
    const Axes shape = axes(3);
    const auto allocate = [&](const char* function) {
      line(fmt::format("{} = np.{}(({},), dtype={})", local, function,
                       fmt::join(texts_of(shape_of(shape)), ", "), name(type)));
    };
    if (random_.chance(40)) {
      line(fmt::format("{} = {}", local, values_.whole(type, shape)));
    } else if (random_.chance(65)) {
      allocate("empty");
      const Nest nest = full_nest(shape_of(shape));
      loop(nest, true, [&] {
        line(fmt::format("{} = {}", subscript(local, nest.indices), values_.exact(type)));
      });
    } else {
      allocate(random_.pick({"zeros", "ones"}));
    }
    scope_.declare(local, type, shape_of(shape));
    if (random_.chance(30)) {
      loop(full_nest(shape_of(shape)), true, [&] { few_statements(); });
    }
  }

  /// Makes a local count towards the results: as it is, or reduced.
  void consume(const Variable& local) {
    Axes shape;
    for (const Extent& extent : local.shape) {
      shape.push_back({extent.size});
    }
    std::string value = scope_.place_in(local.name, reading, shape).value().text;
    if (!shape.empty() && local.type != Type::Bool && random_.chance(60)) {
      const std::size_t axis = random_.chance(50) ? shape.size() - 1 : random_.below(shape.size());
      shape.erase(shape.begin() + static_cast<std::ptrdiff_t>(axis));
      value = values_.reduction(value, local.type, axis);
    }
    const Use use = local.type != Type::Bool && random_.chance(30) ? "+" : storing;
    write(scope_.place(use, shape, local.type), use, value);
  }

  // Streams and atomic operations, in forms whose results no order changes.

  void stream() {
    const Variable made{scope_.fresh_name("S"),
                        scope_.any_type(),
                        {},
                        Variable::Kind::Local,
                        scope_.in_map() ? 1U : 0U};
    line(fmt::format("{} = weir.stream({})", made.name, name(made.type)));
    streams_.push_back(made);
    few_statements();
    if (values_.spare_dimensions({}) > 0) {
      const bool is_map = random_.chance(70);
      loop(any_nest(is_map ? 2 : 1), is_map, [&] {
        statements(random_.between(0, 1));
        suite(fmt::format("if {}:", values_.condition()), [&] { push(); });
      });
    }
    streams_.pop_back();
    random_.chance(60) ? consume_stream(made) : drain(made);
  }

  void push() {
    const Variable target = random_.pick(streams_);
    const bool is_array = values_.spare_dimensions({}) > 0 && random_.chance(15);
    line(fmt::format("{}.push({})", target.name,
                     is_array ? values_.whole(target.type, axes(1)) : values_.exact(target.type)));
  }

  void accumulate(ir::Type type, const std::string& value) {
    const Use use = type == Type::Bool ? "^" : "+";
    write(scope_.place(use, {}, type), use, value);
  }

  void consume_stream(const Variable& source) {
    const std::string item = scope_.fresh_name("v");
    const auto body = [&] {
      accumulate(source.type, item);
      if (is_integer(source.type) && random_.chance(50)) {
        suite(fmt::format("if 1 < {} < 20:", item),
              [&] { line(fmt::format("{}.push({} // 2)", source.name, item)); });
      }
      if (!streams_.empty() && random_.chance(50)) {
        push();
      }
    };
    suite(fmt::format("for {} in weir.consume({}):", item, source.name), body, {}, true);
  }

  void drain(const Variable& source) {
    const std::string room = scope_.fresh_name("T");
    const std::string count = scope_.fresh_name("n");
    line(fmt::format("{} = np.zeros({}, {})", room, random_.pick({40, 600}), name(source.type)));
    line(fmt::format("{} = {}.drain({})", count, source.name, room));
    accumulate(Type::Int64, count);
    if (source.type != Type::Bool) {
      accumulate(source.type, fmt::format("{}(np.sum({}[:{}]))", name(source.type), room, count));
    }
  }

  void atomic() {
    const Type type = real_type(number_type());
    const Use use = random_.pick({"atomic_add", "atomic_min", "atomic_cas"});
    const Place target = scope_.place(use, {}, type);
    if (!target.text.ends_with(']')) {
      line("pass");
      return;
    }
    const bool swaps = use == "atomic_cas";
    const std::string call =
        fmt::format("weir.{}({}, {})", use, target.text, swaps ? "1, 2" : values_.exact(type));
    if (!scope_.in_map()) {
      accumulate(type, call);
    } else if (swaps && !streams_.empty() && streams_.front().maps_around == 0) {
      suite(fmt::format("if {} == 1:", call), [&] { line(streams_.front().name + ".push(1)"); });
    } else {
      line(call);
    }
  }

  // Control flow.

  Nest full_nest(const std::vector<Extent>& shape) {
    Nest nest;
    for (const Extent& extent : shape) {
      nest.indices.push_back({scope_.fresh_name("i"), extent.size});
      nest.ranges.push_back({"0", extent.size});
    }
    return nest;
  }

  /// Makes a whole range into a part of it, which may depend on the `outer` indices.
  void narrow(Index& index, Strings& range, const std::vector<Index>& outer) {
    const std::string& size = index.size;
    const std::string other = outer.empty() ? "2" : random_.pick(outer).name;
    const bool is_triangle = !outer.empty() && outer.back().size == size;
    switch (random_.between(0, 5)) {
    case 0:
      index.margin = 1;
      index.end_margin = random_.between(0, 1);
      range = {"1", to_string({size, -index.end_margin})};
      break;
    case 1:
      range = {std::to_string(random_.between(0, 1)), size, std::to_string(random_.between(2, 3))};
      break;
    case 2:
      range = {size + " - 1", "-1", std::to_string(-random_.between(1, 2))};
      break;
    case 3:
      range = {other + random_.pick({"", " + 1"}), size};
      break;
    case 4:
      range = {"0",
               is_triangle ? outer.back().name + " + 1" : fmt::format("min({}, {})", other, size)};
      break;
    default:
      range = {"0",
               fmt::format("min(int({}), {})", scope_.place(reading, {}, Type::Int32).text, size)};
    }
  }

  Nest any_nest(int most) {
    Nest nest = full_nest(shape_of(axes(most)));
    for (std::size_t at = 0; at < nest.indices.size(); ++at) {
      if (scope_.quirk()) {
        narrow(nest.indices[at], nest.ranges[at], scope_.indices());
      }
    }
    return nest;
  }

  void loop(const Nest& nest, bool is_map, const std::function<void()>& contents) {
    Strings names;
    Strings ranges;
    for (std::size_t at = 0; at < nest.indices.size(); ++at) {
      names.push_back(nest.indices[at].name);
      ranges.push_back(fmt::to_string(fmt::join(nest.ranges[at], is_map ? ":" : ", ")));
    }
    suite(fmt::format(fmt::runtime(is_map ? "for {} in map[{}]:" : "for {} in range({}):"),
                      fmt::join(names, ", "), fmt::join(ranges, ", ")),
          contents, nest.indices, is_map);
  }

  void statements_with_jump(const char* jump) {
    if (!scope_.quirk() || random_.chance(50)) {
      few_statements();
      return;
    }
    statements(random_.between(0, 1));
    suite(fmt::format("if {}:", values_.condition()), [&] { line(jump); });
    statements(1);
  }

  void map() {
    loop(any_nest(3), true, [&] { statements_with_jump("continue"); });
  }

  void range_loop() {
    loop(any_nest(1), false, [&] { statements_with_jump(random_.pick({"break", "continue"})); });
  }

  void while_loop() {
    const std::string counter = scope_.fresh_name("w");
    line(counter + " = 0");
    suite(fmt::format("while {} < 3 and {}:", counter, values_.condition()), [&] {
      line(counter + " += 1");
      statements_with_jump(random_.pick({"break", "continue"}));
    });
  }

  void branch() {
    suite(fmt::format("if {}:", values_.condition()), [&] { few_statements(); });
    if (random_.chance(40)) {
      suite("else:", [&] { statements(1); });
    }
  }

  /// A product of matrices, or of a matrix and a vector, in any order and any semiring.
  void contraction() {
    const Type type = number_type();
    const Nest nest = full_nest(random_.shuffled<Extent>({{"N"}, {"M"}, {"K"}}));
    const Use use = is_complex(type) || random_.chance(80) ? "+" : random_.pick({"min", "max"});
    loop(nest, true, [&] {
      const std::vector<Index> roles = random_.shuffled(nest.indices);
      const auto element = [&](const Use& how, std::size_t first, std::size_t second) {
        std::vector<Index> at = random_.shuffled<Index>({roles[first], roles[second]});
        if (scope_.quirk()) {
          at = random_.chance(50) ? std::vector{at.front()} : roles;
        }
        return scope_.new_element(how, type, at);
      };
      const Place target = element(use, 0, 1);
      write(target, use,
            concat({random_.chance(20) ? "2 * " : "", element(reading, 0, 2).text,
                    use == "+" ? " * " : " + ", element(reading, 2, 1).text}));
    });
  }

  Random random_;
  Scope scope_{random_};
  Values values_{random_, scope_};
  /// Those that may be pushed to, outermost first.
  std::vector<Variable> streams_;
  std::string body_;
  int depth_ = 1;
  int budget_ = 10; // compound statements
};

} // namespace

RandomKernel random_kernel(std::uint64_t seed) {
  return Generator(seed).kernel();
}

} // namespace weir::test
