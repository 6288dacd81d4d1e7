// Answers the front end's questions about Python's objects, and writes a guard for each answer.
#pragma once

#include "api/python/guards.hpp"

#include <deque>
#include <set>

namespace weir::python {

namespace host = frontend::host;

/// The values that the numbers around a program have had when it was compiled, by their names.
struct History {
  std::map<std::string, std::vector<ir::Scalar>> values;
};

class Tracer final : public host::Host {
public:
  /// Arguments that are numbers, and other numbers that keep changing, are inputs of the kernel.
  /// But if there is a list of `open` names, any other number is a constant.
  Tracer(const Call& call, History& history, std::optional<std::set<std::string>> open);

  Handle constant(nb::handle object, const std::string& name);
  /// The kernel's parameter will have this name, if no object has it yet.
  Handle argument(std::size_t position, const std::string& name);
  /// Keeps the name from the objects that are met later.
  void reserve(const std::string& name) { taken_.insert(name); }
  /// Makes the object the input for an annotated parameter or a size. Says whether it is dense.
  bool pass(Handle object, const std::string& name);

  const host::Object& describe(Handle object) override;
  std::optional<Handle> free_name(Handle function, const std::string& name) override;
  Handle default_of(Handle function, const std::string& parameter) override;
  Handle attribute(Handle owner, const std::string& name) override;
  void note_returned(host::Returned returned) override { returned_ = std::move(returned); }

  const std::vector<Guard>& guards() const { return guards_; }
  /// The names of the inputs, in the order in which the guards read them.
  const std::vector<std::string>& inputs() const { return inputs_; }
  /// The numbers that are inputs, or would be but for the list of open names.
  const std::vector<std::string>& variables() const { return variables_; }
  const std::vector<ir::SourceFile>& sources() const { return sources_; }
  const std::optional<host::Returned>& returned() const { return returned_; }

private:
  struct Known {
    std::string name; // no other object's
    std::string said; // as the user would write it
    bool is_argument = false;
    std::size_t depth = 0; // of the tuples around it
    std::optional<host::Object> description{};
    /// The function, if the object is only a wrapper of one.
    std::optional<Handle> inner{};
    std::map<std::string, std::optional<Handle>> reached{};
  };

  Handle add(Fetch step, Known known);
  Handle part(Handle owner, Fetch step, const std::string& suffix, const std::string& said);
  Handle item(Handle owner, std::size_t index);
  Handle member(Handle owner, const char* name);
  std::string unique(const std::string& name);
  void require(Test::That that, Handle subject, nb::handle key, std::size_t index = 0);
  /// An earlier handle of this very object, which was described in the same way.
  template <class Description>
  std::optional<Handle> twin_of(Handle handle);

  host::Object examine(Handle handle);
  host::Object input(Handle handle, Operand& operand);
  host::Object number(Handle handle, Operand& operand);
  bool keeps_changing(const std::string& name, const ir::Scalar& value);
  host::Object string(Handle handle);
  host::Object tuple(Handle handle);
  host::Object function(Handle handle);
  host::Object method(Handle handle);
  host::Object space(Handle handle);
  host::Object unusable(Handle handle, std::string_view complaint) const;

  Call call_;
  History* history_;
  std::optional<std::set<std::string>> open_;
  nb::module_ reflection_ = nb::module_::import_("weir._reflection");
  std::vector<nb::object> objects_;
  std::deque<Known> known_;
  std::set<std::string> taken_;
  std::vector<Guard> guards_;
  std::vector<std::string> inputs_;
  std::vector<std::string> variables_;
  std::vector<ir::SourceFile> sources_;
  std::optional<host::Returned> returned_;
};

} // namespace weir::python
