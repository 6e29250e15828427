! Regions in Fortran: heat spreads from one edge of a plate.
program heat
    use stint
    implicit none
    integer, parameter :: n = 400
    real, allocatable :: plate(:, :), next(:, :)
    integer :: step

    allocate (plate(0:n + 1, 0:n + 1), source=0.0)
    plate(0, :) = 100

    call stint_begin("solve")
    do step = 1, 200
        call stint_begin("sweep")
        next = (plate(0:n - 1, 1:n) + plate(2:n + 1, 1:n) + plate(1:n, 0:n - 1) + plate(1:n, 2:n + 1))/4
        call stint_end("sweep")

        call stint_begin("copy")
        plate(1:n, 1:n) = next
        call stint_end("copy")
    end do
    call stint_end("solve")

    print "(a, f6.2)", "near the edge:", plate(5, n/2)
end program
