// SQLite is loaded on first use and not linked, which would add a tenth to every `status`.
#include <dlfcn.h>
#include <sqlite3.h>

#define SQLITE_FUNCTIONS(F)                                                                       \
  F(open_v2) F(close_v2) F(errmsg) F(busy_timeout) F(exec) F(prepare_v2) F(step) F(reset)         \
  F(finalize) F(bind_null) F(bind_int64) F(bind_double) F(bind_text) F(column_type)               \
  F(column_int64) F(column_double) F(column_text) F(column_bytes) F(column_count)                 \
  F(backup_init) F(backup_step) F(backup_finish) F(errstr)

typedef struct {
#define SQLITE_DECLARE(name) __typeof__(sqlite3_##name) *_Nonnull name;
  SQLITE_FUNCTIONS(SQLITE_DECLARE)
} SQLiteLibrary;

// Null if the library is missing.
static inline const SQLiteLibrary *_Nullable sqlite_load(void) {
  static SQLiteLibrary library;
  void *handle = dlopen("libsqlite3.so.0", RTLD_LAZY);
  if (!handle) return 0;
#define SQLITE_FIND(name) if (!(library.name = dlsym(handle, "sqlite3_" #name))) return 0;
  SQLITE_FUNCTIONS(SQLITE_FIND)
  return &library;
}
