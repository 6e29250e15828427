/* Where a result goes, and in which formats. */
#include "destinations.h"

#include "message.h"
#include "output.h"

#include <getopt.h>
#include <strings.h>
#include <sys/stat.h>

bool take_destination(destinations *all, int option, char **argv) {
    if (option == FORMAT_OPTION) {
        all->chosen = optarg;
        return true;
    }
    if (option != 'o') {
        complain_of_option(all->command, option, argv);
        return false;
    }
    if (all->count == MOST_DESTINATIONS) {
        complain_of_usage(all->command, "-o may be given at most %d times", MOST_DESTINATIONS);
        return false;
    }
    all->paths[all->count++] = optarg;
    return true;
}

/* `word` is a format's name or extension. */
static const result_format *find_format(const destinations *all, const char *word, const char *source) {
    char bytes[128];
    stinti_buffer known = stinti_buffer_on(bytes, sizeof bytes, NULL, NULL);
    for (const result_format *format = all->formats; format->name; format++) {
        if (!strcasecmp(word, format->name) || !strcasecmp(word + (*word == '.'), format->extension))
            return format;
        stinti_put(&known, !known.size ? "." : format[1].name ? ", ." : " and .");
        stinti_put(&known, format->extension);
    }
    complain_of_usage(all->command, "'%s' names no format: there are %s", source, stinti_buffer_text(&known));
    return NULL;
}

bool settle_destinations(destinations *all) {
    bool has_standard_output = false;
    for (size_t i = 0; i < all->count; i++) {
        const char *path = all->paths[i], *slash = strrchr(path, '/');
        const char *extension = strrchr(slash ? slash : path, '.');
        all->format_of[i] = all->chosen ? find_format(all, all->chosen, all->chosen)
                            : extension ? find_format(all, extension, path)
                                        : all->formats;
        if (!all->format_of[i] || !can_write_output(path)) return false;
        has_standard_output |= is_standard_output(path) || !strcmp(path, "/dev/stdout");
    }
    if (has_standard_output) return true;
    const result_format *format =
        all->chosen && !all->count ? find_format(all, all->chosen, all->chosen) : all->formats;
    all->paths[all->count] = "-";
    all->format_of[all->count++] = format;
    return format;
}

bool spares_input(const destinations *all, const char *input) {
    struct stat source, target;
    if (stat(input, &source) || !S_ISREG(source.st_mode)) return true;
    for (size_t i = 0; i < all->count; i++) {
        if (stat(all->paths[i], &target) || target.st_dev != source.st_dev || target.st_ino != source.st_ino)
            continue;
        complain("-o %s would replace a profile that is being read", all->paths[i]);
        return false;
    }
    return true;
}

bool write_destinations(const destinations *all, const void *result) {
    bool written = true;
    for (size_t i = 0; i < all->count; i++) {
        output_file file;
        bool opened = open_output(&file, all->paths[i]);
        if (opened) all->format_of[i]->put(&file.buffer, result, output_takes_colour(&file));
        written = opened && close_output(&file) && written;
    }
    return written;
}
