/* JSON's syntax: strings, keys, and structs written from a table of their fields. */
#ifndef STINTI_FORMAT_JSON_WRITER_H
#define STINTI_FORMAT_JSON_WRITER_H

#include "../profile/run.h"
#include "label.h"
#include "number.h"

/* Puts `text` in quotes, or null for NULL. A byte that is not UTF-8 becomes the text \xNN, and the result is
 * then false. Controls and line separators are escaped, so the file is safe to show and to embed. */
STINTI_NEVER_INLINE bool stinti_put_json_string(stinti_buffer *out, const char *text) {
    bool valid = true;
    stinti_put(out, text ? "\"" : "null");
    if (!text) return true;
    for (;;) {
        size_t length = 0;
        while (text[length] >= ' ' && text[length] <= '~' && text[length] != '"' && text[length] != '\\')
            length++;
        stinti_put_bytes(out, text, length);
        text += length;
        if (!*text) break;
        uint32_t code;
        length = stinti_decode(text, &code);
        if (!length) {
            stinti_put_hex(out, "\\\\x", code, 2);
            valid = false;
        } else if (code == '"' || code == '\\' || code == '\n') {
            stinti_put(out, code == '"' ? "\\\"" : code == '\n' ? "\\n" : "\\\\");
        } else if (code < 0x10000 && stinti_character_width(code) == STINTI_UNPRINTABLE) {
            stinti_put_hex(out, "\\u", code, 4);
        } else {
            stinti_put_bytes(out, text, length);
        }
        text += length ? length : 1;
    }
    stinti_put_char(out, '"');
    return valid;
}

typedef struct {
    stinti_buffer *out;
    bool first; /* nothing is in the innermost object or list yet */
    bool wrap;  /* the next member begins a line */
} stinti_json;

/* Begins an object's member, or a list's item if `key` is NULL. A key is one of ours, so it needs no escapes;
 * most of a file is keys, and each goes out in one piece. */
STINTI_NEVER_INLINE void stinti_json_key(stinti_json *json, const char *key) {
    char bytes[40], *end = bytes;
    if (!json->first) *end++ = ',';
    if (json->wrap) *end++ = '\n';
    if (json->wrap && !key) *end++ = ' ';
    if (end > bytes) *end++ = ' ';
    if (key) {
        for (*end++ = '"'; *key && end < bytes + sizeof bytes - 3;) *end++ = *key++;
        *end++ = '"';
        *end++ = ':';
        *end++ = ' ';
    }
    stinti_put_bytes(json->out, bytes, (size_t)(end - bytes));
    json->first = json->wrap = false;
}

STINTI_NEVER_INLINE void stinti_json_open(stinti_json *json, const char *key, char bracket) {
    stinti_json_key(json, key);
    stinti_put_char(json->out, bracket);
    json->first = true;
}

STINTI_NEVER_INLINE void stinti_json_close(stinti_json *json, char bracket) {
    stinti_put_char(json->out, bracket);
    json->first = false;
}

STINTI_NEVER_INLINE void stinti_json_text(stinti_json *json, const char *key, const char *text) {
    if (!text) return;
    stinti_json_key(json, key);
    stinti_put_json_string(json->out, text);
}

STINTI_NEVER_INLINE void stinti_json_figure(stinti_json *json, const char *key, int64_t value) {
    if (value == STINT_UNAVAILABLE) return;
    stinti_json_key(json, key);
    stinti_put_integer(json->out, value);
}

STINTI_NEVER_INLINE void stinti_json_flag(stinti_json *json, const char *key, bool value) {
    if (!value) return;
    stinti_json_key(json, key);
    stinti_put(json->out, "true");
}

/* The type of a field, and when it is left out. */
typedef enum {
    STINTI_FIELD_FIGURE, /* int64_t or uint64_t, unless it is unavailable */
    STINTI_FIELD_TALLY,  /* the same, unless it is 0 */
    STINTI_FIELD_INDEX,  /* uint32_t, unless it is STINTI_NO_REGION */
    STINTI_FIELD_FLAG    /* bool, unless it is false */
} stinti_field_type;

/* A table of these ends with an empty key. */
typedef struct {
    char key[19];
    uint8_t type;
    uint16_t offset;
} stinti_field;

/* clang-format off */
#define STINTI_FIELD(record, name, type) {#name, STINTI_FIELD_##type, offsetof(record, name)}
#define STINTI_LAST_FIELD {"", 0, 0}
/* clang-format on */

STINTI_NEVER_INLINE void stinti_json_fields(stinti_json *json, const void *record,
                                            const stinti_field *field) {
    for (; field->key[0]; field++) {
        const void *value = (const char *)record + field->offset;
        if (field->type == STINTI_FIELD_FLAG) {
            stinti_json_flag(json, field->key, *(const bool *)value);
        } else if (field->type == STINTI_FIELD_INDEX) {
            uint32_t index = *(const uint32_t *)value;
            if (index != STINTI_NO_REGION) stinti_json_figure(json, field->key, index);
        } else if (field->type == STINTI_FIELD_FIGURE || *(const int64_t *)value) {
            stinti_json_figure(json, field->key, *(const int64_t *)value);
        }
    }
}

STINTI_NEVER_INLINE void stinti_json_object(stinti_json *json, const char *key, const void *record,
                                            const stinti_field *fields) {
    stinti_json_open(json, key, '{');
    stinti_json_fields(json, record, fields);
    stinti_json_close(json, '}');
}

#endif
