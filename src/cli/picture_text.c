/* A character is twice as high as wide, so square dots come 2 x 4 in braille and 1 x 2 in ASCII. */
#include "picture.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    PIPED_COLUMNS = 80,
    PIPED_LINES = 44,
    SPARE_COLUMNS = 2, /* the frame */
    SPARE_LINES = 4    /* the frame, the caption and the next prompt */
};

/* By name, since the terminal's locale need not be installed on this machine. */
static bool wants_utf8(void)
{
    static const char *const variables[] = {"LC_ALL", "LC_CTYPE", "LANG", NULL};
    for (const char *const *each = variables; *each; each++) {
        const char *name = getenv(*each);
        if (name && *name)
            return strcasestr(name, "utf-8") || strcasestr(name, "utf8");
    }
    return false;
}

static int64_t at_least_one(int64_t count)
{
    return count > 1 ? count : 1;
}

extent text_room(void)
{
    struct winsize window;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) != 0 || !window.ws_col || !window.ws_row)
        window = (struct winsize){.ws_row = PIPED_LINES, .ws_col = PIPED_COLUMNS};
    const int across = wants_utf8() ? 2 : 1;
    return (extent){at_least_one(window.ws_row - SPARE_LINES) * 2 * across,
                    at_least_one(window.ws_col - SPARE_COLUMNS) * across};
}

static unsigned dot_at(const picture *grid, int64_t zoom, int64_t y, int64_t x)
{
    y /= zoom;
    x /= zoom;
    return y < grid->height && x < grid->width && grid->counts[y * grid->width + x] > 0;
}

static void put_braille(const picture *grid, int64_t zoom, int64_t line, int64_t column)
{
    static const int bit_of[4][2] = {{0, 3}, {1, 4}, {2, 5}, {6, 7}};
    unsigned bits = 0;
    for (int y = 0; y < 4; y++)
        for (int x = 0; x < 2; x++)
            bits |= dot_at(grid, zoom, 4 * line + y, 2 * column + x) << bit_of[y][x];
    if (bits) /* U+2800 + bits */
        printf("\xe2%c%c", (int)(0xa0 | bits >> 6), (int)(0x80 | (bits & 0x3f)));
    else
        printf(" ");
}

static void put_ascii(const picture *grid, int64_t zoom, int64_t line, int64_t column)
{
    putchar(" '.:"[dot_at(grid, zoom, 2 * line, column) | dot_at(grid, zoom, 2 * line + 1, column)
                                                              << 1]);
}

static void put_edge(const char *left, const char *middle, const char *right, int64_t columns)
{
    printf("%s", left);
    for (int64_t column = 0; column < columns; column++)
        printf("%s", middle);
    printf("%s\n", right);
}

void draw_text(const picture *grid, extent room)
{
    const bool utf8 = wants_utf8();
    const int64_t across = utf8 ? 2 : 1, down = 2 * across;
    int64_t zoom = down;
    while (zoom > 1 && (grid->height * zoom > room.height || grid->width * zoom > room.width))
        zoom /= 2;
    const int64_t columns = (grid->width * zoom + across - 1) / across;
    const char *side = utf8 ? "│" : "|", *edge = utf8 ? "─" : "-";
    put_edge(utf8 ? "┌" : "+", edge, utf8 ? "┐" : "+", columns);
    for (int64_t line = 0; line * down < grid->height * zoom; line++) {
        printf("%s", side);
        for (int64_t column = 0; column < columns; column++)
            (utf8 ? put_braille : put_ascii)(grid, zoom, line, column);
        printf("%s\n", side);
    }
    put_edge(utf8 ? "└" : "+", edge, utf8 ? "┘" : "+", columns);
}
