/* A file that clients draw a world with. */
#ifndef WAYSTONE_WORLD_ASSET_H
#define WAYSTONE_WORLD_ASSET_H
#include "base/array.h"
#include "base/buffer.h"

typedef struct {
    char *name;
    const char *content_type;
    Buffer content;
} Asset;

typedef ARRAY(Asset) AssetList;
#endif
