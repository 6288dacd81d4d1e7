#include "bench/batched_peers.hpp"

#include "bench/measure.hpp"

#include <cblas.h>
#include <fmt/format.h>

#include <dlfcn.h>

#include <algorithm>
#include <complex>
#include <memory>
#include <stdexcept>

extern "C" void GOMP_parallel(void (*body)(void*), void* data, unsigned threads, unsigned flags);
extern "C" int omp_get_thread_num();

namespace weir::bench {
namespace {

// From mkl_service.h.
constexpr int gnu_threading = 3;
constexpr std::size_t line_bytes = 64;

/// Opened privately, since it has OpenBLAS's names. Null if it is not installed.
void* open_mkl() {
  void* mkl = ::dlopen(WEIR_PEERS "/venv/lib/libmkl_rt.so.3", RTLD_NOW | RTLD_LOCAL);
  if (mkl != nullptr) {
    reinterpret_cast<int (*)(int)>(::dlsym(mkl, "MKL_Set_Threading_Layer"))(gnu_threading);
  }
  return mkl;
}

/// A library's function, with the prototype that its arguments imply.
class Function {
public:
  Function(void* library, const std::string& name) : address_(::dlsym(library, name.c_str())) {
    if (address_ == nullptr) {
      throw std::runtime_error("there is no function " + name);
    }
  }

  template <class Result = void, class... Arguments>
  Result call(Arguments... arguments) const {
    return reinterpret_cast<Result (*)(Arguments...)>(address_)(arguments...);
  }

private:
  void* address_;
};

template <class T>
class Products {
public:
  Products(const Batch& batch, const void* a, const void* b, void* c)
      : batch_(batch), a_(static_cast<const T*>(a)), b_(static_cast<const T*>(b)),
        c_(static_cast<T*>(c)), beta_(batch.form == Batch::Form::Accumulated ? 1 : 0) {}

  std::vector<Peer> peers() const {
    std::vector<Peer> all{{"OpenBLAS, looped", looped(RTLD_DEFAULT)}};
    void* const mkl = open_mkl();
    if (mkl != nullptr) {
      all.insert(all.end(), {{"MKL, looped", looped(mkl)},
                             {"MKL, batched", batched(mkl)},
                             {"MKL, JIT", jitted(mkl)}});
    }
    if (mkl != nullptr && batch_.form == Batch::Form::Plain) {
      all.push_back({"MKL, compact", compact(mkl)});
    }
    if (batch_.form == Batch::Form::SharedRight) {
      all.push_back({"OpenBLAS, stacked", stacked(RTLD_DEFAULT)});
    }
    if (mkl != nullptr && batch_.form == Batch::Form::SharedRight) {
      all.push_back({"MKL, stacked", stacked(mkl)});
    }
    return all;
  }

private:
  using Run = std::function<void()>;

  /// CBLAS takes a real factor by value, and a complex one by address.
  static auto factor(const T& number) {
    if constexpr (std::is_floating_point_v<T>) {
      return number;
    } else {
      return &number;
    }
  }

  Function find(void* library, fmt::format_string<const char&> name) const {
    return {library, fmt::format(name, batch_.type)};
  }

  const T* a(std::ptrdiff_t which) const { return a_ + which * batch_.a_stride(); }
  const T* b(std::ptrdiff_t which) const { return b_ + which * batch_.b_stride(); }
  T* c(std::ptrdiff_t which) const { return c_ + which * batch_.c_stride(); }

  void multiply(const Function& gemm, int which, int rows) const {
    gemm.call(CblasRowMajor, CblasNoTrans, CblasNoTrans, rows, batch_.m, batch_.k, factor(alpha_),
              a(which), batch_.k, b(which), batch_.m, factor(beta_), c(which), batch_.m);
  }

  Run looped(void* library) const {
    return [*this, gemm = find(library, "cblas_{}gemm")] {
      in_parts(batch_, [&](int first, int count) {
        for (int which = first; which < first + count; ++which) {
          multiply(gemm, which, batch_.n);
        }
      });
    };
  }

  /// With one right operand, each thread's part is one tall product.
  Run stacked(void* library) const {
    return [*this, gemm = find(library, "cblas_{}gemm")] {
      in_parts(batch_, [&](int first, int count) { multiply(gemm, first, count * batch_.n); });
    };
  }

  Run batched(void* mkl) const {
    return [*this, gemm = find(mkl, "cblas_{}gemm_batch_strided")] {
      gemm.call(CblasRowMajor, CblasNoTrans, CblasNoTrans, batch_.n, batch_.m, batch_.k,
                factor(alpha_), a_, batch_.k, batch_.a_stride(), b_, batch_.m, batch_.b_stride(),
                factor(beta_), c_, batch_.m, batch_.c_stride(), batch_.count);
    };
  }

  /// Where MKL generates no kernel, it hands out its ordinary one.
  Run jitted(void* mkl) const {
    using Kernel = void (*)(void*, const T*, const T*, T*);
    void* made = nullptr;
    find(mkl, "mkl_cblas_jit_create_{}gemm")
        .call(&made, CblasRowMajor, CblasNoTrans, CblasNoTrans, batch_.n, batch_.m, batch_.k,
              factor(alpha_), batch_.k, batch_.m, factor(beta_), batch_.m);
    const std::shared_ptr<void> jitter(
        made, [destroy = Function(mkl, "mkl_jit_destroy")](void* done) { destroy.call(done); });
    const auto kernel = find(mkl, "mkl_jit_get_{}gemm_ptr").template call<Kernel>(made);
    return [*this, jitter, kernel] {
      in_parts(batch_, [&](int first, int count) {
        for (int which = first; which < first + count; ++which) {
          kernel(jitter.get(), a(which), b(which), c(which));
        }
      });
    };
  }

  /// A group at a time goes into MKL's own layout and back, while it is in the cache.
  Run compact(void* mkl) const {
    return [*this, format = Function(mkl, "mkl_get_format_compact").call<int>(),
            pack = find(mkl, "mkl_{}gepack_compact"), gemm = find(mkl, "mkl_{}gemm_compact"),
            unpack = find(mkl, "mkl_{}geunpack_compact")] {
      in_parts(batch_, [&](int first, int count) {
        const auto [type, n, m, k, form, whole] = batch_;
        Group<const T> left;
        Group<const T> right;
        Group<T> result;
        for (int start = first; start < first + count; start += group) {
          const int size = std::min(group, first + count - start);
          for (int i = 0; i < size; ++i) {
            left.matrices.at(i) = a(start + i);
            right.matrices.at(i) = b(start + i);
            result.matrices.at(i) = c(start + i);
          }
          pack.call(CblasRowMajor, n, k, left.matrices.data(), k, left.packed, k, format, size);
          pack.call(CblasRowMajor, k, m, right.matrices.data(), m, right.packed, m, format, size);
          gemm.call(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, m, k, factor(alpha_), left.packed,
                    k, right.packed, m, factor(beta_), result.packed, m, format, size);
          unpack.call(CblasRowMajor, n, m, result.matrices.data(), m, result.packed, m, format,
                      size);
        }
      });
    };
  }

  static constexpr int group = 16;
  static constexpr std::size_t largest_matrix = 256;

  template <class Element>
  struct Group {
    alignas(line_bytes) std::byte packed[group * largest_matrix * sizeof(T)];
    std::array<Element*, group> matrices;
  };

  Batch batch_;
  const T* a_;
  const T* b_;
  T* c_;
  T alpha_ = 1;
  T beta_;
};

} // namespace

std::vector<Peer> batched_peers(const Batch& batch, const void* a, const void* b, void* c) {
  openblas_set_num_threads(1);
  switch (batch.type) {
  case 's':
    return Products<float>(batch, a, b, c).peers();
  case 'd':
    return Products<double>(batch, a, b, c).peers();
  case 'c':
    return Products<std::complex<float>>(batch, a, b, c).peers();
  default:
    return Products<std::complex<double>>(batch, a, b, c).peers();
  }
}

void in_parts(const Batch& batch, const std::function<void(int, int)>& work) {
  const int threads = omp_get_max_threads();
  const int each = (batch.count + threads - 1) / threads;
  auto part = [&] {
    const int first = std::min(omp_get_thread_num() * each, batch.count);
    work(first, std::min(each, batch.count - first));
  };
  GOMP_parallel([](void* own) { (*static_cast<decltype(part)*>(own))(); }, &part, threads, 0);
}

} // namespace weir::bench
