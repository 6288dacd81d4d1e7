#include "driver/failure.hpp"

#include "ir/diagnostic.hpp"

#include <new>

namespace weir::driver {
namespace {

struct DescribedBug : ir::InternalError {
  using InternalError::InternalError;
};

} // namespace

Failure current_failure() {
  try {
    throw;
  } catch (const ir::InputError& error) {
    return {false, error.what()};
  } catch (const DescribedBug& bug) {
    return {true, bug.what()};
  } catch (const std::bad_alloc&) {
    return {false, "error: out of memory"};
  } catch (const std::exception& error) {
    return {true, std::string("internal error: ") + error.what() + "\nThis is a bug in Weir."};
  }
}

void raise(const Failure& failure) {
  if (failure.is_bug) {
    throw DescribedBug(failure.text);
  }
  throw ir::InputError::rendered(failure.text);
}

} // namespace weir::driver
