! Runs the test that its argument names, in the current folder.
program main
    use computing
    use matrices
    use transfers
    implicit none
    character(32) :: name

    call get_command_argument(1, name)
    select case (name)
    case ('texts'); call texts()
    case ('from_arrays'); call from_arrays()
    case ('spare_room'); call spare_room()
    case ('unallocated_values'); call unallocated_values()
    case ('from_addresses'); call from_addresses()
    case ('borrowing'); call borrowing()
    case ('as_arrays'); call as_arrays()
    case ('layouts_and_kinds'); call layouts_and_kinds()
    case ('rearranging'); call rearranging()
    case ('other_libraries'); call other_libraries()
    case ('products'); call products()
    case ('solves_and_plans'); call solves_and_plans()
    case ('reductions'); call reductions()
    case ('editing'); call editing()
    case ('sections'); call sections()
    case ('files'); call files()
    case ('bases'); call bases()
    case ('errors'); call errors()
    case ('errors_on_threads'); call errors_on_threads()
    case ('entries'); call entries()
    case ('dense_entries'); call dense_entries()
    case ('buffers'); call buffers()
    case ('sockets'); call sockets()
    case ('callbacks'); call callbacks()
    end select
    if (checks == 0) error stop 'no test has that name'
end program
