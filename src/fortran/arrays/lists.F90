! The calls on lists of rows and columns, for each kind of index.

#define ELEMENT integer(c_int32_t)
#define ELEMENT_TYPE CSPARSE_I32
module csparse_i32_lists
#include "lists.fi"
end module

#define ELEMENT integer(c_int64_t)
#define ELEMENT_TYPE CSPARSE_I64
module csparse_i64_lists
#include "lists.fi"
end module
