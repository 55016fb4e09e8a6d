//! Many changes with one preview, one yes and one undo. A plan is a list of steps on the line that every change takes.

pub mod apply;
mod opt_out;
pub mod propose;
mod steps;
mod store;

pub use self::steps::{Action, edit_for};
pub use self::store::Plans;
