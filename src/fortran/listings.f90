! What a file holds. These are copies of what C gives, so they outlive their reader and free
! themselves.
module csparse_listings
    use csparse_support
    implicit none
    private
    public :: copy_entry, take_contents

    type, public :: csparse_entry
        type(csparse_info) :: info
        type(csparse_storage), allocatable :: offsets, indices, values ! only in a listing of .csp
        character(:), allocatable :: name
        type(csparse_pair), allocatable :: metadata(:)
        integer(c_int64_t) :: position = 0
        integer(c_int) :: kind = CSPARSE_ENTRY_MATRIX
        integer(c_int64_t) :: pattern_digest = 0
        logical :: is_dense = .false.
    end type

    type, public :: csparse_contents
        integer(c_int) :: format = CSPARSE_FORMAT_AUTO
        integer(c_int64_t) :: bytes = 0, entry_count = 0
        type(csparse_entry), allocatable :: entries(:)
    end type

contains

    ! NULL leaves the entry unallocated.
    subroutine copy_entry(entry, address)
        type(csparse_entry), allocatable, intent(out) :: entry
        type(c_ptr), intent(in) :: address

        if (.not. c_associated(address)) return
        allocate (entry)
        call fill_entry(entry, address)
    end subroutine

    ! Frees C's listing. NULL gives no entries.
    subroutine take_contents(contents, address)
        type(csparse_contents), intent(out) :: contents
        type(c_ptr), intent(in) :: address
        type(c_contents), pointer :: c
        type(c_ptr), pointer :: entries(:)
        integer(c_int64_t) :: i

        if (.not. c_associated(address)) then
            allocate (contents%entries(0))
            return
        end if
        call c_f_pointer(address, c)
        call c_f_pointer(c%entries, entries, [c%entry_count])
        contents%format = c%format
        contents%bytes = c%bytes
        contents%entry_count = c%entry_count
        allocate (contents%entries(contents%entry_count))
        do i = 1, contents%entry_count
            call fill_entry(contents%entries(i), entries(i))
        end do
        call csparse_free(address)
    end subroutine

    subroutine fill_entry(entry, address)
        type(csparse_entry), intent(inout) :: entry
        type(c_ptr), intent(in) :: address
        type(c_entry), pointer :: c

        call c_f_pointer(address, c)
        entry%info = c%info
        call copy_storage(entry%offsets, c%offsets)
        call copy_storage(entry%indices, c%indices)
        call copy_storage(entry%values, c%values)
        call copy_text(entry%name, c%name)
        call copy_metadata(entry%metadata, c%metadata)
        entry%position = c%position
        entry%kind = c%kind
        entry%pattern_digest = c%pattern_digest
        entry%is_dense = c%is_dense /= 0
    end subroutine

    subroutine copy_storage(storage, address)
        type(csparse_storage), allocatable, intent(out) :: storage
        type(c_ptr), intent(in) :: address
        type(csparse_storage), pointer :: c

        if (.not. c_associated(address)) return
        call c_f_pointer(address, c)
        storage = c
    end subroutine

    ! C's list is key, value, key, value, ..., NULL.
    subroutine copy_metadata(pairs, address)
        type(csparse_pair), allocatable, intent(out) :: pairs(:)
        type(c_ptr), intent(in) :: address
        type(c_ptr), pointer :: texts(:)
        integer :: count, i

        count = 0
        do while (c_associated(address))
            call c_f_pointer(address, texts, [2*count + 1])
            if (.not. c_associated(texts(2*count + 1))) exit
            count = count + 1
        end do
        allocate (pairs(count))
        do i = 1, count
            call copy_text(pairs(i)%key, texts(2*i - 1))
            call copy_text(pairs(i)%value, texts(2*i))
        end do
    end subroutine
end module
