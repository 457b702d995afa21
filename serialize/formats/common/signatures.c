#include "serialize/formats/common/signatures.h"

#include "serialize/csp/records/framing.h"

#include <string.h>

typedef struct signature {
    size_t position;
    const char *bytes, *kind;
} signature;

#define NOT_READ ", which libcsparse does not read"
#define PACKED "; unpack it first"

static const signature signatures[] = {
    {0, "MATLAB 7.3 MAT-file", "a MATLAB 7.3 (HDF5) file" NOT_READ},
    {0, "MATLAB 5.0 MAT-file", "a MATLAB file" NOT_READ},
    {0, "\x89HDF\r\n\x1a\n", "an HDF5 file" NOT_READ},
    {512, "\x89HDF\r\n\x1a\n", "an HDF5 file" NOT_READ},
    {0, "\x93NUMPY", "a dense NumPy array (.npy)" NOT_READ},
    {0, "\x80\x04\x95", "a Python pickle" NOT_READ},
    {0, "\x80\x05\x95", "a Python pickle" NOT_READ},
    {0, "# Created by Octave", "an Octave file" NOT_READ},
    {0, "PAR1", "a Parquet file" NOT_READ},
    {257, "ustar", "a tar archive" PACKED},
    {0, "BZh", "compressed with bzip2" PACKED},
    {0, "\xfd\x37zXZ", "compressed with xz" PACKED},
    {0, "\x28\xb5\x2f\xfd", "compressed with zstd" PACKED},
    {0, "\x04\x22\x4d\x18", "compressed with LZ4" PACKED},
    {0, "\x1f\x9d", "compressed with compress (.Z)" PACKED},
    {0, "\x1f\x8b", "compressed with gzip twice" PACKED},
    {0, "7z\xbc\xaf\x27\x1c", "a 7-Zip archive" PACKED},
    {0, "\xff\xfe", "UTF-16 text; save it as UTF-8 or ASCII"},
    {0, "\xfe\xff", "UTF-16 text; save it as UTF-8 or ASCII"},
    {0, "version https://git-lfs", "a Git LFS pointer; fetch the file with git lfs pull"}};

static bool has(const void *bytes, size_t size, size_t position, const char *text)
{
    return size >= position + strlen(text) &&
           memcmp((const char *)bytes + position, text, strlen(text)) == 0;
}

bool is_zip(const void *bytes, size_t size)
{
    return has(bytes, size, 0, "PK\3\4") || has(bytes, size, 0, "PK\5\6");
}

size_t petsc_integer_size(const void *bytes, size_t size)
{
    /* Class ids lie from 1211200 to 1211263, which is 0x127b40 to 0x127b7f. */
    static const uint8_t wide[] = {0, 0, 0, 0, 0, 0x12, 0x7b};
    for (size_t width = 4; width <= 8 && width <= size; width += 4)
        if (memcmp(bytes, wide + (8 - width), width - 1) == 0 &&
            ((const uint8_t *)bytes)[width - 1] >> 6 == 1)
            return width;
    return 0;
}

static bool is_among(char letter, const char *letters)
{
    return letter != '\0' && strchr(letters, letter);
}

/* The third line starts with three letters for the field, the symmetry and the assembly. */
static bool is_rutherford_boeing(const char *text, size_t size)
{
    const char *end = text + size;
    for (int line = 0; line < 2 && text; line++) {
        text = memchr(text, '\n', (size_t)(end - text));
        text = text ? text + 1 : NULL;
    }
    return text && end - text > 4 && is_among(text[0], "rcipqRCIPQ") &&
           is_among(text[1], "suhzrSUHZR") && is_among(text[2], "aeAE") && text[3] == ' ';
}

/* Five little-endian integers, of which the first is the type, and then a name of that length. */
static bool is_matlab_4(const uint8_t *bytes, size_t size)
{
    uint32_t fields[5];
    if (size < sizeof fields)
        return false;
    memcpy(fields, bytes, sizeof fields);
    return fields[0] <= 52 && fields[0] % 10 <= 2 && fields[3] <= 1 && fields[4] >= 2 &&
           fields[4] <= 64 && size >= sizeof fields + fields[4] &&
           (bytes[sizeof fields] | 0x20U) - 'a' < 26 &&
           strnlen((const char *)bytes + sizeof fields, fields[4]) == fields[4] - 1;
}

const char *kind_of_file(const void *bytes, size_t size)
{
    for (size_t i = 0; i < COUNT_OF(signatures); i++)
        if (has(bytes, size, signatures[i].position, signatures[i].bytes))
            return signatures[i].kind;
    if (is_zip(bytes, size))
        return "a zip archive, or .npz";
    if (petsc_integer_size(bytes, size) > 0)
        return "a PETSc binary file";
    if (framing_recognizes(bytes, size))
        return "a .csp file";
    if (is_matlab_4(bytes, size))
        return "a MATLAB 4 file" NOT_READ;
    return is_rutherford_boeing(bytes, size) ? "a Rutherford-Boeing or Harwell-Boeing file" NOT_READ
                                             : NULL;
}
