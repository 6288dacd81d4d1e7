// What a file's top level defines. Nothing in it is checked until a kernel uses it.
#pragma once

#include "ir/syntax/walk.hpp"

#include <map>

namespace weir::frontend {

namespace syntax = ir::syntax;
using syntax::NameSet;

struct Definition {
  struct Constant {
    const syntax::Expression* value;
    /// Its place in a tuple that is unpacked, outermost first, each with the tuple's length.
    std::vector<std::pair<std::size_t, std::size_t>> path{};
  };
  struct Imported {
    std::string path;
  };
  struct Skipped {};

  std::variant<Skipped, Constant, Imported, const syntax::Function*> kind;
  ir::Location location;
  /// Of its statement in the file.
  std::size_t position = 0;
  /// A line where skipped code may change its elements, or 0.
  int changed_at = 0;
};

class Module {
public:
  static constexpr std::size_t end = SIZE_MAX;

  explicit Module(const ir::SourceFile& source);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  ~Module() = default;

  const std::shared_ptr<const ir::SourceFile>& source() const { return tree_.source; }

  /// The last definition before the statement at this position, else null.
  const Definition* find(std::string_view name, std::size_t position = end) const;
  /// Whether only `if __name__ == "__main__":` defines the name.
  bool is_script_name(std::string_view name) const { return script_names_.contains(name); }
  /// Where in the library a name that the file does not define comes from, if anywhere.
  std::optional<std::string> library_path(const std::string& name) const;

  bool is_program_decorator(const syntax::Expression& decorator) const;
  /// The function with this name or, for an empty one, the only one that can be meant.
  const Definition& entry(std::string_view name) const;

private:
  void define(const std::string& name, Definition definition);
  void add(const syntax::Statement& statement, std::size_t position);
  void add_constant(const syntax::Expression& target, Definition definition);
  void add_imports(const syntax::Import& imported, const Definition& definition);
  void note_changes(const syntax::Statement& statement);
  void note_change(const syntax::Expression& place);
  std::string path_of(const syntax::Expression& expression) const;
  std::vector<std::string> candidates(const std::vector<std::string>& functions) const;

  syntax::Module tree_;
  std::map<std::string, std::vector<Definition>, std::less<>> definitions_;
  std::vector<std::string> starred_;
  NameSet script_names_;
};

/// The path by which the library knows an imported one: `dace.map` is `weir.map`.
std::string canonical_path(const std::string& path);

} // namespace weir::frontend
