#include "load/load.h"

int main(int argc, char **argv) {
    return load_main(argc, argv, &waystone_protocol);
}
