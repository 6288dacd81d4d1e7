#include "fft/specialise.hpp"

#include "driver/pipeline.hpp"
#include "driver/pool.hpp"
#include "fft/refuse.hpp"
#include "fft/team.hpp"
#include "ir/traverse.hpp"
#include "ir/validate.hpp"
#include "runtime/compile.hpp"
#include "transforms/dft/derive.hpp"
#include "transforms/dft/numbers.hpp"

#include <fmt/format.h>

namespace weir::fft {

using ir::Expr;

namespace {

/// One of the caller's arrays.
struct Flat {
  std::string name;
  Reach reach;
  const void* (*address)(const Arrays&);
};

/// In place, the input goes by the output's names.
std::string name_of(const Problem& problem, Place place, bool is_imag) {
  const bool is_shared = problem.in_place && (!is_imag || problem.split_output);
  const char* stem = place == Place::Scratch               ? "scratch"
                     : place == Place::Input && !is_shared ? "x"
                                                           : "y";
  return fmt::format("{}{}", stem, is_imag ? "_imag" : "");
}

std::vector<Flat> flats_of(const Problem& problem) {
  std::vector<Flat> flats;
  const auto add = [&](Place place, bool is_imag, const void* (*address)(const Arrays&)) {
    const Flat flat{name_of(problem, place, is_imag), reach_of(problem, place), address};
    if (const auto same = std::ranges::find(flats, flat.name, &Flat::name); same != flats.end()) {
      same->reach = {std::min(same->reach.begin, flat.reach.begin),
                     std::max(same->reach.end, flat.reach.end)};
    } else {
      flats.push_back(flat);
    }
  };
  add(Place::Input, false, [](const Arrays& a) { return a.input; });
  if (problem.split_input) {
    add(Place::Input, true, [](const Arrays& a) { return a.input_imag; });
  }
  add(Place::Output, false, [](const Arrays& a) -> const void* { return a.output; });
  if (problem.split_output) {
    add(Place::Output, true, [](const Arrays& a) -> const void* { return a.output_imag; });
  }
  return flats;
}

ir::Program signature_of(const Problem& problem) {
  ir::Program program{.name = "fft", .scheduled = true};
  for (const Flat& flat : flats_of(problem)) {
    program.parameters.push_back(
        {{flat.name, problem.precision, {flat.reach.end - flat.reach.begin}}});
  }
  return program;
}

/// Gives part 0 or 1 of point j of a line.
using Elements = std::function<Expr(const Expr& j, int part)>;

Elements elements_of(const Problem& problem, const End& end, const dft::Lines& lines,
                     const Expr& slice) {
  Expr line = slice * end.slice_stride;
  for (std::size_t d = 0; d < end.strides.size(); ++d) {
    line = line + lines.batch[d].index * end.strides[d];
  }
  return [=, flats = flats_of(problem)](const Expr& j, int part) {
    const std::string name = name_of(problem, end.place, end.is_split && part == 1);
    const auto flat = std::ranges::find(flats, name, &Flat::name);
    const std::int64_t origin = flat == flats.end() ? 0 : -flat->reach.begin;
    return memlet(name, problem.precision,
                  {line + j * end.point_stride + (origin + (end.is_split ? 0 : part))});
  };
}

dft::Read reader(const Elements& x, bool is_real) {
  return [=](const Expr& j) { return is_real ? x(j, 0) : dft::complex(x(j, 0), x(j, 1)); };
}

dft::Put writer(const Elements& y, bool is_real, double scale) {
  return [=](const Expr& k, const Expr& z) {
    if (is_real) {
      return dft::Store{{{y(k, 0), dft::scaled(z, scale)}}};
    }
    return dft::Store{
        {{y(k, 0), dft::scaled(dft::real(z), scale)}, {y(k, 1), dft::scaled(dft::imag(z), scale)}}};
  };
}

dft::Lines with_formulas(const Problem& problem, const Sweep& sweep, const Expr& slice) {
  dft::Lines lines = lines_of(sweep, problem.precision);
  const Elements y = elements_of(problem, sweep.to, lines, slice);
  const bool writes_reals = dft::writes_reals(sweep.transform.kind);
  lines.read = reader(elements_of(problem, sweep.from, lines, slice),
                      dft::reads_reals(sweep.transform.kind));
  lines.put = writer(y, writes_reals, sweep.scale);
  if (sweep.is_apart) {
    lines.home = {reader(y, writes_reals), writer(y, writes_reals, 1)};
  }
  return lines;
}

/// The arguments of a call to the program.
class Views {
public:
  explicit Views(const Problem& problem) : flats_(flats_of(problem)), type_(problem.precision) {
    for (const Flat& flat : flats_) {
      lengths_.push_back(flat.reach.end - flat.reach.begin);
    }
  }

  /// A GPU gets each array whole, from its first element to its last.
  void require_apart(const Arrays& arrays) const {
    const auto at = [&](const Flat& flat, std::int64_t offset) {
      return reinterpret_cast<std::intptr_t>(flat.address(arrays)) + offset * size_;
    };
    for (const Flat& a : flats_) {
      for (const Flat& b : flats_) {
        if (a.name.starts_with('y') && &a != &b && at(a, a.reach.begin) < at(b, b.reach.end) &&
            at(b, b.reach.begin) < at(a, a.reach.end)) {
          refuse("on a GPU, the output must not interleave with the input, nor its real parts "
                 "with its imaginary ones, unless its layout is interleaved");
        }
      }
    }
  }

  template <class Use>
  void with(const Arrays& arrays, const Use& use) const {
    std::array<driver::View, 4> views;
    for (std::size_t i = 0; i < flats_.size(); ++i) {
      auto* origin = static_cast<std::byte*>(const_cast<void*>(flats_[i].address(arrays)));
      views[i] = {.data = origin + flats_[i].reach.begin * size_,
                  .type = type_,
                  .shape = {&lengths_[i], 1},
                  .on_device = arrays.on_device};
    }
    use(std::span(views).first(flats_.size()));
  }

private:
  std::vector<Flat> flats_;
  std::vector<std::int64_t> lengths_;
  ir::Type type_;
  std::int64_t size_ = bytes(type_);
};

/// Unlike a kernel, it takes arrays whose reaches interleave, and checks nothing at each call.
class Native {
public:
  Native(const Problem& problem, const runtime::Module& module, int threads)
      : views_(problem), signature_(driver::signature_of(signature_of(problem))),
        start_(driver::native_engine(module)), threads_(threads) {
    runners_.lend([&](auto& own) { own = runner(); }); // the tables are part of planning
  }

  void run(const Arrays& arrays) {
    const ThreadLimit limit(threads_);
    runners_.lend([&](std::unique_ptr<driver::Runner>& own) {
      if (!own) {
        own = runner();
      }
      views_.with(arrays, [&](auto views) { own->run(views, {}, nullptr); });
    });
  }

private:
  std::unique_ptr<driver::Runner> runner() const {
    const ThreadLimit limit(threads_);
    std::unique_ptr<driver::Runner> made = start_(signature_, {});
    std::vector<driver::View> forms;
    forms.reserve(signature_.arguments.size());
    for (const driver::Slot& slot : signature_.arguments) {
      forms.push_back({.type = slot.type});
    }
    made->prepare(forms);
    return made;
  }

  Views views_;
  driver::Signature signature_;
  driver::Engine start_;
  int threads_;
  driver::Pool<driver::Runner> runners_;
};

std::string key_of(const Problem& problem, const Recipes& recipes, bool may_thread) {
  std::string key = fmt::format("fft {} {}\n", to_string(problem), may_thread);
  for (const dft::Recipe& recipe : recipes) {
    key += to_string(to_call(0, recipe));
  }
  return key;
}

} // namespace

ir::Program program_of(const Problem& problem, const Rounds& rounds, const Recipes& recipes,
                       bool may_thread) {
  ir::Program program = signature_of(problem);
  if (rounds.scratch_reals > 0) {
    program.body.locals.push_back({"scratch", problem.precision, {rounds.scratch_reals}});
  }
  std::size_t number = 0;
  for (const Round& round : rounds.rounds) {
    // A GPU has no cache to keep a slice in, and takes them all at once.
    const bool is_looped = round.slices > 1 && !recipes[number].for_gpu;
    const Expr slice = round.slices > 1 ? ir::symbol(fmt::format("slice{}", number)) : 0;
    ir::Block block;
    for (const Sweep& sweep : round.sweeps) {
      dft::Lines lines = with_formulas(problem, sweep, slice);
      lines.may_thread = may_thread && !is_looped;
      if (round.slices > 1 && !is_looped) {
        lines.batch.insert(lines.batch.begin(), {slice, round.slices});
      }
      append(block, derive(program, lines, recipes[number], fmt::format("sweep{}", number), {}));
      ++number;
    }
    if (is_looped) {
      const ir::Placement placement =
          may_thread ? ir::Placement::Parallel : ir::Placement::Sequential;
      block = {{{ir::Loop{slice.name(), 0, round.slices, 1, true, false, {placement}, block}, {}}}};
    }
    append(program.body, block);
  }
  ir::validate(program);
  return program;
}

Engine specialised_engine(const Problem& problem, const Rounds& rounds, const Recipes& recipes,
                          const Options& options, Caching caching) {
  if (options.target != driver::Target::Cpu) {
    const driver::Kernel kernel = driver::compile(program_of(problem, rounds, recipes, true),
                                                  {options.target, options.machine});
    return [kernel, views = Views(problem)](const Arrays& arrays) {
      views.require_apart(arrays);
      views.with(arrays, [&](auto arguments) { kernel.call(arguments, {}, {arrays.stream}); });
    };
  }
  const bool may_thread = options.threads != 1;
  const auto generate = [&] {
    // A search has timed whether threads pay, so lowering need not be as wary of them as usual.
    codegen::Options keen{options.machine};
    keen.machine.threading_cycles /= 8;
    return runtime::Generated{
        codegen::generate_hosted_cpp(program_of(problem, rounds, recipes, may_thread), keen)};
  };
  const runtime::Module module =
      caching == Caching::None
          ? runtime::compile(generate().source, options.machine)
          : runtime::compile_cached(key_of(problem, recipes, may_thread), options.machine, generate)
                .module;
  return std::bind_front(&Native::run, std::make_shared<Native>(problem, module, options.threads));
}

} // namespace weir::fft
