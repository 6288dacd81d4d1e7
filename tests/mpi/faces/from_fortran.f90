! What the example leaves out of the Fortran module. It needs three ranks.
program from_fortran
  use, intrinsic :: iso_fortran_env, only: real32, real64
  use mpi_f08
  use weir_mpi
  implicit none
  integer :: rank

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call test_boxes_and_orders()
  call test_variables_and_kernels()
  call test_components_and_copies()
  call MPI_Finalize()
  print "(a)", "passed"

contains

  ! Rank 1 starts with nothing.
  subroutine test_boxes_and_orders()
    integer, parameter :: firsts(0:2) = [1, 3, 3], lasts(0:2) = [2, 0, 5]
    type(weir_mpi_plan) :: plan
    real(real64) :: whole(5, 6), rows(2, 5)
    integer :: i, stat
    character(200) :: message

    whole = reshape([(i, i=1, 30)], [5, 6])
    call plan%create(MPI_COMM_WORLD%MPI_VAL, [5, 6], weir_float64, kinds="none", &
                     input=weir_mpi_layout(first=[firsts(rank), 1], last=[lasts(rank), 6]), &
                     output=weir_mpi_layout(axes=[2], order=[2, 1]))
    if (any(plan%output%first /= [1, 2*rank + 1])) error stop "the output's box"
    if (any(plan%output%shape /= shape(rows))) error stop "the local shape"
    if (index(plan%explain(), "among 3 ranks") == 0) error stop "the explanation"
    call plan%forward(whole(firsts(rank):lasts(rank), :), rows)
    if (any(abs(rows - transpose(whole(:, 2*rank + 1:2*rank + 2))) > 0)) error stop "the rows"

    call plan%forward(whole(firsts(rank):lasts(rank), :), rows(:, :4), stat, message)
    if (stat == 0 .or. index(message, "the output is float64[4, 2]") == 0) error stop message
    call plan%free()
    call plan%create(MPI_COMM_WORLD%MPI_VAL, [5, 6 + rank/2], weir_float64, stat=stat, errmsg=message)
    if (stat == 0 .or. index(message, "on rank 2 the shape is (5, 7)") == 0) error stop message
  end subroutine

  subroutine test_variables_and_kernels()
    type(weir_mpi_plan) :: plan
    type(weir_mpi_chain) :: chain
    real(real32) :: x(8, 2, 2), back(8, 2, 2), mixed(8, 2)
    complex(real32), allocatable :: y(:, :, :)

    call plan%create(MPI_COMM_WORLD%MPI_VAL, [8, 6], weir_float32, modes=[3, 0], norm="forward")
    if (any(plan%output%global_shape /= [3, 6])) error stop "the output's shape"
    if (any(nint(plan%wavenumbers(2)) /= [0, 1, 2, -3, -2, -1])) error stop "the wavenumbers"
    allocate (y(1, 6, 2))
    x(:, :, 1) = 3
    x(:, :, 2) = 5
    call plan%forward(x, y)
    if (any(abs(y(1, 1, :) - merge([3, 5], 0, rank == 0)) > 1e-5)) error stop "the means"
    call plan%backward(y, back)
    if (any(abs(back - x) > 1e-5)) error stop "the round trip"

    call chain%create(plan, [weir_mpi_step("backward"), &
                             weir_mpi_step("kernel", source="def f(a, b, c): return a + c*b")], 2)
    call plan%free()
    call chain%run(y, mixed, [2.0_real64])
    if (any(abs(mixed - 13) > 1e-5)) error stop "the kernel"
    call chain%free()
  end subroutine

  ! Rank 2 is empty.
  subroutine test_components_and_copies()
    type :: cell
      real(real64) :: density, pressure
    end type
    type(weir_mpi_plan) :: plan, copy
    type(cell), allocatable :: cells(:, :)
    complex(real64), allocatable :: y(:, :)
    integer :: stat

    call plan%create(MPI_COMM_WORLD%MPI_VAL, [4, 2], weir_float64, input=weir_mpi_layout(axes=[2]))
    allocate (cells(0:3, 0:plan%input%shape(2) - 1), source=cell(1, 100))
    allocate (y(plan%output%shape(1), plan%output%shape(2)))
    call plan%forward(cells%pressure, y)
    if (abs(sum(y) - merge(800, 0, rank == 0)) > 1e-12) error stop "the sum"
    copy = plan
    call copy%backward(2*y, cells%pressure)
    if (any(abs(cells%pressure - 200) + abs(cells%density - 1) > 1e-12)) error stop "the cells"
    call copy%free()
    call plan%forward(cells%pressure, y, stat)
    if (stat == 0) error stop "a plan ran after it was freed"
    call plan%free()
  end subroutine
end program
