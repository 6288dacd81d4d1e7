// What the entry points of both precisions and both languages do. No exception leaves it.
#pragma once

#include "api/fftw/arguments.hpp"

#include <cstdio>

namespace weir::api::fftw {

class Plan;
/// What an fftw_plan points to.
using Handle = const std::shared_ptr<const Plan>;

// Null for bad input.
Handle* new_plan(const Transform& transform, const Many& many) noexcept;
Handle* new_plan(const Transform& transform, const Guru& guru) noexcept;
Handle* copy_plan(Handle* plan) noexcept;

// FFTW's interface cannot report a failure here, so rather than leave wrong numbers these print
// the cause and abort.
void execute(Handle* plan) noexcept;
void execute(Handle* plan, const fft::Arrays& arrays) noexcept;

/// The usual nominal count: 5 n log2(n) for a complex transform, and half that for a real one.
double operations(Handle* plan) noexcept;
void count_operations(Handle* plan, double* adds, double* multiplies, double* fused) noexcept;

/// The problem and its schedule, to be released with `free`.
char* describe(Handle* plan) noexcept;
void print(Handle* plan, std::FILE* file) noexcept;

/// To be released with `free`. Null if there is no memory.
char* wisdom_text(ir::Type precision) noexcept;
void export_wisdom(ir::Type precision, const std::function<void(char)>& put) noexcept;

// These give 1 for success, and otherwise 0, having changed nothing.
int export_wisdom(ir::Type precision, const char* path) noexcept;
/// `get` gives a negative number at the end.
int import_wisdom(ir::Type precision, const std::function<int()>& get) noexcept;
int import_wisdom(ir::Type precision, const char* path) noexcept;
int import_wisdom_text(ir::Type precision, const char* text) noexcept;
int import_system_wisdom(ir::Type precision) noexcept;

} // namespace weir::api::fftw
