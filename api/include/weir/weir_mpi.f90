! Weir's spectral transforms of arrays that are spread over MPI ranks, for Fortran 2018. Compile this
! file with the program, and link with Weir's library. <weir/fft_mpi.h> says what the options mean.
!
!     call plan%create(MPI_COMM_WORLD, [nx, ny, nz], weir_float64, prune="2/3")
!     call plan%forward(x, y)
!
! Axes and indices count from 1, but Weir's messages count them from 0, and list them as C would. By
! default the first axis is the fastest in memory, and is the r2c axis of real data. An array with
! one more dimension holds several variables. Without `stat`, a fault stops all ranks.
!
! A copy of a plan or a chain is the same one under another name, so `free` frees it for both.
module weir_mpi
  use, intrinsic :: iso_c_binding
  implicit none
  private

  type, public :: weir_type
    integer(c_int), private :: code
  end type
  type(weir_type), parameter, public :: weir_float32 = weir_type(9), weir_float64 = weir_type(10), &
                                        weir_complex64 = weir_type(11), &
                                        weir_complex128 = weir_type(12)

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
    integer, allocatable :: shape(:) ! of the local array, whose dimensions have that order
  end type

  type, public :: weir_mpi_plan
    type(weir_mpi_share) :: input, output
    type(c_ptr), pointer, private :: cell => null()
  contains
    procedure :: create => create_plan, free => free_plan
    procedure :: wavenumbers, explain
    ! Collective: (input, output [, stat, errmsg]). The arrays may share memory.
    procedure, private :: forward_ss, forward_dd, forward_cc, forward_zz, forward_sc, forward_dz
    generic :: forward => forward_ss, forward_dd, forward_cc, forward_zz, forward_sc, forward_dz
    procedure, private :: backward_ss, backward_dd, backward_cc, backward_zz, backward_cs, backward_zd
    generic :: backward => backward_ss, backward_dd, backward_cc, backward_zz, backward_cs, backward_zd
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
    type(c_ptr), pointer, private :: cell => null()
    integer, allocatable, private :: input_order(:), output_order(:)
  contains
    procedure :: create => create_chain, free => free_chain
    ! Collective: (input, output [, scalars, stat, errmsg]). The scalars go by their names' first
    ! appearance in the kernels.
    procedure, private :: run_ss, run_dd, run_cc, run_zz, run_sc, run_dz, run_cs, run_zd
    generic :: run => run_ss, run_dd, run_cc, run_zz, run_sc, run_dz, run_cs, run_zd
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
    type(c_ptr) :: extension = c_null_ptr
  end type

  type, bind(c) :: c_view
    type(c_ptr) :: data
    integer(c_int) :: type, rank
    type(c_ptr) :: shape, strides
    integer(c_int) :: flags
  end type

  type, bind(c) :: c_share
    type(c_view) :: view
    integer(c_int64_t) :: size
    type(c_ptr) :: begin, global_shape
  end type

  type, bind(c) :: c_step
    type(c_ptr) :: name
    integer(c_int) :: axis, order
    type(c_ptr) :: source, entry
    type(c_ptr) :: extension = c_null_ptr
  end type

  ! A contiguous array of any type and rank.
  type :: array
    type(c_ptr) :: data
    type(weir_type) :: type
    integer :: element_bits
    integer(c_int64_t), allocatable :: extents(:)
  end type

  interface array
    procedure :: array_s, array_d, array_c, array_z
  end interface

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
    type(c_ptr) function weir_mpi_plan_explain(plan, text) bind(c)
      import
      type(c_ptr), value :: plan
      type(c_ptr), intent(out) :: text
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
    class(weir_mpi_plan), intent(out) :: plan
    integer, intent(in) :: comm, shape(:)
    type(weir_type), intent(in) :: type
    character(*), intent(in), optional :: kinds, prune, norm, effort, target, exchange
    type(weir_mpi_layout), intent(in), optional :: input, output
    integer, intent(in), optional :: modes(:), chunks, threads
    real(c_double), intent(in), optional :: domain(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(copies) :: kept
    type(c_options) :: options
    type(c_ptr) :: status

    allocate (plan%cell)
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
    status = weir_mpi_plan_create_f(comm, type%code, size(shape), int(shape, c_int64_t), options, &
                                    plan%cell)
    call kept%free()
    if (c_associated(plan%cell)) then
      call read_share(weir_mpi_plan_input(plan%cell), plan%input)
      call read_share(weir_mpi_plan_output(plan%cell), plan%output)
    end if
    call report(status, stat, errmsg)
  end subroutine

  ! Its chains stay usable.
  subroutine free_plan(plan)
    class(weir_mpi_plan), intent(inout) :: plan
    call weir_mpi_plan_free(handle(plan%cell))
    if (associated(plan%cell)) plan%cell = c_null_ptr
  end subroutine

  subroutine transform(plan, is_backward, input, output, stat, errmsg)
    class(weir_mpi_plan), intent(in) :: plan
    logical, intent(in) :: is_backward
    type(array), intent(in) :: input, output
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(copies) :: kept
    type(c_view), allocatable :: from(:), to(:)
    type(c_ptr) :: status
    if (is_backward) then
      call view(kept, input, plan%output%order, from)
      call view(kept, output, plan%input%order, to)
      status = weir_mpi_plan_backward(handle(plan%cell), from, length(from), to, length(to))
    else
      call view(kept, input, plan%input%order, from)
      call view(kept, output, plan%output%order, to)
      status = weir_mpi_plan_forward(handle(plan%cell), from, length(from), to, length(to))
    end if
    call kept%free()
    call report(status, stat, errmsg)
  end subroutine

  ! The phases and the exchanges of a forward transform.
  function explain(plan) result(text)
    class(weir_mpi_plan), intent(in) :: plan
    character(:), allocatable :: text
    type(c_ptr) :: made
    call report(weir_mpi_plan_explain(handle(plan%cell), made))
    text = text_at(made)
    call c_free(made)
  end function

  ! Those of the output's share along an axis.
  function wavenumbers(plan, axis) result(k)
    class(weir_mpi_plan), intent(in) :: plan
    integer, intent(in) :: axis
    real(c_double), allocatable :: k(:)
    if (.not. c_associated(handle(plan%cell))) error stop "error: the plan has not been created"
    if (axis < 1 .or. axis > size(plan%output%first)) error stop "error: the plan has no such axis"
    allocate (k(plan%output%last(axis) - plan%output%first(axis) + 1))
    call report(weir_mpi_plan_wavenumbers(plan%cell, axis - 1, k))
  end function

  ! Collective. It compiles the chain for so many input variables, by default one.
  subroutine create_chain(chain, plan, steps, variables, stat, errmsg)
    class(weir_mpi_chain), intent(out) :: chain
    type(weir_mpi_plan), intent(in) :: plan
    type(weir_mpi_step), intent(in) :: steps(:)
    integer, intent(in), optional :: variables
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(copies) :: kept
    type(c_step) :: all(size(steps))
    type(c_ptr) :: status
    integer :: i, count

    allocate (chain%cell)
    do i = 1, size(steps)
      all(i) = c_step(c_null_ptr, from_one(steps(i)%axis), steps(i)%order, c_null_ptr, c_null_ptr)
      all(i)%name = kept%text(steps(i)%name)
      all(i)%source = kept%text(steps(i)%source)
    end do
    count = 1
    if (present(variables)) count = variables
    status = weir_mpi_chain_create(handle(plan%cell), all, size(all, kind=c_size_t), count, &
                                   chain%cell)
    call kept%free()
    if (c_associated(chain%cell)) then
      chain%input_order = order_of(weir_mpi_chain_takes_spectra(chain%cell))
      chain%output_order = order_of(weir_mpi_chain_gives_spectra(chain%cell))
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
    call weir_mpi_chain_free(handle(chain%cell))
    if (associated(chain%cell)) chain%cell = c_null_ptr
  end subroutine

  subroutine run_chain(chain, input, output, scalars, stat, errmsg)
    class(weir_mpi_chain), intent(in) :: chain
    type(array), intent(in) :: input, output
    real(c_double), intent(in), optional :: scalars(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(copies) :: kept
    type(c_view), allocatable :: from(:), to(:)
    real(c_double), allocatable :: values(:)
    allocate (values(0))
    if (present(scalars)) values = scalars
    call view(kept, input, chain%input_order, from)
    call view(kept, output, chain%output_order, to)
    call report(weir_mpi_chain_call(handle(chain%cell), from, length(from), to, length(to), values, &
                                    size(values, kind=c_size_t)), stat, errmsg)
    call kept%free()
  end subroutine

  ! Between Fortran's terms and C's.

  ! Copies share a cell, which outlasts its handle, so that none is left with a stale one.
  type(c_ptr) function handle(cell)
    type(c_ptr), pointer, intent(in) :: cell
    handle = c_null_ptr
    if (associated(cell)) handle = cell
  end function

  ! C would count a negative axis from the end, so one below 1 becomes one that it refuses.
  elemental integer function from_one(axis)
    integer, intent(in) :: axis
    from_one = merge(axis - 1, axis - 5, axis >= 1)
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
      if (layout%first%count == layout%past%count .and. allocated(given%first)) then
        if (any(given%last < given%first)) then ! wherever its bounds are, it is empty
          layout%first = kept%list(merge(1, given%first, given%last < given%first), -1)
          layout%past = kept%list(merge(0, given%last, given%last < given%first), 0)
        end if
      end if
    end if
    layout%order = kept%list(from_one(share%order(size(share%order):1:-1)), 0)
  end subroutine

  subroutine read_share(address, share)
    type(c_ptr), intent(in) :: address
    type(weir_mpi_share), intent(inout) :: share
    type(c_share), pointer :: given
    integer(c_int64_t), pointer :: extents(:), begin(:), global_shape(:)
    call c_f_pointer(address, given)
    call c_f_pointer(given%view%shape, extents, [given%view%rank])
    call c_f_pointer(given%begin, begin, [given%view%rank])
    call c_f_pointer(given%global_shape, global_shape, [given%view%rank])
    share%global_shape = int(global_shape)
    share%first = int(begin) + 1
    share%last = share%first + int(extents) - 1
    share%shape = int(extents(share%order))
  end subroutine

  ! A view of each variable. What does not fit is left for the call to refuse, on all ranks.
  subroutine view(kept, x, order, views)
    type(copies), intent(inout) :: kept
    type(array), intent(in) :: x
    integer, allocatable, intent(in) :: order(:)
    type(c_view), allocatable, intent(out) :: views(:)
    integer(c_int64_t) :: extents(size(x%extents) + 1), strides(size(extents))
    integer :: axes(size(extents)), axis_count, d

    extents = [max(x%extents, 0_c_int64_t), 1_c_int64_t]
    strides = [(product(extents(:d - 1)), d=1, size(extents))]
    axes = [(d, d=1, size(axes))]
    axis_count = size(x%extents)
    if (allocated(order)) then
      if (axis_count == size(order) .or. axis_count == size(order) + 1) then
        axis_count = size(order)
        axes(order) = [(d, d=1, axis_count)]
      end if
    end if
    allocate (views(extents(axis_count + 1)))
    views = c_view(c_null_ptr, x%type%code, axis_count, c_null_ptr, c_null_ptr, 0)
    views%shape = kept%bytes(transfer(extents(axes), ["a"]))
    views%strides = kept%bytes(transfer(strides(axes), ["a"]))
    do d = 1, size(views)
      views(d)%data = transfer(transfer(x%data, 0_c_intptr_t) + &
                               (d - 1)*strides(axis_count + 1)*(x%element_bits/8), c_null_ptr)
    end do
  end subroutine

  integer(c_size_t) function length(views)
    type(c_view), intent(in) :: views(:)
    length = size(views)
  end function

  function text_at(address) result(text)
    type(c_ptr), intent(in) :: address
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)
    call c_f_pointer(address, letters, [c_strlen(address)])
    text = transfer(letters, repeat(" ", size(letters)))
  end function

  subroutine report(status, stat, errmsg)
    type(c_ptr), intent(in) :: status
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: text
    if (present(stat)) stat = merge(1, 0, c_associated(status))
    if (.not. c_associated(status)) return
    text = text_at(weir_status_message(status))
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

  include "weir_mpi_calls.inc"
end module
