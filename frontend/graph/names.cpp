#include "frontend/graph/names.hpp"

#include "ir/traverse.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace weir::frontend {
namespace {

// No identifier holds this character.
constexpr char separator = '#';

std::optional<std::size_t> number_of(std::string_view name) {
  const std::size_t at = name.find(separator);
  if (at == std::string_view::npos) {
    return std::nullopt;
  }
  return std::stoul(std::string(name.substr(at + 1)));
}

std::vector<std::string> provisional_names(const ir::Program& program) {
  std::vector<std::string> names = ir::declared_names(program.setup);
  std::ranges::move(ir::declared_names(program.body), std::back_inserter(names));
  for (const auto* containers : {&program.constants, &program.results}) {
    std::ranges::transform(*containers, std::back_inserter(names), &ir::Container::name);
  }
  std::ranges::sort(names, {}, number_of);
  return names;
}

} // namespace

std::string Names::make(Hint hint) {
  std::string name = fmt::format("{}{}{}", hint.text, separator, hints_.size());
  hint.from_user = hint.from_user && !in_prelude;
  hints_.push_back(std::move(hint));
  return name;
}

bool Names::is_since(std::string_view name, Mark mark) {
  return number_of(name) >= mark;
}

Hint Names::hint(std::string_view name) const {
  const auto number = number_of(name);
  return number ? hints_.at(*number) : users(std::string(name));
}

void Names::improve(std::string_view name, const Hint& hint) {
  if (const auto number = number_of(name); number && !hints_.at(*number).from_user) {
    hints_.at(*number) = {hint.text, hint.from_user && !in_prelude};
  }
}

std::string Names::spell(const ir::Expr& expr) const {
  return ir::to_string(ir::rewrite(expr, [&](const ir::Expr& part) {
    if (part.op() == ir::Op::Memlet) {
      return ir::memlet(hint(part.name()).text, part.type(), part.operands());
    }
    return part.op() == ir::Op::Symbol ? ir::symbol(hint(part.name()).text, part.type()) : part;
  }));
}

ir::Program Names::finalise(ir::Program program) const {
  std::set<std::string> taken(program.sizes.begin(), program.sizes.end());
  for (const ir::Parameter& parameter : program.parameters) {
    taken.insert(parameter.container.name);
  }
  const std::vector<std::string> names = provisional_names(program);
  std::map<std::string, std::string, std::less<>> final_names;
  for (const std::string& name : names) {
    if (const Hint wanted = hint(name); wanted.from_user && taken.insert(wanted.text).second) {
      final_names.emplace(name, wanted.text);
    }
  }
  std::map<std::string, int> last_suffix;
  for (const std::string& name : names) {
    const std::string base = hint(name).text;
    while (!final_names.contains(name)) {
      const int suffix = ++last_suffix[base];
      const std::string candidate = suffix == 1 ? base : fmt::format("{}_{}", base, suffix);
      if (taken.insert(candidate).second) {
        final_names.emplace(name, candidate);
      }
    }
  }
  program.setup = ir::rename(program.setup, final_names);
  program.body = ir::rename(program.body, final_names);
  for (auto* containers : {&program.constants, &program.results}) {
    for (ir::Container& container : *containers) {
      container.name = final_names.at(container.name);
    }
  }
  return program;
}

} // namespace weir::frontend
