#include "output.h"
#include "picture.h"

#include <math.h>
#include <png.h>
#include <stdlib.h>

enum {
    SHADES = 256,
    THINNEST = 8 /* pixels; a side that would be thinner is stretched */
};

/* Shade 0 is a ground that shows on a white page. The rest begin dark enough to show on it. */
static void mix_shades(uint8_t palette[SHADES][3])
{
    static const int ground[3] = {246, 247, 249}, lightest[3] = {80, 150, 220},
                     darkest[3] = {8, 24, 72};
    for (int colour = 0; colour < 3; colour++) {
        palette[0][colour] = (uint8_t)ground[colour];
        for (int shade = 1; shade < SHADES; shade++)
            palette[shade][colour] =
                (uint8_t)(lightest[colour] +
                          (darkest[colour] - lightest[colour]) * (shade - 1) / (SHADES - 2));
    }
}

static uint8_t shade_of(uint32_t count, uint32_t most)
{
    if (count == 0)
        return 0;
    return count == most ? SHADES - 1 : (uint8_t)(1 + (SHADES - 2) * log(count) / log(most));
}

static png_uint_32 pixels_along(int64_t cells, int64_t zoom, int64_t size)
{
    const int64_t least = size < THINNEST ? size : THINNEST;
    return (png_uint_32)(cells * zoom > least ? cells * zoom : least);
}

static void paint(uint8_t *pixels, const png_image *image, const picture *grid)
{
    uint32_t most = 0;
    for (int64_t cell = 0; cell < grid->height * grid->width; cell++)
        most = grid->counts[cell] > most ? grid->counts[cell] : most;
    for (int64_t y = 0; y < image->height && most > 0; y++) {
        const uint32_t *counts = grid->counts + y * grid->height / image->height * grid->width;
        for (int64_t x = 0; x < image->width; x++)
            *pixels++ = shade_of(counts[x * grid->width / image->width], most);
    }
}

outcome draw_png(const picture *grid, int64_t size, const char *operand)
{
    const int64_t longer = grid->height > grid->width ? grid->height : grid->width;
    const int64_t zoom = longer > 0 ? size / longer : 1;
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = pixels_along(grid->width, zoom, size),
                       .height = pixels_along(grid->height, zoom, size),
                       .format = PNG_FORMAT_RGB_COLORMAP,
                       .colormap_entries = SHADES};
    png_alloc_size_t length = PNG_IMAGE_PNG_SIZE_MAX(image);
    uint8_t palette[SHADES][3];
    uint8_t *pixels = calloc(image.height, image.width), *bytes = malloc(length);
    outcome result = OUTCOME_TROUBLE;
    if (pixels && bytes) {
        mix_shades(palette);
        paint(pixels, &image, grid);
        if (png_image_write_to_memory(&image, bytes, &length, 0, pixels, 0, palette))
            result = write_whole(operand, bytes, length);
        else
            complain("%s: %s", operand, image.message);
    } else {
        result = out_of_memory();
    }
    free(pixels);
    free(bytes);
    return result;
}
