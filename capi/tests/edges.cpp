// What the tour leaves out: bad input, limits, ownership and OS threads. It is C++, to try the header as that.

#include "cog.h"

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <thread>

static void check(bool is_true, int line, const char *text) {
    if (is_true) return;
    std::fprintf(stderr, "edges.cpp:%d: %s\n", line, text);
    std::exit(1);
}

static void check_error(CogError *error, CogErrorKind kind, const char *words, int line) {
    check(cog_error_kind(error) == kind && std::strstr(cog_error_text(error), words), line, cog_error_text(error));
    cog_error_free(error);
}

#define CHECK(condition) check(condition, __LINE__, #condition)
#define FAILS(call, kind, words) check_error(call, kind, words, __LINE__)
#define REFUSED(call, words) FAILS(call, COG_ERROR_REFUSED, words)
#define OK(call) FAILS(call, COG_ERROR_NONE, "")

struct Owned {
    CogValue value = cog_null();
    ~Owned() { cog_value_drop(&value); }
};

static std::string shown(CogValue value) {
    Owned string;
    OK(cog_value_to_string(value, &string.value));
    CogText text = cog_string_text(string.value);
    return std::string(text.data, text.length);
}

struct Game {
    CogEngine *engine = nullptr;
    CogScript *script = nullptr;

    Game() { OK(cog_engine_new(&engine)); }
    ~Game() { cog_engine_free(engine), cog_script_free(script); }

    CogError *load(const char *text) {
        return cog_engine_load_source(engine, "test.cog", text, std::strlen(text), &script);
    }

    CogError *call(const char *name, CogValue *out = nullptr) {
        Owned function;
        OK(cog_script_function(script, name, &function.value));
        return cog_script_invoke(script, function.value, nullptr, 0, out);
    }
};

static CogError *last(void *, const CogValue *args, size_t count, CogValue *result) {
    *result = cog_value_clone(args[count - 1]);
    return nullptr;
}

static void null_pointers() {
    CogValue value = cog_int(1);
    REFUSED(cog_script_global(nullptr, "x", &value), "'script' is a null pointer");
    CHECK(value.type == COG_TYPE_NULL);
    Game game;
    REFUSED(cog_engine_load(game.engine, nullptr, nullptr), "'path'");
    REFUSED(cog_engine_new_linked(nullptr, nullptr), "'program'");
    REFUSED(cog_engine_with_lock(game.engine, nullptr, nullptr), "'work'");
    REFUSED(cog_array_new(nullptr, 1, nullptr), "'items'");
    REFUSED(cog_thread_run(nullptr, 1, nullptr), "'thread'");
    OK(cog_string_new(nullptr, 0, nullptr));
    cog_engine_free(nullptr), cog_script_free(nullptr), cog_thread_free(nullptr), cog_value_drop(nullptr);
    cog_engine_interrupt(nullptr);
    CHECK(cog_error_trace(nullptr, 3).file[0] == 0);
}

static void strings_and_bad_values() {
    Owned string;
    OK(cog_string_new("a\0b", 3, &string.value));
    CHECK(shown(string.value) == std::string("a\0b", 3));
    REFUSED(cog_string_new("a\xff", 2, nullptr), "not UTF-8 at byte 1");
    REFUSED(cog_string_new("a", (size_t)-1, nullptr), "cannot have a length");
    REFUSED(cog_array_push(string.value, cog_null()), "expected an array, got a string");
    CogValue bad = cog_null();
    bad.type = 99;
    REFUSED(cog_value_to_string(bad, nullptr), "not a valid value");
    bad.type = COG_TYPE_ARRAY;
    REFUSED(cog_array_length(bad, nullptr), "not a valid value");
    CHECK(cog_value_equal(cog_int(2), cog_float(2)) && !cog_value_equal(cog_bool(true), cog_vec3(1, 2, 3)));
}

static void containers_outlive_their_engine() {
    Owned map, unit, keys, fields, item;
    {
        Game game;
        OK(game.load("class Unit { var hp: int = 1 }\nvar unit = Unit()\nvar map = {a: 1}"));
        OK(cog_script_global(game.script, "map", &map.value));
        OK(cog_script_global(game.script, "unit", &unit.value));
    }
    size_t length;
    OK(cog_map_set(map.value, cog_int(2), cog_vec3(1, 2, 3)));
    OK(cog_map_get(map.value, cog_int(2), &item.value));
    CHECK(item.value.type == COG_TYPE_VEC3 && item.value.as.vector[2] == 3);
    OK(cog_map_keys(map.value, &keys.value));
    OK(cog_array_pop(keys.value, &item.value));
    OK(cog_map_remove(map.value, item.value));
    OK(cog_map_length(map.value, &length));
    CHECK(length == 1);
    OK(cog_array_push(keys.value, cog_bool(true)));
    OK(cog_array_length(keys.value, &length));
    OK(cog_array_get(keys.value, 1, &item.value));
    CHECK(length == 2 && item.value.as.boolean);
    REFUSED(cog_array_get(keys.value, 2, nullptr), "out of range");
    REFUSED(cog_map_set(map.value, cog_null(), cog_null()), "cannot be a key");
    OK(cog_object_keys(unit.value, &fields.value));
    CHECK(shown(fields.value) == "[\"hp\"]");
    REFUSED(cog_object_get(unit.value, "mp", nullptr), "Unit has no field 'mp'");
    REFUSED(cog_object_set(unit.value, "hp", cog_bool(true)), "int");
}

static void user_data_is_destroyed_once() {
    int count = 0;
    CogDestructor destroy = [](void *user) { ++*(int *)user; };
    {
        Game game;
        FAILS(cog_engine_function(game.engine, "fn (", last, &count, destroy), COG_ERROR_DECLARATION, "cannot declare");
        REFUSED(cog_engine_leaf(game.engine, "fn f()", nullptr, &count, destroy), "'function'");
        REFUSED(cog_engine_on_log(nullptr, nullptr, &count, destroy), "null pointer");
        OK(cog_engine_leaf(game.engine, "fn ninth(a, b, c, d, e, f, g, h, i)", last, &count, destroy));
        OK(game.load("fn f() { return ninth(1, 2, 3, 4, 5, 6, 7, 8, [9]) }"));
        Owned result;
        OK(game.call("f", &result.value));
        CHECK(shown(result.value) == "[9]" && count == 3);
    }
    CHECK(count == 4);
}

static void errors_are_data() {
    Game game;
    CogError *error = game.load("var a = 1\nprint(b)");
    CogPlace place = cog_error_place(error);
    CHECK(std::string(place.file) == "test.cog" && place.line == 2 && place.column == 7 && !game.script);
    FAILS(error, COG_ERROR_LOAD, "print(b)");

    uint32_t logged_line = 0;
    CogLogSink sink = [](void *user, CogLogLevel level, CogText, const CogError *report) {
        if (level == COG_LOG_ERROR) *(uint32_t *)user = cog_error_place(report).line;
    };
    OK(cog_engine_on_log(game.engine, sink, &logged_line, nullptr));
    OK(game.load("fn inner() { throw \"no\" }\nfn update(dt) { inner() }\nfn leave() { quit(3) }"));
    OK(cog_engine_step(game.engine, 0.1));
    CHECK(logged_line == 1);
    error = game.call("inner");
    CHECK(cog_error_trace_length(error) == 1 && std::string(cog_error_message(error)) == "no");
    FAILS(error, COG_ERROR_SCRIPT, "in inner (test.cog:1)");
    CHECK(cog_engine_quit_status(game.engine) == -1);
    FAILS(game.call("leave"), COG_ERROR_QUIT, "");
    CHECK(cog_engine_quit_status(game.engine) == 3);
}

static void limits_leave_the_engine_usable() {
    Game game;
    OK(game.load("fn spin() { while true {} }\nfn fine() {}\n"
                 "fn hoard() {\nvar chain = null\nwhile true { try { while true { chain = [chain] } } catch {} }\n}"));
    std::atomic<bool> is_done(false);
    std::thread watchdog([&] {
        while (!is_done) cog_engine_interrupt(game.engine), std::this_thread::yield();
    });
    FAILS(game.call("spin"), COG_ERROR_INTERRUPTED, "");
    is_done = true;
    watchdog.join();
    OK(game.call("fine"));
    cog_engine_set_memory_limit(game.engine, cog_engine_memory_used(game.engine) + (1 << 20));
    FAILS(game.call("hoard"), COG_ERROR_OUT_OF_MEMORY, "");
    OK(game.call("fine"));
}

static void a_thread_waits_and_cannot_run_itself() {
    Game game;
    CogThread *thread;
    CogHostFunction again = [](void *user, const CogValue *, size_t, CogValue *) {
        return cog_thread_run(*(CogThread **)user, 1, nullptr);
    };
    OK(cog_engine_function(game.engine, "fn again()", again, &thread, nullptr));
    OK(game.load("fn nap() {\nwait(1)\n}\nfn now() { again() }"));
    Owned nap, now;
    OK(cog_script_function(game.script, "nap", &nap.value));
    OK(cog_script_function(game.script, "now", &now.value));
    OK(cog_thread_new(game.script, now.value, nullptr, 0, &thread));
    FAILS(cog_thread_run(thread, 1000, nullptr), COG_ERROR_SCRIPT, "running already");
    cog_thread_free(thread);

    CogStatus status;
    OK(cog_thread_new(game.script, nap.value, nullptr, 0, &thread));
    OK(cog_thread_run(thread, 1000, &status));
    CHECK(status == COG_STATUS_WAITING);
    REFUSED(cog_thread_result(thread, nullptr), "has not returned");
    cog_thread_free(thread);
    OK(cog_script_unload(game.script));
    REFUSED(cog_script_invoke(game.script, nap.value, nullptr, 0, nullptr), "destroyed");
}

static void locked_writes_are_one_step() {
    Game game;
    OK(game.load("var pair = [0, 0]\nfn is_whole() { return pair[0] == pair[1] }"));
    Owned pair, is_whole, answer;
    OK(cog_script_global(game.script, "pair", &pair.value));
    OK(cog_script_function(game.script, "is_whole", &is_whole.value));
    static std::atomic<bool> is_half_way(false);
    CogLockedWork write = [](void *user) {
        OK(cog_array_set(*(CogValue *)user, 0, cog_int(1)));
        is_half_way = true;
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
        return cog_array_set(*(CogValue *)user, 1, cog_int(1));
    };
    std::thread physics([&] { OK(cog_engine_with_lock(game.engine, write, &pair.value)); });
    while (!is_half_way) std::this_thread::yield();
    OK(cog_engine_invoke(game.engine, is_whole.value, nullptr, 0, &answer.value));
    physics.join();
    CHECK(answer.value.type == COG_TYPE_BOOL && answer.value.as.boolean);
}

static void values_and_worlds_cross_as_bytes() {
    const char *source = "var gold = 1\nfn make() { return [gold, () => gold] }\nfn update(dt) { gold += 1 }";
    Game here, there, stranger;
    OK(here.load(source)), OK(there.load(source)), OK(stranger.load(""));
    CogFingerprint ours, theirs;
    OK(cog_script_fingerprint(here.script, &ours)), OK(cog_script_fingerprint(there.script, &theirs));
    CHECK(std::memcmp(&ours, &theirs, sizeof ours) == 0);
    OK(cog_script_fingerprint(stranger.script, &theirs));
    CHECK(std::memcmp(&ours, &theirs, sizeof ours) != 0);

    Owned made, copy, report, gold;
    CogBytes bytes;
    OK(here.call("make", &made.value)), OK(cog_script_to_wire(here.script, made.value, &bytes));
    OK(cog_script_from_wire(there.script, bytes.data, bytes.length, &copy.value));
    CHECK(shown(copy.value) == "[1, <fn>]");
    REFUSED(cog_script_from_wire(stranger.script, bytes.data, bytes.length, nullptr), "fingerprint");
    REFUSED(cog_script_from_wire(there.script, bytes.data, bytes.length - 1, nullptr), "truncated");
    REFUSED(cog_script_from_wire(there.script, nullptr, 4, nullptr), "null pointer");
    cog_bytes_drop(&bytes), cog_bytes_drop(&bytes);

    OK(cog_engine_step(here.engine, 1)), OK(cog_engine_snapshot(here.engine, &bytes));
    OK(cog_engine_restore(there.engine, bytes.data, bytes.length, &report.value));
    cog_bytes_drop(&bytes);
    CogScript *found;
    OK(cog_engine_find_script(there.engine, "test", &found)), OK(cog_script_global(found, "gold", &gold.value));
    cog_script_free(found);
    CHECK(shown(report.value) == "" && shown(gold.value) == "2");
    FAILS(cog_engine_compile(there.engine, "missing.cog"), COG_ERROR_LOAD, "missing.cog");
}

static void gsc_has_its_options() {
    Game game;
    const char *text = "half() { precachemodel(); return 7 / 2; }", *roots[] = {".", nullptr};
    REFUSED(cog_engine_set_gsc_options(game.engine, 3, false, false, nullptr, 0), "1, 2 or 4");
    REFUSED(cog_engine_set_gsc_options(game.engine, 1, false, false, roots, 2), "null pointer");
    OK(cog_engine_set_gsc_options(game.engine, 1, true, true, roots, 1));
    OK(cog_engine_load_source(game.engine, "test.gsc", text, std::strlen(text), &game.script));
    Owned half;
    OK(game.call("half", &half.value));
    CHECK(shown(half.value) == "3");
}

int main() {
    gsc_has_its_options();
    null_pointers();
    strings_and_bad_values();
    containers_outlive_their_engine();
    user_data_is_destroyed_once();
    errors_are_data();
    limits_leave_the_engine_usable();
    a_thread_waits_and_cannot_run_itself();
    locked_writes_are_one_step();
    values_and_worlds_cross_as_bytes();
}
