#include "codegen/cpp/functions.hpp"

#include "codegen/cpp/statement_printer.hpp"
#include "codegen/cpp/streams.hpp"
#include "codegen/cpp/support_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

namespace weir::codegen::cpp {

using namespace loop;

namespace {

class Printer final : public StatementPrinter {
public:
  explicit Printer(const Module& module) : StatementPrinter(host_dialect), module_(&module) {}

  void function(const Function& function) {
    host_function(function, "WEIR_FUNCTION ", " __restrict");
  }

  Listing file(Threading threading) const {
    const std::string_view threads =
        threading == Threading::Pragma ? support::pragma_threads : support::gomp_threads;
    const std::string opening = fmt::format(
        "{}{}{}\nconstexpr int slots_per_thread = {}, no_memory_for_state = {};\n{}{}{}\n",
        support::keep_branches, support::opening,
        module_->spawned.empty() ? support::one_thread : threads, module_->slots,
        no_memory_for_state, support::workspace, module_->slots > 0 ? support::reserve : "",
        uses_locks_ ? support::lock : "");
    return Listing(opening) + definitions() + Listing(support::closing);
  }

  using StatementPrinter::operator();

  void operator()(const Assign& statement) {
    const Value& place = statement.place;
    if (statement.streams) {
      line(fmt::format("{}({}, {}, {});", helpers().stream(place.type), address(place),
                       text(statement.value), text(*statement.streams)));
    } else if (place.kind == Value::Kind::Load && place.type.lanes > 1) {
      line(fmt::format("{}({}, {});", helpers().store(place.type), address(place),
                       text(statement.value)));
    } else {
      StatementPrinter::operator()(statement);
    }
  }

  void operator()(const Fence& /*fence*/) { line("WEIR_FENCE;"); }

  void operator()(const Prefetch& hint) {
    line(fmt::format("__builtin_prefetch({}, 0, 2);", address(hint.element)));
  }

  void operator()(const StackArray& array) {
    stack_arrays_.insert(array.name);
    line("alignas(64) " + declaration(array));
  }

  void operator()(const HeapArray& array) {
    line(fmt::format("{0}* const {1} = reserve<{0}>(workspace, {2}, {3}, {4}, {5});",
                     helpers().type({array.element}), array.name, text(array.thread), array.slot,
                     text(array.count), array.fault));
    line(fmt::format("if (!{}) return;", array.name));
  }

  void operator()(const For& loop) {
    braces((loop.is_short ? "WEIR_SHORT " : "") + head(loop), loop.body);
  }

  void operator()(const Atomic& update) {
    const Value& value = update.value;
    const std::string place = address(update.place);
    const bool is_integer_sum = ir::is_integer(value.type.element) && value.op == ir::Op::Add &&
                                value.operands[0].name == update.old &&
                                value.operands[1].operands.empty() &&
                                value.operands[1].name != update.old;
    std::string call;
    if (is_integer_sum) {
      call = fmt::format("__atomic_fetch_add({}, {}, __ATOMIC_RELAXED)", place,
                         text(value.operands[1]));
    } else if (value.name == update.old) {
      call = fmt::format("{}({})", helpers().atomic_load(value.type.element), place);
    } else {
      call = fmt::format("{}({}, [&]({} {}) {{ return {}; }})",
                         helpers().atomic_update(value.type.element), place,
                         helpers().type(value.type), update.old, text(value));
    }
    line(fmt::format("{}{};", update.fetched ? text(*update.fetched) + " = " : "", call));
  }

  void operator()(const OpenStream& stream) {
    include_streams(helpers());
    line(fmt::format("Stream<{0}> {1} = open_stream<{0}>(workspace, {2}, {3}, {4});",
                     helpers().type({stream.element}), stream.name, text(stream.thread),
                     fmt::join(stream.slots, ", "), stream.fault));
  }

  void operator()(const Compress& store) {
    line(fmt::format("{} += {}({}, {}, {});", text(store.count),
                     compress(helpers(), store.value.type), address(store.place), text(store.value),
                     text(store.mask)));
  }

  void operator()(const Flush& flush) {
    const std::string arguments =
        fmt::format("workspace, {}, {}, {}", flush.stream, flush.outbox, text(flush.count));
    if (!flush.turn.empty()) {
      line(fmt::format("append_in_turn({}, {}, {});", arguments, text(flush.turn[0]),
                       text(flush.turn[1])));
      return;
    }
    line(fmt::format("if (!append({})) return;", arguments));
    line(text(flush.count) + " = 0;");
  }

  void operator()(const Take& take) {
    line(fmt::format("[[maybe_unused]] const i64 {} = {}.count{};", take.count, take.stream,
                     take.elements_per_value == 1 ? ""
                                                  : fmt::format(" / {}", take.elements_per_value)));
    line(fmt::format("[[maybe_unused]] const {}* const {} = take({});",
                     helpers().type({take.element}), take.items, take.stream));
  }

  void operator()(const Locked& locked) {
    uses_locks_ = true;
    braces(fmt::format("if (const Lock held({}); true)", address(locked.place)), locked.body);
  }

  void operator()(const Spawn& spawn) {
    const Function& callee = module_->spawned.at(spawn.function);
    const std::vector<std::string> arguments = parameter_names(callee);
    line(fmt::format("parallel({}, [{}](i64 {}) {{ {}(workspace, {}); }});", text(spawn.threads),
                     captures(callee), arguments.front(), callee.name, fmt::join(arguments, ", ")));
    if (callee.can_fail) {
      line("if (workspace.fault) return;");
    }
  }

private:
  void print(const Statement& statement) override { std::visit(*this, statement.kind); }

  /// Copies, where they will do. Each reference that another core follows costs it a cache miss.
  std::string captures(const Function& callee) const {
    std::string list = "=, &workspace";
    for (const auto& [name, type, form] : callee.parameters) {
      if (form == Parameter::Form::Reference || form == Parameter::Form::Stream ||
          stack_arrays_.contains(name)) {
        list += ", &" + name;
      }
    }
    return list;
  }

  const Module* module_;
  std::set<std::string> stack_arrays_;
  bool uses_locks_ = false;
};

} // namespace

Listing functions_text(const Module& module, Threading threading) {
  Printer printer(module);
  for (const Function& function : module.spawned) {
    printer.function(function);
  }
  printer.function(module.setup);
  printer.function(module.run);
  return printer.file(threading);
}

std::string routines_text(std::span<const Function> routines, const std::string& name) {
  const Module empty;
  Printer printer(empty);
  std::string entries;
  for (const Function& routine : routines) {
    printer.function(routine);
    entries += fmt::format("  weir::Routine<weir::{}>::call,\n", routine.name);
  }
  return printer.file(Threading::Pragma).text() + fmt::format(R"(
namespace weir {{
template <auto> struct Routine;
template <class... Arguments, void (*function)(Workspace&, Arguments...)> struct Routine<function> {{
  static void call(Arguments... arguments) {{
    Workspace unused{{}};
    function(unused, arguments...);
  }}
}};
}} // namespace weir

extern "C" decltype(&weir::Routine<weir::{}>::call) const {}[] = {{
{}}};
)",
                                                              routines.front().name, name, entries);
}

} // namespace weir::codegen::cpp
