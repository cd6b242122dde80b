//! The budget of the template that is being rendered.

use std::cell::RefCell;

use gtmpl_ng::FuncError;

use super::arguments::failure;
use crate::model::limits::{Budget, Exceeded};

thread_local! {
    /// It is global because the library's functions are plain pointers, which can carry nothing.
    static BUDGET: RefCell<Budget> = RefCell::default();
}

pub fn budget() -> Budget {
    BUDGET.with_borrow(Budget::clone)
}

pub fn charge_to(budget: &Budget) {
    BUDGET.set(budget.clone());
}

impl From<Exceeded> for FuncError {
    fn from(exceeded: Exceeded) -> Self {
        failure(format_args!("it {exceeded}"))
    }
}
