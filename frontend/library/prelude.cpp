#include "frontend/library/prelude.hpp"

#include "ir/syntax/parser.hpp"

#include <algorithm>

namespace weir::frontend {
namespace {

namespace syntax = ir::syntax;

constexpr std::string_view file_name = "<prelude>";

bool takes_array(const syntax::Expression& annotation) {
  return annotation.text == "Array" || (annotation.kind == syntax::Expression::Kind::Binary &&
                                        std::ranges::any_of(annotation.operands, takes_array));
}

Outcome run(const syntax::Function& function, const Call& call) {
  Arguments arguments;
  for (std::size_t i = 0; i < function.parameters.size(); ++i) {
    const syntax::Parameter& parameter = function.parameters[i];
    if (call.has(i) || call.written_none.contains(i)) {
      const bool converts =
          call.has(i) && parameter.annotation && takes_array(*parameter.annotation);
      arguments.values.push_back(converts ? call.tensor(i) : call.arguments[i]);
      arguments.keywords.push_back(parameter.name);
    }
  }
  return call.invoke(Closure{&function}, std::move(arguments));
}

struct Prelude {
  std::vector<syntax::Module> files;
  Library library;

  Prelude() {
    for (const auto& [path, text] : prelude_files()) {
      std::string module(path.substr(0, path.rfind('/') + 1));
      std::ranges::replace(module, '/', '.');
      files.push_back(syntax::parse_module({std::string(file_name), std::string(text)}));
      for (const syntax::Statement& statement : files.back().body) {
        if (const auto* function = std::get_if<syntax::Function>(&statement.kind)) {
          const auto body = [function](const Call& call) { return run(*function, call); };
          library.add((function->name.starts_with('_') ? "numpy." : module) + function->name,
                      Library::Function{function->parameters, body});
        }
      }
    }
  }
};

} // namespace

const Library& prelude() {
  static const Prelude instance;
  return instance.library;
}

bool is_in_prelude(const syntax::Function& function) {
  const auto& file = function.body.front().location.file;
  return file != nullptr && file->name == file_name;
}

std::string path_in_prelude(std::string_view name) {
  return name == "np" ? "numpy"
                      : fmt::format("{}.{}", name.starts_with('_') ? "numpy" : "builtins", name);
}

} // namespace weir::frontend
