#include "driver/tune/breeder.hpp"

#include "runtime/openmp.hpp"

#include <algorithm>
#include <future>

namespace weir::driver::tuning {
namespace {

constexpr int most_workers = 8;
constexpr int builds_for_each_worker = 3;
/// So many draws in one round show that little is left to try.
constexpr int most_draws = 2000;
/// What lost against an earlier schedule will mostly lose again.
constexpr double chance_of_second_try = 0.1;

} // namespace

struct Breeder::Round {
  Scene scene;
  std::atomic<int> builds_left;
  std::atomic<int> draws_left = most_draws;
  Brood brood{};
};

Breeder::Breeder(Builder& builder, ir::Machine machine, ir::Substitution sizes)
    : builder_(&builder), machine_(std::move(machine)), sizes_(std::move(sizes)) {}

Brood Breeder::build(const Draft& draft) {
  Brood brood;
  add(brood, draft, {});
  return brood;
}

Brood Breeder::breed(const Draft& parent, const std::function<bool()>& is_over) {
  const int count = std::min(runtime::thread_count(), most_workers);
  Round round{{parent, machine_, sizes_}, count * builds_for_each_worker};
  std::vector<std::future<void>> workers(static_cast<std::size_t>(count));
  for (std::future<void>& worker : workers) {
    worker = std::async(std::launch::async, &Breeder::work, this, std::ref(round), dice_.fork());
  }
  for (std::future<void>& worker : workers) {
    while (worker.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) {
      if (is_over()) {
        round.draws_left = 0;
      }
    }
    worker.get();
  }
  return std::move(round.brood);
}

void Breeder::retry(Variation variation) {
  retries_.insert(retries_.begin(), std::move(variation));
}

void Breeder::work(Round& round, Dice dice) {
  // A worker books a build before it draws, and draws until it has made one.
  while (round.builds_left-- > 0) {
    for (bool has_built = false; !has_built && round.draws_left-- > 0;) {
      Variation variation = draw(round.scene, dice);
      has_built = !variation.empty() && add(round.brood, round.scene.draft(), std::move(variation));
    }
  }
}

/// It may be empty.
Variation Breeder::draw(const Scene& scene, Dice& dice) {
  if (const std::scoped_lock lock(mutex_); !retries_.empty()) {
    Variation variation = std::move(retries_.back());
    retries_.pop_back();
    return variation;
  }
  Variation variation = propose(scene, dice);
  return is_worth_trying(variation, scene.draft(), dice) ? variation : Variation{};
}

bool Breeder::is_worth_trying(const Variation& variation, const Draft& parent, Dice& dice) {
  const std::size_t schedule = std::hash<std::string>{}(to_string(parent.steps()));
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = tried_.try_emplace(to_string(variation), schedule);
  return is_new ||
         (std::exchange(entry->second, schedule) != schedule && dice.chance(chance_of_second_try));
}

/// Tells whether it was a candidate. One that is refused, or has known code, is none.
bool Breeder::add(Brood& brood, const Draft& parent, Variation variation) {
  try {
    std::optional<Draft> draft = variation.empty() ? parent : parent.varied(variation, machine_);
    const std::optional<Kernel> kernel = draft ? builder_->build(draft->result()) : std::nullopt;
    if (!kernel) {
      return false;
    }
    const std::scoped_lock lock(mutex_);
    brood.candidates.push_back({std::move(variation), *std::move(draft), *kernel});
  } catch (const std::exception&) {
    const std::scoped_lock lock(mutex_);
    ++brood.failed_to_compile;
  }
  return true;
}

} // namespace weir::driver::tuning
