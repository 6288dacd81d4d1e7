// Weir as a contender: a plan, or for a convolution the compiled example.
#include "bench/fft/library.hpp"
#include "bench/measure.hpp"
#include "driver/pipeline.hpp"
#include "driver/source.hpp"

#include <array>
#include <regex>

namespace weir::bench {
namespace {

using transforms::Schedule;

Solver plan_transform(const Job& job, fft::Effort effort, const std::optional<Schedule>& schedule) {
  const fft::Problem problem = problem_of(job.tested);
  const fft::Options options{.effort = effort, .threads = job.threads};
  const fft::Plan plan =
      schedule ? fft::Plan(problem, options, *schedule) : fft::Plan(problem, options);
  const fft::Arrays arrays{.input = job.input, .output = job.output};
  return {.run = [plan, arrays] { plan.run(arrays); }, .schedule = plan.schedule()};
}

Solver plan_convolution(const Job& job, const std::optional<Schedule>& schedule) {
  const ir::Type type = ir::complex_type(job.tested.precision);
  const std::array shape{job.tested.batch, job.tested.points()};
  const std::string text = std::regex_replace(example("convolution.py"), std::regex("complex128"),
                                              std::string(ir::name(type)));
  driver::Source source = driver::source_of({"convolution.py", text}, "convolution");
  source.sizes = {{"B", shape[0]}, {"N", shape[1]}};
  const ir::Program program = driver::build_graph(source);
  const driver::Options options{.schedule = schedule.value_or(driver::automatic_schedule())};
  const auto run = [job, type, shape, kernel = driver::compile(program, options)] {
    const std::array arguments{
        driver::View{job.input, type, shape},
        driver::View{const_cast<void*>(job.filter), type, driver::Extents(shape).last(1)},
        driver::View{job.output, type, shape}};
    kernel.call(arguments);
  };
  return {.run = run, .schedule = driver::schedule(program, options).schedule};
}

} // namespace

Library open_weir(fft::Effort effort, const std::optional<Schedule>& schedule) {
  return {"Weir", [effort, schedule](const Job& job) {
            return job.tested.operation == Operation::Convolution
                       ? plan_convolution(job, schedule)
                       : plan_transform(job, effort, schedule);
          }};
}

} // namespace weir::bench
