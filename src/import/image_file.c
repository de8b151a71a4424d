#include "import/image_file.h"

#include "import/document.h"

enum { MAX_IMAGE_MIB = 16 };

/* Bytes past the end read as 0. */
static uint32_t number_at(const Buffer *content, size_t offset, size_t length, bool is_big_endian) {
    uint32_t number = 0;
    for (size_t i = 0; i < length && offset + length <= content->size; i++)
        number = number << 8 | (uint8_t)content->data[offset + (is_big_endian ? i : length - 1 - i)];
    return number;
}

static bool has_at(const Buffer *content, size_t offset, const char *text) {
    return offset + strlen(text) <= content->size && memcmp(content->data + offset, text, strlen(text)) == 0;
}

static Tile checked_size(uint32_t width, uint32_t height) {
    bool makes_sense = width && height && width <= MAX_IMAGE_PIXELS && height <= MAX_IMAGE_PIXELS;
    return makes_sense ? (Tile){(int32_t)width, (int32_t)height} : (Tile){0};
}

static Tile png_size(const Buffer *png) {
    return checked_size(number_at(png, 16, 4, true), number_at(png, 20, 4, true));
}

static Tile gif_size(const Buffer *gif) {
    return checked_size(number_at(gif, 6, 2, false), number_at(gif, 8, 2, false));
}

/* The size is in the first "start of frame" segment: markers C0 to CF, but for C4, C8 and CC. */
static Tile jpeg_size(const Buffer *jpeg) {
    for (size_t at = 2; has_at(jpeg, at, "\xFF");) {
        uint32_t marker = number_at(jpeg, at + 1, 1, true);
        if (marker >> 4 == 0xC && (marker == 0xC0 || marker % 4))
            return checked_size(number_at(jpeg, at + 7, 2, true), number_at(jpeg, at + 5, 2, true));
        at += marker == 0xFF ? 1 : 2 + number_at(jpeg, at + 2, 2, true);
    }
    return (Tile){0};
}

static Tile webp_size(const Buffer *webp) {
    enum { SIDE_BITS = 14, SIDE_MASK = (1 << SIDE_BITS) - 1 };
    if (has_at(webp, 12, "VP8X"))
        return checked_size(number_at(webp, 24, 3, false) + 1, number_at(webp, 27, 3, false) + 1);
    if (has_at(webp, 12, "VP8L")) {
        uint32_t sides = number_at(webp, 21, 4, false);
        return checked_size((sides & SIDE_MASK) + 1, (sides >> SIDE_BITS & SIDE_MASK) + 1);
    }
    return checked_size(number_at(webp, 26, 2, false) & SIDE_MASK, number_at(webp, 28, 2, false) & SIDE_MASK);
}

static const struct {
    const char *start, *at_byte_8, *content_type, *extension;
    Tile (*measure)(const Buffer *content);
} formats[] = {
    {"\x89PNG\r\n\x1A\n", "", "image/png", "png", png_size},
    {"\xFF\xD8\xFF", "", "image/jpeg", "jpg", jpeg_size},
    {"GIF87a", "", "image/gif", "gif", gif_size},
    {"GIF89a", "", "image/gif", "gif", gif_size},
    {"RIFF", "WEBP", "image/webp", "webp", webp_size},
};

bool image_file_read(const ImportOptions *options, const char *path, ImageFile *image, Error *error) {
    *image = (ImageFile){0};
    if (!source_read(options, path, MAX_IMAGE_MIB, &image->content, error))
        return false;
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (!has_at(&image->content, 0, formats[i].start) ||
            !has_at(&image->content, 8, formats[i].at_byte_8))
            continue;
        image->content_type = formats[i].content_type;
        image->extension = formats[i].extension;
        image->size = formats[i].measure(&image->content);
        return true;
    }
    return FAIL(error, "it is no PNG, JPEG, GIF or WebP");
}

int32_t node_image_pixels(const json_t *node, const char *key, int32_t min) {
    int32_t value = 0;
    Error ignored;
    return node_integer(node, key, min, MAX_IMAGE_PIXELS, &value, &ignored) ? value : 0;
}
