#include "fft/distributed/ranks.hpp"

#include "ir/diagnostic.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <sstream>

namespace weir::fft::distributed {
namespace {

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) {
    lines.push_back(line);
  }
  return lines;
}

} // namespace

void Ranks::agree(const std::vector<std::string>& facts) const {
  const std::string text = fmt::to_string(fmt::join(facts, "\n"));
  if (vote(text, nullptr)) {
    return;
  }
  const std::vector<std::string> first = lines_of(network_->broadcast(text, 0));
  const std::vector<std::string> own = lines_of(text);
  const auto [theirs, ours] = std::ranges::mismatch(first, own);
  const std::string nothing = "there is nothing more";
  // The lowest rank that differs from the first tells how.
  std::array<std::int64_t, 1> lowest{first == own ? 0 : size() - rank()};
  network_->take_largest(lowest);
  throw ir::InputError(
      network_->broadcast(fmt::format("the ranks disagree: on rank 0 {}, but on rank {} {}",
                                      theirs == first.end() ? nothing : *theirs, rank(),
                                      ours == own.end() ? nothing : *ours),
                          static_cast<int>((size() - lowest[0]) % size())));
}

void Ranks::fail(const driver::Failure& failure) const {
  vote(failure.text, &failure);
  throw ir::InternalError("a vote with a failure was carried");
}

bool Ranks::vote(const std::string& text, const driver::Failure* failure) const {
  const auto digest = static_cast<std::int64_t>(std::hash<std::string>{}(text));
  const std::int64_t alarm = failure == nullptr ? 0 : 2 * (size() - rank()) + failure->is_bug;
  std::array<std::int64_t, 3> largest{alarm, digest, ~digest};
  network_->take_largest(largest);
  const bool is_unanimous = largest[1] == ~largest[2];
  if (largest[0] == 0) {
    return is_unanimous;
  }
  const auto lowest = static_cast<int>(size() - largest[0] / 2);
  std::string verdict = network_->broadcast(text, lowest);
  if (!is_unanimous) {
    verdict.insert(std::min(verdict.find('\n'), verdict.size()),
                   fmt::format(" (on rank {})", lowest));
  }
  driver::raise({largest[0] % 2 != 0, verdict});
}

} // namespace weir::fft::distributed
