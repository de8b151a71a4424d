# Usage: awk -f bundle.awk waystone.js
# Prints the client as one module, so that a game can fetch or copy a single file and the build needs no Node.
# The modules end up in one scope: their top-level names must differ, and an import cannot rename.

function fail(file, problem) {
    print "cannot bundle " file ": " problem >"/dev/stderr"
    exit 1
}

# Prints a module after those that it imports. The parameters after the gap are awk's local variables.
function print_module(file, is_entry,    folder, line, rest, status, parts, text) {
    if (printed[file]++)
        return
    folder = file
    sub(/[^\/]*$/, "", folder)
    while ((status = (getline line <file)) > 0) {
        if (line ~ /^(import |export [{*])/) {
            while (line !~ /;$/ && (getline rest <file) > 0)
                line = line " " rest
            if (line == "export {};")
                continue
            if (line !~ /^(import [{].*[}]|export ([{].*[}]|[*])) from "[.]\/[a-z_\/]+[.]js";$/ || line ~ / as /)
                fail(file, "expected { names } from \"./module.js\", got: " line)
            split(line, parts, "\"")
            print_module(folder substr(parts[2], 3), 0)
            # "export *" is only for types, which a module exports merely by defining them.
            if (is_entry && sub(/[}] from .*/, "};", line))
                text = text line "\n"
        } else if (line !~ /^\/[*][*] @(import |typedef [{]import[(]).*[*]\/$/) {
            if (!is_entry)
                sub(/^export /, "", line)
            text = text line "\n"
        }
    }
    if (status < 0)
        fail(file, "it cannot be read")
    close(file)
    print text
}

BEGIN {
    print_module(ARGV[1], 1)
}
