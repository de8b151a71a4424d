#include "import/tile_data.h"

#include "import/names.h"

#include <endian.h>
#include <nettle/base64.h>
#include <zlib.h>
#include <zstd.h>

typedef enum { FORM_LIST, FORM_PLAIN, FORM_ZLIB, FORM_ZSTD } Form;

struct TileData {
    Form form;
    const char *at, *end; /* What is left of the list, or of the binary. */
    size_t expected, taken;
    bool stream_ended;
    z_stream zlib;
    ZSTD_DStream *zstd;
};

TileData *tile_data_new(void) {
    return NEW(TileData);
}

void tile_data_free(TileData *data) {
    inflateEnd(&data->zlib);
    ZSTD_freeDStream(data->zstd);
    free(data);
}

/* Writes over the text. With nettle, since libsodium's constant-time decoder took most of a large import. */
static bool decode_base64(TileData *data, char *binary, Error *error) {
    struct base64_decode_ctx decoder;
    base64_decode_init(&decoder);
    size_t size = 0;
    for (const char *at = data->at; at < data->end;) {
        const char *stop = memchr(at, '\\', (size_t)(data->end - at)); /* As in JSON's \/. */
        size_t length = (size_t)((stop ? stop : data->end) - at), decoded;
        if (!base64_decode_update(&decoder, &decoded, (uint8_t *)binary + size, length, at))
            return FAIL(error, "its data is not valid base64");
        size += decoded;
        at += length + (stop != NULL);
    }
    data->at = binary;
    data->end = binary + size;
    return true;
}

static bool start_decompressing(TileData *data, const char *compression, Error *error) {
    enum { ZLIB_OR_GZIP = MAX_WBITS + 32 };
    if (name_is(compression, "|none")) {
        data->form = FORM_PLAIN;
        return true;
    }
    if (name_is(compression, "zlib|gzip")) {
        data->form = FORM_ZLIB;
        int status = data->zlib.state ? inflateReset(&data->zlib) : inflateInit2(&data->zlib, ZLIB_OR_GZIP);
        return status == Z_OK || FAIL(error, "zlib could not start: %s", zError(status));
    }
    if (!name_is(compression, "zstd"))
        return FAIL(error, "its compression \"%s\" is not zlib, gzip or zstd", compression);
    data->form = FORM_ZSTD;
    data->zstd = data->zstd ? data->zstd : ZSTD_createDStream();
    return (data->zstd && !ZSTD_isError(ZSTD_initDStream(data->zstd))) || FAIL(error, "zstd could not start");
}

bool tile_data_open(TileData *data, const Document *document, const json_t *layer, const Span *span,
                    size_t count, Error *error) {
    char *text = span->length ? document->text.data + span->offset : "";
    data->at = text;
    data->end = data->at + span->length;
    data->expected = count;
    data->taken = 0;
    data->stream_ended = false;
    data->form = FORM_LIST;
    const char *encoding = node_text(layer, "encoding");
    if (span->is_list || name_is(encoding, "csv"))
        return true;
    if (!name_is(encoding, "|base64"))
        return FAIL(error, "its encoding \"%s\" is not csv or base64", encoding);
    return decode_base64(data, text, error) &&
           start_decompressing(data, node_text(layer, "compression"), error);
}

static bool is_space(char character) {
    return character == ' ' || character == '\n' || character == '\r' || character == '\t';
}

static const char *skip_space(const char *at, const char *end) {
    while (at < end && is_space(*at))
        at++;
    return at;
}

static bool refuse_item(const TileData *data, const char *item, size_t number, Error *error) {
    int length = 0;
    while (length < 24 && item + length < data->end && item[length] > ' ' && item[length] != ',')
        length++;
    return FAIL(error, "tile %zu of its data is \"%.*s\", expected a whole number from 0 to %u", number,
                length, item, UINT32_MAX);
}

static bool read_list(TileData *data, uint32_t *gids, size_t count, size_t *got, Error *error) {
    const char *end = data->end, *at = skip_space(data->at, end);
    size_t taken = 0;
    for (; taken < count && at < end; taken++) {
        const char *item = at;
        uint64_t gid = 0;
        for (; at < end && (unsigned)(*at - '0') < 10 && gid <= UINT32_MAX; at++)
            gid = gid * 10 + (uint64_t)(*at - '0');
        if (at != item && end - at >= 2 && at[0] == '.' && at[1] == '0')
            at += 2; /* Godot writes 3.0. */
        if (at == item || gid > UINT32_MAX || (at < end && *at != ',' && !is_space(*at)))
            return refuse_item(data, item, data->taken + taken + 1, error);
        gids[taken] = (uint32_t)gid;
        at = skip_space(at, end);
        if (at < end && *at == ',')
            at = skip_space(at + 1, end);
    }
    data->at = at;
    *got = taken;
    return true;
}

static bool read_zlib(TileData *data, void *bytes, size_t *size, Error *error) {
    z_stream *stream = &data->zlib;
    stream->next_in = (Bytef *)data->at;
    stream->avail_in = (uInt)(data->end - data->at);
    stream->next_out = bytes;
    stream->avail_out = (uInt)*size;
    int status = inflate(stream, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
        return FAIL(error, "its compressed data is damaged: %s", stream->msg ? stream->msg : zError(status));
    data->stream_ended = status == Z_STREAM_END;
    data->at = (const char *)stream->next_in;
    *size -= stream->avail_out;
    return true;
}

static bool read_zstd(TileData *data, void *bytes, size_t *size, Error *error) {
    ZSTD_inBuffer input = {data->at, (size_t)(data->end - data->at), 0};
    ZSTD_outBuffer output = {bytes, *size, 0};
    while (output.pos < output.size && !(data->stream_ended && input.pos == input.size)) {
        size_t before = input.pos + output.pos, status = ZSTD_decompressStream(data->zstd, &output, &input);
        if (ZSTD_isError(status))
            return FAIL(error, "its compressed data is damaged: %s", ZSTD_getErrorName(status));
        data->stream_ended = status == 0;
        if (input.pos + output.pos == before)
            break;
    }
    data->at += input.pos;
    *size = output.pos;
    return true;
}

/* Reads count tiles, or as many as are left. */
static bool read_some(TileData *data, uint32_t *gids, size_t count, size_t *got, Error *error) {
    if (data->form == FORM_LIST)
        return read_list(data, gids, count, got, error);
    size_t wanted = count * sizeof *gids, size = wanted;
    if (data->form == FORM_PLAIN) {
        size = (size_t)(data->end - data->at) < size ? (size_t)(data->end - data->at) : size;
        memcpy(gids, data->at, size);
        data->at += size;
    } else if (!(data->form == FORM_ZLIB ? read_zlib : read_zstd)(data, gids, &size, error)) {
        return false;
    } else if (size < wanted && !data->stream_ended) {
        return FAIL(error, "its compressed data is cut short");
    }
    if (size % sizeof *gids)
        return FAIL(error, "its data ends in the middle of a tile; is its compression named?");
    *got = size / sizeof *gids;
    for (size_t i = 0; i < *got; i++)
        gids[i] = le32toh(gids[i]);
    return true;
}

static bool refuse_count(const TileData *data, Error *error) {
    return FAIL(error, "it has %zu tile%s, expected %zu", data->taken, plural(data->taken), data->expected);
}

bool tile_data_read(TileData *data, uint32_t *gids, size_t count, Error *error) {
    size_t got;
    if (!read_some(data, gids, count, &got, error))
        return false;
    data->taken += got;
    return got == count || refuse_count(data, error);
}

bool tile_data_finish(TileData *data, Error *error) {
    uint32_t extra[64];
    for (size_t got = 1; got; data->taken += got) {
        if (!read_some(data, extra, COUNT_OF(extra), &got, error))
            return false;
        if (got && (data->form == FORM_ZLIB || data->form == FORM_ZSTD))
            return FAIL(error, "its compressed data holds more than the %zu tiles expected", data->expected);
    }
    return data->taken == data->expected || refuse_count(data, error);
}
