! The loops that main.c compares with the same ones in C.
subroutine fortran_short(laps) bind(c)
    use, intrinsic :: iso_c_binding, only: c_int
    use stint
    integer(c_int), value :: laps
    integer :: i
    do i = 1, laps
        call stint_begin("solve")
        call stint_end("solve")
    end do
end subroutine

subroutine fortran_long(laps) bind(c)
    use, intrinsic :: iso_c_binding, only: c_int
    use stint
    integer(c_int), value :: laps
    integer :: i
    do i = 1, laps
        call stint_begin("exchange_halo_cells")
        call stint_end("exchange_halo_cells")
    end do
end subroutine

subroutine fortran_variable(laps) bind(c)
    use, intrinsic :: iso_c_binding, only: c_int
    use stint
    integer(c_int), value :: laps
    character(32) :: label = "solve"
    integer :: i
    do i = 1, laps
        call stint_begin(label)
        call stint_end(label)
    end do
end subroutine
