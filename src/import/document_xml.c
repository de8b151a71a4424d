/* TMX, TSX and TX to the tree that Tiled's JSON would give. */
#include "import/document.h"

#include <expat.h>

enum { PIECE_BYTES = 1 << 20 };

typedef enum {
    APPEND, /* A node of its own, added to the parent's list. */
    SET,    /* A node of its own, as a field of the parent. */
    MERGE,  /* Its attributes and children go to the parent. */
    PREFIX, /* Its attributes go to the parent, after the key: <image width> is imagewidth. */
    FLAG,
    GID,
} Placement;

typedef struct {
    const char *parents, *element; /* Parents stand between spaces. */
    Placement placement;
    const char *key, *type;
} Rule;

/* An element that no rule names is skipped with all that it holds. */
static const Rule rules[] = {
    {" data chunk ", "tile", GID, NULL, NULL},
    {" objectgroup ", "object", APPEND, "objects", NULL},
    {" properties objecttype ", "property", APPEND, "properties", NULL},
    {" map group layer objectgroup imagelayer object tileset tile property item ", "properties", MERGE, NULL,
     NULL},
    {" property item ", "item", APPEND, "items", NULL},
    {" map group ", "layer", APPEND, "layers", "tilelayer"},
    {" map group ", "objectgroup", APPEND, "layers", "objectgroup"},
    {" map group ", "group", APPEND, "layers", "group"},
    {" map group ", "imagelayer", APPEND, "layers", "imagelayer"},
    {" layer ", "data", MERGE, NULL, NULL},
    {" data ", "chunk", APPEND, "chunks", NULL},
    {" map ", "tileset", APPEND, "tilesets", NULL},
    {" tileset ", "tile", APPEND, "tiles", NULL},
    {" tileset ", "tileoffset", SET, "tileoffset", NULL},
    {" tileset ", "grid", SET, "grid", NULL},
    {" tileset tile imagelayer ", "image", PREFIX, "image", NULL},
    {" tile ", "animation", MERGE, NULL, NULL},
    {" animation ", "frame", APPEND, "animation", NULL},
    {" tile ", "objectgroup", SET, "objectgroup", NULL},
    {" template ", "tileset", SET, "tileset", NULL},
    {" template ", "object", SET, "object", NULL},
    {" object ", "polygon", PREFIX, "polygon", NULL},
    {" object ", "polyline", PREFIX, "polyline", NULL},
    {" object ", "ellipse", FLAG, "ellipse", NULL},
    {" object ", "capsule", FLAG, "capsule", NULL},
    {" object ", "point", FLAG, "point", NULL},
    {" object ", "text", FLAG, "text", NULL},
    {" objecttypes ", "objecttype", APPEND, "objecttypes", NULL},
};

typedef struct {
    char element[16]; /* Between spaces, as in the rules. */
    json_t *node;
    size_t text_offset;
    bool keeps_text;
} Frame;

typedef struct {
    XML_Parser parser;
    Document *document;
    Error *error;
    Frame frames[DOCUMENT_MAX_DEPTH];
    size_t depth, skipped_depth, value_count;
    bool failed, has_advanced;
} Reader;

static void stop(Reader *reader) {
    reader->failed = true;
    XML_StopParser(reader->parser, XML_FALSE);
}

static const Rule *find_rule(const Frame *parent, const char *element) {
    for (const Rule *rule = rules; rule < rules + COUNT_OF(rules); rule++)
        if (strcmp(rule->element, element) == 0 && strstr(rule->parents, parent->element))
            return rule;
    return NULL;
}

static void set_attributes(Reader *reader, json_t *node, const char *prefix, const XML_Char **attributes) {
    for (; *attributes; attributes += 2) {
        const char *name = attributes[0];
        json_t *value = json_string(attributes[1]);
        reader->value_count++;
        if (!prefix) {
            json_object_set_new(node, name, value);
        } else if (strcmp(name, "source") == 0 || strcmp(name, "points") == 0) {
            json_object_set_new(node, prefix, value);
        } else {
            char *key = strcmp(name, "trans") == 0 ? text_copy("transparentcolor")
                                                   : text_format("%s%s", prefix, name);
            json_object_set_new(node, key, value);
            free(key);
        }
    }
}

static void add_gid(Reader *reader, const XML_Char **attributes) {
    while (*attributes && strcmp(*attributes, "gid") != 0)
        attributes += 2;
    buffer_add_text(&reader->document->text, *attributes ? attributes[1] : "0");
    buffer_add_byte(&reader->document->text, ',');
}

/* The node that takes the element's children, if it can have any. */
static json_t *place(Reader *reader, const Rule *rule, json_t *parent, const XML_Char **attributes) {
    if (rule->placement == GID)
        add_gid(reader, attributes);
    else if (rule->placement == FLAG)
        json_object_set_new(parent, rule->key, json_true());
    else if (rule->placement == PREFIX || rule->placement == MERGE)
        set_attributes(reader, parent, rule->key, attributes);
    if (rule->placement != APPEND && rule->placement != SET)
        return rule->placement == MERGE ? parent : NULL;
    json_t *node = json_object();
    reader->value_count++;
    set_attributes(reader, node, NULL, attributes);
    if (rule->type)
        json_object_set_new(node, "type", json_string(rule->type));
    if (rule->placement == SET) {
        json_object_set_new(parent, rule->key, node);
        return node;
    }
    if (!json_is_array(json_object_get(parent, rule->key)))
        json_object_set_new(parent, rule->key, json_array());
    json_array_append_new(json_object_get(parent, rule->key), node);
    return node;
}

static json_t *place_root(Reader *reader, const char *element, const XML_Char **attributes) {
    json_t *root = reader->document->root = json_object();
    set_attributes(reader, root, NULL, attributes);
    json_object_set_new(root, "type", json_string(element));
    return root;
}

static bool holds_tiles(const Frame *frame) {
    return strcmp(frame->element, " data ") == 0 || strcmp(frame->element, " chunk ") == 0;
}

static void push_frame(Reader *reader, const char *element, json_t *node) {
    Frame *frame = &reader->frames[reader->depth++];
    *frame = (Frame){.node = node, .text_offset = reader->document->text.size};
    snprintf(frame->element, sizeof frame->element, " %s ", element);
    if (strcmp(element, "chunk") == 0 && reader->depth > 1)
        frame->keeps_text = frame[-1].keeps_text;
    else if (holds_tiles(frame))
        frame->keeps_text = *node_text(node, "encoding");
    else
        frame->keeps_text = strcmp(element, "property") == 0 || strcmp(element, "item") == 0;
}

static void XMLCALL on_start(void *context, const XML_Char *element, const XML_Char **attributes) {
    Reader *reader = context;
    reader->has_advanced = true;
    if (reader->depth + reader->skipped_depth >= DOCUMENT_MAX_DEPTH) {
        error_set(reader->error, "it is nested over %d deep", DOCUMENT_MAX_DEPTH);
        stop(reader);
        return;
    }
    json_t *node = NULL;
    if (!reader->depth) {
        node = place_root(reader, element, attributes);
    } else if (!reader->skipped_depth) {
        const Frame *parent = &reader->frames[reader->depth - 1];
        const Rule *rule = find_rule(parent, element);
        node = rule ? place(reader, rule, parent->node, attributes) : NULL;
    }
    if (node)
        push_frame(reader, element, node);
    else
        reader->skipped_depth++;
    if (reader->value_count > DOCUMENT_MAX_VALUES) {
        error_set(reader->error, "it has over %d values besides its tiles", DOCUMENT_MAX_VALUES);
        stop(reader);
    }
}

static void XMLCALL on_text(void *context, const XML_Char *text, int length) {
    Reader *reader = context;
    reader->has_advanced = true;
    if (reader->depth && !reader->skipped_depth && reader->frames[reader->depth - 1].keeps_text)
        buffer_add(&reader->document->text, text, (size_t)length);
}

static void lift_last_chunk(Reader *reader, const json_t *layer) {
    json_t *chunks = json_object_get(layer, "chunks");
    if (document_lift_chunk(reader->document, chunks, json_array_size(chunks) - 1, reader->error))
        return;
    layer_blame(layer, reader->error);
    stop(reader);
}

static void XMLCALL on_end(void *context, const XML_Char *element) {
    Reader *reader = context;
    if (reader->failed)
        return;
    if (reader->skipped_depth) {
        reader->skipped_depth--;
        return;
    }
    const Frame *frame = &reader->frames[--reader->depth];
    Buffer *text = &reader->document->text;
    if (holds_tiles(frame)) {
        document_add_span(reader->document, frame->node, frame->text_offset, !frame->keeps_text);
        if (reader->depth && strcmp(element, "chunk") == 0)
            lift_last_chunk(reader, frame[-1].node);
    } else if (frame->keeps_text) {
        /* A property of several lines has its value as content. */
        if (!json_object_get(frame->node, "value"))
            json_object_set_new(frame->node, "value", json_string(buffer_text(text) + frame->text_offset));
        text->size = frame->text_offset;
    }
}

/* Tiled declares none. Refusing them all rules out both expansion bombs and the reading of other files. */
static void XMLCALL on_entity(void *context, const XML_Char *name, int is_parameter, const XML_Char *value,
                              int length, const XML_Char *base, const XML_Char *system_id,
                              const XML_Char *public_id, const XML_Char *notation) {
    (void)is_parameter, (void)value, (void)length, (void)base, (void)system_id, (void)public_id,
        (void)notation;
    Reader *reader = context;
    error_set(reader->error, "it declares the XML entity \"%s\"; entities are not read", name);
    stop(reader);
}

/* XML allows nothing before its declaration, but a pasted file often starts with a blank line. */
static size_t drop_leading_space(Buffer *start) {
    size_t length = strspn(buffer_text(start), " \t\r\n"), lines = 0;
    for (size_t i = 0; i < length; i++)
        lines += start->data[i] == '\n';
    start->size -= length;
    memmove(start->data, start->data + length, start->size);
    return lines;
}

static bool feed(Reader *reader, Importer *importer, Source *source, Buffer *piece) {
    size_t dropped_lines = drop_leading_space(piece);
    for (;;) {
        bool is_last = source->position == source->size;
        if (XML_Parse(reader->parser, piece->data, (int)piece->size, is_last) != XML_STATUS_OK)
            break;
        if (is_last)
            return true;
        importer_progress(importer, "reading", source->position, source->size);
        /* Expat scans an unfinished token again with each piece, so pieces grow with it. */
        size_t size = reader->has_advanced ? PIECE_BYTES : 2 * piece->size + 1;
        reader->has_advanced = false;
        piece->size = 0;
        if (!source_take(source, size, piece, reader->error))
            return false;
    }
    return !reader->failed && FAIL(reader->error, "line %zu is not valid XML: %s",
                                   (size_t)XML_GetCurrentLineNumber(reader->parser) + dropped_lines,
                                   XML_ErrorString(XML_GetErrorCode(reader->parser)));
}

bool document_parse_xml(Importer *importer, Source *source, Buffer *start, Document *document) {
    Reader reader = {.parser = XML_ParserCreate(NULL), .document = document, .error = importer->error};
    if (!reader.parser)
        return FAIL(importer->error, "out of memory");
    XML_SetUserData(reader.parser, &reader);
    XML_SetElementHandler(reader.parser, on_start, on_end);
    XML_SetCharacterDataHandler(reader.parser, on_text);
    XML_SetEntityDeclHandler(reader.parser, on_entity);
    bool ok = feed(&reader, importer, source, start);
    XML_ParserFree(reader.parser);
    return ok;
}
