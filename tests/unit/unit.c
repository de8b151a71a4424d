#include "unit/unit.h"

#include <inttypes.h>
#include <sodium.h>
#include <stdio.h>

Random unit_random(void) {
    const char *chosen = getenv("WAYSTONE_SEED");
    Random random = {chosen ? strtoull(chosen, NULL, 10) : 1};
    printf("WAYSTONE_SEED=%" PRIu64 "\n", random.state);
    fflush(stdout);
    return random;
}

Catalog *unit_catalog(const char *rows, int32_t chunk_size) {
    int32_t width = (int32_t)strcspn(rows, "\n"), height = (int32_t)strlen(rows) / (width + 1);
    Error error;
    Catalog *catalog = catalog_new((Rect){0, 0, width, height}, &error);
    ck_assert_ptr_nonnull(catalog);
    for (int32_t y = 0; y < height; y++) {
        for (int32_t x = 0; x < width; x++) {
            catalog_set_open(catalog, (Tile){x, y}, rows[y * (width + 1) + x] != '#');
            if (x % chunk_size || y % chunk_size)
                continue;
            char id[32];
            snprintf(id, sizeof id, "%d,%d", x / chunk_size, y / chunk_size);
            Tile last = rect_clamp(catalog->bounds, (Tile){x + chunk_size - 1, y + chunk_size - 1});
            catalog_add_map(catalog, id, (Rect){x, y, last.x - x + 1, last.y - y + 1});
        }
    }
    return catalog;
}

int main(int argc, char **argv) {
    if (argc < 1 || sodium_init() < 0)
        return EXIT_FAILURE;
    Suite *suite = suite_create(argv[0]);
    TCase *tests = tcase_create("all");
    tcase_set_timeout(tests, 120);
    add_tests(tests);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
