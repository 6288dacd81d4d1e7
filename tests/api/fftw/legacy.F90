! Calls the legacy interface, and prints what must be the same with FFTW and with Weir.
#ifdef SINGLE
#define X(name) sfftw_/**/name
#define BYTES 4
#else
#define X(name) dfftw_/**/name
#define BYTES 8
#endif

program legacy
  implicit none
  include 'fftw3.f'
  integer, parameter :: room = 400, fast = FFTW_ESTIMATE
  integer, parameter :: n(3) = [5, 3, 2], wide(3) = [6, 4, 2], wider(3) = [7, 3, 3]
  integer, parameter :: kinds(3) = [FFTW_REDFT10, FFTW_RODFT01, FFTW_R2HC]
  integer, parameter :: is(2) = [1, 5], os(2) = [3, 1], hn(1) = [2], his(1) = [15], hos(1) = [16]
  real(BYTES), volatile :: x(room), x2(room), y(room), y2(room)
  complex(BYTES), volatile :: z(room), w(room)
  integer(8) :: p
  integer :: ok, threads
  double precision :: adds, multiplies, fused, cost
  external put_character, get_character

  call X(plan_dft_1d)(p, 12, z, w, FFTW_BACKWARD, fast); call run('dft_1d')
  call X(plan_dft_2d)(p, 4, 3, z, w, FFTW_FORWARD, fast); call run('dft_2d')
  call X(plan_dft_3d)(p, 4, 3, 2, w, w, FFTW_FORWARD, fast); call run('dft_3d')
  call X(plan_dft)(p, 3, n, z, w, FFTW_FORWARD, fast); call run('dft')
  call X(plan_dft_r2c_1d)(p, 9, x, w, fast); call run('r2c_1d')
  call X(plan_dft_r2c_2d)(p, 4, 3, x, w, fast); call run('r2c_2d')
  call X(plan_dft_r2c_3d)(p, 5, 3, 2, x, w, fast); call run('r2c_3d')
  call X(plan_dft_r2c)(p, 3, n, x, w, fast); call run('r2c')
  call X(plan_dft_c2r_1d)(p, 9, z, y, fast); call run('c2r_1d')
  call X(plan_dft_c2r_2d)(p, 4, 3, z, y, fast); call run('c2r_2d')
  call X(plan_dft_c2r_3d)(p, 5, 3, 2, z, y, fast); call run('c2r_3d')
  call X(plan_dft_c2r)(p, 3, n, z, y, fast); call run('c2r')
  call X(plan_r2r_1d)(p, 7, x, y, FFTW_DHT, fast); call run('r2r_1d')
  call X(plan_r2r_2d)(p, 4, 3, x, y, kinds(1), kinds(2), fast); call run('r2r_2d')
  call X(plan_r2r_3d)(p, 4, 3, 5, x, y, kinds(1), kinds(2), kinds(3), fast); call run('r2r_3d')
  call X(plan_r2r)(p, 3, n, x, y, kinds, fast); call run('r2r')

  call X(plan_many_dft)(p, 3, n, 2, z, wide, 2, 1, w, wider, 1, 70, 1, fast); call run('many')
  call X(plan_many_dft_r2c)(p, 3, n, 2, x, wide, 2, 1, w, wider, 1, 70, fast); call run('many_r2c')
  call X(plan_many_dft_c2r)(p, 3, n, 2, z, wide, 2, 1, y, wider, 1, 70, fast); call run('many_c2r')
  call X(plan_many_r2r)(p, 3, n, 2, x, wide, 2, 1, y, wider, 1, 70, kinds, fast)
  call run('many_r2r')

  call X(plan_guru_dft)(p, 2, n, is, os, 1, hn, his, hos, z, w, -1, fast)
  call refill; call X(execute_dft)(p, z(3), w(5)); call show('execute_dft'); call run('guru')
  call X(plan_guru_dft_r2c)(p, 2, n, is, os, 1, hn, his, hos, x, w, fast)
  call refill; call X(execute_dft_r2c)(p, x2, w(5)); call show('execute_r2c'); call run('guru_r2c')
  call X(plan_guru_dft_c2r)(p, 2, n, is, os, 1, hn, his, hos, z, y, fast)
  call refill; call X(execute_dft_c2r)(p, z(3), y2); call show('execute_c2r'); call run('guru_c2r')
  call X(plan_guru_r2r)(p, 2, n, is, os, 1, hn, his, hos, x, y, kinds, fast)
  call refill; call X(execute_r2r)(p, x2, y2); call show('execute_r2r'); call run('guru_r2r')
  call X(plan_guru_split_dft)(p, 2, n, is, os, 1, hn, his, hos, x, x2, y, y2, fast)
  call refill; call X(execute_split_dft)(p, x(5), x2(5), y(9), y2(9)); call show('execute_split')
  call run('split')
  call X(plan_guru_split_dft_r2c)(p, 2, n, is, os, 1, hn, his, hos, x, y, y2, fast)
  call refill; call X(execute_split_dft_r2c)(p, x2, y(9), y2(9)); call show('execute_split_r2c')
  call run('split_r2c')
  call X(plan_guru_split_dft_c2r)(p, 2, n, is, os, 1, hn, his, hos, x, x2, y, fast)
  call refill; call X(execute_split_dft_c2r)(p, x(5), x2(5), y2); call show('execute_split_c2r')
  call run('split_c2r')

  call X(plan_dft_1d)(p, 0, z, w, FFTW_FORWARD, fast); call fact('null plan', p == 0)

  open (10, status='scratch')
  call X(export_wisdom)(put_character, 10)
  call X(forget_wisdom)
  call X(plan_dft_1d)(p, 12, z, w, FFTW_BACKWARD, fast + FFTW_WISDOM_ONLY)
  call fact('forgotten', p == 0)
  rewind (10)
  call X(import_wisdom)(ok, get_character, 10); call fact('imported', ok /= 0)
  call X(plan_dft_1d)(p, 12, z, w, FFTW_BACKWARD, fast + FFTW_WISDOM_ONLY)
  call run('from wisdom')

  call X(plan_dft_1d)(p, 64, z, w, FFTW_FORWARD, fast)
  call X(flops)(p, adds, multiplies, fused); call fact('flops', adds > 12)
  call X(estimate_cost)(cost, p); call fact('cost', cost > 0)
  call X(destroy_plan)(p)

  call X(set_timelimit)(-1d0)
  call X(init_threads)(ok)
  call X(plan_with_nthreads)(2)
  call X(planner_nthreads)(threads); call fact('threads', ok /= 0 .and. threads == 2)
  call X(cleanup_threads)
  call X(cleanup)

contains

  subroutine refill
    integer :: i
    x = [(mod(i * i, 23) - 11, i = 1, room)]
    x2 = [(mod(i * i * i, 19) - 9, i = 1, room)]
    z = cmplx(x, x2, BYTES)
    w = cmplx(x2, x, BYTES)
    y = 1
    y2 = 2
  end subroutine

  subroutine show(label)
    character(*), intent(in) :: label
    write (*, '(a, ":", *(1x, es25.17))') label, w(:150), y(:150), y2(:50)
  end subroutine

  subroutine run(label)
    character(*), intent(in) :: label
    call refill
    call X(execute)(p)
    call X(destroy_plan)(p)
    call show(label)
  end subroutine

  subroutine fact(label, holds)
    character(*), intent(in) :: label
    logical, intent(in) :: holds
    write (*, '(a, ": ", i0)') label, merge(1, 0, holds)
  end subroutine
end program

subroutine put_character(letter, unit)
  character, intent(in) :: letter
  integer, intent(in) :: unit
  write (unit, '(a)', advance='no') letter
end subroutine

! Reads records of a fixed width, as such programs do, so that no line end reaches the library.
subroutine get_character(code, unit)
  integer, intent(out) :: code
  integer, intent(in) :: unit
  character(256), save :: record
  integer, save :: next = 257
  integer :: status
  code = -1
  if (next > len(record)) then
    read (unit, '(a)', iostat=status) record
    if (status /= 0) return
    next = 1
  end if
  code = ichar(record(next:next))
  next = next + 1
end subroutine
