module mesh
  implicit none
contains
  subroutine refine()
    integer, volatile :: cell
    do cell = 1, 200000000
    end do
  end subroutine
end module

program main
  use mesh
  call refine()
end program
