//! cli

mod install;
