#include "serialize/codec/shrink_loops.h"

const shrink_loops shrink_portable = {widen_words, survey_words, extract_field, pack_stream,
                                      find_rows,   find_copies,  make_decimals};
