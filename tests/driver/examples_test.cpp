// The examples on GPUs. This needs no Python, so it runs wherever a bundle does.
#include "driver/check.hpp"
#include "driver/number.hpp"
#include "driver/pipeline.hpp"
#include "driver/source.hpp"
#include "runtime/files.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/examples.hpp"
#include "tests/support/targets.hpp"

#include <array>

namespace weir::driver {
namespace {

namespace fs = std::filesystem;

std::vector<transforms::Schedule> schedules_of(fs::path example) {
  std::vector<transforms::Schedule> schedules{{}, automatic_schedule()};
  if (fs::exists(example.replace_extension(".schedule"))) {
    schedules.push_back(transforms::parse_schedule({example, runtime::read_file(example)}));
  }
  return schedules;
}

Arguments odd_sized_arguments(const ir::Program& program) {
  constexpr std::array sizes{19, 37, 13};
  NamedValues values;
  for (const std::string& name : program.sizes) {
    const int size = sizes.at(values.size() % sizes.size());
    values[name] = array_of(ir::Scalar::of_integer(size));
  }
  return complete_arguments(program, values, 0);
}

} // namespace

TEST_CASE("every example agrees with the interpreter on GPUs", "[gpu]") {
  REQUIRE_FALSE(test::examples().empty());
  for (const fs::path& example : test::examples()) {
    const ir::Program program = build_graph(load_source(example));
    const Arguments arguments = odd_sized_arguments(program);
    for (const ir::Machine& machine : test::gpu_machines()) {
      for (const transforms::Schedule& schedule : schedules_of(example)) {
        INFO(example << " on " << test::target_name(machine) << "\n" << to_string(schedule));
        const Options options{test::target_for(machine), machine, schedule};
        CHECK_NOTHROW(
            check_outputs(program, arguments, outputs_of(compile(program, options), arguments)));
      }
    }
  }
}

} // namespace weir::driver
