// The syntax tree of Python source. Chains of operators and of `elif` are flat, so the limit on
// nesting bounds the depth of every tree.
#pragma once

#include "ir/diagnostic.hpp"
#include "ir/scalar.hpp"

#include <variant>
#include <vector>

namespace weir::ir::syntax {

struct Expression {
  enum class Kind : std::uint8_t {
    Name,        // text
    Number,      // number: a bool, an int64, a uint64 if too large for that, float64 or complex128
    String,      // text, with its escapes as written
    None,        // also a part that was left out, as in `A[:n]`
    Ellipsis,    //
    Tuple,       // operands
    List,        // operands
    Attribute,   // operands[0].text
    Subscript,   // operands[0][operands[1]]; several indices, or none, are a Tuple
    Slice,       // operands[0]:operands[1]:operands[2]
    Call,        // operands[0](operands[1], ...)
    Keyword,     // text=operands[0], in a Call
    Starred,     // *operands[0]
    Unary,       // text is "-", "+", "~" or "not"
    Binary,      // operands[0] operators[0] operands[1] operators[1] ..., from the left
    Comparison,  // likewise; the operators include "is", "is not", "in" and "not in"
    Logical,     // text is "and" or "or", between any number of operands
    Conditional, // operands[1] if operands[0] else operands[2]
    Lambda,      // the Names of the parameters, then the body
    Comprehension, // [operands[0] operands[1] ...], where those are Clauses; a generator too
    Clause,        // for operands[0] in operands[1] if operands[2] if ...
    Unsupported,   // valid Python that nothing here reads; text completes "... is not supported"
  };

  Kind kind = Kind::None;
  Location location{};
  std::string text{};
  std::vector<Expression> operands{};
  std::vector<std::string> operators{};
  Scalar number{};
};

struct Statement;
using Suite = std::vector<Statement>;

/// `a = b = value`, or `a: annotation = value`. Without targets, an expression statement.
struct Assign {
  std::vector<Expression> targets;
  Expression value;
  std::optional<Expression> annotation{};
};

/// `target: annotation`, with no value.
struct Declare {
  Expression target;
  Expression annotation;
};

struct AugmentedAssign {
  Expression target;
  std::string symbol; // "+" for `+=`
  Expression value;
};

struct Return {
  Expression value;
};
struct Pass {};
struct Break {};
struct Continue {};

struct Assert {
  Expression condition;
  Expression message;
};

struct Raise {
  Expression exception;
};

struct Branch {
  Expression condition;
  Suite body;
};

struct If {
  std::vector<Branch> branches; // the `if`, and each `elif`
  Suite otherwise;
};

struct While {
  Expression condition;
  Suite body;
  Suite otherwise;
};

struct For {
  Expression target;
  Expression iterable;
  Suite body;
  Suite otherwise;
};

/// One that names its context with `as` is Unsupported.
struct With {
  Expression context;
  Suite body;
};

struct Parameter {
  enum class Kind : std::uint8_t { Ordinary, PositionalOnly, KeywordOnly, Variadic, OtherKeywords };

  std::string name;
  Location location;
  Kind kind = Kind::Ordinary;
  std::optional<Expression> annotation{};
  std::optional<Expression> default_value{};
};

struct Function {
  std::string name;
  std::vector<Expression> decorators;
  std::vector<Parameter> parameters;
  Suite body;
};

struct Import {
  struct Alias {
    std::string name; // "*" takes every name of `path`
    std::string path; // what the name stands for: "numpy", "math.sqrt"
  };
  std::vector<Alias> aliases;
};

/// Valid Python that nothing here reads, such as a class.
struct Unsupported {
  std::string description;        // completes "... is not supported"
  std::vector<std::string> names; // those that it binds itself
  Suite body;                     // those of its statements that run in the enclosing scope
};

// The parser makes none of the next four. They are what DaCe's scopes and memlets are rewritten to.

/// Statements with variables of their own, which hide the function's. No jump leaves it.
struct Scope {
  std::vector<std::string> names;
  Suite body;
};

/// `connector = place`, in the rank that suits the number of indices that the connector takes.
struct Connect {
  Expression connector;
  Expression place;
  std::size_t indices = 0;
};

/// `place = value`, or `place = resolution(place, value)`. An array's name stands for its elements.
struct Send {
  Expression place;
  Expression value;
  std::optional<Expression> resolution{};
  /// The value is a variable, and nothing happens unless it was assigned.
  bool if_assigned = false;
};

/// An error, if a kernel gets here.
struct Refusal {
  std::string message;
};

struct Statement {
  using Kind = std::variant<Assign, Declare, AugmentedAssign, Return, Pass, Break, Continue, Assert,
                            Raise, If, While, For, With, Function, Import, Unsupported, Scope,
                            Connect, Send, Refusal>;
  Kind kind;
  Location location;
};

struct Module {
  std::shared_ptr<const SourceFile> source;
  Suite body;
};

} // namespace weir::ir::syntax
