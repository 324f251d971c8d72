//! Declaring the fields and methods of a host's type.

use super::callbacks::{Call, Callback, Fault, HostResult, argument, contained};
use super::engine::{Engine, bad_declaration, parse_function};
use super::values::{FromValue, Value};
use crate::error::Result;
use std::marker::PhantomData;
use std::sync::Arc;

/// Adds members to a type that [`Engine::host_type`] declared.
///
/// The host owns its objects, each in an `Arc`, and scripts hold only handles. Once the last `Arc`
/// is dropped, using a handle is an error in the script.
#[derive(Debug)]
pub struct HostType<'engine, T> {
    engine: &'engine Engine,
    name: String,
    object: PhantomData<fn(&T)>,
}

fn receiver<T: Send + Sync + 'static>(value: &Value) -> Result<Arc<T>, Fault> {
    Arc::from_value(value.clone()).ok_or(Fault::Stale)
}

/// Puts the keyword and the type's name, if there is one, into the last line, which follows any doc comment.
pub(super) fn add_member(
    engine: &Engine,
    owner: &str,
    keyword: &str,
    declaration: &str,
    callback: Callback,
) -> Result<()> {
    let (doc, line) = declaration.trim_end().rsplit_once('\n').unwrap_or(("", declaration));
    let member = line.trim().strip_prefix("fn ").filter(|_| keyword == "fn").unwrap_or(line).trim();
    let member = match member.split_once(':') {
        Some((name, type_name)) if keyword == "get" => format!("{name} -> {type_name}"),
        Some((name, _)) if keyword == "set" => name.to_owned(),
        _ => member.to_owned(),
    };
    let text = format!("{doc}\n{keyword} {owner}{}{member}", if owner.is_empty() { "" } else { "::" });
    match parse_function(&text, None)? {
        function if function.has_receiver() == owner.is_empty() => Err(bad_declaration(&text, "it is not a member")),
        function => engine.add_function(&text, function, callback),
    }
}

impl<'engine, T: Send + Sync + 'static> HostType<'engine, T> {
    pub(super) fn new(engine: &'engine Engine, name: String) -> Self {
        HostType { engine, name, object: PhantomData }
    }

    fn add(&self, keyword: &str, declaration: &str, callback: Callback) -> Result<&Self> {
        add_member(self.engine, &self.name, keyword, declaration, callback).map(|()| self)
    }

    /// Declares a field that scripts can read, as in `"hp"` or `"/// Doc.\nhp: int"`.
    ///
    /// It is a [leaf](Engine::leaf), and one that fails may be called a second time for the same read.
    pub fn getter<R: HostResult>(
        &self,
        declaration: &str,
        get: impl Fn(&T) -> R + Send + Sync + 'static,
    ) -> Result<&Self> {
        let callback = Callback::Leaf(Box::new(move |core, id, arguments| {
            let object = core.export(arguments[0]);
            let result = core.lend(|| contained(|| get(&*receiver(&object)?).into_result().map_err(Fault::Error)));
            core.result_for_script(id, result)
        }));
        self.add("get", declaration, callback)
    }

    /// Lets scripts assign a field. What holds for a [`getter`](HostType::getter) holds for it too.
    pub fn setter<V: FromValue, R: HostResult>(
        &self,
        declaration: &str,
        set: impl Fn(&T, V) -> R + Send + Sync + 'static,
    ) -> Result<&Self> {
        let callback = Callback::leaf_on_slice(move |values| {
            set(&*receiver(&values[0])?, argument(0, values[1].clone())?).into_result().map_err(Fault::Error)
        });
        self.add("set", declaration, callback)
    }

    /// Declares a method, as in `"fn fire(target)"`. It is called as an [`Engine::function`] is.
    pub fn method<R: HostResult>(
        &self,
        declaration: &str,
        method: impl Fn(&T, &mut Call) -> R + Send + Sync + 'static,
    ) -> Result<&Self> {
        let callback = Callback::on_call(move |call| {
            let object = receiver(&call.args.remove(0))?;
            method(&object, call).into_result().map_err(Fault::Error)
        });
        self.add("fn", declaration, callback)
    }

    /// Lets objects of the type cross [the wire](crate::Script::to_wire) and be [saved](crate::World::snapshot). Both closures run as leaves do.
    ///
    /// `decode` may be given any bytes. A handle does not keep its object alive, so the host must keep the `Arc` that it gives.
    pub fn codec<E: std::fmt::Display>(
        &self,
        encode: impl Fn(&T) -> Vec<u8> + Send + Sync + 'static,
        decode: impl Fn(&[u8]) -> Result<Arc<T>, E> + Send + Sync + 'static,
    ) -> &Self {
        self.engine.world().add_codec(super::wire::Codec {
            type_name: self.name.clone(),
            encode: Box::new(move |object| object.downcast_ref().map(&encode).unwrap_or_default()),
            decode: Box::new(move |bytes| decode(bytes).map(|object| object as _).map_err(|why| why.to_string())),
        });
        self
    }

    /// Declares a method that is a [leaf](Engine::leaf).
    pub fn leaf_method<R: HostResult>(
        &self,
        declaration: &str,
        method: impl Fn(&T, &[Value]) -> R + Send + Sync + 'static,
    ) -> Result<&Self> {
        let callback = Callback::leaf_on_slice(move |values| {
            method(&*receiver(&values[0])?, &values[1..]).into_result().map_err(Fault::Error)
        });
        self.add("fn", declaration, callback)
    }
}
