#include "fft/chain/convolution.hpp"

#include "fft/chain/stage.hpp"
#include "transforms/dft/numbers.hpp"

namespace weir::fft::chain {

Convolution::Convolution(const Kit& kit, std::int64_t prime, int shift, std::int64_t stride,
                         Room& room) {
  const dft::Recipe recipe = dft::convolution_for(prime, {});
  const std::int64_t length = dft::product(recipe.radices);
  const std::int64_t point = 2 * kit.lanes << shift;
  signal_ = room.take(length * point * kit.size);
  spectrum_ = room.take(length * point * kit.size);
  side_ = room.take(2 * point * kit.size);
  transform_ = Passes(kit, recipe.radices, shift, Roots(length), {point}, {point}, room);

  Rooms rooms;
  const Step of_one_line = core(kit, {recipe, -1, 1, {2, 2}, {2, 2}, true, 1}, rooms);
  for (const dft::Link& link : pipeline_of({dft::Kind::Forward, prime}, recipe)) {
    if (link.stage != nullptr) {
      Call call = stage_call(kit, Family::StageInTile, link, of_one_line, rooms);
      call.set({{Shift, shift}, {InStride, stages_.empty() ? stride : point}, {OutStride, point}});
      stages_.push_back(std::move(call));
    }
  }
}

void Convolution::run(const std::byte* in, std::byte* out, std::byte* workspace) const {
  std::byte* signal = workspace + signal_;
  std::byte* spectrum = workspace + spectrum_;
  std::byte* side = workspace + side_;
  stages_[0](in, signal, side, 0);
  transform_.run(signal, spectrum, workspace, 0);
  stages_[1](spectrum, signal, side, 0);
  transform_.run(signal, spectrum, workspace, 0);
  stages_[2](spectrum, out, side, 0);
}

} // namespace weir::fft::chain
