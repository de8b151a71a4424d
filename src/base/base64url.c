#include "base/base64url.h"

#include <sodium.h>

bool base64url_decode(const char *text, size_t length, Buffer *bytes) {
    size_t before = bytes->size, size = 0;
    bool valid = sodium_base642bin((unsigned char *)buffer_extend(bytes, length), length, text, length, NULL,
                                   &size, NULL, sodium_base64_VARIANT_URLSAFE_NO_PADDING) == 0;
    bytes->size = before + (valid ? size : 0);
    return valid;
}
