! Calls the interface of fftw3.f03, and prints what must be the same with FFTW and with Weir.
program modern
  use, intrinsic :: iso_c_binding
  implicit none
  include 'fftw3.f03'
  integer, parameter :: nx = 6, ny = 5
  real(c_double), pointer :: field(:, :)
  complex(c_double_complex), pointer :: spectrum(:, :)
  real(c_float) :: rows(nx, ny), cosines(nx, ny)
  type(c_ptr) :: memory, forward, backward, along_y
  integer :: i, j

  memory = fftw_alloc_complex(int((nx / 2 + 1) * ny, c_size_t))
  call c_f_pointer(memory, field, [2 * (nx / 2 + 1), ny])
  call c_f_pointer(memory, spectrum, [nx / 2 + 1, ny])
  forward = fftw_plan_dft_r2c_2d(ny, nx, field, spectrum, FFTW_ESTIMATE)
  backward = fftw_plan_dft_c2r_2d(ny, nx, spectrum, field, FFTW_ESTIMATE)
  along_y = fftwf_plan_guru_r2r(1, [fftwf_iodim(ny, nx, nx)], 1, [fftwf_iodim(nx, 1, 1)], &
                                rows, cosines, [FFTW_REDFT10], FFTW_ESTIMATE)

  rows = reshape([((mod(i * i + 3 * j, 7), i = 1, nx), j = 1, ny)], [nx, ny])
  field(:nx, :) = rows
  call fftw_execute_dft_r2c(forward, field, spectrum)
  write (*, '("spectrum:", *(1x, es25.17))') spectrum
  call fftw_execute_dft_c2r(backward, spectrum, field)
  write (*, '("field:", *(1x, es25.17))') field(:nx, :)
  call fftwf_execute_r2r(along_y, rows, cosines)
  write (*, '("cosines:", *(1x, es25.17))') cosines

  write (*, '("exported: ", i0)') fftw_export_wisdom_to_filename('wisdom'//c_null_char)
  write (*, '("imported: ", i0)') fftw_import_wisdom_from_filename('wisdom'//c_null_char)
  call fftw_destroy_plan(forward)
  call fftw_destroy_plan(backward)
  call fftwf_destroy_plan(along_y)
  call fftw_free(memory)
end program
