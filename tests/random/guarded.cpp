#include "tests/random/guarded.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <exception>

namespace weir::test {
namespace {

using driver::Slot;
using driver::View;

constexpr std::byte filler{0xA5};

class GuardedArray {
public:
  GuardedArray(const Slot& slot, driver::Extents shape, Random& random)
      : name_(slot.name), type_(slot.type), shape_(shape.begin(), shape.end()),
        strides_(shape.size()) {
    std::int64_t span = 1;
    for (std::size_t axis = shape.size(); axis-- > 0;) {
      strides_[axis] = std::max<std::int64_t>(span, 1) *
                       (slot.container.layout.strided ? random.between(1, 3) : 1);
      span = strides_[axis] * shape[axis];
    }
    const std::size_t used = driver::element_count(shape) == 0 ? 0 : span * bytes(type_);
    const std::size_t open = (used / page_ + 1) * page_;
    void* mapped = mmap(nullptr, open + 2 * page_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ir::ensure(mapped != MAP_FAILED, "there is no memory for " + name_);
    memory_ = {static_cast<std::byte*>(mapped) + page_, open};
    ir::ensure(mprotect(memory_.data(), open, PROT_READ | PROT_WRITE) == 0, "mprotect failed");
    extent_ = {std::ssize(memory_)};
    std::ranges::fill(memory_, filler);
    data_ = memory_.data() + (random.chance(70) ? open - used : 0);
  }

  GuardedArray(const GuardedArray&) = delete;
  GuardedArray& operator=(const GuardedArray&) = delete;
  ~GuardedArray() { munmap(memory_.data() - page_, memory_.size() + 2 * page_); }

  View view() const { return {data_, type_, shape_, strides_}; }

  /// Copies the surroundings too, so that the elements keep their alignment and their gaps.
  View move_to(const std::shared_ptr<driver::Device>& device) {
    const View whole = twin_.emplace(device, ir::Type::UInt8, extent_, name_).view();
    driver::upload(*device, {memory_.data(), ir::Type::UInt8, extent_}, whole, nullptr);
    View moved = view();
    moved.data = static_cast<std::byte*>(whole.data) + (data_ - memory_.data());
    moved.on_device = true;
    return moved;
  }

  void move_back() {
    if (twin_) {
      driver::download(twin_->device(), twin_->view(), {memory_.data(), ir::Type::UInt8, extent_},
                       nullptr);
    }
  }

  /// Wipes the elements, after which every byte must be as it began.
  void check_surroundings() const {
    ir::Array blank = ir::Array::zeros(type_, shape_);
    std::ranges::fill(blank.data, filler);
    driver::copy(driver::view_of(blank), view());
    ir::ensure(std::ranges::count(memory_, filler) == std::ssize(memory_),
               "the kernel wrote beside the elements of " + name_);
  }

private:
  std::size_t page_ = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  std::string name_;
  ir::Type type_;
  std::vector<std::int64_t> shape_;
  std::vector<std::int64_t> strides_;
  std::span<std::byte> memory_;
  std::vector<std::int64_t> extent_; // of `memory_`
  std::byte* data_ = nullptr;
  std::optional<driver::DeviceArray> twin_;
};

} // namespace

void run_guarded(const driver::Kernel& kernel, ir::Environment& environment, Random& random) {
  std::deque<GuardedArray> arrays;
  std::vector<const Slot*> slots;
  const auto add = [&](const Slot& slot, driver::Extents shape) {
    slots.push_back(&slot);
    return arrays.emplace_back(slot, shape, random).view();
  };

  std::vector<View> arguments;
  for (const Slot& slot : kernel.signature().arguments) {
    if (slot.kind == Slot::Kind::Array) {
      const driver::PartView part(slot, environment.arrays.at(slot.container.name));
      driver::copy(part.view(), arguments.emplace_back(add(slot, part.view().shape)));
      if (kernel.device() && random.chance(50)) {
        arguments.back() = arrays.back().move_to(kernel.device());
      }
    } else {
      environment.symbols.at(slot.name).store(arguments.emplace_back(add(slot, {})).data);
    }
  }

  const driver::CallOptions options{.results_on_device = kernel.device() && random.chance(50)};
  const auto allocate = [&](std::size_t /*result*/, const Slot& slot, driver::Extents shape) {
    const View result = add(slot, shape);
    return options.is_on_device(slot) ? arrays.back().move_to(kernel.device()).data : result.data;
  };
  std::exception_ptr fault;
  try {
    kernel.call(arguments, allocate, options);
  } catch (const ir::InputError&) {
    fault = std::current_exception();
  }

  for (std::size_t at = 0; at < arrays.size(); ++at) {
    arrays[at].move_back();
    if (at >= arguments.size() || slots[at]->kind == Slot::Kind::Array) {
      driver::store_part(*slots[at], arrays[at].view(), environment);
    }
    arrays[at].check_surroundings();
  }
  if (fault) {
    std::rethrow_exception(fault);
  }
}

} // namespace weir::test
