! Uses the module stint in the way that its argument names.
program regions
    use stint
    implicit none
    character(32) :: way

    call get_command_argument(1, way)
    select case (way)
    case ("labels")
        call labels()
    case ("calls")
        call calls()
    case default
        call stint_begin("solve")
        call stint_end("solve")
        print "(a)", "the last line"
        if (way == "stop") stop
        if (way == "error stop") error stop 3
        if (way == "stop in print") print *, stopping()
    end select

contains

    subroutine lap(begun, ended)
        character(*), intent(in) :: begun, ended
        call stint_begin(begun)
        call stint_end(ended)
    end subroutine

    ! Each label comes when one is expected that is a byte shorter or longer, or differs in one byte.
    subroutine labels()
        character(*), parameter :: letters = "abcdefghijklmnopqrstuvwxyz"
        character(40) :: padded
        integer :: length, at
        do length = 1, len(letters)
            padded = letters(:length)
            call inside(letters(:length - 1), "the same")
            call inside(letters(:length), padded)
            call inside(padded, letters(:length)//char(0))
            call inside(letters(:length - 1), "the same")
            do at = 1, length
                call inside(letters(:length), padded)
                call inside(letters(:at - 1)//"_"//letters(at + 1:length), "the same")
            end do
        end do
        call lap(" a b ", " a b")
        call lap(repeat("long", 100), repeat("long", 100)//"  ")
    end subroutine

    subroutine inside(begun, ended)
        character(*), intent(in) :: begun, ended
        call stint_begin("parent")
        if (ended == "the same") then
            call lap(begun, begun)
        else
            call lap(begun, ended)
        end if
        call stint_end("parent")
    end subroutine

    subroutine calls()
        character(20) :: key = "size", file = "early.json"
        integer :: status
        type(stint_stats) :: stats
        call lap("warm-up", "warm-up")
        call stint_reset()
        call stint_query("warm-up", "wall_clock", stats, status)
        if (status == 0) error stop "stint_reset"
        call stint_set("components  ", "wall_clock,page_rss  ", status)
        if (status /= 0) error stop "stint_set"
        call stint_set("view", "unheard of", status)
        if (status == 0) error stop "a bad stint_set"
        call stint_tag(key, "100  ")
        call stint_begin("solve")
        call stint_value(key, 0.5)
        call stint_value("size", 2)
        call stint_value("size", 1d0)
        call stint_query("solve  ", key, stats)
        if (stats%count /= 3 .or. abs(stats%sum - 3.5d0) + abs(stats%last - 1) > 0) error stop "stint_query"
        call stint_sample()
        call stint_sample_every(0.0)
        call stint_sample_every(0d0)
        call stint_end("solve")
        call stint_mark()
        call stint_write(file)
        call stint_write("missing/p.json", status)
        if (status == 0) error stop "a bad stint_write"
        call stint_write(status=status)
        if (status /= 0) error stop "stint_write"
    end subroutine

    integer function stopping()
        stopping = 0
        stop
    end function
end program
