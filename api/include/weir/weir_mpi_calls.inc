! Part of the module weir_mpi: its calls for each type of array, lettered as in BLAS. With class(*)
! one of each would do, but gfortran then reads a section of components as if it were contiguous.

type(array) function array_s(x)
  real(c_float), intent(in), target, contiguous :: x(..)
  array_s = array(c_null_ptr, weir_float32, storage_size(x), shape(x, c_int64_t))
  if (all(shape(x) > 0)) array_s%data = c_loc(x)
end function

type(array) function array_d(x)
  real(c_double), intent(in), target, contiguous :: x(..)
  array_d = array(c_null_ptr, weir_float64, storage_size(x), shape(x, c_int64_t))
  if (all(shape(x) > 0)) array_d%data = c_loc(x)
end function

type(array) function array_c(x)
  complex(c_float), intent(in), target, contiguous :: x(..)
  array_c = array(c_null_ptr, weir_complex64, storage_size(x), shape(x, c_int64_t))
  if (all(shape(x) > 0)) array_c%data = c_loc(x)
end function

type(array) function array_z(x)
  complex(c_double), intent(in), target, contiguous :: x(..)
  array_z = array(c_null_ptr, weir_complex128, storage_size(x), shape(x, c_int64_t))
  if (all(shape(x) > 0)) array_z%data = c_loc(x)
end function

subroutine forward_ss(plan, input, output, stat, errmsg)
  class(weir_mpi_plan), intent(in) :: plan
  real(c_float), intent(in), target, contiguous :: input(..)
  real(c_float), intent(inout), target, contiguous :: output(..)
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call transform(plan, .false., array(input), array(output), stat, errmsg)
end subroutine

subroutine forward_dd(plan, input, output, stat, errmsg)
  class(weir_mpi_plan), intent(in) :: plan
  real(c_double), intent(in), target, contiguous :: input(..)
  real(c_double), intent(inout), target, contiguous :: output(..)
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call transform(plan, .false., array(input), array(output), stat, errmsg)
end subroutine

subroutine forward_cc(plan, input, output, stat, errmsg)
  class(weir_mpi_plan), intent(in) :: plan
  complex(c_float), intent(in), target, contiguous :: input(..)
  complex(c_float), intent(inout), target, contiguous :: output(..)
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call transform(plan, .false., array(input), array(output), stat, errmsg)
end subroutine

subroutine forward_zz(plan, input, output, stat, errmsg)
  class(weir_mpi_plan), intent(in) :: plan
  complex(c_double), intent(in), target, contiguous :: input(..)
  complex(c_double), intent(inout), target, contiguous :: output(..)
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call transform(plan, .false., array(input), array(output), stat, errmsg)
end subroutine

subroutine forward_sc(plan, input, output, stat, errmsg)
  class(weir_mpi_plan), intent(in) :: plan
  real(c_float), intent(in), target, contiguous :: input(..)
  complex(c_float), intent(inout), target, contiguous :: output(..)
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call transform(plan, .false., array(input), array(output), stat, errmsg)
end subroutine

subroutine forward_dz(plan, input, output, stat, errmsg)
  class(weir_mpi_plan), intent(in) :: plan
  real(c_double), intent(in), target, contiguous :: input(..)
  complex(c_double), intent(inout), target, contiguous :: output(..)
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call transform(plan, .false., array(input), array(output), stat, errmsg)
end subroutine

subroutine backward_ss(plan, input, output, stat, errmsg)
  class(weir_mpi_plan), intent(in) :: plan
  real(c_float), intent(in), target, contiguous :: input(..)
  real(c_float), intent(inout), target, contiguous :: output(..)
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call transform(plan, .true., array(input), array(output), stat, errmsg)
end subroutine

subroutine backward_dd(plan, input, output, stat, errmsg)
  class(weir_mpi_plan), intent(in) :: plan
  real(c_double), intent(in), target, contiguous :: input(..)
  real(c_double), intent(inout), target, contiguous :: output(..)
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call transform(plan, .true., array(input), array(output), stat, errmsg)
end subroutine

subroutine backward_cc(plan, input, output, stat, errmsg)
  class(weir_mpi_plan), intent(in) :: plan
  complex(c_float), intent(in), target, contiguous :: input(..)
  complex(c_float), intent(inout), target, contiguous :: output(..)
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call transform(plan, .true., array(input), array(output), stat, errmsg)
end subroutine

subroutine backward_zz(plan, input, output, stat, errmsg)
  class(weir_mpi_plan), intent(in) :: plan
  complex(c_double), intent(in), target, contiguous :: input(..)
  complex(c_double), intent(inout), target, contiguous :: output(..)
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call transform(plan, .true., array(input), array(output), stat, errmsg)
end subroutine

subroutine backward_cs(plan, input, output, stat, errmsg)
  class(weir_mpi_plan), intent(in) :: plan
  complex(c_float), intent(in), target, contiguous :: input(..)
  real(c_float), intent(inout), target, contiguous :: output(..)
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call transform(plan, .true., array(input), array(output), stat, errmsg)
end subroutine

subroutine backward_zd(plan, input, output, stat, errmsg)
  class(weir_mpi_plan), intent(in) :: plan
  complex(c_double), intent(in), target, contiguous :: input(..)
  real(c_double), intent(inout), target, contiguous :: output(..)
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call transform(plan, .true., array(input), array(output), stat, errmsg)
end subroutine

subroutine run_ss(chain, input, output, scalars, stat, errmsg)
  class(weir_mpi_chain), intent(in) :: chain
  real(c_float), intent(in), target, contiguous :: input(..)
  real(c_float), intent(inout), target, contiguous :: output(..)
  real(c_double), intent(in), optional :: scalars(:)
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call run_chain(chain, array(input), array(output), scalars, stat, errmsg)
end subroutine

subroutine run_dd(chain, input, output, scalars, stat, errmsg)
  class(weir_mpi_chain), intent(in) :: chain
  real(c_double), intent(in), target, contiguous :: input(..)
  real(c_double), intent(inout), target, contiguous :: output(..)
  real(c_double), intent(in), optional :: scalars(:)
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call run_chain(chain, array(input), array(output), scalars, stat, errmsg)
end subroutine

subroutine run_cc(chain, input, output, scalars, stat, errmsg)
  class(weir_mpi_chain), intent(in) :: chain
  complex(c_float), intent(in), target, contiguous :: input(..)
  complex(c_float), intent(inout), target, contiguous :: output(..)
  real(c_double), intent(in), optional :: scalars(:)
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call run_chain(chain, array(input), array(output), scalars, stat, errmsg)
end subroutine

subroutine run_zz(chain, input, output, scalars, stat, errmsg)
  class(weir_mpi_chain), intent(in) :: chain
  complex(c_double), intent(in), target, contiguous :: input(..)
  complex(c_double), intent(inout), target, contiguous :: output(..)
  real(c_double), intent(in), optional :: scalars(:)
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call run_chain(chain, array(input), array(output), scalars, stat, errmsg)
end subroutine

subroutine run_sc(chain, input, output, scalars, stat, errmsg)
  class(weir_mpi_chain), intent(in) :: chain
  real(c_float), intent(in), target, contiguous :: input(..)
  complex(c_float), intent(inout), target, contiguous :: output(..)
  real(c_double), intent(in), optional :: scalars(:)
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call run_chain(chain, array(input), array(output), scalars, stat, errmsg)
end subroutine

subroutine run_dz(chain, input, output, scalars, stat, errmsg)
  class(weir_mpi_chain), intent(in) :: chain
  real(c_double), intent(in), target, contiguous :: input(..)
  complex(c_double), intent(inout), target, contiguous :: output(..)
  real(c_double), intent(in), optional :: scalars(:)
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call run_chain(chain, array(input), array(output), scalars, stat, errmsg)
end subroutine

subroutine run_cs(chain, input, output, scalars, stat, errmsg)
  class(weir_mpi_chain), intent(in) :: chain
  complex(c_float), intent(in), target, contiguous :: input(..)
  real(c_float), intent(inout), target, contiguous :: output(..)
  real(c_double), intent(in), optional :: scalars(:)
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call run_chain(chain, array(input), array(output), scalars, stat, errmsg)
end subroutine

subroutine run_zd(chain, input, output, scalars, stat, errmsg)
  class(weir_mpi_chain), intent(in) :: chain
  complex(c_double), intent(in), target, contiguous :: input(..)
  real(c_double), intent(inout), target, contiguous :: output(..)
  real(c_double), intent(in), optional :: scalars(:)
  integer, intent(out), optional :: stat
  character(*), intent(inout), optional :: errmsg
  call run_chain(chain, array(input), array(output), scalars, stat, errmsg)
end subroutine
