// A flattened graph to functions of the loop IR.
#pragma once

#include "codegen/gpu/intrinsics.hpp"
#include "codegen/loop/lifetimes.hpp"
#include "codegen/loop/values.hpp"

namespace weir::codegen::loop {

/// Unrolls, spreads vector loops over their lanes, gives each parallel loop a function of its own,
/// and places arrays on the stack or in the workspace.
class Translator {
public:
  /// `thread_limit` is the graph's symbol for the most threads that it may use.
  Translator(Module& module, const ir::Machine& machine, const ir::Expr& thread_limit,
             std::string program_name);

  /// Makes a name known to every function that is translated from now on.
  Parameter declare(const ir::Container& container, Parameter::Form form, bool is_size = false);

  /// `constants` keep their slots from one function to the next.
  Function translate(std::string_view name, std::vector<Parameter> parameters,
                     std::span<const ir::Container> constants, const ir::Block& block);
  int slots() const { return slots_.count(); }

private:
  /// Past this, a function's arrays go to the workspace whatever their storage.
  static constexpr std::int64_t most_stack_bytes = 256 << 10;

  /// `bind` declares the names that the body has from the start.
  Body nested(const ir::Block& block, const std::function<void()>& bind = [] {});
  void translate(const ir::Block& block, Body& out);
  void translate(const ir::Node& node, Body& out);
  void translate(const ir::Loop& loop, Body& out);
  void translate(const ir::Check& check, const ir::Location& where, Body& out);
  /// `failing` is the mask of the lanes that fail, in a vector loop.
  Fail failure(const ir::Check& check, const ir::Location& where,
               const std::optional<Value>& failing = {});
  void vectorise(const ir::Loop& loop, Body& out);
  void diverge(const ir::If& branch, Body& out);
  void under_mask(const ir::Block& block, const Value& mask, Body& out);
  void spawn(const ir::Loop& loop, Body& out);
  /// Closes a function that was opened as spawned, and gives it what it uses of its caller's.
  void capture(Function& function, const ir::Block& body);

  // For streams, in translate_streams.cpp.
  void open_stream(const ir::Container& stream, Body& out);
  void open_outbox(const std::string& stream, Body& out);
  /// For the streams that a spawned function pushes to, and does not declare.
  std::vector<std::string> open_outboxes(const ir::Block& body, Body& out);
  Statement flush(const std::string& stream, std::vector<Value> turn = {});
  void translate(const ir::Push& push, Body& out);
  void translate(const ir::Consume& consume, Body& out);

  // For a GPU, in translate_gpu.cpp.
  void launch(const ir::Loop& grid, const ir::Location& where, Body& out);
  void with_outboxes(const ir::Block& body, std::int64_t capacity, Body& out);
  void translate(gpu::Intrinsic intrinsic, const ir::Let& let, Body& out);

  bool declare_with_values(std::span<const ir::Container* const> locals, const ir::Node& first_use,
                           Body& out);
  void declare_scalar(const ir::Container& local, const ir::Expr& value, const Values& known,
                      Body& out);
  void declare_array(const ir::Container& local, Body& out);
  void declare_on_heap(const ir::Container& array, std::optional<int> slot, Body& out);
  int fault(std::string message, const ir::Location& where);
  Values values() { return {scope_, lanes_}; }
  /// Loads what it takes to make vectors of these expressions.
  Values values_for(std::span<const ir::Expr> reads, Body& out);

  Module* module_;
  const ir::Machine* machine_;
  std::string program_name_;
  Scope scope_;
  Lanes lanes_;
  Slots slots_;
  bool may_stream_ = false;
  std::map<std::string, std::string> loop_indices_;
  std::map<std::string, std::string> labels_;
  std::map<std::string, int> constant_slots_;
  std::map<std::tuple<int, int, std::string>, int> fault_codes_;

  struct Outbox {
    std::string array;
    Value count;
    std::int64_t capacity;
  };

  /// Of the function being built.
  struct Frame {
    Value thread = literal(ir::Scalar());
    std::int64_t stack_bytes = 0;
    bool can_fail = false;
    bool is_kernel = false;
    std::map<std::string, Outbox> outboxes{};
    /// In a kernel, what stands in for each stream that has an outbox.
    std::map<std::string, std::string> inlets{};
  } frame_;
};

} // namespace weir::codegen::loop
