#include "tests/fuzz/targets.h"

bool fuzz_one(const char *name, fuzz_input in)
{
    static const struct {
        const char *name;
        fuzz_target *run;
    } targets[] = {{"container", fuzz_container},
                   {"codecs", fuzz_codecs},
                   {"mtx", fuzz_mtx},
                   {"npz", fuzz_npz},
                   {"petsc", fuzz_petsc}};
    const fuzz_input knobs = take_piece(&in);
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        if (strcmp(name, targets[i].name) == 0)
            return targets[i].run(knobs, in);
    fail_test(__FILE__, __LINE__, "no fuzz target is named \"%s\"", name);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *name = getenv("CSPARSE_FUZZ_TARGET");
    fuzz_one(name ? name : "", (fuzz_input){data, size});
    return 0;
}
