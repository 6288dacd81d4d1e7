// A Network over MPI.
#include "runtime/network.hpp"

#include <fmt/format.h>

#include <mpi.h>

#include <algorithm>
#include <array>
#include <vector>

namespace weir::runtime::plugins {
namespace {

/// Counts are ints, so a longer message goes in parts.
constexpr std::int64_t longest_part_bytes = std::int64_t{1} << 30;

bool is_running() {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

#ifdef OPEN_MPI
constexpr bool is_for_open_mpi = true;
#else
constexpr bool is_for_open_mpi = false;
#endif

/// The one that answers, which is the program's own if that has another than this plugin.
std::string library() {
  std::array<char, std::max(MPI_MAX_LIBRARY_VERSION_STRING, 8192)> text{}; // as MPICH has it
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  const std::string all = text.data();
  return all.substr(0, all.find_first_of(",\n"));
}

struct Check {
  Refuse refuse;

  void operator()(int status) const {
    if (status != MPI_SUCCESS) {
      std::array<char, MPI_MAX_ERROR_STRING> text{};
      int length = 0;
      MPI_Error_string(status, text.data(), &length);
      refuse(fmt::format("MPI failed: {}", text.data()));
    }
  }
};

/// One side of an all-to-all exchange.
struct Parts {
  Parts(Network::Messages messages, int unit_bytes, int ranks) : counts(ranks), offsets(ranks) {
    if (!messages.empty()) {
      start = std::ranges::min(messages, {}, &Message::data).data;
    }
    for (const Message& message : messages) {
      counts[message.peer] = static_cast<int>(message.bytes / unit_bytes);
      offsets[message.peer] = static_cast<int>((message.data - start) / unit_bytes);
    }
  }

  std::vector<int> counts;
  std::vector<int> offsets;
  /// Some libraries refuse two buffers at one address, even if they are empty.
  std::byte* start = reinterpret_cast<std::byte*>(counts.data());
};

class Requests final : public Transfer {
public:
  explicit Requests(Check check) : check_(check) {}
  ~Requests() override { MPI_Waitall(count(), requests_.data(), MPI_STATUSES_IGNORE); }

  void advance() override {
    int is_over = 0;
    check_(MPI_Testall(count(), requests_.data(), &is_over, MPI_STATUSES_IGNORE));
  }

  void wait() override { check_(MPI_Waitall(count(), requests_.data(), MPI_STATUSES_IGNORE)); }

  MPI_Request* add() { return &requests_.emplace_back(MPI_REQUEST_NULL); }

  /// MPI reads them until the transfer is over.
  std::vector<Parts> sides;

private:
  int count() const { return static_cast<int>(requests_.size()); }

  Check check_;
  std::vector<MPI_Request> requests_;
};

MPI_Datatype unit_of(int bytes) {
  switch (bytes) {
  case 1:
    return MPI_BYTE;
  case 2:
    return MPI_UINT16_T;
  case 4:
    return MPI_UINT32_T;
  case 8:
    return MPI_UINT64_T;
  default:
    return MPI_C_DOUBLE_COMPLEX;
  }
}

class Communicator final : public Network {
public:
  Communicator(MPI_Comm own, Check check) : own_(own), check_(check) {
    check_(MPI_Comm_set_errhandler(own_, MPI_ERRORS_RETURN));
    check_(MPI_Comm_rank(own_, &rank_));
    check_(MPI_Comm_size(own_, &size_));
  }

  /// A plan may outlive MPI.
  ~Communicator() override {
    if (is_running()) {
      MPI_Comm_free(&own_);
    }
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }

  std::unique_ptr<Network> split_by_node() override {
    MPI_Comm node = MPI_COMM_NULL;
    check_(MPI_Comm_split_type(own_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &node));
    return std::make_unique<Communicator>(node, check_);
  }

  std::unique_ptr<Network> split(int colour) override {
    MPI_Comm part = MPI_COMM_NULL;
    check_(MPI_Comm_split(own_, colour, rank_, &part));
    return std::make_unique<Communicator>(part, check_);
  }

  /// Every call of a plan starts with this.
  void take_largest(std::span<std::int64_t> values) override {
    if (!is_running()) {
      check_.refuse("MPI has been finalised");
    }
    check_(MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_INT64_T,
                         MPI_MAX, own_));
  }

  std::string broadcast(std::string text, int root) override {
    auto length = static_cast<int>(text.size());
    check_(MPI_Bcast(&length, 1, MPI_INT, root, own_));
    text.resize(length);
    check_(MPI_Bcast(text.data(), length, MPI_CHAR, root, own_));
    return text;
  }

  void gather(std::span<const std::byte> own, std::span<std::byte> all) override {
    const auto bytes = static_cast<int>(own.size());
    check_(MPI_Allgather(own.data(), bytes, MPI_BYTE, all.data(), bytes, MPI_BYTE, own_));
  }

  /// Messages between two ranks arrive in order, so they need no tags.
  std::unique_ptr<Transfer> send(Messages out, Messages in) override {
    auto transfer = std::make_unique<Requests>(check_);
    const auto start = [&](const auto& function, Messages messages) {
      for (const auto& [peer, data, bytes] : messages) {
        for (std::int64_t done = 0; done < bytes; done += longest_part_bytes) {
          const auto count = static_cast<int>(std::min(bytes - done, longest_part_bytes));
          check_(function(data + done, count, MPI_BYTE, peer, 0, own_, transfer->add()));
        }
      }
    };
    start(MPI_Irecv, in);
    start(MPI_Isend, out);
    return transfer;
  }

  /// Libraries tune the blocking form best.
  std::unique_ptr<Transfer> all_to_all(Messages out, Messages in, int unit_bytes,
                                       bool waits) override {
    auto transfer = std::make_unique<Requests>(check_);
    transfer->sides.emplace_back(out, unit_bytes, size_);
    transfer->sides.emplace_back(in, unit_bytes, size_);
    const auto start = [&](const auto& function, auto... request) {
      const Parts& from = transfer->sides.front();
      const Parts& to = transfer->sides.back();
      MPI_Datatype unit = unit_of(unit_bytes);
      check_(function(from.start, from.counts.data(), from.offsets.data(), unit, to.start,
                      to.counts.data(), to.offsets.data(), unit, own_, request...));
    };
    waits ? start(MPI_Alltoallv) : start(MPI_Ialltoallv, transfer->add());
    return transfer;
  }

private:
  MPI_Comm own_;
  Check check_;
  int rank_ = 0;
  int size_ = 1;
};

} // namespace

void weir_plugin_open_network(int communicator, Refuse refuse, std::unique_ptr<Network>& result) {
  // Open MPI and the family of MPICH have handles of different types.
  if (library().starts_with("Open MPI") != is_for_open_mpi) {
    refuse(fmt::format("Weir was built for {}, but the program uses {}; build it with that MPI",
                       is_for_open_mpi ? "Open MPI" : "an MPI like MPICH", library()));
  }
  if (!is_running()) {
    refuse(fmt::format("MPI is not running, or the program uses another MPI than the one that Weir "
                       "was built for, {}",
                       library()));
  }
  const Check check{refuse};
  MPI_Comm given = MPI_Comm_f2c(communicator);
  if (given == MPI_COMM_NULL || given == MPI_Comm{}) {
    refuse("the communicator is null");
  }
  int joins_two_groups = 0;
  check(MPI_Comm_test_inter(given, &joins_two_groups));
  if (joins_two_groups != 0) {
    refuse("a plan needs one group of ranks, but this is an intercommunicator");
  }
  MPI_Comm own = MPI_COMM_NULL;
  check(MPI_Comm_dup(given, &own));
  result = std::make_unique<Communicator>(own, check);
}

void weir_plugin_describe_mpi(std::string& result) {
  result = library();
}

} // namespace weir::runtime::plugins
