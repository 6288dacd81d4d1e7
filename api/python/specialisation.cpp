#include "api/python/specialisation.hpp"

#include "api/python/device_array.hpp"
#include "api/python/elements.hpp"
#include "api/python/lock.hpp"

#include <algorithm>

namespace weir::python {

/// All that one call needs.
struct Specialisation::Frame {
  struct Result {
    nb::object array;
    std::complex<double> scalar; // room for a value of any type
  };

  Findings findings;
  std::vector<driver::View> views;
  std::vector<Result> results;
};

Specialisation::Specialisation(Trace trace, driver::Kernel kernel, const Call& call,
                               int device_type)
    : argument_count_(call.arguments.size()), keywords_(nb::borrow(call.keywords)),
      guards_(std::move(trace.guards)), returned_(std::move(trace.returned)),
      kernel_(std::move(kernel)), device_type_(device_type) {
  for (const driver::Slot& slot : kernel_.signature().arguments) {
    const auto input = std::ranges::find(trace.inputs, slot.name);
    ir::ensure(input != trace.inputs.end(), "each argument of a kernel has been traced");
    operands_.push_back(input - trace.inputs.begin());
  }
}

Specialisation::~Specialisation() = default;

bool Specialisation::has_form(const Call& call) const {
  return call.arguments.size() == argument_count_ &&
         (call.keywords.is(keywords_) ||
          (call.keywords && keywords_ && call.keywords.equal(keywords_)));
}

nb::object Specialisation::try_call(const Call& call) {
  if (!has_form(call)) {
    return {};
  }
  std::unique_ptr<Frame> frame = std::move(spare_);
  if (!frame) {
    frame = std::make_unique<Frame>(
        Frame{Findings(guards_), std::vector<driver::View>(operands_.size()),
              std::vector<Frame::Result>(kernel_.signature().results.size())});
  }
  nb::object result;
  if (frame->findings.gather(guards_, call)) {
    run(*frame);
    std::size_t next = 0;
    result = assemble(returned_, *frame, next);
  }
  frame->findings.clear();
  spare_ = std::move(frame);
  return result;
}

/// NumPy allocates the results, and needs the lock for that. A call that is ready keeps the lock
/// until then, rather than wait for it once more.
void Specialisation::run(Frame& frame) const {
  driver::CallOptions options;
  for (std::size_t i = 0; i < operands_.size(); ++i) {
    frame.views[i] = frame.findings.view(operands_[i]);
    options.results_on_device |= frame.views[i].on_device;
  }
  Lock lock;
  const auto allocate = [&](std::size_t i, const driver::Slot& slot, driver::Extents shape) {
    lock.acquire();
    Frame::Result& result = frame.results[i];
    void* data = &result.scalar;
    if (options.is_on_device(slot)) {
      DeviceArray array(api::new_result(slot.type, shape, slot.name, kernel_.device()),
                        device_type_);
      data = array.view().data;
      result.array = nb::cast(std::move(array));
    } else if (!shape.empty()) {
      result.array = new_array(slot.type, shape, slot.name);
      data = data_of(result.array);
    }
    if (i + 1 == frame.results.size()) {
      lock.release();
    }
    return data;
  };
  if (frame.results.empty() || !kernel_.is_ready_for(frame.views)) {
    lock.release();
  }
  kernel_.call(frame.views, std::cref(allocate), options);
}

nb::object Specialisation::assemble(const host::Returned& returned, Frame& frame,
                                    std::size_t& next) const {
  using Kind = host::Returned::Kind;
  if (returned.kind == Kind::None) {
    return nb::none();
  }
  if (returned.kind == Kind::Tuple || returned.kind == Kind::List) {
    nb::object tuple = checked(PyTuple_New(std::ssize(returned.items)));
    for (Py_ssize_t i = 0; const host::Returned& item : returned.items) {
      PyTuple_SET_ITEM(tuple.ptr(), i++, assemble(item, frame, next).release().ptr());
    }
    return returned.kind == Kind::List ? checked(PySequence_List(tuple.ptr())) : tuple;
  }
  const ir::Type type = kernel_.signature().results[next].type;
  Frame::Result& result = frame.results[next++];
  if (result.array) {
    return std::move(result.array);
  }
  if (returned.kind == Kind::PythonScalar) {
    return python_scalar(ir::Scalar::load(type, &result.scalar));
  }
  const nb::object scalar = numpy_scalar(type, &result.scalar);
  return returned.kind == Kind::Array ? checked(PyArray_FromScalar(scalar.ptr(), nullptr)) : scalar;
}

int Specialisation::traverse(visitproc visit, void* arg) const {
  for (const Guard& guard : guards_) {
    if (const auto* step = std::get_if<Fetch>(&guard)) {
      Py_VISIT(step->key.ptr());
    } else if (const auto* test = std::get_if<Test>(&guard)) {
      Py_VISIT(test->key.ptr());
    }
  }
  return 0;
}

} // namespace weir::python
