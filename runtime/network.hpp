// A communicator, and the few things that Weir asks of one. MPI is behind it, in a plugin, so that
// no other binary of Weir's needs MPI to start.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

namespace weir::runtime {

struct Message {
  int peer = 0;
  std::byte* data = nullptr;
  std::int64_t bytes = 0;
};

/// Messages under way. If it is destroyed before they arrive, it waits for them.
class Transfer {
public:
  Transfer() = default;
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  virtual ~Transfer() = default;

  /// Most MPIs move data only within their calls.
  virtual void advance() = 0;
  virtual void wait() = 0;
};

/// All but the first two functions and `send` are collective. A fault throws InputError.
class Network {
public:
  using Messages = std::span<const Message>;

  Network() = default;
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;
  virtual ~Network() = default;

  virtual int rank() const = 0;
  virtual int size() const = 0;
  /// The ranks of one colour, in their order.
  virtual std::unique_ptr<Network> split(int colour) = 0;
  /// Those that share this one's memory.
  virtual std::unique_ptr<Network> split_by_node() = 0;

  /// Replaces each value by the largest that any rank has in its place.
  virtual void take_largest(std::span<std::int64_t> values) = 0;
  virtual std::string broadcast(std::string text, int root) = 0;
  /// `all` gets the bytes of each rank in turn.
  virtual void gather(std::span<const std::byte> own, std::span<std::byte> all) = 0;

  /// Point to point, in messages of any size.
  virtual std::unique_ptr<Transfer> send(Messages out, Messages in) = 0;
  /// With one message at most to a peer, and one from it. Those of each list lie within 2**31
  /// units. If it `waits`, the transfer is over when this returns.
  virtual std::unique_ptr<Transfer> all_to_all(Messages out, Messages in, int unit_bytes,
                                               bool waits) = 0;
};

/// A duplicate of the communicator with this Fortran handle. Collective.
std::unique_ptr<Network> open_network(int communicator);

/// The MPI library that Weir was built for. Throws InputError if there is none, or it is not there.
std::string describe_mpi();

namespace plugins {
extern "C" {

/// Throws the text as an InputError, which the plugin does not know.
using Refuse = void (*)(const std::string& text);

void weir_plugin_open_network(int communicator, Refuse refuse, std::unique_ptr<Network>& result);
void weir_plugin_describe_mpi(std::string& result);
}
} // namespace plugins

} // namespace weir::runtime
