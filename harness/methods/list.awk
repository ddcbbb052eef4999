# Reads methods.am, and prints the METHOD(...) declarations of each file there, for table.c.
# usage: awk -v source=SOURCE_FOLDER -f list.awk methods.am
$1 ~ /^home_worker_[a-z]+_SOURCES$/ {
    split($1, words, "_")
    printf "#undef WORKER\n#define WORKER \"worker-%s\"\n", words[3]
    while ((getline line <(source "/" $3)) > 0) {
        inside = inside || line ~ /^METHOD\(/
        if (inside) {
            inside = !sub(/;$/, "", line)
            print line
        }
    }
}
