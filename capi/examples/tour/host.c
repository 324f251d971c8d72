// A tour of the C API. Run it in this folder; docs/c-api.md has the link line.
//
//   host                 runs main.cog
//   host --declarations  prints what it declares, for `cogc build --declarations`
//
// With -DSHIPPED it runs the scripts that were linked in. Only the making of the engine differs.

#include "cog.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void must(CogError *error) {
    if (error) {
        fprintf(stderr, "error: %s\n", cog_error_text(error));
        cog_error_free(error);
        exit(1);
    }
}

static void show(const char *label, CogValue value) {
    CogValue string;
    must(cog_value_to_string(value, &string));
    CogText text = cog_string_text(string), type = cog_value_type_name(value);
    printf("%s: %.*s (%.*s)\n", label, (int)text.length, text.data, (int)type.length, type.data);
    cog_value_drop(&string);
}

static void log_line(void *user, CogLogLevel level, CogText text, const CogError *error) {
    (void)user, (void)error;
    printf("[%s] %.*s\n", level == COG_LOG_INFO ? "script" : "problem", (int)text.length, text.data);
}

// An array is shared, not copied. Keep the one that a script hands over, and both sides see the same thing.
static CogError *track(void *user, const CogValue *args, size_t count, CogValue *result) {
    CogValue *tracked = (CogValue *)user;
    (void)count, (void)result;
    if (args[0].type != COG_TYPE_ARRAY) return cog_error_new("track needs an array");
    cog_value_drop(tracked);
    *tracked = cog_value_clone(args[0]);
    return NULL;
}

static void forget(void *user) {
    cog_value_drop((CogValue *)user);
    free(user);
    puts("the engine let go of what it tracked");
}

static CogError *twice(void *user, const CogValue *args, size_t count, CogValue *result) {
    (void)user, (void)count;
    if (args[0].type != COG_TYPE_FLOAT) return cog_error_new("twice needs a float");
    *result = cog_float(2 * args[0].as.number);
    return NULL;
}

static CogError *move(void *user) {
    CogValue position = *(CogValue *)user;
    CogError *error = cog_array_set(position, 0, cog_int(120));
    return error ? error : cog_array_set(position, 1, cog_int(64));
}

static void make_values(void) {
    CogValue key, list, map;
    must(cog_string_new("loot", 4, &key));
    CogValue items[] = {cog_int(5), cog_vec2(1, 2)};
    must(cog_array_new(items, 2, &list));
    must(cog_map_new(&map));
    must(cog_map_set(map, key, list));
    show("made", map);
    cog_value_drop(&key);
    cog_value_drop(&list);
    cog_value_drop(&map);
}

static void use_variables(const CogScript *script) {
    CogValue score, ada, hp;
    must(cog_script_global(script, "score", &score));
    show("score", score);
    must(cog_script_set_global(script, "score", cog_int(8)));

    must(cog_script_global(script, "ada", &ada));
    must(cog_object_get(ada, "hp", &hp));
    show("hp", hp);
    must(cog_object_set(ada, "hp", cog_int(100)));

    CogValue hit, args[] = {ada, cog_int(1)};
    must(cog_script_function(script, "Hero::hit", &hit));
    must(cog_script_invoke(script, hit, args, 2, NULL));
    cog_value_drop(&hit);
    cog_value_drop(&ada);
    cog_value_drop(&hp);
    cog_value_drop(&score);
}

static void call_with_a_budget(const CogScript *script) {
    CogValue report, total, turns = cog_int(30000);
    CogThread *thread;
    CogStatus status;
    must(cog_script_function(script, "report", &report));
    must(cog_thread_new(script, report, &turns, 1, &thread));
    must(cog_thread_run(thread, 10000, &status));
    if (status == COG_STATUS_PAUSED) puts("paused");
    while (status == COG_STATUS_PAUSED) must(cog_thread_run(thread, 10000, &status));
    must(cog_thread_result(thread, &total));
    show("total", total);
    cog_value_drop(&total);
    cog_thread_free(thread);
    cog_value_drop(&report);
}

static void read_an_error(const CogScript *script) {
    CogValue stumble;
    must(cog_script_function(script, "stumble", &stumble));
    CogError *error = cog_script_invoke(script, stumble, NULL, 0, NULL);
    CogPlace place = cog_error_trace(error, 0);
    printf("%s:%u in %s: %s\n", place.file, (unsigned)place.line, place.function, cog_error_message(error));
    cog_error_free(error);
    cog_value_drop(&stumble);
}

int main(int argc, char **argv) {
    CogEngine *engine;
#ifdef SHIPPED
    must(cog_engine_new_linked(&cog_program, &engine));
#else
    must(cog_engine_new(&engine));
#endif

    // Declare first: a script is checked against what has been declared when it is loaded.
    CogValue *tracked = (CogValue *)calloc(1, sizeof *tracked);
    const char *declaration = "/// Has the engine move this position every frame.\nfn track(position)";
    must(cog_engine_function(engine, declaration, track, tracked, forget));
    must(cog_engine_leaf(engine, "fn twice(number)", twice, NULL, NULL));
    must(cog_engine_constant(engine, "GRAVITY", cog_float(9.5)));
    must(cog_engine_on_log(engine, log_line, NULL, NULL));

    if (argc > 1 && strcmp(argv[1], "--declarations") == 0) {
        CogValue declarations;
        must(cog_engine_declarations(engine, &declarations));
        CogText text = cog_string_text(declarations);
        fwrite(text.data, 1, text.length, stdout);
        cog_value_drop(&declarations);
        return 0;
    }

    CogScript *script;
    must(cog_engine_load(engine, "main.cog", &script));
    make_values();
    use_variables(script);
    // Two writes as one step, so that no script sees half a position.
    must(cog_engine_with_lock(engine, move, tracked));
    call_with_a_budget(script);
    must(cog_engine_step(engine, 0.5));
    read_an_error(script);

    cog_script_free(script);
    cog_engine_free(engine);
    return 0;
}
