// A compiled kernel, with the guards that say which calls it serves.
#pragma once

#include "api/python/trace.hpp"
#include "driver/kernel.hpp"

namespace weir::python {

class Specialisation {
public:
  /// The kernel was compiled from the trace, of a call that had this form.
  Specialisation(Trace trace, driver::Kernel kernel, const Call& call, int device_type);
  Specialisation(const Specialisation&) = delete;
  Specialisation& operator=(const Specialisation&) = delete;
  ~Specialisation();

  /// What the call returns, or null if it needs another kernel. Other threads run meanwhile.
  nb::object try_call(const Call& call);

  /// For the garbage collector: the guards hold the function, whose globals may hold the program.
  int traverse(visitproc visit, void* arg) const;

private:
  struct Frame;

  bool has_form(const Call& call) const;
  void run(Frame& frame) const;
  nb::object assemble(const host::Returned& returned, Frame& frame, std::size_t& next) const;

  std::size_t argument_count_;
  nb::object keywords_;
  std::vector<Guard> guards_;
  /// For each of the kernel's arguments, which operand it is.
  std::vector<std::size_t> operands_;
  host::Returned returned_;
  driver::Kernel kernel_;
  int device_type_; // as DLPack counts them
  /// A call takes it, and leaves its own, so only calls that overlap allocate one.
  std::unique_ptr<Frame> spare_;
};

} // namespace weir::python
