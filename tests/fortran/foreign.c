/* Calls stint as another language does: by symbol, without a header. */
void stint_begin(const char *label);
void stint_end(const char *label);
void stint_sample(void);
void stint_sample_every(double seconds);
void stint_mark(void);
void stint_reset(void);
void stint_value(const char *name, double value);
int stint_query(const char *path, const char *name, void *stats);
int stint_set(const char *option, const char *value);
int stint_tag(const char *key, const char *value);
int stint_write(const char *destination);

int main(void) {
    stint_reset();
    stint_begin("outer");
    stint_value("size", 1);
    stint_begin("inner");
    stint_sample();
    stint_sample_every(0.1);
    stint_end("inner");
    stint_end("outer");
    stint_mark();
    return stint_set("view", "tree") || !stint_set("view", "unheard of") || stint_tag("size", "1") ||
           stint_write("none") || stint_query("outer", "size", 0);
}
