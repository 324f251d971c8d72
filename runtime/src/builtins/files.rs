//! `q0shell`: the commands and functions that use the granted folder.

use super::row::row;
use super::{Arguments, Builtin, Effect, Gives, Owner};
use crate::heap::{Heap, Text, Value};
use crate::ops::clipped;
use crate::shell::Folder;
use crate::tag::Tag;
use crate::world::{Outcome, World, fail};

const SHELL: Owner = Owner::Library("q0shell");

const fn command(
    name: &'static str,
    parameters: &'static str,
    doc: &'static str,
    run: fn(&mut World, &Arguments) -> Outcome,
) -> Builtin {
    row(Owner::Command, name, parameters, doc, run).effect(Effect::Outside)
}

pub(super) const ROWS: &[Builtin] = &[
    command("q0shell.read", "path", "Prints a file, and a line end.", |world, arguments| {
        let text = read(world, arguments)?;
        super::global::print_line(world, &text)
    }),
    command("q0shell.write", "path, text", "Replaces a file, and makes its folders.", |world, arguments| {
        write(world, arguments, false)
    }),
    command("q0shell.append", "path, text", "Adds to a file, and makes it if need be.", |world, arguments| {
        write(world, arguments, true)
    }),
    command("q0shell.mkdir", "path", "Makes a folder and its parents, unless it exists.", |world, arguments| {
        on_path(world, arguments, &|folder, path, _| folder.make(path)).map(|()| Value::NULL)
    }),
    command("q0shell.list", "path?", "Prints what a folder holds, one name to a line.", |world, arguments| {
        list(world, arguments)?.iter().try_fold(Value::NULL, |_, name| super::global::print_line(world, name))
    }),
    command("q0shell.move", "from, to", "Renames a file or a folder, and makes the folders of `to`.", rename),
    command("q0shell.delete", "path", "Deletes a file, or a folder with all that it holds.", |world, arguments| {
        on_path(world, arguments, &|folder, path, _| folder.delete(path)).map(|()| Value::NULL)
    }),
    row(SHELL, "read", "path", "The text of a file.", |world, arguments| {
        let text = read(world, arguments)?;
        Ok(world.heap.new_text(&text)?.into())
    })
    .gives_a(Tag::Text)
    .effect(Effect::Outside),
    row(SHELL, "list", "path?", "The names in a folder, sorted, with a `/` after each folder.", |world, arguments| {
        let names = world.heap.new_array();
        for name in list(world, arguments)? {
            let name = world.heap.new_text(&name)?;
            names.push(&mut world.heap, name.into())?;
        }
        Ok(names.into())
    })
    .gives(Gives::ArrayOf(Tag::Text))
    .effect(Effect::Outside),
    row(SHELL, "exists", "path", "Whether there is such a file or folder.", |world, arguments| {
        on_path(world, arguments, &|folder, path, _| folder.exists(path)).map(Value::from)
    })
    .gives_a(Tag::Bool)
    .effect(Effect::Outside),
];

/// What a system call costs, as a count of bytes for `charge_for`.
const CALL_COST: usize = 4096;

fn text_of(world: &mut World, value: Value) -> Outcome<Text> {
    let text = if value.tag() == Tag::Text { value } else { world.join_texts(&[value])? };
    Ok(text.as_text().expect("joining gives a string"))
}

type Work<'a, T> = &'a dyn Fn(&mut Folder, &str, &Heap) -> std::io::Result<T>;

/// Any value is a path, as its text. Without one, the path is the root.
fn on_path<T>(world: &mut World, arguments: &Arguments, work: Work<T>) -> Outcome<T> {
    let path = arguments.given(0).map(|path| text_of(world, path)).transpose()?.map_or(".", Text::as_str);
    world.heap.fuel.charge_for(CALL_COST);
    match world.host.grants.folder.as_mut().map(|folder| work(folder, path, &world.heap)) {
        Some(Ok(result)) => Ok(result),
        failed => refuse(arguments, path, failed.and_then(Result::err)),
    }
}

#[cold]
fn refuse<T>(arguments: &Arguments, path: &str, error: Option<std::io::Error>) -> Outcome<T> {
    let name = arguments.row.full_name();
    let Some(error) = error else {
        return fail!(
            "{name} cannot use files, since no folder is granted\n\
             the shell host ('cogc run' and its executables) grants one with --root DIR"
        );
    };
    fail!("{name} failed on '{}': {}", clipped(path, 200), Folder::explain(&error))
}

fn read(world: &mut World, arguments: &Arguments) -> Outcome<String> {
    let text = on_path(world, arguments, &|folder, path, heap| {
        folder.read(path, |bytes| heap.check_text_room(bytes).is_ok())
    })?;
    world.heap.fuel.charge_for(text.len());
    Ok(text)
}

fn write(world: &mut World, arguments: &Arguments, appends: bool) -> Outcome {
    let text = text_of(world, arguments.at(1))?.as_str();
    world.heap.fuel.charge_for(text.len());
    on_path(world, arguments, &|folder, path, _| folder.write(path, text, appends)).map(|()| Value::NULL)
}

fn list(world: &mut World, arguments: &Arguments) -> Outcome<Vec<String>> {
    on_path(world, arguments, &|folder, path, _| folder.list(path))
}

fn rename(world: &mut World, arguments: &Arguments) -> Outcome {
    let to = text_of(world, arguments.at(1))?.as_str();
    let renamed = on_path(world, arguments, &|folder, from, _| {
        folder.rename(from, to).map_err(|error| {
            std::io::Error::other(format!("cannot move it to '{}': {}", clipped(to, 200), Folder::explain(&error)))
        })
    });
    renamed.map(|()| Value::NULL)
}
