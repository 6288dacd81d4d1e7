#include "tests/random/last_words.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <utility>

namespace weir::test {
namespace {

constexpr std::array fatal_signals{SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGINT, SIGTERM};

// A signal handler can reach nothing but globals.
std::atomic<const std::string*> words;
std::array<struct sigaction, fatal_signals.size()> previous_actions;

void restore_actions() {
  for (std::size_t at = 0; at < fatal_signals.size(); ++at) {
    sigaction(fatal_signals[at], &previous_actions[at], nullptr);
  }
}

void speak(int signal) {
  if (const std::string* text = words.exchange(nullptr)) {
    [[maybe_unused]] const auto written = write(STDERR_FILENO, text->data(), text->size());
  }
  restore_actions();
  raise(signal);
}

} // namespace

LastWords::LastWords(std::string text) : text_(std::move(text)) {
  words = &text_;
  struct sigaction action{};
  action.sa_handler = speak;
  action.sa_flags = SA_ONSTACK;
  for (std::size_t at = 0; at < fatal_signals.size(); ++at) {
    sigaction(fatal_signals[at], &action, &previous_actions[at]);
  }
}

LastWords::~LastWords() {
  restore_actions();
  words = nullptr;
}

} // namespace weir::test
