! The pressure in a channel that is periodic in x and y, and has walls in z: it solves Poisson's
! equation with cosines between the walls, and then differentiates along the channel.
program channel
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_f08
  use weir_mpi
  implicit none

  integer, parameter :: nx = 24, ny = 18, nz = 16
  real(real64), parameter :: pi = acos(-1.0_real64)
  type(weir_mpi_plan) :: plan
  type(weir_mpi_chain) :: gradient
  real(real64), allocatable :: source(:, :, :), slope(:, :, :), exact(:, :, :)
  real(real64) :: x, y, z, error
  integer :: i, j, k, rank, provided

  call MPI_Init_thread(MPI_THREAD_FUNNELED, provided)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call plan%create(MPI_COMM_WORLD%MPI_VAL, [nx, ny, nz], weir_float64, kinds="r2c, c2c, dct2", &
                   domain=[4*pi, 2*pi, 2.0_real64])
  call gradient%create(plan, [weir_mpi_step("forward"), weir_mpi_step("inverse_laplacian"), &
                              weir_mpi_step("derivative", axis=1), weir_mpi_step("backward")])

  associate (first => plan%input%first, last => plan%input%last)
    allocate (source(first(1):last(1), first(2):last(2), first(3):last(3)))
    allocate (slope, exact, mold=source)
    do concurrent(i=first(1):last(1), j=first(2):last(2), k=first(3):last(3))
      x = 4*pi*(i - 1)/nx
      y = 2*pi*(j - 1)/ny
      z = 2*(k - 0.5_real64)/nz
      source(i, j, k) = -(1.5_real64**2 + 2**2 + pi**2)*sin(1.5_real64*x)*cos(2*y)*cos(pi*z)
      exact(i, j, k) = 1.5_real64*cos(1.5_real64*x)*cos(2*y)*cos(pi*z)
    end do
  end associate

  call gradient%run(source, slope)

  error = sum((slope - exact)**2)
  call MPI_Allreduce(MPI_IN_PLACE, error, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD)
  error = sqrt(error/(nx*ny*nz))
  if (rank == 0) print "(a, es8.1)", "error: ", error
  call gradient%free()
  call plan%free()
  call MPI_Finalize()
  if (.not. error < 1e-13_real64) error stop 1
end program
