// Writes the source of the precompiled passes, while Weir is being built.
#include "codegen/codegen.hpp"
#include "fft/generator/routines.hpp"
#include "runtime/files.hpp"
#include "runtime/machine.hpp"

#include <iostream>

int main(int count, char** arguments) try {
  using namespace weir;
  if (count != 5) {
    std::cerr << "usage: weir_fft_generator ARCH PRECISION EXPORTED_NAME OUT.cpp\n";
    return 2;
  }
  const ir::Machine machine = runtime::describe_machine(arguments[1]);
  const auto programs = fft::chain::routine_programs(machine, ir::type_named(arguments[2]).value());
  runtime::write_file(arguments[4], codegen::generate_routines(programs, {machine, arguments[3]}));
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
