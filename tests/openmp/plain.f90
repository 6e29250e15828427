! Two sections in one procedure of a module, and namesakes in two modules.
module mesh
  implicit none
contains
  subroutine smooth(values, total)
    integer, intent(out) :: values(10), total
    integer :: i
    total = 0
    !$omp parallel do num_threads(2) schedule(dynamic)
    do i = 1, 10
      values(i) = i
    end do
    !$omp parallel do num_threads(2) reduction(+:total)
    do i = 1, 10
      total = total + values(i)
    end do
  end subroutine
  subroutine clear(values)
    integer, intent(out) :: values(10)
    !$omp parallel workshare num_threads(2)
    values = 0
    !$omp end parallel workshare
  end subroutine
end module

module halo
contains
  subroutine clear(values)
    integer, intent(out) :: values(10)
    !$omp parallel workshare num_threads(2)
    values = -1
    !$omp end parallel workshare
  end subroutine
end module

program plain
  use mesh
  implicit none
  integer :: values(10), total
  call clear(values)
  call smooth(values, total)
  if (total /= 55) error stop
end program
