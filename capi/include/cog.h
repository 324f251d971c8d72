// The C API of Cog. Generated from capi/src by `COG_BLESS=1 cargo test -p cog-capi --test header`.
//
// Errors     A function that returns `CogError *` gives null on success. The caller owns any other
//            result, and frees it with `cog_error_free`.
// Outputs    `out` is always written: after an error, with zero or null. What was there is not
//            dropped, and it must not overlap an input. Pass null to discard the result.
// Ownership  Arguments are borrowed for the call, unless the function says otherwise. What the caller
//            owns goes to `cog_value_drop` or its `_free` function once, in any order, and not while
//            a call is using it.
// Null       A null pointer is refused, or where there is no error to return, does nothing. An array
//            or text of length 0 may be null.
// Threads    Any function can be called from any OS thread, and each read or write is one safe step.
//            Callbacks run on whichever OS threads run scripts, perhaps on several at once.
// Callbacks  They must return: no C++ exception or `longjmp` may leave one.

#ifndef COG_H
#define COG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
// Defined by the object file that `cogc build --emit obj` writes.
extern const struct CogProgram cog_program;
#ifdef __cplusplus
}
#endif

// What a game declares, with the heap, clock and scene that its scripts share. Engines run in parallel.
typedef struct CogEngine CogEngine;

// What went wrong. Its strings end with a zero byte, are never null, and last until it is freed.
typedef struct CogError CogError;

// The scripts in an object file that `cogc build --emit obj` wrote.
typedef struct CogProgram CogProgram;

// One instance of a script, with its own variables.
typedef struct CogScript CogScript;

// A call of a script's function, which the host runs a budget at a time. Using one while it runs is refused.
typedef struct CogThread CogThread;

// UTF-8 that ends with a zero byte. It is borrowed for the call.
typedef const char *CogCString;

// The type of a value. From `COG_TYPE_STRING` on, a value holds a handle. Later versions may add such types.
typedef uint32_t CogType;

// What a value holds. Its `type` says which member.
typedef union CogPayload {
  bool boolean;
  int64_t integer;
  double number;
  // x, y, and for `COG_TYPE_VEC3`, z.
  float vector[3];
  // Private to the library.
  const void *handle;
} CogPayload;

// Anything that a script can hold. All zero is null. Copying the struct borrows it; `cog_value_clone` makes
// another owner.
typedef struct CogValue {
  CogType type;
  union CogPayload as;
} CogValue;

// A host function. `args` has a value for each parameter, borrowed until it returns: clone one to keep or return it.
//
// `*result` starts as null, and the library takes ownership of what is left there. To fail, return an
// error, which the library also takes. The script can catch its message.
typedef struct CogError *(*CogHostFunction)(void *user,
                                            const struct CogValue *args,
                                            size_t count,
                                            struct CogValue *result);

// Frees user data. It may be null. It is called once, on any OS thread: when the engine and all its scripts
// and threads have been freed, when a sink is replaced, or at once if the call that was given it fails.
typedef void (*CogDestructor)(void *user);

// One of `COG_LOG_*`. Later versions may add levels.
typedef uint32_t CogLogLevel;

// Borrowed UTF-8 with a length. It does NOT end with a zero byte, and may contain some. `data` is never null.
typedef struct CogText {
  const char *data;
  size_t length;
} CogText;

// Receives text without a line end. `error` is null unless the text is the report of one. Both are borrowed
// until it returns.
typedef void (*CogLogSink)(void *user, CogLogLevel level, struct CogText text, const struct CogError *error);

// The work of `cog_engine_with_lock`. It returns null, or an error that it owns.
typedef struct CogError *(*CogLockedWork)(void *user);

// One of `COG_ERROR_*`. Later versions may add kinds.
typedef uint32_t CogErrorKind;

// A place in a script. The strings are borrowed from the error. What is unknown is "" or 0.
typedef struct CogPlace {
  // Only the entries of a trace have one.
  const char *function;
  const char *file;
  // Counted from 1.
  uint32_t line;
  // Counted from 1. Only mistakes found at load have one.
  uint32_t column;
} CogPlace;

// Where a thread stands after `cog_thread_run`. Later versions may add values.
typedef uint32_t CogStatus;

// Bytes that the library made. Leave its fields as they are, and release it with `cog_bytes_drop`.
typedef struct CogBytes {
  uint8_t *data;
  size_t length;
} CogBytes;

// A digest of a script's code. Compare two with `memcmp`.
typedef struct CogFingerprint {
  uint8_t bytes[32];
} CogFingerprint;

// `print` or `log.info`.
#define COG_LOG_INFO 0

// `log.warn`, or a warning about a script that was loaded.
#define COG_LOG_WARNING 1

// `log.error`, or an error that nothing caught.
#define COG_LOG_ERROR 2

// The kind of a null error.
#define COG_ERROR_NONE 0

// A script could not be read, has mistakes, or was built for another host or runtime.
#define COG_ERROR_LOAD 1

// A declaration is malformed, or clashes with another.
#define COG_ERROR_DECLARATION 2

// A script threw something, or made a run-time error, and did not catch it.
#define COG_ERROR_SCRIPT 3

// `cog_engine_interrupt` ended the script.
#define COG_ERROR_INTERRUPTED 4

// The engine reached its memory limit.
#define COG_ERROR_OUT_OF_MEMORY 5

// A script called `quit`. See `cog_engine_quit_status`.
#define COG_ERROR_QUIT 6

// The host asked for something that cannot be done. Nothing was changed.
#define COG_ERROR_REFUSED 7

// A bug in Cog. Free the engine: it may not be usable.
#define COG_ERROR_INTERNAL 8

// The function has returned, was stopped, or failed.
#define COG_STATUS_FINISHED 0

// The budget ran out. The next run goes on from there, and the script cannot tell.
#define COG_STATUS_PAUSED 1

// It is in a `wait` or the like. It goes on by itself, as the engine is stepped.
#define COG_STATUS_WAITING 2

#define COG_TYPE_NULL 0

#define COG_TYPE_BOOL 1

#define COG_TYPE_INT 2

#define COG_TYPE_FLOAT 3

#define COG_TYPE_VEC2 4

#define COG_TYPE_VEC3 5

#define COG_TYPE_STRING 6

#define COG_TYPE_ARRAY 7

#define COG_TYPE_MAP 8

// An instance of a class, an entity or a canvas.
#define COG_TYPE_OBJECT 9

// A function or a class.
#define COG_TYPE_FUNCTION 10

// Something that the host can only hold and hand back, such as a script's thread.
#define COG_TYPE_OTHER 11

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Declares a function, such as "fn track(position)" or "fn audio.play(name, volume = 1)". Doc comment lines
// may come first. It runs without the engine's lock, so it may block, and may call scripts. The engine takes
// ownership of `user`.
struct CogError *cog_engine_function(const struct CogEngine *engine,
                                     CogCString declaration,
                                     CogHostFunction function,
                                     void *user,
                                     CogDestructor destroy);

// As `cog_engine_function`, but quicker to call. It runs under the engine's lock: it can use values, but cannot run
// scripts, and must not wait for a lock held by anyone who uses the engine. The engine takes ownership of `user`.
struct CogError *cog_engine_leaf(const struct CogEngine *engine,
                                 CogCString declaration,
                                 CogHostFunction function,
                                 void *user,
                                 CogDestructor destroy);

// Sends what scripts print, and the errors that nothing catches, to `sink` in place of the standard
// streams. It runs without the engine's lock. The engine takes ownership of `user`.
struct CogError *cog_engine_on_log(const struct CogEngine *engine, CogLogSink sink, void *user, CogDestructor destroy);

// Calls `work` under the engine's lock, so that no script sees only some of its reads and writes. `work` must not run
// scripts. `user` is borrowed. An error from `work` is returned to the caller, and undoes nothing.
struct CogError *cog_engine_with_lock(const struct CogEngine *engine, CogLockedWork work, void *user);

// Makes an array of `count` borrowed items. The caller owns it. It belongs to the first engine that it enters.
struct CogError *cog_array_new(const struct CogValue *items, size_t count, struct CogValue *out);

// How many items a borrowed array has.
struct CogError *cog_array_length(struct CogValue array, size_t *out);

// The item at `index`, which the caller owns. An index past the end is refused.
struct CogError *cog_array_get(struct CogValue array, size_t index, struct CogValue *out);

// Replaces the item at `index` with a borrowed value of any type.
struct CogError *cog_array_set(struct CogValue array, size_t index, struct CogValue value);

// Adds a borrowed value at the end.
struct CogError *cog_array_push(struct CogValue array, struct CogValue value);

// Removes the last item, which the caller then owns. An empty array is refused.
struct CogError *cog_array_pop(struct CogValue array, struct CogValue *out);

// Makes an empty map. The caller owns it. It belongs to the first engine that it enters.
struct CogError *cog_map_new(struct CogValue *out);

// How many keys a borrowed map has.
struct CogError *cog_map_length(struct CogValue map, size_t *out);

// The value of a borrowed key, or null if the map does not have it. The caller owns it.
struct CogError *cog_map_get(struct CogValue map, struct CogValue key, struct CogValue *out);

// Gives a key a value. Both are borrowed. Null and `nan` cannot be keys.
struct CogError *cog_map_set(struct CogValue map, struct CogValue key, struct CogValue value);

// Removes a borrowed key, if the map has it.
struct CogError *cog_map_remove(struct CogValue map, struct CogValue key);

// A new array of the keys, in insertion order. The caller owns it.
struct CogError *cog_map_keys(struct CogValue map, struct CogValue *out);

// A field, or a method bound to the instance. The caller owns it. A name that it does not have is refused.
struct CogError *cog_object_get(struct CogValue object, CogCString name, struct CogValue *out);

// Assigns a borrowed value to a field. A typed field checks it, and a constant is refused.
struct CogError *cog_object_set(struct CogValue object, CogCString name, struct CogValue value);

// A new array of the names of the fields that are set, in the order of their declarations. The caller owns it.
struct CogError *cog_object_keys(struct CogValue object, struct CogValue *out);

// Makes an engine that compiles scripts as they are loaded. The caller owns it. A library built
// without the JIT refuses.
struct CogError *cog_engine_new(struct CogEngine **out);

// Makes an engine that finds its scripts in `&cog_program`, and never compiles. The caller owns it.
// The program must stay loaded until the process ends.
struct CogError *cog_engine_new_linked(const struct CogProgram *program, struct CogEngine **out);

// Frees an engine that the caller owns. Its scripts, threads and values stay usable, and are freed separately.
void cog_engine_free(struct CogEngine *engine);

// Declares a constant, such as "GRAVITY" or "physics.GRAVITY". The value is borrowed: null, a bool, a
// number, a string or a vector.
struct CogError *cog_engine_constant(const struct CogEngine *engine, CogCString name, struct CogValue value);

// Declares something that needs no callback: "const GRAVITY = 9.8", "library game.audio" or "hook on_hit".
struct CogError *cog_engine_declare(const struct CogEngine *engine, CogCString declaration);

// Everything declared so far, as the text of a file for `cogc build --declarations`. The caller owns the string.
struct CogError *cog_engine_declarations(const struct CogEngine *engine, struct CogValue *out);

// Whether developer blocks are part of the scripts that are compiled from now on. They are not, to begin with.
void cog_engine_set_developer(const struct CogEngine *engine, bool developer);

// How `.gsc` files are compiled from now on. `game` is 1, 2 or 4, and the rest are as `--lenient`,
// `--externs late` and `--root`. It starts as 2, with none of those.
struct CogError *cog_engine_set_gsc_options(const struct CogEngine *engine,
                                            uint32_t game,
                                            bool lenient,
                                            bool late_externs,
                                            const CogCString *roots,
                                            size_t count);

// Runs the next frame, `dt` seconds after the last: timers, each `update(dt)`, and the threads that
// wake. A script's error goes to the log. An interrupt, the memory limit or `quit` is returned.
struct CogError *cog_engine_step(const struct CogEngine *engine, double dt);

// Caps the heap. A script that needs more gets an error that it can catch, and is ended if it goes on.
void cog_engine_set_memory_limit(const struct CogEngine *engine, size_t bytes);

// The size of the heap in bytes, with the garbage that has not been collected yet.
size_t cog_engine_memory_used(const struct CogEngine *engine);

// Makes the call, load or step that is under way give `COG_ERROR_INTERRUPTED` soon. The script cannot
// catch it. It never waits, and does nothing if nothing is running.
void cog_engine_interrupt(const struct CogEngine *engine);

// The code that a script last gave to `quit`, or -1.
int32_t cog_engine_quit_status(const struct CogEngine *engine);

// Makes an error for a host function to return. The caller owns it. Bytes that are not UTF-8 are replaced.
struct CogError *cog_error_new(CogCString message);

// Frees an error that the caller owns.
void cog_error_free(struct CogError *error);

// Which kind it is.
CogErrorKind cog_error_kind(const struct CogError *error);

// The message alone, borrowed from the error.
const char *cog_error_message(const struct CogError *error);

// The report that `cogc` would show, with the trace or with every mistake. It is borrowed from the error.
const char *cog_error_text(const struct CogError *error);

// Where it happened, borrowed from the error.
struct CogPlace cog_error_place(const struct CogError *error);

// How many calls its trace has. A deep stack gives only its innermost calls.
size_t cog_error_trace_length(const struct CogError *error);

// One call that was under way, innermost first, borrowed from the error. Past the end it is an unknown place.
struct CogPlace cog_error_trace(const struct CogError *error, size_t index);

// Loads a script, and runs its top level and `start()`. The caller owns it. A linked engine finds it
// by the path that it was built with.
struct CogError *cog_engine_load(const struct CogEngine *engine, CogCString path, struct CogScript **out);

// As `cog_engine_load`, from `length` bytes of borrowed text that reports call `name`. It needs the JIT. The
// caller owns the script.
struct CogError *cog_engine_load_source(const struct CogEngine *engine,
                                        CogCString name,
                                        const char *text,
                                        size_t length,
                                        struct CogScript **out);

// Stops a script: `on_destroy` runs, and its threads and timers end. The caller still owns the handle.
struct CogError *cog_script_unload(const struct CogScript *script);

// Frees a handle that the caller owns. Unless it was unloaded, the script goes on running in its engine.
void cog_script_free(struct CogScript *script);

// A top-level variable by its full name: "score", "army.recruits". The caller owns the value. An unknown
// name is refused.
struct CogError *cog_script_global(const struct CogScript *script, CogCString name, struct CogValue *out);

// Assigns a borrowed value to a top-level variable. A typed one checks it, and a constant is refused.
struct CogError *cog_script_set_global(const struct CogScript *script, CogCString name, struct CogValue value);

// Finds a function by its full name: "update", "army.recruit", a class such as "Unit", or a method such as
// "Unit::hit", whose first argument is the instance. The caller owns the value. An unknown name is refused.
struct CogError *cog_script_function(const struct CogScript *script, CogCString name, struct CogValue *out);

// Calls a function to its end, with no budget. It and `count` arguments are borrowed, and the caller owns
// the result. If the function waits, the result is null and it goes on in later steps.
struct CogError *cog_script_invoke(const struct CogScript *script,
                                   struct CogValue function,
                                   const struct CogValue *args,
                                   size_t count,
                                   struct CogValue *out);

// As `cog_script_invoke`, on behalf of no script: for a function that a script handed over. The caller owns
// the result.
struct CogError *cog_engine_invoke(const struct CogEngine *engine,
                                   struct CogValue function,
                                   const struct CogValue *args,
                                   size_t count,
                                   struct CogValue *out);

// Makes a thread that will call a function. It and `count` arguments are borrowed, and the caller owns the
// thread. Nothing runs yet.
struct CogError *cog_thread_new(const struct CogScript *script,
                                struct CogValue function,
                                const struct CogValue *args,
                                size_t count,
                                struct CogThread **out);

// Runs it for about `budget` units of fuel: a loop turn or a call is one. After an error, every run gives that error.
struct CogError *cog_thread_run(const struct CogThread *thread, uint64_t budget, CogStatus *out);

// What the function returned, which the caller owns. It is refused if the function has not returned.
struct CogError *cog_thread_result(const struct CogThread *thread, struct CogValue *out);

// Frees a thread that the caller owns. A paused call ends where it stands, and a waiting one goes on.
void cog_thread_free(struct CogThread *thread);

// `null`. It owns nothing.
struct CogValue cog_null(void);

// A bool. It owns nothing.
struct CogValue cog_bool(bool boolean);

// An int. It owns nothing.
struct CogValue cog_int(int64_t integer);

// A float. It owns nothing.
struct CogValue cog_float(double number);

// A Vec2. It owns nothing.
struct CogValue cog_vec2(float x, float y);

// A Vec3. It owns nothing.
struct CogValue cog_vec3(float x, float y, float z);

// Copies `length` bytes into a string, which the caller owns. Bytes that are not UTF-8 are refused.
struct CogError *cog_string_new(const char *text, size_t length, struct CogValue *out);

// A string's text, borrowed until that value is dropped. It is empty for any other type.
struct CogText cog_string_text(struct CogValue string);

// The same value, owned by the caller. An array, a map or an object is shared, not copied.
struct CogValue cog_value_clone(struct CogValue value);

// Lets go of a value that the caller owns, and sets it to null. It is harmless on a value without a handle.
void cog_value_drop(struct CogValue *value);

// What `a == b` gives in a script. Both are borrowed.
bool cog_value_equal(struct CogValue a, struct CogValue b);

// What `print` would show, as a string that the caller owns.
struct CogError *cog_value_to_string(struct CogValue value, struct CogValue *out);

// Words for a message: "an array", "a string". They last for good.
struct CogText cog_value_type_name(struct CogValue value);

// Releases bytes that the caller owns, and leaves them empty. Empty ones are left alone.
void cog_bytes_drop(struct CogBytes *bytes);

// A digest that is equal on two machines just when both have loaded the same code.
struct CogError *cog_script_fingerprint(const struct CogScript *script, struct CogFingerprint *out);

// A copy of a borrowed value and all that it holds, as bytes that the caller owns. What cannot cross is refused,
// with the path to it.
struct CogError *cog_script_to_wire(const struct CogScript *script, struct CogValue value, struct CogBytes *out);

// The value that `cog_script_to_wire` gave `length` borrowed bytes for. The caller owns it. Bytes that are
// damaged, or hold code from a script with another fingerprint, are refused.
struct CogError *cog_script_from_wire(const struct CogScript *script,
                                      const uint8_t *bytes,
                                      size_t length,
                                      struct CogValue *out);

// Makes a script part of the engine's program and runs nothing, so that a save can be restored.
struct CogError *cog_engine_compile(const struct CogEngine *engine, CogCString path);

// All that is in the engine's world, as bytes that the caller owns.
struct CogError *cog_engine_snapshot(const struct CogEngine *engine, struct CogBytes *out);

// Replaces all that is in the engine's world with `length` borrowed bytes of a snapshot. Load or compile its scripts
// first. The caller owns the report: a string with a line for each thing that an edit has cost the save.
struct CogError *cog_engine_restore(const struct CogEngine *engine,
                                    const uint8_t *bytes,
                                    size_t length,
                                    struct CogValue *out);

// The script on the oldest live entity of this name, such as one that a restore has brought back. A loaded script's
// entity is named as its file, without the extension. The caller owns the handle. An unknown name is refused.
struct CogError *cog_engine_find_script(const struct CogEngine *engine, CogCString name, struct CogScript **out);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* COG_H */
