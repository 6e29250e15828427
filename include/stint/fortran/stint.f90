! stint for Fortran. It needs stint_calls.c; see docs/fortran.md.
!
!     use stint
!     call stint_begin("solve")
!     call stint_end("solve")
!
! SPDX-License-Identifier: MIT
module stint
    use, intrinsic :: iso_c_binding, only: c_char, c_double, c_float, c_int, c_size_t
    use, intrinsic :: iso_fortran_env, only: output_unit
    implicit none
    private
    public :: stint_begin, stint_end, stint_sample, stint_sample_every, stint_mark, stint_set, stint_tag, stint_write

    abstract interface
        subroutine takes_label(label, length) bind(c)
            import :: c_char, c_size_t
            character(kind=c_char), intent(in) :: label(*)
            integer(c_size_t), value :: length
        end subroutine

        integer(c_int) function takes_pair(key, key_length, text, length) bind(c)
            import :: c_char, c_int, c_size_t
            character(kind=c_char), intent(in) :: key(*), text(*)
            integer(c_size_t), value :: key_length, length
        end function
    end interface

    procedure(takes_label), bind(c, name="stinti_fortran_begin") :: begin_in_c
    procedure(takes_label), bind(c, name="stinti_fortran_end") :: end_in_c
    procedure(takes_pair), bind(c, name="stinti_fortran_set") :: set_in_c
    procedure(takes_pair), bind(c, name="stinti_fortran_tag") :: tag_in_c

    interface
        subroutine stint_sample() bind(c, name="stinti_fortran_sample")
        end subroutine

        subroutine stint_mark() bind(c, name="stinti_fortran_mark")
        end subroutine

        integer(c_int) function write_in_c(destination, length) bind(c, name="stinti_fortran_write")
            import :: c_char, c_int, c_size_t
            character(kind=c_char), intent(in) :: destination(*)
            integer(c_size_t), value :: length
        end function
    end interface

    interface stint_sample_every
        subroutine sample_every_double(seconds) bind(c, name="stinti_fortran_sample_every")
            import :: c_double
            real(c_double), value :: seconds
        end subroutine
        module procedure sample_every_single
    end interface

contains

    subroutine stint_begin(label)
        character(*), intent(in) :: label
        call begin_in_c(label, len(label, c_size_t))
    end subroutine

    subroutine stint_end(label)
        character(*), intent(in) :: label
        call end_in_c(label, len(label, c_size_t))
    end subroutine

    subroutine sample_every_single(seconds)
        real(c_float), intent(in) :: seconds
        call sample_every_double(real(seconds, c_double))
    end subroutine

    subroutine stint_set(option, value, status)
        character(*), intent(in) :: option, value
        integer, intent(out), optional :: status
        call give(set_in_c(option, len(option, c_size_t), value, len(value, c_size_t)), status)
    end subroutine

    subroutine stint_tag(key, value, status)
        character(*), intent(in) :: key, value
        integer, intent(out), optional :: status
        call give(tag_in_c(key, len(key, c_size_t), value, len(value, c_size_t)), status)
    end subroutine

    subroutine stint_write(destination, status)
        character(*), intent(in), optional :: destination
        integer, intent(out), optional :: status
        integer :: ignored
        if (present(destination)) then
            if (index(destination, "stdout") > 0) flush (output_unit, iostat=ignored)
            call give(write_in_c(destination, len(destination, c_size_t)), status)
        else
            call give(write_in_c(" ", 1_c_size_t), status)
        end if
    end subroutine

    subroutine give(code, status)
        integer(c_int), intent(in) :: code
        integer, intent(out), optional :: status
        if (present(status)) status = code
    end subroutine
end module
