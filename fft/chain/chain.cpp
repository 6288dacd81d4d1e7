#include "fft/chain/chain.hpp"

#include "driver/pool.hpp"
#include "fft/chain/block.hpp"
#include "fft/team.hpp"
#include "runtime/machine.hpp"
#include "transforms/dft/numbers.hpp"

namespace weir::fft::chain {
namespace {

/// Less data than this takes a few microseconds, which threads would not shorten. They share one
/// line only if it is longer still, since half of it must then pass between their caches.
constexpr std::int64_t least_threaded_bytes = 64 << 10;
constexpr std::int64_t least_shared_line_bytes = 256 << 10;
/// With fewer blocks to each thread, they share each line instead.
constexpr std::int64_t blocks_for_a_thread = 4;

using Places = std::array<Parts, 3>;

/// Grows on demand, and lasts from one run to the next.
class Workspace {
public:
  std::byte* reserve(std::int64_t bytes) {
    if (bytes > bytes_) {
      bytes_ = 0;
      buffer_ = {};
      buffer_ = Buffer(bytes);
      bytes_ = bytes;
    }
    return buffer_.data();
  }

private:
  Buffer buffer_;
  std::int64_t bytes_ = 0;
};

/// A sweep's batch, cut into blocks that are numbered in order.
class Walk {
public:
  Walk(const Kit& kit, const Sweep& sweep, const dft::Recipe& recipe, std::int64_t slices)
      : sweep_(sweep), size_(kit.size), block_(kit, sweep, recipe, slices),
        can_share_lines_(!recipe.columns.empty() &&
                         2 * sweep.transform.length * size_ >= least_shared_line_bytes),
        row_blocks_(dft::ceil_div(sweep.batch.back(), block_.lines())),
        blocks_(dft::product(sweep.batch) / sweep.batch.back() * row_blocks_) {}

  std::int64_t bytes(int threads) const {
    threads = busy(threads);
    return (shares_lines(threads) ? 1 : threads) * block_.rooms().lines.bytes() +
           threads * block_.rooms().tiles.bytes();
  }

  void run(const Places& places, std::int64_t slice, std::byte* memory, int threads) const {
    const std::int64_t tile_bytes = block_.rooms().tiles.bytes();
    const std::int64_t line_bytes = block_.rooms().lines.bytes();
    threads = busy(threads);
    if (threads == 1 || shares_lines(threads)) {
      run_blocks(places, slice, 0, blocks_, {memory, memory + line_bytes, tile_bytes, threads});
      return;
    }
    share_out(blocks_, threads, [=, this](int thread, std::int64_t begin, std::int64_t end) {
      std::byte* own = memory + thread * (line_bytes + tile_bytes);
      run_blocks(places, slice, begin, end, {own, own + line_bytes, tile_bytes, 1});
    });
  }

private:
  int busy(int threads) const {
    return shares_lines(threads) ? threads
                                 : static_cast<int>(std::min<std::int64_t>(threads, blocks_));
  }

  bool shares_lines(int threads) const {
    return can_share_lines_ && blocks_ < blocks_for_a_thread * threads && blocks_ % threads != 0;
  }

  Parts start(const Places& places, const End& end, std::int64_t slice, std::int64_t row,
              std::int64_t line) const {
    std::int64_t offset = slice * end.slice_stride + line * end.strides.back();
    for (std::size_t d = end.strides.size() - 1; d-- > 0; row /= sweep_.batch[d]) {
      offset += row % sweep_.batch[d] * end.strides[d];
    }
    return places[static_cast<std::size_t>(end.place)] + offset * size_;
  }

  void run_blocks(const Places& places, std::int64_t slice, std::int64_t begin, std::int64_t end,
                  const Crew& crew) const {
    for (std::int64_t row = begin == 0 ? 0 : begin / row_blocks_; row * row_blocks_ < end; ++row) {
      const std::int64_t first =
          std::max<std::int64_t>(begin - row * row_blocks_, 0) * block_.lines();
      const std::int64_t last =
          std::min((end - row * row_blocks_) * block_.lines(), sweep_.batch.back());
      block_.run(start(places, sweep_.from, slice, row, first),
                 start(places, sweep_.to, slice, row, first), last - first, crew);
    }
  }

  Sweep sweep_;
  std::int64_t size_;
  Block block_;
  bool can_share_lines_;
  std::int64_t row_blocks_;
  std::int64_t blocks_;
};

class Chain {
public:
  Chain(const Problem& problem, const Rounds& rounds, const Recipes& recipes,
        const Options& options)
      : splits_input_(problem.split_input), splits_output_(problem.split_output) {
    Kit kit = kit_for(options.machine, problem.precision).value();
    kit.reads_far = options.reads_far;
    kit.writes_far = options.writes_far;
    scratch_bytes_ = dft::round_up(rounds.scratch_reals * kit.size, Buffer::alignment);
    auto recipe = recipes.begin();
    for (const Round& round : rounds.rounds) {
      std::vector<Walk>& walks = rounds_.emplace_back(round.slices).walks;
      for (const Sweep& sweep : round.sweeps) {
        walks.emplace_back(kit, sweep, *recipe++, round.slices);
      }
    }
    std::int64_t data_bytes = 2 * kit.size;
    for (const Dimension& dimension : problem.dimensions) {
      data_bytes *= dimension.length;
    }
    threads_ = data_bytes < least_threaded_bytes ? 1 : options.threads;
  }

  void run(const Arrays& arrays) {
    const int threads = team_size(threads_);
    workspaces_.lend([&](std::unique_ptr<Workspace>& own) {
      if (!own) {
        own = std::make_unique<Workspace>();
      }
      run_in(arrays, own->reserve(scratch_bytes_ + bytes(threads)), threads);
    });
  }

private:
  void run_in(const Arrays& arrays, std::byte* scratch, int threads) const {
    const auto address = [](const void* data) {
      return static_cast<std::byte*>(const_cast<void*>(data));
    };
    const Places places{
        {{address(arrays.input), splits_input_ ? address(arrays.input_imag) : nullptr},
         {address(arrays.output), splits_output_ ? address(arrays.output_imag) : nullptr},
         {scratch}}};
    for (const SlicedWalks& round : rounds_) {
      round.run(places, scratch + scratch_bytes_, threads);
    }
  }

  struct SlicedWalks {
    explicit SlicedWalks(std::int64_t count) : slices(count) {}

    std::int64_t slices;
    std::vector<Walk> walks;

    std::int64_t bytes(int threads) const {
      std::int64_t most = 0;
      for (const Walk& walk : walks) {
        most = std::max(most, slices > 1 ? threads * walk.bytes(1) : walk.bytes(threads));
      }
      return most;
    }

    void run(const Places& places, std::byte* memory, int threads) const {
      if (slices == 1) {
        walks.front().run(places, 0, memory, threads);
        return;
      }
      share_out(slices, threads, [=, this](int thread, std::int64_t begin, std::int64_t end) {
        for (std::int64_t slice = begin; slice < end; ++slice) {
          for (const Walk& walk : walks) {
            walk.run(places, slice, memory + thread * bytes(1), 1);
          }
        }
      });
    }
  };

  std::int64_t bytes(int threads) const {
    std::int64_t most = 0;
    for (const SlicedWalks& round : rounds_) {
      most = std::max(most, round.bytes(threads));
    }
    return most;
  }

  bool splits_input_;
  bool splits_output_;
  std::int64_t scratch_bytes_;
  int threads_;
  std::vector<SlicedWalks> rounds_;
  driver::Pool<Workspace> workspaces_;
};

} // namespace

bool serves(const ir::Machine& machine) {
  return kit_for(machine, ir::Type::Float64).has_value();
}

Engine engine(const Problem& problem, const Rounds& rounds, const Recipes& recipes,
              const Options& options) {
  runtime::require_runnable(options.machine);
  return std::bind_front(&Chain::run, std::make_shared<Chain>(problem, rounds, recipes, options));
}

} // namespace weir::fft::chain
