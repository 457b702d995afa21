/* Showing text that came from a file or an argument, so that it stays text. Write errors are left
 * in the stream, where main looks for them once. */
#ifndef CSPARSE_CLI_TEXT_H
#define CSPARSE_CLI_TEXT_H

#include <stdio.h>

/* For a terminal: \xNN for each byte of a control character or of broken UTF-8. */
void put_text(FILE *stream, const char *text);

/* A JSON string with its quotes; a byte of broken UTF-8 becomes U+FFFD. */
void put_json_string(FILE *stream, const char *text);

typedef struct short_text {
    char text[24];
} short_text;

/* Such as "512 B" or "1.5 MiB". */
short_text bytes_text(double bytes);

#endif
