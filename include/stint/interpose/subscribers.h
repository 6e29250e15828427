/* For a function that several headers must hear of. Of its copies in a module the linker keeps one, so that
 * one tells them all. */
#ifndef STINTI_INTERPOSE_SUBSCRIBERS_H
#define STINTI_INTERPOSE_SUBSCRIBERS_H

#include "../base/compiler.h"
#include "../core/mode.h"

#include <errno.h>

typedef enum { STINTI_BEFORE_UNLOADING, STINTI_AFTER_UNLOADING, STINTI_NOTICES } stinti_notice;

typedef struct stinti_subscriber {
    void (*hear)(void);
    struct stinti_subscriber *next;
} stinti_subscriber;

/* Each module has its own, and its function hands on to the next module's. */
#define stinti_subscribers STINTI_JOIN(stinti_subscribers_v, STINTI_ABI_VERSION)
extern stinti_subscriber *stinti_subscribers[STINTI_NOTICES];
__attribute__((weak, visibility("hidden"))) stinti_subscriber *stinti_subscribers[STINTI_NOTICES];

/* At file scope. */
#define STINTI_SUBSCRIBE(notice, function)                                            \
    __attribute__((constructor(101))) STINTI_LOCAL void function##_subscribes(void) { \
        static stinti_subscriber subscriber = {function, NULL};                       \
        subscriber.next = stinti_subscribers[notice];                                 \
        STINTI_STORE(stinti_subscribers[notice], &subscriber);                        \
    }

STINTI_LOCAL void stinti_notify(stinti_notice notice) {
    int saved = errno;
    for (const stinti_subscriber *each = STINTI_LOAD(stinti_subscribers[notice]); each; each = each->next)
        each->hear();
    errno = saved;
}

#endif
