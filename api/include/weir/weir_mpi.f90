! Weir's spectral transforms of arrays that are spread over MPI ranks, for Fortran 2018. Compile this
! file with the program, and link with Weir's library. <weir/fft_mpi.h> says what the options mean.
!
!     call plan%create(MPI_COMM_WORLD, [nx, ny, nz], weir_float64, prune="2/3")
!     call plan%forward(x, y)
!
! Axes and indices count from 1, though Weir's messages count them from 0. By default the first axis
! is the fastest in memory, and is the r2c axis of real data. An array with one more dimension holds
! several variables. Without `stat`, a fault stops the program, on all ranks.
module weir_mpi
  use, intrinsic :: iso_c_binding
  implicit none
  private

  integer, parameter, public :: weir_int32 = 3, weir_int64 = 4, weir_float32 = 9, &
                                weir_float64 = 10, weir_complex64 = 11, weir_complex128 = 12

  ! How an array is spread over the ranks. What is left out is the plan's to choose.
  type, public :: weir_mpi_layout
    integer, allocatable :: grid(:) ! the rank's number runs fastest along its last dimension
    integer, allocatable :: axes(:) ! that each dimension of the grid splits
    integer, allocatable :: order(:) ! the axis of each of the local array's dimensions
    integer, allocatable :: first(:), last(:) ! this rank's own box, in place of a grid
  end type

  ! This rank's part of the input, or of the output.
  type, public :: weir_mpi_share
    integer, allocatable :: global_shape(:), first(:), last(:)
    integer, allocatable :: order(:) ! as in its layout
  end type

  type, public :: weir_mpi_plan
    type(weir_mpi_share) :: input, output
    type(c_ptr), private :: handle = c_null_ptr
  contains
    procedure :: create => create_plan, free => free_plan
    procedure :: forward, backward, wavenumbers
  end type

  ! "forward", "backward", "derivative", "laplacian", "inverse_laplacian", "product", "convolution"
  ! or "kernel".
  type, public :: weir_mpi_step
    character(:), allocatable :: name
    integer :: axis = 1, order = 1 ! of a derivative
    character(:), allocatable :: source ! of a kernel
  end type

  ! Transforms and operators, with each operator fused into the passes around it.
  type, public :: weir_mpi_chain
    type(c_ptr), private :: handle = c_null_ptr
    integer, allocatable, private :: input_order(:), output_order(:)
  contains
    procedure :: create => create_chain, free => free_chain
    procedure :: run
  end type

  type, bind(c) :: c_list
    type(c_ptr) :: values = c_null_ptr
    integer(c_size_t) :: count = 0
  end type

  type, bind(c) :: c_layout
    type(c_list) :: grid, axes, order, first, past
  end type

  type, bind(c) :: c_options
    type(c_ptr) :: kinds
    type(c_layout) :: input, output
    type(c_ptr) :: prune
    type(c_list) :: modes
    type(c_ptr) :: norm
    type(c_list) :: domain
    type(c_ptr) :: effort, target, exchange
    integer(c_int) :: chunks = 0, threads = 0, gpu_aware = 0
  end type

  type, bind(c) :: c_view
    type(c_ptr) :: data
    integer(c_int) :: type, rank
    type(c_ptr) :: shape, strides
    integer(c_int) :: flags
  end type

  type, bind(c) :: c_share
    type(c_view) :: view
    integer(c_int64_t) :: size, begin(4), global_shape(4)
  end type

  type, bind(c) :: c_step
    type(c_ptr) :: name
    integer(c_int) :: axis, order
    type(c_ptr) :: source, entry
  end type

  ! Copies that C can read, for as long as a call lasts.
  type :: copies
    type(c_ptr), allocatable :: blocks(:)
  contains
    procedure :: text => copy_text, list => copy_list, bytes => copy_bytes, free => free_copies
  end type

  interface
    type(c_ptr) function c_malloc(bytes) bind(c, name="malloc")
      import
      integer(c_size_t), value :: bytes
    end function
    subroutine c_free(block) bind(c, name="free")
      import
      type(c_ptr), value :: block
    end subroutine
    integer(c_size_t) function c_strlen(text) bind(c, name="strlen")
      import
      type(c_ptr), value :: text
    end function
    type(c_ptr) function weir_status_message(status) bind(c)
      import
      type(c_ptr), value :: status
    end function
    subroutine weir_status_free(status) bind(c)
      import
      type(c_ptr), value :: status
    end subroutine
    type(c_ptr) function weir_mpi_plan_create_f(comm, type, rank, shape, options, plan) bind(c)
      import
      integer(c_int), value :: comm, type, rank
      integer(c_int64_t), intent(in) :: shape(*)
      type(c_options), intent(in) :: options
      type(c_ptr), intent(out) :: plan
    end function
    type(c_ptr) function weir_mpi_plan_input(plan) bind(c)
      import
      type(c_ptr), value :: plan
    end function
    type(c_ptr) function weir_mpi_plan_output(plan) bind(c)
      import
      type(c_ptr), value :: plan
    end function
    type(c_ptr) function weir_mpi_plan_wavenumbers(plan, axis, wavenumbers) bind(c)
      import
      type(c_ptr), value :: plan
      integer(c_int), value :: axis
      real(c_double), intent(out) :: wavenumbers(*)
    end function
    type(c_ptr) function weir_mpi_plan_forward(plan, inputs, n, outputs, m) bind(c)
      import
      type(c_ptr), value :: plan
      type(c_view), intent(in) :: inputs(*), outputs(*)
      integer(c_size_t), value :: n, m
    end function
    type(c_ptr) function weir_mpi_plan_backward(plan, inputs, n, outputs, m) bind(c)
      import
      type(c_ptr), value :: plan
      type(c_view), intent(in) :: inputs(*), outputs(*)
      integer(c_size_t), value :: n, m
    end function
    subroutine weir_mpi_plan_free(plan) bind(c)
      import
      type(c_ptr), value :: plan
    end subroutine
    type(c_ptr) function weir_mpi_chain_create(plan, steps, count, variables, chain) bind(c)
      import
      type(c_ptr), value :: plan
      type(c_step), intent(in) :: steps(*)
      integer(c_size_t), value :: count
      integer(c_int), value :: variables
      type(c_ptr), intent(out) :: chain
    end function
    type(c_ptr) function weir_mpi_chain_call(chain, inputs, n, outputs, m, scalars, k) bind(c)
      import
      type(c_ptr), value :: chain
      type(c_view), intent(in) :: inputs(*), outputs(*)
      real(c_double), intent(in) :: scalars(*)
      integer(c_size_t), value :: n, m, k
    end function
    integer(c_int) function weir_mpi_chain_takes_spectra(chain) bind(c)
      import
      type(c_ptr), value :: chain
    end function
    integer(c_int) function weir_mpi_chain_gives_spectra(chain) bind(c)
      import
      type(c_ptr), value :: chain
    end function
    subroutine weir_mpi_chain_free(chain) bind(c)
      import
      type(c_ptr), value :: chain
    end subroutine
  end interface

contains

  ! Collective. With mpi_f08, pass the communicator's MPI_VAL.
  subroutine create_plan(plan, comm, shape, type, kinds, input, output, prune, modes, norm, &
                         domain, effort, target, exchange, chunks, threads, stat, errmsg)
    class(weir_mpi_plan), intent(inout) :: plan
    integer, intent(in) :: comm, shape(:), type
    character(*), intent(in), optional :: kinds, prune, norm, effort, target, exchange
    type(weir_mpi_layout), intent(in), optional :: input, output
    integer, intent(in), optional :: modes(:), chunks, threads
    real(c_double), intent(in), optional :: domain(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(copies) :: kept
    type(c_options) :: options
    type(c_ptr) :: status

    call plan%free()
    call describe(kept, size(shape), input, options%input, plan%input)
    call describe(kept, size(shape), output, options%output, plan%output)
    options%kinds = kept%text(kinds)
    options%prune = kept%text(prune)
    options%modes = kept%list(modes, 0)
    options%norm = kept%text(norm)
    options%effort = kept%text(effort)
    options%target = kept%text(target)
    options%exchange = kept%text(exchange)
    if (present(domain)) options%domain = c_list(kept%bytes(transfer(domain, ["a"])), size(domain))
    if (present(chunks)) options%chunks = chunks
    if (present(threads)) options%threads = threads
    status = weir_mpi_plan_create_f(comm, type, size(shape), int(shape, c_int64_t), options, &
                                    plan%handle)
    call kept%free()
    if (c_associated(plan%handle)) then
      call read_share(weir_mpi_plan_input(plan%handle), plan%input)
      call read_share(weir_mpi_plan_output(plan%handle), plan%output)
    end if
    call report(status, stat, errmsg)
  end subroutine

  ! Its chains stay usable.
  subroutine free_plan(plan)
    class(weir_mpi_plan), intent(inout) :: plan
    call weir_mpi_plan_free(plan%handle)
    plan%handle = c_null_ptr
  end subroutine

  ! Collective. The arrays may be sections, and may share memory.
  subroutine forward(plan, x, y, stat, errmsg)
    class(weir_mpi_plan), intent(in) :: plan
    class(*), intent(in), target :: x(..)
    class(*), intent(inout), target :: y(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(copies) :: kept
    type(c_view), allocatable :: from(:), to(:)
    call view(kept, x, plan%input%order, from)
    call view(kept, y, plan%output%order, to)
    call report(weir_mpi_plan_forward(plan%handle, from, length(from), to, length(to)), stat, errmsg)
    call kept%free()
  end subroutine

  subroutine backward(plan, y, x, stat, errmsg)
    class(weir_mpi_plan), intent(in) :: plan
    class(*), intent(in), target :: y(..)
    class(*), intent(inout), target :: x(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(copies) :: kept
    type(c_view), allocatable :: from(:), to(:)
    call view(kept, y, plan%output%order, from)
    call view(kept, x, plan%input%order, to)
    call report(weir_mpi_plan_backward(plan%handle, from, length(from), to, length(to)), stat, errmsg)
    call kept%free()
  end subroutine

  ! Those of the output's share along an axis.
  function wavenumbers(plan, axis) result(k)
    class(weir_mpi_plan), intent(in) :: plan
    integer, intent(in) :: axis
    real(c_double), allocatable :: k(:)
    integer :: count
    count = 0
    if (c_associated(plan%handle)) then
      if (axis >= 1 .and. axis <= size(plan%output%first)) then
        count = plan%output%last(axis) - plan%output%first(axis) + 1
      end if
    end if
    allocate (k(count))
    call report(weir_mpi_plan_wavenumbers(plan%handle, axis - 1, k))
  end function

  ! Collective. It compiles the chain for so many input variables, by default one.
  subroutine create_chain(chain, plan, steps, variables, stat, errmsg)
    class(weir_mpi_chain), intent(inout) :: chain
    type(weir_mpi_plan), intent(in) :: plan
    type(weir_mpi_step), intent(in) :: steps(:)
    integer, intent(in), optional :: variables
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(copies) :: kept
    type(c_step) :: all(size(steps))
    type(c_ptr) :: status
    integer :: i, count

    call chain%free()
    do i = 1, size(steps)
      all(i) = c_step(c_null_ptr, from_one(steps(i)%axis), steps(i)%order, c_null_ptr, c_null_ptr)
      all(i)%name = kept%text(steps(i)%name)
      all(i)%source = kept%text(steps(i)%source)
    end do
    count = 1
    if (present(variables)) count = variables
    status = weir_mpi_chain_create(plan%handle, all, size(all, kind=c_size_t), count, chain%handle)
    call kept%free()
    if (c_associated(chain%handle)) then
      chain%input_order = order_of(weir_mpi_chain_takes_spectra(chain%handle))
      chain%output_order = order_of(weir_mpi_chain_gives_spectra(chain%handle))
    end if
    call report(status, stat, errmsg)
  contains
    function order_of(is_spectrum) result(order)
      integer(c_int), intent(in) :: is_spectrum
      integer, allocatable :: order(:)
      order = merge(plan%output%order, plan%input%order, is_spectrum /= 0)
    end function
  end subroutine

  subroutine free_chain(chain)
    class(weir_mpi_chain), intent(inout) :: chain
    call weir_mpi_chain_free(chain%handle)
    chain%handle = c_null_ptr
  end subroutine

  ! Collective. The scalars go by their names' first appearance in the kernels.
  subroutine run(chain, x, y, scalars, stat, errmsg)
    class(weir_mpi_chain), intent(in) :: chain
    class(*), intent(in), target :: x(..)
    class(*), intent(inout), target :: y(..)
    real(c_double), intent(in), optional :: scalars(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(copies) :: kept
    type(c_view), allocatable :: from(:), to(:)
    real(c_double), allocatable :: values(:)
    allocate (values(0))
    if (present(scalars)) values = scalars
    call view(kept, x, chain%input_order, from)
    call view(kept, y, chain%output_order, to)
    call report(weir_mpi_chain_call(chain%handle, from, length(from), to, length(to), values, &
                                    size(values, kind=c_size_t)), stat, errmsg)
    call kept%free()
  end subroutine

  ! Between Fortran's terms and C's.

  ! C would count a negative axis from the end, so one below 1 becomes one that it refuses.
  elemental integer function from_one(axis)
    integer, intent(in) :: axis
    from_one = merge(axis - 1, -huge(axis), axis >= 1)
  end function

  subroutine describe(kept, rank, given, layout, share)
    type(copies), intent(inout) :: kept
    integer, intent(in) :: rank
    type(weir_mpi_layout), intent(in), optional :: given
    type(c_layout), intent(out) :: layout
    type(weir_mpi_share), intent(out) :: share
    integer :: axis
    share%order = [(axis, axis=1, rank)]
    if (present(given)) then
      if (allocated(given%order)) share%order = given%order
      if (allocated(given%axes)) layout%axes = kept%list(from_one(given%axes), 0)
      layout%grid = kept%list(given%grid, 0)
      layout%first = kept%list(given%first, -1)
      layout%past = kept%list(given%last, 0)
    end if
    layout%order = kept%list(from_one(share%order(size(share%order):1:-1)), 0)
  end subroutine

  subroutine read_share(address, share)
    type(c_ptr), intent(in) :: address
    type(weir_mpi_share), intent(inout) :: share
    type(c_share), pointer :: given
    integer(c_int64_t), pointer :: extents(:)
    call c_f_pointer(address, given)
    call c_f_pointer(given%view%shape, extents, [given%view%rank])
    share%global_shape = int(given%global_shape(:size(extents)))
    share%first = int(given%begin(:size(extents))) + 1
    share%last = share%first + int(extents) - 1
  end subroutine

  ! A view of each variable. What does not fit is left for the call to refuse, on all ranks.
  subroutine view(kept, x, order, views)
    type(copies), intent(inout) :: kept
    class(*), intent(in), target :: x(..)
    integer, allocatable, intent(in) :: order(:)
    type(c_view), allocatable, intent(out) :: views(:)
    integer(c_int64_t) :: extents(max(rank(x), 5)), strides(size(extents))
    integer(c_intptr_t) :: start
    integer :: at(size(extents)), axes(size(extents)), axis_count, d
    type(c_view) :: first

    extents = 1
    extents(:rank(x)) = shape(x, c_int64_t)
    at = 0
    start = locate(x, at)
    do d = 1, size(extents)
      at(d) = merge(1, 0, extents(d) > 1)
      strides(d) = locate(x, at) - start
      at(d) = 0
    end do
    axis_count = rank(x)
    axes = [(d, d=1, size(axes))]
    if (allocated(order)) then
      if (rank(x) == size(order) .or. rank(x) == size(order) + 1) then
        axis_count = size(order)
        axes(order) = [(d, d=1, axis_count)]
      end if
    end if
    first = c_view(c_null_ptr, type_of(x), axis_count, c_null_ptr, c_null_ptr, 0)
    first%shape = kept%bytes(transfer(extents(axes), ["a"]))
    first%strides = kept%bytes(transfer(strides(axes)/(storage_size(x)/8), ["a"]))
    allocate (views(merge(extents(max(rank(x), 1)), 1_c_int64_t, axis_count < rank(x))), source=first)
    do d = 1, size(views)
      views(d)%data = transfer(start + (d - 1)*strides(max(rank(x), 1)), c_null_ptr)
    end do
  end subroutine

  ! The address of one element, counted from 0, or 0 if there is none.
  function locate(x, at) result(address)
    class(*), intent(in), target :: x(..)
    integer, intent(in) :: at(:)
    integer(c_intptr_t) :: address
    integer :: i(5)
    address = 0
    if (size(x, kind=c_int64_t) == 0) return
    select rank (x)
    rank (2)
      i(:2) = lbound(x) + at(:2)
      address = address_of(x(i(1), i(2)))
    rank (3)
      i(:3) = lbound(x) + at(:3)
      address = address_of(x(i(1), i(2), i(3)))
    rank (4)
      i(:4) = lbound(x) + at(:4)
      address = address_of(x(i(1), i(2), i(3), i(4)))
    rank (5)
      i(:5) = lbound(x) + at(:5)
      address = address_of(x(i(1), i(2), i(3), i(4), i(5)))
    end select
  end function

  integer(c_intptr_t) function address_of(element)
    type(*), intent(in), target :: element
    address_of = transfer(c_loc(element), address_of)
  end function

  integer function type_of(x)
    class(*), intent(in) :: x(..)
    class(*), allocatable :: sample
    integer :: types(6), i
    types = [weir_int32, weir_int64, weir_float32, weir_float64, weir_complex64, weir_complex128]
    type_of = -1
    do i = 1, size(types)
      select case (types(i))
      case (weir_int32); allocate (integer(c_int32_t) :: sample)
      case (weir_int64); allocate (integer(c_int64_t) :: sample)
      case (weir_float32); allocate (real(c_float) :: sample)
      case (weir_float64); allocate (real(c_double) :: sample)
      case (weir_complex64); allocate (complex(c_float) :: sample)
      case (weir_complex128); allocate (complex(c_double) :: sample)
      end select
      if (same_type_as(x, sample)) type_of = types(i)
      deallocate (sample)
    end do
  end function

  integer(c_size_t) function length(views)
    type(c_view), intent(in) :: views(:)
    length = size(views)
  end function

  subroutine report(status, stat, errmsg)
    type(c_ptr), intent(in) :: status
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(kind=c_char), pointer :: letters(:)
    character(:), allocatable :: text
    if (present(stat)) stat = merge(1, 0, c_associated(status))
    if (.not. c_associated(status)) return
    call c_f_pointer(weir_status_message(status), letters, [c_strlen(weir_status_message(status))])
    text = transfer(letters, repeat(" ", size(letters)))
    call weir_status_free(status)
    if (present(errmsg)) errmsg = text
    if (.not. present(stat)) error stop text
  end subroutine

  type(c_ptr) function copy_bytes(kept, bytes) result(block)
    class(copies), intent(inout) :: kept
    character, intent(in) :: bytes(:)
    character, pointer :: copy(:)
    block = c_malloc(size(bytes, kind=c_size_t) + 1)
    if (.not. c_associated(block)) error stop "error: out of memory"
    call c_f_pointer(block, copy, [size(bytes)])
    copy = bytes
    if (.not. allocated(kept%blocks)) allocate (kept%blocks(0))
    kept%blocks = [kept%blocks, block]
  end function

  type(c_ptr) function copy_text(kept, text)
    class(copies), intent(inout) :: kept
    character(*), intent(in), optional :: text
    copy_text = c_null_ptr
    if (present(text)) copy_text = kept%bytes(transfer(trim(text)//c_null_char, ["a"]))
  end function

  type(c_list) function copy_list(kept, values, shift)
    class(copies), intent(inout) :: kept
    integer, intent(in), optional :: values(:)
    integer, intent(in) :: shift
    if (.not. present(values)) return
    copy_list = c_list(kept%bytes(transfer(int(values, c_int64_t) + shift, ["a"])), size(values))
  end function

  subroutine free_copies(kept)
    class(copies), intent(inout) :: kept
    integer :: i
    if (.not. allocated(kept%blocks)) return
    do i = 1, size(kept%blocks)
      call c_free(kept%blocks(i))
    end do
    deallocate (kept%blocks)
  end subroutine
end module
