// Reading a step's arguments, and finding what they name. Every failure is a Refusal.
#pragma once

#include "ir/cursor.hpp"
#include "transforms/step.hpp"

#include <fmt/format.h>

namespace weir::transforms {

/// Throws a Refusal with this reason. `apply` adds the call's text and place.
template <class... Values>
[[noreturn]] void refuse(fmt::format_string<Values...> reason, Values&&... values) {
  throw Refusal(fmt::format(reason, std::forward<Values>(values)...));
}

/// A call's arguments: its subjects by position, and its options by keyword.
class Arguments {
public:
  using Names = std::initializer_list<std::string_view>;

  /// A subject spelled "*loops" takes all the positional arguments, as the tuple "loops".
  Arguments(const Call& call, Names subjects, Names options = {});

  bool has(std::string_view parameter) const { return values_.contains(parameter); }

  // Each refuses an argument that is missing or of another type. One item counts as a tuple, and
  // no tuple is empty.
  std::string name(std::string_view parameter) const;
  std::int64_t integer(std::string_view parameter) const;
  /// All different.
  std::vector<std::string> names(std::string_view parameter) const;
  std::vector<std::int64_t> integers(std::string_view parameter) const;
  /// The position in `options` of the name given.
  std::size_t choice(std::string_view parameter, const std::vector<std::string>& options) const;

  /// For something that the step creates: `name=`, which must be free, or else a fresh name.
  std::string new_name(const ir::Program& program, std::string_view base) const;

private:
  const Value& value(std::string_view parameter) const;

  std::map<std::string, Value, std::less<>> values_;
};

/// Refuses a name that the program declares already.
std::string require_free(const ir::Program& program, std::string name);

/// The temporaries, at any depth.
std::vector<ir::Container> all_locals(const ir::Program& program);

// Each refuses a name that the program lacks, and lists those that it has. Those for
// containers also refuse a pinned one.

ir::Cursor require_loop(const ir::Program& program, std::string_view index);

/// A temporary, and the first node of the block that declares it.
struct Local {
  ir::Container container;
  ir::Cursor scope;
};
Local require_local(const ir::Program& program, std::string_view name);
/// The program with `local.container` in place of the declaration of that name.
ir::Program redeclare(const Local& local);
/// The program without the declaration, for a step that puts it elsewhere.
ir::Program undeclare(const Local& local);

/// A temporary, an array parameter, a result or a constant.
ir::Container require_container(const ir::Program& program, std::string_view name);

} // namespace weir::transforms
