// Streams. A variable holds one as a view of rank 0, so that it is passed, merged and exchanged as
// an array is. Validation refuses any use of such a view as a number.
#pragma once

#include "frontend/arrays/tensor.hpp"

namespace weir::frontend {

bool is_stream(Builder& builder, const Tensor& tensor);
Tensor new_stream(Builder& builder, Type type, const Hint& hint);

/// Pushes a number, or every element of an array.
void push(Builder& builder, const Tensor& stream, const Tensor& values);
/// Moves the values to the start of a view of rank 1, and gives their number.
Tensor drain(Builder& builder, const Tensor& stream, const Tensor& out);
/// Gives `body` each value, in a map that `hint` names, until the stream is empty.
void consume(Builder& builder, const Tensor& stream, const Hint& hint,
             const std::function<void(const Tensor&)>& body);

/// Makes `target` hold what `source` does.
void copy_stream(Builder& builder, const Tensor& target, const Tensor& source);

} // namespace weir::frontend
