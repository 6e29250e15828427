! Two sections in one procedure of a module.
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
end module

program plain
  use mesh
  implicit none
  integer :: values(10), total
  call smooth(values, total)
  if (total /= 55) error stop
end program
