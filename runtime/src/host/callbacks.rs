//! The host's closures, as scripts call them.

use super::home::Home;
use super::values::{FromValue, Plain, Value};
use super::world::World;
use super::{Core, Raw};
use crate::declarations::HostId;
use crate::threads::RunId;
use crate::world::{Outcome, Unwind};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Weak};

pub type Leaf = dyn Fn(&mut Core, HostId, &[Raw]) -> Outcome + Send + Sync;
/// Gives the result if it is plain, and otherwise leaves it in the call.
pub type General = dyn Fn(&mut Call) -> Raw + Send + Sync;

pub enum Callback {
    Leaf(Box<Leaf>),
    General(Box<General>),
}

/// Why a host function gave no value.
pub enum Fault {
    Error(String),
    /// The argument at this position is not what the closure takes.
    Argument {
        index: usize,
        wanted: String,
        got: &'static str,
    },
    /// The receiver's object has been dropped.
    Stale,
    Panic(String),
}

/// One call of a host function.
pub struct Call<'world> {
    /// One value for each parameter, with the defaults filled in. A variadic function gets all that were given.
    pub args: Vec<Value>,
    pub(super) world: &'world World,
    pub(super) number: u64,
    pub(super) run: RunId,
    pub(super) waits: bool,
    pub(super) unusual: Unusual,
}

/// A result that is not a plain value.
pub(super) type Unusual = Option<Result<Value, Fault>>;

impl Call<'_> {
    /// The world of the script that is calling. Its lock is free, so it can be used for anything.
    pub fn world(&self) -> &World {
        self.world
    }

    /// Makes the calling script thread wait until the reply is sent. What the host function returns is then ignored, unless it is an error.
    pub fn wait(&mut self) -> Reply {
        self.waits = true;
        Reply { home: Arc::downgrade(self.world.home()), call: self.number }
    }
}

/// Wakes a script thread that [`Call::wait`] made wait. It can be sent from any OS thread, and never blocks.
///
/// The thread goes on in the world's next [`step`](World::step), or the next [`Thread::run`](super::thread::Thread::run).
/// Dropping the reply unsent gives the script an error.
#[derive(Debug)]
#[must_use = "dropping it gives the waiting script an error"]
pub struct Reply {
    home: Weak<Home>,
    call: u64,
}

impl Reply {
    /// Gives the call its result, or with an `Err`, makes it throw.
    pub fn send(mut self, result: impl HostResult) {
        self.post(result.into_result());
    }

    fn post(&mut self, result: Result<Value, String>) {
        if let Some(home) = std::mem::take(&mut self.home).upgrade() {
            home.post((self.call, result));
        }
    }
}

impl Drop for Reply {
    fn drop(&mut self) {
        self.post(Err("the host dropped this call without answering it".to_owned()));
    }
}

/// What a host function can return: anything that is `Into<Value>`, or a `Result` of that, whose error the script catches as a string.
pub trait HostResult: sealed::Returnable {
    #[doc(hidden)]
    fn into_result(self) -> Result<Value, String>;
}

mod sealed {
    use super::{Display, Value};

    pub trait Returnable {}
    impl<T: Into<Value>> Returnable for T {}
    impl<T: Into<Value>, E: Display> Returnable for Result<T, E> {}
}

impl<T: Into<Value>> HostResult for T {
    #[inline]
    fn into_result(self) -> Result<Value, String> {
        Ok(self.into())
    }
}

impl<T: Into<Value>, E: Display> HostResult for Result<T, E> {
    #[inline]
    fn into_result(self) -> Result<Value, String> {
        self.map(Into::into).map_err(|error| error.to_string())
    }
}

/// A closure of up to eight arguments that are [`FromValue`], with a [`HostResult`].
pub trait TypedCallback<Arguments>: Send + Sync + 'static {
    #[doc(hidden)]
    const COUNT: usize;
    #[doc(hidden)]
    type Values;

    #[doc(hidden)]
    fn gather(next: impl FnMut(usize) -> Value) -> Self::Values;
    #[doc(hidden)]
    fn invoke(&self, values: Self::Values) -> Result<Value, Fault>;
    #[doc(hidden)]
    fn gather_plain(next: impl Fn(usize) -> Plain) -> Option<Arguments>;
    #[doc(hidden)]
    fn invoke_typed(&self, arguments: Arguments) -> impl HostResult;
}

#[inline(always)]
pub(super) fn argument<T: FromValue>(index: usize, value: Value) -> Result<T, Fault> {
    let got = value.type_name();
    T::from_value(value).ok_or_else(|| Fault::Argument { index, wanted: T::wanted(), got })
}

macro_rules! typed_callbacks {
    ($($count:literal: ($($index:tt $type:ident $name:ident),*);)*) => {
        $(impl<Closure, Output, $($type: FromValue),*> TypedCallback<($($type,)*)> for Closure
        where
            Closure: Fn($($type),*) -> Output + Send + Sync + 'static,
            Output: HostResult,
        {
            const COUNT: usize = $count;
            type Values = [Value; $count];

            #[inline(always)]
            fn gather(#[allow(unused_mut, unused_variables)] mut next: impl FnMut(usize) -> Value) -> Self::Values {
                [$(next($index)),*]
            }

            #[inline(always)]
            fn invoke(&self, [$($name),*]: Self::Values) -> Result<Value, Fault> {
                self($(argument($index, $name)?),*).into_result().map_err(Fault::Error)
            }

            #[inline(always)]
            fn gather_plain(#[allow(unused_variables)] next: impl Fn(usize) -> Plain) -> Option<($($type,)*)> {
                Some(($($type::from_plain(next($index))?,)*))
            }

            #[inline(always)]
            fn invoke_typed(&self, ($($name,)*): ($($type,)*)) -> impl HostResult {
                self($($name),*)
            }
        })*
    };
}

typed_callbacks! {
    0: ();
    1: (0 A a);
    2: (0 A a, 1 B b);
    3: (0 A a, 1 B b, 2 C c);
    4: (0 A a, 1 B b, 2 C c, 3 D d);
    5: (0 A a, 1 B b, 2 C c, 3 D d, 4 E e);
    6: (0 A a, 1 B b, 2 C c, 3 D d, 4 E e, 5 F f);
    7: (0 A a, 1 B b, 2 C c, 3 D d, 4 E e, 5 F f, 6 G g);
    8: (0 A a, 1 B b, 2 C c, 3 D d, 4 E e, 5 F f, 6 G g, 7 H h);
}

/// A panic must never cross generated code, nor leave the world half way through a call.
#[inline(always)]
pub(super) fn contained<T>(work: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| Err(Fault::of_panic(&*payload)))
}

/// As `contained`, giving a plain result as it is, and leaving any other in `unusual`.
#[inline(always)]
fn contained_plain(unusual: &mut Unusual, work: impl FnOnce() -> Result<Value, Fault>) -> Raw {
    let mut plain = Raw::NULL;
    let panicked = catch_unwind(AssertUnwindSafe(|| match work() {
        Ok(value) if let Some(raw) = value.to_plain() => {
            std::mem::forget(value);
            plain = raw;
        }
        other => *unusual = Some(other),
    }));
    if let Err(payload) = panicked {
        *unusual = Some(Err(Fault::of_panic(&*payload)));
    }
    plain
}

impl Fault {
    #[cold]
    fn of_panic(payload: &(dyn std::any::Any + Send)) -> Fault {
        let text = payload.downcast_ref::<&str>().copied().or(payload.downcast_ref::<String>().map(String::as_str));
        Fault::Panic(text.unwrap_or("no message").to_owned())
    }
}

impl Callback {
    pub(super) fn on_call(function: impl Fn(&mut Call) -> Result<Value, Fault> + Send + Sync + 'static) -> Callback {
        Callback::General(Box::new(move |call| {
            let mut unusual = None;
            let plain = contained_plain(&mut unusual, || function(call));
            if unusual.is_some() {
                call.unusual = unusual;
            } else {
                std::mem::forget(unusual);
            }
            plain
        }))
    }

    pub(super) fn general<Arguments, F: TypedCallback<Arguments>>(function: F) -> Callback {
        Callback::on_call(move |call| {
            match F::gather_plain(|index| Plain(call.args[index].to_plain().unwrap_or(Raw::UNSET))) {
                Some(typed) => function.invoke_typed(typed).into_result().map_err(Fault::Error),
                None => function.invoke(F::gather(|index| std::mem::take(&mut call.args[index]))),
            }
        })
    }

    pub(super) fn leaf<Arguments, F: TypedCallback<Arguments>>(function: F) -> Callback {
        #[inline(never)]
        fn on_any<Arguments, F: TypedCallback<Arguments>>(
            function: &F,
            core: &mut Core,
            id: HostId,
            arguments: &[Raw],
        ) -> Outcome {
            let values = F::gather(|index| core.export(arguments[index]));
            let result = core.lend(|| contained(|| function.invoke(values)));
            core.result_for_script(id, result)
        }
        Callback::Leaf(Box::new(move |core, id, arguments| {
            let Some(typed) = F::gather_plain(|index| Plain(arguments[index])) else {
                return on_any(&function, core, id, arguments);
            };
            let (mut unusual, call) = (None, || function.invoke_typed(typed).into_result().map_err(Fault::Error));
            let plain = core.lend(|| contained_plain(&mut unusual, call));
            match unusual {
                None => Ok(plain),
                Some(result) => core.result_for_script(id, result),
            }
        }))
    }

    pub(super) fn leaf_on_slice(
        function: impl Fn(&[Value]) -> Result<Value, Fault> + Send + Sync + 'static,
    ) -> Callback {
        Callback::Leaf(Box::new(move |core, id, arguments| {
            let values: Vec<Value> = arguments.iter().map(|argument| core.export(*argument)).collect();
            let result = core.lend(|| contained(|| function(&values)));
            core.result_for_script(id, result)
        }))
    }
}

impl Core {
    pub(super) fn result_for_script(&mut self, function: HostId, result: Result<Value, Fault>) -> Outcome {
        match result {
            Ok(value) => self.import_for_script(&value),
            Err(fault) => Err(self.explain(function, fault)),
        }
    }

    #[cold]
    pub(super) fn explain(&self, function: HostId, fault: Fault) -> Unwind {
        let declared = &self.image.tables.host.functions[function.index()];
        let message = match fault {
            Fault::Error(message) => message,
            Fault::Panic(message) => format!("the host function {} panicked: {message}", declared.full_name()),
            Fault::Stale if declared.owner.as_deref() == Some("Entity") => {
                format!("cannot use '{}': the entity was destroyed", declared.name)
            }
            Fault::Stale => {
                let owner = declared.owner.as_deref().unwrap_or_default();
                format!("cannot use '{}': this {owner} no longer exists, so its handle is stale", declared.name)
            }
            Fault::Argument { index, wanted, got } => {
                let parameter = declared.parameters.get(index).map_or("value", |parameter| &parameter.name);
                format!("{} needs {wanted} for '{parameter}', got {got}", declared.full_name())
            }
        };
        Unwind::Error(message.into())
    }
}
