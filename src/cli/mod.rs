//! cli

mod install;

mod dialogue;
mod logout;
mod sign_in;
