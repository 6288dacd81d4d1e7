// The statements that read the same in C++, CUDA and HIP.
#pragma once

#include "codegen/cpp/helpers.hpp"
#include "codegen/cpp/listing.hpp"

namespace weir::codegen::cpp {

/// A subclass prints the statements of its kind of processor.
class StatementPrinter {
public:
  explicit StatementPrinter(const Dialect& dialect) : helpers_(dialect) {}
  StatementPrinter(const StatementPrinter&) = delete;
  StatementPrinter& operator=(const StatementPrinter&) = delete;
  virtual ~StatementPrinter() = default;

  /// The functions so far, after the helpers that they call.
  Listing definitions() const { return Listing(helpers_.text()) + listing_; }

  void operator()(const loop::Declare& statement);
  void operator()(const loop::Assign& statement);
  void operator()(const loop::MaskedStore& store);
  void operator()(const loop::StackArray& array);
  void operator()(const loop::For& loop);
  void operator()(const loop::While& loop);
  void operator()(const loop::If& branch);
  void operator()(const loop::Labelled& region);
  void operator()(const loop::Goto& jump);
  void operator()(const loop::Fail& failure);
  void operator()(const loop::Tell& tell);

  template <class Foreign>
  void operator()(const Foreign& /*statement*/) {
    throw ir::InternalError("a statement is meant for another kind of processor");
  }

protected:
  /// Calls the subclass's operator for it.
  virtual void print(const loop::Statement& statement) = 0;

  Helpers& helpers() { return helpers_; }
  std::string text(const loop::Value& value);
  std::string address(const loop::Value& place);
  /// `qualifier` follows the star of a pointer.
  std::string declaration(const loop::Parameter& parameter, std::string_view qualifier = "");
  std::string declaration(const loop::StackArray& array);
  std::string head(const loop::For& loop);

  void line(std::string_view content);
  void braces(const std::string& head, const loop::Body& body, std::string_view tail = "");
  /// A function that takes a `Workspace&` first.
  void host_function(const loop::Function& function, std::string_view attributes,
                     std::string_view qualifier);

private:
  void indented(const loop::Body& body);

  Helpers helpers_;
  Listing listing_;
  ir::Location origin_;
  std::size_t depth_ = 0;
};

/// The arguments of a call to it, from a place where its parameters have the same names.
std::vector<std::string> parameter_names(const loop::Function& function);

} // namespace weir::codegen::cpp
