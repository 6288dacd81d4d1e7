#include "frontend/dace/memlet.hpp"

#include <algorithm>

namespace weir::frontend {
namespace {

using syntax::Expression;
using Kind = Expression::Kind;

bool is_minus_one(const Expression& volume) {
  return volume.kind == Kind::Unary && volume.text == "-" &&
         volume.operands[0].kind == Kind::Number &&
         volume.operands[0].number == ir::Scalar::of_integer(1);
}

/// Moves the arguments of `A(volume, resolution)` into the line, and leaves `A`.
void take_properties(Expression& call, MemletLine& line, const PathOf& path_of) {
  std::vector<Expression> operands = std::move(call.operands);
  const auto is_keyword = [](const Expression& operand) { return operand.kind == Kind::Keyword; };
  if (operands.size() < 2 || operands.size() > 3 || std::ranges::any_of(operands, is_keyword)) {
    throw ir::InputError(call.location,
                         "a memlet takes a volume and, optionally, a conflict resolution, as in "
                         "`B(1, lambda a, b: a + b)[i]`; fill the array first for a start value");
  }
  line.is_dynamic = is_minus_one(operands[1]) || path_of(operands[1]) == "weir.dynamic";
  if (operands.size() == 3) {
    if (!line.is_output) {
      throw ir::InputError(operands[2].location,
                           "only an output has a conflict resolution; write `>>`, or drop it");
    }
    line.resolution = std::move(operands[2]);
  }
  call = std::move(operands[0]);
}

MemletLine read_memlet(const Expression& shift, const PathOf& path_of) {
  MemletLine line{shift.operators.front() == ">>", shift.operands[0], shift.operands[1]};
  Expression& data = line.place.kind == Kind::Subscript ? line.place.operands[0] : line.place;
  if (data.kind == Kind::Call) {
    take_properties(data, line, path_of);
  }
  if (shift.operands.size() > 2 || line.connector.kind != Kind::Name ||
      root_of(line.place).kind != Kind::Name) {
    throw ir::InputError(shift.location, "a memlet joins a name to an array or a part of one; "
                                         "write `a << A[i]` or `b >> B[i]`");
  }
  return line;
}

} // namespace

bool is_memlet(const syntax::Statement& statement) {
  const auto* line = std::get_if<syntax::Assign>(&statement.kind);
  return line != nullptr && line->targets.empty() && line->value.kind == Kind::Binary &&
         (line->value.operators.front() == "<<" || line->value.operators.front() == ">>");
}

std::vector<MemletLine> take_memlets(syntax::Suite& suite, const PathOf& path_of) {
  std::vector<MemletLine> lines;
  for (syntax::Statement& statement : suite) {
    if (is_memlet(statement)) {
      lines.push_back(read_memlet(std::get<syntax::Assign>(statement.kind).value, path_of));
    }
    for (syntax::Suite* inner : suites_of(statement)) {
      std::ranges::move(take_memlets(*inner, path_of), std::back_inserter(lines));
    }
  }
  std::erase_if(suite, is_memlet);
  return lines;
}

} // namespace weir::frontend
