#include "routes/jwt_subject.h"

#include "base/base64url.h"
#include "base/json.h"

#include <jwt.h>
#include <time.h>

enum { LEEWAY_SECONDS = 60, CHARACTER_ID_MAX_BYTES = 200 };
enum { HEADER, CLAIMS, SIGNATURE, PART_COUNT };

bool looks_like_jwt(const char *bearer) {
    int dots = 0;
    for (; *bearer; bearer++)
        dots += *bearer == '.';
    return dots == PART_COUNT - 1;
}

/* Fills objects[HEADER] and objects[CLAIMS], of which neither is verified. */
static bool read_parts(const char *token, json_t **objects, Error *error) {
    for (int part = HEADER; part < PART_COUNT; part++) {
        size_t length = strcspn(token, ".");
        Buffer bytes = {0};
        bool valid = base64url_decode(token, length, &bytes);
        if (valid && part != SIGNATURE) {
            objects[part] = json_loadb(bytes.data, bytes.size, JSON_REJECT_DUPLICATES, NULL);
            valid = json_is_object(objects[part]);
        }
        buffer_free(&bytes);
        if (!valid)
            return FAIL(error, "the JWT is malformed");
        token += length + (token[length] == '.');
    }
    return true;
}

/* libjwt uses whichever algorithm the token names, so it gets only the keys that are meant for that one. */
static bool check_signature(const JwtKeys *keys, const char *token, const json_t *header, Error *error) {
    const char *algorithm = json_text_field(header, "alg");
    const char *type = json_text_field(header, "typ");
    if (type && strcasecmp(type, "JWT") != 0) /* libjwt would call the signature bad. */
        return FAIL(error, "the JWT's typ must be JWT or absent");
    if (json_object_get(header, "crit"))
        return FAIL(error, "the JWT's header has crit, and this server knows no extensions");
    error_set(error, "the JWT's alg is not that of any key of this server");
    ARRAY_EACH (key, keys) {
        if (!algorithm || strcmp(algorithm, key->algorithm) != 0)
            continue;
        jwt_t *verified = NULL;
        bool matches =
            jwt_decode(&verified, token, (const unsigned char *)key->text, (int)strlen(key->text)) == 0 &&
            jwt_get_alg(verified) == jwt_str_alg(key->algorithm);
        jwt_free(verified);
        if (matches)
            return true;
        error_set(error, "the JWT's signature matches no key of this server");
    }
    return false;
}

static bool check_times(const json_t *claims, Error *error) {
    const json_t *expiry = json_object_get(claims, "exp"), *start = json_optional(claims, "nbf");
    double now = (double)time(NULL);
    if (!json_is_number(expiry) || (start && !json_is_number(start)))
        return FAIL(error, "the JWT must have exp, and that and any nbf must be numbers");
    if (json_number_value(expiry) + LEEWAY_SECONDS <= now)
        return FAIL(error, "the JWT has expired");
    return !start || json_number_value(start) - LEEWAY_SECONDS <= now ||
           FAIL(error, "the JWT is not valid yet");
}

static bool is_text(const json_t *value, const char *wanted) {
    return json_is_string(value) && strcmp(json_string_value(value), wanted) == 0;
}

static bool check_parties(const Settings *settings, const json_t *claims, Error *error) {
    if (settings->jwt_issuer && !is_text(json_object_get(claims, "iss"), settings->jwt_issuer))
        return FAIL(error, "the JWT's iss is not the issuer that this server trusts");
    const json_t *audience = json_object_get(claims, "aud");
    bool is_for_us = !settings->jwt_audience || is_text(audience, settings->jwt_audience);
    for (size_t i = 0; !is_for_us && i < json_array_size(audience); i++)
        is_for_us = is_text(json_array_get(audience, i), settings->jwt_audience);
    return is_for_us || FAIL(error, "the JWT's aud does not name this server's audience");
}

static char *read_subject(const char *claim, const json_t *claims, Error *error) {
    const char *subject = json_text_field(claims, claim);
    if (subject && *subject && strlen(subject) <= CHARACTER_ID_MAX_BYTES)
        return text_copy(subject);
    error_set(error, "the JWT's claim \"%s\" must be a string of 1 to %d bytes", claim,
              CHARACTER_ID_MAX_BYTES);
    return NULL;
}

char *jwt_subject(const Settings *settings, const char *token, Error *error) {
    json_t *objects[PART_COUNT] = {0};
    bool valid = read_parts(token, objects, error) &&
                 check_signature(&settings->jwt_keys, token, objects[HEADER], error) &&
                 check_times(objects[CLAIMS], error) && check_parties(settings, objects[CLAIMS], error);
    char *subject = valid ? read_subject(settings->jwt_claim, objects[CLAIMS], error) : NULL;
    json_decref(objects[HEADER]);
    json_decref(objects[CLAIMS]);
    return subject;
}
