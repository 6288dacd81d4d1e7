program client
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_f08
  use weir_mpi
  implicit none

  type(weir_mpi_plan) :: plan
  type(weir_mpi_chain) :: there_and_back
  real(real64) :: x(4, 2), back(4, 2)
  complex(real64) :: y(3, 2)
  integer :: provided, i, stat

  call MPI_Init_thread(MPI_THREAD_FUNNELED, provided)
  call plan%create(MPI_COMM_SELF%MPI_VAL, [4, 2], weir_float64, kinds="r2c, c2c", &
                   output=weir_mpi_layout(order=[1, 2]), stat=stat)
  if (stat /= 0 .or. any(plan%output%global_shape /= [3, 2]) .or. any(plan%input%first /= 1)) error stop 1
  x = reshape([(i, i=1, 8)], [4, 2])
  call plan%forward(x, y)
  if (abs(y(2, 1) - (-4, 4)) > 1e-12) error stop 2
  call there_and_back%create(plan, [weir_mpi_step("forward"), weir_mpi_step("backward")])
  call there_and_back%run(x, back)
  if (maxval(abs(back - x)) > 1e-12) error stop 3
  call there_and_back%free()
  call plan%free()
  call MPI_Finalize()
end program
