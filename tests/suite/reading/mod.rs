//! The jobs that read a mailbox.
