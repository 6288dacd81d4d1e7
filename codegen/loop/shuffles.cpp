#include "codegen/loop/shuffles.hpp"

#include "codegen/loop/values.hpp"

#include <algorithm>
#include <numeric>
#include <set>

namespace weir::codegen::loop {
namespace {

/// Processors shuffle cheaply within blocks of this size, and move whole blocks cheaply.
constexpr int block_bytes = 16;

using Picks = std::vector<int>;

Picks counting(int first, int count) {
  Picks picks(count);
  std::iota(picks.begin(), picks.end(), first);
  return picks;
}

std::set<int> sources_of(std::span<const Place> places) {
  std::set<int> sources;
  for (const Place& place : places) {
    sources.insert(place.vector);
  }
  return sources;
}

/// Makes two vectors of two. Each `span` lanes are shuffled by themselves, `unit` lanes at a time.
struct Stage {
  enum class Kind : std::uint8_t {
    Zip,   // abcd, ABCD -> aAbB, cCdD
    Unzip, // abcd, ABCD -> acAC, bdBD
  };

  Kind kind;
  int span;
  int unit;

  Picks picks(int lanes, int half) const {
    const int units = span / unit;
    Picks picks;
    for (int lane = 0; lane < lanes; ++lane) {
      const int to = lane % span / unit;
      const int from =
          kind == Kind::Unzip ? 2 * to + half : to % 2 * units + half * units / 2 + to / 2;
      picks.push_back(from / units * lanes + lane / span * span + from % units * unit +
                      lane % unit);
    }
    return picks;
  }
};

/// Each stage trades one bit of a vector's number for one bit of a lane's. The results come in an
/// order of their own, which costs nothing to put right: `trace` tells which vector to call what.
class Network {
public:
  Network(Type type, int vectors, Stage::Kind in_blocks, Stage::Kind of_blocks)
      : lanes_(type.lanes), vectors_(vectors) {
    const int block = std::min(block_bytes / ir::bytes(type.element), lanes_);
    for (int done = 1; done < vectors; done *= 2) {
      stages_.push_back(done < block ? Stage{in_blocks, block, 1}
                                     : Stage{of_blocks, lanes_, block});
    }
  }

  std::vector<Value> apply(std::vector<Value> vectors, const Keep& keep) const {
    for (const Stage& stage : stages_) {
      std::ranges::transform(vectors, vectors.begin(), keep);
      vectors = through(stage, vectors, shuffle);
    }
    return vectors;
  }

  /// Where each element of each result comes from, in the inputs laid end to end.
  std::vector<Picks> trace() const {
    const auto pick = [&](const Picks& first, const Picks& second, Picks picks) {
      for (int& lane : picks) {
        lane = lane < lanes_ ? first[lane] : second[lane - lanes_];
      }
      return picks;
    };
    std::vector<Picks> vectors(vectors_);
    for (int vector = 0; vector < vectors_; ++vector) {
      vectors[vector] = counting(vector * lanes_, lanes_);
    }
    for (const Stage& stage : stages_) {
      vectors = through(stage, vectors, pick);
    }
    return vectors;
  }

private:
  template <class Vector, class Shuffle>
  std::vector<Vector> through(const Stage& stage, const std::vector<Vector>& inputs,
                              const Shuffle& shuffle_pair) const {
    std::vector<Vector> outputs;
    for (const int half : {0, 1}) {
      const Picks picks = stage.picks(lanes_, half);
      for (std::size_t i = 0; i < inputs.size(); i += 2) {
        outputs.push_back(shuffle_pair(inputs[i], inputs[i + 1], picks));
      }
    }
    return outputs;
  }

  int lanes_;
  int vectors_;
  std::vector<Stage> stages_;
};

Value joined(std::span<const Value> pieces) {
  if (pieces.size() == 1) {
    return pieces.front();
  }
  const std::size_t half = pieces.size() / 2;
  return shuffle(joined(pieces.first(half)), joined(pieces.last(half)),
                 counting(0, static_cast<int>(pieces.size()) * pieces.front().type.lanes));
}

} // namespace

Value assemble(std::span<const Value> sources, std::span<const Place> places) {
  const int lanes = static_cast<int>(places.size());
  const std::set<int> used = sources_of(places);
  Picks picks(lanes, any_lane);
  const auto take = [&](int source, int first) {
    for (int lane = 0; lane < lanes; ++lane) {
      picks[lane] = places[lane].vector == source ? first + places[lane].lane : picks[lane];
    }
  };
  Value result = sources[*used.begin()];
  take(*used.begin(), 0);
  if (used.size() == 1) {
    return shuffle(result, result, picks);
  }
  for (auto source = std::next(used.begin()); source != used.end(); ++source) {
    take(*source, lanes);
    result = shuffle(std::move(result), sources[*source], picks);
    for (int lane = 0; lane < lanes; ++lane) {
      picks[lane] = picks[lane] == any_lane ? any_lane : lane;
    }
  }
  return result;
}

int shuffles_to_assemble(std::span<const Place> places) {
  return std::max(static_cast<int>(sources_of(places).size()) - 1, 1);
}

std::vector<Value> to_fields(std::vector<Value> records, const Keep& keep) {
  const int lanes = static_cast<int>(records.size());
  const int count = records.front().type.lanes;
  const Network network({records.front().type.element, lanes}, count, Stage::Kind::Unzip,
                        Stage::Kind::Unzip);
  const std::vector<Picks> origins = network.trace();

  std::vector<Value> pieces = records;
  for (int lane = 0; lane < lanes; ++lane) {
    pieces[origins.front()[lane] / count] = std::move(records[lane]);
  }
  std::vector<Value> inputs;
  for (int first = 0; first < lanes; first += lanes / count) {
    inputs.push_back(joined(std::span(pieces).subspan(first, lanes / count)));
  }
  std::vector<Value> outputs = network.apply(std::move(inputs), keep);
  std::vector<Value> fields = outputs;
  for (int output = 0; output < count; ++output) {
    fields[origins[output].front() % count] = std::move(outputs[output]);
  }
  return fields;
}

std::vector<Value> to_records(std::vector<Value> fields, const Keep& keep) {
  const Type type = fields.front().type;
  const int count = static_cast<int>(fields.size());
  // Unzipping blocks is the cheaper, but leaves the fields adjacent only if they fill a vector.
  const bool is_square = count == type.lanes;
  const Network network(type, count, Stage::Kind::Zip,
                        is_square ? Stage::Kind::Unzip : Stage::Kind::Zip);
  const std::vector<Picks> origins = network.trace();

  std::vector<Value> inputs = fields;
  for (int field = 0; field < count; ++field) {
    inputs[origins.front()[field] / type.lanes] = std::move(fields[field]);
  }
  const std::vector<Value> outputs = network.apply(std::move(inputs), keep);
  std::vector<Value> records(type.lanes, outputs.front());
  for (int output = 0; output < count; ++output) {
    const Value whole = is_square ? outputs[output] : keep(outputs[output]);
    for (int first = 0; first < type.lanes; first += count) {
      records[origins[output][first] % type.lanes] =
          is_square ? whole : shuffle(whole, whole, counting(first, count));
    }
  }
  return records;
}

} // namespace weir::codegen::loop
