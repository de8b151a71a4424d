/* The village in etc/demo, compiled in. Import DEMO_MAP_NAME with ImportOptions.files set to demo_files. */
#ifndef WAYSTONE_IMPORT_DEMO_H
#define WAYSTONE_IMPORT_DEMO_H
#include "base/embedded.h"

#define DEMO_MAP_NAME "village.tmx"

extern const EmbeddedFile demo_files[];
#endif
