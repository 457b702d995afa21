/* bench_disk MODE THREADS ROUNDS RAW OUTPUT
 *
 * Durable saves and cold loads of a host matrix, beside O_DIRECT and beside the same calls without
 * the disk. OUTPUT must not exist. */
#include "bench/common/disk.h"

#include "bench/common/measure.h"
#include "bench/common/raw.h"

#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc != 6)
        die("usage", "bench_disk MODE THREADS ROUNDS RAW OUTPUT");
    const csparse_compression mode = parse_mode(argv[1]);
    const int threads = (int)parse_count(argv[2]);
    const char *output = argv[5];
    const raw_matrix raw = raw_read(argv[4], threads);
    csparse_matrix *matrix = raw_borrow(&raw);
    for (int64_t rounds = parse_count(argv[3]); rounds > 0; rounds--) {
        wake_free_memory(3 * raw.size);
        report_for(mode, "save", time_save(matrix, output, mode, NULL, threads));
        report_for(mode, "bytes", (double)file_bytes(output));
        csparse_matrix *found = NULL;
        report_for(mode, "load", time_load(&found, output, csparse_host(NULL), threads));
        csparse_destroy(found);
        require_system(unlink(output) == 0, output);
        time_disk(matrix, output, mode, csparse_host(NULL), threads);
    }
    csparse_destroy(matrix);
    free(raw.block);
    return 0;
}
