//! The arguments of a call to a native function, borrowed from the evaluator's stack.

use crate::object::{Exception, Name, Result, Value};

/// Required arguments, and optional ones.
type Parsed<'a, const R: usize, const O: usize> = ([&'a Value; R], [Option<&'a Value>; O]);

/// Positional and keyword arguments. A method's instance is the first positional one.
#[derive(Clone, Copy)]
pub struct Args<'a> {
    /// The function's name, for messages.
    pub function: &'a str,
    /// Those given by position.
    pub positional: &'a [Value],
    pub(crate) names: &'a [Name],
    /// One for each name.
    pub(crate) keyword_values: &'a [Value],
}

impl<'a> Args<'a> {
    /// `values` holds the positional arguments, and then one for each of `names`.
    #[inline]
    pub fn new(values: &'a [Value], names: &'a [Name]) -> Self {
        let (positional, keyword_values) = values.split_at(values.len() - names.len());
        Self {
            function: "",
            positional,
            names,
            keyword_values,
        }
    }

    /// Matches arguments to parameters, each of which may come by position or by keyword.
    ///
    /// `let ([input], [dim, keepdim]) = args.parse(["input"], ["dim", "keepdim"])?;`
    ///
    /// An optional argument that is Python's `None` counts as absent.
    pub fn parse<const R: usize, const O: usize>(
        self,
        required: [&str; R],
        optional: [&str; O],
    ) -> Result<Parsed<'a, R, O>> {
        if self.positional.len() > R + O {
            return Err(self.wrong_count("at most", R + O));
        }
        let mut first: [_; R] = std::array::from_fn(|index| self.positional.get(index));
        let mut rest: [_; O] = std::array::from_fn(|index| self.positional.get(R + index));
        for (name, value) in self.keywords() {
            let slots = first.iter_mut().chain(&mut rest);
            let mut parameters = required.iter().chain(&optional).zip(slots);
            let Some((_, slot)) = parameters.find(|(parameter, _)| **parameter == name) else {
                return Err(self.error(&format!("got an unexpected keyword argument '{name}'")));
            };
            if slot.replace(value).is_some() {
                return Err(self.error(&format!("got multiple values for argument '{name}'")));
            }
        }
        if let Some(index) = first.iter().position(Option::is_none) {
            let name = required[index];
            return Err(self.error(&format!("missing required argument '{name}'")));
        }
        Ok((
            first.map(|value| value.unwrap_or(&Value::None)),
            rest.map(|value| value.and_then(Value::given)),
        ))
    }

    /// Exactly `N` positional arguments: `let [this, other] = args.exactly()?;`
    #[inline]
    pub fn exactly<const N: usize>(self) -> Result<&'a [Value; N]> {
        self.only_keywords([])?;
        (self.positional.try_into()).map_err(|_| self.wrong_count("exactly", N))
    }

    /// From `least` to `most` positional arguments, where `None` is an ordinary value.
    pub fn between(self, least: usize, most: usize) -> Result<&'a [Value]> {
        self.only_keywords([])?;
        match self.positional.len() {
            count if count < least => Err(self.wrong_count("at least", least)),
            count if count > most => Err(self.wrong_count("at most", most)),
            _ => Ok(self.positional),
        }
    }

    /// The keyword arguments of a function that takes any number of positional ones.
    #[inline]
    pub fn only_keywords<const N: usize>(
        mut self,
        names: [&str; N],
    ) -> Result<[Option<&'a Value>; N]> {
        if self.names.is_empty() {
            return Ok([None; N]);
        }
        self.positional = &[];
        Ok(self.parse([], names)?.1)
    }

    /// The first positional argument, such as a method's instance, and all the others.
    pub fn split_first(mut self) -> Result<(&'a Value, Self)> {
        let Some((first, rest)) = self.positional.split_first() else {
            return Err(self.wrong_count("at least", 1));
        };
        self.positional = rest;
        Ok((first, self))
    }

    /// The keyword argument `name`.
    pub fn keyword(self, name: &str) -> Option<&'a Value> {
        let found = self.keywords().find(|(keyword, _)| *keyword == name);
        found.map(|(_, value)| value)
    }

    /// Each keyword argument, with its name.
    #[inline]
    pub fn keywords(self) -> impl Iterator<Item = (&'a str, &'a Value)> {
        let names = self.names.iter().map(|name| &***name);
        names.zip(self.keyword_values)
    }

    /// A `TypeError` that starts with the function's name.
    pub fn error(self, problem: &str) -> Exception {
        Exception::type_error(format!("{}() {problem}", self.function))
    }

    fn wrong_count(self, bound: &str, count: usize) -> Exception {
        let plural = if count == 1 { "" } else { "s" };
        let given = self.positional.len();
        self.error(&format!(
            "takes {bound} {count} argument{plural} ({given} given)"
        ))
    }
}
