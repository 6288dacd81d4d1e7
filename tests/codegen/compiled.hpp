// Runs kernels as generated code, on threads however small the work is.
#pragma once

#include "driver/pipeline.hpp"
#include "tests/support/kernel.hpp"
#include "tests/support/targets.hpp"

namespace weir::test {

/// This host, with vectors of that many bytes. The compiler splits those that are too wide for it.
inline ir::Machine eager_machine(int vector_bytes = 32) {
  ir::Machine machine = runtime::describe_machine();
  machine.vector_bytes = vector_bytes;
  machine.vector_registers = vector_bytes == 64 ? 32 : 16;
  machine.threading_cycles = 0;
  return machine;
}

/// For GENERATE(from_range(...)), in a test that is for every target.
inline std::vector<ir::Machine> cpu_and_gpus() {
  std::vector<ir::Machine> machines = gpu_machines();
  machines.insert(machines.begin(), eager_machine());
  return machines;
}

inline driver::Options options(std::string_view schedule, const ir::Machine& machine) {
  return {.target = target_for(machine),
          .machine = machine,
          .schedule = transforms::parse_schedule({"schedule", dedent(schedule)})};
}

inline driver::Kernel compiled(const ir::Program& program, std::string_view schedule = "Auto()",
                               const ir::Machine& machine = eager_machine()) {
  return driver::compile(program, options(schedule, machine));
}

inline Outcome call(const driver::Kernel& kernel, const ir::Program& program,
                    const std::vector<Argument>& given = {}) {
  Outcome outcome{arguments(program, given), {}};
  kernel.run(outcome.environment);
  for (const ir::Container& result : program.results) {
    outcome.results.push_back(outcome.array(result.name));
  }
  return outcome;
}

/// CHECKs the generated code against the interpreter, on random data of each of these sizes.
inline void check_compiled(const ir::Program& program, std::string_view schedule,
                           const std::vector<Sizes>& all_sizes,
                           const ir::Machine& machine = eager_machine()) {
  const driver::Kernel kernel = compiled(program, schedule, machine);
  for (const Sizes& sizes : all_sizes) {
    ir::Environment expected = random_arguments(program, sizes);
    ir::Environment actual = expected;
    ir::interpret(program, expected);
    kernel.run(actual);
    INFO(program.source->text << "\n"
                              << schedule << "\n"
                              << target_name(machine) << ", " << machine.vector_bytes
                              << "-byte vectors");
    const std::string fault = difference(actual, expected);
    INFO(fault);
    CHECK(fault.empty());
  }
}

inline std::string source_of(const ir::Program& program, std::string_view schedule = "Auto()",
                             const ir::Machine& machine = eager_machine()) {
  return driver::generate(program, options(schedule, machine)).source;
}

} // namespace weir::test
