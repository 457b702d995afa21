#include "text.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct character {
    uint32_t code;
    size_t length;
    bool broken; /* then it is one byte long */
} character;

static character next_character(const char *text)
{
    static const uint32_t lowest[] = {0, 0, 0x80, 0x800, 0x10000}; /* by length */
    const unsigned char *bytes = (const unsigned char *)text;
    const character broken = {0xfffd, 1, true};
    if (bytes[0] < 0x80)
        return (character){bytes[0], 1, false};
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return broken;
    const size_t length = 2U + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    uint32_t code = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return broken;
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    if (code < lowest[length] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
        return broken;
    return (character){code, length, false};
}

/* Controls, line separators, and the marks that reorder the text around them. */
static bool is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code <= 0x9f) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069) || code == 0x200e || code == 0x200f || code == 0x61c;
}

void put_text(FILE *stream, const char *text)
{
    while (*text) {
        const character found = next_character(text);
        for (size_t i = 0; i < found.length; i++, text++)
            (void)fprintf(stream, found.broken || is_control(found.code) ? "\\x%02x" : "%c",
                          (unsigned char)*text);
    }
}

void put_json_string(FILE *stream, const char *text)
{
    (void)fputc('"', stream);
    while (*text) {
        const character found = next_character(text);
        if (found.broken || is_control(found.code))
            (void)fprintf(stream, "\\u%04x", found.code);
        else if (*text == '"' || *text == '\\')
            (void)fprintf(stream, "\\%c", *text);
        else
            (void)fwrite(text, 1, found.length, stream);
        text += found.length;
    }
    (void)fputc('"', stream);
}

short_text bytes_text(double bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB", NULL};
    int unit = 0;
    for (; bytes >= 1024 && units[unit + 1]; unit++)
        bytes /= 1024;
    short_text made;
    (void)snprintf(made.text, sizeof made.text, "%.*f %s", unit > 0, bytes, units[unit]);
    return made;
}
