#include "api/status.hpp"

#include "driver/failure.hpp"
#include "ir/diagnostic.hpp"

#include <fmt/format.h>

#include <cstring>

struct weir_status {
  weir::driver::Failure failure;
};

namespace weir::api {
namespace {

/// For when there is not even the memory to describe a failure.
const weir_status out_of_memory{{false, "error: out of memory"}};

} // namespace

weir_status* current_status() noexcept {
  try {
    return new weir_status{driver::current_failure()};
  } catch (...) {
    return const_cast<weir_status*>(&out_of_memory);
  }
}

void refuse_null(std::string_view name) {
  throw ir::InputError(fmt::format("{} is a null pointer", name));
}

void refuse_extension(const void* extension) {
  if (extension != nullptr) {
    throw ir::InputError(fmt::format(
        "the member `extension` is for a newer Weir than {}, and must be NULL", weir_version()));
  }
}

char* duplicate(const std::string& text) {
  char* copy = strdup(text.c_str());
  if (copy == nullptr) {
    throw std::bad_alloc();
  }
  return copy;
}

} // namespace weir::api

const char* weir_version() {
  return WEIR_VERSION;
}

const char* weir_status_message(const weir_status* status) {
  return status == nullptr ? "" : status->failure.text.c_str();
}

int weir_status_is_bug(const weir_status* status) {
  return status != nullptr && status->failure.is_bug ? 1 : 0;
}

void weir_status_free(weir_status* status) {
  if (status != &weir::api::out_of_memory) {
    delete status;
  }
}
