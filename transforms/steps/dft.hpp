// Dft(Y): a Dft node, with the element-wise work around it, becomes the loops of a fast transform.
//
//     F = np.fft.fft(X)                 for each tile of lines:
//     Y[:] = np.fft.ifft(F * H)    =>       forward passes, of which the last multiplies by H
//                                           backward passes, of which the last scales and stores
#pragma once

#include "transforms/step.hpp"

namespace weir::transforms {

extern const Step derive_dft;

/// The call, with the estimated recipe, for the last Dft node that writes this container. There is
/// none if no node does, or its length is not a constant.
std::optional<Call> estimated_dft(const ir::Program& program, const std::string& target,
                                  const ir::Machine& machine);

/// Calls with the likeliest recipes for the node that `Dft(name)` would derive, if there is one.
Schedule likely_dfts(const ir::Program& program, const std::string& name,
                     const ir::Machine& machine, std::size_t most);

} // namespace weir::transforms
