#include "cli/config.h"

#include "cli/config_file.h"
#include "import/names.h"
#include "import/source.h"
#include "store/migrate.h"
#include "store/pooler.h"

#include <ctype.h>
#include <string.h>

#define SETTING(field) .offset = offsetof(Config, settings.field)

enum { YEAR_SECONDS = 366 * 86400, ADMIN_KEY_MAX_BYTES = 512, JWT_KEY_FILE_MAX_MIB = 1 };

const Flag database_flags[] = {
    {"database", "URL", "PostgreSQL's URL (else $DATABASE_URL, else libpq's variables)", FLAG_TEXT,
     SETTING(database_url)},
    {"config", "FILE", "read settings from this INI file", FLAG_TEXT, .offset = offsetof(Config, file)},
    {0},
};

const Flag serve_flags[] = {
    {"demo", NULL, "import the demo worlds if they are absent, and admit guests", FLAG_SWITCH,
     .offset = offsetof(Config, settings.demo)},
    {"demo-game", NULL, "as --demo, and install the demo's game, in a schema of its own", FLAG_SWITCH,
     SETTING(demo_game)},
    {"handler-database", "URL", "run handlers as this URL's role (else $WAYSTONE_HANDLER_DATABASE_URL)",
     FLAG_TEXT, SETTING(handler_database_url)},
    {"guests", NULL, "let anyone log in as a new character", FLAG_SWITCH, SETTING(guests)},
    {"world", "NAME", "serve only this world; repeatable (all)", FLAG_LIST, SETTING(worlds)},
    {"nats", "URL,...", "take clients of other servers' worlds, through NATS (else $WAYSTONE_NATS_URL)",
     FLAG_TEXT, SETTING(nats_url)},
    {"edge", NULL, "with --nats, own no world", FLAG_SWITCH, SETTING(edge)},
    {"nats-ca", "FILE", "trust this PEM certificate for NATS (the system's)", FLAG_TEXT, SETTING(nats_ca)},
    {"nats-certificate", "FILE", "show NATS this PEM certificate", FLAG_TEXT, SETTING(nats_certificate)},
    {"nats-key", "FILE", "that certificate's key (in the same file)", FLAG_TEXT, SETTING(nats_key)},
    {"nats-credentials", "FILE", "sign in to NATS with this .creds file", FLAG_TEXT,
     SETTING(nats_credentials)},
    {0},
};

const Flag server_flags[] = {
    {"listen", "HOST:PORT", "where to listen; port 0 picks a free one (127.0.0.1:8080)", FLAG_TEXT,
     .offset = offsetof(Config, listen)},
    {"admin-key", "KEY", "the secret for logins and admin routes (else $WAYSTONE_ADMIN_KEY)", FLAG_TEXT,
     SETTING(admin_key)},
    {"advertise-url", "URL", "where clients reach this server (the address listened on)", FLAG_TEXT,
     SETTING(advertise_url)},
    {"proxies", "N", "how many proxies add to X-Forwarded-For before this server (0)", FLAG_INTEGER,
     SETTING(proxies), .least = 0, .most = 16},
    {"behind-proxy", NULL, "the same as --proxies 1", FLAG_SWITCH, .offset = offsetof(Config, behind_proxy)},
    {"jwt-key", "FILE", "let JWTs sign in, by this PEM public key or shared secret; repeatable", FLAG_LIST,
     .offset = offsetof(Config, jwt_key_files)},
    {"jwt-claim", "NAME", "the claim that holds the character's id (sub)", FLAG_TEXT, SETTING(jwt_claim)},
    {"jwt-issuer", "TEXT", "what a JWT's iss must be (anything)", FLAG_TEXT, SETTING(jwt_issuer)},
    {"jwt-audience", "TEXT", "what a JWT's aud must be or list (anything)", FLAG_TEXT, SETTING(jwt_audience)},
    {"movement-debug", NULL, "log how each step was resolved", FLAG_SWITCH, SETTING(movement_debug)},
    {"max-connections", "N", "the most HTTP and WebSocket connections (100000)", FLAG_INTEGER,
     SETTING(max_connections), .least = 1, .most = 10000000},
    {"no-io-uring", NULL, "write to each WebSocket with a system call of its own", FLAG_SWITCH,
     SETTING(no_io_uring)},
    {"idle-seconds", "N", "how long a connection may take to bring a whole request (75)", FLAG_INTEGER,
     SETTING(idle_seconds), .least = 1, .most = 86400},
    {"messages-per-second", "N", "what one token may send (40)", FLAG_INTEGER, SETTING(messages_per_second),
     .least = 1, .most = 1000000},
    {"message-burst", "N", "what one token may send at once (80)", FLAG_INTEGER, SETTING(message_burst),
     .least = 1, .most = 1000000},
    {"action-bytes-per-second", "N", "what one token's actions may store; 0 for no limit (4096)",
     FLAG_INTEGER, SETTING(action_bytes_per_second), .least = 0, .most = 1000000000},
    {"unread-megabytes", "N", "memory for all the answers that clients have not read (256)", FLAG_INTEGER,
     SETTING(unread_megabytes), .least = 16, .most = 1000000},
    {"guest-logins-per-minute", "N", "from one address (60)", FLAG_INTEGER, SETTING(guest_logins_per_minute),
     .least = 1, .most = 1000000},
    {"grace-seconds", "N", "how long a character stays present without its client (10)", FLAG_NUMBER,
     SETTING(grace_seconds), .least = 0.01, .most = 86400},
    {"token-seconds", "N", "how long a token lasts after its last use (86400)", FLAG_NUMBER,
     SETTING(token_seconds), .least = 0.1, .most = YEAR_SECONDS},
    {"step-retention-seconds", "N", "how long steps are kept (3600)", FLAG_NUMBER,
     SETTING(step_retention_seconds), .least = 0.1, .most = 10.0 * YEAR_SECONDS},
    {"event-retention-seconds", "N", "how long events are kept (86400)", FLAG_NUMBER,
     SETTING(event_retention_seconds), .least = 0.1, .most = 10.0 * YEAR_SECONDS},
    {"database-connections", "N", "the most that ticks use at once (8)", FLAG_INTEGER,
     SETTING(database_connections), .least = 1, .most = 256},
    {"tick-connections", "N", "the most of those that one heavy tick uses (2)", FLAG_INTEGER,
     SETTING(tick_connections), .least = 1, .most = 256},
    {"database-timeout-seconds", "N", "how long PostgreSQL may take to answer (10)", FLAG_NUMBER,
     SETTING(database_timeout_seconds), .least = 0.1, .most = 3600},
    {"handler-connections", "N", "the most handlers that run at once, each on a connection (4)", FLAG_INTEGER,
     SETTING(handler_connections), .least = 1, .most = 256},
    {"handler-timeout-ms", "N", "how long one handler may run (1000)", FLAG_INTEGER,
     SETTING(handler_timeout_ms), .least = 1, .most = 3600000},
    {0},
};

typedef struct {
    Config *config;
    const Arguments *arguments;
} Sources;

static const Flag *find_flag(const char *key) {
    const Flag *const tables[] = {database_flags, serve_flags, server_flags};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const Flag *flag = tables[i]; flag->name; flag++)
            if (name_equal(flag->name, key) && flag->offset != offsetof(Config, file))
                return flag;
    return NULL;
}

static char *keep_text(Config *config, const char *text) {
    char *copy = text_copy(text);
    *ARRAY_ADD(&config->texts) = copy;
    return copy;
}

static bool set_unless_given(void *context, const char *key, const char *value, Error *error) {
    const Sources *sources = context;
    const Flag *flag = find_flag(key);
    if (!flag)
        return FAIL(error, "unknown setting \"%.*s\"; \"waystone serve --help\" lists them",
                    (int)strcspn(key, " \t"), key);
    if (!*value)
        return FAIL(error, "%s has no value; a ; or # after a space starts a comment", key);
    if (arguments_have(sources->arguments, flag) ||
        flag_set(flag, sources->config, keep_text(sources->config, value), error))
        return true;
    Error cause = *error;
    return FAIL(error, "%s %s", key, cause.message);
}

static bool read_variable(Sources *sources, const char *variable, const char *key, Error *error) {
    const char *value = getenv(variable);
    return !value || !*value || set_unless_given(sources, key, value, error);
}

/* HOST:PORT or [IPv6]:PORT. No host means every address, and a bare port the default host. */
static bool split_listen(Config *config, Error *error) {
    char *host = keep_text(config, config->listen), *colon = strrchr(host, ':');
    Error ignored;
    if (strchr(host, '/') ||
        !parse_integer(colon ? colon + 1 : host, 0, 65535, &config->settings.listen_port, &ignored))
        return FAIL(error, "listen must be HOST:PORT with a port from 0 to 65535, got \"%s\"",
                    config->listen);
    if (!colon)
        return true;
    *colon = '\0';
    if (*host == '[' && colon[-1] == ']') {
        colon[-1] = '\0';
        host++;
    }
    config->settings.listen_host = *host ? host : "0.0.0.0";
    return true;
}

static bool is_one_word(const char *text) {
    for (; *text; text++)
        if (!isgraph((unsigned char)*text))
            return false;
    return true;
}

static bool check_admin_key(const char *key, Error *error) {
    if (!*key || strlen(key) > ADMIN_KEY_MAX_BYTES || !is_one_word(key))
        return FAIL(error, "the admin key must be 1 to %d ASCII characters with no spaces",
                    ADMIN_KEY_MAX_BYTES);
    return true;
}

/* Clients add "/v1/..." to it. */
static bool trim_advertise_url(Config *config, Error *error) {
    char *url = keep_text(config, config->settings.advertise_url);
    for (size_t length = strlen(url); length && url[length - 1] == '/';)
        url[--length] = '\0';
    if ((strncmp(url, "http://", 7) != 0 && strncmp(url, "https://", 8) != 0) || !is_one_word(url))
        return FAIL(error, "the advertised URL must be http://HOST... or https://HOST..., got \"%s\"",
                    config->settings.advertise_url);
    config->settings.advertise_url = url;
    return true;
}

static bool read_jwt_keys(Config *config, Error *error) {
    ARRAY_EACH (path, &config->jwt_key_files) {
        Buffer content = {0};
        bool read = source_read(&(ImportOptions){0}, *path, JWT_KEY_FILE_MAX_MIB, &content, error) &&
                    source_check_text(&content, error) &&
                    jwt_keys_add(&config->settings.jwt_keys, buffer_text(&content), error);
        buffer_free(&content);
        if (!read) {
            /* Someone may have given the secret itself. */
            if (strchr(*path, '.') || **path == '/')
                error_prefix(error, "could not read the JWT key \"%s\"", *path);
            else
                error_prefix(error, "could not read the file that jwt_key names");
            return false;
        }
    }
    return true;
}

int config_finish(Config *config, const Command *command, const Arguments *arguments) {
    Sources sources = {config, arguments};
    Settings *settings = &config->settings;
    Error error;
    if ((config->file && !config_file_read(config->file, set_unless_given, &sources, &error)) ||
        !read_variable(&sources, "DATABASE_URL", "database", &error) ||
        (command == &serve_command &&
         !read_variable(&sources, "WAYSTONE_HANDLER_DATABASE_URL", "handler_database", &error)) ||
        (command == &serve_command && !read_variable(&sources, "WAYSTONE_NATS_URL", "nats", &error)) ||
        !read_variable(&sources, "WAYSTONE_ADMIN_KEY", "admin_key", &error))
        return command_misused(command, "%s", error.message);
    if (settings->edge && !settings->nats_url)
        return command_misused(command, "--edge needs --nats, through which it reaches the worlds");
    if (settings->edge && settings->worlds.count)
        return command_misused(command, "--edge owns no world, so it cannot be given --world");
    if (config->behind_proxy && !settings->proxies)
        settings->proxies = 1;
    if (config->url_argument && arguments_have(arguments, find_flag("database")))
        return command_misused(command, "the database is given twice: as an argument and with --database");
    if (config->url_argument)
        config->settings.database_url = config->url_argument;
    bool serves = command == &serve_command || command == &dev_command;
    if ((serves && !read_jwt_keys(config, &error)) || (config->listen && !split_listen(config, &error)) ||
        (settings->admin_key && !check_admin_key(settings->admin_key, &error)) ||
        (settings->advertise_url && !trim_advertise_url(config, &error)))
        return command_misused(command, "%s", error.message);
    return EXIT_SUCCESS;
}

void config_free(Config *config) {
    ARRAY_EACH (text, &config->texts)
        free(*text);
    ARRAY_FREE(&config->texts);
    ARRAY_FREE(&config->settings.worlds);
    ARRAY_FREE(&config->jwt_key_files);
    jwt_keys_free(&config->settings.jwt_keys);
}

Database *config_open_database(const Config *config, Error *error) {
    if (!pooler_check(config->settings.database_url, config->settings.database_timeout_seconds, error))
        return NULL;
    /* No time limit: a migration or an import takes as long as its data needs. */
    Database *database = database_open(config->settings.database_url, 0, error);
    if (!database || migrate(database, error))
        return database;
    database_close(database);
    return NULL;
}
