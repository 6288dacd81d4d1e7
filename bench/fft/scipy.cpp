// SciPy as a contender. It runs in a child process, which scipy_peer.py describes.
#include "bench/fft/library.hpp"

#include <fmt/ranges.h>

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <memory>

namespace weir::bench {
namespace {

class Python {
public:
  Python() {
    std::string python = installed("venv/bin/python");
    std::string script = WEIR_BENCH "/fft/scipy_peer.py";
    // As in a WarmHeap, freed memory is kept, so that no call waits for fresh pages.
    std::string tunables =
        "GLIBC_TUNABLES=glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=0x7fffffff";
    std::string no_blas_threads = "OPENBLAS_NUM_THREADS=1";
    const std::array<char*, 3> arguments{python.data(), script.data()};
    const std::array<char*, 3> environment{tunables.data(), no_blas_threads.data()};

    std::array<int, 2> ends{};
    require(::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0);
    socket_ = ends[0];
    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    ::posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    ::posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    const int status = ::posix_spawn(&child_, python.c_str(), &actions, nullptr, arguments.data(),
                                     environment.data());
    ::posix_spawn_file_actions_destroy(&actions);
    ::close(ends[1]);
    require(status == 0);
  }
  Python(const Python&) = delete;
  Python& operator=(const Python&) = delete;
  ~Python() {
    ::close(socket_);
    ::waitpid(child_, nullptr, 0);
  }

  void send(std::string_view bytes) const {
    require(::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes));
  }

  void receive(void* data, std::size_t bytes) const {
    require(::recv(socket_, data, bytes, MSG_WAITALL) == static_cast<ssize_t>(bytes));
  }

private:
  static void require(bool succeeded) {
    if (!succeeded) {
      throw ir::InputError("the process that runs SciPy does not answer");
    }
  }

  int socket_ = -1;
  pid_t child_ = 0;
};

Solver plan(const std::shared_ptr<const Python>& python, const Job& job) {
  const auto run = [=] {
    const Case& tested = job.tested;
    python->send(fmt::format("run {} {} {} {} {}\n", name_of(tested.operation),
                             ir::bytes(tested.precision), job.threads, tested.batch,
                             fmt::join(tested.lengths, " ")));
    python->send({static_cast<const char*>(job.input), tested.input_bytes()});
    python->receive(job.output, tested.output_bytes());
  };
  const auto time = [=](double seconds) {
    python->send(fmt::format("time {} {}\n", job.threads, seconds));
    python->receive(&seconds, sizeof seconds);
    return seconds;
  };
  return {run, time};
}

} // namespace

Library open_scipy() {
  const auto python = std::make_shared<const Python>();
  std::array<char, 64> version{};
  python->receive(version.data(), version.size());
  return {version.data(), [python](const Job& job) { return plan(python, job); }};
}

} // namespace weir::bench
