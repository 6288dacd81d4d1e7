#include "tests/fuzz/readers.hpp"

#include "driver/pipeline.hpp"
#include "driver/source.hpp"
#include "fft/placement.hpp"
#include "fft/plan_file.hpp"
#include "ir/format/json.hpp"
#include "ir/format/text.hpp"
#include "runtime/npy.hpp"

#include <boost/crc.hpp>
#include <fmt/format.h>

#include <array>

namespace weir::test {
namespace {

/// What Weir saves, it must load.
void save_and_load(const ir::Program& program) {
  const std::string saved = saved_json(program);
  try {
    ir::from_json({"saved.json", saved});
  } catch (const ir::InputError& error) {
    throw ir::InternalError(fmt::format("a saved graph does not load: {}", error.what()));
  }
}

/// A first line of "# cuda" asks for that target.
driver::Options options_for(std::string_view text, transforms::Schedule schedule) {
  const auto target = text.starts_with("# cuda") ? driver::Target::Cuda : driver::Target::Cpu;
  return {.target = target, .schedule = std::move(schedule)};
}

void read_kernel(std::string_view bytes) {
  const driver::Source source{driver::KernelText{{"kernel.py", std::string(bytes)}}};
  driver::ArgumentTypes types;
  for (const frontend::ParameterSummary& parameter : driver::open_parameters(source)) {
    if (!parameter.annotated) {
      // A matrix, unless the name is in lower case.
      const std::size_t rank = parameter.name.front() < 'a' ? 2 : 1;
      types[parameter.name] = {.is_array = true, .unit_dimensions = std::vector(rank, false)};
    }
  }
  const ir::Program program = driver::build_graph(source, types);
  save_and_load(program);
  driver::generate(program, options_for(bytes, driver::automatic_schedule()));
}

void read_graph(std::string_view bytes) {
  const ir::Program program = ir::from_json({"graph.json", std::string(bytes)});
  save_and_load(program);
  inspect_json(program);
  const bool is_for_gpu = bytes.find("\"thread\"") != std::string_view::npos;
  driver::generate(program, options_for(is_for_gpu ? "# cuda" : "", {}));
}

/// The kernel comes first, and a line of "---" after it. The fuzzer changes both.
void read_schedule(std::string_view bytes) {
  constexpr std::string_view rule = "\n---\n";
  const std::size_t at = bytes.find(rule);
  const std::string steps(at == std::string_view::npos ? bytes : bytes.substr(at + rule.size()));
  const driver::Options options = options_for(bytes, transforms::parse_schedule({"steps", steps}));
  const ir::Program program = frontend::parse({"kernel.py", std::string(bytes.substr(0, at))});
  const ir::Program scheduled = driver::schedule(program, options).program;
  save_and_load(scheduled);
  driver::generate(scheduled, options_for(bytes, {}));
}

void read_array(std::string_view bytes) {
  static const runtime::TemporaryFolder folder;
  const std::filesystem::path path = folder.path() / "array.npy";
  runtime::write_file(path, bytes);
  const ir::Array array = runtime::read_npy(path);
  runtime::prepare_npy(path, array).commit();
  const ir::Array again = runtime::read_npy(path);
  ir::ensure(again.shape == array.shape && again.type == array.type && again.data == array.data,
             "saving and loading changes an array");
}

/// No mutation would get past the checksum, so this is what docs/plan-format.md tells an editor.
std::string with_checksum(std::string_view text) {
  boost::crc_32_type crc;
  char last = ';';
  bool after_space = false;
  for (const char byte : text) {
    if (std::isspace(static_cast<unsigned char>(byte)) != 0) {
      after_space = true;
      continue;
    }
    if (std::exchange(after_space, false) && last != ';' && byte != ';') {
      crc.process_byte(' ');
    }
    crc.process_byte(last = byte);
  }
  return fmt::format("{}checksum {:08x};", text, crc.checksum());
}

/// On arrays with no byte to spare, so that the sanitizer sees any stray access.
void run_if_small(const fft::SavedPlan& saved) {
  constexpr std::int64_t most_bytes = 1 << 20;
  const fft::Problem& problem = saved.problem;
  const std::array sides{fft::Footprints::Footprint(input_side(problem)),
                         fft::Footprints::Footprint(output_side(problem))};
  double elements = 1;
  for (const fft::Dimension& dimension : problem.dimensions) {
    elements *= static_cast<double>(std::max<std::int64_t>(dimension.length, 1));
  }
  std::vector<std::vector<char>> memory;
  std::vector<char*> starts;
  for (const auto& [side, reach] : {sides[0], sides[0], sides[1], sides[1]}) {
    if (problem.in_place || elements > most_bytes || reach.end - reach.begin > most_bytes) {
      return;
    }
    starts.push_back(memory.emplace_back(reach.end - reach.begin).data() - reach.begin);
  }
  const fft::Plan plan(problem, {.threads = 1}, saved.schedule);
  plan.run({starts[0], problem.split_input ? starts[1] : nullptr, starts[2],
            problem.split_output ? starts[3] : nullptr});
}

void read_plans(std::string_view bytes) {
  const bool is_whole = bytes.find("checksum") != std::string_view::npos;
  const std::vector<fft::SavedPlan> plans =
      fft::read_plans(is_whole ? std::string(bytes) : with_checksum(bytes));
  std::ranges::for_each(plans, run_if_small);
}

} // namespace

std::span<const Reader> readers() {
  static constexpr auto all = std::to_array<Reader>({{"kernel", read_kernel},
                                                     {"schedule", read_schedule},
                                                     {"graph", read_graph},
                                                     {"npy", read_array},
                                                     {"plan", read_plans}});
  return all;
}

} // namespace weir::test
