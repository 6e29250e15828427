/* The tags of the run: from the `tags` option and stint_tag, newest first. */
#ifndef STINTI_RUNTIME_CONFIG_TAGS_H
#define STINTI_RUNTIME_CONFIG_TAGS_H

#include "../../core/paths.h"
#include "../../profile/profile.h"
#include "values.h"

/* Never changed once it is in the list, so that a snapshot can read it at any time. */
typedef struct stinti_tag_setting {
    struct stinti_tag_setting *older;
    const char *key, *value;
    bool is_from_environment;
} stinti_tag_setting;

static stinti_tag_setting *stinti_newest_tag STINTI_UNUSED;

STINTI_LOCAL const stinti_tag_setting *stinti_find_tag_setting(stinti_word key) {
    const stinti_tag_setting *tag = STINTI_LOAD(stinti_newest_tag);
    while (tag && (strncmp(tag->key, key.text, key.length) != 0 || tag->key[key.length])) tag = tag->older;
    return tag;
}

/* False without memory. What the environment has set stays. */
STINTI_LOCAL bool stinti_store_tag(stinti_word key, stinti_word value, bool is_from_environment) {
    const stinti_tag_setting *old = stinti_find_tag_setting(key);
    if (old && old->is_from_environment && !is_from_environment) return true;
    if (old && !strncmp(old->value, value.text, value.length) && !old->value[value.length]) return true;
    stinti_tag_setting *tag = STINTI_NEW(&stinti_lasting, stinti_tag_setting, 1);
    if (!tag || !(tag->key = stinti_copy_text(&stinti_lasting, key.text, key.length)) ||
        !(tag->value = stinti_copy_text(&stinti_lasting, value.text, value.length)))
        return false;
    tag->is_from_environment = is_from_environment;
    tag->older = STINTI_LOAD(stinti_newest_tag);
    while (!STINTI_SWAP_IF(stinti_newest_tag, tag->older, tag)) continue;
    return true;
}

/* Parts "key=value". */
STINTI_LOCAL bool stinti_split_tag(stinti_word pair, stinti_word *key, stinti_word *value) {
    const char *sign = (const char *)memchr(pair.text, '=', pair.length);
    if (!sign) return false;
    *key = stinti_trim(pair.text, (size_t)(sign - pair.text));
    *value = stinti_trim(sign + 1, pair.length - (size_t)(sign + 1 - pair.text));
    return key->length;
}

/* Oldest first, each with its latest value. */
STINTI_LOCAL void stinti_describe_tags(stinti_profile *profile) {
    for (const stinti_tag_setting *tag = STINTI_LOAD(stinti_newest_tag); tag; tag = tag->older) {
        size_t known = 0;
        while (known < profile->run.tags.count && strcmp(profile->run.tags.items[known].key, tag->key) != 0)
            known++;
        if (known < profile->run.tags.count || !STINTI_APPEND(&profile->arena, profile->run.tags)) continue;
        stinti_tag *tags = profile->run.tags.items;
        memmove(tags + 1, tags, known * sizeof *tags);
        tags->key = tag->key;
        tags->value = tag->value;
    }
}

#endif
