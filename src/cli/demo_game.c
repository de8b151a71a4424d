#include "cli/demo_game.h"

#include "base/embedded.h"
#include "store/statement.h"

extern const EmbeddedFile demo_game_files[];

bool demo_game_install(Database *database, Error *error) {
    /* A script of several statements is one transaction. */
    if (database_script(database, demo_game_files[0].data, error))
        return true;
    error_prefix(error, "cannot install the demo's game");
    return false;
}
