//! The jobs that change a mailbox.
