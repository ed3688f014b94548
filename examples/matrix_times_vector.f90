! Matrix times vector, 84 228 372 516, in Fortran 2008: gfortran matrix_times_vector.f90 -lclave

program matrix_times_vector
    use, intrinsic :: iso_c_binding
    use, intrinsic :: iso_fortran_env, only: error_unit
    implicit none

    interface
        integer(c_int32_t) function clave_copy_last_error(buffer, capacity, length) bind(c)
            import
            character(kind=c_char), intent(out) :: buffer(*)
            integer(c_int32_t), value :: capacity
            integer(c_int32_t), intent(out) :: length
        end function
        integer(c_int32_t) function clave_device_open(selector, device) bind(c)
            import
            character(kind=c_char), intent(in) :: selector(*)
            integer(c_int32_t), intent(out) :: device
        end function
        integer(c_int32_t) function clave_upload(device, type, rank, extents, items, bytes, array) bind(c)
            import
            integer(c_int32_t), value :: device, type, rank
            integer(c_int64_t), intent(in) :: extents(*)
            real(c_float), intent(in) :: items(*)
            integer(c_int64_t), value :: bytes
            integer(c_int32_t), intent(out) :: array
        end function
        integer(c_int32_t) function clave_array_transpose(array, first, second, view) bind(c)
            import
            integer(c_int32_t), value :: array, first, second
            integer(c_int32_t), intent(out) :: view
        end function
        integer(c_int32_t) function clave_matvec(a, x, y) bind(c)
            import
            integer(c_int32_t), value :: a, x
            integer(c_int32_t), intent(out) :: y
        end function
        integer(c_int32_t) function clave_array_read(array, items, bytes) bind(c)
            import
            integer(c_int32_t), value :: array
            real(c_float), intent(out) :: items(*)
            integer(c_int64_t), value :: bytes
        end function
        integer(c_int32_t) function clave_array_release(array) bind(c)
            import
            integer(c_int32_t), value :: array
        end function
        integer(c_int32_t) function clave_device_release(device) bind(c)
            import
            integer(c_int32_t), value :: device
        end function
    end interface

    integer(c_int32_t), parameter :: clave_float32 = 10
    integer :: i, j
    real(c_float) :: matrix(4, 4) = reshape([((2 * (4 * i + j), i = 0, 3), j = 0, 3)], [4, 4])
    real(c_float) :: numbers(4) = [0, 3, 6, 9]
    integer(c_int32_t) :: device, columns, m, x, y

    call check(clave_device_open(c_null_char, device))
    ! Fortran stores columns first, so Clave gets the transpose. A view turns it back without a copy.
    call check(clave_upload(device, clave_float32, 2, [4_c_int64_t, 4_c_int64_t], matrix, &
                            int(c_sizeof(matrix), c_int64_t), columns))
    call check(clave_array_transpose(columns, 0, 1, m))
    call check(clave_upload(device, clave_float32, 1, [4_c_int64_t], numbers, &
                            int(c_sizeof(numbers), c_int64_t), x))
    call check(clave_matvec(m, x, y))
    call check(clave_array_read(y, numbers, int(c_sizeof(numbers), c_int64_t)))
    print *, numbers
    call check(clave_array_release(columns))
    call check(clave_array_release(m))
    call check(clave_array_release(x))
    call check(clave_array_release(y))
    call check(clave_device_release(device))

contains

    subroutine check(status)
        integer(c_int32_t), intent(in) :: status
        character(len=16384, kind=c_char) :: message
        integer(c_int32_t) :: length

        if (status == 0) return
        if (clave_copy_last_error(message, len(message), length) == 0) &
            write (error_unit, '(a)') message(:length)
        error stop
    end subroutine
end program
