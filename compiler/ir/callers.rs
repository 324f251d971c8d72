//! Who calls each function, for the facts that pass from a function to its callers.

/// Functions go by their positions in a list.
pub struct Callers(Vec<Vec<usize>>);

impl Callers {
    /// Takes, for each function, those that it calls.
    pub fn of(functions: impl ExactSizeIterator<Item = impl Iterator<Item = usize>>) -> Callers {
        let mut callers = vec![Vec::new(); functions.len()];
        for (caller, callees) in functions.enumerate() {
            callees.for_each(|callee| callers[callee].push(caller));
        }
        Callers(callers)
    }

    pub fn is_called(&self, function: usize) -> bool {
        !self.0[function].is_empty()
    }

    /// What holds of a function comes to hold of its callers, and of theirs.
    pub fn spread<T>(&self, functions: &mut [T], fact: fn(&mut T) -> &mut bool) {
        let mut found: Vec<usize> = (0..functions.len()).filter(|index| *fact(&mut functions[*index])).collect();
        while let Some(callee) = found.pop() {
            let is_news = |caller: &&usize| !std::mem::replace(fact(&mut functions[**caller]), true);
            found.extend(self.0[callee].iter().filter(is_news));
        }
    }
}
