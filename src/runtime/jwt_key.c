/* Anyone who knows a shared secret can sign with it. So a public key, in whichever form a provider shows it,
 * must never be taken for one. */
#include "runtime/jwt_key.h"

#include "base/base64url.h"
#include "base/json.h"
#include "base/log.h"

#include <gnutls/abstract.h>
#include <sodium.h>

enum { LEAST_RSA_BITS = 2048, ADVISED_SECRET_BYTES = 32 };

#define WANTED_KEYS "RSA of at least 2048 bits, or EC on the curve P-256"

static gnutls_datum_t datum_of(const void *bytes, size_t size) {
    return (gnutls_datum_t){(unsigned char *)bytes, (unsigned)size};
}

static const char *algorithm_of(gnutls_pubkey_t key) {
    unsigned bits = 0;
    gnutls_ecc_curve_t curve;
    int kind = gnutls_pubkey_get_pk_algorithm(key, &bits);
    if (kind == GNUTLS_PK_RSA && bits >= LEAST_RSA_BITS)
        return "RS256";
    bool is_p256 = kind == GNUTLS_PK_ECDSA && gnutls_pubkey_export_ecc_raw(key, &curve, NULL, NULL) == 0 &&
                   curve == GNUTLS_ECC_CURVE_SECP256R1;
    return is_p256 ? "ES256" : NULL;
}

static bool add_public_key(JwtKeys *keys, gnutls_pubkey_t key, Error *error) {
    const char *algorithm = algorithm_of(key);
    gnutls_datum_t pem;
    if (!algorithm || gnutls_pubkey_export2(key, GNUTLS_X509_FMT_PEM, &pem) != 0)
        return FAIL(error, "its key must be " WANTED_KEYS);
    *ARRAY_ADD(keys) = (JwtKey){algorithm, memory_copy(pem.data, pem.size)};
    gnutls_free(pem.data);
    return true;
}

static gnutls_pubkey_t public_key_new(void) {
    gnutls_pubkey_t key;
    if (gnutls_pubkey_init(&key) != 0)
        abort(); /* Out of memory. */
    return key;
}

static bool import_key_or_certificate(gnutls_pubkey_t key, gnutls_datum_t content,
                                      gnutls_x509_crt_fmt_t format) {
    return gnutls_pubkey_import(key, &content, format) == 0 ||
           gnutls_pubkey_import_x509_raw(key, &content, format, 0) == 0;
}

static bool add_pem(JwtKeys *keys, const char *text, Error *error) {
    if (strstr(text, "PRIVATE KEY"))
        return FAIL(error, "it is a private key; give the public one, from \"openssl pkey -pubout\"");
    if (strstr(strstr(text, "-----BEGIN") + 1, "-----BEGIN"))
        return FAIL(error, "it holds several PEM blocks; give each key in a file of its own");
    gnutls_pubkey_t key = public_key_new();
    bool added = import_key_or_certificate(key, datum_of(text, strlen(text)), GNUTLS_X509_FMT_PEM)
                     ? add_public_key(keys, key, error)
                     : FAIL(error, "it is not a PEM \"PUBLIC KEY\" or \"CERTIFICATE\", or it is damaged");
    gnutls_pubkey_deinit(key);
    return added;
}

static bool member_is(const json_t *jwk, const char *name, const char *wanted) {
    const char *value = json_text_field(jwk, name);
    return value && strcmp(value, wanted) == 0;
}

static bool read_number(const json_t *jwk, const char *name, Buffer *bytes) {
    const char *text = json_text_field(jwk, name);
    return text && base64url_decode(text, strlen(text), bytes) && bytes->size;
}

static bool import_jwk(gnutls_pubkey_t key, const json_t *jwk) {
    bool is_rsa = member_is(jwk, "kty", "RSA");
    Buffer first = {0}, second = {0};
    bool imported = (is_rsa || member_is(jwk, "crv", "P-256")) &&
                    read_number(jwk, is_rsa ? "n" : "x", &first) &&
                    read_number(jwk, is_rsa ? "e" : "y", &second);
    gnutls_datum_t numbers[] = {datum_of(first.data, first.size), datum_of(second.data, second.size)};
    if (imported && is_rsa)
        imported = gnutls_pubkey_import_rsa_raw(key, &numbers[0], &numbers[1]) == 0;
    else if (imported)
        imported =
            gnutls_pubkey_import_ecc_raw(key, GNUTLS_ECC_CURVE_SECP256R1, &numbers[0], &numbers[1]) == 0;
    buffer_free(&first);
    buffer_free(&second);
    return imported;
}

/* A provider's set may also hold keys of other kinds, or for encryption. Those are passed over. */
static bool add_jwks(JwtKeys *keys, const json_t *document, Error *error) {
    const json_t *list = json_object_get(document, "keys");
    size_t before = keys->count;
    for (size_t i = 0; i < (list ? json_array_size(list) : 1); i++) {
        const json_t *jwk = list ? json_array_get(list, i) : document;
        gnutls_pubkey_t key = public_key_new();
        if (!member_is(jwk, "use", "enc") && import_jwk(key, jwk))
            add_public_key(keys, key, error);
        gnutls_pubkey_deinit(key);
    }
    return keys->count > before ||
           FAIL(error, "it is JSON, but holds no JWK for signing that is " WANTED_KEYS);
}

static bool import_bare_base64(gnutls_pubkey_t key, const char *text) {
    size_t length = strlen(text), size;
    unsigned char *der = memory_zeroed(length + 1, 1);
    bool imported = sodium_base642bin(der, length, text, length, " \r\n", &size, NULL,
                                      sodium_base64_VARIANT_ORIGINAL) == 0 &&
                    import_key_or_certificate(key, datum_of(der, size), GNUTLS_X509_FMT_DER);
    free(der);
    return imported;
}

static bool add_secret(JwtKeys *keys, const char *text, Error *error) {
    size_t length = strcspn(text, "\r\n");
    if (!length || text[length + strspn(text + length, "\r\n")])
        return FAIL(error, "a shared secret must be one line, and a public key PEM or a JWK");
    if (strstr(text, "://") || strncmp(text, "ssh-", 4) == 0 || strncmp(text, "ecdsa-", 6) == 0)
        return FAIL(error,
                    "it holds a URL or an SSH key, which is no secret; save the key itself, as PEM or a JWK");
    if (length < ADVISED_SECRET_BYTES)
        log_warning("a JWT secret is shorter than %d bytes, so it may be guessed from one token",
                    ADVISED_SECRET_BYTES);
    *ARRAY_ADD(keys) = (JwtKey){"HS256", memory_copy(text, length)};
    return true;
}

bool jwt_keys_add(JwtKeys *keys, const char *text, Error *error) {
    if (strstr(text, "-----BEGIN"))
        return add_pem(keys, text, error);
    json_t *document = json_loads(text, 0, NULL);
    gnutls_pubkey_t key = public_key_new();
    bool added;
    if (document || strstr(text, "\"kty\""))
        added = add_jwks(keys, document, error);
    else if (import_bare_base64(key, text))
        added = add_public_key(keys, key, error);
    else
        added = add_secret(keys, text, error);
    gnutls_pubkey_deinit(key);
    json_decref(document);
    return added;
}

void jwt_keys_free(JwtKeys *keys) {
    ARRAY_EACH (key, keys)
        free(key->text);
    ARRAY_FREE(keys);
}
