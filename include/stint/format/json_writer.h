/* JSON's syntax: strings, keys, and structs written from a table of their fields. */
#ifndef STINTI_FORMAT_JSON_WRITER_H
#define STINTI_FORMAT_JSON_WRITER_H

#include "../profile/profile.h"
#include "label.h"
#include "number.h"
#include "real.h"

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
    bool first;                    /* nothing is in the innermost object or list yet */
    bool wrap;                     /* the next member begins a line */
    const stinti_profile *profile; /* for the labels of components */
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

/* What is not finite is left out. */
STINTI_NEVER_INLINE void stinti_json_real(stinti_json *json, const char *key, double number) {
    if (!stinti_is_finite(number)) return;
    stinti_json_key(json, key);
    stinti_put_real(json->out, number, STINTI_EXACT_DIGITS);
}

STINTI_NEVER_INLINE void stinti_json_fields(stinti_json *json, const void *record, const stinti_field *field);
STINTI_NEVER_INLINE void stinti_json_items(stinti_json *json, const stinti_any_list *list,
                                           const stinti_field *field);

STINTI_NEVER_INLINE void stinti_json_object(stinti_json *json, const char *key, const void *record,
                                            const stinti_field *fields) {
    stinti_json_open(json, key, '{');
    stinti_json_fields(json, record, fields);
    stinti_json_close(json, '}');
}

STINTI_LOCAL bool stinti_is_blank(const void *record, const stinti_field *field) {
    if (field->type > STINTI_FIELD_OBJECT) return !STINTI_CONST_MEMBER(stinti_any_list, record, field)->count;
    if (field->type == STINTI_FIELD_TEXT) return !*STINTI_CONST_MEMBER(const char *, record, field);
    if (field->type > STINTI_FIELD_TEXT) return false;
    int64_t number = stinti_get_number(record, field);
    if (field->type == STINTI_FIELD_CHOICE) return !*((const char *const *)field->detail)[number];
    return number == stinti_blank_number(field) || number == STINT_UNAVAILABLE;
}

/* Puts a field's value, without a key or a comma. */
STINTI_NEVER_INLINE void stinti_json_value(stinti_json *json, const void *record, const stinti_field *field) {
    const unsigned type = field->type;
    stinti_buffer *out = json->out;
    int64_t number = type < STINTI_FIELD_TEXT ? stinti_get_number(record, field) : 0;
    if (number == STINT_UNAVAILABLE || (number == UINT32_MAX && number == stinti_blank_number(field)))
        stinti_put(out, "null");
    else if (type == STINTI_FIELD_REAL)
        stinti_put_real(out, stinti_real_of((uint64_t)number), STINTI_EXACT_DIGITS);
    else if (type == STINTI_FIELD_COMPONENT)
        stinti_put_json_string(out, json->profile->components.items[number].label);
    else if (type < STINTI_FIELD_CHOICE)
        stinti_put_integer(out, number);
    else if (type == STINTI_FIELD_CHOICE)
        stinti_put_json_string(out, ((const char *const *)field->detail)[number]);
    else if (type < STINTI_FIELD_TEXT)
        stinti_put(out, number ? "true" : "false");
    else if (type == STINTI_FIELD_TEXT)
        stinti_put_json_string(out, *STINTI_CONST_MEMBER(const char *, record, field));
    else if (type > STINTI_FIELD_OBJECT)
        stinti_json_items(json, STINTI_CONST_MEMBER(stinti_any_list, record, field), field);
    else {
        json->first = true;
        stinti_json_object(json, NULL, STINTI_CONST_MEMBER(char, record, field), STINTI_TABLE_OF(field));
    }
}

STINTI_NEVER_INLINE void stinti_json_items(stinti_json *json, const stinti_any_list *list,
                                           const stinti_field *field) {
    const stinti_field *const table = STINTI_TABLE_OF(field);
    const unsigned type = field->type;
    stinti_buffer *out = json->out;
    stinti_put_char(out, type == STINTI_FIELD_PAIRS ? '{' : '[');
    json->first = true;
    for (size_t i = 0; i < list->count; i++) {
        const char *item = list->items + i * field->size;
        json->wrap = field->rules & STINTI_OWN_LINE;
        if (type == STINTI_FIELD_LIST) {
            stinti_json_object(json, NULL, item, table);
            continue;
        }
        const stinti_field *end = table;
        while (*end->key) end++;
        stinti_json_key(json, NULL);
        if (type == STINTI_FIELD_ROWS) {
            while (end > table && !(end[-1].rules & (STINTI_ALWAYS | STINTI_REQUIRED)) &&
                   stinti_is_blank(item, end - 1))
                end--;
            stinti_put_char(out, '[');
        }
        for (const stinti_field *part = table; part < end; part++) {
            if (part > table) stinti_put_char(out, type == STINTI_FIELD_PAIRS ? ':' : ',');
            stinti_json_value(json, item, part);
        }
        if (type == STINTI_FIELD_ROWS) stinti_put_char(out, ']');
    }
    stinti_json_close(json, type == STINTI_FIELD_PAIRS ? '}' : ']');
}

/* Puts a struct's members into the object that is open. */
STINTI_NEVER_INLINE void stinti_json_fields(stinti_json *json, const void *record,
                                            const stinti_field *field) {
    for (; *field->key; field++) {
        if (field->rules & STINTI_BY_HAND ||
            (!(field->rules & STINTI_ALWAYS) && stinti_is_blank(record, field)))
            continue;
        json->wrap = field->rules & STINTI_OWN_LINE;
        if (field->type == STINTI_FIELD_CUSTOM) {
            ((const stinti_custom_field *)field->detail)->put(json, STINTI_CONST_MEMBER(char, record, field));
        } else {
            stinti_json_key(json, field->key);
            stinti_json_value(json, record, field);
        }
    }
}

#endif
