! Every call of the module gptl that needs no MPI. It reads its options from the file `options`.
program timers
    use gptl
    implicit none
    external :: fixed_form
    character(20) :: padded = "solve", name
    integer :: status, handle = 0, count, is_on, i
    integer(8) :: counter
    double precision :: wall, user, kernel, most, imbalance
    real :: mapped, resident

    call gptlprocess_namelist("options", 11, status)
    if (status /= 0) stop 2
    call ok(gptlsetutr(gptlnanotime))
    call ok(gptlinitialize())
    call ok(gptlstart("total"))
    do i = 1, 3
        call ok(gptlstart(padded))
        call ok(gptlstop("solve"))
        call ok(gptlstart_handle("solve", handle))
        call ok(gptlstop_handle(padded, handle))
    end do
    call ok(gptlinit_handle(padded, i))
    call check(i == handle)
    call ok(gptlstartstop_val("given", 2d0))
    call fixed_form()
    call ok(gptlstart_threadohd_outer("loop"))
    call ok(gptlstart_threadohd_inner("loop"))
    call ok(gptlstop_threadohd_inner("loop"))
    call ok(gptlstop_threadohd_outer("loop"))
    call ok(gptlstop("total"))

    call ok(gptlquery(padded, 0, count, is_on, wall, user, kernel, counter, 0))
    call check(count == 6 .and. is_on == 0 .and. wall > 0)
    call ok(gptlget_wallclock("given", -1, wall))
    call ok(gptlget_wallclock_latest("given", 0, user))
    call ok(gptlget_threadwork("given", most, imbalance))
    call check(all(abs([wall, user, most] - 2) < 1d-9))
    call ok(gptlget_nregions(0, count))
    call ok(gptlget_regionname(0, 1, name))
    call check(count == 9 .and. name == "solve")
    call ok(gptlstamp(wall, user, kernel))
    call ok(gptlget_procsiz(mapped, resident))
    call ok(gptlget_memusage(resident))
    call check(resident > 0 .and. mapped > resident)
    call ok(gptlprint_memusage(padded))
    call ok(gptlpr(0))
    call ok(gptlpr_file("p.json   "))

    call ok(gptlreset_timer(padded))
    call ok(gptldisable())
    call ok(gptlstop("never started"))
    call ok(gptlenable())
    call ok(gptlget_count(padded, 0, count))
    call check(count == 0)
    call ok(gptlreset())
    call check(gptlstart(repeat("x", 64)) == -1)
    call check(gptl_papilibraryinit() == -1)
    call check(gptlevent_name_to_code("PAPI_TOT_CYC", i) == -1)
    call check(gptlevent_code_to_name(1, name) == -1)
    call check(gptlget_eventvalue("solve", "PAPI_TOT_CYC", 0, wall) == -1)
    call check(gptlnum_errors() == 5)
    call ok(gptlnum_warn())
    call ok(gptlfinalize())

contains

    subroutine check(condition)
        logical, intent(in) :: condition
        integer, save :: checks = 0
        checks = checks + 1
        if (condition) return
        print *, "failed: check", checks
        error stop
    end subroutine

    subroutine ok(code)
        integer, intent(in) :: code
        call check(code == 0)
    end subroutine
end program
