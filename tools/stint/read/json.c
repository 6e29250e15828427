/* The JSON pull parser. It holds one window of the file, one key and one string. */
#include "json.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { WINDOW_SIZE = 64 << 10, NARROW_DIGITS = 19 };

static const char byte_order_mark[] = "\xef\xbb\xbf";

void json_fail_at(json_reader *json, json_place place, const char *format, ...) {
    if (json->failed) return;
    va_list arguments;
    va_start(arguments, format);
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): clang 14 misses the va_start above */
    vsnprintf(json->error, sizeof json->error, format, arguments);
    va_end(arguments);
    json->failed = true;
    json->place = place;
    json->next = json->end;
}

static void check_size(json_reader *json, uint64_t size) {
    if (size > (uint64_t)JSON_MAX_GIB << 30)
        json_fail(json, "the file is larger than the limit of %d GiB", JSON_MAX_GIB);
}

static bool refill(json_reader *json) {
    if (!json->file || json->failed) return false;
    size_t size = fread(json->window, 1, WINDOW_SIZE, json->file);
    if (ferror(json->file)) json_fail(json, "%s", strerror(errno));
    check_size(json, json->end_offset + size);
    if (json->failed) return false;
    json->next = json->window;
    json->end = json->window + size;
    json->end_offset += size;
    return size > 0;
}

static inline int current(json_reader *json) {
    return json->next < json->end || refill(json) ? (unsigned char)*json->next : EOF;
}

static inline bool take(json_reader *json, int byte) {
    if (current(json) != byte) return false;
    json->next++;
    return true;
}

static inline uint64_t offset(const json_reader *json) {
    return json->end_offset - (uint64_t)(json->end - json->next);
}

static inline void note_place(json_reader *json) {
    if (!json->failed) json->place = (json_place){json->line, offset(json) - json->line_offset + 1};
}

static void skip_byte_order_mark(json_reader *json) {
    size_t size = sizeof byte_order_mark - 1;
    if ((size_t)(json->end - json->next) < size || memcmp(json->next, byte_order_mark, size) != 0) return;
    json->next += size;
    json->line_offset = size;
}

void json_from_memory(json_reader *json, const char *bytes, size_t size) {
    *json = (json_reader){
        .place = {1, 1}, .memory = bytes, .next = bytes, .end = bytes + size, .end_offset = size, .line = 1};
    skip_byte_order_mark(json);
}

void json_from_file(json_reader *json, FILE *file) {
    json_from_memory(json, "", 0);
    json->file = file;
    json->window = malloc(WINDOW_SIZE);
    if (!json->window) json_fail(json, "out of memory");
    struct stat status;
    if (!fstat(fileno(file), &status)) check_size(json, (uint64_t)status.st_size);
    refill(json);
    skip_byte_order_mark(json);
}

bool json_from_start(json_reader *json, const json_reader *first) {
    if (!first->file)
        json_from_memory(json, first->memory, first->end_offset);
    else if (!ferror(first->file) && !fseek(first->file, 0, SEEK_SET))
        json_from_file(json, first->file);
    else
        return false;
    return true;
}

void json_release(json_reader *json) {
    free(json->window);
    free(json->key.bytes);
    free(json->string.bytes);
}

static inline int skip_blanks(json_reader *json) {
    for (;; json->next++) {
        int byte = current(json);
        if (byte > ' ') return byte;
        if (byte == '\n') {
            json->line++;
            json->line_offset = offset(json) + 1;
        } else if (byte != ' ' && byte != '\t' && byte != '\r') {
            return byte;
        }
    }
}

int json_peek(json_reader *json) {
    int byte = skip_blanks(json);
    note_place(json);
    return byte;
}

static void expected(json_reader *json, const char *what) {
    int byte = current(json);
    note_place(json);
    if (byte == EOF) {
        json_fail(json, "the file is truncated: it ends where %s should be", what);
        return;
    }
    char found[16], near[80] = "";
    snprintf(found, sizeof found, byte > ' ' && byte < 0x7f ? "'%c'" : "byte 0x%02x", byte);
    if (*json_key(json)) snprintf(near, sizeof near, " after the key \"%.50s\"", json_key(json));
    json_fail(json, "expected %s%s, but found %s", what, near, found);
}

static void open_nest(json_reader *json, int bracket, const char *what) {
    if (json_peek(json) != bracket) {
        expected(json, what);
        return;
    }
    json->next++;
    json->at_first = true;
    if (++json->depth > JSON_MAX_DEPTH) json_fail(json, "nested deeper than the limit of %d", JSON_MAX_DEPTH);
}

void json_open_object(json_reader *json) { open_nest(json, '{', "an object"); }
void json_open_array(json_reader *json) { open_nest(json, '[', "an array"); }

static inline bool next_member(json_reader *json, int bracket, const char *separators) {
    bool first = json->at_first;
    json->at_first = false;
    if (skip_blanks(json) == bracket) {
        json->next++;
        json->depth--;
        return false;
    }
    if (!first && !take(json, ',')) expected(json, separators);
    return !json->failed;
}

bool json_next_item(json_reader *json) { return next_member(json, ']', "',' or ']'"); }

static bool enlarge(json_reader *json, json_text *text, size_t size) {
    if (size > JSON_MAX_STRING) {
        json_fail(json, "a string is longer than the limit of %d MiB", JSON_MAX_STRING >> 20);
        return false;
    }
    size_t capacity = size < JSON_MAX_STRING / 2 ? 2 * size + 64 : JSON_MAX_STRING + 1;
    char *larger = realloc(text->bytes, capacity);
    if (!larger) {
        json_fail(json, "out of memory");
        return false;
    }
    text->bytes = larger;
    text->capacity = capacity;
    return true;
}

static inline void append(json_reader *json, json_text *text, const char *bytes, size_t size) {
    if (text->size + size >= text->capacity && !enlarge(json, text, text->size + size)) return;
    memcpy(text->bytes + text->size, bytes, size);
    text->size += size;
    text->bytes[text->size] = '\0';
}

static uint32_t read_code_unit(json_reader *json) {
    char digits[5] = "";
    for (int i = 0; i < 4; i++) {
        int byte = current(json);
        if (byte <= 0 || !strchr("0123456789abcdefABCDEF", byte)) {
            expected(json, "a hexadecimal digit");
            return 0;
        }
        digits[i] = *json->next++;
    }
    return (uint32_t)strtoul(digits, NULL, 16);
}

static void append_code_point(json_reader *json, json_text *text, uint32_t code) {
    static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
    char bytes[4];
    size_t trailing = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    for (size_t i = trailing; i > 0; i--, code >>= 6) bytes[i] = (char)(0x80 | (code & 0x3f));
    bytes[0] = (char)(leads[trailing] | (code & 0xff));
    append(json, text, bytes, trailing + 1);
}

static void read_escape(json_reader *json, json_text *text) {
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    if (!take(json, 'u')) {
        const char *letter = memchr(letters, current(json), sizeof letters - 1);
        if (!letter) {
            expected(json, "an escape such as \\n");
            return;
        }
        json->next++;
        append(json, text, &meanings[letter - letters], 1);
        return;
    }
    uint32_t code = read_code_unit(json);
    if (code >> 10 == 0xd800 >> 10) {
        uint32_t low = take(json, '\\') && take(json, 'u') ? read_code_unit(json) : 0;
        if (low >> 10 != 0xdc00 >> 10) {
            expected(json, "the second half of a surrogate pair");
            return;
        }
        code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
    }
    /* A C string cannot hold a NUL. Strings under unknown keys may, so it is no error. */
    append_code_point(json, text, code ? code : 0xfffd);
}

static void read_string(json_reader *json, json_text *text, const char *what) {
    if (json_peek(json) != '"') {
        expected(json, what);
        return;
    }
    json->next++;
    text->size = 0;
    while (current(json) >= ' ') {
        const char *start = json->next, *stop = start;
        while (stop < json->end && *stop != '"' && *stop != '\\' && (unsigned char)*stop >= ' ') stop++;
        json->next = stop;
        append(json, text, start, (size_t)(stop - start));
        if (take(json, '"')) return;
        if (take(json, '\\')) read_escape(json, text);
    }
    expected(json, "the end of a string");
}

const char *json_string(json_reader *json) {
    read_string(json, &json->string, "a string");
    return json->failed ? "" : json->string.bytes;
}

unsigned json_choice(json_reader *json, const char *const *names) {
    const char *name = json_string(json);
    for (unsigned i = 0; names[i]; i++)
        if (!strcmp(name, names[i])) return i;
    json_fail(json, "\"%.50s\" is not a known \"%.50s\"", name, json_key(json));
    return 0;
}

bool json_next_key(json_reader *json) {
    if (!next_member(json, '}', "',' or '}'")) return false;
    read_string(json, &json->key, "a key");
    skip_blanks(json);
    if (!take(json, ':')) expected(json, "':'");
    return !json->failed;
}

static bool take_word(json_reader *json, const char *word) {
    if (skip_blanks(json) != *word) return false;
    note_place(json);
    const char *rest = word;
    while (*rest && take(json, *rest)) rest++;
    if (*rest) expected(json, word);
    return true;
}

bool json_null(json_reader *json) { return take_word(json, "null"); }

bool json_boolean(json_reader *json) {
    if (take_word(json, "true")) return true;
    if (!take_word(json, "false")) expected(json, "true or false");
    return false;
}

/* digits * 10^exponent. Doubles would lose the low digits of sums and squares. */
typedef struct {
    stinti_wide digits;
    int exponent;
    bool negative;
} decimal;

#define WIDE_MAX (~(stinti_wide)0)

/* Reads a run of digits, and gives how many of them were too many for `*value`. */
static inline int read_digits(json_reader *json, stinti_wide *value, int *count) {
    /* Nearly every number fits in 64 bits and lies within the window. */
    const char *at = json->next, *stop = *value                           ? at
                                         : json->end - at > NARROW_DIGITS ? at + NARROW_DIGITS
                                                                          : json->end;
    uint64_t narrow = 0;
    while (at < stop && *at >= '0' && *at <= '9') narrow = narrow * 10 + (uint64_t)(*at++ - '0');
    *value += narrow;
    *count = (int)(at - json->next);
    json->next = at;

    int dropped = 0, byte;
    for (; (byte = current(json)) >= '0' && byte <= '9' && *count <= JSON_MAX_NUMBER; ++*count) {
        unsigned digit = (unsigned)(byte - '0');
        json->next++;
        if (!dropped && (*value < WIDE_MAX / 10 || (*value == WIDE_MAX / 10 && digit <= WIDE_MAX % 10)))
            *value = *value * 10 + digit;
        else
            dropped++;
    }
    if (!*count) expected(json, "a number");
    if (*count > JSON_MAX_NUMBER) json_fail(json, "a number has more than %d digits", JSON_MAX_NUMBER);
    return dropped;
}

static decimal read_decimal(json_reader *json) {
    decimal number = {0, 0, json_peek(json) == '-' && take(json, '-')};
    int count;
    number.exponent = read_digits(json, &number.digits, &count);
    if (take(json, '.')) {
        number.exponent += read_digits(json, &number.digits, &count);
        number.exponent -= count;
    }
    if (take(json, 'e') || take(json, 'E')) {
        int sign = !take(json, '+') && take(json, '-') ? -1 : 1;
        stinti_wide power = 0;
        read_digits(json, &power, &count);
        number.exponent += sign * (power < 2 * JSON_MAX_NUMBER ? (int)power : 2 * JSON_MAX_NUMBER);
    }
    return number;
}

/* A tool that keeps numbers as doubles rounds the largest ones up, just past `limit`: those are clamped. */
static stinti_wide read_magnitude(json_reader *json, stinti_wide limit, bool *negative) {
    decimal number = read_decimal(json);
    stinti_wide value = number.digits;
    for (; number.exponent < 0 && value; number.exponent++)
        value = value / 10 + (number.exponent == -1 && value % 10 >= 5);
    for (; number.exponent > 0 && value && value < WIDE_MAX; number.exponent--)
        value = value <= WIDE_MAX / 10 ? value * 10 : WIDE_MAX;
    if (negative)
        *negative = number.negative;
    else if (number.negative && value)
        json_fail(json, "\"%.50s\" cannot be negative", json_key(json));
    if (value > limit && value - limit > limit >> 50)
        json_fail(json, "\"%.50s\" is too large", json_key(json));
    return json->failed ? 0 : value < limit ? value : limit;
}

int64_t json_integer(json_reader *json) {
    if (json_null(json)) return STINT_UNAVAILABLE;
    bool negative;
    int64_t magnitude = (int64_t)read_magnitude(json, INT64_MAX, &negative);
    return negative ? -magnitude : magnitude;
}

uint64_t json_count(json_reader *json) { return (uint64_t)read_magnitude(json, INT64_MAX, NULL); }
stinti_wide json_wide(json_reader *json) { return read_magnitude(json, WIDE_MAX, NULL); }

void json_skip(json_reader *json) {
    int byte = json_peek(json);
    if (byte == '{')
        for (json_open_object(json); json_next_key(json);) json_skip(json);
    else if (byte == '[')
        for (json_open_array(json); json_next_item(json);) json_skip(json);
    else if (byte == '"')
        json_string(json);
    else if (byte == '-' || (byte >= '0' && byte <= '9'))
        read_decimal(json);
    else if (!json_null(json) && !take_word(json, "true") && !take_word(json, "false"))
        expected(json, "a value");
}

bool json_finish(json_reader *json) {
    if (json_peek(json) != EOF) json_fail(json, "more text follows the end of the JSON value");
    return !json->failed;
}
