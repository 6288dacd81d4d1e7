// Weir's C++ interface: parse a kernel, apply steps, compile it and call it.
//
//     const auto kernel = weir::Program::parse(source).compile({.sizes = {{"N", 64}}});
//     kernel(weir::view(f, {64, 64}), weir::view(x, {64, 128}), weir::view(y, {64, 128}));
//
// Faults throw weir::Error. Programs and kernels never change, are cheap to copy, and may be used
// from many threads at once. All here is inline, over <weir/weir.h>, so it suits any compiler and
// standard library.
#pragma once

#include <weir/view.hpp>
#include <weir/weir.h>

#include <cstdlib>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace weir::inline v1 {

using Sizes = std::map<std::string, std::int64_t>;

struct CompileOptions {
  std::string target = "cpu"; // or "cuda", "hip", "cuda-sim", "hip-sim", "interp"
  std::string arch = "native";
  Sizes sizes{};
  /// Whether to keep the run-time checks of indices.
  bool checked = true;
  /// Whether the optimiser schedules a program to which no step was applied.
  bool optimise = true;
};

/// A result that a kernel returned: a dense array in C order, or a scalar. It owns its elements,
/// and may be passed to a kernel as it is.
class Array {
public:
  weir_type type() const { return static_cast<weir_type>(result_->view.type); }

  std::vector<std::int64_t> shape() const {
    return {result_->view.shape, result_->view.shape + result_->view.rank};
  }

  std::size_t size() const {
    std::size_t count = 1;
    for (int axis = 0; axis < result_->view.rank; ++axis) {
      count *= static_cast<std::size_t>(result_->view.shape[axis]);
    }
    return count;
  }

  bool on_device() const { return (result_->view.flags & WEIR_ON_DEVICE) != 0; }
  /// A copy, made after all the work of its device.
  Array to_host() const;

  /// An address on the device, if the array is there. Throws unless the elements have type T.
  template <class T>
  T* data() const {
    if (type() != type_of<std::remove_const_t<T>>()) {
      throw Error("error: the result has another element type than the one asked for");
    }
    return static_cast<T*>(result_->view.data);
  }

  /// Throws unless this is a scalar of type T.
  template <class T>
  T value() const {
    if (result_->view.rank != 0) {
      throw Error("error: the result is an array, not a scalar");
    }
    return on_device() ? *to_host().data<T>() : *data<T>();
  }

  /// For the C interface. It points into this array.
  weir_view c_view() const { return result_->view; }

private:
  friend class Kernel;
  friend Array to_device(const View& view, std::string_view target);
  struct Free {
    void operator()(weir_result* result) const { weir_result_free(result); }
  };
  using Owner = std::unique_ptr<weir_result, Free>;

  explicit Array(Owner result) : result_(std::move(result)) {}

  Owner result_;
};

namespace detail {

[[noreturn, gnu::noinline]] inline void throw_error(weir_status* status) {
  const std::unique_ptr<weir_status, void (*)(weir_status*)> owner(status, weir_status_free);
  throw Error(weir_status_message(status), weir_status_is_bug(status) != 0);
}

inline void check(weir_status* status) {
  if (status != nullptr) {
    throw_error(status);
  }
}

/// Text for the C interface would silently end at a NUL.
inline void refuse_nul(std::string_view text) {
  if (text.find('\0') != std::string_view::npos) {
    throw Error("error: the text holds a NUL character");
  }
}

inline std::string c_text(std::string_view text) {
  refuse_nul(text);
  return std::string(text);
}

/// The text that a function of the C interface makes.
template <class Handle>
std::string text(weir_status* (*function)(const Handle*, char**), const Handle* handle) {
  char* made = nullptr;
  check(function(handle, &made));
  const std::unique_ptr<char, void (*)(void*)> owner(made, std::free);
  return made;
}

/// The types of C++'s plain literals stand for Python's numbers.
template <class T>
constexpr bool is_weak = type_of<T>() == WEIR_BOOL || type_of<T>() == WEIR_INT64 ||
                         type_of<T>() == WEIR_FLOAT64 || type_of<T>() == WEIR_COMPLEX128;

template <class T>
struct Number {
  T value;
  weir_view c_view() {
    return {&value,  type_of<T>(), 0,
            nullptr, nullptr,      is_weak<T> ? WEIR_READ_ONLY | WEIR_WEAK : WEIR_READ_ONLY};
  }
};

template <class T>
decltype(auto) argument(const T& value) {
  if constexpr (std::is_same_v<T, View> || std::is_same_v<T, Array>) {
    return value;
  } else {
    return Number<std::conditional_t<std::is_same_v<T, int>, std::int64_t, T>>{value};
  }
}

} // namespace detail

inline Array Array::to_host() const {
  weir_result* copy = nullptr;
  detail::check(weir_copy_to_host(result_.get(), &copy));
  return Array(Owner(copy));
}

/// A dense copy of the host's elements, on the device of a GPU target.
inline Array to_device(const View& view, std::string_view target) {
  const weir_view original = view.c_view();
  weir_result* copy = nullptr;
  detail::check(weir_copy_to_device(&original, detail::c_text(target).c_str(), &copy));
  return Array(Array::Owner(copy));
}

class Kernel {
public:
  /// The same kernel, whose calls go to this cudaStream_t or hipStream_t.
  Kernel on(void* stream) const {
    Kernel copy = *this;
    copy.stream_ = stream;
    return copy;
  }

  /// Takes a view, an Array or a number for each parameter (two views for a split one), then each
  /// size that no dimension gives. Returns nothing, the one result, or the members of a tuple.
  ///
  /// On a GPU, arrays on the host are copied there and back. If any argument is on the device, so
  /// are the results that are not scalars, and the call waits only for what the host needs.
  template <class... Arguments>
  std::vector<Array> operator()(const Arguments&... arguments) const {
    return call({detail::argument(arguments).c_view()...});
  }

private:
  friend class Program;
  explicit Kernel(weir_kernel* handle) : handle_(handle, weir_kernel_free) {}

  std::vector<Array> call(std::initializer_list<weir_view> arguments) const {
    weir_result* first = nullptr;
    detail::check(
        weir_kernel_call_on(handle_.get(), stream_, arguments.begin(), arguments.size(), &first));
    std::vector<Array> results;
    for (Array::Owner rest(first); rest;) {
      Array::Owner later(std::exchange(rest->next, nullptr));
      results.push_back(Array(std::exchange(rest, std::move(later))));
    }
    return results;
  }

  std::shared_ptr<weir_kernel> handle_;
  void* stream_ = nullptr;
};

class Program {
public:
  /// Takes a kernel's source, or a graph's JSON. `entry` chooses among several functions.
  static Program parse(std::string_view source, std::string_view entry = {}) {
    return make(weir_program_parse, detail::c_text(source).c_str(), detail::c_text(entry).c_str());
  }

  /// Takes "k.py", "k.py:entry" or "k.json".
  static Program load(const std::filesystem::path& path) {
    return make(weir_program_load, detail::c_text(path.string()).c_str());
  }

  /// The program in which these sizes are constants.
  Program fix(const Sizes& sizes) const {
    std::vector<weir_size> list;
    for (const auto& [name, value] : sizes) {
      list.push_back({name.c_str(), value});
    }
    return list.empty() ? *this : make(weir_program_fix, handle_.get(), list.data(), list.size());
  }

  /// The program after one step, or after a schedule of one on each line.
  Program apply(std::string_view schedule) const {
    return make(weir_program_apply, handle_.get(), detail::c_text(schedule).c_str());
  }

  /// The steps that apply, each ready to pass to `apply`.
  std::vector<std::string> steps() const {
    const std::string all = detail::text(weir_program_steps, handle_.get());
    std::vector<std::string> lines;
    for (std::size_t begin = 0; begin < all.size(); begin += lines.back().size() + 1) {
      lines.push_back(all.substr(begin, all.find('\n', begin) - begin));
    }
    return lines;
  }

  std::string to_json() const { return detail::text(weir_program_to_json, handle_.get()); }

  /// A program with unannotated parameters is compiled at each call that brings new types.
  Kernel compile(const CompileOptions& options = {}) const {
    const weir_options c_options{options.target.c_str(), options.arch.c_str(),
                                 options.checked ? 0 : 1, options.optimise ? 0 : 1, nullptr};
    weir_kernel* kernel = nullptr;
    detail::check(weir_program_compile(fix(options.sizes).handle_.get(), &c_options, &kernel));
    return Kernel(kernel);
  }

private:
  explicit Program(weir_program* handle) : handle_(handle, weir_program_free) {}

  template <class Function, class... Arguments>
  static Program make(Function function, Arguments... arguments) {
    weir_program* program = nullptr;
    detail::check(function(arguments..., &program));
    return Program(program);
  }

  std::shared_ptr<weir_program> handle_;
};

} // namespace weir::inline v1
